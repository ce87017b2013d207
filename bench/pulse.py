"""Pulse against a chest strap, noise and hum: python -m bench.pulse DATA/shimmer_ecg."""

import csv
import functools
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.dsp.ring import Ring
from edge.engine.sensing import Sensing
from edge.modalities.ppg.features import FEATURES
from edge.readers.playback import play
from edge.readers.read import read_recording
from firmware_bridge.stream import Block, Stream, Track
from tests.modalities.interference import RATES, SHAPES, any_case, interference

TRUTH_ENDS_S = 25.0
# The refinement of the figures was chosen on these people.
TUNED_ON = {"1", "5", "13", "19", "23", "29"}


class Result(NamedTuple):
    windows: int
    answered: float
    within_3_bpm: float
    rmssd_error_ms: float


@functools.cache
def tracks_in(path):
    """Kept in memory, as reading a clip takes ten times as long as measuring it."""
    tracks = read_recording(path).tracks
    return [replace(track, chunks=list(track.chunks()).__iter__) for track in tracks]


def reading_at(track, end_s, recipe):
    hops = Sensing(Config(), recipe).hops(play([track]))
    return next(hop for hop in hops if hop.end_s == end_s).readings["ppg"]


def errors(folder, recipe):
    """Per clip: its person, and the errors of rate and RMSSD, or None if it was refused."""
    with (folder / "truth.csv").open() as file:
        truths = list(csv.DictReader(file))
    for truth in truths:
        tracks = tracks_in(folder / truth["recording"])
        pulse = next(track for track in tracks if track.stream.signal == "ppg")
        reading = reading_at(pulse, TRUTH_ENDS_S, recipe)
        if reading.fault:
            yield truth["person"], None
            continue
        found = dict(zip(FEATURES, reading.features, strict=True))
        rate_bpm = abs(60_000 / found["HRV_MeanNN"] - float(truth["ecg_hr"]))
        yield truth["person"], (rate_bpm, abs(found["HRV_RMSSD"] - float(truth["ecg_rmssd"])))


def summarise(clips):
    answered = np.array([error for _, error in clips if error])
    share = len(answered) / len(clips)
    return Result(len(clips), share, np.mean(answered[:, 0] <= 3), answered[:, 1].mean())


def refused_share(kind, recipe, count=300):
    rng, refused = np.random.default_rng(7), 0
    for n in range(count):
        rate_hz = (50.0, 64.0, 128.0, 256.0)[n % 4]
        steps = rng.normal(size=(round(20 * rate_hz), 1))
        values = (
            1500 + {"white": 100 * steps, "brown": 5 * steps.cumsum(0), "flat": 0 * steps}[kind]
        )
        track = Track(Stream("ppg", rate_hz, ("ppg",)), lambda values=values: iter([values]))
        refused += reading_at(track, 20.0, recipe).fault is not None
    return refused / count


def passed_share(shape, rates, recipe, count=1000):
    """Of windows that hold nothing but interference."""
    rng, extractor, passed = np.random.default_rng(11), recipe.extractor(20.0, 50), 0
    for _ in range(count):
        hz, rate_hz = any_case(rng, rates)
        ring = Ring(Stream("ppg", rate_hz, ("ppg",)), 20.0, 0.0)
        ring.write(Block(ring.stream, 0.0, interference(rng, shape, hz, rate_hz)[:, None]))
        passed += extractor.read(ring, ring.end_s).fault is None
    return passed / count


if __name__ == "__main__":
    default = RECIPES["default"]
    before = default.model_copy(update={"features_version": 1})
    heartpy = default.model_copy(update={"detector": "heartpy"})
    for name, recipe in {
        "upstroke": default,
        "version 1": before,
        "peak": RECIPES["paper"],
        "heartpy": heartpy,
    }.items():
        clips = list(errors(Path(sys.argv[1]), recipe))
        held_out = [clip for clip in clips if clip[0] not in TUNED_ON]
        for group, some in (("all 12 people", clips), ("the 6 not tuned on", held_out)):
            result = summarise(some)
            print(
                f"{name:10}{group:19}{result.windows} windows, answered {result.answered:.1%}, "
                f"within 3 bpm {result.within_3_bpm:.1%}, RMSSD off {result.rmssd_error_ms:.1f} ms"
            )
        shares = (
            f"{kind} {refused_share(kind, recipe):.1%}" for kind in ("white", "brown", "flat")
        )
        print(f"{name:10}noise refused: {', '.join(shares)}")
    for rates in RATES:
        shares = (f"{shape} {passed_share(shape, rates, default):.1%}" for shape in SHAPES)
        print(f"interference passed at {rates} rates: {', '.join(shares)}")
