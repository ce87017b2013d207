"""Skin conductance: its slow level, its quick responses, and whether the electrodes are on."""

import math

import numpy as np
from numpy.typing import NDArray

from edge.dsp.filters import design, zero_phase
from edge.dsp.integrity import MOST_MISSING, Mask
from edge.dsp.jit import kernel
from edge.dsp.reading import Fault, Reading
from edge.dsp.stats import mean_and_variance
from firmware_bridge.stream import Floats, Stream

PAPER_FEATURES = (
    *(f"{part}_{of}" for part in ("phasic", "tonic", "peaks") for of in ("mean", "std", "var")),
    "peaks_pos_derivatives",
)
FEATURES = (*PAPER_FEATURES, "response_rate", "tonic_slope", "rising_share")

NO_CONTACT_US = 0.03
_RATED_FROM_US = 0.213  # The Shimmer's 4.7 MΩ.
SATURATED_US = 124.0  # Its lowest range at full scale: a short circuit.
_LOW_PASS_HZ = 3.0
_SPLIT_HZ = 0.05
# The usual least amplitude of a response (Boucsein et al. 2012, Psychophysiology 49:1017), and
# NeuroKit2's least share of the window's largest.
_LEAST_RESPONSE_US = 0.01
LEAST_RESPONSE_SHARE = 0.1
# Slopes are taken over the slowest device's sample period, so that they compare across devices.
_SLOPE_S = 0.25
_RISE_SHARE = 0.005  # Of the level, in a second.
# Sweat takes seconds to rise and fall. A level that moves by this share of itself in each
# quarter second, or jitters by this much from sample to sample, is the electrodes moving.
_NOISY_SHARE = 0.08
_NOISY_FLOOR_US = 0.02
_FAULTS: tuple[Fault | None, ...] = (None, "no_contact", "railed")


@kernel
def _contact(x: Floats, newest: int) -> int:
    """An index into _FAULTS, for much of the window or for most of its `newest` rows."""
    n = x.shape[0]
    for rows, share in ((min(newest, n), 0.5), (n, MOST_MISSING)):
        open_rows = shorted_rows = 0
        for i in range(n - rows, n):
            open_rows += x[i, 0] <= NO_CONTACT_US
            shorted_rows += x[i, 0] >= SATURATED_US
        if open_rows + shorted_rows > share * rows:
            return 1 if open_rows >= shorted_rows else 2
    return 0


def contact_fault(x: Floats, stream: Stream) -> Fault | None:
    return _FAULTS[_contact(x, round(stream.rate_hz))]


@kernel
def without_steps(x: Floats) -> Floats:
    """The conductance, less the amplifier's steps between ranges and brief losses of contact.

    It is rebuilt backwards, so that the newest level is the measured one.
    """
    n = x.shape[0]
    out = np.empty(n)
    later, offset_us = -1, 0.0
    for i in range(n - 1, -1, -1):
        if NO_CONTACT_US < x[i, 0] < SATURATED_US:
            if later < 0:
                for j in range(i, n):
                    out[j] = x[i, 0]
            elif x.shape[1] > 1 and abs(x[i, 1] - x[later, 1]) > 0:
                offset_us += x[later, 0] - x[i, 0]
            later = i
        out[i] = x[later, 0] + offset_us
    return out


@kernel
def _roughness_us(x: Floats, lag: int) -> tuple[float, float]:
    """The mean change over `lag` samples, and the mean level."""
    change = level = 0.0
    for i in range(lag, x.size):
        change += abs(x[i] - x[i - lag])
        level += x[i]
    return change / (x.size - lag), level / (x.size - lag)


