"""Wilcoxon signed-rank tests on one pair of values for each person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import stats

from firmware_bridge.stream import Floats

ALPHA = 0.05
LEAST_PAIRS = 6
"""With fewer, no result could have a p under ALPHA."""

_MOST_EXACT = 50
_MOST_ENUMERATED = 13
_DIGITS = 9


@dataclass(slots=True)
class Comparison:
    """A positive shift or r means that `first` is the higher."""

    measure: str
    first: str
    second: str
    pairs: int
    first_mean: float | None = None
    """Of the people who have both."""
    second_mean: float | None = None
    not_tested: str | None = None
    shift: float | None = None
    """The Hodges-Lehmann estimate of the typical difference."""
    shift_95: tuple[float, float] | None = None
    rank_biserial: float | None = None
    positive_rank_sum: float | None = None
    p: float | None = None
    p_holm: float | None = None

    @property
    def differs(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA


def compare(
    measure: str, first: str, second: str, values: Mapping[str, Mapping[str, float]]
) -> Comparison:
    """`values` are by level, then person."""
    firsts, seconds = values.get(first, {}), values.get(second, {})
    pairs = np.array([(firsts[who], seconds[who]) for who in firsts if who in seconds], float)
    result = Comparison(measure, first, second, len(pairs))
    if len(pairs):
        result.first_mean, result.second_mean = pairs.mean(axis=0).tolist()
    if len(pairs) < LEAST_PAIRS:
        result.not_tested = f"fewer than {LEAST_PAIRS} pairs"
        return result
    differences = pairs[:, 0] - pairs[:, 1]
    # Means of thirds differ in their last bit, which would break ties and make zeros count.
    rounded = np.round(differences / (np.abs(pairs).max() or 1), _DIGITS)
    if not len(changed := rounded[rounded != 0]):
        result.not_tested = "no differences"
        return result
    ranks = np.sign(changed) * stats.rankdata(np.abs(changed))
    result.p = _p_value(tuple(np.sort(ranks).tolist()))
    result.positive_rank_sum = float(ranks[ranks > 0].sum())
    result.rank_biserial = float(ranks.sum() / np.abs(ranks).sum())
    result.shift, result.shift_95 = _shift(np.where(rounded == 0, 0, differences))
    return result


def correct(family: Sequence[Comparison]) -> None:
    """Holm's step-down, over those that were tested."""
    tested = sorted(((one.p, one) for one in family if one.p is not None), key=lambda t: t[0])
    so_far = 0.0
    for n_done, (p, one) in enumerate(tested):
        one.p_holm = so_far = min(1.0, max(so_far, p * (len(tested) - n_done)))


def can_differ(family: Sequence[Comparison]) -> bool:
    """Whether any test could outlast the correction, if every person went the same way."""
    tested = [one.pairs for one in family if one.p is not None]
    return bool(tested) and len(tested) * 2 * 0.5 ** max(tested) < ALPHA


@lru_cache(maxsize=4096)
def _p_value(ranks: tuple[float, ...]) -> float:
    """Two-sided. The method is named, since SciPy's choice changes between its releases."""
    if len(ranks) <= _MOST_EXACT and len(set(map(abs, ranks))) == len(ranks):
        return float(stats.wilcoxon(ranks, method="exact").pvalue)
    if len(ranks) <= _MOST_ENUMERATED:
        # What wilcoxon's permutation method gives, but fifty times as fast.
        flips = stats.permutation_test(
            (ranks,), np.sum, permutation_type="samples", vectorized=True, n_resamples=np.inf
        )
        return float(flips.pvalue)
    return float(stats.wilcoxon(ranks, method="approx", correction=True).pvalue)


def _shift(differences: Floats) -> tuple[float, tuple[float, float]]:
    """The median of the Walsh averages, and the interval that inverts the test."""
    rows, columns = np.triu_indices(len(differences))
    averages = np.sort(differences[rows] + differences[columns]) / 2
    # Opposite differences cancel, but for their last bit.
    averages[np.abs(averages) < np.abs(differences).max() * 10.0**-_DIGITS] = 0
    outer = _critical_sum(len(differences))
    return float(np.median(averages)), (float(averages[outer]), float(averages[-1 - outer]))


@lru_cache(maxsize=256)
def _critical_sum(pairs: int) -> int:
    """The greatest sum of positive ranks that the test would reject as too low."""
    chances = np.ones(1)
    for rank in range(1, pairs + 1):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return int(np.searchsorted(chances.cumsum(), ALPHA / 2)) - 1
