"""A session's samples on an even grid."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from edge.readers.placing import lost_rows
from edge.readers.survey import Survey, Tally
from firmware_bridge.stream import SILENT_GAP_S, Block, Floats, Gap, Signal

_MOST_DRIFT_S = 0.002
"""How far a sample on the grid may be from its recorded time before one is repeated or dropped."""
_MOST_DRIFT_ROWS = 0.6
"""The same at low rates. It is over a half, so that jitter does not undo each correction."""

_CHUNK_ROWS = 4096

Clock = Callable[[float], float]
"""Turns seconds from the session's first sample into those of another clock."""


def own_clock(found: Survey, signal: Signal, rate_hz: float) -> Clock:
    """The one on which a signal's rows are `rate_hz` apart, from its first row in this file."""
    times_s, rows, n_rows = [], [], 0
    for n_lost, block in _after_losses(found.session.samples(signal, has_samples=False)):
        times_s.append(block.start_s - found.origin_s)
        rows.append(n_rows + n_lost)
        n_rows += n_lost + len(block.values)
    at_s, firsts = np.unique(times_s, return_index=True)
    ahead_s = np.array(rows)[firsts] / rate_hz - at_s
    return lambda time_s: time_s + float(np.interp(time_s, at_s, ahead_s))


def on_grid(
    found: Survey, signal: Signal, rate_hz: float, start_s: float, clock: Clock = float
) -> Iterator[Floats]:
    """Chunks of rows at `rate_hz` from `start_s` on, with NaN for lost ones.

    A device's crystal drifts against the computer's clock, on which requests are timed. A sample
    is repeated or dropped now and then, so that hours later a mark still meets its moment.
    """
    held: list[Floats] = []
    n_held = 0
    for rows in _runs(found, signal, rate_hz, start_s, clock):
        held.append(rows)
        if (n_held := n_held + len(rows)) >= _CHUNK_ROWS:
            yield np.concatenate(held)
            held, n_held = [], 0
    if n_held:
        yield np.concatenate(held)


def _runs(
    found: Survey, signal: Signal, rate_hz: float, start_s: float, clock: Clock
) -> Iterator[Floats]:
    n_done = 0
    for n_lost, block in _after_losses(found.session.samples(signal)):
        values = block.values
        late = (clock(block.start_s - found.origin_s) - start_s) * rate_hz - n_done - n_lost
        has_drifted = abs(late) > max(_MOST_DRIFT_S * rate_hz, _MOST_DRIFT_ROWS)
        if not n_done or abs(round(late)) > SILENT_GAP_S * rate_hz or (n_lost and has_drifted):
            n_lost += round(late)
        elif has_drifted and not (block.stream.has_beats and values[0, 0] > 0):
            values = np.concatenate([values[:1], values]) if late > 0 else values[1:]
        yield from lost_rows(n_lost, values.shape[1])
        values = values[max(0, -n_lost) :]
        yield values
        n_done += max(0, n_lost) + len(values)


def _after_losses(events: Iterable[Block | Gap]) -> Iterator[tuple[int, Block]]:
    """Each block, with how many rows were lost just before it."""
    tally, n_told = Tally(), 0
    for event in events:
        tally.take(event)
        if isinstance(event, Block):
            yield tally.lost - n_told, event
            n_told = tally.lost
