"""What a source declares. It is a section of the config, which knows how to reach its device."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from firmware_bridge.stream import Device, Equipment, Signal, Track

if TYPE_CHECKING:
    from firmware_bridge.checks import Host
    from firmware_bridge.emulation.device import EmulatedDevice
    from firmware_bridge.emulation.playback import Playback
    from firmware_bridge.reader import Driver

Status = Literal["ok", "warning", "fault", "not checked"]
Outcome = tuple[Status, str]
"""With what was found and, unless all is well, what to do about it."""
Checks = dict[str, Callable[[], Outcome]]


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


@dataclass(frozen=True, slots=True)
class Found:
    """A device that `affectd init` has come upon."""

    what: str
    signals: tuple[Signal, ...] = ()
    keys: Mapping[str, str] = field(default_factory=dict)
    """Those of its section that would read it."""
    doubt: str | None = None
    """Why it is not to be used as things stand, and what to do."""


class SourceSection(Section):
    """Its fields are its keys, and their defaults leave the device out.

    Every command loads every source, so a method imports what it needs when it is called.
    """

    path_keys: ClassVar[tuple[str, ...]] = ("port",)
    """Those that are relative to the config file."""

    @abstractmethod
    def devices(self, name: str) -> "dict[Device, Source]":
        """`name` is the section's."""

    @classmethod
    def find(cls, host: "Host", wait_s: float) -> list[Found]:
        """It may listen for `wait_s`, and must leave every other kind of device alone."""
        return []


class Source(SourceSection):
    """One device, which is usually a whole section."""

    def devices(self, name: str) -> "dict[Device, Source]":
        return {name: self}

    @property
    @abstractmethod
    def equipment(self) -> Equipment: ...

    @abstractmethod
    def driver(self) -> "Driver":
        """Asked for only if the device is configured. It opens nothing yet."""

    def emulator(self, playback: "Playback", seed: int) -> "EmulatedDevice | None":
        """None if there is none, or nothing for it to play."""
        return None

    def simulated(self) -> list[Track]:
        """A person at rest, at the device's rates and channels, for timing a hop."""
        return []

    def checks(self, host: "Host") -> Checks:
        """Of this computer's side of the link. They open nothing."""
        return {}

    # What follows is also asked about a running daemon's device, which may be another `board`.

    def check_firmware(self, version: str) -> Outcome:
        return "ok", f"{version}."

    def check_battery(self, board: str | None, battery_v: float | None) -> Outcome:
        if battery_v is None:
            return "not checked", "affectd takes no reading of it. Start with a full charge."
        return "ok", f"{battery_v:.2f} V."

    def pin_label(self, board: str | None, pin: int) -> str:
        return str(pin + 1)
