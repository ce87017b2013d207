"""IIR filters as second-order sections, rows of (b0, b1, b2, a1, a2).

They are designed here because importing scipy.signal would add about 50 MB and most of a second
to the daemon's start. The tests hold them to SciPy's.
"""

import math
from functools import lru_cache

import numpy as np

from edge.signals.jit import kernel
from firmware_bridge.samples import Floats

_NOTCH_Q = 30.0
# An edge nearer to the Nyquist frequency than this has nothing left to remove.
_HIGHEST_EDGE = 0.45


@lru_cache(maxsize=64)
def design(
    rate_hz: float,
    *,
    high_pass_hz: float | None = None,
    low_pass_hz: float | None = None,
    low_pass_order: int = 2,
    notches_hz: tuple[float, ...] = (),
) -> Floats:
    """A Butterworth high-pass of order 2, a Butterworth low-pass and notches, in series."""
    sections = []
    if high_pass_hz is not None:
        sections.append(_butterworth(high_pass_hz / rate_hz, math.sqrt(2), high=True))
    if low_pass_hz is not None and low_pass_hz < _HIGHEST_EDGE * rate_hz:
        for pair in range(low_pass_order // 2):
            damping = 2 * math.sin(math.pi * (2 * pair + 1) / (2 * low_pass_order))
            sections.append(_butterworth(low_pass_hz / rate_hz, damping, high=False))
    for notch_hz in (hz for hz in notches_hz if hz < rate_hz / 2):
        omega = 2 * math.pi * notch_hz / rate_hz
        gain = 1 / (1 + math.tan(omega / _NOTCH_Q / 2))
        middle = -2 * gain * math.cos(omega)
        sections.append((gain, middle, gain, middle, 2 * gain - 1))
    return np.array(sections, dtype=np.float64).reshape(-1, 5)


def _butterworth(cycles: float, damping: float, *, high: bool) -> tuple[float, ...]:
    """One pole pair by the bilinear transform; `cycles` is the edge over the sample rate."""
    k = math.tan(math.pi * cycles)
    scale = 1 / (1 + damping * k + k * k)
    b0 = scale if high else k * k * scale
    b1 = -2 * b0 if high else 2 * b0
    return b0, b1, b0, 2 * (k * k - 1) * scale, (1 - damping * k + k * k) * scale


@kernel
def _run(sections: Floats, x: Floats, first: int, step: int) -> None:
    """Filter in place from one end, as if the signal had always stood at its first value."""
    for s in range(sections.shape[0]):
        b0, b1, b2 = sections[s, 0], sections[s, 1], sections[s, 2]
        a1, a2 = sections[s, 3], sections[s, 4]
        level = x[first] * (b0 + b1 + b2) / (1 + a1 + a2)
        z1, z2 = level - b0 * x[first], b2 * x[first] - a2 * level
        at = first
        for _ in range(x.size):
            value = x[at]
            out = b0 * value + z1
            z1 = (b1 * value + z2) - a1 * out
            z2 = b2 * value - a2 * out
            x[at] = out
            at += step


@kernel
def zero_phase(sections: Floats, x: Floats) -> Floats:
    """Filter forwards and backwards, with the odd padding of SciPy's sosfiltfilt."""
    n = x.size
    pad = min(3 * (2 * sections.shape[0] + 1), n - 1)
    padded = np.empty(n + 2 * pad)
    for i in range(n):
        padded[pad + i] = x[i]
    for i in range(1, pad + 1):
        padded[pad - i] = 2 * x[0] - x[i]
        padded[pad + n - 1 + i] = 2 * x[n - 1] - x[n - 1 - i]
    for direction in range(2):
        _run(sections, padded, direction * (padded.size - 1), 1 - 2 * direction)
    return padded[pad : pad + n]


@kernel
def forwards(sections: Floats, x: Floats, settle: int) -> Floats:
    """Filter each column once, less the mean of its first `settle` rows.

    Taking that level off first keeps an electrode's offset from ringing through a high-pass.
    """
    n, columns = x.shape
    level = np.zeros(columns)
    for i in range(settle):
        for c in range(columns):
            level[c] += x[i, c] / settle
    out = np.empty((n, columns))
    z1 = np.zeros((sections.shape[0], columns))
    z2 = np.zeros((sections.shape[0], columns))
    row = np.empty(columns)
    for i in range(n):
        for c in range(columns):
            row[c] = x[i, c] - level[c]
        for s in range(sections.shape[0]):
            b0, b1, b2 = sections[s, 0], sections[s, 1], sections[s, 2]
            a1, a2 = sections[s, 3], sections[s, 4]
            for c in range(columns):
                value = row[c]
                filtered = b0 * value + z1[s, c]
                z1[s, c] = b1 * value + z2[s, c] - a1 * filtered
                z2[s, c] = b2 * value - a2 * filtered
                row[c] = filtered
        for c in range(columns):
            out[i, c] = row[c]
    return out
