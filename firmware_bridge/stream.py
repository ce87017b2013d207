"""What a device yields: blocks of samples, gaps and changes of state.

Times are seconds on one line: the host's monotonic clock when live, and seconds from the start
when a recording is played.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Signal = str
"""The name of a modality, such as eeg."""
Device = str
"""The name of a source, which is that of its section in the config, or else of its key there."""
Link = Literal["connecting", "streaming", "silent", "disconnected"]

BEATS = "rr"
NO_BEATS = -1.0
MIN_RATE_HZ = 1.0
MAX_RATE_HZ = 20_000.0
ROUNDING_S = 1e-6
"""Two times this close are the same instant, reached by different sums."""
SILENT_GAP_S = 0.5
"""A block that starts this much later than expected follows a gap, announced or not. Corrections
of a device's clock are far smaller."""


@dataclass(frozen=True, slots=True)
class Equipment:
    """A device as it is configured."""

    label: str
    signals: tuple[Signal, ...]
    board: str | None
    """None if it is left out."""
    channels: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Stream:
    """What stays the same from one block of a signal to the next.

    EEG is in µV, a channel per site. PPG is the one channel "ppg", either way up, in mV from
    a Shimmer and in any unit otherwise. EDA is the channel "eda" in µS (0 for an open circuit),
    followed by the channel "range" if the amplifier reports its range, so that the step at a
    change of range is not taken for a skin response.

    A device that finds the heart's beats itself gives its pulse as the one channel BEATS. The row
    of each beat holds the interval that it ends, in ms, and the rows between hold 0. Rows hold
    NO_BEATS while it finds none.
    """

    signal: Signal
    rate_hz: float
    channels: tuple[str, ...]
    rails: tuple[float, float] | None = None
    """The least and greatest value that the device can report, if known."""
    unit: str | None = None
    """In ASCII, if it is not the signal's usual one."""
    lag_s: float = 0.0
    """How long the device may keep a sample before it sends it."""

    @property
    def has_beats(self) -> bool:
        return (self.signal, self.channels) == ("ppg", (BEATS,))


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """Consecutive samples, none missing: C-ordered, a row per sample and a column per channel."""

    stream: Stream
    start_s: float
    values: Floats

    @property
    def end_s(self) -> float:
        """When the next sample is due."""
        return self.start_s + len(self.values) / self.stream.rate_hz


@dataclass(frozen=True, slots=True)
class Gap:
    """Samples that were lost between the previous block of a signal and the next."""

    signal: Signal
    start_s: float
    lost_samples: int


@dataclass(frozen=True, slots=True)
class DeviceState:
    """A device's link changed, or it reported something about itself."""

    device: Device
    time_s: float
    link: Link
    problem: str | None = None
    """For the operator: what is wrong and what to do about it."""
    firmware: str | None = None
    battery_v: float | None = None


DeviceEvent = Block | Gap | DeviceState


@dataclass(frozen=True, slots=True)
class Track:
    """A signal that can be played from its start: part of a recording, or simulated."""

    stream: Stream
    chunks: Callable[[], Iterator[Floats]]
    """Starts afresh on each call, so that no recording need be in memory whole.

    Chunks are C-ordered, of any length, with a row per sample and a column per channel. Rows are
    evenly spaced at the stream's rate; a lost sample is a row of NaN.
    """
    start_s: float = 0.0
    """How long after its recording's earliest track this one begins."""
