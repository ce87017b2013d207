"""What a reader returns, and the limits that hold for every format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.common.errors import InputError
from firmware_bridge.stream import MAX_RATE_HZ, MIN_RATE_HZ, Signal, Track

SIGNALS = ("eeg", "ppg", "eda")
"""Those that are looked for in other programs' files."""
MAX_GAP_S = 3600.0
EARLIEST_UNIX_S = 1e8
"""1973. No sample, rate or time from a recording's start is this large."""
_MAX_LISTED = 8


@dataclass(frozen=True, slots=True)
class Marker:
    time_s: float
    """From the recording's first sample; negative if before it."""
    label: str


@dataclass(frozen=True, slots=True)
class Recording:
    path: Path
    format: str
    tracks: tuple[Track, ...]
    """At most one for each signal."""
    notes: tuple[str, ...] = ()
    """What the user should be told, such as channels left out. Each names its file."""
    started_at: float | None = None
    """The first sample's time in Unix seconds. A date with no zone is in this computer's."""
    time_of_day_s: float | None = None
    """The same after local midnight, for a file that has times but no date."""
    find_markers: Callable[[], Iterable[Marker]] = tuple
    picked: frozenset[Signal] = frozenset()
    """The signals for which it has heeded the options' picks."""
    mapped: frozenset[str] = frozenset()
    """The roles in the options' column map whose columns it has."""

    @property
    def markers(self) -> list[Marker]:
        """In order of time. Finding them may take a pass over the whole file."""
        return sorted(self.find_markers(), key=lambda marker: marker.time_s)


def checked_rate(rate_hz: float, place: str) -> float:
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise InputError(
            f"{place}: the sampling rate comes to {rate_hz:g} Hz, outside {MIN_RATE_HZ:g} to "
            f"{MAX_RATE_HZ:g} Hz. Export the recording again, or resample it."
        )
    return rate_hz


def listed(names: Sequence[str]) -> str:
    """Names for a message, which stays short however many there are."""
    more = len(names) - _MAX_LISTED
    return ", ".join(names[:_MAX_LISTED]) + (f" and {more} more" if more > 0 else "")
