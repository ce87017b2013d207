"""From one window's readings to a verdict on each axis."""

from collections.abc import Mapping
from dataclasses import dataclass

from edge.affect.baseline import Baseline
from edge.affect.bundle import Bundle
from edge.affect.fusion import Pooling, Voting
from edge.affect.recipe import scale_free
from edge.affect.types import AXES, Axis, BaselineState, Doubt, Feeling, Profile, Verdict
from edge.signals.reading import Reading
from firmware_bridge.samples import SIGNALS, Floats, Signal


@dataclass(frozen=True, slots=True)
class Estimate:
    features: dict[Signal, Floats]
    """Raw features of the signals that the profile lets through."""
    inputs: dict[Signal, Floats]
    """The same as the forests see them; a signal is missing while it has no baseline."""
    opinions: dict[Axis, dict[str, float]]
    """Each forest's probability of high."""
    verdicts: dict[Axis, Verdict]
    baseline: BaselineState

    @property
    def feeling(self) -> Feeling:
        return Feeling(self.verdicts["arousal"].level, self.verdicts["valence"].level)

    @property
    def certainty(self) -> float:
        """From 0 at even odds to 1, averaged over the known axes."""
        known = [abs(2 * v.p_high - 1) for v in self.verdicts.values() if v.p_high is not None]
        return sum(known) / len(known) if known else 0.0


class Estimator:
    def __init__(self, bundle: Bundle, profile: Profile, baseline_s: float, window_s: float):
        self._bundle = bundle
        self._gates = profile == "default"
        self._fusions = {axis: Pooling(axis) if self._gates else Voting(axis) for axis in AXES}
        self.baselines = {
            signal: Baseline(baseline_s, window_s)
            for signal in (SIGNALS if bundle.recipe.uses_baseline else ())
        }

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
        inputs = dict(features) if not self.baselines else self._relative(end_s, features)
        opinions: dict[Axis, dict[str, float]] = {axis: {} for axis in AXES}
        for (signal, axis), forest in self._bundle.forests.items():
            if signal in inputs:
                opinions[axis][signal] = forest.p_high(inputs[signal])
        verdicts = {
            axis: fusion.fuse(end_s, opinions[axis])
            or Verdict(doubt=self._doubt(axis, readings, features))
            for axis, fusion in self._fusions.items()
        }
        return Estimate(features, inputs, opinions, verdicts, self.baseline_state)

    def _relative(self, end_s: float, features: Mapping[Signal, Floats]) -> dict[Signal, Floats]:
        inputs = {}
        for signal, raw in features.items():
            values, baseline = scale_free(signal, raw), self.baselines[signal]
            baseline.offer(end_s, values)
            if baseline.level is not None:
                inputs[signal] = values - baseline.level
        return inputs

    def _doubt(
        self, axis: Axis, readings: Mapping[Signal, Reading], features: Mapping[Signal, Floats]
    ) -> Doubt:
        modelled = [signal for signal, its_axis in self._bundle.forests if its_axis == axis]
        if not modelled:
            return "no_model"
        if any(signal in features for signal in modelled):
            return "baseline"
        if any(readings[signal].fault == "warming_up" for signal in modelled):
            return "baseline" if self.baseline_state == "pending" else "warming_up"
        return "no_signal"
