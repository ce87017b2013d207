"""What the bank and the script have in common: IDs, and text that can be spoken."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from edge.dialog.plain import plain

MOST_CHARACTERS = 1000
_ID = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_NOT_SPEECH = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML cannot carry these.


def _checked_id(name: str) -> str:
    if not _ID.fullmatch(name):
        raise ValueError("an ID is up to 64 letters, digits, _ or -. Rename it")
    return name


def _checked_speech(text: str) -> str:
    if not text.strip() or _NOT_SPEECH.search(text):
        raise ValueError("it is not plain text. Write what to say, in quotes")
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"it is over {MOST_CHARACTERS} characters. Shorten it")
    return " ".join(text.split())


def _checked_phrase(text: str) -> str:
    if not plain(text):
        raise ValueError("it has no words. Write what the person would say")
    return text


Id = Annotated[str, AfterValidator(_checked_id)]
Speech = Annotated[str, AfterValidator(_checked_speech)]
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Phrases = Annotated[tuple[Annotated[Speech, AfterValidator(_checked_phrase)], ...], OneOrMore]
"""What a person might say."""
Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
