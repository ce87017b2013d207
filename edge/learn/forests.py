"""One random forest, and the rows that it is fitted to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.ensemble import RandomForestRegressor

from edge.affect.opinion import SUREST, trust_at
from edge.common.axes import Axis
from edge.learn.examples import Example
from firmware_bridge.stream import Floats, Signal

# Overlapping windows are near copies: more of them add time and no knowledge, and a leaf of a
# few would describe a single moment.
_MOST_ROWS_A_TREE = 2000
_LEAST_LEAF_SHARE = 0.01
# A trial's first window counts this much more than a late one, and the extra fades. Otherwise the
# few windows that show a state beginning are outvoted by the many that show it settled.
_EARLY_EXTRA, _EARLY_FADES_S = 7.0, 60.0


@dataclass(frozen=True, slots=True)
class Shape:
    trees: int = 100
    depth: int = 6
    seed: int = 0


class Rows(NamedTuple):
    inputs: Floats
    is_high: NDArray[np.bool_]
    weights: Floats
    """Each trial counts the same: a long one is still one rating."""
    people: NDArray[np.str_]
    quality: Floats

    def where(self, kept: NDArray[np.bool_]) -> "Rows":
        return Rows._make(column[kept] for column in self)

    @property
    def has_both_levels(self) -> bool:
        return bool(self.is_high.any() and not self.is_high.all())

    @property
    def balanced_weights(self) -> Floats:
        """Even odds must mean no evidence, or the fusion is biased."""
        high = self.weights[self.is_high].sum()
        of_level: Floats = np.where(self.is_high, high, self.weights.sum() - high)
        return self.weights / of_level / 2


def rows_of(
    examples: Sequence[Example],
    signal: Signal,
    axis: Axis,
    most_a_trial: int | None = None,
    *,
    favours_early: bool = True,
) -> Rows | None:
    """None unless both levels occur."""
    parts = []
    for example in examples:
        if example.label(axis) is not None and signal in example.signals:
            windows = example.signals[signal]
            some = slice(None, None, math.ceil(len(windows.at) / (most_a_trial or len(windows.at))))
            into_s = example.ends_s[windows.at[some]] - example.ends_s[0]
            weights = 1 + favours_early * _EARLY_EXTRA * np.exp(-into_s / _EARLY_FADES_S)
            parts.append(
                Rows(
                    windows.inputs[some],
                    np.full(len(weights), example.label(axis)),
                    weights / weights.sum(),
                    np.full(len(weights), example.trial.person),
                    windows.quality[some],
                )
            )
    rows = Rows(*map(np.concatenate, zip(*parts, strict=True))) if parts else None
    return rows if rows and rows.has_both_levels else None


def new_forest(shape: Shape) -> RandomForestRegressor:
    """A classifier in all but name.

    On labels of 0 and 1, squared error splits as Gini impurity does and a leaf's mean is its
    share of high. m2cgen then writes one number a leaf where a classifier gets a list, which
    halves both the code and its running time.
    """
    return RandomForestRegressor(
        shape.trees, max_depth=shape.depth, max_features="sqrt", random_state=shape.seed
    )


def grow(rows: Rows, columns: Sequence[int], shape: Shape) -> RandomForestRegressor:
    drawn = min(len(rows.inputs), _MOST_ROWS_A_TREE)
    forest = new_forest(shape).set_params(
        max_samples=drawn, min_samples_leaf=max(1, round(_LEAST_LEAF_SHARE * drawn))
    )
    weights = rows.balanced_weights * len(rows.inputs)
    return forest.fit(rows.inputs[:, columns], rows.is_high.astype(float), weights)


def log_odds(shares: Floats) -> Floats:
    return np.asarray(logit(shares.clip(1 - SUREST, SUREST)))


class Tuning(NamedTuple):
    """What people held out showed about a forest. The manifest describes each field."""

    slope: float = 1.0
    intercept: float = 0.0
    trust: float = 1.0
    usual_quality: float | None = None


@dataclass(frozen=True, slots=True)
class Fitted:
    signal: Signal
    axis: Axis
    columns: tuple[int, ...]
    """Into the recipe's inputs."""
    model: RandomForestRegressor
    ranges: tuple[tuple[float, float], ...] = ()
    tuning: Tuning = field(default_factory=Tuning)
    additions: tuple[str, ...] = ()
    """The groups of features that it takes beyond the paper's."""

    def p_high(self, inputs: Floats) -> Floats:
        shares: Floats = self.model.predict(inputs[:, self.columns])
        slope, intercept, _, _ = self.tuning
        if (slope, intercept) == (1, 0):
            return shares
        return np.asarray(expit(slope * log_odds(shares) + intercept))

    def trust(self, quality: float) -> float:
        return trust_at(self.tuning.trust, self.tuning.usual_quality, quality)
