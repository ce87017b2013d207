"""Pulse: which beats can be trusted, and the variability of those."""

import math

import numpy as np

from edge.dsp.filters import design, zero_phase
from edge.dsp.integrity import Mask, dead_channels
from edge.dsp.jit import kernel
from edge.dsp.reading import Fault, Reading
from edge.dsp.stats import mean_and_variance, quantile
from edge.modalities.ppg import hrv
from edge.modalities.ppg.beats import DETECTORS, Detector, slope_of
from edge.modalities.ppg.interference import is_interference
from firmware_bridge.stream import Floats, Stream

PAPER_FEATURES = hrv.FEATURES
FEATURES = (*PAPER_FEATURES, "pulse_amplitude")
RAIL_MARGIN = 0.002
"""A pulse may rightly come close to its converter's limits."""

# A beat's shape is its slope at evenly spaced points around it, measured in periods.
_SHAPE_POINTS = 32
_SHAPE_FROM, _SHAPE_TO = -0.3, 0.5
_GOOD_LIKENESS, _POOR_LIKENESS = 0.8, 0.6
_LEAST_GOOD = 4
_EDGE_S = 0.1  # The filter bends the wave at the window's ends.
_MOST_FROM_MEDIAN = 0.25
_ON_TIME_SPREADS, _ON_TIME_SHARE = 2.5, 0.05
_PERIOD_RANGE_MS = (280.0, 2000.0)
_LEAST_COVER = 0.5
# With this much of a window clean there is a pulse, and something is disturbing it.
_MOTION_COVER = 0.25


@kernel
def _likeness(y: Floats, beats: Floats, period: float) -> Floats:
    """Each beat's correlation with the window's median beat."""
    slope = slope_of(y)
    shapes = np.empty((beats.size + 1, _SHAPE_POINTS))  # The last row is the median beat.
    column = np.empty(beats.size)
    for b in range(beats.size + 1):
        total = 0.0
        for k in range(_SHAPE_POINTS):
            if b < beats.size:
                offset = _SHAPE_FROM + (_SHAPE_TO - _SHAPE_FROM) * k / (_SHAPE_POINTS - 1)
                place = min(max(beats[b] + offset * period, 1.0), y.size - 2.0)
                at = int(place)
                shapes[b, k] = slope[at] + (place - at) * (slope[at + 1] - slope[at])
            else:
                for other in range(beats.size):
                    column[other] = shapes[other, k]
                shapes[b, k] = quantile(column, 0.5)
            total += shapes[b, k]
        squares = 1e-300
        for k in range(_SHAPE_POINTS):
            shapes[b, k] -= total / _SHAPE_POINTS
            squares += shapes[b, k] ** 2
        for k in range(_SHAPE_POINTS):
            shapes[b, k] /= math.sqrt(squares)

    likeness = np.zeros(beats.size)
    for b in range(beats.size):
        for k in range(_SHAPE_POINTS):
            likeness[b] += shapes[b, k] * shapes[beats.size, k]
    return likeness


@kernel
def _clean_intervals(intervals_ms: Floats, likeness: Floats, enough_ms: float) -> Mask:
    """Those between two well-shaped beats set the rhythm.

    Poorer beats are timed less exactly. They are taken only if the good ones cover too little, and
    only where they keep to the rhythm.
    """
    is_clean = np.zeros(intervals_ms.size, np.bool_)
    kept_ms = np.empty(intervals_ms.size)
    kept = 0
    for i in range(intervals_ms.size):
        if likeness[i] >= _GOOD_LIKENESS:
            kept_ms[kept] = intervals_ms[i]
            kept += 1
    median_ms = quantile(kept_ms[:kept], 0.5)
    most_off_ms = _MOST_FROM_MEDIAN * median_ms

    kept = 0
    for i in range(intervals_ms.size):
        if likeness[i] >= _GOOD_LIKENESS and abs(intervals_ms[i] - median_ms) < most_off_ms:
            kept_ms[kept] = intervals_ms[i]
            kept += 1
    if kept < _LEAST_GOOD or not _PERIOD_RANGE_MS[0] < median_ms < _PERIOD_RANGE_MS[1]:
        return is_clean
    mean_ms, variance = mean_and_variance(kept_ms[:kept], 0)
    spread_ms = math.sqrt(variance)
    least_likeness = _GOOD_LIKENESS if mean_ms * kept >= enough_ms else _POOR_LIKENESS
    on_time_ms = min(max(_ON_TIME_SPREADS * spread_ms, _ON_TIME_SHARE * median_ms), most_off_ms)
    for i in range(intervals_ms.size):
        allowed_ms = most_off_ms if likeness[i] >= _GOOD_LIKENESS else on_time_ms
        is_clean[i] = (
            likeness[i] >= least_likeness and abs(intervals_ms[i] - median_ms) < allowed_ms
        )
    return is_clean


