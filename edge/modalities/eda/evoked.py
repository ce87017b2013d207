"""The skin's response to an event, from trough to peak as NeuroKit2 measures it."""

import numpy as np

from edge.dsp.integrity import Mask
from edge.dsp.reading import Fault
from edge.modalities.base import Column, Epoch, Evoked
from edge.modalities.eda import features
from firmware_bridge.stream import Floats

_LATENCY_S = (0.5, 5.0)
_BEFORE_S, _AFTER_S = 1.0, 6.0
_ONSET_SLOPE_SHARE = 0.1
# Sweat neither rises nor drains this quickly. An electrode that slips does.
_LEAST_RISE_S = 0.4
_FALL_S, _MOST_FALL_SHARE, _MOST_FALL_US = 0.25, 0.05, 0.02


def _measure(epoch: Epoch) -> tuple[float | None, ...] | Fault:
    rate_hz, level = epoch.stream.rate_hz, epoch.rows[:, 0]
    if (core := epoch.between(-_BEFORE_S, _AFTER_S)) is None or epoch.unknown[core].any():
        return "gaps"
    if fault := features.read(epoch.rows[core], epoch.unknown[core], epoch.stream).fault:
        return fault
    is_off = (level <= features.NO_CONTACT_US) | (level >= features.SATURATED_US)
    if is_off[core].any():
        return "no_contact"
    whole = _unbroken(is_off | epoch.unknown, core)
    cleaned = features.smoothed(features.without_steps(epoch.rows[whole]), rate_hz)
    phasic, times_s = features.phasic_of(cleaned, rate_hz), epoch.times_s[whole]
    if _slips(cleaned[core.start - whole.start : core.stop - whole.start], rate_hz):
        return "noisy"
    # The fall at the end shows a rise that the samples end in.
    ended = np.append(phasic, -np.inf)
    rises = [
        (_onset(phasic, trough, peak), peak)
        for trough, peak in features.rises(ended, cleaned, epoch.unknown[whole])
    ]
    timely = [
        (onset, peak)
        for onset, peak in rises
        if _LATENCY_S[0] <= times_s[onset] <= _LATENCY_S[1]
        and peak - onset >= _LEAST_RISE_S * rate_hz
    ]
    if not timely:
        return None, 0.0, None
    sizes_us = np.array([phasic[peak] - phasic[onset] for onset, peak in timely])
    first = int(np.argmax(sizes_us >= features.LEAST_RESPONSE_SHARE * sizes_us.max()))
    onset, peak = timely[first]
    if peak == len(phasic) - 1:
        return "gaps"
    return times_s[onset], sizes_us[first], times_s[peak]


def _slips(level: Floats, rate_hz: float) -> bool:
    lag = max(1, round(_FALL_S * rate_hz))
    most_us = np.maximum(_MOST_FALL_SHARE * level[:-lag], _MOST_FALL_US)
    return bool((level[:-lag] - level[lag:] > most_us).any())


def _unbroken(is_broken: Mask, core: slice) -> slice:
    before, after = np.flatnonzero(is_broken[: core.start]), np.flatnonzero(is_broken[core.stop :])
    return slice(before.max(initial=-1) + 1, core.stop + after.min(initial=len(is_broken)))


def _onset(phasic: Floats, trough: int, peak: int) -> int:
    """Where the steep part begins. After an earlier response, the filter creeps up for seconds."""
    slopes = np.diff(phasic[trough : peak + 1])
    is_gentle = slopes[: slopes.argmax()] < _ONSET_SLOPE_SHARE * slopes.max()
    return int(trough + np.flatnonzero(is_gentle).max(initial=-1) + 1)


EVOKED = Evoked(
    columns={
        "scr_latency_s": Column("s", "From the event until its skin response begins."),
        "scr_amplitude_us": Column("uS", "The rise of the skin response, or 0 if there was none."),
        "scr_peak_s": Column("s", "From the event until the peak of its skin response."),
    },
    measure=_measure,
    margin_s=30.0,  # For the filter that takes the slow level off.
)
