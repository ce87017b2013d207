"""Welch's power spectrum by band and channel, from the stretches that are not masked."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edge.dsp.integrity import Mask
from edge.dsp.jit import fusing_kernel, kernel
from edge.dsp.lanes import LANES, Lanes, empty_rows, load, spread, store, widened
from firmware_bridge.stream import Floats

Indices = NDArray[np.int64]


def segment_length(rate_hz: float) -> int:
    """The power of two nearest to 2 s of samples."""
    return int(2 ** round(math.log2(2 * rate_hz)))


Complex = tuple[Lanes, Lanes]


@fusing_kernel
def _butterfly(top: Complex, low: Complex, cos: Lanes, sin: Lanes) -> tuple[Complex, Complex]:
    real, imag = low[0] * cos + low[1] * sin, low[1] * cos - low[0] * sin
    return (top[0] + real, top[1] + imag), (top[0] - real, top[1] - imag)


@kernel
def _transform(z: Floats, cos: Floats, sin: Floats) -> None:
    """FFT down the rows, in place. They come in bit-reversed order: real lanes, then imaginary.

    Two radix-2 stages are done in each pass, which halves the loads and stores.
    """
    size, quarter = z.shape[0], 1
    if size & 0x2AAAAAAA:  # An odd number of stages.
        quarter = 2
        for i in range(0, size, 2):
            for part in range(0, 2 * LANES, LANES):
                top, low = load(z, i, part), load(z, i + 1, part)
                store(z, i, part, top + low)
                store(z, i + 1, part, top - low)
    while quarter < size:
        stride = size // (4 * quarter)
        for k in range(quarter):
            inner_cos, inner_sin = spread(cos[2 * k * stride]), spread(sin[2 * k * stride])
            outer_cos, outer_sin = spread(cos[k * stride]), spread(sin[k * stride])
            turned_cos = spread(-sin[k * stride])
            for i0 in range(k, size, 4 * quarter):
                i1, i2, i3 = i0 + quarter, i0 + 2 * quarter, i0 + 3 * quarter
                a, b = (load(z, i0, 0), load(z, i0, LANES)), (load(z, i1, 0), load(z, i1, LANES))
                c, d = (load(z, i2, 0), load(z, i2, LANES)), (load(z, i3, 0), load(z, i3, LANES))
                a, b = _butterfly(a, b, inner_cos, inner_sin)
                c, d = _butterfly(c, d, inner_cos, inner_sin)
                a, c = _butterfly(a, c, outer_cos, outer_sin)
                b, d = _butterfly(b, d, turned_cos, outer_cos)
                store(z, i0, 0, a[0])
                store(z, i0, LANES, a[1])
                store(z, i1, 0, b[0])
                store(z, i1, LANES, b[1])
                store(z, i2, 0, c[0])
                store(z, i2, LANES, c[1])
                store(z, i3, 0, d[0])
                store(z, i3, LANES, d[1])
        quarter *= 4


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
    z, gains = empty_rows(size, np.intp(2 * LANES)), np.empty((size, 2))
    energy = 0.0
    # Two real segments share one complex transform: |Z(k)|² + |Z(-k)|² is twice their summed power.
    for first in range(n - size, -1, -size):  # Backwards, so that the newest samples always count.
        second = max(first - size // 2, 0)
        for i in range(size):
            hann = 0.5 - 0.5 * cos[i]
            gains[i, 0] = hann * weights[first + i]
            gains[i, 1] = hann * weights[second + i] if first >= size // 2 else 0.0
            energy += gains[i, 0] ** 2 + gains[i, 1] ** 2
        for c in range(0, columns, LANES):
            for i in range(size):
                store(z, order[i], 0, spread(gains[i, 0]) * load(x, first + i, c))
                store(z, order[i], LANES, spread(gains[i, 1]) * load(x, second + i, c))
            _transform(z, cos, sin)
            for k in range(1, size // 2):
                band = band_of_bin[k]
                if band >= 0:
                    real, imag = load(z, k, 0), load(z, k, LANES)
                    both = real * real + imag * imag
                    real, imag = load(z, size - k, 0), load(z, size - k, LANES)
                    store(power, band, c, load(power, band, c) + (both + real * real + imag * imag))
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
    power = _band_power(widened(x), masked, len(edges_hz) - 1, *_tables(rate_hz, edges_hz))
    return power[:, : x.shape[1]]
