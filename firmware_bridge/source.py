"""What a source declares. It is a section of the config, which knows how to reach its device."""

import json
from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from firmware_bridge.stream import Equipment

if TYPE_CHECKING:
    from firmware_bridge.reader import Driver


def _plain_choice(value: object) -> object:
    """The environment gives numbers as text, and people capitalise as they please."""
    if isinstance(value, str):
        return int(value) if value.isdecimal() else value.lower()
    return value


def from_text(value: object) -> object:
    """The environment gives a list or a table as JSON, or a list with commas."""
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.lstrip().startswith(("[", "{")) else value.split(",")


Choice = BeforeValidator(_plain_choice)
Text = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Source(Section):
    """Its fields are its keys, and their defaults leave the device out.

    Every command loads every source, so a method imports what it needs when it is called.
    """

    path_keys: ClassVar[tuple[str, ...]] = ("port",)
    """Those that are relative to the config file."""

    @property
    @abstractmethod
    def equipment(self) -> Equipment: ...

    @abstractmethod
    def driver(self) -> "Driver":
        """Asked for only if the device is configured. It opens nothing yet."""
