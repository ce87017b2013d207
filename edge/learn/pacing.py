"""Choosing how fast a bundle follows, and how sure it must be to publish a level."""

import bisect
import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from edge.affect.levels import MARGIN, Band, Holding, sharpened
from edge.affect.recipe import Pace
from edge.common.axes import AXES, Axis, Level
from edge.learn.examples import Example
from edge.learn.forests import log_odds
from edge.learn.outcomes import Said, fused
from firmware_bridge.stream import Floats

MOST_WRONG: dict[Level, float] = {"high": 0.08, "low": 0.2}
"""The share of the other level's hops in which each may be published. A calm face for a stirred
person is the milder mistake."""
_LEAST_HALF_LIVES_S = (0.0, 6.0, 12.0)
_SLOWER_BITS = 0.003  # Following later has a price that the trials' labels hardly show.
_STEEPEST = 3.0
_SURE_ENOUGH = np.arange(0.5 + MARGIN, 1, 0.005).round(3).tolist()

Lines = Mapping[Example, Floats]
"""The fused probability at each of an example's windows, or NaN."""


class _Fit(NamedTuple):
    loss: float
    slope: float
    lines: Lines


def paced(pace: Pace, said: Said) -> Pace:
    """`said` is by forests that had not seen those examples."""
    axes = [axis for axis in AXES if any(key[1] == axis for key in said)]
    best_bits, best, fits = math.inf, pace, {}
    for half_life_s in _LEAST_HALF_LIVES_S:
        slower = pace.no_faster_than(half_life_s)
        tried = {axis: _fit(said, axis, slower) for axis in axes}
        if (bits := sum(fit.loss for fit in tried.values()) / len(axes)) > best_bits - _SLOWER_BITS:
            break
        best_bits, best, fits = bits, slower, tried
    bands = {axis: _band(fit, axis, pace.proof_s) for axis, fit in fits.items()}
    return best.model_copy(update={"bands": pace.bands | bands})


def _weights(lines: Lines, axis: Axis) -> dict[Example, float]:
    """Of one hop. Each lab counts the same, and the hops of each level add up to 1."""
    hops: Counter[tuple[str, bool | None]] = Counter()
    for example, line in lines.items():
        hops[example.trial.lab, example.label(axis)] += len(line) - example.lead
    labs = Counter(level for _, level in hops)
    return {e: 1 / (hops[e.trial.lab, e.label(axis)] * labs[e.label(axis)]) for e in lines}


def _fit(said: Said, axis: Axis, pace: Pace) -> _Fit:
    raw = pace.model_copy(update={"bands": {}})
    examples = dict.fromkeys(example for example, its_axis, _ in said if its_axis == axis)
    lines = {e: fused(e, axis, said, "default", raw)[:, 0] for e in examples}
    inside = [log_odds(its[e.lead :]) * (1 if e.label(axis) else -1) for e, its in lines.items()]
    toward = np.nan_to_num(np.concatenate(inside))
    weights = np.repeat([*_weights(lines, axis).values()], [*map(len, inside)]) / 2

    def bits(slope: float) -> float:
        return float(weights @ np.logaddexp(0, -slope * toward)) / math.log(2)

    # The signals are calibrated already, so the prior is on leaving what they give alone.
    slope = minimize_scalar(
        lambda slope: bits(slope) + (slope - 1) ** 2 / (2 * math.log(2) * len(lines)),
        bounds=(1 / _STEEPEST, _STEEPEST),
    ).x
    return _Fit(bits(slope), round(float(slope), 3), lines)


def _band(fit: _Fit, axis: Axis, proof_s: float) -> Band:
    """The narrowest with which neither level is published wrongly too often."""
    weights = _weights(fit.lines, axis)
    lines = {e: [sharpened(p, fit.slope) for p in its.tolist()] for e, its in fit.lines.items()}

    def is_enough(level: Level, sure: float) -> bool:
        band, wrong = Band(low=1 - sure, high=sure), 0.0
        for example, line in lines.items():
            if example.label(axis) != (level == "high"):
                holding = Holding(proof_s, band)
                steps_s = np.diff(example.ends_s, prepend=example.ends_s[0]).tolist()
                shown = [*map(holding.follow, line, steps_s)]
                wrong += weights[example] * shown[example.lead :].count(level)
        return wrong <= MOST_WRONG[level]

    def least(level: Level) -> float:
        last = len(_SURE_ENOUGH) - 1
        at = bisect.bisect_left(_SURE_ENOUGH, True, hi=last, key=lambda p: is_enough(level, p))
        return float(_SURE_ENOUGH[at])

    return Band(low=round(1 - least("low"), 3), high=least("high"), slope=fit.slope)
