"""Rows of EEG from an OpenBCI board, whichever program saved them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.common.errors import InputError
from edge.readers.arrival import (
    COUNTER_WRAP,
    RATE_TOLERANCE,
    arrival_rate_hz,
    blocks,
    placed_on_arrival,
    unwrapped,
)
from edge.readers.formats.labels import with_sites
from edge.readers.options import Options
from edge.readers.placing import Placed, filled, markers_at
from edge.readers.recording import Marker, Recording
from edge.readers.text.columns import Batch, Column, Numbers
from edge.readers.text.empty_rows import EmptyRows
from firmware_bridge.sources.cyton.protocol import DEFAULT_GAIN, GAINS, rails_uv
from firmware_bridge.stream import Floats, Stream, Track

CYTON_RATE_HZ = {8: 250.0, 16: 125.0}
"""Over the radio dongle, by the count of channels."""

_DAISY_CHANNELS = 16
_RAIL_TOLERANCE = 1e-4


@dataclass(frozen=True, slots=True)
class Layout:
    """Where a program puts what, as indices of columns."""

    format: str
    eeg: Sequence[int]
    counter: int
    time: Column | None
    markers: Sequence[int] = ()
    rate_hz: float | None = None
    """None if it must be found from the timestamps."""


def read_rows(numbers: Numbers, layout: Layout, options: Options) -> Recording:
    source, n_channels = numbers.table.source, len(layout.eeg)
    names, notes = with_sites(
        [None] * n_channels, range(n_channels), options, source, is_known_eeg=True
    )
    sites = {pin: named[1] for pin, named in enumerate(names) if named}
    if not sites:
        raise InputError(f"{source} names no sites. Name its channels with --channels.")
    eeg = [Column(layout.eeg[pin], f"channel {pin + 1}") for pin in sites]
    rows = _Rows(numbers, layout, eeg)

    rails = None
    if n_channels in CYTON_RATE_HZ:
        gain = _gain(rows.first_uv)
        rails = rails_uv(gain)
        if gain != DEFAULT_GAIN:
            notes.append(
                f"{source} is scaled as gain {gain}. If the board ran at its usual gain of "
                f"{DEFAULT_GAIN}, the values are {DEFAULT_GAIN / gain:g} times too large."
            )
    notes += rows.empty.notes if rows.empty else []
    if rows.time is None:
        notes.append(f"{source} has no usable timestamps, so long gaps cannot be seen.")

    def chunks() -> Iterator[Floats]:
        for n, chunk in enumerate(filled(rows.placed(eeg), lambda values: values)):
            if n == 0 and n_channels == _DAISY_CHANNELS and _begins_at_half(chunk):
                chunk[0] = np.nan
            yield chunk

    def find_markers() -> Iterator[Marker]:
        for index in layout.markers:
            yield from markers_at(numbers.labels(index), rows.placed([]), rows.rate_hz)

    track = Track(Stream("eeg", rows.rate_hz, tuple(sites.values()), rails), chunks)
    start = numbers.start(rows.time)
    return Recording(
        source.path, layout.format, (track,), (*notes, *numbers.notes), *start, find_markers
    )


class _Rows:
    """Finds from the first rows how far the clock and the counter can be used."""

    def __init__(self, numbers: Numbers, layout: Layout, eeg: Sequence[Column]) -> None:
        self._numbers, self.time = numbers, layout.time
        self._counter = Column(layout.counter, "the sample index")
        first = next(blocks(self._batches([self._counter, *eeg]))).values
        times_s, counter, self.first_uv = first[:, 0], first[:, 1], first[:, 2:]
        if len(first) > COUNTER_WRAP and np.ptp(times_s) == 0:  # Rounded by a spreadsheet.
            self.time = None

        counts = unwrapped(counter)
        steps = np.diff(counts)
        stride = max((1, 2), key=lambda step: np.count_nonzero(steps == step))
        # A Ganglion counts in a way of its own.
        is_counter = len(layout.eeg) in CYTON_RATE_HZ and np.any(steps == stride)
        self._stride = stride if is_counter else None
        n_rows = counts / stride if is_counter else np.arange(len(first), dtype=np.float64)
        self.rate_hz = layout.rate_hz or self._rate_hz(times_s, n_rows, len(layout.eeg))
        # Where there is a counter, it shows what is lost.
        self.empty = None if is_counter else EmptyRows(numbers.table, self.rate_hz)
        next(self.placed([]))  # Finds bad times near the start now rather than in play.

    def placed(self, columns: Sequence[Column]) -> Placed:
        batches = self._batches([self._counter, *columns] if self._stride else columns)
        if self.empty:
            batches = self.empty.kept_in(batches, is_timed=True)
        return placed_on_arrival(batches, self._numbers.table, self.rate_hz, self._stride)

    def _batches(self, columns: Sequence[Column]) -> Iterator[Batch]:
        # A clock that stands still never overrules the counter.
        time = self.time or replace(self._counter, scale=0.0)
        return self._numbers.batches([time, *columns])

    def _rate_hz(self, times_s: Floats, n_rows: Floats, n_channels: int) -> float:
        """With the WiFi shield, a Cyton runs at its usual rate times a power of two."""
        usual_hz = CYTON_RATE_HZ[n_channels]
        seen_hz = arrival_rate_hz(times_s, n_rows)
        if seen_hz is None or not seen_hz > usual_hz * (1 + RATE_TOLERANCE):
            return usual_hz
        rate_hz = usual_hz * 2.0 ** round(math.log2(seen_hz / usual_hz))
        if abs(seen_hz / rate_hz - 1) > RATE_TOLERANCE:
            raise InputError(
                f"{self._numbers.table.source} has about {seen_hz:.0f} rows a second, which is "
                "not a Cyton's rate. Read it as a plain table, with --columns."
            )
        return rate_hz


def _gain(values_uv: Floats) -> int:
    """No file records it. Past the usual rails, only a railed channel shows which it was."""
    peak_uv = np.abs(np.nan_to_num(values_uv)).max()
    if peak_uv < rails_uv(DEFAULT_GAIN)[1] * (1 + _RAIL_TOLERANCE):
        return DEFAULT_GAIN
    fitting = (gain for gain in GAINS if abs(peak_uv / rails_uv(gain)[1] - 1) < _RAIL_TOLERANCE)
    return next(fitting, min(GAINS))


def _begins_at_half(chunk: Floats) -> bool:
    """A Daisy sends the mean of two samples, so its very first is about half of the true value."""
    if len(chunk) < 3:
        return False
    first, second, third = chunk[:3]
    misfits = np.median(np.abs([2 * first - second, third - second]), axis=1)
    return bool((misfits < 0.1 * np.median(np.abs(second))).all())
