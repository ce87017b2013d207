"""Rows whose place on an even grid is known, as a track's chunks and as markers."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.readers.recording import MAX_GAP_S, Marker
from edge.readers.source import Source
from edge.readers.text.columns import Batch
from firmware_bridge.stream import Floats
from firmware_bridge.units import Convert

_FILL_ROWS = 65_536

Placed = Iterator[tuple[Batch, NDArray[np.int64]]]
"""Rows, and how many sample periods after the very first each one was taken."""


class Origin(Protocol):
    """Where rows come from, for messages."""

    @property
    def source(self) -> Source: ...

    def place(self, line: int, /) -> str: ...


def filled(placed: Placed, convert: Convert) -> Iterator[Floats]:
    """Chunks with NaN for lost rows. A row that repeats a place, or comes too late, is dropped."""
    n_done = 0
    for batch, positions in placed:
        reached = np.maximum.accumulate(np.concatenate([[n_done - 1], positions]))
        is_new = positions > reached[:-1]
        positions, values = positions[is_new], convert(batch.values[is_new])
        values[~np.isfinite(values).all(axis=1)] = np.nan
        while n_done <= reached[-1]:
            n_rows = min(int(reached[-1]) + 1 - n_done, _FILL_ROWS)
            chunk = np.full((n_rows, values.shape[1]), np.nan)
            rows = slice(*np.searchsorted(positions, [n_done, n_done + n_rows]))
            chunk[positions[rows] - n_done] = values[rows]
            n_done += n_rows
            yield chunk


def markers_at(
    labels: dict[int, str], placed: Placed, rate_hz: float, start_s: float = 0.0
) -> Iterator[Marker]:
    """Takes from `labels`, which are by line.

    A marker thus stays with its sample, whatever the host's clock did.
    """
    for batch, positions in placed if labels else ():
        for line in labels.keys() & batch.lines.tolist():
            position = int(positions[np.searchsorted(batch.lines, line)])
            yield Marker(start_s + position / rate_hz, labels.pop(line))


def placed_in_order(batches: Iterator[Batch]) -> Placed:
    """For rows with no clock and no counter, of which none can be known to be lost."""
    n_done = 0
    for batch in batches:
        yield batch, n_done + np.arange(len(batch.lines))
        n_done += len(batch.lines)


def lost_rows(n_rows: int, n_channels: int) -> Iterator[Floats]:
    for start in range(0, n_rows, _FILL_ROWS):
        yield np.full((min(_FILL_ROWS, n_rows - start), n_channels), np.nan)


def check_times(
    batch: Batch, steps_s: Floats, goes_back: NDArray[np.bool_], origin: Origin
) -> None:
    """The batch's first column is time in seconds, and `steps_s` lead up to each row."""
    if (untimed := ~np.isfinite(batch.values[:, 0])).any():
        place = origin.place(batch.lines[untimed.argmax()])
        raise InputError(f"{place} has no timestamp. Remove the line.")
    if (jumps := goes_back | (np.abs(steps_s) > MAX_GAP_S)).any():
        raise jump_error(origin.place(batch.lines[jumps.argmax()]), steps_s[jumps.argmax()])


def jump_error(place: str, jump_s: float) -> InputError:
    jump = (
        f"goes back by {-jump_s:g} s"
        if jump_s < 0
        else f"jumps by {jump_s:g} s, more than the {MAX_GAP_S:g} s that are filled"
    )
    return InputError(f"{place}: time {jump}. Correct the time, or split the recording there.")
