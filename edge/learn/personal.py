"""Fitting a person's own bundle. The daemon runs this in a child: JSON in, JSON out."""

import hashlib
import json
import sys
from collections.abc import Sequence
from typing import Any

from sklearn.linear_model import LinearRegression

from edge.affect import manifest as layout
from edge.affect import ridge
from edge.affect.manifest import ForestEntry, Manifest
from edge.affect.rated import RatedTrial
from edge.common.axes import AXES, Axis
from edge.learn.transpile import transpile
from edge.modalities.table import MODALITIES
from edge.wire.calibration_text import describe
from edge.wire.messages import AxisCalibration, Calibration
from firmware_bridge.stream import Signal

LEAST_OF_A_LEVEL = 3
MOST_P_VALUE = 0.05
_SHUFFLES = 1999


def judge(trials: Sequence[RatedTrial], axis: Axis, *, force: bool) -> AxisCalibration:
    """`trials` all have a rating on this axis."""
    highs = sum(trial.is_high[axis] for trial in trials)
    lows = len(trials) - highs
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
    balanced_accuracy, accuracy, p_value = ridge.tested(trials, axis, _SHUFFLES)
    beats_chance = p_value <= MOST_P_VALUE
    result["used"] = beats_chance or force
    result["problem"] = None if beats_chance else "Shuffled ratings score as well too often."
    result["balanced_accuracy"] = round(balanced_accuracy, 4)
    result["accuracy"] = round(accuracy, 4)
    result["usual_rating_accuracy"] = round(max(highs, lows) / len(trials), 4)
    result["p_value"] = p_value
    return result


def _source(trials: Sequence[RatedTrial], signal: Signal, axis: Axis) -> str | None:
    if (line := ridge.line_of(trials, signal, axis)) is None:
        return None
    model = LinearRegression()
    model.coef_, model.intercept_ = line
    return transpile(model).decode()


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
        own = {"format_version": layout.FORMAT_VERSION, "id": bundle_id, "forests": tuple(entries)}
        manifest = base.model_copy(update=own)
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
