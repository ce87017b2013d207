"""A study's protocol, read from TOML with each mistake reported by its place."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from edge.common.axes import AXES, State
from edge.common.errors import InputError
from edge.common.toml_file import read_toml, validated
from edge.wire.requests import ConditionName, Name
from firmware_bridge.source import Choice, Section

FORMAT_VERSION = 1
EXAMPLE = Path(__file__).with_name("example") / "protocol.toml"
MOST_PICTURE_MIB = 20
PICTURE_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


def _label(text: str) -> str:
    """Short enough for a hundred items to fit in one request, and fit for a file's name."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", text):
        raise ValueError("use up to 40 letters, digits, _ or -, with no spaces")
    return text


def _prose(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Write a text, or remove the key")
    return text


FormName = Literal["after_topic", "after_agent"]
Label = Annotated[str, AfterValidator(_label)]
Prose = Annotated[str, Field(max_length=4000), AfterValidator(_prose)]
_Upper = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)


def _refuse_twins(names: Iterable[str]) -> None:
    if twins := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{twins[0]} is listed twice. Remove or rename one")


class Item(Section):
    id: Label
    text: Prose
    scale: Label | None = None
    reverse: bool = False
    low: Prose | None = None
    high: Prose | None = None


class Form(Section):
    text: Prose | None = None
    points: int = Field(default=5, ge=2, le=11)
    low: Prose = "Strongly disagree"
    high: Prose = "Strongly agree"
    items: list[Item] = Field(min_length=1, max_length=100)

    @field_validator("items")
    @classmethod
    def _differ(cls, items: list[Item]) -> list[Item]:
        _refuse_twins(item.id for item in items)
        return items


class Topic(Section):
    name: Name
    state: Annotated[State | None, _Upper] = None
    picture: Path | None = None
    description: Prose | None = None
    prompt: Prose | None = None

    @field_validator("picture")
    @classmethod
    def _is_a_picture(cls, path: Path) -> Path:
        if path.suffix.lower() not in PICTURE_TYPES:
            raise ValueError(f"browsers cannot show {path.name}. Use {', '.join(PICTURE_TYPES)}")
        try:
            with path.open("rb") as file:
                size = file.seek(0, 2)
        except OSError as error:
            raise ValueError(
                f"cannot read {path}: {error.strerror}. Paths start at the protocol's folder"
            ) from None
        if not 0 < size <= MOST_PICTURE_MIB << 20:
            raise ValueError(f"{path} is empty or over {MOST_PICTURE_MIB} MiB. Save it again")
        return path


class BaselineScreen(Section):
    text: Prose = "Please sit still and breathe normally, with your eyes on the cross."
    rest_s: float = Field(default=0.0, ge=0, le=1800)


class Texts(Section):
    welcome: Prose = "Welcome. You will talk with a virtual agent, and answer some questions."
    next_topic: Prose = "Go on to the next conversation when you are ready."
    next_agent: Prose = "You will now talk with a different agent. Go on when you are ready."
    thanks: Prose = "That is all. Thank you for taking part."


class Protocol(Section):
    version: Annotated[Literal[1], Choice]
    name: Label
    conditions: list[Annotated[ConditionName, Choice]] = Field(min_length=1)
    split_topics: bool = False
    topics: list[Topic] = Field(min_length=1, max_length=100)
    baseline: BaselineScreen = BaselineScreen()
    texts: Texts = Texts()
    after_topic: Form
    after_agent: Form | None = None

    @field_validator("conditions", "topics")
    @classmethod
    def _differ(cls, entries: list[Any]) -> list[Any]:
        _refuse_twins(getattr(entry, "name", entry) for entry in entries)
        return entries

    @field_validator("after_topic")
    @classmethod
    def _has_ratings(cls, form: Form) -> Form:
        plain = {item.id for item in form.items if not item.scale and not item.reverse}
        for axis in AXES:
            if axis not in plain:
                raise ValueError(
                    f'the rating needs an item with id = "{axis}", with no scale and no reverse. '
                    "Add or mend it"
                )
        return form

    @model_validator(mode="after")
    def _splits_evenly(self) -> Self:
        for state, count in Counter(topic.state for topic in self.topics).items():
            if self.split_topics and count % len(self.conditions):
                raise ValueError(
                    f"split_topics cannot share {state or 'no state'}'s topics ({count}) among "
                    f"{len(self.conditions)} conditions. Add a topic, or set split_topics = false"
                )
        return self

    @property
    def pictures(self) -> list[Path]:
        return [topic.picture for topic in self.topics if topic.picture]


def lacking(protocol: Protocol, known: list[str]) -> str | None:
    """What to do if the script, whose topics are `known`, cannot serve the protocol."""
    if names := [topic.name for topic in protocol.topics if topic.name not in known]:
        return (
            f"The daemon's script lacks the topic {', '.join(names)}; it has "
            f"{', '.join(known) or 'none'}. Rename it in the protocol, or set dialog.script."
        )
    return None


def load_protocol(path: Path) -> Protocol:
    found = read_toml(path, "protocol")
    if isinstance(version := found.get("version"), int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has protocol format {version}, and this affectd reads up to "
            f"{FORMAT_VERSION}. Upgrade affectd."
        )
    topics = found.get("topics")
    for topic in topics if isinstance(topics, list) else ():
        if isinstance(topic, dict) and isinstance(topic.get("picture"), str):
            topic["picture"] = path.absolute().parent / topic["picture"]
    return validated(Protocol, found, str(path))
