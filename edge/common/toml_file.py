"""Reading the TOML files that people edit, with errors that point at the fault."""

import difflib
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from edge.common.errors import InputError
from edge.common.text_file import read_text

Model = TypeVar("Model", bound=BaseModel)

_MOST_FAULTS = 5


def read_toml(path: Path, what: str) -> dict[str, Any]:
    text = read_text(path, what)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        fix = "Write each setting as key = value, with text in straight quotes."
        if "\xa0" in text:
            fix = "It has no-break spaces, as text pasted from a page does. Retype them."
        raise InputError(f"The {what} {path} is not valid TOML: {error}. {fix}") from None


def validated(model: type[Model], tables: object, where: str) -> Model:
    try:
        return model.model_validate(tables)
    except ValidationError as error:
        raise refusal(error, lambda f: f"{where}{_place(f, tables)}: {problem(f, model)}") from None


def refusal(error: ValidationError, line: Callable[[ErrorDetails], str]) -> InputError:
    faults = error.errors(include_url=False)
    # A misspelt key is also a missing one, and a list with a bad entry may be too short.
    faults = [f for f in faults if f["type"] == "extra_forbidden"] or [
        f for f in faults if f["type"] != "too_short" or not f["input"]
    ]
    return InputError("\n".join(map(line, faults[:_MOST_FAULTS])))


def _place(fault: ErrorDetails, tables: Any) -> str:
    """An entry of a list goes by its number, and by a name that can be searched for."""
    place = ""
    for key in fault["loc"]:
        try:
            tables = tables[key]
        except (LookupError, TypeError):
            tables = None
        if isinstance(key, int):
            entry = tables if isinstance(tables, dict) else {}
            lines = entry.get("lines")
            name = entry.get("id") or (isinstance(lines, dict) and next(iter(lines), None))
            place += f" number {key + 1}" + (f" ({name!s:.64})" if name else "")
        elif key != "[key]":
            place += f", {key:.64}"
    return place


def problem(fault: ErrorDetails, model: type[BaseModel]) -> str:
    """It shows no free text, which could be a password."""
    match fault["type"]:
        case "extra_forbidden":
            return f"there is no such key. {suggest(str(fault['loc'][-1]), _keys(fault, model))}"
        case "missing":
            return "it is missing. Add it."
        case "literal_error" if isinstance(fault["input"], str) and "'" in fault["msg"]:
            choices = fault["msg"].split("'")[1::2]
            return f"{fault['input']!r:.40} is not known. {suggest(fault['input'], choices)}"
        case "tuple_type" | "list_type":
            return "it should be a list. Put its values in [ ], or its tables' headings in [[ ]]."
        case "model_type" | "dict_type":
            return "it should be a table. Give it a heading, with its keys below."
        case "too_short":
            return "it is empty. Add to it, or remove it."
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if fault["type"] == "literal_error":
        message += f", not {fault['input']!r:.40}"
    return message if message.endswith("?") else f"{message}."


def _keys(fault: ErrorDetails, model: type[BaseModel]) -> list[str]:
    """Those of the table in which the fault is."""
    for key in fault["loc"][:-1]:
        if isinstance(key, str) and key in model.model_fields:
            kinds = [model.model_fields[key].annotation]
            for kind in kinds:
                kinds += get_args(kind)
            model = next(k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel))
    return list(model.model_fields)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]}?"
    return f"Use one of: {', '.join(by_folded.values())}." if by_folded else "It has none."
