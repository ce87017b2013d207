"""Fitting one random forest per signal and axis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from edge.affect.recipe import Recipe
from edge.affect.types import AXES, Axis
from edge.learn.examples import Example
from edge.signals.extract import FEATURES
from firmware_bridge.samples import SIGNALS, Floats, Signal


@dataclass(frozen=True, slots=True)
class Shape:
    trees: int = 100
    depth: int = 6
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Fitted:
    signal: Signal
    axis: Axis
    inputs: tuple[str, ...]
    model: RandomForestRegressor

    def p_high(self, windows: Floats) -> Floats:
        columns = [FEATURES[self.signal].index(name) for name in self.inputs]
        return np.asarray(self.model.predict(windows[:, columns]), dtype=np.float64)


def new_forest(shape: Shape, least_leaf: int = 1) -> RandomForestRegressor:
    """A classifier in all but name.

    On labels of 0 and 1, squared error splits as Gini impurity does and a leaf's mean is its
    share of high. m2cgen then writes one number a leaf where a classifier gets a list, which
    halves both the code and its running time.
    """
    return RandomForestRegressor(
        n_estimators=shape.trees,
        max_depth=shape.depth,
        max_features="sqrt",
        min_samples_leaf=least_leaf,
        random_state=shape.seed,
    )


def fit_all(examples: Sequence[Example], recipe: Recipe, shape: Shape) -> list[Fitted]:
    """A forest for each signal and axis that has windows of both levels."""
    fitted = (_fit(examples, signal, axis, recipe, shape) for axis in AXES for signal in SIGNALS)
    return [forest for forest in fitted if forest]


def _fit(
    examples: Sequence[Example], signal: Signal, axis: Axis, recipe: Recipe, shape: Shape
) -> Fitted | None:
    rows: list[Floats] = []
    labels: list[bool] = []
    weights: list[float] = []
    for example in examples:
        windows = [window[signal] for window in example.windows if signal in window]
        if (label := example.label(axis)) is not None and windows:
            rows += windows
            labels += [label] * len(windows)
            weights += [1 / len(windows)] * len(windows)  # A long trial is still one rating.
    if len(set(labels)) < 2:
        return None
    is_high, weight = np.array(labels), np.array(weights)
    for level in (is_high, ~is_high):  # Even odds must mean no evidence, or fusion is biased.
        weight[level] /= weight[level].sum()
    inputs = recipe.inputs(signal)
    columns = [FEATURES[signal].index(name) for name in inputs]
    # Overlapping windows are near copies, so a leaf of a few would describe a single moment.
    model = new_forest(shape, least_leaf=min(20, max(1, len(rows) // 50)))
    model.fit(np.array(rows)[:, columns], is_high.astype(float), weight / weight.mean())
    return Fitted(signal, axis, inputs, model)
