"""One signal's opinion on one axis, from the models that a bundle has for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from edge.affect.forest import Forest
from edge.affect.manifest import ForestEntry
from firmware_bridge.stream import Floats

# A forest's 0 or 1 only means that every leaf was pure.
SUREST = 0.99
# An input is far outside its training range when it is beyond it by the range's own width.
_FAR_WIDTHS = 1.0


def calibrated(entry: ForestEntry, score: float) -> float:
    """A model's output as a probability (Platt 1999)."""
    if entry.output == "probability":
        if (entry.slope, entry.intercept) == (1, 0):
            return min(max(score, 0.0), 1.0)
        share = min(max(score, 1 - SUREST), SUREST)
        score = math.log(share / (1 - share))
    return 0.5 + 0.5 * math.tanh((entry.slope * score + entry.intercept) / 2)


def trust_at(trust: float, usual_quality: float | None, quality: float) -> float:
    """What an opinion's weight in the default fusion is multiplied by."""
    return trust * quality / usual_quality if usual_quality else trust


class Member:
    def __init__(self, entry: ForestEntry, forest: Forest) -> None:
        self.entry, self.forest = entry, forest
        self.limits = [
            (low - _FAR_WIDTHS * (high - low), high + _FAR_WIDTHS * (high - low))
            if high > low
            else (-math.inf, math.inf)
            for low, high in entry.ranges
        ]


@dataclass(frozen=True, slots=True)
class Panel:
    """Usually one forest. A personal bundle adds the person's own model beside it."""

    members: Sequence[Member]

    def judge(self, values: Floats) -> tuple[float, bool]:
        """The probability of high, and whether an input is far from anything seen in training."""
        total, is_far = 0.0, False
        for member in self.members:
            inputs = member.forest.select(values)
            total += calibrated(member.entry, member.forest.score(inputs))
            for value, (low, high) in zip(inputs, member.limits, strict=False):
                if not low <= value <= high:
                    is_far = True
        return total / len(self.members), is_far

    def trust(self, quality: float) -> float:
        total = 0.0
        for member in self.members:
            total += trust_at(member.entry.trust, member.entry.usual_quality, quality)
        return total / len(self.members)
