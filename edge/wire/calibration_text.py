"""A calibration's result in words, for the operator and for the bundle's card."""

from edge.common.axes import Axis
from edge.wire.messages import AxisCalibration


def describe(axis: Axis, result: AxisCalibration) -> str:
    verdict = "not used" if not result["used"] else "used anyway" if result["problem"] else "used"
    text = f"{axis.capitalize()}: {verdict}. {result['problem'] or ''}".strip()
    if result["p_value"] is not None:
        text += (
            f" Leaving out each of {result['high_trials'] + result['low_trials']} trials: balanced "
            f"accuracy {result['balanced_accuracy']:.0%} (chance 50%, "
            f"p = {result['p_value']:.3f}); "
            f"{result['accuracy']:.0%} right, against {result['usual_rating_accuracy']:.0%} for "
            "always guessing the usual rating."
        )
    return text
