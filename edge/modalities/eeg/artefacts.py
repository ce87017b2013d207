"""Blinks, jolts and jaw muscle in cleaned EEG. People talk while this runs."""

import numpy as np

from edge.dsp.integrity import Mask
from edge.dsp.jit import kernel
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
    """Adds them to `masked`, and returns the share of rows that are left."""
    n, columns = x.shape
    rows = round(_SLICE_S * rate_hz)
    slices = (n + rows - 1) // rows
    peaks_uv, muscle = np.zeros((slices, columns)), np.zeros(slices)
    for s in range(slices):
        bends = np.zeros(columns)
        for i in range(max(2, min(s * rows, n - rows)), min((s + 1) * rows, n)):
            for c in range(columns):
                peaks_uv[s, c] = max(peaks_uv[s, c], abs(x[i, c]))
                bends[c] += (x[i, c] - 2 * x[i - 1, c] + x[i - 2, c]) ** 2
        muscle[s] = bends.sum()

    is_spoilt = np.zeros(slices + 1, np.bool_)
    for c in range(columns):
        quiet_uv = quantile(peaks_uv[:, c].copy(), 0.25)
        limit_uv = min(max(_BLINK_UV, _BLINK_TIMES_QUIET * quiet_uv), _NEVER_BRAIN_UV)
        limit_uv = max(limit_uv, _LEAST_TIMES_QUIET * quiet_uv)
        for s in range(slices):
            if peaks_uv[s, c] > limit_uv:  # The high-pass filter swings back in the next slice.
                is_spoilt[s] = is_spoilt[s + 1] = True
    limit = _MUSCLE_TIMES_QUIET * quantile(muscle, 0.25)
    left = 0
    for i in range(n):
        masked[i] |= is_spoilt[i // rows] or muscle[i // rows] > limit
        left += not masked[i]
    return float(left / n)
