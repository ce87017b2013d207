"""Rows that come with their own times, to blocks and gaps. It is told the time and does no I/O."""

import itertools
import logging
import math
from collections import deque

import numpy as np

from firmware_bridge.errors import BridgeError
from firmware_bridge.stream import SILENT_GAP_S, Block, Floats, Gap, Stream
from firmware_bridge.timeline import Ints, Rows

log = logging.getLogger(__name__)

_MEMORY_S = 10.0
_FOLLOW_S = 2.0
"""How long the earliest stamp sets the grid: past most jitter, and too short for drift to tell."""
_LEARN_S = 3.0
_JITTERS = 4.0
_MOST_AHEAD_S, _MOST_OVERDUE_S = 0.5, 1.0
_MOST_HELD_BACK_S = 0.02
_JUMP_S = 10.0
_MOST_RATE_ERROR = 0.1


class _Least:
    """The least of the values of the last so many seconds."""

    def __init__(self, memory_s: float) -> None:
        self._memory_s = memory_s
        self._rising: deque[tuple[float, float]] = deque()

    def after(self, value: float, now_s: float) -> float:
        while self._rising and self._rising[-1][1] >= value:
            self._rising.pop()
        self._rising.append((now_s, value))
        while self._rising[0][0] < now_s - self._memory_s:
            self._rising.popleft()
        return self._rising[0][1]


class StampedTimeline:
    """Puts one connection's rows on an even grid that follows their stamps. A row of NaN is lost.

    A row's offset is its stamp less its place on the grid. Exact stamps keep one offset. Those
    made on arrival are late by varying amounts, so the least of late is the truest. Jitter makes
    offsets rise and fall, whereas a loss makes them rise for good.
    """

    def __init__(self, stream: Stream, name: str) -> None:
        self._stream, self._name = stream, name
        self._count = 0
        self._end_s = -math.inf
        self._last_stamp_s = self._last_offset_s = math.nan
        self._offsets, self._falls, self._ages = map(_Least, (_FOLLOW_S, _MEMORY_S, _MEMORY_S))
        self._is_foreign = False
        self._rated_from: tuple[int, float] | None = None

    def missing_s(self, until_s: float) -> float:
        """When the last sample before `until_s` is due; infinite if it is not worth a look."""
        return math.inf if self._end_s >= until_s or self._stream.has_beats else until_s

    def flush(self, now_s: float) -> list[Block | Gap]:
        return []

    def feed(self, rows: Rows, now_s: float) -> list[Block | Gap]:
        stamps_s, rate_hz = rows.stamps_s, self._stream.rate_hz
        assert stamps_s is not None
        if not self._count:
            self._last_stamp_s = self._last_offset_s = stamps_s[0]
        if not np.abs(np.diff(stamps_s, prepend=self._last_stamp_s)).max() < _JUMP_S:
            raise BridgeError(f"The times of {self._name} jumped, so it is opened again.")
        offsets_s = stamps_s - (self._count + np.arange(len(rows))) / rate_hz
        lost = self._lost_before(offsets_s, now_s)
        offsets_s -= lost.cumsum() / rate_hz
        self._check_rate(offsets_s[0])
        self._last_stamp_s, self._last_offset_s = stamps_s[-1], offsets_s[-1]
        shift_s = self._shift_s(now_s - stamps_s[-1], now_s)

        events: list[Block | Gap] = []
        is_nan = np.isnan(rows.values[:, 0])
        breaks = np.flatnonzero((lost[1:] > 0) | (is_nan[1:] != is_nan[:-1])) + 1
        for first, end in itertools.pairwise([0, *breaks.tolist(), len(rows)]):
            if lost[first]:
                events.append(self._gap(int(lost[first])))
                self._offsets = _Least(_FOLLOW_S)
            offset_s = self._offsets.after(float(offsets_s[first:end].min()), now_s)
            start_s = offset_s + self._count / rate_hz + shift_s
            # After the sample before it, unless that would leave the stamps behind.
            start_s = min(max(start_s, self._end_s - 0.9 / rate_hz), start_s + _MOST_HELD_BACK_S)
            if is_nan[first]:
                self._end_s = start_s
                events.append(self._gap(end - first))
            else:
                events.append(block := Block(self._stream, start_s, rows.values[first:end].copy()))
                self._count, self._end_s = self._count + end - first, block.end_s
        return events

    def _gap(self, count: int) -> Gap:
        gap = Gap(self._stream.signal, self._end_s, count)
        self._count += count
        self._end_s += count / self._stream.rate_hz
        return gap

    def _lost_before(self, offsets_s: Floats, now_s: float) -> Ints:
        rate_hz, with_last = self._stream.rate_hz, np.append(self._last_offset_s, offsets_s)
        fall_s = float((with_last - np.maximum.accumulate(with_last)).min())
        least_s = min(0.5 / rate_hz - _JITTERS * self._falls.after(fall_s, now_s), SILENT_GAP_S)
        if self._count < _LEARN_S * rate_hz:
            least_s = SILENT_GAP_S
        lasting_s = np.minimum.accumulate(offsets_s[::-1])[::-1]
        rises_s = np.diff(lasting_s, prepend=self._last_offset_s)
        return np.where(rises_s > least_s, np.rint(rises_s * rate_hz), 0).astype(np.int64)

    def _check_rate(self, offset_s: float) -> None:
        """Every frequency and interval would be wrong by as much."""
        count, from_s = self._rated_from = self._rated_from or (self._count, offset_s)
        if (span_s := (self._count - count) / self._stream.rate_hz) < _MEMORY_S:
            return
        self._rated_from = None
        if abs(offset_s - from_s) > _MOST_RATE_ERROR * span_s:
            raise BridgeError(
                f"The samples of {self._name} do not come at its rate of {self._stream.rate_hz:g} "
                "Hz. Correct the rate in the program that sends it."
            )

    def _shift_s(self, age_s: float, now_s: float) -> float:
        """Some programs stamp by Unix time or by their device's clock, which nothing corrects."""
        least_s, most_s = self._ages.after(age_s, now_s), self._stream.lag_s + _MOST_OVERDUE_S
        if not self._is_foreign and not -_MOST_AHEAD_S <= least_s <= most_s:
            self._is_foreign = True
            log.warning(
                "The times of %s are %.1f s off, so its samples are timed by their arrival.",
                self._name,
                abs(least_s),
            )
        return float(least_s) if self._is_foreign else 0.0
