"""IIR filters as second-order sections, rows of (b0, b1, b2, a1, a2).

They are designed here because importing scipy.signal would add about 50 MB and most of a second
to the daemon's start. The tests hold them to SciPy's.
"""

import math
from functools import lru_cache

import numpy as np

from edge.dsp.jit import fusing_kernel, kernel
from edge.dsp.lanes import LANES, Lanes, empty_rows, load, spread, store, widened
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


@fusing_kernel
def _run(sections: Floats, x: Floats, first: int, step: int) -> None:
    """Filter in place from one end, as if the signal had always stood at its first value."""
    for s in range(sections.shape[0]):
        b0, b1, b2 = sections[s, 0], sections[s, 1], sections[s, 2]
        a1, a2 = sections[s, 3], sections[s, 4]
        x1 = x2 = x[first]
        y1 = y2 = x[first] * (b0 + b1 + b2) / (1 + a1 + a2)
        for i in range(x.size):
            at = np.uintp(first + i * step)  # Unsigned, or Numba would check for a negative one.
            # In direct form I, each output waits for only one instruction after the one before.
            x1, x2, y1, y2 = x[at], x1, b0 * x[at] + b1 * x1 + b2 * x2 - a2 * y2 - a1 * y1, y1
            x[at] = y1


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
def _section(sections: Floats, s: np.intp) -> tuple[Lanes, ...]:
    """One that is not there lets everything through."""
    b0, b1, b2, a1, a2 = 1.0, 0.0, 0.0, 0.0, 0.0
    if s < sections.shape[0]:
        b0, b1, b2 = sections[s, 0], sections[s, 1], sections[s, 2]
        a1, a2 = sections[s, 3], sections[s, 4]
    return spread(b0), spread(b1), spread(b2), spread(a1), spread(a2)


@fusing_kernel
def _step(section: tuple[Lanes, ...], value: Lanes, z: tuple[Lanes, Lanes]) -> tuple[Lanes, Lanes]:
    b0, b1, b2, a1, a2 = section
    out = b0 * value + z[0]
    return out, (b1 * value + z[1] - a1 * out, b2 * value - a2 * out)


@kernel
def _forwards(sections: Floats, x: Floats, settle: int) -> Floats:
    n, columns = x.shape
    out = empty_rows(n, columns)
    first, second = _section(sections, np.intp(0)), _section(sections, np.intp(1))
    third, fourth = _section(sections, np.intp(2)), _section(sections, np.intp(3))
    for c in range(0, columns, LANES):
        level = spread(0.0)
        z1 = z2 = z3 = z4 = (level, level)
        for i in range(settle):
            level = level + load(x, i, c) / spread(settle)
        for i in range(n):
            value, z1 = _step(first, load(x, i, c) - level, z1)
            value, z2 = _step(second, value, z2)
            value, z3 = _step(third, value, z3)
            value, z4 = _step(fourth, value, z4)
            store(out, i, c, value)
    return out


def forwards(sections: Floats, x: Floats, settle: int) -> Floats:
    """Filter each column once, less the mean of its first `settle` rows.

    Taking that level off first keeps an electrode's offset from ringing through a high-pass.
    """
    assert len(sections) <= 4, "More would not fit in the registers."
    return _forwards(sections, widened(x), settle)[:, : x.shape[1]]
