"""Reading the TOML files that people edit, with errors that point at the fault."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from edge.errors import InputError
from edge.text_file import read_text


def read_toml(path: Path, what: str) -> dict[str, Any]:
    text = read_text(path, what)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        fix = "Write each setting as key = value, with text in straight quotes."
        if "\xa0" in text:
            fix = "It has no-break spaces, as text pasted from a page does. Retype them."
        raise InputError(f"The {what} {path} is not valid TOML: {error}. {fix}") from None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]}?"
    return f"Use one of: {', '.join(by_folded.values())}."
