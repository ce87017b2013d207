"""From the clock of a stream's own computer to that of the recording one."""

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.stream import Floats

_RESET_S = 1.0
_USUAL_ERROR_S = 1e-4
_ROUNDS = 50


class ClockOffsets:
    """A straight line through the measured offsets, and a new one wherever the clock was reset."""

    def __init__(self, measured: Floats) -> None:
        """`measured` has rows of a place in the file, a time on the stream's clock, an offset."""
        measured = measured[(np.abs(measured) < 1e15).all(axis=1)]
        _, steps_s, changes_s = np.diff(measured, axis=0).T
        runs = np.split(measured, 1 + np.flatnonzero((steps_s < 0) | (abs(changes_s) > _RESET_S)))
        self.ends_in_nonsense = len(runs) > 1 and len(runs[-1]) == 1
        """As when an outlet is closed while it is being recorded."""
        runs = [run for run in runs if len(run) > 1] or [measured[:1]]
        runs = runs if len(measured) else [np.zeros((1, 3))]
        self._first_at, self._first_s, _ = np.array([run[0] for run in runs]).T
        self._last_at, self._last_s, _ = np.array([run[-1] for run in runs]).T
        self._drift, self._offset_s = np.array([_line(run[:, 1], run[:, 2]) for run in runs]).T

    @np.errstate(all="ignore")
    def corrected(self, times_s: Floats, at: NDArray[np.int64]) -> Floats:
        """`at` is each sample's place in the file, since a clock that was reset repeats times."""
        run = (self._first_at.searchsorted(at) - 1).clip(0)
        following = (run + 1).clip(max=len(self._first_at) - 1)
        is_nearer = abs(times_s - self._first_s[following]) < abs(times_s - self._last_s[run])
        run = np.where((at > self._last_at[run]) & is_nearer, following, run)
        offsets_s: Floats = self._offset_s[run] + self._drift[run] * (times_s - self._first_s[run])
        return times_s + offsets_s


def _line(times_s: Floats, offsets_s: Floats) -> Floats:
    """Slope and first value, under Huber's loss: a busy network spoils some of the offsets."""
    terms = np.column_stack([times_s - times_s[0], np.ones(len(times_s))])
    changes_s, weights = offsets_s - offsets_s[0], np.ones(len(times_s))
    for _ in range(_ROUNDS):
        line = np.linalg.lstsq(terms * weights[:, None], changes_s * weights)[0]
        weights = (_USUAL_ERROR_S / abs(changes_s - terms @ line).clip(_USUAL_ERROR_S)) ** 0.5
    return np.array([line[0], line[1] + offsets_s[0]])
