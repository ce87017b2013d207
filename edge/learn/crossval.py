"""Outcomes for people held out, and for the controls that show what a score is worth."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from edge.common.axes import AXES, Profile
from edge.common.progress import progress
from edge.learn.examples import Example, Windows, folds_by_person
from edge.learn.fitting import Plan, fit_all
from edge.learn.forests import Shape, grow, rows_of
from edge.learn.outcomes import Outcome, models_of, outcomes

FOLDS = 5
MAJORITY, SHUFFLED, ELAPSED = "majority class", "shuffled labels", "elapsed time"


class Run(NamedTuple):
    examples: Sequence[Example]
    plan: Plan
    profile: Profile


def held_out(runs: Sequence[Run], folds: Sequence[set[str]]) -> list[list[Outcome]]:
    """For each run, each person's outcomes from a whole training that did not see them."""
    jobs = [delayed(_fold)(run, fold) for run in runs for fold in folds]
    results = Parallel(n_jobs=-1, return_as="generator")(jobs)
    found: list[list[Outcome]] = [[] for _ in runs]
    for n, result in enumerate(progress(results, len(jobs), "Folds by person")):
        found[n // len(folds)] += result
    return found


def folds_of(examples: Sequence[Example]) -> list[set[str]]:
    return folds_by_person([example.trial.person for example in examples], FOLDS)


def _split(examples: Sequence[Example], fold: set[str]) -> tuple[list[Example], list[Example]]:
    return (
        [example for example in examples if example.trial.person not in fold],
        [example for example in examples if example.trial.person in fold],
    )


def _fold(run: Run, fold: set[str]) -> list[Outcome]:
    others, scored = _split(run.examples, fold)
    return outcomes(scored, models_of(fit_all(others, run.plan)), run.profile, run.plan.recipe.pace)


def shuffled(examples: Sequence[Example], seed: int) -> list[Example]:
    """Each person's labels, dealt at random among their own trials."""
    rng, by_person = np.random.default_rng(seed), defaultdict(list)
    for example in examples:
        by_person[example.trial.person].append(example)
    dealt = []
    for own in by_person.values():
        for example, other in zip(own, rng.permutation(len(own)), strict=True):
            labels = own[other].trial
            trial = replace(example.trial, arousal=labels.arousal, valence=labels.valence)
            dealt.append(replace(example, trial=trial))
    return dealt


def blind_controls(examples: Sequence[Example], folds: Sequence[set[str]]) -> list[Outcome]:
    """Two that see no signal: the others' more common level, and a forest over the clock."""
    clocks = [
        replace(
            e, signals={ELAPSED: Windows(np.arange(len(e.ends_s)), e.ends_s[:, None], e.ends_s)}
        )
        for e in examples
    ]
    found = []
    for fold in folds:
        others, scored = _split(clocks, fold)
        for axis in AXES:
            if (rows := rows_of(others, ELAPSED, axis, favours_early=False)) is None:
                continue
            counts = Counter(example.label(axis) for example in others)
            usual, forest = float(counts[True] > counts[False]), grow(rows, [0], Shape(trees=20))
            for example in scored:
                if (is_high := example.label(axis)) is not None:
                    by_clock = forest.predict(example.signals[ELAPSED].inputs).mean()
                    found.append(Outcome(example.trial, axis, MAJORITY, is_high, usual, 1.0))
                    found.append(Outcome(example.trial, axis, ELAPSED, is_high, by_clock, 1.0))
    return found
