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
from edge.learn import crossval
from edge.learn.examples import Example, Windows, collect
from edge.learn.fitting import Plan, fit_all
from edge.learn.forests import Shape, rows_of
from edge.learn.outcomes import FUSED, Outcome, models_in
from edge.learn.scores import score
from edge.learn.write import bundle_files
from edge.trials.read import Trial, TrialSource, read_trials

RECIPE = RECIPES["default"]
PLAN = Plan(RECIPE, Shape(trees=20))
NAMES = RECIPE.inputs("ppg")


def trial(person, is_high, n=0):
    return Trial(f"P{person}", TrialSource((), ()), n, n + 1, "", is_high, None, Path(), "")


def made_up(signal_of, people=10, trials=6):
    """Noise, plus whatever `signal_of(person, is_high)` adds to the inputs."""
    rng, examples = np.random.default_rng(0), []
    for person, n in np.ndindex(people, trials):
        is_high = bool(n % 2)
        inputs = rng.normal(size=(8, len(NAMES))) + signal_of(person, is_high)
        windows = Windows(np.arange(8), inputs, np.ones(8))
        examples.append(Example(trial(person, is_high, n), 5.0 * np.arange(8), {"ppg": windows}))
    return examples


def only(name, size):
    return size * (np.array(NAMES) == name)


@pytest.mark.slow
def test_an_addition_that_tells_something_is_kept_and_most_others_are_not():
    examples = made_up(lambda _, high: only("pulse_amplitude", 2 * high), people=24)
    forests = [fit_all(examples, Plan(RECIPE, Shape(20, seed=seed)))[0] for seed in range(4)]
    assert all("pulse amplitude" in forest.additions for forest in forests)
    assert sum(len(forest.additions) - 1 for forest in forests) <= 2  # Of eight chances.
    assert min(forest.tuning.trust for forest in forests) > 0.5


@pytest.mark.parametrize(("name", "is_kept"), [("tonic_mean", True), ("tonic_mean_recent", False)])
def test_the_skins_baseline_stays_only_if_it_tells_something(name, is_kept):
    names, rng = RECIPE.inputs("eda"), np.random.default_rng(0)
    examples = []
    for example in made_up(lambda *_: 0):
        inputs = rng.normal(size=(8, len(names)))
        inputs[:, names.index(name)] += 2 * example.trial.arousal
        windows = replace(example.signals["ppg"], inputs=inputs)
        examples.append(replace(example, signals={"eda": windows}))
    (forest,) = fit_all(examples, PLAN)
    assert names.index(name) in forest.columns
    assert (names.index("tonic_mean") in forest.columns) == is_kept


def test_a_trials_first_windows_count_most_and_each_trial_the_same():
    examples = [
        Example(trial(0, high), ends_s, {"ppg": Windows(np.arange(len(ends_s)), ends_s, ends_s)})
        for high, ends_s in ((True, np.arange(900.0, 1500, 5)), (False, np.arange(20.0, 60, 5)))
    ]
    rows = rows_of(examples, "ppg", "arousal")
    long, short = rows.weights[rows.is_high], rows.weights[~rows.is_high]
    assert long[0] / long[-1] == pytest.approx(8, abs=0.01)
    assert long.sum() == pytest.approx(short.sum())


def test_the_papers_recipe_counts_a_trials_windows_alike():
    ends_s = np.arange(0.0, 600, 5)
    inputs = np.zeros((len(ends_s), len(NAMES)))
    inputs[ends_s < 60] = 1  # Only a high trial's first minute looks different.
    examples = [
        Example(trial(0, high), ends_s, {"ppg": Windows(np.arange(120), inputs * high, ends_s)})
        for high in (True, False)
    ]
    ours, papers = (
        fit_all(examples, replace(PLAN, recipe=recipe))[0].p_high(inputs[-1:])[0]
        for recipe in (RECIPE, RECIPES["paper"])
    )
    assert ours < 0.44 < papers


def test_a_forest_that_knows_nothing_gets_no_say_and_stays_near_even_odds():
    examples = made_up(lambda *_: 0)
    (forest,) = fit_all(examples, PLAN)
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
        [crossval.Run(examples, plan, "paper")], crossval.folds_of(examples)
    )
    fused = [outcome for outcome in found if outcome.source == FUSED]
    assert score(fused, "", len(fused)).auc < 0.7  # Folds by trial would score 1.


def test_a_written_bundle_says_what_was_fitted_and_scored():
    examples = made_up(lambda _, high: only("HRV_MeanNN_recent", high))
    (forest,) = fit_all(examples, PLAN)
    assert forest.tuning.slope != 1
    files = bundle_files([forest], "b", RECIPE, Config(), synthetic=True)[1]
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
    outcomes = [
        Outcome(trial(n % 6, bool(high)), "arousal", FUSED, high, p, 0.5)
        for n, (high, p) in enumerate(zip(is_high, p_high, strict=True))
    ]
    found = score([*outcomes, replace(outcomes[0], p_high=None)], "", labelled=40)
    assert found.auc == pytest.approx(roc_auc_score(is_high, p_high))
    assert found.balanced_accuracy == pytest.approx(balanced_accuracy_score(is_high, p_high > 0.5))
    assert found.auc_95[0] <= found.auc <= found.auc_95[1]
    assert (found.trials, found.trial_coverage, found.window_coverage) == (30, 0.75, 0.375)


def test_intervals_resample_people_and_not_trials():
    outcomes = [
        Outcome(trial(person, high), "arousal", FUSED, high, float(high == (person < 2)), 1)
        for person in range(4)
        for high in [True, False] * 50
    ]
    assert score(outcomes, "", 400).balanced_accuracy_95 == (0, 1)


def test_a_baseline_in_one_file_serves_trials_in_another(cohort):
    table = cohort.with_name("apart.csv")
    table.write_text(
        "person,recording,start_s,end_s,task,arousal,valence\n"
        "A,sim02.edf,0,30,first,high,\nA,sim01.edf,0,60,baseline,,\nA,sim02.edf,900,960,late,low,\n"
    )
    (example,) = collect(read_trials([table]), Config(), RECIPE)
    assert np.diff(example.ends_s).tolist() == [5, 5]
    assert (
        example.ends_s[0] > 540
    )  # After the other file, so that the clock control sees the order.
    assert example.signals["eeg"].at.tolist() == [0, 1, 2]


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
