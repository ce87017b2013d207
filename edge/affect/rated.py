"""What a person's signals did during each span that they rated: the data of a calibration."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge.common.axes import Axis
from firmware_bridge.stream import ROUNDING_S, Floats, Signal

_REMEMBERED_S = 600.0
MOST_TRIALS = 100


@dataclass(frozen=True, slots=True)
class RatedTrial:
    inputs: dict[Signal, list[float]]
    """The mean over the span's usable windows."""
    is_high: dict[Axis, bool]


class RatedTrials:
    """Kept in memory, so that a calibration needs no recording."""

    def __init__(self, window_s: float) -> None:
        self.trials: deque[RatedTrial] = deque(maxlen=MOST_TRIALS)
        self._window_s = window_s
        self._windows: deque[tuple[float, Mapping[Signal, Floats]]] = deque()

    def observe(self, end_s: float, inputs: Mapping[Signal, Floats]) -> None:
        self._windows.append((end_s, inputs))
        while self._windows[0][0] < end_s - _REMEMBERED_S:
            self._windows.popleft()

    def rate(self, start_s: float, end_s: float, is_high: dict[Axis, bool]) -> None:
        """A span that holds no whole usable window is not kept."""
        first_end_s = start_s + self._window_s - ROUNDING_S
        inside = [inputs for at_s, inputs in self._windows if first_end_s <= at_s <= end_s]
        means = {
            signal: np.mean(rows, axis=0).tolist()
            for signal in dict.fromkeys(signal for inputs in inside for signal in inputs)
            if (rows := [inputs[signal] for inputs in inside if signal in inputs])
        }
        if means:
            self.trials.append(RatedTrial(means, is_high))
