"""A signal that can be played from its start: part of a recording, or simulated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from firmware_bridge.stream import Floats, Stream


@dataclass(frozen=True, slots=True)
class Track:
    stream: Stream
    chunks: Callable[[], Iterator[Floats]]
    """Starts afresh on each call, so that no recording need be in memory whole.

    Chunks are C-ordered, of any length, with a row per sample and a column per channel. Rows are
    evenly spaced at the stream's rate; a lost sample is a row of NaN.
    """
    start_s: float = 0.0
    """How long after its recording's earliest track this one begins."""
