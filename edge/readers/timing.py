"""The rate and the losses of rows whose timestamps say when each was sampled."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.readers.arrival import SLACK_S, blocks, placed_on_arrival
from edge.readers.placing import Origin, Placed, check_times
from edge.readers.recording import checked_rate
from edge.readers.text.columns import Batch
from firmware_bridge.stream import Floats

_MILLISECOND_S = 1e-3
_FLOAT_ERROR_S = 2e-6  # A float64 holds Unix seconds to a quarter of a microsecond.
_LEAST_EVEN_SHARE = 0.7
_MOST_DRIFT_S = 0.05
_LEAST_DRIFTING_S = 30.0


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
    rounding_s = _rounding_s(steps_s)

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


def chunked_clock(batches: Iterable[Batch], origin: Origin) -> Clock | None:
    """Of rows that are evenly stamped within each chunk, while the chunks come early or late.

    None if the first rows are not like that.
    """
    times_s = next(blocks(batches)).values[:, 0]
    steps_s = np.diff(times_s)
    if not len(steps_s) or not np.isfinite(steps_s).all():
        return None
    rounding_s, period_s = _rounding_s(steps_s), float(np.median(steps_s))
    is_even = np.abs(steps_s - period_s) <= max(period_s / 4, rounding_s) + _FLOAT_ERROR_S
    if period_s <= 0 or not _bunches(steps_s, period_s, rounding_s):
        return None
    # Rows that are each stamped as they are read are even too, but far closer than their rate.
    if is_even.mean() < _LEAST_EVEN_SHARE or steps_s.mean() > 2 * period_s:
        raise UnevenError(f"{origin.source}: the timestamps are too uneven to give a rate.")
    rate_hz = 1 / float(steps_s[is_even].mean())
    error_s = max(rounding_s, _FLOAT_ERROR_S) * (1 + np.count_nonzero(~is_even)) ** 0.5
    error_hz = rate_hz * error_s / float(steps_s[is_even].sum())
    # Such stamps are reckoned from a nominal rate, which is mostly a whole number.
    rate_hz = float(round(rate_hz)) if abs(round(rate_hz) - rate_hz) < 3 * error_hz else rate_hz
    return Clock(checked_rate(rate_hz, str(origin.source)), rounding_s, error_hz)


def true_rate_hz(
    batches: Iterable[Batch],
    place: Callable[[Iterable[Batch]], Placed],
    rate_hz: float,
    *,
    is_even: bool,
) -> float:
    """No crystal keeps its nominal rate, and over a long file the signals would drift apart."""
    first_s, span_s, last = None, 0.0, 0
    for batch, positions in place(Batch(its.lines, its.values[:, [0, 0]]) for its in batches):
        first_s = batch.values[0, 0] if first_s is None else first_s
        span_s, last = float(batch.values[-1, 0] - first_s), int(positions[-1])
    is_long = span_s > (0 if is_even else _LEAST_DRIFTING_S)
    return last / span_s if is_long and abs(last / rate_hz - span_s) > _MOST_DRIFT_S else rate_hz


def placed_as_stamped(
    batches: Iterable[Batch], origin: Origin, clock: Clock, *, keeps_repeats: bool = False
) -> Placed:
    """By each step for as long as the timestamps are even, and as on arrival once they bunch."""
    coming, period_s = blocks(batches), 1 / clock.rate_hz
    bunched: list[Batch] = []

    def even() -> Iterator[Batch]:
        before: list[Batch] = []
        for block in coming:
            steps_s = np.diff(np.concatenate([its.values[:, 0] for its in (*before, block)]))
            repeats = keeps_repeats and _repeats(steps_s, period_s, clock.rounding_s).any()
            if repeats or _bunches(steps_s, period_s, clock.rounding_s):
                bunched.extend([*before, block])
                return
            yield block
            before = [Batch(block.lines[-1:], block.values[-1:])]

    last = 0
    for batch, positions in placed_by_timestamps(even(), origin, clock):
        last = positions[-1]
        yield batch, positions
    if bunched:  # It begins with the last even row once more, if there was one.
        steps_s = np.diff(np.concatenate([its.values[:, 0] for its in bunched]))
        slack_s = min(period_s + 1.5 * (period_s - float(np.nanmin(steps_s))), SLACK_S)
        rest = placed_on_arrival(chain(bunched, coming), origin, clock.rate_hz, slack_s=slack_s)
        for batch, positions in rest:
            yield batch, last + positions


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


def _rounding_s(steps_s: Floats) -> float:
    steps_ms = steps_s / _MILLISECOND_S
    is_rounded = np.abs(steps_ms - steps_ms.round()).max() * _MILLISECOND_S < _FLOAT_ERROR_S
    return _MILLISECOND_S if is_rounded else 0.0


def _bunches(steps_s: Floats, period_s: float, rounding_s: float) -> bool:
    """Whether time goes back, or rows catch up so often that a long step is no sign of a loss."""
    is_short = steps_s < period_s - max(period_s / 2, rounding_s) - _FLOAT_ERROR_S
    n_short = np.count_nonzero(is_short & (steps_s > _FLOAT_ERROR_S))
    n_long = np.count_nonzero(_spans_gap(steps_s, period_s, rounding_s))
    return bool((steps_s < 0).any() or 4 * n_short > n_long)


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
