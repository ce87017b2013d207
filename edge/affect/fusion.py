"""Several sources' opinions about one axis, made into one verdict."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from edge.common.axes import Axis, Level, Profile, Verdict

WEIGHTS: dict[Axis, dict[str, float]] = {
    "arousal": {"eeg": 1.0, "ppg": 2.0, "eda": 2.0},
    "valence": {"eeg": 1.0, "ppg": 1.0, "eda": 1.0},
}

HALF_LIFE_S = 4.0
# Only a probability this far beyond one half speaks for a level.
HYSTERESIS = 0.03


class Pace(BaseModel):
    """How soon the default fusion follows. A bundle keeps its own, so a session replays as it ran.

    The defaults are for a bundle that states none.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    eeg_half_life_s: float = Field(default=HALF_LIFE_S, gt=0, le=3600)
    ppg_half_life_s: float = Field(default=HALF_LIFE_S, gt=0, le=3600)
    eda_half_life_s: float = Field(default=HALF_LIFE_S, gt=0, le=3600)
    proof_s: float = Field(default=0.0, ge=0)
    """What it takes to change a level: the probability beyond the margin, times its seconds."""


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
    """The default fusion: recent probabilities pooled, each by its say, and a level that holds.

    The case against the level adds up over time (Page 1954, Biometrika 41:100), so a strong one
    changes it at once, a weak one has to last, and a blip is forgotten.
    """

    def __init__(self, axis: Axis, pace: Pace) -> None:
        self._weights = WEIGHTS[axis]
        self._half_lives_s = {name: getattr(pace, f"{name}_half_life_s") for name in self._weights}
        self._proof_s = pace.proof_s
        self._means: dict[str, Evidence] = {}
        self._fused_at_s = -math.inf
        self._level: Level | None = None
        self._against_s = 0.0

    def fuse(
        self, now_s: float, opinions: Mapping[str, float], says: Mapping[str, float]
    ) -> Verdict | None:
        step_s, self._fused_at_s = now_s - self._fused_at_s, now_s
        # A source that has no opinion now loses its past ones, and the level that it may have
        # set is no longer defended: nothing stale is published.
        is_defended = self._level is not None and self._means.keys() <= opinions.keys()
        self._means = {
            name: self._mean(name, p, self._weights[name] * says[name], step_s)
            for name, p in opinions.items()
        }
        if not opinions:
            self._level = None
            return None
        p_high = pool([*self._means.values()])
        if is_defended:
            lean = 0.5 - p_high if self._level == "high" else p_high - 0.5
            self._against_s = max(0.0, self._against_s + (lean - HYSTERESIS) * step_s)
        if not is_defended or self._against_s >= self._proof_s:
            self._against_s = 0.0
            if abs(p_high - 0.5) >= HYSTERESIS:
                self._level = "high" if p_high > 0.5 else "low"
        return Verdict(self._level, p_high) if self._level else Verdict(doubt="uncertain")

    def _mean(self, name: str, p_high: float, weight: float, step_s: float) -> Evidence:
        """A source's running mean. One that has just come back earns its weight at that pace."""
        left = 0.5 ** (step_s / self._half_lives_s[name])
        weight *= 1 - left
        if past := self._means.get(name):
            weight += left * past.weight
            p_high += (past.p_high - p_high) * left * past.weight / weight
        return Evidence(name, p_high, weight, 0.0)


def fusion_for(profile: Profile, axis: Axis, pace: Pace) -> Pooling | Voting:
    return Pooling(axis, pace) if profile == "default" else Voting(axis)
