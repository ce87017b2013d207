"""What a window is compared with besides the baseline, so that a sensor's drift does not count.

Each kind keeps rows of numbers, of which the first is the baseline and never moves.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from firmware_bridge.stream import Floats

MIDDLE, CHANGE = "_middle", "_change"
_RUNNING_S = np.array([[math.inf, 180.0, 60.0]]).T
_SMOOTHING_S = 30.0  # So that one odd window sets no extreme.


class References(NamedTuple):
    suffixes: tuple[str, ...]
    """Of the inputs' names, one for each row of differences."""
    rows: int
    follow: Callable[[Floats, Floats, float], Floats]
    """Moves the rows by a window that brings so many new seconds, and gives its differences."""


def _running_means(rows: Floats, values: Floats, new_s: float) -> Floats:
    """A state that lasts a few minutes fades from these. Only stored bundles use them."""
    differences = values - rows
    differences[np.isnan(differences)] = 0.0
    rows -= np.expm1(-new_s / _RUNNING_S) * differences
    return differences


def _range(rows: Floats, values: Floats, new_s: float, shrinking_s: float) -> Floats:
    """The middle of the range that the person has shown, and then their last half minute.

    A state that lasts holds one end of the range and leaves the other where it was, so it stays
    off the middle. An end that is not reached again creeps inwards, which follows drift.
    """
    baseline, smooth, least, most = rows
    np.copyto(rows[1:], values, where=np.isnan(smooth))  # The baseline may have lacked it.
    new_of = np.where(np.isnan(values), 0.0, new_s)
    smooth -= np.expm1(-new_of / _SMOOTHING_S) * np.where(np.isnan(values), 0.0, values - smooth)
    rows[2:] -= np.expm1(-new_of / shrinking_s) * (smooth - rows[2:])
    np.minimum(least, smooth, out=least)
    np.maximum(most, smooth, out=most)
    differences: Floats = values - np.array([baseline, (least + most) / 2, smooth])
    differences[np.isnan(differences)] = 0.0
    return differences


REFERENCES = {
    1: References(("", "_recent", "_latest"), 3, _running_means),
    2: References(("", MIDDLE), 4, lambda rows, new, s: _range(rows, new, s, 3600.0)[:2]),
    3: References(("", MIDDLE, CHANGE), 4, partial(_range, shrinking_s=4 * 3600.0)),
}
"""By the version of the feature definitions."""
