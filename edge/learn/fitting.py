"""Training: for each signal and axis, choose the features, fit a forest and calibrate it.

Every choice is made on labs that are held out in turn, or on people if one lab has the signal.
Scoring calls all of this inside its own folds, so no choice ever sees those who are scored.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import minimize

from edge.affect.recipe import Recipe
from edge.affect.references import CHANGE, MIDDLE
from edge.common.axes import AXES, Axis
from edge.learn import folds
from edge.learn.examples import Example
from edge.learn.forests import Fitted, Rows, Shape, Tuning, grow, log_odds, rows_of
from edge.learn.outcomes import Said, each_of, said_by
from edge.learn.pacing import paced
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Floats, Signal

_BASELINE, _PAPERS = "against the baseline", "the paper's features"

_INNER_FOLDS = 4
_LEAST_PEOPLE = 4  # With fewer, choosing would only follow noise.
_INNER_TREES = 24
_STEEPEST = 3.0
_LEAST_TRUST = 0.02
_UNVOUCHED_TRUST = 0.5
_WORTHWHILE_BITS = 0.002
_ADDITION_BITS = 0.02  # Two of the quick forests differ by about half of this by luck alone.


@dataclass(frozen=True, slots=True)
class Plan:
    recipe: Recipe
    shape: Shape
    sets_pace: bool = True
    """If not, the recipe's own serves, which is much quicker."""


class Trained(NamedTuple):
    forests: list[Fitted]
    recipe: Recipe
    """With the pace that was chosen."""


class _Tried(NamedTuple):
    bits: Floats
    """The loss in each lab."""
    tuning: Tuning
    shares: dict[Example, Floats]
    """What forests that had not seen them said of each example's windows."""


def fit_all(examples: Sequence[Example], plan: Plan, n_jobs: int = 1) -> Trained:
    jobs = (
        delayed(_fit_one)(examples, signal, axis, plan) for axis in AXES for signal in MODALITIES
    )
    # Threads keep the examples' identities, and trees grow without holding the interpreter.
    fitted = [found for found in Parallel(n_jobs, prefer="threads")(jobs) if found]
    said: Said = {}
    for forest, shares in fitted:
        opinions = {example: forest.tuning.p_high(its) for example, its in shares.items()}
        said |= said_by(forest, forest.signal, forest.axis, opinions)
    pace = paced(plan.recipe.pace, said) if said and plan.sets_pace else plan.recipe.pace
    return Trained([forest for forest, _ in fitted], plan.recipe.model_copy(update={"pace": pace}))


def _fit_one(
    examples: Sequence[Example], signal: Signal, axis: Axis, plan: Plan
) -> tuple[Fitted, dict[Example, Floats]] | None:
    """None unless the signal has windows of both levels."""
    having = [e for e in examples if signal in e.signals and e.label(axis) is not None]
    if (rows := rows_of(having, signal, axis)) is None:
        return None
    is_ours = plan.recipe.name == "default"
    kept, tuning = list(_additions(signal, axis)) if is_ours else [], Tuning()
    shares: dict[Example, Floats] = {}
    if is_ours and len({example.trial.person for example in having}) >= _LEAST_PEOPLE:
        # The bundle is meant for other labs, and none can vouch for an addition or for the score.
        is_unvouched = folds.by_lab(examples) and not folds.by_lab(having)
        offered = [] if is_unvouched and _directions(signal, axis) else kept
        kept, (_, tuning, shares) = _choose(having, signal, axis, plan, offered)
        if is_unvouched:
            tuning = tuning._replace(trust=round(tuning.trust * _UNVOUCHED_TRUST, 4))
    signs = _signs(plan.recipe, signal, axis, kept)
    lows, highs = np.quantile(rows.inputs[:, list(signs)], [0.005, 0.995], axis=0).tolist()
    ranges = tuple(zip(lows, highs, strict=True))
    model = grow(rows, signs, plan.shape)
    return Fitted(signal, axis, tuple(signs), model, ranges, tuning, tuple(kept)), shares


