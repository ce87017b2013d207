"""A strap's measurements to the rows of a stream of beats. It is told the time and does no I/O.

Measurements carry neither a time nor a counter. Beats are chained by their intervals, and the
chain is held back by the rule that no beat is later than the news of it.
"""

import itertools
import math
from collections import deque
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from firmware_bridge.sources.strap.protocol import Measurement
from firmware_bridge.stream import BEATS, NO_BEATS, Floats, Stream, Track
from firmware_bridge.timeline import Rows

STREAM = Stream("ppg", 64.0, (BEATS,), unit="ms", lag_s=3.0)

_LONGEST_WAIT_S = 2.5
_CREEP = 1.002
"""The chain runs a little fast, so that it keeps up with a strap whose clock is slow."""
_LINK_S = 0.3
_LEAST_LOST_ROWS = 4
"""A shorter hole would be drawn over."""


class Beats:
    """Of one connection."""

    def __init__(self) -> None:
        self._next_row: int | None = None
        self._beat_s: float | None = None
        """The last beat's time, while the chain is unbroken."""
        self._heard_s: float | None = None
        self._periods_s = deque([1.0], maxlen=7)
        self._values: list[float] = []

    def feed(self, measurements: Sequence[Measurement], now_s: float) -> Rows:
        """Takes all that have come since the last call, so that a backlog is not seen as a loss."""
        if measurements:
            touching = [*itertools.takewhile(_may_touch, reversed(measurements))][::-1]
            intervals_s = [its for each in touching for its in each.intervals_s]
            if self._next_row is None:
                self._next_row = _row(now_s - min(sum(intervals_s), _LONGEST_WAIT_S)) - 1
            is_one_missing = self._is_one_missing(len(measurements), now_s)
            is_overdue = self._beat_s is None or now_s - self._beat_s > _LONGEST_WAIT_S
            if len(touching) < len(measurements) or (is_overdue and not intervals_s):
                self._beat_s = None
            if intervals_s:
                self._chain(intervals_s, now_s, is_one_missing)
            elif self._beat_s is None:
                self._fill(NO_BEATS, _row(now_s), least=1)
        values, self._values = np.array(self._values).reshape(-1, 1), []
        rows = (self._next_row or 0) + np.arange(-len(values), 0)
        return Rows.stamped(values, rows / STREAM.rate_hz)

    def _is_one_missing(self, count: int, now_s: float) -> bool:
        heard_s, self._heard_s, period_s = self._heard_s, now_s, median(self._periods_s)
        if heard_s is None:
            return False
        self._periods_s.append((now_s - heard_s) / count)
        return (now_s - heard_s) / period_s > count + 0.5

    def _chain(self, intervals_s: list[float], now_s: float, is_one_missing: bool) -> None:
        total_s, usual_s = sum(intervals_s), intervals_s[-1]
        if self._beat_s is None:
            last_s = now_s
            self._fill(NO_BEATS, _row(last_s - total_s), least=1)
        else:
            last_s = min(self._beat_s + _CREEP * total_s, now_s)
            # With nothing lost, the newest beat is less than an interval old.
            age_s = now_s - last_s
            if age_s > (0.5 * usual_s if is_one_missing else 1.5 * usual_s + _LINK_S):
                last_s += min(max(1, age_s // usual_s) * usual_s, age_s)
                self._fill(math.nan, _row(last_s - total_s), least=_LEAST_LOST_ROWS)
        for interval_s, ended_s in zip(intervals_s, itertools.accumulate(intervals_s), strict=True):
            # With a 0 on each side, no beat is doubled where a row is repeated or drawn over.
            self._fill(0.0, _row(last_s - total_s + ended_s), least=1)
            self._fill(1000 * interval_s, least=1)
            self._fill(0.0, least=1)
        self._beat_s = last_s

    def _fill(self, value: float, until_row: int = 0, *, least: int) -> None:
        assert self._next_row is not None
        count = max(until_row - self._next_row, least)
        self._values += [value] * count
        self._next_row += count


def _may_touch(measurement: Measurement) -> bool:
    return measurement.has_contact is not False


def _row(time_s: float) -> int:
    return round(time_s * STREAM.rate_hz)


def resting() -> Track:
    """A simulated heart whose rate follows the breath."""

    def chunks() -> Iterator[Floats]:
        beats, now_s = Beats(), 0.0
        while True:
            interval_s = 0.85 + 0.04 * math.sin(1.6 * now_s)
            now_s += interval_s
            yield beats.feed([Measurement(70, True, (interval_s,))], now_s).values

    return Track(STREAM, chunks)
