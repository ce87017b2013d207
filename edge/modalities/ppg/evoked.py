"""The heart's response to an event: its mean rate less that at the onset, as in NeuroKit2."""

import numpy as np

from edge.dsp.filters import design, zero_phase
from edge.dsp.integrity import Mask
from edge.dsp.reading import Fault
from edge.modalities.base import Column, Epoch, Evoked
from edge.modalities.ppg import features
from edge.modalities.ppg.beats import upstrokes
from firmware_bridge.stream import Floats

_LEAST_COVER = 0.8


def _measure(epoch: Epoch) -> tuple[float | None, ...] | Fault:
    if (after := epoch.between(0.0, epoch.length_s)) is None:
        return "gaps"
    if fault := epoch.reading().fault:
        return fault
    ends_s, intervals_ms, is_clean = _of_wave(epoch)
    times_s = epoch.times_s[after]
    # The rate at a moment is drawn between the intervals that end before it and after it.
    is_known = np.interp(times_s, ends_s, is_clean, left=0, right=0) == 1
    if not is_known[0] or is_known.mean() < _LEAST_COVER:
        return "gaps" if epoch.unknown.any() else "motion"
    rates_bpm = 60_000 / np.interp(times_s, ends_s[is_clean], intervals_ms[is_clean])
    return rates_bpm[0], rates_bpm.mean() - rates_bpm[0]


def _of_wave(epoch: Epoch) -> tuple[Floats, Floats, Mask]:
    """When each interval ends, its length, and whether it is to be trusted."""
    rate_hz, (low_hz, high_hz) = epoch.stream.rate_hz, epoch.cleaning.ppg_band_hz
    y = zero_phase(design(rate_hz, high_pass_hz=low_hz, low_pass_hz=high_hz), epoch.rows[:, 0])
    beats = upstrokes(y, rate_hz)
    intervals_ms, _, is_clean = features.judged_intervals(y, epoch.unknown, beats, rate_hz)
    return epoch.start_s + beats[1:] / rate_hz, intervals_ms, is_clean


EVOKED = Evoked(
    columns={
        "heart_rate_bpm": Column("1/min", "The heart rate at the event's onset."),
        "heart_rate_change_bpm": Column("1/min", "The mean rate after the onset, less that at it."),
    },
    measure=_measure,
    margin_s=7.0,
)
