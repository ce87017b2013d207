"""What one source says of one axis, and how it is weighed against the rest as it ages."""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Evidence(NamedTuple):
    source: str
    p_high: float
    weight: float
    time_s: float
    half_life_s: float = math.inf
    trust: float = 1.0
    """What a model has earned of that weight, for this window. The paper's vote ignores it."""

    def share_left(self, now_s: float) -> float:
        return math.exp2(-max(now_s - self.time_s, 0.0) / self.half_life_s)

    def weight_left(self, now_s: float) -> float:
        return self.weight * self.trust * self.share_left(now_s)

    def alone(self, now_s: float) -> float:
        """With nothing to weigh it against, it fades towards even odds."""
        return 0.5 + (self.p_high - 0.5) * self.share_left(now_s)


def weigh(evidence: Iterable[Evidence], now_s: float) -> tuple[float, float]:
    """The mean probability of high by what is left of each weight, and the sum of those."""
    total = weights = 0.0
    for item in evidence:
        weight = item.weight_left(now_s)
        total += weight * item.p_high
        weights += weight
    return total / weights, weights
