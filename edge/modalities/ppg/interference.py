"""Telling a heart from hum and flicker, which can be just as regular and alike from beat to beat.

Sampling can fold any frequency onto a heart's, so the rate proves nothing. But no two heartbeats
are the same, and each rises and falls differently. Interference is steady, or varies only as much
as the hiss or the wander that lies over the whole spectrum, and most of it has the same shape run
backwards.
"""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from edge.dsp.filters import design, zero_phase
from edge.dsp.integrity import Mask
from edge.dsp.jit import kernel
from edge.dsp.spectrum import hann
from edge.dsp.stats import dot, mean_and_variance, quantile
from edge.modalities.ppg.beats import shape_of
from firmware_bridge.stream import Floats

_PULSE_HZ = (0.7, 5.0)
_NO_PULSE_HZ = (9.0, 25.0)
_SETTLING_S = 0.3
_LEAST_STEPS = 5
_QUICKEST_S = 0.55  # A faster heart is not asked to vary more.
# Each is just under the least that we have seen of a pulse, from the finger or from the wrist.
_LEAST_VARIATION_S = 0.034
_LEAST_FLATNESS, _LEAST_FLATNESS_IN_NOISE = 0.035, 0.16
_CLEAR_OF_NOISE = 10.0
_LEAST_OVER_LINES = 0.2
_LEAST_OVER_NOISE = 0.16
_BLURRED_SHAPE = 0.003  # Movement can average a real beat's shape away.
_LEAST_BETWEEN_OVER_NOISE = 2.0

# A clean, lopsided wave that wavers is a heart, however alike its beats are.
_LEAST_WAVER_RAD, _PACE_OVER_HEIGHT = 0.02, 1.6
_CLEAN_SHARE, _PLAIN_FIRST, _PLAINLY_LOPSIDED, _MOST_ABOVE = 0.9, 0.88, 0.18, 0.04

_LEAST_CHANGE = 0.1  # A pulse has shown 0.17 and more.
_HUMPS_SHARE = 0.1
_LEAST_CYCLES = 3
_WANDER_EDGES_HZ = (0.7, 3.0, 6.0, 10.0, 16.0, 25.0, 50.0)
_NARROWEST_BAND_HZ = 4.0
_LEAST_HUMP = 1.7  # Wander alone gives about 1.4.
_HUM_HARMONICS = np.arange(2, 6)
_SAME_RATE_HZ = 0.3


@kernel
def _cycles(
    y: Floats, beats: Floats, is_clean: Mask, rate_hz: float
) -> tuple[float, float, float, float, bool]:
    """Of the clean beats: variation, first and second harmonics, lopsidedness, and if they waver.

    Variation is the first harmonic's typical step from beat to beat beyond a steady drift, in
    nepers and radians, times the period. The next are shares of the wave's amplitude; the third
    is the part of the second and third harmonics that changes sign when time is reversed.
    """
    lengths, count = np.empty(is_clean.size), 0
    for i in range(is_clean.size):
        lengths[count] = beats[i + 1] - beats[i]
        count += is_clean[i]
    period = quantile(lengths[:count], 0.5)
    half_turn = cmath.exp(-1j * math.pi / period)
    turn, margin = half_turn * half_turn, period + _SETTLING_S * rate_hz

    steps, places = np.empty(count, np.complex128), np.empty(count)
    second = third = before = 0j
    used = pairs = 0
    first = 0.0
    for i in range(is_clean.size):
        middle = (beats[i] + beats[i + 1]) / 2
        if not (is_clean[i] and margin < middle < y.size - margin):
            before = 0j
            continue
        # Three harmonics under a Hann window of two periods, in which they do not mix.
        start = int(middle - period) + 1
        phasor = cmath.exp(-2j * math.pi * start / period)
        taper = cmath.exp(-1j * math.pi * (start - middle) / period)
        c1 = c2 = c3 = 0j
        power = 1e-300
        for at in range(start, int(middle + period) + 1):
            weighted = y[at] * (1 + taper.real) / period
            term = weighted * phasor
            c1, c2, c3 = c1 + term, c2 + term * phasor, c3 + term * phasor * phasor
            power += weighted * y[at]
            phasor, taper = phasor * turn, taper * half_turn
        back = cmath.exp(-1j * cmath.phase(c1))
        second += c2 * back * back / math.sqrt(power)
        third += c3 * back * back * back / math.sqrt(power)
        first += abs(c1) / math.sqrt(power)
        used += 1
        if before != 0:
            steps[pairs], places[pairs] = cmath.log(c1 / before), middle / y.size
            pairs += 1
        before = c1
    if used == 0:
        return math.inf, 0.0, 0.0, 0.0, False
    variation = _scatter(steps[:pairs], places[:pairs]) * max(period / rate_hz, _QUICKEST_S)
    lopsided = math.hypot(second.imag, third.imag) / used
    return variation, first / used, abs(second) / used, lopsided, _wavers(steps[:pairs])


@kernel
def _wavers(steps: NDArray[np.complex128]) -> bool:
    """Whether the pace varies from beat to beat, and by more than the height does.

    Noise and wander move both alike, and the drift of a hum's frequency is smooth.
    """
    if steps.size < _LEAST_STEPS:
        return False
    changes = steps[1:] - steps[:-1]
    pace, height = quantile(np.abs(changes.imag), 0.5), quantile(np.abs(changes.real), 0.5)
    bend = quantile(np.abs(changes.imag[1:] - changes.imag[:-1]), 0.5)
    return min(pace, bend) > _LEAST_WAVER_RAD and pace > _PACE_OVER_HEIGHT * height


