"""Welch's power spectrum by band and channel, from the stretches that are not masked."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from edge.dsp.integrity import Mask
from edge.dsp.jit import kernel
from firmware_bridge.stream import Floats


def segment_length(rate_hz: float) -> int:
    """The power of two nearest to 2 s of samples."""
    return int(2 ** round(math.log2(2 * rate_hz)))


@kernel
def _fade(masked: Mask, ramp: int) -> Floats:
    """A weight per row: 0 where masked, rising to 1 within `ramp` rows, so as to leak little."""
    n = masked.size
    weights = np.ones(n)
    for i in range(n):
        if masked[i]:
            weights[i] = 0.0
            for step in (-1, 1):
                at, since = i + step, 1
                while since < ramp and 0 <= at < n and not masked[at]:
                    weights[at] = min(weights[at], 0.5 - 0.5 * math.cos(math.pi * since / ramp))
                    at, since = at + step, since + 1
    return weights


@lru_cache(maxsize=16)
def hann(size: int) -> Floats:
    return np.hanning(size)


@kernel
def _tapered(x: Floats, weights: Floats, window: Floats) -> tuple[Floats, float]:
    """Segments by pair, row, channel and place in the pair; and their tapers' energy."""
    size, columns = window.size, x.shape[1]
    count = max(0, (len(x) - size) // (size // 2) + 1)
    pairs, energy = np.zeros(((count + 1) // 2, size, columns, 2)), 0.0
    for s in range(count):
        start = len(x) - size - s * (size // 2)  # Backwards, so the newest always count.
        for i in range(size):
            taper = window[i] * weights[start + i]
            energy += taper * taper
            for c in range(columns):
                pairs[s // 2, i, c, s % 2] = taper * x[start + i, c]
    return pairs, energy


@np.errstate(all="ignore")  # With every row masked, the power is NaN.
def band_power(x: Floats, masked: Mask, rate_hz: float, edges_hz: tuple[float, ...]) -> Floats:
    """A row per band and a column per channel (Welch 1967; Hann, half overlap).

    Masked rows are faded out and the rest scaled up to match. Dropping whole segments instead
    would leave nothing of a person who blinks every two seconds.
    """
    size = segment_length(rate_hz)
    pairs, energy = _tapered(x, _fade(masked, size // 16), hann(size + 1)[:-1])
    # Two segments, as the parts of a complex one, have the sum of their two-sided powers.
    both = pairs.view(np.complex128)
    np.fft.fft(both, axis=1, out=both)
    squares = np.einsum("skcp,skcp->kcp", pairs, pairs)
    bands: Floats = np.tensordot(_bins_of(rate_hz, edges_hz), squares, 1).sum(axis=2)
    return bands / (energy * size)


@lru_cache(maxsize=16)
def _bins_of(rate_hz: float, edges_hz: tuple[float, ...]) -> Floats:
    """A row for each band, with 1 at its positive and negative frequencies."""
    size = segment_length(rate_hz)
    hz = np.minimum(np.arange(size), size - np.arange(size)) * rate_hz / size
    return np.array([(low <= hz) & (hz < high) for low, high in pairwise(edges_hz)], np.float64)
