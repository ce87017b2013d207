"""The section [eeg]: an OpenBCI Cyton or Cyton+Daisy, or any board that BrainFlow drives."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from firmware_bridge.sites import OPENBCI_ORDER, site_list
from firmware_bridge.source import Checks, Choice, Found, Outcome, Source, Text, from_text
from firmware_bridge.sources.cyton import protocol
from firmware_bridge.stream import Equipment, Track

if TYPE_CHECKING:
    from firmware_bridge.checks import Host
    from firmware_bridge.emulation.device import EmulatedDevice
    from firmware_bridge.emulation.playback import Playback
    from firmware_bridge.sources.brainflow.driver import BrainFlowDriver
    from firmware_bridge.sources.cyton.driver import CytonDriver

_PINS = {"cyton": 8, "cyton-daisy": 16}
_Parameters = Annotated[dict[str, int | str], BeforeValidator(from_text)]


class Eeg(Source):
    board: Annotated[Literal["cyton-daisy", "cyton", "brainflow"], Choice] = "cyton-daisy"
    port: Text | None = None
    channels: Annotated[tuple[str, ...] | None, BeforeValidator(from_text)] = None
    mains_hz: Annotated[Literal[50, 60], Choice] = 50
    gain: Annotated[Literal[1, 2, 4, 6, 8, 12, 24], Choice] = 24
    brainflow_board_id: int | None = None
    brainflow_params: _Parameters = Field(default={})

    @field_validator("channels")
    @classmethod
    def _are_sites(cls, labels: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return None if labels is None else site_list(labels)

    @model_validator(mode="after")
    def _fits_the_board(self) -> Self:
        if self.board == "brainflow" and self.brainflow_board_id is None:
            raise ValueError("the board brainflow needs BrainFlow's number. Set brainflow_board_id")
        if self.board != "brainflow" and self.brainflow_board_id is not None:
            raise ValueError('brainflow_board_id is set for another board. Set board = "brainflow"')
        if self.channels and len(self.channels) > _PINS.get(self.board, len(self.channels)):
            raise ValueError(
                f"channels lists {len(self.channels)} sites, but the board {self.board} has "
                f"{_PINS[self.board]} pins. Shorten the list, or change the board"
            )
        return self

    @property
    def sites(self) -> tuple[str, ...]:
        """A Cyton's sites in pin order."""
        return self.channels or OPENBCI_ORDER[: _PINS.get(self.board)]

    @property
    def equipment(self) -> Equipment:
        if self.board == "brainflow":  # It may find the board itself, and has names for its sites.
            return Equipment("EEG", ("eeg",), self.board, self.channels or ())
        return Equipment("EEG", ("eeg",), self.board if self.port else None, self.sites)

    def driver(self) -> "CytonDriver | BrainFlowDriver":
        from firmware_bridge.sources.brainflow.driver import BrainFlowDriver
        from firmware_bridge.sources.cyton.driver import CytonDriver

        port, board_id = self.port or "", self.brainflow_board_id
        if board_id is None:
            return CytonDriver(port, self.sites, daisy=self.board == "cyton-daisy", gain=self.gain)
        return BrainFlowDriver(
            board_id, port=port, channels=self.channels, params=self.brainflow_params
        )

    def emulator(self, playback: "Playback", seed: int) -> "EmulatedDevice | None":
        from firmware_bridge.sources.cyton.emulator import CytonEmulator

        if "eeg" not in playback.tracks:
            playback.notes.append("There is no EEG, so no Cyton is served.")
            return None
        return CytonEmulator(playback, self.sites, daisy=self.board != "cyton", seed=seed)

    def simulated(self) -> list[Track]:
        from firmware_bridge.emulation.participant import REST, simulate

        stream = self.driver().described_stream()
        return simulate(lambda _: REST, channels=stream.channels, eeg_rate_hz=stream.rate_hz)[:1]

    def checks(self, host: "Host") -> Checks:
        from firmware_bridge.sources.cyton.checks import dongle_checks

        if self.board == "brainflow" and not self.port:
            said = "No port is set, so BrainFlow looks for the board itself."
            return {"eeg port": lambda: ("not checked", said)}
        return dongle_checks(self.port, host)

    @classmethod
    def find(cls, host: "Host", wait_s: float) -> list[Found]:
        from firmware_bridge.sources.cyton.finding import find_cytons

        return find_cytons(host)

    def check_firmware(self, version: str) -> Outcome:
        if version.split(".")[0] in ("1", "2"):
            return "warning", (
                f"Version {version} is older than the 3.1.2 that the driver was written for. "
                "If the board refuses a setting, update it."
            )
        return super().check_firmware(version)

    def check_battery(self, board: str | None, battery_v: float | None) -> Outcome:
        if board in _PINS:
            return "not checked", "The Cyton has no reading of it. Start with a full charge."
        return super().check_battery(board, battery_v)

    def pin_label(self, board: str | None, pin: int) -> str:
        return protocol.pin_label(pin) if board in _PINS else super().pin_label(board, pin)
