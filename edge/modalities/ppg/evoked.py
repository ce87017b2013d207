"""The heart's response to an event: its mean rate less that at the onset, as in NeuroKit2."""

import numpy as np

from edge.dsp.reading import Fault
from edge.modalities.base import Column, Epoch, Evoked

_LEAST_COVER = 0.8
_MOST_FROM_MEDIAN = 0.3
"""An interval further off spans a beat that the gate has left out."""


def _measure(epoch: Epoch) -> tuple[float | None, ...] | Fault:
    if (after := epoch.between(0.0, epoch.length_s)) is None:
        return "gaps"
    if (reading := epoch.read()).fault or (beats := reading.beats) is None:
        return reading.fault or "noisy"
    ends_s = epoch.start_s + beats[1:] / epoch.stream.rate_hz
    intervals_ms = 1000 * np.diff(beats) / epoch.stream.rate_hz
    is_clean = np.abs(intervals_ms / np.median(intervals_ms) - 1) < _MOST_FROM_MEDIAN
    if epoch.stream.has_beats:  # Its own intervals are finer than its rows.
        intervals_ms = epoch.rows[beats[1:].astype(int), 0]
    times_s = epoch.times_s[after]
    # The rate at a moment is drawn between the intervals that end before it and after it.
    is_known = np.interp(times_s, ends_s, is_clean, left=0, right=0) == 1
    if not is_known[0] or is_known.mean() < _LEAST_COVER:
        return "gaps" if epoch.unknown.any() else "motion"
    rates_bpm = 60_000 / np.interp(times_s, ends_s[is_clean], intervals_ms[is_clean])
    return rates_bpm[0], rates_bpm.mean() - rates_bpm[0]


EVOKED = Evoked(
    columns={
        "heart_rate_bpm": Column("1/min", "The heart rate at the event's onset."),
        "heart_rate_change_bpm": Column("1/min", "The mean rate after the onset, less that at it."),
    },
    measure=_measure,
    margin_s=7.0,
)
