"""Training: for each signal and axis, choose the features, fit a forest and calibrate it.

Every choice is made by folds over the people who are being trained on. Scoring calls all of this
inside its own folds, so no choice ever sees the people who are scored.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import minimize

from edge.affect.recipe import Recipe
from edge.common.axes import AXES, Axis
from edge.learn.examples import Example, folds_by_person
from edge.learn.forests import Fitted, Rows, Shape, Tuning, grow, log_odds, rows_of
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Floats, Signal

_SUFFIXES = {"against the last minute": "_latest", "against the recent past": "_recent"}
_VIEWS: dict[str, tuple[str, ...]] = dict.fromkeys(_SUFFIXES, ())
# For a signal that drifts, this view can tell the time, so it has to be worth this much to stay.
_BASELINE, _BASELINE_BITS = "against the baseline", 0.02
ADDITIONS: dict[Signal, dict[str, tuple[str, ...]]] = {
    name: {**({_BASELINE: ()} if its.drifts else {}), **its.additions, **_VIEWS}
    for name, its in MODALITIES.items()
}
TUNINGS = {
    "calibrated probabilities": ("slope", "intercept"),
    "weight by trust": ("trust",),
    "weight by quality": ("usual_quality",),
}

_INNER_FOLDS = 4
_LEAST_PEOPLE = 4  # With fewer, choosing would only follow noise.
_INNER_TREES = 24
_INNER_WINDOWS_A_TRIAL = 24
_STEEPEST = 3.0
_LEAST_TRUST = 0.02
_WORTHWHILE_BITS = 0.002
_ADDITION_BITS = 0.01  # Two of the quick forests differ by about this much by luck alone.


@dataclass(frozen=True, slots=True)
class Plan:
    recipe: Recipe
    shape: Shape
    without: Collection[str] = ()
    """Names of additions and tunings to do without, for ablations."""


class _Tried(NamedTuple):
    loss: float
    tuning: Tuning


def fit_all(examples: Sequence[Example], plan: Plan, n_jobs: int = 1) -> list[Fitted]:
    jobs = (
        delayed(fit_one)(examples, signal, axis, plan) for axis in AXES for signal in MODALITIES
    )
    return [forest for forest in Parallel(n_jobs)(jobs) if forest]


def fit_one(examples: Sequence[Example], signal: Signal, axis: Axis, plan: Plan) -> Fitted | None:
    """None unless the signal has windows of both levels."""
    is_ours = plan.recipe.name == "default"
    rows = rows_of(examples, signal, axis, favours_early=is_ours)
    few = rows_of(examples, signal, axis, _INNER_WINDOWS_A_TRIAL)
    if rows is None or few is None:
        return None
    offered = ADDITIONS[signal] if is_ours else {}
    kept = [name for name in offered if name not in plan.without]
    best = _Tried(0.0, Tuning())
    if offered and len(set(few.people)) >= _LEAST_PEOPLE:
        quick = replace(plan.shape, trees=min(plan.shape.trees, _INNER_TREES))
        best = _try(few, columns_of(plan.recipe, signal, kept), quick)
        for addition in list(kept):  # An addition stays only if leaving it out does clear harm.
            fewer = [name for name in kept if name != addition]
            tried = _try(few, columns_of(plan.recipe, signal, fewer), quick)
            worth_bits = _BASELINE_BITS if addition == _BASELINE else _ADDITION_BITS
            if tried.loss <= best.loss + worth_bits:
                best, kept = tried, fewer
    tuning = best.tuning._replace(
        **{key: Tuning._field_defaults[key] for n in plan.without for key in TUNINGS.get(n, ())}
    )
    columns = columns_of(plan.recipe, signal, kept)
    lows, highs = np.quantile(rows.inputs[:, columns], [0.005, 0.995], axis=0).tolist()
    ranges = tuple(zip(lows, highs, strict=True))
    model = grow(rows, columns, plan.shape)
    return Fitted(signal, axis, columns, model, ranges, tuning, tuple(kept))


def columns_of(recipe: Recipe, signal: Signal, additions: Collection[str]) -> tuple[int, ...]:
    names = [
        *MODALITIES[signal].core_features,
        *(n for group in additions for n in ADDITIONS[signal][group]),
    ]
    if recipe.uses_baseline:  # On a logarithmic scale a variance repeats its standard deviation.
        names = [name for name in names if not name.endswith("_var")]
    suffixes = [suffix for view, suffix in _SUFFIXES.items() if view in additions]
    if _BASELINE in additions or _BASELINE not in ADDITIONS[signal] or not suffixes:
        suffixes.insert(0, "")
    return tuple(recipe.inputs(signal).index(name + end) for end in suffixes for name in names)


def _try(rows: Rows, columns: Sequence[int], shape: Shape) -> _Tried:
    """How much these columns tell about people held out, once calibrated on them (Platt 1999)."""
    shares = np.full(len(rows.inputs), 0.5)
    for fold in folds_by_person(rows.people.tolist(), _INNER_FOLDS):
        held_out = np.isin(rows.people, list(fold))
        if (others := rows.where(~held_out)).has_both_levels:
            forest = grow(others, columns, shape)
            shares[held_out] = forest.predict(rows.inputs[held_out][:, columns])
    odds, signs, weights = log_odds(shares), np.where(rows.is_high, 1, -1), rows.balanced_weights

    def losses(line: Floats) -> Floats:
        return np.asarray(np.logaddexp(0, -signs * (line[0] * odds + line[1])) / math.log(2))

    def cost(line: Floats) -> float:
        """With a standard normal prior on the slope, or a few lucky trials would make it steep."""
        prior_bits = line[0] ** 2 / (2 * math.log(2))
        return float(weights @ losses(line) + prior_bits / rows.weights.sum())

    # A forest that does worse than chance is silenced, not inverted.
    line = minimize(cost, np.array([1.0, 0.0]), bounds=[(0, _STEEPEST), (-2, 2)]).x
    loss = float(weights @ losses(line))
    trust = max(_LEAST_TRUST, math.sqrt(max(0.0, 1 - loss)))
    # Quality counts only if the better windows were in fact the more telling ones.
    usual_quality = float(weights @ rows.quality)
    helps = (weights * rows.quality) @ losses(line) / usual_quality < loss - _WORTHWHILE_BITS
    slope, intercept = line.round(4).tolist()
    tuning = Tuning(slope, intercept, round(trust, 4), round(usual_quality, 4) if helps else None)
    return _Tried(loss, tuning)
