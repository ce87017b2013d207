"""One track, read forwards at any rate with little of it in memory."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.stream import Floats, Track

ABSENT = -math.inf
"""The value of a signal that is not there, as opposed to NaN for a sample that was lost."""

_LOBES = 12
_PASSBAND = 0.88
"""Of the new Nyquist frequency, so that the filter has closed by the time it is reached."""
_HISTORY_S = 4.0


def is_same_rate(a_hz: float, b_hz: float) -> bool:
    """Allows for a rate that was estimated from rounded timestamps."""
    return math.isclose(a_hz, b_hz, rel_tol=1e-4)


def _endless(track: Track, loop: bool) -> Iterator[Floats]:
    rate_hz, width = track.stream.rate_hz, len(track.stream.channels)
    nothing = np.full((math.ceil(rate_hz), width), ABSENT)
    while True:
        for left in range(round(track.start_s * rate_hz), 0, -len(nothing)):
            yield nothing[:left]
        n_rows = 0
        for chunk in track.chunks():
            n_rows += len(chunk)
            yield chunk
        if not (loop and n_rows):
            break
    while True:
        yield nothing


class Tape:
    def __init__(self, track: Track, *, loop: bool) -> None:
        self._rate_hz = track.stream.rate_hz
        self._chunks = _endless(track, loop)
        self._rows = np.empty((0, len(track.stream.channels)))
        self._first = 0

    def read(self, first: int, n_rows: int, rate_hz: float) -> Floats:
        """Rows of the track as if sampled at `rate_hz`. A read may go back only a few seconds."""
        if is_same_rate(rate_hz, self._rate_hz):
            return self._take(np.arange(first, first + n_rows))
        # Windowed-sinc interpolation, widened when the rate falls so that nothing aliases.
        places = np.arange(first, first + n_rows) * (self._rate_hz / rate_hz)
        cutoff = 1.0 if rate_hz > self._rate_hz else _PASSBAND * rate_hz / self._rate_hz
        reach = math.ceil(_LOBES / cutoff)
        taps = np.rint(places).astype(np.int64)[:, None] + np.arange(-reach, reach + 1)
        distance = taps - places[:, None]
        weights = np.sinc(cutoff * distance) * np.cos(np.pi / 2 * distance / (reach + 0.5)) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        near = self._take(taps)
        # A sample is lost or absent when its nearest is; otherwise the nearest fills such holes.
        nearest = near[:, reach]
        is_there = np.isfinite(nearest)
        filled = np.where(np.isfinite(near), near, np.where(is_there, nearest, 0)[:, None])
        return np.where(is_there, np.einsum("rt,rtc->rc", weights, filled), nearest)

    def _take(self, indices: NDArray[np.int64]) -> Floats:
        keep_from = int(indices.min()) - math.ceil(_HISTORY_S * self._rate_hz)
        while self._first + len(self._rows) <= max(indices.max(), self._first):
            stale = min(max(keep_from - self._first, 0), len(self._rows))
            self._rows = np.concatenate((self._rows[stale:], next(self._chunks)))
            self._first += stale
        rows: Floats = self._rows[np.maximum(indices - self._first, 0)]
        return rows
