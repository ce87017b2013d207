"""Pulse: which beats can be trusted, and the variability of those."""

import math

import numpy as np

from edge.dsp.filters import design, zero_phase
from edge.dsp.integrity import Mask, dead_channels
from edge.dsp.jit import kernel
from edge.dsp.reading import Fault, Reading
from edge.dsp.stats import dot, mean_and_variance, quantile
from edge.modalities.ppg import hrv, timing
from edge.modalities.ppg.beats import (
    DETECTORS,
    SHAPE_POINTS,
    Detector,
    shape_of,
    slope_of,
    tops_after,
)
from edge.modalities.ppg.interference import is_interference
from firmware_bridge.stream import Floats, Stream

PAPER_FEATURES = hrv.FEATURES
FEATURES = (*PAPER_FEATURES, "pulse_amplitude")
RAIL_MARGIN = 0.002
"""A pulse may rightly come close to its converter's limits."""

# A beat's shape is its slope over this stretch around it, measured in periods.
_SHAPE_FROM, _SHAPE_TO = -0.3, 0.5
_GOOD_LIKENESS, _POOR_LIKENESS = 0.8, 0.6
_LEAST_GOOD = 4
_EDGE_S = 0.1  # The filter bends the wave at the window's ends.
_MOST_FROM_MEDIAN = 0.25
_ON_TIME_SPREADS, _ON_TIME_SHARE = 2.5, 0.05
_PERIOD_RANGE_MS = (280.0, 2000.0)
LEAST_COVER = 0.5
# With this much of a window clean there is a pulse, and something is disturbing it.
MOTION_COVER = 0.25


@kernel
def _likeness(y: Floats, beats: Floats, period: float) -> Floats:
    """Each beat's correlation with the window's median beat."""
    slope, shapes = slope_of(y), np.empty((SHAPE_POINTS, beats.size))
    for b, beat in enumerate(beats):
        shape = shape_of(slope, beat + _SHAPE_FROM * period, beat + _SHAPE_TO * period)
        size = math.sqrt(dot(shape, shape) + 1e-300)
        for k in range(SHAPE_POINTS):
            shapes[k, b] = shape[k] / size
    median = np.array([quantile(shapes[k], 0.5) for k in range(SHAPE_POINTS)])
    # Each shape has a mean of 0, so the median's own mean adds nothing to a product.
    size = math.sqrt(SHAPE_POINTS * mean_and_variance(median, 0)[1] + 1e-300)
    return np.array([dot(shapes[:, b], median) / size for b in range(beats.size)])


def clean_intervals(intervals_ms: Floats, likeness: Floats, enough_ms: float) -> Mask:
    """Those between two well-shaped beats set the rhythm.

    Poorer beats are timed less exactly. They are taken only if the good ones cover too little, and
    only where they keep to the rhythm.
    """
    median_ms = quantile(intervals_ms[likeness >= _GOOD_LIKENESS], 0.5)
    off_ms, most_off_ms = np.abs(intervals_ms - median_ms), _MOST_FROM_MEDIAN * median_ms
    is_good = (likeness >= _GOOD_LIKENESS) & (off_ms < most_off_ms)
    good_ms = intervals_ms[is_good]
    if len(good_ms) < _LEAST_GOOD or not _PERIOD_RANGE_MS[0] < median_ms < _PERIOD_RANGE_MS[1]:
        return np.zeros_like(is_good)
    if good_ms.sum() >= enough_ms:
        return is_good
    on_time_ms = max(_ON_TIME_SPREADS * float(good_ms.std()), _ON_TIME_SHARE * median_ms)
    return is_good | (likeness >= _POOR_LIKENESS) & (off_ms < min(on_time_ms, most_off_ms))


def _intervals(
    y: Floats, unknown: Mask, beats: Floats, rate_hz: float
) -> tuple[Floats, Mask, Mask]:
    """Intervals in ms, which of them span no gap, and which are clean."""
    intervals_ms, edge = np.diff(beats) * 1000 / rate_hz, _EDGE_S * rate_hz
    starts, stops = beats[:-1] - edge, beats[1:] + edge
    holes = np.flatnonzero(unknown)
    is_whole = holes.searchsorted(starts.astype(int)) == holes.searchsorted(stops.astype(int))
    if not len(intervals_ms):
        return intervals_ms, is_whole, is_whole
    of_beats = _likeness(y, beats, min(quantile(intervals_ms, 0.5) / 1000, 1.0) * rate_hz)
    # An interval has the likeness of its poorer beat.
    likeness = np.minimum(of_beats[:-1], of_beats[1:]) * (
        is_whole & (starts > 0) & (stops < y.size)
    )
    enough_ms = LEAST_COVER * 1000 * y.size / rate_hz
    return intervals_ms, is_whole, clean_intervals(intervals_ms, likeness, enough_ms)


@kernel
def _heights(y: Floats, beats: Floats) -> Floats:
    """From trough to top between each two beats, in the signal's own unit."""
    heights = np.empty(max(beats.size - 1, 0))
    for i in range(heights.size):
        low = high = y[int(beats[i])]
        for at in range(int(beats[i]), int(beats[i + 1])):
            low, high = min(low, y[at]), max(high, y[at])
        heights[i] = high - low
    return heights


def _features(y: Floats, beats: Floats, intervals_ms: Floats, is_used: Mask) -> Floats:
    amplitude = quantile(_heights(y, beats)[is_used], 0.5)
    return np.append(hrv.features(intervals_ms, is_used), amplitude)


def _refined_hrv(y: Floats, beats: Floats, is_clean: Mask, rate_hz: float) -> Floats:
    sample_ms = 1000 / rate_hz
    steps_ms = timing.agreed_steps(beats, tops_after(y, beats), is_clean) * sample_ms
    mean_ms = timing.mean_interval(beats, is_clean) * sample_ms
    return hrv.statistics(np.diff(beats)[is_clean] * sample_ms, steps_ms, mean_ms)


@np.errstate(all="ignore")  # Wild samples give NaN, which no test below lets pass.
def read(
    x: Floats,
    unknown: Mask,
    stream: Stream,
    band_hz: tuple[float, float],
    detector: Detector,
    *,
    refines: bool,
) -> Reading:
    if dead := dead_channels(x, stream, RAIL_MARGIN)[0]:
        return Reading(dead)
    sections = design(stream.rate_hz, high_pass_hz=band_hz[0], low_pass_hz=band_hz[1])
    y = zero_phase(sections, x.reshape(-1))
    beats = DETECTORS[detector](y, stream.rate_hz)
    intervals_ms, is_whole, is_clean = _intervals(y, unknown, beats, stream.rate_hz)
    cover = float(intervals_ms[is_clean].sum()) / (1000 * y.size / stream.rate_hz)
    if cover >= LEAST_COVER:
        features = _features(y, beats, intervals_ms, is_clean)
        if is_interference(x.reshape(-1), beats, is_clean, stream.rate_hz):
            return Reading("noisy", quality=0.0)  # With no features, it has no vote in any profile.
        if not math.isnan(features[0]):
            if refines:
                features[: len(hrv.FEATURES)] = _refined_hrv(y, beats, is_clean, stream.rate_hz)
            counted = beats[np.convolve(is_clean, (True, True))]
            return Reading(None, features, quality=cover, beats=counted)
    fault: Fault = "motion" if cover >= MOTION_COVER else "noisy"
    features = _features(y, beats, intervals_ms, is_whole)
    return Reading(fault, None if math.isnan(features[0]) else features, quality=cover)
