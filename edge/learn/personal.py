"""Fitting a person's own bundle. The daemon runs this in a child: JSON in, JSON out.

A dozen trials cannot support a forest, so each signal gets a ridge regression on the trials' mean
inputs. Its output is linear in the ratings, which also lets the whole leave-one-out procedure be
repeated for thousands of shuffles in a moment, even on a Pi.
"""

import hashlib
import json
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LinearRegression

from edge.affect import manifest as layout
from edge.affect.manifest import ForestEntry, Manifest
from edge.affect.rated import RatedTrial
from edge.common.axes import AXES, Axis
from edge.learn.transpile import transpile
from edge.modalities.table import MODALITIES
from edge.wire.calibration_text import describe
from edge.wire.messages import AxisCalibration, Calibration
from firmware_bridge.stream import Floats, Signal

LEAST_OF_A_LEVEL = 3
MOST_P_VALUE = 0.05
_SHUFFLES = 1999
_RIDGE_PER_INPUT = 1.0
_LOG_ODDS_AT_A_LEVEL = 2.0  # 88% for the mean of the person's high trials.

Levels = NDArray[np.bool_]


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
    dual = np.linalg.solve(gram + _RIDGE_PER_INPUT * inputs.shape[1] * np.eye(len(gram)), contrast)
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
            p_high = expit(np.array(trials[left].inputs[signal]) @ weights + intercepts)
            lean[left] += MODALITIES[signal].weights[axis] * (p_high - 0.5)
    return lean


def judge(trials: Sequence[RatedTrial], axis: Axis, *, force: bool) -> AxisCalibration:
    """`trials` all have a rating on this axis."""
    rated = np.array([trial.is_high[axis] for trial in trials], dtype=bool)
    highs, lows = int(rated.sum()), int((~rated).sum())
    result = AxisCalibration(
        used=False,
        problem=(
            f"It needs {LEAST_OF_A_LEVEL} trials rated above 3 and {LEAST_OF_A_LEVEL} rated 3 or "
            f"less, each with a whole window of usable signal; there are {highs} and {lows}."
        ),
        high_trials=highs,
        low_trials=lows,
        balanced_accuracy=None,
        accuracy=None,
        usual_rating_accuracy=None,
        p_value=None,
    )
    if min(highs, lows) < LEAST_OF_A_LEVEL:
        return result
    dealt = np.random.default_rng(0).permuted(np.tile(rated, (_SHUFFLES, 1)), axis=1)
    is_high = np.vstack([rated, dealt]).T  # The first column is the true one.
    right = (1 + np.sign(_left_out(trials, axis, is_high)) * np.where(is_high, 1, -1)) / 2
    balanced = (right * np.where(is_high, 1 / highs, 1 / lows)).sum(axis=0) / 2
    p_value = float(np.mean(balanced >= balanced[0] - 1e-9))
    beats_chance = p_value <= MOST_P_VALUE
    result["used"] = beats_chance or force
    result["problem"] = None if beats_chance else "Shuffled ratings score as well too often."
    result["balanced_accuracy"] = round(float(balanced[0]), 4)
    result["accuracy"] = round(float(right[:, 0].mean()), 4)
    result["usual_rating_accuracy"] = round(max(highs, lows) / len(rated), 4)
    result["p_value"] = p_value
    return result


def _source(trials: Sequence[RatedTrial], signal: Signal, axis: Axis) -> str | None:
    having = [trial for trial in trials if signal in trial.inputs]
    if len(having) < 4:
        return None
    inputs = np.array([trial.inputs[signal] for trial in having])
    weights, intercepts = _lines(inputs, np.array([[trial.is_high[axis]] for trial in having]))
    model = LinearRegression()
    model.coef_, model.intercept_ = weights[:, 0], intercepts[0]
    return transpile(model).decode() if weights.any() else None


def calibrate(
    bundle_id: str, base: Manifest, trials: Sequence[RatedTrial], *, force: bool
) -> tuple[Calibration, dict[str, str]]:
    """The report, and the files to lay over the base bundle's; none if no axis is used."""
    files: dict[str, str] = {}
    results: dict[Axis, AxisCalibration] = {}
    entries = list(base.forests)
    for axis in AXES:
        rated = [trial for trial in trials if axis in trial.is_high]
        results[axis] = judge(rated, axis, force=force)
        for signal in MODALITIES if results[axis]["used"] else ():
            if source := _source(rated, signal, axis):
                name = f"{signal}_{axis}_personal.py"
                files[name] = source
                entries = [entry for entry in entries if entry.file != name]
                entries.append(
                    ForestEntry(
                        signal=signal,
                        axis=axis,
                        file=name,
                        sha256=hashlib.sha256(source.encode()).hexdigest(),
                        inputs=base.recipe.inputs(signal),
                        output="log_odds",
                    )
                )
    report = Calibration(
        arousal=results["arousal"],
        valence=results["valence"],
        bundle=bundle_id if files else None,
        saved=False,
    )
    if files:
        manifest = base.model_copy(update={"id": bundle_id, "forests": tuple(entries)})
        files[layout.FILE_NAME] = manifest.model_dump_json(indent=1) + "\n"
        files[layout.CARD_NAME] = (
            f"# {bundle_id}\n\nOne person's calibration, blended half and half with the bundle "
            f"`{base.id}` where that has a forest. Its card gives the credit for those.\n\n"
            + "".join(f"- {describe(axis, results[axis])}\n" for axis in AXES)
        )
    return report, files


if __name__ == "__main__":
    order: dict[str, Any] = json.load(sys.stdin)
    given = [RatedTrial(**trial) for trial in order["trials"]]
    base_manifest = Manifest.model_validate_json(order["base"])
    json.dump(calibrate(order["id"], base_manifest, given, force=order["force"]), sys.stdout)
