"""Pulse from a device that finds the beats itself, such as a chest strap."""

import math

import numpy as np

from edge.dsp.integrity import Mask
from edge.dsp.reading import Reading
from edge.modalities.ppg import hrv
from edge.modalities.ppg.features import LEAST_COVER, MOTION_COVER, clean_intervals
from firmware_bridge.stream import Floats, Stream

_LEAST_CLEAN = 0.75
"""Of the intervals. There is no shape to judge, and a third of random ones keep the rhythm."""
_MOST_OVERFULL = 1.25
"""Intervals that add up to more than the time that they took have been sent twice."""


def check(rows: Floats) -> Reading:
    return Reading("no_contact" if rows[-1, 0] < 0 else None)


def joined(x: Floats) -> Floats:
    """The intervals as a line from beat to beat, which is broken where there are none."""
    rows = np.flatnonzero(x[:, 0])
    if not len(rows):
        return np.full_like(x, math.nan)
    ends_ms = np.where(x[rows, 0] > 0, x[rows, 0], math.nan)
    return np.interp(np.arange(len(x)), rows, ends_ms, math.nan, math.nan)[:, np.newaxis]


def read(x: Floats, unknown: Mask, stream: Stream) -> Reading:
    """The gate on the rhythm is the wave's. There is no wave, so its amplitude is NaN."""
    if (now := check(x)).fault:
        return now
    is_blank = unknown | (x[:, 0] < 0)
    beats = np.flatnonzero((x[:, 0] > 0) & ~is_blank)
    # A NaN stands for the beats that are missing, so that no step is taken across them.
    broken = np.flatnonzero(np.diff(is_blank.cumsum()[beats])) + 1
    intervals_ms = np.insert(x[beats, 0], broken, math.nan)
    is_whole = ~np.isnan(intervals_ms)
    length_ms = 1000 * len(x) / stream.rate_hz
    if np.nansum(intervals_ms[1:]) > _MOST_OVERFULL * length_ms:
        return Reading("noisy", quality=0.0)
    is_clean = clean_intervals(intervals_ms, is_whole.astype(float), 0.0)
    cover = min(1.0, float(intervals_ms[is_clean].sum()) / length_ms)
    features = hrv.features(intervals_ms, is_clean)
    is_regular = is_clean.sum() >= _LEAST_CLEAN * is_whole.sum()
    if is_regular and cover >= LEAST_COVER and not math.isnan(features[0]):
        counted = beats[is_clean[is_whole]].astype(float)
        return Reading(None, np.append(features, math.nan), quality=cover, beats=counted)
    if is_blank.mean() > 1 - LEAST_COVER:
        return Reading("no_contact", quality=cover)
    features = hrv.features(intervals_ms, is_whole)
    return Reading(
        "motion" if cover >= MOTION_COVER else "noisy",
        None if math.isnan(features[0]) else np.append(features, math.nan),
        quality=cover,
    )
