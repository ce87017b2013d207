"""Tracks and scripted requests as the engine's events, in the order a live run would give."""

import logging
import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from edge.engine.events import Event, Request, Tick
from firmware_bridge.stream import Block, Floats, Gap, Track

log = logging.getLogger(__name__)

# Well under the age at which a signal counts as absent, so that a hop waits for every track.
_STEP_S = 0.5
_FIRST_STEP_S = 0.125  # Every track shows itself before the shortest hop.
_LATEST_REQUEST_S = 60.0


class Cursor:
    def __init__(self, track: Track, offset_s: float) -> None:
        self.is_done = False
        self._stream = track.stream
        self._start_s = track.start_s + offset_s
        self._chunks = track.chunks()
        self._chunk: Floats = np.empty((0, 0))
        self._has_holes = False
        self._position = 0
        self._refill()

    @property
    def time_s(self) -> float:
        return self._start_s + self._position / self._stream.rate_hz

    def take(self, until_s: float) -> Iterator[Block | Gap]:
        stop = math.ceil((until_s - self._start_s) * self._stream.rate_hz - 1e-6)
        while self._position < stop and not self.is_done:
            wanted = stop - self._position
            rows, self._chunk = self._chunk[:wanted], self._chunk[wanted:]
            runs = [rows]
            if self._has_holes:
                runs = np.split(rows, np.flatnonzero(np.diff(np.isnan(rows[:, 0]))) + 1)
            for run in runs:
                if self._has_holes and math.isnan(run[0, 0]):
                    yield Gap(self._stream.signal, self.time_s, len(run))
                else:
                    yield Block(self._stream, self.time_s, run)
                self._position += len(run)
            self._refill()

    def _refill(self) -> None:
        while not len(self._chunk) and not self.is_done:
            chunk = next(self._chunks, None)
            if chunk is None:
                self.is_done = True
            else:
                self._chunk, self._has_holes = chunk, bool(np.isnan(chunk[:, 0]).any())


def play(
    tracks: Sequence[Track], requests: Sequence[Request] = (), offset_s: float = 0.0
) -> Iterator[Event]:
    """Time begins at `offset_s`. A request is placed exactly among the samples."""
    cursors = [Cursor(track, offset_s) for track in tracks]
    waiting = deque(sorted(requests, key=lambda request: request.time_s))
    steps = -1
    while waiting or not all(cursor.is_done for cursor in cursors):
        now_s = offset_s + max((steps + 1) * _STEP_S, _FIRST_STEP_S)
        is_request = bool(waiting) and waiting[0].time_s <= now_s
        if is_request:
            now_s = waiting[0].time_s
        else:
            steps += 1
        for cursor in cursors:
            yield from cursor.take(now_s)
        yield Tick(now_s)
        if is_request:
            yield waiting.popleft()
        if waiting and all(cursor.is_done for cursor in cursors):
            end_s = max(cursor.time_s for cursor in cursors)
            if waiting[0].time_s > end_s + _LATEST_REQUEST_S:
                log.warning(
                    "The recording ends at %.0f s, so %d later request(s) are left out.",
                    end_s - offset_s,
                    len(waiting),
                )
                return
