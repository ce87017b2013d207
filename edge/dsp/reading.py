"""What one window of one signal yields."""

from dataclasses import dataclass, field
from typing import Literal

from firmware_bridge.stream import Floats

Fault = Literal[
    "absent",
    "warming_up",
    "low_rate",
    "gaps",
    "flat",
    "railed",
    "no_contact",
    "noisy",
    "motion",
    "failed",
]
Caution = Literal["below_rated_span"]


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    fault: Fault | None
    """Why the window is unusable, or None if it is usable."""
    features: Floats | None = None
    """A noisy window may have them too, for the profile that does not gate.

    All are finite, but for those of a region of the head that has no good channel, and for
    EEG that speech has drowned. Those are NaN.
    """
    caution: Caution | None = None
    bad_channels: dict[str, Fault] = field(default_factory=dict)
    quality: float = 1.0
    """The share of the window, and of its channels, that the features rest on."""
    beats: Floats | None = None
    """Of a usable pulse, those that the features rest on, in rows from the window's start."""


USABLE = Reading(None)
"""Nothing is wrong, and nothing has been measured."""
