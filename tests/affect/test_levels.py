"""What the starter publishes for simulated people, and the parts that make it honest."""

import numpy as np
import pytest

from edge.affect.baseline import Baseline
from edge.affect.evidence import Evidence
from edge.affect.fuser import Pooling
from edge.affect.levels import Band
from edge.affect.recipe import Pace
from edge.affect.references import CHANGE, MIDDLE, REFERENCES
from edge.common.axes import Verdict
from edge.modalities.table import MODALITIES
from firmware_bridge.emulation.participant import REST, Mood, simulate
from tests.support import person, run, samples_of, shipped, track_of


def fused(odds, band, proof_s=0.2):
    pooling = Pooling(Pace(proof_s=proof_s, bands={"arousal": band}), "arousal")
    return [pooling.fuse(5.0 * n, [Evidence("a", p, 1, 5.0 * n, 0.01)]) for n, p in enumerate(odds)]


def test_a_level_ends_in_unknown_once_its_odds_are_doubtful_but_outlasts_a_blip():
    found = fused([0.6, 0.7, 0.55, 0.6, 0.5, 0.45, 0.3], Band(low=0.4, high=0.65))
    assert [verdict.level for verdict in found] == [None, *["high"] * 3, None, None, "low"]
    assert found[4] == Verdict(doubt="uncertain")


def test_the_published_probability_is_the_calibrated_one():
    assert fused([0.75], Band(slope=2))[0].p_high == pytest.approx(0.9)


def against_the_middle(value_at, until_s, hop_s=5.0, version=3):
    baseline = Baseline(20, 20, REFERENCES[version])
    baseline.offer(20, np.array([0.0, np.nan]))
    for end_s in np.arange(20 + hop_s, until_s, hop_s):
        inputs = baseline.relative(end_s, np.array([value_at(end_s), 7.0]))
    return inputs[2:]


@pytest.mark.parametrize("hop_s", [1, 5])
@pytest.mark.parametrize(("version", "left"), [(2, [0.39, 0]), (3, [0.47, 0, 0, 0])])
def test_a_state_of_fifteen_minutes_stays_off_the_middle_at_any_hop(hop_s, version, left):
    # Half of the step, of which the shrinking has left exp(-1/4), or exp(-1/16).
    assert against_the_middle(lambda _: 1.0, 920, hop_s, version) == pytest.approx(left, abs=0.01)


@pytest.mark.parametrize("until_s", [300, 3000])
def test_a_steady_drift_is_a_small_change_however_far_it_has_gone(until_s):
    assert against_the_middle(lambda s: s / 3000, until_s, 1)[2] == pytest.approx(0.01, abs=0.001)


def test_calm_after_a_state_is_below_the_middle_even_if_the_sensor_has_drifted_up():
    assert against_the_middle(lambda s: s / 3000 + (300 < s < 600), 900)[0] < -0.2


def levels(tracks, from_s):
    affects = run(tracks, bundle="starter", baseline={"seconds": 60}).on("affect")
    return [affect["arousal"]["level"] for affect in affects if affect["end_s"] >= from_s]


@pytest.mark.slow
def test_a_pulse_10_bpm_faster_stays_high_for_fifteen_minutes_though_the_eeg_is_unmoved():
    eeg, *_ = simulate(lambda _: REST, channels=("F3", "F4", "O1", "O2"))
    _, *body = simulate(lambda s: Mood(0.125, 0.5) if s > 65 else REST, shimmer_rate_hz=64)
    tracks = [track_of(its.stream, samples_of(its, 965)) for its in (eeg, *body)]
    assert set(levels(tracks, 125)) == {"high"}


@pytest.mark.slow
def test_a_calm_simulated_person_is_never_high_though_the_skins_level_drifts_up_by_half():
    def drift(stream, values):
        if stream.signal == "eeg":
            return None
        return values * np.linspace(1, 1 + 0.5 * (stream.signal == "eda"), len(values))[:, None]

    assert "high" not in levels(person(900, edit=drift), 0)


@pytest.mark.parametrize("signal", ["eeg", "ppg", "eda"])
def test_the_starter_never_answers_against_a_features_direction(signal):
    starter, rng = shipped("starter"), np.random.default_rng(0)
    panel, names = starter.forests[signal, "arousal"], starter.recipe.inputs(signal)
    features = [name.removesuffix(MIDDLE).removesuffix(CHANGE) for name in names]
    toward = [MODALITIES[signal].with_arousal.get(feature, 0) for feature in features]
    starts, steps = rng.normal(0, 0.2, (2, 200, len(names)))
    gains = [
        panel.judge(start + np.abs(step) * toward)[0] - panel.judge(start)[0]
        for start, step in zip(starts, steps, strict=True)
    ]
    assert min(gains) >= 0
    assert max(gains) > 0.1