@kernel
def _intervals(
    y: Floats, unknown: Mask, beats: Floats, rate_hz: float
) -> tuple[Floats, Mask, Mask, float]:
    """Intervals in ms, which span no gap, which are clean, and the share of `y` those cover."""
    count = max(beats.size - 1, 0)
    intervals_ms, is_whole = np.empty(count), np.ones(count, np.bool_)
    if count == 0:
        return intervals_ms, is_whole, is_whole, 0.0
    for i in range(count):
        intervals_ms[i] = (beats[i + 1] - beats[i]) * 1000 / rate_hz
    likeness = _likeness(y, beats, min(quantile(intervals_ms, 0.5) / 1000, 1.0) * rate_hz)

    edge = _EDGE_S * rate_hz
    for i in range(count):  # From here on an interval has the likeness of its poorer beat.
        for at in range(max(0, int(beats[i] - edge)), min(y.size, int(beats[i + 1] + edge))):
            is_whole[i] &= not unknown[at]
        inside = beats[i] > edge and beats[i + 1] < y.size - edge
        likeness[i] = min(likeness[i], likeness[i + 1]) if is_whole[i] and inside else 0.0

    window_ms, covered_ms = 1000 * y.size / rate_hz, 0.0
    is_clean = _clean_intervals(intervals_ms, likeness, _LEAST_COVER * window_ms)
    for i in range(count):
        covered_ms += intervals_ms[i] if is_clean[i] else 0.0
    return intervals_ms, is_whole, is_clean, covered_ms / window_ms


@kernel
def _features(y: Floats, beats: Floats, intervals_ms: Floats, is_used: Mask) -> Floats:
    """Variability, then the median height from trough to top, in the signal's own unit."""
    variability = hrv.features(intervals_ms, is_used)
    heights = np.empty(is_used.size)
    count = 0
    for i in range(is_used.size):
        if is_used[i]:
            low = high = y[int(beats[i])]
            for at in range(int(beats[i]), int(beats[i + 1])):
                low, high = min(low, y[at]), max(high, y[at])
            heights[count] = high - low
            count += 1
    features = np.empty(variability.size + 1)
    for i in range(variability.size):
        features[i] = variability[i]
    features[-1] = quantile(heights[:count], 0.5)
    return features


def read(
    x: Floats, unknown: Mask, stream: Stream, band_hz: tuple[float, float], detector: Detector
) -> Reading:
    if dead := dead_channels(x, stream, RAIL_MARGIN)[0]:
        return Reading(dead)
    sections = design(stream.rate_hz, high_pass_hz=band_hz[0], low_pass_hz=band_hz[1])
    y = zero_phase(sections, x.reshape(-1))
    beats = DETECTORS[detector](y, stream.rate_hz)
    intervals_ms, is_whole, is_clean, cover = _intervals(y, unknown, beats, stream.rate_hz)
    if cover >= _LEAST_COVER:
        features = _features(y, beats, intervals_ms, is_clean)
        if is_interference(x.reshape(-1), beats, is_clean, stream.rate_hz):
            return Reading("noisy", quality=0.0)  # With no features, it has no vote in any profile.
        if not math.isnan(features[0]):
            return Reading(None, features, quality=cover)
    fault: Fault = "motion" if cover >= _MOTION_COVER else "noisy"
    features = _features(y, beats, intervals_ms, is_whole)
    return Reading(fault, None if math.isnan(features[0]) else features, quality=cover)
