"""Words as a fourth source: evidence that fades, and a mood that outlasts it."""

import math
from collections.abc import Mapping

from edge.common.axes import AXES, Axis, Verdict

HALF_LIFE_S = 20.0
FORGOTTEN_AFTER_S = 60.0
# Against the whole body's 1. Words are the better guide to valence, and the worse to arousal.
WEIGHTS: dict[Axis, float] = {"arousal": 0.25, "valence": 3.0}
_DECIDED = 0.03

MOOD_HALF_LIFE_S = 300.0
_MOOD_STEP = 0.35
_MOOD_FORGOTTEN_AFTER_S = 4 * MOOD_HALF_LIFE_S


def _faded(p_high: float, age_s: float, half_life_s: float) -> float:
    return 0.5 + (p_high - 0.5) * math.exp2(-max(age_s, 0.0) / half_life_s)


class Spoken:
    """The last utterance that had a feeling in it."""

    def __init__(self) -> None:
        self.heard_s = -math.inf
        self.conflict: Axis | None = None
        """The axis on which the body said otherwise."""
        self._p_high: dict[Axis, float] = {}

    def hear(self, now_s: float, verdicts: Mapping[Axis, Verdict], conflict: Axis | None) -> None:
        if known := {axis: v.p_high for axis, v in verdicts.items() if v.p_high is not None}:
            self.heard_s, self._p_high, self.conflict = now_s, known, conflict

    def opinions(self, now_s: float) -> dict[Axis, float]:
        if (age_s := now_s - self.heard_s) >= FORGOTTEN_AFTER_S:
            return {}
        return {axis: _faded(p, age_s, HALF_LIFE_S) for axis, p in self._p_high.items()}

    def join(self, now_s: float, body: dict[Axis, Verdict]) -> dict[Axis, Verdict]:
        """Odds that are about even leave the body's level, or its doubt, as it is."""
        if not (opinions := self.opinions(now_s)):
            return body
        if self.conflict and self._p_high.get("valence", 0.0) > 0.5:
            return body  # Or "I'm fine" and a racing pulse would add up to delight.
        joined = dict(body)
        for axis, p_high in opinions.items():
            if (of_body := body[axis].p_high) is not None:
                weight = WEIGHTS[axis] * math.exp2(-max(now_s - self.heard_s, 0.0) / HALF_LIFE_S)
                p_high = (of_body + weight * self._p_high[axis]) / (1 + weight)
            if abs(p_high - 0.5) >= _DECIDED:
                joined[axis] = Verdict("high" if p_high > 0.5 else "low", p_high)
            elif body[axis].level:
                joined[axis] = Verdict(body[axis].level, p_high)
        return joined


class Mood:
    """Each turn moves it part of the way, and time takes it back to even odds."""

    def __init__(self) -> None:
        self.last: dict[Axis, tuple[float, float]] = {}
        """When it was last moved, and to what."""

    def follow(self, now_s: float, axis: Axis, p_high: float) -> None:
        before = self.at(now_s)[axis]
        before = 0.5 if before is None else before
        self.last[axis] = (now_s, before + _MOOD_STEP * (p_high - before))

    def at(self, now_s: float) -> dict[Axis, float | None]:
        found: dict[Axis, float | None] = dict.fromkeys(AXES)
        for axis, (then_s, p_high) in self.last.items():
            if now_s - then_s < _MOOD_FORGOTTEN_AFTER_S:
                found[axis] = _faded(p_high, now_s - then_s, MOOD_HALF_LIFE_S)
        return found
