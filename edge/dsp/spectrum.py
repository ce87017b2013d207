"""Welch's power spectrum by band and channel, from the stretches that are not masked."""

import math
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


@np.errstate(all="ignore")  # With every row masked, the power is NaN.
def band_power(x: Floats, masked: Mask, rate_hz: float, edges_hz: tuple[float, ...]) -> Floats:
    """A row per band and a column per channel (Welch 1967; Hann, half overlap).

    Masked rows are faded out and the rest scaled up to match. Dropping whole segments instead
    would leave nothing of a person who blinks every two seconds.
    """
    size = segment_length(rate_hz)
    hann, weights = np.hanning(size + 1)[:-1], _fade(masked, size // 16)
    squares, energy = np.zeros((size // 2 + 1, x.shape[1])), 0.0
    for start in range(len(x) - size, -1, -size // 2):  # Backwards, so the newest always count.
        taper = hann * weights[start : start + size]
        spectrum = np.fft.rfft(taper[:, np.newaxis] * x[start : start + size], axis=0)
        squares += spectrum.real**2 + spectrum.imag**2
        energy += float(taper @ taper)
    edges = np.searchsorted(np.arange(size // 2) * rate_hz / size, edges_hz)
    bands: Floats = np.array([squares[low:high].sum(axis=0) for low, high in pairwise(edges)])
    return 2 * bands / (energy * size)
