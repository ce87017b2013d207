"""Time-domain heart-rate variability, as NeuroKit2 defines it."""

import math

import numpy as np

from edge.dsp.integrity import Mask
from edge.dsp.jit import kernel
from edge.dsp.stats import mean_and_variance, quantile
from firmware_bridge.stream import Floats

FEATURES = tuple(
    f"HRV_{name}"
    for name in (
        *("MeanNN", "SDNN", "RMSSD", "SDSD", "CVNN", "MedianNN", "CVSD", "MadNN", "MCVNN"),
        *("IQRNN", "pNN50", "pNN20", "HTI", "TINN"),
    )
)

_BIN_MS = 1000 / 128
_MAD_TO_SD = 1.4826


@kernel
def _geometry(nn_ms: Floats) -> tuple[float, float]:
    """HTI and TINN (ESC/NASPE Task Force 1996, Circulation 93:1043).

    As in NeuroKit2, the triangle's left corner is fixed just above the shortest interval and only
    its right corner is searched for; TINN is 0 when there is no room for either.
    """
    shortest_ms, longest_ms = quantile(nn_ms, 0.0), quantile(nn_ms, 1.0)
    counts = np.zeros(math.ceil(longest_ms / _BIN_MS))
    for interval_ms in nn_ms:
        counts[min(int(interval_ms / _BIN_MS), counts.size - 1)] += 1
    mode = 0
    for i in range(counts.size):
        mode = i if counts[i] > counts[mode] else mode

    left = int(shortest_ms / _BIN_MS) + 1
    least_error, width_ms = math.inf, 0.0
    for right in range(mode + 1, counts.size if left < mode else 0):
        error = 0.0
        for i in range(left, right + 1):
            height = (i - left) / (mode - left) if i < mode else (right - i) / (right - mode)
            error += (counts[i] - height * counts[mode]) ** 2
        if error < least_error - 1e-9:  # Of two equal fits the narrower, whatever the rounding.
            least_error, width_ms = error, (right - left) * _BIN_MS
    return nn_ms.size / counts[mode], width_ms


@kernel
def features(intervals_ms: Floats, is_clean: Mask) -> Floats:
    """In the order of FEATURES; all NaN without three pairs of successive clean intervals."""
    nn_ms, steps_ms = np.empty(intervals_ms.size), np.empty(intervals_ms.size)
    kept = pairs = over_50 = over_20 = 0
    for i in range(intervals_ms.size):
        if is_clean[i]:
            nn_ms[kept] = intervals_ms[i]
            kept += 1
            if i > 0 and is_clean[i - 1]:  # A step across a rejected beat would be invented.
                steps_ms[pairs] = intervals_ms[i] - intervals_ms[i - 1]
                over_50 += abs(steps_ms[pairs]) > 50
                over_20 += abs(steps_ms[pairs]) > 20
                pairs += 1
    if pairs < 3:
        return np.full(len(FEATURES), math.nan)
    nn_ms, steps_ms = nn_ms[:kept], steps_ms[:pairs]

    mean_ms, variance = mean_and_variance(nn_ms, 1)
    mean_step_ms, step_variance = mean_and_variance(steps_ms, 1)
    sdnn_ms = math.sqrt(variance)
    rmssd_ms = math.sqrt(step_variance * (pairs - 1) / pairs + mean_step_ms**2)
    median_ms = quantile(nn_ms, 0.5)
    distances_ms = np.empty(kept)
    for i in range(kept):
        distances_ms[i] = abs(nn_ms[i] - median_ms)
    mad_ms = _MAD_TO_SD * quantile(distances_ms, 0.5)
    hti, tinn_ms = _geometry(nn_ms)
    return np.array(
        [
            mean_ms,
            sdnn_ms,
            rmssd_ms,
            math.sqrt(step_variance),
            sdnn_ms / mean_ms,
            median_ms,
            rmssd_ms / mean_ms,
            mad_ms,
            mad_ms / median_ms,
            quantile(nn_ms, 0.75) - quantile(nn_ms, 0.25),
            100 * over_50 / (pairs + 1),
            100 * over_20 / (pairs + 1),
            hti,
            tinn_ms,
        ]
    )
