"""A person's own model of one axis, and the test of whether it knows anything.

A dozen trials cannot support a forest, so each signal gets a ridge regression on the trials' mean
inputs. Its output is linear in the labels, which also lets the whole leave-one-out procedure be
repeated for thousands of shuffles in a moment, even on a Pi.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.affect.rated import RatedTrial
from edge.common.axes import Axis
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Floats, Signal

_RIDGE_PER_INPUT = 1.0
_LOG_ODDS_AT_A_LEVEL = 2.0  # 88% for the mean of the person's high trials.

Levels = NDArray[np.bool_]


class Tested(NamedTuple):
    """By leaving out each trial."""

    balanced_accuracy: float
    accuracy: float
    p_value: float


def probability(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _lines(inputs: Floats, is_high: Levels) -> tuple[Floats, Floats]:
    """Weights and intercepts of log-odds, for each column of `is_high`; zero if a level is rare."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    spread = np.where(spread > 1e-9, spread, np.inf)
    scaled = (inputs - mean) / spread
    highs = is_high.sum(axis=0)
    is_sound = np.minimum(highs, len(is_high) - highs) >= 2
    # A product with this is the mean of the high trials less that of the low ones.
    contrast = np.where(is_high, 1 / highs.clip(1), -1 / (len(is_high) - highs).clip(1))
    gram = scaled @ scaled.T
    # The ridge keeps this far from singular, and with hundreds of columns solving is slower.
    dual = np.linalg.inv(gram + _RIDGE_PER_INPUT * inputs.shape[1] * np.eye(len(gram))) @ contrast
    fitted = gram @ dual
    gap, middle = (contrast * fitted).sum(axis=0), (abs(contrast) * fitted).sum(axis=0) / 2
    gain = np.where(is_sound & (gap > 1e-12), 2 * _LOG_ODDS_AT_A_LEVEL / gap.clip(1e-12), 0.0)
    weights = (scaled.T @ dual) * gain / spread[:, None]
    return weights, -middle * gain - mean @ weights


def _left_out(trials: Sequence[RatedTrial], axis: Axis, is_high: Levels) -> Floats:
    """Each trial's fused lean towards high, from models fitted to the others."""
    lean = np.zeros(is_high.shape)
    for signal in MODALITIES:
        having = [n for n, trial in enumerate(trials) if signal in trial.inputs]
        for left in having if len(having) > 4 else ():
            others = [n for n in having if n != left]
            inputs = np.array([trials[n].inputs[signal] for n in others])
            weights, intercepts = _lines(inputs, is_high[others])
            p_high = probability(np.array(trials[left].inputs[signal]) @ weights + intercepts)
            lean[left] += MODALITIES[signal].weights[axis] * (p_high - 0.5)
    return lean


def balanced(leans: Floats, is_high: Levels) -> tuple[Floats, Floats]:
    """The balanced accuracy and the accuracy of each column."""
    right, highs = (1 + np.sign(leans) * np.where(is_high, 1, -1)) / 2, is_high.sum(axis=0)
    weights = np.where(is_high, 1 / highs, 1 / (len(is_high) - highs)) / 2
    return (right * weights).sum(axis=0), right.mean(axis=0)


def tested(trials: Sequence[RatedTrial], axis: Axis, shuffles: int) -> Tested:
    """`trials` all have a label on this axis, and both levels occur."""
    labels = np.array([trial.is_high[axis] for trial in trials], dtype=bool)
    dealt = np.random.default_rng(0).permuted(np.tile(labels, (shuffles, 1)), axis=1)
    is_high = np.vstack([labels, dealt]).T  # The first column is the true one.
    scores, accuracies = balanced(_left_out(trials, axis, is_high), is_high)
    p_value = float(np.mean(scores >= scores[0] - 1e-9))
    return Tested(float(scores[0]), float(accuracies[0]), p_value)


def line_of(
    trials: Sequence[RatedTrial], signal: Signal, axis: Axis
) -> tuple[Floats, float] | None:
    """The weights and intercept of a signal's log-odds, if it has enough trials for any."""
    having = [trial for trial in trials if signal in trial.inputs]
    if len(having) < 4:
        return None
    inputs = np.array([trial.inputs[signal] for trial in having])
    weights, intercepts = _lines(inputs, np.array([[trial.is_high[axis]] for trial in having]))
    return (weights[:, 0], intercepts[0]) if weights.any() else None
