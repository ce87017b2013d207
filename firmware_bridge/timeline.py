"""Decoded rows to blocks and gaps on the host's clock. It is told the time and does no I/O."""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.stream import Block, Floats, Gap, Stream

Ints = NDArray[np.int64]

_MEMORY_S = 10.0
"""How long the least delay is remembered: past any burst, yet short enough to follow drift."""
_MAX_DRIFT = 0.01
_SLACK_S = 0.25
"""How far a counter may disagree with the host's clock and still be believed."""
_CATCH_UP_S = 0.05
_SETTLE_S = 0.3
"""Late rows that gain less than `_CATCH_UP_S` in this time are not a backlog being delivered."""
_LATE_WITHOUT_COUNTER_S = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Rows:
    """What a decoder yields: samples, with the columns of all the device's streams side by side."""

    steps: Ints
    """Sample periods since the row before, as far as the device's counter shows: 1 if none lost."""
    values: Floats
    battery_v: float | None = None
    """A reading that came among the samples."""
    stamps_s: Floats | None = None
    """When each was sampled, on the host's clock, if the device can tell."""

    @staticmethod
    def stamped(values: Floats, stamps_s: Floats) -> "Rows":
        return Rows(np.ones(len(values), np.int64), values, stamps_s=stamps_s)

    def __len__(self) -> int:
        return len(self.steps)


class Timeline:
    """Times one device's rows by its own counter, offset by the least delay seen lately.

    A counter cannot show whole wraps, so rows that are half a wrap late are held back: if they
    catch up they were a burst, and if they stay late the difference was lost.
    """

    def __init__(self, streams: Sequence[Stream], wrap_s: float | None) -> None:
        """`streams` share a rate. `wrap_s` is the counter's period, or None without a counter."""
        self.streams = tuple(streams)
        edges = [0, *itertools.accumulate(len(stream.channels) for stream in streams)]
        self._columns = [(s, slice(edges[i], edges[i + 1])) for i, s in enumerate(streams)]
        self._rate_hz = streams[0].rate_hz
        self._wrap_s = wrap_s
        self._restarted = False
        self._next_index = 0
        self._offset_s = 0.0
        self._delays: deque[tuple[float, float]] = deque()  # (when, delay), with delays rising.
        self._held: list[Rows] = []
        self._held_periods = 0
        self._late_s = math.inf
        self._gained_at_s = self._gained_to_s = 0.0  # When held rows last caught up, and how far.

    def restart(self, wrap_s: float | None) -> None:
        """The device was set up again: its counter says nothing of the time between."""
        self._wrap_s = wrap_s
        self._restarted = True

    def missing_s(self, until_s: float) -> float:
        """When the last sample before `until_s` is due; infinite once it has been placed."""
        last = math.ceil((until_s - self._offset_s) * self._rate_hz) - 1
        return self._offset_s + last / self._rate_hz if last >= self._next_index else math.inf

    def feed(self, rows: Rows, now_s: float) -> list[Block | Gap]:
        """`now_s` is when the rows were read, so no earlier than the last was sampled."""
        if not len(rows):
            return []
        if self._restarted or not self._delays:
            return self._begin(rows, now_s)
        self._held.append(rows)
        self._held_periods += int(rows.steps.sum())
        late_s = self._delay_s(self._held_periods, now_s) - self._delays[0][1]
        if len(self._held) == 1 or late_s < self._gained_to_s - _CATCH_UP_S:
            self._gained_at_s, self._gained_to_s = now_s, late_s
        self._late_s = min(self._late_s, late_s)
        if self._late_s > self._patience_s and now_s - self._gained_at_s < _SETTLE_S:
            return []
        return self.flush(now_s)

    def flush(self, now_s: float) -> list[Block | Gap]:
        """Decides on held rows at once, for when no more are coming."""
        if not self._held:
            return []
        steps = np.concatenate([rows.steps for rows in self._held])
        values = np.concatenate([rows.values for rows in self._held])
        if self._late_s > self._patience_s:
            # An outage nearly always breaks the count too, which shows where it was.
            steps[steps.argmax()] += round(self._unseen_s(self._late_s) * self._rate_hz)
        elif self._late_s < -_SLACK_S:
            # Rows cannot come from the future: the counter restarted or stepped back.
            surplus = round(-self._late_s * self._rate_hz)
            for row in np.argsort(-steps):
                cut = min(surplus, max(int(steps[row]) - 2, 0))
                steps[row] -= cut
                surplus -= cut
        elif len(self._held) > 1:
            # A backlog is catching up. Its delays are not the link's, so remember those before it.
            self._delays = deque([(now_s, self._delays[0][1])])
        self._held, self._held_periods, self._late_s = [], 0, math.inf
        return self._place(steps, values, now_s)

    @property
    def _patience_s(self) -> float:
        return _LATE_WITHOUT_COUNTER_S if self._wrap_s is None else self._wrap_s / 2

    def _unseen_s(self, late_s: float) -> float:
        if self._wrap_s is None:
            return late_s
        wraps_s = round(late_s / self._wrap_s) * self._wrap_s
        return wraps_s if abs(wraps_s - late_s) < _SLACK_S else late_s

    def _delay_s(self, periods: int, now_s: float) -> float:
        return now_s - (self._next_index + periods - 1) / self._rate_hz

    def _begin(self, rows: Rows, now_s: float) -> list[Block | Gap]:
        events = self.flush(now_s)
        steps = rows.steps.copy()
        steps[0] = 1
        delay_s = self._delay_s(int(steps.sum()), now_s)
        if self._delays:
            steps[0] += max(1, round((delay_s - self._offset_s) * self._rate_hz))
        else:
            self._offset_s = delay_s
        self._delays.clear()
        self._restarted = False
        return events + self._place(steps, rows.values, now_s)

    def _follow(self, periods: int, now_s: float) -> None:
        delay_s = self._delay_s(periods, now_s)
        while self._delays and self._delays[-1][1] >= delay_s:
            self._delays.pop()
        self._delays.append((now_s, delay_s))
        while self._delays[0][0] < now_s - _MEMORY_S:
            self._delays.popleft()
        # Falling by less than a sample period keeps every sample later than the one before.
        lowest_s = self._offset_s - 0.5 / self._rate_hz
        highest_s = self._offset_s + _MAX_DRIFT * periods / self._rate_hz
        self._offset_s = min(max(self._delays[0][1], lowest_s), highest_s)

    def _place(self, steps: Ints, values: Floats, now_s: float) -> list[Block | Gap]:
        self._follow(int(steps.sum()), now_s)
        events: list[Block | Gap] = []
        breaks = (np.flatnonzero(steps[1:] > 1) + 1).tolist()
        for first, end in itertools.pairwise([0, *breaks, len(steps)]):
            lost = int(steps[first]) - 1
            due_s = self._offset_s + self._next_index / self._rate_hz
            for stream, columns in self._columns:
                if lost:
                    events.append(Gap(stream.signal, due_s, lost))
                run = np.ascontiguousarray(values[first:end, columns])
                events.append(Block(stream, due_s + lost / self._rate_hz, run))
            self._next_index += lost + end - first
        return events
