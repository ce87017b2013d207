"""One signal of an LSL stream. LSL's clock is the monotonic one, which is also ours."""

import contextlib
import logging
import math
import threading
from typing import Any

import numpy as np

from firmware_bridge.errors import BridgeError
from firmware_bridge.reader import Connection
from firmware_bridge.sources.lsl import Inlet
from firmware_bridge.sources.lsl.columns import Columns, columns_for
from firmware_bridge.sources.lsl.finding import ANSWER_S, channels_of, losing, resolve
from firmware_bridge.sources.lsl.library import pylsl
from firmware_bridge.stamps import StampedTimeline
from firmware_bridge.stream import MAX_RATE_HZ, MIN_RATE_HZ, Floats, Stream
from firmware_bridge.timeline import Rows

log = logging.getLogger(__name__)

_LAG_S = 1.0
"""Programs for wireless sensors send as little as one chunk a second."""
_BUFFER_S = 60
_CHUNK_ROWS = 1024
_MEASURE_S = 4.0


class LslDriver:
    def __init__(self, inlet: Inlet) -> None:
        self.device, self._settings = inlet.device, inlet
        self.silence_problem = (
            f"The LSL stream {inlet.name} sends no samples. Check its device and its program."
        )
        self._host: str | None = None
        self._measured_hz: float | None = None
        """Kept, since a session whose rate changes cannot be exported."""
        self._inlet: Any = None
        self._columns: Columns | None = None
        self._correction_s = 0.0

    def connect(self, cancel: threading.Event) -> Connection:
        info = resolve(self._settings, self._host)
        name = info.name()
        # Without liblsl's own recovery, which is silent, and needs the stream to have a source_id.
        self._inlet = pylsl().StreamInlet(info, _BUFFER_S, recover=False, as_numpy=True)
        with losing(name):
            columns = columns_for(self._settings, name, channels_of(self._inlet))
            self._inlet.open_stream(ANSWER_S)
            self._correction_s = self._inlet.time_correction(ANSWER_S)
            rate_hz = info.nominal_srate() or self._measured_hz or self._measure_hz(cancel)
        if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
            raise BridgeError(
                f"{name} has {rate_hz:g} samples a second, so it is not a sampled signal that "
                f"affectd can read. Set {self.device} to another stream."
            )
        if columns != self._columns:
            log.info("%s: %s on %s has %s.", self.device, name, info.hostname(), columns.summary)
        self._host, self._columns = info.hostname(), columns
        self._measured_hz = None if info.nominal_srate() else rate_hz
        stream = Stream(columns.signal, rate_hz, columns.names, None, columns.own_unit, _LAG_S)
        return Connection((stream,), None, timeline=StampedTimeline(stream, name))

    def read(self) -> Rows:
        assert self._columns
        with losing(self._settings.name):
            samples, stamps_s = self._pull()
            with contextlib.suppress(pylsl().util.TimeoutError):  # The last one serves meanwhile.
                self._correction_s = self._inlet.time_correction(0.0)
        values = _without_holes(self._columns.take(samples))
        return Rows.stamped(values, stamps_s + self._correction_s)

    def close(self) -> None:
        self._inlet = None

    def _pull(self) -> tuple[Floats, Floats]:
        chunks = [self._inlet.pull_chunk(0.0, _CHUNK_ROWS)]
        while len(chunks[-1][1]) == _CHUNK_ROWS:
            chunks.append(self._inlet.pull_chunk(0.0, _CHUNK_ROWS))
        samples, stamps_s = zip(*chunks, strict=True)
        return np.concatenate(samples), np.concatenate(stamps_s)

    def _measure_hz(self, cancel: threading.Event) -> float:
        if cancel.wait(_MEASURE_S):
            raise BridgeError("Stopped while connecting.")
        _, stamps_s = self._pull()
        if len(stamps_s) < 3 or not 0 < stamps_s[-1] - stamps_s[0] < math.inf:
            raise BridgeError(self.silence_problem)
        # The rows of a burst may share one stamp, which is that of the last.
        ends = np.flatnonzero(np.diff(stamps_s, append=math.inf))
        return round(1 / float(np.polyfit(ends, stamps_s[ends] - stamps_s[0], 1)[0]), 2)


def _without_holes(values: Floats) -> Floats:
    """A row with a hole is lost whole. A channel that is all holes is flat, and costs no other."""
    is_hole = ~np.isfinite(values)
    if is_hole.any():
        is_dead = is_hole.all(axis=0)
        values[:, is_dead] = 0.0
        values[is_hole[:, ~is_dead].any(axis=1) | is_dead.all()] = np.nan
    return values
