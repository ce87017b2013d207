"""Whether samples are there at all: gaps, and channels that are flat or at a rail."""

import math

import numpy as np
from numpy.typing import NDArray

from edge.dsp.jit import kernel
from edge.dsp.reading import Fault
from firmware_bridge.stream import Floats, Stream

Mask = NDArray[np.bool_]

MOST_MISSING = 0.1
"""The share of a window that may be lost, flat or railed before the window is refused."""

# A hole this short is drawn over. A longer one is drawn over only to keep the filters steady,
# and no feature is taken from it.
_BRIDGED_S = 0.04
# Not all: with no checksum, flipped bits put stray values into a flat line.
_FLAT_SHARE = 0.75
_FAULTS: tuple[Fault | None, ...] = (None, "flat", "railed")


@kernel
def _bridge(x: Floats, longest: int) -> tuple[Floats, Mask, int]:
    n, columns = x.shape
    unknown = np.zeros(n, np.bool_)
    lost = 0
    for i in range(n):
        lost += math.isnan(x[i, 0])
    if lost == 0 or lost == n:
        return x, unknown, lost
    out = x.copy()
    start = 0
    while start < n:
        stop = start
        while stop < n and math.isnan(x[stop, 0]):
            stop += 1
        before = start - 1 if start > 0 else stop
        after = stop if stop < n else before
        for i in range(start, stop):
            share = (i - start + 1) / (stop - start + 1)
            unknown[i] = stop - start > longest
            for c in range(columns):
                out[i, c] = x[before, c] + share * (x[after, c] - x[before, c])
        start = stop + 1
    return out, unknown, lost


def bridge_gaps(x: Floats, rate_hz: float) -> tuple[Floats, Mask, int]:
    """The window with its holes drawn over, the rows to take nothing from, and the rows lost."""
    return _bridge(x, int(_BRIDGED_S * rate_hz))


@kernel
def _is_flat(x: Floats) -> bool:
    """Whether one value fills most of `x`, by majority vote (Boyer and Moore 1991)."""
    leader, lead = x[0], 0
    for value in x:
        leader = value if lead == 0 else leader
        lead += 1 if value == leader else -1
    count = 0
    for value in x:
        count += value == leader
    return count > _FLAT_SHARE * x.size


@kernel
def _dead_columns(x: Floats, slice_rows: int, low: float, high: float) -> NDArray[np.int64]:
    """An index into _FAULTS per column, judged in slices counted back from the newest row."""
    n, columns = x.shape
    slices = n // slice_rows
    verdict = np.zeros(columns, np.int64)
    dead_slices = np.zeros(columns, np.int64)
    for k in range(slices):
        start, stop = n - (k + 1) * slice_rows, n - k * slice_rows
        railed, changes = np.zeros(columns, np.int64), np.zeros(columns, np.int64)
        for i in range(start + 1, stop):
            for c in range(columns):
                railed[c] += (x[i, c] <= low) | (x[i, c] >= high)
                changes[c] += x[i, c] != x[i - 1, c]
        for c in range(columns):
            is_flat = changes[c] < slice_rows / 2 and _is_flat(x[start:stop, c])
            fault = 2 if railed[c] > 0.6 * slice_rows else 1 if is_flat else 0
            dead_slices[c] += fault > 0
            # A channel that has just died is dead, however good the rest of its window was.
            if fault and not verdict[c] and (k == 0 or dead_slices[c] > MOST_MISSING * slices):
                verdict[c] = fault
    return verdict


DEAD_AFTER_S = 1.5
"""Longer than the slowest pulse's quiet stretch between two beats."""


def _limits(stream: Stream, rail_margin: float) -> tuple[float, float]:
    """A sample is railed within `rail_margin` of either rail, as a share of their span."""
    if stream.rails is None:
        return -math.inf, math.inf
    low, high = stream.rails
    return low + rail_margin * (high - low), high - rail_margin * (high - low)


def dead_channels(x: Floats, stream: Stream, rail_margin: float) -> list[Fault | None]:
    """For each channel: whether it is flat or railed, now or for much of `x`."""
    verdicts = _dead_columns(x, round(DEAD_AFTER_S * stream.rate_hz), *_limits(stream, rail_margin))
    return [_FAULTS[verdict] for verdict in verdicts.tolist()]


def is_moving(x: Floats, stream: Stream, rail_margin: float) -> bool:
    """Whether every channel has moved and ends off the rails, and most of the first differs.

    A whole channel, because a flipped bit can make any one row look alive.
    """
    low, high = _limits(stream, rail_margin)
    is_varied = 2 * len(set(x[:, 0].tolist())) > len(x)
    ends = zip(x[0].tolist(), x[-1].tolist(), strict=True)
    return is_varied and all(low < last < high and last != first for first, last in ends)