@kernel
def rises(phasic: Floats, cleaned: Floats, unknown: Mask) -> NDArray[np.int64]:
    """The trough and the peak of each. Ripples too small to be responses are ignored."""
    found = np.empty((phasic.size // 2 + 1, 2), np.int64)
    count = trough = peak = 0
    rising = False
    for i in range(1, phasic.size):
        if unknown[i - 1]:
            rising, trough = False, i
        elif not rising:
            trough = i if phasic[i] <= phasic[trough] else trough
            rising, peak = phasic[i] - phasic[trough] >= _LEAST_RESPONSE_US, i
        elif phasic[i] > phasic[peak]:
            peak = i
        elif phasic[peak] - phasic[i] >= _LEAST_RESPONSE_US / 2:
            # A rise from the window's first sample began earlier, and a rise of the phasic part
            # alone is the high-pass filter swinging back.
            if trough > 0 and cleaned[peak] - cleaned[trough] >= _LEAST_RESPONSE_US:
                found[count, 0], found[count, 1] = trough, peak
                count += 1
            rising, trough = False, i
    return found[:count]


def _spread(values: Floats) -> tuple[float, float, float]:
    """Mean, standard deviation and variance. No response at all is a result, so those are 0."""
    mean, variance = mean_and_variance(values, 0) if len(values) else (0.0, 0.0)
    return mean, math.sqrt(variance), variance


@kernel
def _rise_us_per_s(phasic: Floats, unknown: Mask, rate_hz: float) -> float:
    lag = max(1, round(_SLOPE_S * rate_hz))
    rise_us, slopes = 0.0, 0
    for i in range(lag, phasic.size):
        if not (unknown[i] or unknown[i - lag]):
            rise_us += max(0.0, phasic[i] - phasic[i - lag])
            slopes += 1
    return float(rise_us / max(slopes, 1) * rate_hz / lag)


@kernel
def _trend(cleaned: Floats, second: int) -> tuple[float, float]:
    """The least-squares line's rise over the window in µS, and the share of it that is rising."""
    n = cleaned.size
    moment = rises = 0.0
    for i in range(n):
        moment += (i - (n - 1) / 2) * cleaned[i]
        rises += i >= second and cleaned[i] > (1 + _RISE_SHARE) * cleaned[i - second]
    return 12 * moment / (n * n - 1), rises / (n - second)


def smoothed(conductance: Floats, rate_hz: float) -> Floats:
    return zero_phase(design(rate_hz, low_pass_hz=_LOW_PASS_HZ, low_pass_order=4), conductance)


def phasic_of(cleaned: Floats, rate_hz: float) -> Floats:
    return zero_phase(design(rate_hz, high_pass_hz=_SPLIT_HZ), cleaned)


def _features(cleaned: Floats, unknown: Mask, rate_hz: float) -> Floats:
    tonic = zero_phase(design(rate_hz, low_pass_hz=_SPLIT_HZ), cleaned)
    phasic = phasic_of(cleaned, rate_hz)
    troughs, peaks = rises(phasic, cleaned, unknown).T
    rises_us = phasic[peaks] - phasic[troughs]
    responses_us = rises_us[rises_us >= LEAST_RESPONSE_SHARE * rises_us.max(initial=0)]
    trend_us, rising_share = _trend(cleaned, round(rate_hz))
    minutes = len(cleaned) / rate_hz / 60
    return np.array(
        [
            *_spread(phasic[~unknown]),
            *_spread(tonic[~unknown]),
            *_spread(responses_us),
            _rise_us_per_s(phasic, unknown, rate_hz),
            len(responses_us) / minutes,
            trend_us / minutes,
            rising_share,
        ]
    )


def read(x: Floats, unknown: Mask, stream: Stream) -> Reading:
    if fault := contact_fault(x, stream):
        return Reading(fault)
    rate_hz = stream.rate_hz
    conductance = without_steps(x)
    jitter_us, level_us = _roughness_us(conductance, 1)
    if jitter_us == 0:
        return Reading("flat")
    if not math.isfinite(jitter_us):
        return Reading("noisy")

    cleaned = smoothed(conductance, rate_hz)
    swing_us, _ = _roughness_us(cleaned, max(1, round(_SLOPE_S * rate_hz)))
    noisy = max(jitter_us, swing_us) > max(_NOISY_SHARE * level_us, _NOISY_FLOOR_US)
    return Reading(
        "noisy" if noisy else None,
        _features(cleaned, unknown, rate_hz),
        caution="below_rated_span" if level_us < _RATED_FROM_US else None,
    )
