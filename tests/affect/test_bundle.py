import hashlib
import json
import shutil

import numpy as np
import pytest

from edge.affect.bundle import load_bundle, locate
from edge.affect.forest import Forest
from edge.common.errors import InputError
from edge.learn.forests import Shape, new_forest
from edge.learn.transpile import transpile
from edge.modalities.table import MODALITIES
from tests.modalities.test_eda import skin
from tests.support import read_window, shipped


@pytest.mark.parametrize("trees", [1, 100, 500])
def test_generated_code_matches_scikit_learn(trees):
    rng = np.random.default_rng(trees)
    x = rng.normal(size=(400, 5)) * [1e-6, 1e-2, 1, 1e3, 1e6]
    model = new_forest(Shape(trees, depth=6 if trees < 500 else 3)).fit(
        x, rng.integers(2, size=400)
    )
    # Values at a threshold, and a hair beyond, are where float32 rounding decides the branch.
    tree = model.estimators_[0].tree_
    edges = np.repeat(x[:1], tree.node_count, axis=0)
    edges[np.arange(tree.node_count), tree.feature] = tree.threshold
    rows = np.vstack([x, rng.normal(size=(200, 5)) * x.std(0), edges, np.nextafter(edges, np.inf)])
    forest = Forest(transpile(model), range(5))
    assert (
        np.abs([forest.score(forest.select(row)) for row in rows] - model.predict(rows)).max()
        < 1e-9
    )


def test_the_shipped_bundles_are_what_their_cards_say():
    starter, demo = shipped("starter"), shipped("demo")
    assert set(starter.forests) == {(signal, "arousal") for signal in ("eeg", "ppg", "eda")}
    assert (len(demo.forests), demo.synthetic, starter.synthetic) == (6, True, False)
    for name, bundle in (("starter", starter), ("demo", demo)):
        assert sum(map(len, bundle.files.values())) < 1.5e6
        assert "Chance" in (locate(name) / "CARD.md").read_text()


def test_a_devices_gain_cancels_against_the_baseline():
    def change(gain):
        rest, task = (
            MODALITIES["eda"].scale_free(read_window("eda", gain * skin(4, responses), 4).features)
            for responses in (((5, 0.2),), ((4, 0.9), (12, 0.6)))
        )
        return task - rest

    assert change(0.2) == pytest.approx(change(3.0), abs=1e-3)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(locate("demo"), tmp_path / "bundle")


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "manifest.json").read_text())
    edit(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def rewrite_forest(folder, source):
    (folder / "eeg_arousal.py").write_bytes(source)
    digest = hashlib.sha256(source).hexdigest()
    edit_manifest(folder, lambda manifest: manifest["forests"][0].update(sha256=digest))


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda f: (f / "manifest.json").unlink(), "not a bundle"),
        (lambda f: (f / "manifest.json").write_text("{"), "not a manifest"),
        (lambda f: (f / "manifest.json").write_text("[]"), "not a manifest"),
        (lambda f: (f / "eda_valence.py").unlink(), "eda_valence.py cannot be read"),
        (lambda f: (f / "ppg_arousal.py").write_text("raise SystemExit"), "has changed"),
        (lambda f: rewrite_forest(f, b"def score("), "is no forest"),
        (lambda f: rewrite_forest(f, b"def score(x): return 1e999"), "not give a number"),
        (lambda f: edit_manifest(f, lambda m: m.pop("recipe")), "recipe"),
        (lambda f: edit_manifest(f, lambda m: m["forests"][0].update(trust=1e-323)), "trust"),
        (lambda f: edit_manifest(f, lambda m: m.update(forests=m["forests"] * 99)), "at most"),
        (lambda f: edit_manifest(f, lambda m: m.update(forests=[])), "no forest"),
        (lambda f: edit_manifest(f, lambda m: m.update(format_version=99)), "Upgrade"),
        (lambda f: edit_manifest(f, lambda m: m.update(features_version=99)), "definitions"),
        (lambda f: edit_manifest(f, lambda m: m["forests"][0].update(inputs=["x"])), "feature x"),
        (lambda f: edit_manifest(f, lambda m: m["forests"][0].update(file="../a.py")), "file"),
    ],
)
def test_a_damaged_bundle_is_refused_with_the_cause(folder, damage, said):
    damage(folder)
    with pytest.raises(InputError, match=said):
        load_bundle(folder)


def test_a_bundle_that_does_not_fit_the_config_is_refused(folder):
    with pytest.raises(InputError, match=r"windows of 20 s, but window\.length_s is 30"):
        shipped("starter").check_fit(30.0, ["eeg"])
    edit_manifest(folder, lambda manifest: manifest.update(forests=manifest["forests"][:1]))
    with pytest.raises(InputError, match="needs eeg, but there is only eda and ppg"):
        load_bundle(folder).check_fit(20.0, ["ppg", "eda"])
