"""IIR filters as second-order sections, rows of (b0, b1, b2, a1, a2).

They are designed here because importing scipy.signal would add about 50 MB and most of a second
to the daemon's start. The tests hold them to SciPy's.
"""

import math
from functools import lru_cache

import numpy as np

from edge.dsp.jit import kernel
from firmware_bridge.stream import Floats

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
def _run_both_ways(sections: Floats, x: Floats) -> None:
    """In place, and from each end as if the signal had always stood at its value there."""
    for step in (1, -1):
        run = x[::step]
        for s in range(len(sections)):
            b0, b1, b2, a1, a2 = sections[s]
            x1 = x2 = run[0]
            y1 = y2 = run[0] * (b0 + b1 + b2) / (1 + a1 + a2)
            for i in range(run.size):
                y = b0 * run[i] + b1 * x1 + b2 * x2 - a2 * y2 - a1 * y1
                x1, x2, y1, y2 = run[i], x1, y, y1
                run[i] = y


@np.errstate(all="ignore")
def zero_phase(sections: Floats, x: Floats) -> Floats:
    """Filter forwards and backwards, with the odd padding of SciPy's sosfiltfilt."""
    pad = min(3 * (2 * len(sections) + 1), len(x) - 1)
    padded = np.concatenate((2 * x[0] - x[pad:0:-1], x, 2 * x[-1] - x[-2 : -pad - 2 : -1]))
    _run_both_ways(sections, padded)
    return padded[pad : pad + len(x)]


@kernel
def forwards(sections: Floats, x: Floats, settle: int) -> Floats:
    """Filter each column once, from rest, less the mean of its first `settle` rows.

    Taking that level off first keeps an electrode's offset from ringing through a high-pass.
    """
    n, columns = x.shape
    out, level, first = np.empty((n, columns)), np.zeros(columns), min(settle, n)
    for i in range(first):
        for c in range(columns):
            level[c] += x[i, c]
    level /= first
    for i in range(n):
        for c in range(columns):
            out[i, c] = x[i, c] - level[c]
    for s in range(len(sections)):  # In transposed direct form II.
        b0, b1, b2, a1, a2 = sections[s]
        z1, z2 = np.zeros(columns), np.zeros(columns)
        for i in range(n):
            for c in range(columns):
                y = b0 * out[i, c] + z1[c]
                z1[c], z2[c] = b1 * out[i, c] + z2[c] - a1 * y, b2 * out[i, c] - a2 * y
                out[i, c] = y
    return out
