"""What is known of the devices at one moment, from their ports or from a daemon."""

from dataclasses import dataclass, field
from typing import Protocol

from edge.dsp.reading import Reading
from firmware_bridge.sources.cyton.protocol import pin_label
from firmware_bridge.stream import Device, DeviceState, Signal


@dataclass(slots=True)
class Observation:
    devices: dict[Device, DeviceState] = field(default_factory=dict)
    eeg_board: str | None = None
    sites: tuple[str, ...] = ()
    """In pin order, with "-" for a pin that is not used."""
    readings: dict[Signal, Reading] = field(default_factory=dict)
    sizes_uv: dict[str, float] = field(default_factory=dict)
    impedances_kohm: dict[str, float] = field(default_factory=dict)
    impedance_problem: str | None = None
    skin_us: float | None = None
    activity: str = ""
    """What is going on, for whoever watches."""
    problem: str | None = None
    """Why nothing can be observed."""
    is_complete: bool = False
    """Whether each device has either been judged in full or failed."""

    @property
    def has_cyton(self) -> bool:
        return self.eeg_board in ("cyton", "cyton-daisy")

    @property
    def pins(self) -> dict[str, str]:
        """By site."""
        return {
            site: pin_label(pin) if self.has_cyton else str(pin + 1)
            for pin, site in enumerate(self.sites)
            if site != "-"
        }


class Source(Protocol):
    def observe(self) -> Observation:
        """Takes in what has arrived, without waiting."""
