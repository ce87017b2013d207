"""How well forests do on people whom they were not fitted to, trial by trial."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from edge.affect.fusion import WEIGHTS, Evidence, pool
from edge.affect.recipe import Recipe
from edge.affect.types import AXES, Axis
from edge.learn.examples import Example
from edge.learn.forests import Fitted, Shape, fit_all
from firmware_bridge.samples import SIGNALS

FOLDS = 5


@dataclass(frozen=True, slots=True)
class Score:
    axis: Axis
    source: str
    """A signal, or "fused"."""
    people: int
    trials: int
    balanced_accuracy: float
    auc: float


def cross_validate(examples: Sequence[Example], recipe: Recipe, shape: Shape) -> list[Score]:
    """Empty with fewer than two people."""
    people = sorted({example.trial.person for example in examples})
    folds = [set(people[k::FOLDS]) for k in range(min(FOLDS, len(people)))]
    results = Parallel(n_jobs=-1, prefer="threads")(
        delayed(_held_out)(examples, fold, recipe, shape) for fold in folds
    )
    found: dict[tuple[Axis, str], list[tuple[str, bool, float]]] = defaultdict(list)
    for result in results:
        for key, outcome in result:
            found[key].append(outcome)
    scores = []
    for axis in AXES:
        for source in (*SIGNALS, "fused"):
            outcomes = found[axis, source]
            labels, p_high = [o[1] for o in outcomes], np.array([o[2] for o in outcomes])
            if len(set(labels)) == 2:
                accuracy = balanced_accuracy_score(labels, p_high > 0.5)
                n_people = len({outcome[0] for outcome in outcomes})
                auc = roc_auc_score(labels, p_high)
                scores.append(Score(axis, source, n_people, len(labels), accuracy, auc))
    return scores


def _held_out(
    examples: Sequence[Example], fold: set[str], recipe: Recipe, shape: Shape
) -> list[tuple[tuple[Axis, str], tuple[str, bool, float]]]:
    forests = fit_all([e for e in examples if e.trial.person not in fold], recipe, shape)
    return [
        ((axis, source), (example.trial.person, label, p_high))
        for example in examples
        if example.trial.person in fold
        for axis in AXES
        if (label := example.label(axis)) is not None
        for source, p_high in _opinions(example, axis, forests).items()
    ]


def _opinions(example: Example, axis: Axis, forests: Sequence[Fitted]) -> dict[str, float]:
    """Each signal's mean probability over the trial, and those pooled as the daemon pools them."""
    opinions: dict[str, float] = {}
    for forest in forests:
        windows = [window[forest.signal] for window in example.windows if forest.signal in window]
        if forest.axis == axis and windows:
            opinions[forest.signal] = float(forest.p_high(np.array(windows)).mean())
    if opinions:
        opinions["fused"] = pool([Evidence(s, p, WEIGHTS[axis][s], 0) for s, p in opinions.items()])
    return opinions
