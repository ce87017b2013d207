"""Stored bundles were fitted to these very values. To change a definition, add a version."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from edge.affect.bundle import load_bundle, locate
from edge.affect.recipe import RECIPES
from edge.config.settings import Config
from edge.engine.sensing import Sensing
from edge.modalities.extract import EXTRACTORS
from edge.readers.playback import play
from firmware_bridge.stream import Stream
from tests.live import affectd, environment
from tests.support import track_of

HERE = Path(__file__).parent
RATE_HZ = 128.0
SITES = ("Fp1", "Fp2", "F3", "F4", "C3", "C4", "P3", "P4")

# A later affectd, in which every feature is defined as the square of today's.
LATER = """
import dataclasses
from edge.modalities import extract

class Later(extract.Extractor):
    def read(self, ring, end_s):
        now = super().read(ring, end_s)
        return now if now.features is None else dataclasses.replace(now, features=now.features**2)

extract.FEATURES_VERSION += 1
extract.EXTRACTORS[extract.FEATURES_VERSION] = Later
import runpy, sys
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def later(module, *arguments, typed=None):
    command = [sys.executable, "-c", LATER, module, *map(str, arguments)]
    result = subprocess.run(command, env=environment(), input=typed, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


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


@pytest.mark.parametrize("version", EXTRACTORS)
@pytest.mark.parametrize("name", RECIPES)
def test_each_versions_definitions_give_the_values_that_they_always_gave(name, version):
    pinned = json.loads((HERE / f"features-v{version}.json").read_text())[name]
    found = served(RECIPES[name].model_copy(update={"features_version": version}))
    assert {key: found[key] for key in pinned} == pytest.approx(pinned, rel=1e-5, abs=1e-7)


def test_a_loaded_recipe_equals_the_one_that_it_was_trained_with():
    recipe = load_bundle(locate("starter")).recipe
    assert recipe == RECIPES["default"].model_copy(update={"features_version": 1})
    assert recipe != recipe.model_copy(update={"features_version": 2})


def test_a_stored_bundle_and_session_keep_their_results_under_later_definitions(tmp_path):
    bundle = shutil.copytree(HERE / "bundle-v1", tmp_path / "bundle")
    replay = ("replay", HERE / "session-v1.sqlite", "--json", "--model", bundle)
    today = affectd(*replay).stdout
    assert '"HALV"' in today
    assert later("edge", *replay) == today

    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["features_version"] = max(EXTRACTORS) + 1
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    assert later("edge", *replay) != today


def test_a_calibration_keeps_the_version_of_its_base():
    base = load_bundle(HERE / "bundle-v1")
    rng, count = np.random.default_rng(0), len(base.recipe.inputs("ppg"))
    trials = [
        {"inputs": {"ppg": rng.normal(n % 2, 0.1, count).tolist()}, "is_high": {"arousal": n % 2}}
        for n in range(8)
    ]
    order = {"id": "p", "base": base.files["manifest.json"].decode(), "trials": trials}
    _, files = json.loads(later("edge.learn.personal", typed=json.dumps(order | {"force": True})))
    manifest = json.loads(files["manifest.json"])
    assert manifest["features_version"] == 1
    assert "features_version" not in manifest["recipe"]
