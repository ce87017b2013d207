"""Welch's power spectrum by band and channel, from the stretches that are not masked."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edge.signals.integrity import Mask
from edge.signals.jit import kernel
from firmware_bridge.samples import Floats

Indices = NDArray[np.int64]


def segment_length(rate_hz: float) -> int:
    """The power of two nearest to 2 s of samples."""
    return int(2 ** round(math.log2(2 * rate_hz)))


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
def _fade(masked: Mask, ramp: int) -> Floats:
    """A weight per row: 0 where masked, rising to 1 within `ramp` rows, so as to leak little."""
    n = masked.size
    weights = np.ones(n)
    for direction in range(2):
        since = ramp
        for step in range(n):
            i = n - 1 - step if direction else step
            since = 0 if masked[i] else since + 1
            if since < ramp:
                weights[i] = min(weights[i], 0.5 - 0.5 * math.cos(math.pi * since / ramp))
    return weights


@kernel
def _band_power(
    x: Floats,
    masked: Mask,
    bands: int,
    cos: Floats,
    sin: Floats,
    order: Indices,
    band_of_bin: Indices,
) -> Floats:
    size, (n, columns) = cos.size, x.shape
    weights = _fade(masked, size // 16)
    power = np.zeros((bands, columns))
    real, imag = np.empty((size, columns)), np.empty((size, columns))
    energy = 0.0
    # Two real segments share one complex transform: |Z(k)|² + |Z(-k)|² is twice their summed power.
    for first in range(n - size, -1, -size):  # Backwards, so that the newest samples always count.
        second = max(first - size // 2, 0)
        for i in range(size):
            hann = 0.5 - 0.5 * cos[i]
            first_gain = hann * weights[first + i]
            second_gain = hann * weights[second + i] if first >= size // 2 else 0.0
            energy += first_gain**2 + second_gain**2
            to_real, to_imag = real[order[i]], imag[order[i]]
            first_row, second_row = x[first + i], x[second + i]
            for c in range(columns):
                to_real[c] = first_gain * first_row[c]
                to_imag[c] = second_gain * second_row[c]
        _transform(real, imag, cos, sin)
        for k in range(1, size // 2):
            if band_of_bin[k] >= 0:
                band = power[band_of_bin[k]]
                for c in range(columns):
                    band[c] += real[k, c] ** 2 + imag[k, c] ** 2
                    band[c] += real[size - k, c] ** 2 + imag[size - k, c] ** 2
    for b in range(power.shape[0]):
        for c in range(columns):
            power[b, c] /= energy * size
    return power


@lru_cache(maxsize=8)
def _tables(rate_hz: float, edges_hz: tuple[float, ...]) -> tuple[Floats, Floats, Indices, Indices]:
    size = segment_length(rate_hz)
    angles = 2 * np.pi * np.arange(size) / size
    bits = size.bit_length() - 1
    reversed_order = np.array([int(f"{i:0{bits}b}"[::-1], 2) for i in range(size)])
    band_of_bin = np.searchsorted(edges_hz, np.arange(size // 2) * rate_hz / size, "right") - 1
    band_of_bin[band_of_bin == len(edges_hz) - 1] = -1
    return np.cos(angles), np.sin(angles), reversed_order, band_of_bin


def band_power(x: Floats, masked: Mask, rate_hz: float, edges_hz: tuple[float, ...]) -> Floats:
    """A row per band and a column per channel (Welch 1967; Hann, half overlap).

    Masked rows are faded out and the rest scaled up to match. Dropping whole segments instead
    would leave nothing of a person who blinks every two seconds.
    """
    return _band_power(x, masked, len(edges_hz) - 1, *_tables(rate_hz, edges_hz))
