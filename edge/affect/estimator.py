"""From one window's readings to a verdict on each axis."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge.affect.baseline import Baseline
from edge.affect.bundle import Bundle
from edge.affect.fusion import fusion_for
from edge.affect.recipe import scale_free
from edge.common.axes import AXES, Axis, BaselineState, Doubt, Feeling, Profile, Verdict
from edge.dsp.reading import Reading
from firmware_bridge.stream import SIGNALS, Floats, Signal


@dataclass(frozen=True, slots=True)
class Estimate:
    features: dict[Signal, Floats]
    """Raw features of the signals that the profile lets through."""
    inputs: dict[Signal, Floats]
    """The same as the forests see them; a signal is missing while it has no baseline."""
    opinions: dict[Axis, dict[str, float]]
    """Each forest's probability of high."""
    out_of_range: set[Signal]
    verdicts: dict[Axis, Verdict]
    baseline: BaselineState

    @property
    def feeling(self) -> Feeling:
        return Feeling(self.verdicts["arousal"].level, self.verdicts["valence"].level)


class Estimator:
    def __init__(self, bundle: Bundle, profile: Profile, baseline_s: float, window_s: float):
        self.bundle, self._profile = bundle, profile
        self._gates = profile == "default"
        self._begin_fusing()
        self.baselines = {
            signal: Baseline(baseline_s, window_s)
            for signal in (SIGNALS if bundle.recipe.uses_baseline else ())
        }

    def change_to(self, bundle: Bundle) -> None:
        """Only to one that measures the signals in the same way, as the baselines stay."""
        before, self.bundle = self.bundle, bundle
        if bundle.recipe.pace != before.recipe.pace:
            self._begin_fusing()

    def _begin_fusing(self) -> None:
        pace = self.bundle.recipe.pace
        self._fusions = {axis: fusion_for(self._profile, axis, pace) for axis in AXES}

    @property
    def baseline_state(self) -> BaselineState:
        """The weakest of the baselines that exist."""
        if not self.baselines:
            return "unused"
        states = {baseline.state for baseline in self.baselines.values()}
        if "provisional" in states:
            return "provisional"
        return "measured" if "measured" in states else "pending"

    def estimate(self, end_s: float, readings: Mapping[Signal, Reading]) -> Estimate:
        features = {
            signal: reading.features
            for signal, reading in readings.items()
            if reading.features is not None and not (self._gates and reading.fault)
        }
        inputs = {
            signal: values
            for signal, raw in features.items()
            if (values := self._inputs(end_s, signal, raw)) is not None
        }
        opinions: dict[Axis, dict[str, float]] = {axis: {} for axis in AXES}
        says: dict[Axis, dict[str, float]] = {axis: {} for axis in AXES}
        out_of_range: set[Signal] = set()
        for (signal, axis), panel in self.bundle.forests.items():
            if signal in inputs:
                opinions[axis][signal], is_far = panel.judge(inputs[signal])
                says[axis][signal] = panel.say(readings[signal].quality)
                if is_far:
                    out_of_range.add(signal)
        verdicts = {
            axis: fusion.fuse(end_s, opinions[axis], says[axis])
            or Verdict(doubt=self._doubt(axis, readings, features))
            for axis, fusion in self._fusions.items()
        }
        return Estimate(features, inputs, opinions, out_of_range, verdicts, self.baseline_state)

    def _inputs(self, end_s: float, signal: Signal, raw: Floats) -> Floats | None:
        if not self.baselines:
            return np.where(np.isnan(raw), 0.0, raw)
        values, baseline = scale_free(signal, raw), self.baselines[signal]
        baseline.offer(end_s, values)
        return baseline.relative(end_s, values)

    def _doubt(
        self, axis: Axis, readings: Mapping[Signal, Reading], features: Mapping[Signal, Floats]
    ) -> Doubt:
        modelled = [signal for signal, its_axis in self.bundle.forests if its_axis == axis]
        if not modelled:
            return "no_model"
        if any(signal in features for signal in modelled):
            return "baseline"
        if any(readings[signal].fault == "warming_up" for signal in modelled):
            return "baseline" if self.baseline_state == "pending" else "warming_up"
        return "no_signal"
