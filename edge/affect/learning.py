"""Learning a person from those of their turns whose words are clear."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from edge.affect import ridge
from edge.affect.bundle import Bundle
from edge.affect.rated import RatedTrial
from edge.common.axes import AXES, Axis
from edge.modalities.table import MODALITIES
from edge.modalities.words.types import Meaning
from firmware_bridge.stream import Floats, Signal

_CLEAR = 0.8
_LEAST_STRETCHES, _MOST_STRETCHES = 10, 24
_MOST_WINDOWS = 240
_SHUFFLES = 499
_MOST_P_VALUE = 0.01  # Stricter than a calibration's, since it is tried again and again.


@dataclass(frozen=True, slots=True)
class Stretch:
    """Clear turns in a row that had the same level.

    They count as one trial. Such turns are near copies, which would let drift pass the test.
    """

    is_high: bool
    sums: dict[Signal, list[float]] = field(default_factory=dict)
    windows: dict[Signal, int] = field(default_factory=dict)

    def with_windows(self, added: Iterable[Mapping[Signal, Floats]]) -> "Stretch":
        sums, windows = dict(self.sums), dict(self.windows)
        for inputs in added:
            for signal, values in inputs.items():
                sums[signal] = (values + sums.get(signal, 0.0)).tolist()
                windows[signal] = windows.get(signal, 0) + 1
        return Stretch(self.is_high, sums, windows)

    def trial(self, axis: Axis) -> RatedTrial:
        means = {s: [total / self.windows[s] for total in its] for s, its in self.sums.items()}
        return RatedTrial(means, {axis: self.is_high})


class Learner:
    """It works at the first hop after a turn, so that no reply waits for it."""

    def __init__(self, bundle: Bundle, stretches: Mapping[Axis, list[Stretch]]) -> None:
        self.stretches = {axis: stretches.get(axis, []) for axis in AXES}
        """Each list is replaced and never changed, so a checkpoint need not copy it."""
        self.lines: dict[tuple[Signal, Axis], tuple[Floats, float]] = {}
        """The models that have passed their test."""
        self._bundle = bundle
        self._windows: list[Mapping[Signal, Floats]] = []
        self._is_in_turn = False
        self._labels: dict[Axis, bool] = {}
        for axis in AXES:
            self._fit(axis)

    def start_turn(self) -> None:
        self._is_in_turn = True

    def end_turn(self, meaning: Meaning | None) -> None:
        self._is_in_turn, meaning = False, meaning or Meaning()
        for axis, said in zip(AXES, (meaning.arousal, meaning.valence), strict=True):
            if said.p_high is not None and max(said.p_high, 1 - said.p_high) >= _CLEAR:
                self._labels[axis] = said.p_high > 0.5

    def observe(self, inputs: Mapping[Signal, Floats]) -> None:
        self._windows = [*self._windows[-_MOST_WINDOWS:], inputs]
        for axis, is_high in self._labels.items() if any(self._windows) else ():
            stretches = self.stretches[axis]
            if is_new := not stretches or stretches[-1].is_high != is_high:
                stretches = [*stretches[-_MOST_STRETCHES:], Stretch(is_high)]
            self.stretches[axis] = [*stretches[:-1], stretches[-1].with_windows(self._windows)]
            if is_new:
                self._fit(axis)
        if self._labels or not self._is_in_turn:
            self._windows, self._labels = [], {}

    def p_high(self, signal: Signal, axis: Axis, inputs: Floats) -> float:
        weights, intercept = self.lines[signal, axis]
        return float(ridge.probability(inputs @ weights + intercept))

    def _fit(self, axis: Axis) -> None:
        """To the stretches that have ended, so that the saved ones give the same models again."""
        self.lines = {key: line for key, line in self.lines.items() if key[1] != axis}
        trials = [stretch.trial(axis) for stretch in self.stretches[axis][:-1]]
        if len(trials) < _LEAST_STRETCHES:
            return
        is_high = np.array([trial.is_high[axis] for trial in trials])
        unaided, _ = ridge.balanced(np.array([self._lean(t, axis) for t in trials]), is_high)
        found = ridge.tested(trials, axis, _SHUFFLES)
        if found.p_value <= _MOST_P_VALUE and found.balanced_accuracy > unaided:
            for signal in MODALITIES:
                if line := ridge.line_of(trials, signal, axis):
                    self.lines[signal, axis] = line

    def _lean(self, trial: RatedTrial, axis: Axis) -> float:
        """Towards high, by the bundle alone."""
        return sum(
            MODALITIES[signal].weights[axis] * (panel.judge(np.array(inputs))[0] - 0.5)
            for signal, inputs in trial.inputs.items()
            if (panel := self._bundle.forests.get((signal, axis)))
        )
