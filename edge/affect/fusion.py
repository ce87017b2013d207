"""Several sources' opinions about one axis, made into one verdict."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from edge.affect.types import Axis, Level, Profile, Verdict

WEIGHTS: dict[Axis, dict[str, float]] = {
    "arousal": {"eeg": 1.0, "ppg": 2.0, "eda": 2.0},
    "valence": {"eeg": 1.0, "ppg": 1.0, "eda": 1.0},
}

HALF_LIFE_S = 4.0
_FORGOTTEN_AFTER_S = 4 * HALF_LIFE_S
# A level is entered only this far beyond one half, and held until the other is entered.
HYSTERESIS = 0.03


class Evidence(NamedTuple):
    source: str
    p_high: float
    weight: float
    age_s: float


def vote(evidence: Sequence[Evidence]) -> Verdict:
    """The paper's weighted vote, but a tie is unknown. `p_high` is the share of votes for high."""
    high = sum(item.weight for item in evidence if item.p_high > 0.5)
    share = high / sum(item.weight for item in evidence)
    if share == 0.5:
        return Verdict(doubt="tie")
    return Verdict("high" if share > 0.5 else "low", share)


def pool(evidence: Sequence[Evidence]) -> float:
    """The weighted mean probability, in which evidence fades with age."""
    total = weights = 0.0
    for _, p_high, weight, age_s in evidence:
        faded = weight * 0.5 ** (age_s / HALF_LIFE_S)
        total += faded * p_high
        weights += faded
    return total / weights


class Voting:
    """The paper's fusion: every hop stands alone, and the weights are fixed."""

    def __init__(self, axis: Axis) -> None:
        self._weights = WEIGHTS[axis]

    def fuse(
        self, now_s: float, opinions: Mapping[str, float], says: Mapping[str, float]
    ) -> Verdict | None:
        evidence = [Evidence(name, p, self._weights[name], 0.0) for name, p in opinions.items()]
        return vote(evidence) if evidence else None


class Pooling:
    """The default fusion: recent probabilities pooled, each by its say, and a level that holds."""

    def __init__(self, axis: Axis) -> None:
        self._weights = WEIGHTS[axis]
        self._recent: dict[str, deque[tuple[float, float, float]]] = {}
        self._level: Level | None = None

    def fuse(
        self, now_s: float, opinions: Mapping[str, float], says: Mapping[str, float]
    ) -> Verdict | None:
        # A source that has no opinion now loses its past ones: nothing stale is published.
        self._recent = {name: self._recent.get(name) or deque() for name in opinions}
        if not opinions:
            self._level = None
            return None
        evidence = []
        for name, recent in self._recent.items():
            recent.append((now_s, opinions[name], self._weights[name] * says[name]))
            while now_s - recent[0][0] > _FORGOTTEN_AFTER_S:
                recent.popleft()
            evidence += [Evidence(name, p, weight, now_s - at_s) for at_s, p, weight in recent]
        p_high = pool(evidence)
        if abs(p_high - 0.5) >= HYSTERESIS:
            self._level = "high" if p_high > 0.5 else "low"
        return Verdict(self._level, p_high) if self._level else Verdict(doubt="uncertain")


def fusion_for(profile: Profile, axis: Axis) -> Pooling | Voting:
    return Pooling(axis) if profile == "default" else Voting(axis)
