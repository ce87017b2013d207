"""A person's own reference for one signal."""

import numpy as np

from edge.affect.types import BaselineState
from firmware_bridge.samples import Floats

_ROUNDING_S = 1e-6


class Baseline:
    """The median of the first windows that together cover `seconds` of usable signal.

    It is provisional until one has been requested, since the sensors may still be being fitted.
    The old one serves while a requested one is collected.
    """

    def __init__(self, seconds: float, window_s: float) -> None:
        self.level: Floats | None = None
        self.state: BaselineState = "pending"
        self._needed_s = max(seconds, window_s)
        self._window_s = window_s
        self._requested_at_s: float | None = None
        self._windows: list[Floats] | None = []
        self._covered_s = 0.0
        self._covered_until_s = -np.inf

    @property
    def is_collecting(self) -> bool:
        return self._windows is not None

    def request(self, now_s: float) -> None:
        self._requested_at_s = now_s
        self._windows = []
        self._covered_s, self._covered_until_s = 0.0, -np.inf

    def offer(self, end_s: float, values: Floats) -> None:
        """Take a usable window, if one is wanted."""
        start_s = end_s - self._window_s
        too_early = (
            self._requested_at_s is not None and start_s < self._requested_at_s - _ROUNDING_S
        )
        if self._windows is None or too_early:
            return
        self._windows.append(values)
        self._covered_s += end_s - max(start_s, self._covered_until_s)
        self._covered_until_s = end_s
        if self._covered_s >= self._needed_s - _ROUNDING_S:
            self.level = np.median(self._windows, axis=0)
            self.state = "provisional" if self._requested_at_s is None else "measured"
            self._windows = None

    def remaining_s(self, now_s: float, first_sample_s: float) -> float:
        """How much longer collecting will take if the signal is usable from now on."""
        if self._windows is None:
            return 0.0
        began_s = max(first_sample_s, self._requested_at_s or -np.inf)
        under_way_s = min(now_s - max(began_s, self._covered_until_s), self._window_s)
        return max(0.0, self._needed_s - self._covered_s - max(0.0, under_way_s))

    def progress(self, now_s: float, first_sample_s: float) -> float:
        return 1 - self.remaining_s(now_s, first_sample_s) / self._needed_s
