"""The rate and the losses of rows whose timestamps say when each was sampled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.readers.arrival import blocks
from edge.readers.placing import Origin, Placed, check_times
from edge.readers.recording import checked_rate
from edge.readers.text.columns import Batch
from firmware_bridge.stream import Floats

_MILLISECOND_S = 1e-3
_FLOAT_ERROR_S = 2e-6  # A float64 holds Unix seconds to a quarter of a microsecond.


class UnevenError(InputError):
    """The timestamps give no rate."""


@dataclass(frozen=True, slots=True)
class Clock:
    rate_hz: float
    rounding_s: float
    """The step to which timestamps were rounded, or 0."""
    error_hz: float
    """How far that rounding may have moved the rate."""


def measure_clock(batches: Iterable[Batch], origin: Origin) -> Clock:
    """From the first rows of batches whose first column is time in seconds."""
    steps_s = next(_steps(blocks(batches), origin))[1][1:]
    if not len(steps_s):
        raise InputError(f"{origin.source} has one sample, too few to play. Export it again.")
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
        raise UnevenError(
            f"{origin.source}: the timestamps are too coarse or uneven to give a sampling rate. "
            "Use the original export: a spreadsheet rounds them."
        )
    n_runs = 1 + np.count_nonzero(~is_single)
    error = rounding_s * n_runs**0.5 / float(steps_s[is_single].sum())
    return Clock(checked_rate(1 / period_s, str(origin.source)), rounding_s, error / period_s)


def steady_clock(batches: Iterable[Batch], origin: Origin) -> Clock | None:
    """None if the first rows bunch, as those stamped on arrival do: their pauses are no losses."""
    first = next(blocks(batches))
    steps_s = np.diff(first.values[:, 0])
    if not len(steps_s) or not steps_s.min() > np.median(steps_s) / 2:
        return None
    try:
        return measure_clock([first], origin)
    except UnevenError:
        return None


def placed_by_timestamps(batches: Iterable[Batch], origin: Origin, clock: Clock) -> Placed:
    """The first column is time in seconds.

    Each step is judged alone, so that a clock's slow drift is never taken for a loss.
    """
    period_s, last = 1 / clock.rate_hz, -1
    for batch, steps_s in _steps(batches, origin):
        steps = np.where(_spans_gap(steps_s, period_s, clock.rounding_s), steps_s / period_s, 1)
        steps[_repeats(steps_s, period_s, clock.rounding_s)] = 0
        positions = last + np.cumsum(steps.round().astype(np.int64))
        last = positions[-1]
        yield Batch(batch.lines, batch.values[:, 1:]), positions


def _spans_gap(steps_s: Floats, period_s: float, rounding_s: float) -> NDArray[np.bool_]:
    return steps_s > period_s + max(period_s / 2, rounding_s) + _FLOAT_ERROR_S


def _repeats(steps_s: Floats, period_s: float, rounding_s: float) -> NDArray[np.bool_]:
    """A row written twice, unless samples come faster than the timestamps can tell apart."""
    return (steps_s < _FLOAT_ERROR_S) & (period_s > rounding_s + _FLOAT_ERROR_S)


def _steps(batches: Iterable[Batch], origin: Origin) -> Iterator[tuple[Batch, Floats]]:
    """Each batch with the time from the row before to each of its rows; NaN for the very first."""
    previous_s = np.nan
    for batch in batches:
        times_s = batch.values[:, 0]
        steps_s = np.diff(times_s, prepend=previous_s)
        check_times(batch, steps_s, steps_s < 0, origin)
        previous_s = times_s[-1]
        yield batch, steps_s
