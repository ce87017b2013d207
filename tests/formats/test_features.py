"""Stored bundles were fitted to these very values. To change a definition, add a version."""

import json
from pathlib import Path

import numpy as np
import pytest

from edge.affect.bundle import load_bundle, parse_manifest
from edge.affect.rated import RatedTrial
from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.engine.sensing import Sensing
from edge.learn.personal import calibrate
from edge.modalities.extract import FEATURES_VERSION
from edge.readers.playback import play
from firmware_bridge.stream import Stream
from tests.live import affectd
from tests.support import track_of

HERE = Path(__file__).parent
RATE_HZ = 128.0
SITES = ("Fp1", "Fp2", "F3", "F4", "C3", "C4", "P3", "P4")


def tracks():
    """Made here from NumPy's frozen generator, since the simulated participant may change."""
    rng, time_s = np.random.RandomState(1), np.arange(40 * RATE_HZ)[:, None] / RATE_HZ
    eeg = sum(
        40 / hz * np.sin(2 * np.pi * (hz * time_s + rng.rand(8))) * rng.uniform(0.5, 1, 8)
        for hz in rng.uniform(2, 44, 60)
    )
    eeg += 150 * np.exp(-(((time_s - 31) / 0.1) ** 2)) * [1, 1, 0.4, 0.4, 0, 0, 0, 0]  # A blink.
    since_s = time_s - rng.normal(0.85, 0.04, 50).cumsum()
    beats = np.exp(-((since_s / 0.09) ** 2)) + 0.4 * np.exp(-(((since_s - 0.3) / 0.1) ** 2))
    ppg = 1200 + (beats * rng.normal(300, 20, 50)).sum(axis=1, keepdims=True)
    after_s = (time_s - [5, 23, 32]).clip(0)
    responses = (np.exp(-after_s / 4) - np.exp(-after_s / 0.7)) * [0.3, 0.8, 0.5]
    eda = 4 + 0.01 * time_s + responses.sum(axis=1, keepdims=True)
    return [
        track_of(Stream("eeg", RATE_HZ, SITES), eeg),
        track_of(Stream("ppg", RATE_HZ, ("ppg",)), ppg),
        track_of(Stream("eda", RATE_HZ, ("eda",)), eda),
    ]


def served(recipe):
    """The last window's raw features, and what a forest is given of them, by name."""
    *_, last = Sensing(Config(baseline={"seconds": 20}), recipe).hops(play(tracks()))
    return {
        f"{kind} {name}": value
        for kind in ("features", "inputs")
        for signal, values in getattr(last, kind).items()
        for name, value in zip(recipe.inputs(signal), values.tolist(), strict=False)
    }


@pytest.mark.parametrize("version", range(1, FEATURES_VERSION + 1))
@pytest.mark.parametrize("name", RECIPES)
def test_each_versions_definitions_give_the_values_that_they_always_gave(name, version):
    pinned = json.loads((HERE / f"features-v{version}.json").read_text())[name]
    found = served(RECIPES[name].model_copy(update={"features_version": version}))
    assert {key: found[key] for key in pinned} == pytest.approx(pinned, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_bundle_gives_the_results_that_it_gave_when_it_was_made(version):
    bundle = HERE / f"bundle-v{version}"
    assert load_bundle(bundle).recipe.features_version == version
    lines = affectd("replay", HERE / "session-v1.sqlite", "--json", "--model", bundle).stdout
    affects = [
        its["payload"] for its in map(json.loads, lines.splitlines()) if its["topic"] == "affect"
    ]
    pinned = json.loads((HERE / f"bundle-v{version}-results.json").read_text())
    assert [affect["body"]["arousal"]["level"] for affect in affects] == pinned["level"]
    assert [affect["body"]["arousal"]["p_high"] for affect in affects] == pytest.approx(
        pinned["p_high"], abs=0.002
    )


def test_a_calibration_keeps_the_version_of_its_base():
    base = parse_manifest((HERE / "bundle-v1" / "manifest.json").read_bytes(), "")
    rng, count = np.random.default_rng(0), len(base.recipe.inputs("ppg"))
    trials = [
        RatedTrial({"ppg": rng.normal(n % 2, 0.1, count).tolist()}, {"arousal": bool(n % 2)})
        for n in range(8)
    ]
    manifest = json.loads(calibrate("p", base, trials, force=True)[1]["manifest.json"])
    assert manifest["features_version"] == 1
    assert "features_version" not in manifest["recipe"]
