from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from edge.affect.bundle import bundle_from_files
from edge.affect.recipe import RECIPES
from edge.common.errors import InputError
from edge.config.settings import Config
from edge.learn import crossval, folds
from edge.learn.examples import Example, Windows, collect
from edge.learn.fitting import Plan, fit_all
from edge.learn.forests import Shape, rows_of
from edge.learn.hops import hop_score
from edge.learn.outcomes import FUSED, Outcome, models_in, models_of, outcomes
from edge.learn.scores import score
from edge.learn.write import bundle_files
from edge.trials.read import Trial, TrialSource, read_trials

RECIPE = RECIPES["default"]
PLAN = Plan(RECIPE, Shape(trees=20))
NAMES = RECIPE.inputs("ppg")


def trial(person, is_high, n=0, lab=""):
    source, table = TrialSource((), ()), Path(lab, "trials.csv")
    return Trial(f"P{person}", source, n, n + 1, "", is_high, None, table, "", lab)


def made_up(signal_of, people=10, trials=6, labs=("",)):
    """Noise, plus whatever `signal_of(person, is_high)` adds to the inputs."""
    rng, examples = np.random.default_rng(0), []
    for person, n in np.ndindex(people, trials):
        is_high = bool(n % 2)
        inputs = rng.normal(size=(8, len(NAMES))) + signal_of(person, is_high)
        windows = Windows(np.arange(8), inputs, np.ones(8))
        its = trial(person, is_high, n, labs[person % len(labs)])
        examples.append(Example(its, 5.0 * np.arange(8), {"ppg": windows}))
    return examples


def only(name, size):
    return size * (np.array(NAMES) == name)


def test_an_addition_that_tells_something_is_kept_and_the_others_are_not():
    examples = made_up(lambda _, high: only("pulse_amplitude_middle", 2 * high), people=24)
    (forest,) = fit_all(examples, PLAN).forests
    assert forest.additions == ("pulse amplitude",)
    assert forest.tuning.trust > 0.5


def test_an_addition_that_means_the_opposite_in_another_lab_is_not_kept():
    def signal_of(person, high):
        return only("pulse_amplitude_middle", (4 * high - 2) * (1 if person % 4 else -1))

    kept = [
        fit_all(made_up(signal_of, people=20, labs=labs), PLAN).forests[0].additions
        for labs in (("",), ("a", "b"))
    ]
    assert kept == [("pulse amplitude",), ()]


def test_a_faster_pulse_never_lowers_arousal_whatever_the_data_says():
    examples = made_up(lambda _, high: only("HRV_MeanNN_middle", 3 * high), people=3)
    (forest,) = fit_all(examples, PLAN).forests
    intervals = np.linspace(-3, 5, 50)[:, None] * only("HRV_MeanNN_middle", 1)
    assert np.diff(forest.p_high(intervals)).max() <= 0


def test_a_signal_that_only_one_of_several_labs_has_gets_half_the_trust():
    own = made_up(lambda _, high: only("HRV_MeanNN_middle", -high), labs=("a",))
    other = Example(trial(99, True, lab="b"), np.zeros(1), {})
    alone, beside = (fit_all(its, PLAN).forests[0].tuning.trust for its in (own, [*own, other]))
    assert beside == pytest.approx(alone / 2, abs=1e-4)


def test_each_lab_level_and_trial_counts_the_same_and_the_lead_not_at_all():
    examples = made_up(lambda *_: 0, people=3, trials=3, labs=("a", "a", "b"))
    rows = rows_of(
        [replace(e, lead=4 * (n == 0)) for n, e in enumerate(examples)], "ppg", "arousal"
    )
    by_trial = np.add.reduceat(rows.weights, [0, *range(4, 68, 8)])
    assert by_trial * 16 == pytest.approx([1, 2, 1, 1, 2, 1, 2, 4, 2])


def test_levels_are_as_honest_on_new_people_as_training_set_them():
    rng = np.random.default_rng(1)
    examples = made_up(lambda _, high: only("HRV_MeanNN_middle", rng.normal(-high)), people=140)
    forests, recipe = fit_all(examples[:420], PLAN)
    found = outcomes(examples[420:], models_of(forests), "default", recipe.pace)
    shown = hop_score([outcome for outcome in found if outcome.source == FUSED], [], "")
    assert shown.high_when_low == pytest.approx(0.08, abs=0.04)
    assert shown.low_when_high == pytest.approx(0.2, abs=0.06)
    assert shown.high_when_high > 3 * shown.high_when_low
    assert shown.calibration_error < 0.06


def test_a_forest_that_knows_nothing_gets_no_say_and_stays_near_even_odds():
    examples = made_up(lambda *_: 0)
    (forest,) = fit_all(examples, PLAN).forests
    assert forest.tuning.trust < 0.15
    assert np.abs(forest.p_high(examples[0].signals["ppg"].inputs) - 0.5).max() < 0.15