@kernel
def _scatter(values: NDArray[np.complex128], places: Floats) -> float:
    """The median distance from the best straight line; infinite if there are too few to tell."""
    if values.size < _LEAST_STEPS:
        return math.inf
    centre, variance = mean_and_variance(places, 0)
    mean = slope = 0j
    for i in range(values.size):
        mean += values[i] / values.size
        slope += values[i] * (places[i] - centre) / (variance * values.size)
    distances = np.empty(values.size)
    for i in range(values.size):
        distances[i] = abs(values[i] - mean - slope * (places[i] - centre))
    return quantile(distances, 0.5)


@kernel
def _change(y: Floats, beats: Floats, span: int) -> float:
    """How far a cycle of `span` beats typically is from the mean of its neighbours, for its size.

    Each is stretched to one length first: folding magnifies the drift of a hum's frequency until
    it passes for a heart's variation, but leaves its shape alone.
    """
    if beats.size < 3 * span + _LEAST_CYCLES:
        return math.inf
    changes = np.empty(beats.size - 3 * span)
    for i in range(changes.size):
        a, b, c, d = beats[i], beats[i + span], beats[i + 2 * span], beats[i + 3 * span]
        cycle = shape_of(y, b, c)
        bend = shape_of(y, a, b) - 2 * cycle + shape_of(y, c, d)
        changes[i] = math.sqrt(dot(bend, bend) / dot(cycle, cycle))
    return quantile(changes, 0.5)


def _repeats(y: Floats, beats: Floats) -> bool:
    """Whether the wave is the same again and again, though its humps may each pass for a beat.

    A heart that keeps step with the breath also repeats every third beat, but its beats are alike.
    """
    one, two, three = (_change(y, beats, span) for span in (1, 2, 3))
    return two < _LEAST_CHANGE or min(two, three) < _HUMPS_SHARE * one


def _is_wander(logs: Floats, hz: Floats, rate_hz: float) -> bool:
    """Whether all that lies between a log spectrum's lines is a random walk of the level.

    The steps of such a walk have a flat spectrum. A heart's variation makes a hump in it.
    """
    steps = logs + np.log(np.sin(np.pi * hz / rate_hz))
    edges = hz.searchsorted([e for e in _WANDER_EDGES_HZ if e < hz[-1] - _NARROWEST_BAND_HZ])
    levels = np.add.reduceat(steps, edges) / np.diff(edges, append=len(steps))
    return bool(np.ptp(levels) < math.log(_LEAST_HUMP))


def _folds_onto(hum_hz: float, heart_hz: float, rate_hz: float) -> bool:
    """Whether sampling puts one of a hum's harmonics at the heart's rate."""
    harmonics_hz = _HUM_HARMONICS * hum_hz
    folded_hz = np.abs(harmonics_hz - rate_hz * np.round(harmonics_hz / rate_hz))
    return bool(np.abs(folded_hz - heart_hz).min() < _SAME_RATE_HZ)


def is_interference(x: Floats, beats: Floats, is_clean: Mask, rate_hz: float) -> bool:
    """Whether the beats that were found in the raw window `x` lack the marks of a heart."""
    # A band of its own, so that every recipe is judged alike.
    y = zero_phase(design(rate_hz, high_pass_hz=0.8, low_pass_hz=7.0), x)
    variation, first, second, lopsided, wavers = _cycles(y, beats, is_clean, rate_hz)
    is_plain = is_clean.mean() > _CLEAN_SHARE and first > _PLAIN_FIRST
    looks_alive = wavers and is_plain and lopsided > _PLAINLY_LOPSIDED
    is_steady = variation < _LEAST_VARIATION_S or _repeats(y, beats)
    if is_steady and not looks_alive:
        return True

    spectrum = np.abs(np.fft.rfft((x - x.mean()) * hann(len(x)))) + 1e-300
    length_s = len(x) / rate_hz
    low, high, above, far = (round(hz * length_s) for hz in (*_PULSE_HZ, *_NO_PULSE_HZ))
    if looks_alive and spectrum[above:].max() < _MOST_ABOVE * spectrum[low:high].max():
        return False
    if is_steady:
        return True

    # Geometric means pass over a spectrum's lines, and measure what lies between them.
    logs, inside = np.log(spectrum), spectrum[low:high]
    between = math.exp(logs[low:high].mean())
    flatness = between / math.sqrt(inside @ inside / len(inside))

    hz, loudest = np.arange(len(spectrum)) / length_s, above + spectrum[above:].argmax()
    heart_hz = rate_hz / quantile(np.diff(beats)[is_clean], 0.5)
    if spectrum[loudest] > inside.max() and _folds_onto(hz[loudest], heart_hz, rate_hz):
        return True
    over_noise = between / math.exp(logs[above:far].mean())
    if over_noise < _LEAST_BETWEEN_OVER_NOISE or _is_wander(logs, hz, rate_hz):
        return True
    least_flatness = _LEAST_FLATNESS if over_noise > _CLEAR_OF_NOISE else _LEAST_FLATNESS_IN_NOISE
    if flatness < least_flatness * min(1, math.sqrt(20 / length_s)):  # Longer, and lines are finer.
        return True
    # The harmonics of sharp edges fold all over the spectrum. Hum on a pulse is a few lines only.
    rank = int(0.95 * (len(spectrum) - above))
    if between * first * second < _LEAST_OVER_LINES * np.partition(spectrum[above:], rank)[rank]:
        return True
    shape = second * lopsided + _BLURRED_SHAPE * flatness**2
    return between * shape < _LEAST_OVER_NOISE * math.exp(logs[above:].mean())
