"""Blinks, jolts and jaw muscle in cleaned EEG. People talk while this runs."""

import numpy as np

from edge.dsp.integrity import Mask
from edge.dsp.jit import kernel
from edge.dsp.lanes import LANES, larger, load, spread, store, total
from edge.dsp.stats import quantile
from firmware_bridge.stream import Floats

_SLICE_S = 0.25
# A blink is large, both in itself and beside its channel's swing when quiet.
_BLINK_UV, _NEVER_BRAIN_UV = 50.0, 100.0
_BLINK_TIMES_QUIET = 4.0
_LEAST_TIMES_QUIET = 1.8  # Or one channel that is always loud would mask them all.
# Muscle is fast, so it stands out in the second difference. The yardstick is the quietest
# quarter of the window, which holds while a person talks through most of it.
_MUSCLE_TIMES_QUIET = 4.0


@kernel
def mask_artefacts(x: Floats, masked: Mask, rate_hz: float) -> float:
    """Adds them to `masked`, and returns the share of rows that are left. `x` is widened."""
    n, columns = x.shape
    rows = round(_SLICE_S * rate_hz)
    slices = (n + rows - 1) // rows
    peaks, muscle = np.zeros((slices, columns)), np.zeros(slices)
    zero = spread(0.0)
    for s in range(slices):
        start, stop = max(2, min(s * rows, n - rows)), min((s + 1) * rows, n)
        for c in range(0, columns, LANES):
            highest = lowest = bends = zero
            earlier, before = load(x, start - 2, c), load(x, start - 1, c)
            for i in range(start, stop):
                now = load(x, i, c)
                highest, lowest = larger(now, highest), larger(zero - now, lowest)
                bend = now - (before + before) + earlier
                bends = bends + bend * bend
                earlier, before = before, now
            store(peaks, s, c, larger(highest, lowest))
            muscle[s] += total(bends)

    is_spoilt = np.zeros(slices + 1, np.bool_)
    column = np.empty(slices)
    for c in range(columns):
        largest_uv = 0.0
        for s in range(slices):
            column[s] = peaks[s, c]
            largest_uv = max(largest_uv, column[s])
        if largest_uv > _BLINK_UV:
            quiet_uv = quantile(column, 0.25)
            limit_uv = min(max(_BLINK_UV, _BLINK_TIMES_QUIET * quiet_uv), _NEVER_BRAIN_UV)
            limit_uv = max(limit_uv, _LEAST_TIMES_QUIET * quiet_uv)
            for s in range(slices):
                if column[s] > limit_uv:  # The high-pass filter swings back in the next slice.
                    is_spoilt[s] = is_spoilt[s + 1] = True
    limit = _MUSCLE_TIMES_QUIET * quantile(muscle, 0.25)
    left = 0
    for s in range(slices):
        is_bad = is_spoilt[s] or muscle[s] > limit
        for i in range(s * rows, min((s + 1) * rows, n)):
            masked[i] |= is_bad
            left += not masked[i]
    return float(left / n)
