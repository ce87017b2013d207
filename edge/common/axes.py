"""The two axes and what is known of them."""

from dataclasses import dataclass
from typing import Literal

Axis = Literal["arousal", "valence"]
Level = Literal["high", "low"]
State = Literal["HAHV", "HALV", "LAHV", "LALV"]
Way = Literal["auto", "up", "down"]
"""Which way up a signal comes. With auto, its shape tells."""
Profile = Literal["default", "paper"]
Doubt = Literal[
    "no_model", "no_signal", "warming_up", "baseline", "tie", "uncertain", "no_text", "not_english"
]
Basis = Literal["words", "voice", "turn", "latest", "override", "none"]
BaselineState = Literal["unused", "pending", "provisional", "measured"]
KernelState = Literal["loading", "compiling", "ready", "failed"]

SHIPPED_BUNDLES = ("starter", "demo")
AXES: tuple[Axis, ...] = ("arousal", "valence")
STATES: dict[tuple[Level | None, Level | None], State] = {
    ("high", "high"): "HAHV",
    ("high", "low"): "HALV",
    ("low", "high"): "LAHV",
    ("low", "low"): "LALV",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    """A level with its probability, or neither and the doubt that keeps it unknown."""

    level: Level | None = None
    p_high: float | None = None
    doubt: Doubt | None = None


@dataclass(frozen=True, slots=True)
class Feeling:
    arousal: Level | None = None
    valence: Level | None = None

    @property
    def state(self) -> State | None:
        return STATES.get((self.arousal, self.valence))

    @property
    def is_unknown(self) -> bool:
        return self.arousal is None and self.valence is None

    @staticmethod
    def of(state: State) -> "Feeling":
        return next(Feeling(*levels) for levels, name in STATES.items() if name == state)
