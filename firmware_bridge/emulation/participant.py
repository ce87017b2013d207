"""A simulated participant whose EEG, pulse and skin conductance follow a mood.

The effects point the way that the literature reports, but are far larger and cleaner than in any
person: they exercise the pipeline and say nothing about its accuracy.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.stream import Floats, Stream, Track


@dataclass(frozen=True, slots=True)
class Mood:
    """Each axis runs from -1 to 1."""

    arousal: float
    valence: float


REST = Mood(-0.5, 0.5)

MoodAt = Callable[[float], Mood]


@dataclass(frozen=True, slots=True)
class _Person:
    heart_bpm: float
    variability_s: float
    breath_hz: float
    pulse_mv: float
    level_us: float
    response_us: float
    eeg_uv: float
    alpha_hz: float


def simulate(
    mood_at: MoodAt,
    *,
    seed: int = 0,
    channels: Sequence[str] = OPENBCI_ORDER,
    eeg_rate_hz: float = 125.0,
    shimmer_rate_hz: float = 128.0,
) -> list[Track]:
    """Endless EEG, PPG and EDA tracks of the person that `seed` draws.

    `mood_at` takes seconds from the start, and is asked up to two seconds ahead of the samples.
    """
    draw = np.random.default_rng(seed).uniform
    person = _Person(
        heart_bpm=draw(68, 80),
        variability_s=draw(0.022, 0.028),
        breath_hz=draw(0.22, 0.3),
        pulse_mv=draw(250, 450),
        level_us=draw(5, 8),
        response_us=draw(0.2, 0.26),
        eeg_uv=draw(9, 12),
        alpha_hz=draw(9.5, 10.8),
    )
    sites = tuple(channels)
    return [
        Track(
            Stream("eeg", eeg_rate_hz, sites),
            lambda: _eeg(person, mood_at, np.random.default_rng([seed, 1]), eeg_rate_hz, sites),
        ),
        Track(
            Stream("ppg", shimmer_rate_hz, ("ppg",), (0.0, 3000.0)),
            lambda: _ppg(person, mood_at, np.random.default_rng([seed, 2]), shimmer_rate_hz),
        ),
        Track(
            Stream("eda", shimmer_rate_hz, ("eda",)),
            lambda: _eda(person, mood_at, np.random.default_rng([seed, 3]), shimmer_rate_hz),
        ),
    ]


def _bell(x: Floats, centre: float, width: float) -> Floats:
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


def _chunk_times_s(rate_hz: float) -> Iterator[Floats]:
    """Sample times, about a second at once."""
    n_rows = math.ceil(rate_hz)
    for first in itertools.count(0, n_rows):
        yield np.arange(first, first + n_rows, dtype=np.float64) / rate_hz


def _frontal_side(site: str) -> int:
    """1 over the left frontal lobe, -1 over the right, 0 elsewhere."""
    if not site.startswith(("F", "AF")) or not site[-1].isdigit():
        return 0
    return 1 if int(site[-1]) % 2 else -1


def _eeg(
    person: _Person,
    mood_at: MoodAt,
    rng: np.random.Generator,
    rate_hz: float,
    sites: tuple[str, ...],
) -> Iterator[Floats]:
    """Two-second frames of a chosen spectrum, with random phases at each site, cross-faded."""
    hop = math.ceil(rate_hz)
    hz = np.fft.rfftfreq(2 * hop, 1 / rate_hz).astype(np.float64)[:, None]
    # The squares of overlapping halves add up to one, so power is steady through the fade.
    fade = np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop))[:, None]

    def unit_power(shape: Floats) -> Floats:
        return shape / max(float(shape.sum()), 1e-9)

    background = unit_power(np.where(hz > 0, 1 / np.maximum(hz, 1) ** 1.4, 0))
    theta, alpha = unit_power(_bell(hz, 6, 0.8)), unit_power(_bell(hz, person.alpha_hz, 0.8))
    beta, gamma = unit_power(_bell(hz, 20, 3.5)), unit_power(_bell(hz, 38, 3))
    site_uv = person.eeg_uv * rng.uniform(0.85, 1.15, len(sites))
    site_alpha = np.array([1.8 if site.startswith(("O", "P")) else 0.8 for site in sites])
    side = np.array([_frontal_side(site) for site in sites])

    def frame(centre_s: float) -> Floats:
        mood = mood_at(centre_s)
        power = (
            background
            + theta * 0.3 * math.exp(1.1 * mood.valence)
            + alpha * site_alpha * np.exp(-1.1 * mood.arousal - 0.5 * side * mood.valence)
            + beta * 0.25 * math.exp(1.1 * mood.arousal)
            + gamma * 0.04 * math.exp(-1.1 * mood.valence)
        )
        spectrum = np.sqrt(2 * power) * np.exp(2j * np.pi * rng.random(power.shape))
        faded: Floats = np.fft.irfft(spectrum, 2 * hop, axis=0) * hop * site_uv * fade
        return faded

    previous = frame(0.0)
    for n_hops in itertools.count(1):
        current = frame(n_hops * hop / rate_hz)
        yield np.ascontiguousarray(previous[hop:] + current[:hop])
        previous = current


def _ppg(
    person: _Person, mood_at: MoodAt, rng: np.random.Generator, rate_hz: float
) -> Iterator[Floats]:
    """A systolic and a dicrotic wave for each beat, riding on the breath."""
    beats_s = [-rng.uniform(0.2, 0.8)]
    for times_s in _chunk_times_s(rate_hz):
        while beats_s[-1] < times_s[-1]:
            mood = mood_at(max(beats_s[-1], 0.0))
            breath = math.sin(2 * math.pi * person.breath_hz * beats_s[-1])
            swing_s = person.variability_s * math.exp(0.9 * mood.valence)
            interval_s = 60 / (person.heart_bpm + 16 * mood.arousal)
            beats_s.append(beats_s[-1] + interval_s + swing_s * (1.3 * breath + rng.normal(0, 0.3)))
        beats_s = [beat_s for beat_s in beats_s if beat_s > times_s[0] - 2]
        age_s = times_s[:, None] - np.array(beats_s)
        waves = _bell(age_s, 0.19, 0.055) + 0.3 * _bell(age_s, 0.3, 0.075)
        waves += 0.3 * _bell(age_s, 0.47, 0.085)
        breaths = np.sin(2 * np.pi * person.breath_hz * times_s)
        pulse = waves.sum(axis=1) * (1 + 0.05 * breaths) + 0.06 * breaths
        yield (1180 + person.pulse_mv * pulse + rng.normal(0, 1.2, len(times_s)))[:, None]


def _eda(
    person: _Person, mood_at: MoodAt, rng: np.random.Generator, rate_hz: float
) -> Iterator[Floats]:
    """A drifting tonic level plus bi-exponential responses."""
    rise_s, decay_s, peak, follow_s = 0.6, 1.8, 0.385, 2.0
    drift_phase = rng.uniform(0, 2 * math.pi)
    arousal = mood_at(0.0).arousal
    responses: list[tuple[float, float]] = []
    # Responses come when a running total is reached. Poisson times would leave some windows empty.
    until_response = rng.uniform(0.2, 1)
    for times_s in _chunk_times_s(rate_hz):
        start_s, length_s = float(times_s[0]), len(times_s) / rate_hz
        mood = mood_at(start_s)
        due = length_s * 0.2 * math.exp(0.6 * mood.arousal)
        if until_response < due:
            size_us = person.response_us * math.exp(-1.1 * mood.valence) * rng.uniform(0.85, 1.15)
            responses = [*responses[-7:], (start_s + length_s * until_response / due, size_us)]
            until_response += rng.uniform(0.8, 1.2)
        until_response -= due

        felt = mood.arousal + (arousal - mood.arousal) * np.exp((start_s - times_s) / follow_s)
        arousal = mood.arousal + (arousal - mood.arousal) * math.exp(-length_s / follow_s)
        drift = 0.015 * np.sin(2 * np.pi * times_s / 170 + drift_phase)
        eda_us = person.level_us * (1 + 0.3 * felt + drift) + rng.normal(0, 0.001, len(times_s))
        for onset_s, size_us in responses:
            age_s = np.maximum(times_s - onset_s, 0)
            eda_us += size_us / peak * (np.exp(-age_s / decay_s) - np.exp(-age_s / rise_s))
        yield eda_us[:, None]
