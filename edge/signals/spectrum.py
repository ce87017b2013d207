"""Welch's power spectrum, summed over channels and bands."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edge.signals.integrity import Mask
from edge.signals.jit import kernel
from firmware_bridge.samples import Floats


def segment_length(rate_hz: float) -> int:
    """The power of two nearest to 2 s of samples."""
    return int(2 ** round(math.log2(2 * rate_hz)))


@lru_cache(maxsize=8)
def _tables(size: int) -> tuple[Floats, Floats, NDArray[np.int64]]:
    angles = 2 * np.pi * np.arange(size) / size
    bits = size.bit_length() - 1
    reversed_order = np.array([int(f"{i:0{bits}b}"[::-1], 2) for i in range(size)])
    return np.cos(angles), np.sin(angles), reversed_order


@kernel
def _transform(real: Floats, imag: Floats, cos: Floats, sin: Floats) -> None:
    """Radix-2 FFT down every column at once, in place; rows come in bit-reversed order."""
    size, lanes = real.shape
    half = 1
    while half < size:
        for start in range(0, size, 2 * half):
            for k in range(half):
                c, s = cos[k * size // (2 * half)], sin[k * size // (2 * half)]
                top_real, top_imag = real[start + k], imag[start + k]
                low_real, low_imag = real[start + k + half], imag[start + k + half]
                for lane in range(lanes):
                    turned_real = low_real[lane] * c + low_imag[lane] * s
                    turned_imag = low_imag[lane] * c - low_real[lane] * s
                    low_real[lane] = top_real[lane] - turned_real
                    low_imag[lane] = top_imag[lane] - turned_imag
                    top_real[lane] += turned_real
                    top_imag[lane] += turned_imag
        half *= 2


@kernel
def _power_per_bin(
    x: Floats, unknown: Mask, cos: Floats, sin: Floats, order: NDArray[np.int64]
) -> Floats:
    """Mean square per frequency bin, summed over columns; NaN if no segment is whole."""
    size, columns = cos.size, x.shape[1]
    starts = np.empty(max(0, 2 * x.shape[0] // size), np.int64)
    segments = 0
    for start in range(x.shape[0] - size, -1, -size // 2):  # The newest samples always count.
        holes = 0
        for i in range(start, start + size):
            holes += unknown[i]
        if holes == 0:
            starts[segments] = start
            segments += 1

    # Two real segments share one complex transform: |Z(k)|² + |Z(-k)|² is twice their summed power.
    power = np.zeros(size // 2)
    real, imag = np.empty((size, columns)), np.empty((size, columns))
    for pair in range(0, segments, 2):
        first, second = starts[pair], starts[min(pair + 1, segments - 1)]
        for i in range(size):
            hann = 0.5 - 0.5 * cos[i]
            second_hann = hann if pair + 1 < segments else 0.0
            for c in range(columns):
                real[order[i], c] = hann * x[first + i, c]
                imag[order[i], c] = second_hann * x[second + i, c]
        _transform(real, imag, cos, sin)
        for k in range(1, size // 2):
            total = 0.0
            for c in range(columns):
                total += real[k, c] ** 2 + imag[k, c] ** 2
                total += real[size - k, c] ** 2 + imag[size - k, c] ** 2
            power[k] += total
    for k in range(size // 2):
        power[k] /= segments * 0.375 * size * size  # A Hann window's mean square is 3/8.
    return power


@lru_cache(maxsize=8)
def _band_matrix(rate_hz: float, edges_hz: tuple[float, ...]) -> Floats:
    size = segment_length(rate_hz)
    bin_hz = np.arange(size // 2) * rate_hz / size
    edges = np.array(edges_hz)[:, np.newaxis]
    return ((edges[:-1] <= bin_hz) & (bin_hz < edges[1:])).astype(np.float64)


def band_power(x: Floats, unknown: Mask, rate_hz: float, edges_hz: tuple[float, ...]) -> Floats:
    """Power between each two edges, summed over columns (Welch 1967; Hann, half overlap)."""
    per_bin = _power_per_bin(x, unknown, *_tables(segment_length(rate_hz)))
    return _band_matrix(rate_hz, edges_hz) @ per_bin
