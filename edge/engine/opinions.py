"""What a bundle's forests make of a hop."""

from dataclasses import dataclass

from edge.affect.bundle import Bundle
from edge.affect.evidence import Evidence
from edge.common.axes import AXES, Axis, Doubt
from edge.engine.sensing import Hop
from firmware_bridge.stream import Signal


@dataclass(frozen=True, slots=True)
class Opinions:
    evidence: dict[Axis, list[Evidence]]
    doubts: dict[Axis, Doubt]
    """Why an axis would have none."""
    out_of_range: set[Signal]

    def p_high(self, signal: Signal, axis: Axis) -> float | None:
        return next((its.p_high for its in self.evidence[axis] if its.source == signal), None)


def opinions_of(bundle: Bundle, hop: Hop) -> Opinions:
    doubts = {axis: _doubt(bundle, hop, axis) for axis in AXES}
    found = Opinions({axis: [] for axis in AXES}, doubts, set())
    for (signal, axis), panel in bundle.forests.items():
        if signal in hop.inputs:
            p_high, is_far = panel.judge(hop.inputs[signal])
            trust = panel.trust(hop.readings[signal].quality)
            found.evidence[axis].append(
                bundle.recipe.pace.evidence(signal, axis, p_high, trust, hop.time_s)
            )
            if is_far:
                found.out_of_range.add(signal)
    return found


def _doubt(bundle: Bundle, hop: Hop, axis: Axis) -> Doubt:
    modelled = [signal for signal, its_axis in bundle.forests if its_axis == axis]
    if not modelled:
        return "no_model"
    if any(signal in hop.features for signal in modelled):
        return "baseline"
    if any(hop.readings[signal].fault == "warming_up" for signal in modelled):
        return "baseline" if hop.baseline == "pending" else "warming_up"
    return "no_signal"
