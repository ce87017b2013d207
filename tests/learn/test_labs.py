"""Labs left out, hops as published, and the results for a paper. The data is simulated."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from edge.affect.bundle import load_bundle, locate
from edge.common.errors import InputError
from edge.config.settings import Config
from edge.learn import controls, folds
from edge.learn.evaluation import _data_sets, _part
from edge.learn.examples import collect, is_scored
from edge.learn.fitting import fit_all
from edge.learn.hops import against_coverage, hop_score
from edge.learn.importance import averaged, importances
from edge.learn.methods import _scoring
from edge.learn.outcomes import FUSED, SIGNS, Outcome, models_in, models_of, outcomes
from edge.learn.paired import compare
from edge.learn.results import check_results
from edge.learn.tables import markdown
from edge.readers.playback import play
from edge.trials.labs import in_labs
from edge.trials.read import read_trial_recordings, read_trials
from tests.learn.test_fitting import PLAN, RECIPE, made_up, only, trial
from tests.live import affectd
from tests.support import at, engine_with, feed

HEADER = "person,recording,start_s,end_s,task,arousal,valence\n"


def in_folders(**people):
    return [replace(trial(p, True, lab=name), lab="") for name, its in people.items() for p in its]


def test_a_folder_is_a_lab_unless_it_has_no_people_of_its_own():
    assert [t.lab for t in in_labs(in_folders(a=[1, 2], b=[3, 4]), {})] == [*"aabb"]
    assert {t.lab for t in in_labs(in_folders(day1=[1, 2], day2=[1, 2]), {})} == {""}


def test_folders_of_one_name_are_different_labs():
    trials = in_folders(**{"oslo/data": [1, 2], "lima/data": [3, 4]})
    assert [t.lab for t in in_labs(trials, {})] == ["oslo/data"] * 2 + ["lima/data"] * 2


@pytest.mark.parametrize(
    ("labs", "names"),
    [
        ([], ["a/trials.csv", "b/trials.csv", "c/trials.csv"]),
        (["Oslo"], ["Oslo"]),
        (["Oslo", "Oslo", "Lima"], ["a/trials.csv in Oslo", "b/trials.csv in Oslo", "Lima"]),
    ],
)
def test_the_results_call_a_lab_by_the_name_that_it_was_given(labs, names):
    trials = in_folders(a=[1, 2], b=[3, 4], c=[5, 6])[: 2 * len(names)]
    named = dict(zip(sorted({t.table for t in trials}), labs, strict=False))
    example = made_up(lambda *_: 0, people=1)[0]
    assert [*_data_sets([replace(example, trial=t) for t in in_labs(trials, named)])] == names


def test_the_test_of_two_bundles_is_printed_and_is_in_the_methods():
    examples = made_up(lambda *_: 0, people=6)

    def method(is_right):
        labelled = ((example.trial, example.label("arousal")) for example in examples)
        return [Outcome(t, "arousal", FUSED, high, high == is_right, 1) for t, high in labelled]

    rows = {("arousal", "mine", FUSED): method(True), ("arousal", "bundle b", FUSED): method(False)}
    parts = [_part("Oslo", examples, rows)]
    result = "6 people, the AUC for arousal averaged 1.00 (mine) against 0.00 (bundle b), p = 0.031"
    assert result in markdown(parts)
    assert result in " ".join(_scoring(parts, None))
    assert "bundle b flatter it if it was trained on" in markdown(parts)


def test_named_labs_may_call_their_people_the_same():
    named = {Path("a/trials.csv"): "Oslo", Path("b/trials.csv"): "Lima"}
    assert [t.person for t in in_labs(in_folders(a=[1], b=[1]), named)] == ["Oslo/P1", "Lima/P1"]
    with pytest.raises(InputError, match="2 tables or sessions, and 1 labs"):
        read_trials([*named], ["Oslo"])


def test_a_person_in_two_labs_is_not_trained_on_when_either_is_scored():
    examples = made_up(lambda *_: 0, people=4, trials=1, labs="ab")
    examples.append(replace(examples[0], trial=replace(examples[0].trial, lab="b")))
    others, scored = folds.by_lab(examples)[0].split(examples)
    assert [e.trial.person for e in others] == ["P1", "P3"]
    assert [(e.trial.person, e.trial.lab) for e in scored] == [("P0", "a"), ("P2", "a")]


def test_hops_are_counted_by_the_level_that_was_shown():
    def outcome(person, is_high, *hops):
        return Outcome(trial(person, is_high), "arousal", FUSED, is_high, 0.5, 1, np.array(hops))

    found = [
        outcome(0, True, (0.9, 1), (0.55, 0), (0.3, -1), (np.nan, 0)),
        outcome(1, False, (0.7, 1), (0.2, -1), (0.2, -1), (0.2, -1)),
    ]
    score = hop_score(found, found[:1], "")
    assert (score.answered, score.accuracy, score.worst_person_accuracy) == (0.75, 4 / 6, 0.5)
    assert (score.high_when_high, score.high_when_low, score.low_when_low) == (0.25, 0.25, 0.75)
    assert score.auc == pytest.approx(10 / 12)
    assert {its[0]: its[1:] for its in against_coverage(found)}[0.75] == (0.5, 1)


def test_the_scored_hops_are_those_that_the_engine_publishes(cohort):
    table = cohort.with_name("one.csv")
    table.write_text(HEADER + "A,sim01.edf,0,120,baseline,,\nA,sim01.edf,150,530,x,high,\n")
    trials, starter = read_trials([table]), load_bundle(locate("starter"))
    examples = collect(trials, Config(), starter.recipe)
    assert [(e.trial.start_s, e.trial.arousal, is_scored(e.trial)) for e in examples] == [
        (150, True, True),
        (60, False, False),
    ]
    *_, scored = outcomes(examples[:1], models_in(starter), "default", starter.recipe.pace)
    events = play(read_trial_recordings(trials[0])[0], [at(0, "baseline")])
    affects = feed(engine_with(starter, baseline={"seconds": 60}), events).on("affect")
    shown = [SIGNS[its["arousal"]["level"]] for its in affects if 170 <= its["end_s"] <= 530]
    assert scored.hops[:, 1].tolist() == shown
    assert len(set(shown)) > 1


def test_the_rival_is_high_when_the_heart_is_faster_than_its_baseline():
    examples = made_up(lambda _, high: only("HRV_MeanNN", 5 - 10 * high), people=1)
    found = list(controls.rivals(examples, RECIPE))
    assert {outcome.source for outcome in found} == {"heart rate above baseline"}
    assert [outcome.p_high > 0.5 for outcome in found] == [False, True] * 3


def test_the_input_that_tells_is_the_important_one():
    examples = made_up(lambda _, high: only("HRV_SDNN", 3 * high), people=3)
    models = models_of(fit_all(examples, PLAN).forests)
    first, second, *_ = averaged(importances(examples, models, RECIPE))
    assert (first.input, first.auc_lost > 0.2, second.auc_lost < 0.05) == ("HRV_SDNN", True, True)


def test_the_paired_test_counts_people():
    def method(right):
        return [
            Outcome(trial(p, high, n), "arousal", FUSED, high, float(high == (p < right)), 1)
            for p in range(8)
            for n, high in enumerate([True, False] * 9)
        ]

    auc, _ = compare(("a", "b"), method(8), method(2))
    assert (auc.people, auc.first_mean, auc.second_mean, auc.p) == (8, 1, 0.25, 2 / 2**6)


def test_results_replace_nothing_but_results(tmp_path):
    (tmp_path / "scores.csv").touch()
    with pytest.raises(InputError, match="holds other files"):
        check_results(tmp_path)
    (tmp_path / "evaluation.html").touch()
    check_results(tmp_path)


@pytest.mark.slow
def test_two_labs_are_each_scored_unseen_and_saved_for_a_paper(cohort, tmp_path):
    rows = [row for row in cohort.read_text().splitlines(True) if ",mood" in row or "base" in row]
    tables = [cohort.with_name(f"lab{n}.csv") for n in (1, 2)]
    for n, table in enumerate(tables, start=1):
        own = (row.replace(f"sim0{n},", "=A,").rpartition(",")[0] + ",\n" for row in rows)
        table.write_text(HEADER + "".join(row for row in own if row.startswith("=A")))
    flags = "--lab", "=x", "--lab", "y", "--against", "starter", "--trees", 5, "--json"
    result = affectd("evaluate", *tables, *flags, "--html", tmp_path / "e.html")
    assert result.returncode == 0, result.stderr
    first, second = json.loads(result.stdout)
    assert (first["data"], second["data"]) == ("=x", "y")
    assert first["hops"][0]["method"] == "default recipe, lab left out"
    assert first["hops"][0]["accuracy"] > 0.8
    assert {"bundle starter", "rival"} < {row["method"] for row in first["scores"]}

    def table_of(name):
        with (tmp_path / "e-results" / name).open() as file:
            rows = csv.DictReader(file)
            return [
                r
                for r in rows
                if r["source"] == FUSED and r["method"].endswith("t recipe, lab left out")
            ]

    assert (tmp_path / "e-results").stat().st_mode & 0o077 == 0
    predictions = table_of("predictions.csv")
    assert [row["person"] for row in predictions] == ["'=x/=A"] * 9 + ["y/=A"] * 9
    right = sum((float(row["p_high"]) > 0.5) == (row["label"] == "high") for row in predictions)
    by_trial = [row for row in table_of("confusion.csv") if row["unit"] == "trial"]
    assert sum(int(row[f"called_{row['label']}"]) for row in by_trial) == right >= 16
    methods = (tmp_path / "e-results" / "methods.md").read_text()
    assert all(text in methods for text in ("each lab left out", "HRV_MeanNN_middle", "5 trees"))
    assert "Hops as published" in (tmp_path / "e-results" / "figure-2-arousal.svg").read_text()