def _choose(
    examples: Sequence[Example], signal: Signal, axis: Axis, plan: Plan, offered: Sequence[str]
) -> tuple[list[str], _Tried]:
    """The additions that help in every lab, and how the forest did with them."""
    held_out = folds.by_lab(examples) or folds.by_person(examples, _INNER_FOLDS)
    splits = (fold.split(examples) for fold in held_out)
    inner = [(rows_of(others, signal, axis), scored) for others, scored in splits]
    quick = replace(plan.shape, trees=min(plan.shape.trees, _INNER_TREES))
    kept: list[str] = []
    best = _try(inner, signal, axis, _signs(plan.recipe, signal, axis, kept), quick)
    for name in offered:
        tried = _try(inner, signal, axis, _signs(plan.recipe, signal, axis, [*kept, name]), quick)
        if (tried.bits < best.bits - _ADDITION_BITS).all():
            kept, best = [*kept, name], tried
    return kept, best


def _directions(signal: Signal, axis: Axis) -> dict[str, int]:
    return dict(MODALITIES[signal].with_arousal) if axis == "arousal" else {}


def _additions(signal: Signal, axis: Axis) -> dict[str, tuple[str, ...]]:
    """Beyond the features of a known direction, or beyond the paper's if there are none."""
    modality, known = MODALITIES[signal], _directions(signal, axis)
    groups = {_PAPERS: modality.core_features} if known else {}
    groups |= modality.additions
    return {_BASELINE: ()} | {name: its for name, its in groups.items() if set(its) - set(known)}


def _signs(
    recipe: Recipe, signal: Signal, axis: Axis, additions: Collection[str]
) -> dict[int, int]:
    """The columns that a forest takes, each with the direction that it is held to."""
    inputs, core = recipe.inputs(signal), MODALITIES[signal].core_features
    if recipe.name == "paper":
        return {inputs.index(name): 0 for name in core}
    known, groups = _directions(signal, axis), _additions(signal, axis)
    first, added = [*(known or core)], [name for group in additions for name in groups[group]]
    drifting = MODALITIES[signal].drifting if known else ()
    taken = [(name, CHANGE if name in drifting else MIDDLE) for name in first]
    taken += [(name, MIDDLE) for name in added]
    taken += [(name, "") for name in first + added if _BASELINE in additions]
    return {
        inputs.index(name + suffix): known.get(name, 0)
        for name, suffix in taken
        if not name.endswith("_var")  # On a logarithmic scale it repeats the standard deviation.
    }


def _try(
    inner: Sequence[tuple[Rows | None, list[Example]]],
    signal: Signal,
    axis: Axis,
    signs: dict[int, int],
    shape: Shape,
) -> _Tried:
    """How much these columns tell about those held out, once calibrated on them (Platt 1999)."""
    shares: dict[Example, Floats] = {}
    for others, scored in inner:
        if others is None:
            shares |= {e: np.full(len(e.signals[signal].at), 0.5) for e in scored}
        else:
            forest = Fitted(signal, axis, tuple(signs), grow(others, signs, shape))
            shares |= each_of(forest, signal, scored)
    as_inputs = [
        replace(e, signals={signal: replace(e.signals[signal], inputs=its)})
        for e, its in shares.items()
    ]
    rows = rows_of(as_inputs, signal, axis)
    assert rows is not None
    odds, toward, weights = log_odds(rows.inputs), np.where(rows.is_high, 1, -1), rows.weights

    def losses(line: Floats) -> Floats:
        return np.asarray(np.logaddexp(0, -toward * (line[0] * odds + line[1])) / math.log(2))

    def cost(line: Floats) -> float:
        """With a standard normal prior on the slope, or a few lucky trials would make it steep."""
        prior_bits = line[0] ** 2 / (2 * math.log(2))
        return float(weights @ losses(line) + prior_bits / rows.trials)

    # A forest that does worse than chance is silenced, not inverted.
    line = minimize(cost, np.array([1.0, 0.0]), bounds=[(0, _STEEPEST), (-2, 2)]).x
    loss = float(weights @ losses(line))
    trust = max(_LEAST_TRUST, math.sqrt(max(0.0, 1 - loss)))
    # Quality counts only if the better windows were in fact the more telling ones.
    usual_quality = float(weights @ rows.quality)
    helps = (weights * rows.quality) @ losses(line) / usual_quality < loss - _WORTHWHILE_BITS
    slope, intercept = line.round(4).tolist()
    tuning = Tuning(slope, intercept, round(trust, 4), round(usual_quality, 4) if helps else None)
    by_lab = np.bincount(rows.labs, weights * losses(line)) / np.bincount(rows.labs, weights)
    return _Tried(by_lab, tuning, shares)
