"""Turns timestamped rows into evenly spaced ones: finds the rate, and fills what was lost."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.recordings.recording import MAX_GAP_S, checked_rate
from edge.recordings.text.columns import Batch
from edge.recordings.text.table import Table
from firmware_bridge.samples import Floats

_RATE_ROWS = 8192
_FILL_ROWS = 65_536
_MILLISECOND_S = 1e-3
_FLOAT_ERROR_S = 2e-6  # A float64 holds Unix seconds to a quarter of a microsecond.


@dataclass(frozen=True, slots=True)
class Clock:
    rate_hz: float
    rounding_s: float
    """The step to which timestamps were rounded, or 0."""
    error_hz: float
    """How far that rounding may have moved the rate."""


def measure_clock(batches: Iterable[Batch], table: Table) -> Clock:
    """From the first rows of batches whose first column is time in seconds."""
    parts = []
    for _, steps_s in _steps(batches, table):
        parts.append(steps_s)
        if sum(map(len, parts)) >= _RATE_ROWS:
            break
    steps_s = np.concatenate(parts)[1:]
    if not len(steps_s):
        raise InputError(f"{table.source} has one sample, too few to play. Export it again.")
    steps_ms = steps_s / _MILLISECOND_S
    is_rounded = np.abs(steps_ms - steps_ms.round()).max() * _MILLISECOND_S < _FLOAT_ERROR_S
    rounding_s = _MILLISECOND_S if is_rounded else 0.0

    # The median step is itself rounded; the mean of the steps that span no gap is not.
    period_s = float(np.quantile(steps_s, 0.5, method="lower"))
    for _ in range(2):
        is_single = ~_spans_gap(steps_s, period_s, rounding_s) & ~_repeats(
            steps_s, period_s, rounding_s
        )
        period_s = float(steps_s[is_single].mean()) if is_single.any() else 0.0
    if period_s:
        off_s = np.abs(steps_s - np.maximum(1, (steps_s / period_s).round()) * period_s)
    if not period_s or np.mean(off_s > period_s / 4 + rounding_s) > 0.1:
        raise InputError(
            f"{table.source}: the timestamps are too coarse or uneven to give a sampling rate. "
            "Use the original export: a spreadsheet rounds them."
        )
    n_runs = 1 + np.count_nonzero(~is_single)
    error = rounding_s * n_runs**0.5 / float(steps_s[is_single].sum())
    return Clock(checked_rate(1 / period_s, str(table.source)), rounding_s, error / period_s)


def evenly_spaced(
    batches: Iterable[Batch], table: Table, clock: Clock, convert: Callable[[Floats], Floats]
) -> Iterator[Floats]:
    """The converted columns after the first, which is time in seconds, with NaN for lost rows.

    Each step is judged alone, so that a clock's slow drift is never taken for a loss.
    """
    period_s = 1 / clock.rate_hz
    for batch, steps_s in _steps(batches, table):
        kept = ~_repeats(steps_s, period_s, clock.rounding_s)
        steps_s, values = steps_s[kept], convert(batch.values[kept, 1:])
        values[np.isnan(values).any(axis=1)] = np.nan
        start = 0
        for row in np.flatnonzero(_spans_gap(steps_s, period_s, clock.rounding_s)):
            if row > start:
                yield values[start:row]
            yield from lost_rows(round(steps_s[row] / period_s) - 1, values.shape[1])
            start = int(row)
        if start < len(values):
            yield values[start:]


def lost_rows(n_rows: int, n_channels: int) -> Iterator[Floats]:
    for start in range(0, n_rows, _FILL_ROWS):
        yield np.full((min(_FILL_ROWS, n_rows - start), n_channels), np.nan)


def jump_error(place: str, jump_s: float) -> InputError:
    jump = (
        f"goes back by {-jump_s:g} s"
        if jump_s < 0
        else f"jumps by {jump_s:g} s, more than the {MAX_GAP_S:g} s that are filled"
    )
    return InputError(f"{place}: time {jump}. Correct the time, or split the recording there.")


def _spans_gap(steps_s: Floats, period_s: float, rounding_s: float) -> NDArray[np.bool_]:
    return steps_s > period_s + max(period_s / 2, rounding_s) + _FLOAT_ERROR_S


def _repeats(steps_s: Floats, period_s: float, rounding_s: float) -> NDArray[np.bool_]:
    """A row written twice, unless samples come faster than the timestamps can tell apart."""
    return (steps_s < _FLOAT_ERROR_S) & (period_s > rounding_s + _FLOAT_ERROR_S)


def _steps(batches: Iterable[Batch], table: Table) -> Iterator[tuple[Batch, Floats]]:
    """Each batch with the time from the row before to each of its rows; NaN for the very first."""
    previous_s = np.nan
    for batch in batches:
        times_s = batch.values[:, 0]
        if (untimed := np.isnan(times_s)).any():
            place = table.place(batch.lines[untimed.argmax()])
            raise InputError(f"{place} has no timestamp. Remove the line.")
        steps_s = np.diff(times_s, prepend=previous_s)
        if (jumps := (steps_s < 0) | (steps_s > MAX_GAP_S)).any():
            raise jump_error(table.place(batch.lines[jumps.argmax()]), steps_s[jumps.argmax()])
        previous_s = times_s[-1]
        yield batch, steps_s