@pytest.mark.slow
def test_what_only_tells_people_apart_scores_at_chance():
    marks = 5 * np.random.default_rng(1).normal(size=(40, len(NAMES)))
    examples = [
        replace(
            example, trial=replace(example.trial, arousal=int(example.trial.person[1:]) % 2 == 0)
        )
        for example in made_up(lambda person, _: marks[person], people=40, trials=2)
    ]
    plan = replace(PLAN, recipe=RECIPES["paper"])
    (found,) = crossval.held_out(
        [crossval.Run(examples, plan, "paper", folds.by_person(examples, 5))]
    )
    fused = [outcome for outcome in found.outcomes if outcome.source == FUSED]
    assert score(fused, "", len(fused)).auc < 0.7  # Folds by trial would score 1.


def test_a_written_bundle_says_what_was_fitted_and_scored():
    examples = made_up(lambda _, high: only("HRV_MeanNN_middle", -high))
    (forest,), recipe = trained = fit_all(examples, PLAN)
    assert forest.tuning.slope != 1
    files = bundle_files(trained, "b", Config(), synthetic=True)[1]
    assert bundle_from_files(files, "b").recipe == recipe != RECIPE
    loaded, inputs = (
        models_in(bundle_from_files(files, "b"))["ppg", "arousal"],
        examples[0].signals["ppg"].inputs,
    )
    assert loaded.p_high(inputs) == pytest.approx(forest.p_high(inputs), abs=1e-9)
    assert loaded.trust(0.6) == forest.trust(0.6)


@given(st.integers(0, 999))
def test_scores_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    is_high = np.append([True, False], rng.random(28) < 0.3)
    p_high = rng.choice([0.1, 0.3, 0.45, 0.6, 0.9], 30)
    made = [
        Outcome(trial(n % 6, bool(high)), "arousal", FUSED, high, p, 0.5)
        for n, (high, p) in enumerate(zip(is_high, p_high, strict=True))
    ]
    found = score([*made, replace(made[0], p_high=None)], "", labelled=40)
    assert found.auc == pytest.approx(roc_auc_score(is_high, p_high))
    assert found.balanced_accuracy == pytest.approx(balanced_accuracy_score(is_high, p_high > 0.5))
    assert found.auc_95[0] <= found.auc <= found.auc_95[1]
    assert (found.trials, found.trial_coverage, found.window_coverage) == (30, 0.75, 0.375)


def test_intervals_resample_people_and_not_trials():
    made = [
        Outcome(trial(person, high), "arousal", FUSED, high, float(high == (person < 2)), 1)
        for person in range(4)
        for high in [True, False] * 50
    ]
    assert score(made, "", 400).balanced_accuracy_95 == (0, 1)


def test_a_baseline_in_one_file_serves_trials_in_another(cohort):
    table = cohort.with_name("apart.csv")
    table.write_text(
        "person,recording,start_s,end_s,task,arousal,valence\n"
        "A,sim02.edf,0,30,first,high,\nA,sim01.edf,0,60,baseline,,\nA,sim02.edf,900,960,late,low,\n"
    )
    (example,) = collect(read_trials([table]), Config(), RECIPE)
    assert np.diff(example.ends_s[example.lead :]).tolist() == [5, 5]
    assert (
        example.ends_s[0] > 540
    )  # After the other file, so that the clock control sees the order.
    assert (example.signals["eeg"].at - example.lead).tolist() == [0, 1, 2]


@pytest.mark.parametrize(("task", "is_noted"), [("Baseline", False), ("Baseline 1", True)])
def test_a_baseline_under_another_name_is_pointed_out(cohort, caplog, task, is_noted):
    table, header = cohort.with_name("renamed.csv"), cohort.read_text().splitlines()[0]
    table.write_text(f"{header}\nA,sim01.edf,30,90,{task},,\nA,sim01.edf,120,180,x,high,\n")
    collect(read_trials([table]), Config(), RECIPE)
    assert ("line 2 has no label, and this person has no baseline" in caplog.text) == is_noted


def test_rows_that_would_mislead_are_pointed_out(cohort, caplog):
    table, header = cohort.with_name("slips.csv"), cohort.read_text().splitlines()[0]
    table.write_text(f"{header}\nA,sim01.edf,0,90,x,high,\nB,sim01.edf,60,120,x,high,\n")
    with pytest.raises(InputError, match=r"line 3 and .* line 2 give the same stretch"):
        read_trials([table])
    rows = ["0,90,x,high,", "60,120,y,low,", "120,180,baseline,,", "200,210,z,low,"]
    table.write_text("\nA,sim01.edf,".join([header, *rows]))
    collect(read_trials([table]), Config(), RECIPE)
    for said in ("opposite label", "line 4: this baseline comes after", "its 10 s hold no whole"):
        assert said in caplog.text
