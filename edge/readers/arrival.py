"""The losses of rows whose timestamps say only when they reached the computer.

USB and Bluetooth deliver in bursts, and a busy computer reads late, so a pause in such timestamps
is no loss if the rows after it catch up. What shows a loss is a lasting rise in the least delay.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.readers.placing import Origin, Placed, check_times
from edge.readers.text.columns import Batch
from firmware_bridge.stream import Floats

COUNTER_WRAP = 256
RATE_TOLERANCE = 0.2
"""By what share arrival_rate_hz may miss the true rate."""

_BLOCK_ROWS = 8192
_SETTLE_S = 2.0
SLACK_S = 0.25
"""How far the least delay may move without a loss."""
_CLOCK_RESET_S = 1.0
_LEAST_SECONDS = 4


def placed_on_arrival(
    batches: Iterable[Batch],
    origin: Origin,
    rate_hz: float,
    stride: int | None = None,
    slack_s: float = SLACK_S,
) -> Placed:
    """The first column is time in seconds. With a `stride`, the second is a counter that rises by
    that much a row; it places the rows, and the clock adds only what it cannot show.
    """
    n_clocks, counts_per_row = (2, stride) if stride else (1, 1)
    counts_hz, slack_s = rate_hz * counts_per_row, max(slack_s, 1.5 / rate_hz)
    past, past_counts = np.empty((0, n_clocks)), np.zeros(0, np.int64)
    for block, ahead in pairwise(chain(blocks(batches), [None])):
        assert block is not None
        own = slice(len(past), len(past) + len(block.lines))
        clocks = np.concatenate([past, *(b.values[:, :n_clocks] for b in (block, ahead) if b)])
        times_s = clocks[:, 0]
        steps_s = np.diff(times_s, prepend=times_s[0])
        steps = _counter_steps(clocks[:, 1]) if stride else np.ones(len(clocks), np.int64)
        if stride and (uncounted := np.isnan(clocks[own, 1])).any():
            place = origin.place(block.lines[uncounted.argmax()])
            raise InputError(f"{place} has no sample index. Remove the line.")
        # A counter that runs on shows that it was the computer's clock that was set back.
        is_counted = (steps == stride) if stride else np.zeros(len(steps), np.bool_)
        check_times(block, steps_s[own], ((steps_s < -_CLOCK_RESET_S) & ~is_counted)[own], origin)

        first = past_counts[-1] if len(past) else -steps[0]
        counts = np.concatenate([past_counts, first + np.cumsum(steps[own.start :])])
        wrap_s = COUNTER_WRAP / counts_hz if stride else None
        is_suspect = (steps_s > (wrap_s / 2 if wrap_s else slack_s)) | (steps < 0)
        reached_s = np.fmax.accumulate(times_s)
        for row in own.start + np.flatnonzero(is_suspect[own]):
            start = np.searchsorted(reached_s, reached_s[row - 1] - _SETTLE_S)
            stop = np.searchsorted(reached_s, reached_s[row] + _SETTLE_S)
            delays_s = times_s[start:stop] - counts[start:stop] / counts_hz
            late_s = np.nanmin(delays_s[row - start :]) - delays_s[: row - start].min()
            if late_s > slack_s:
                counts[row:] += round(_unseen_s(late_s, wrap_s) * counts_hz)
        past, past_counts = clocks[own], counts[own]
        yield Batch(block.lines, block.values[:, n_clocks:]), past_counts // counts_per_row


def arrival_rate_hz(times_s: Floats, counts: Floats) -> float | None:
    """Roughly how fast `counts` rises in a usual second, if there are enough seconds to say."""
    reached_s = np.fmax.accumulate(times_s)
    _, firsts = np.unique(np.floor(reached_s - reached_s[0]), return_index=True)
    if len(firsts) <= _LEAST_SECONDS:
        return None
    return float(np.median(np.diff(counts[firsts]) / np.diff(reached_s[firsts])))


def unwrapped(counter: Floats) -> Floats:
    return np.cumsum(_counter_steps(counter), dtype=np.float64)


def blocks(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Long enough that one shows a rate, and that any backlog has caught up within the next."""
    held: list[Batch] = []
    for batch in chain(batches, [None]):
        held += [batch] if batch else []
        if held and (not batch or sum(len(part.lines) for part in held) >= _BLOCK_ROWS):
            lines, values = zip(*((part.lines, part.values) for part in held), strict=True)
            yield Batch(np.concatenate(lines), np.concatenate(values))
            held = []


def _counter_steps(counter: Floats) -> NDArray[np.int64]:
    """The shorter way round: on a bad radio link, a counter also steps back."""
    steps = np.nan_to_num(np.diff(counter, prepend=counter[0]) + COUNTER_WRAP // 2)
    return (steps % COUNTER_WRAP).astype(np.int64) - COUNTER_WRAP // 2


def _unseen_s(late_s: float, wrap_s: float | None) -> float:
    """Whole wraps of the counter if those fit, since it is exact and the clock is not."""
    wraps_s = round(late_s / wrap_s) * wrap_s if wrap_s else late_s
    return wraps_s if abs(wraps_s - late_s) < SLACK_S else late_s
