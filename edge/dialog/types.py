"""The vocabulary of a conversation."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from edge.affect.felt import Felt
from edge.modalities.words.types import Meaning, Risk

RULES_VERSION = 2
"""Raise it when the same bank and readings would give other replies. A session that was recorded
under other rules repeats its own."""

Intent = Literal["answer", "yes", "no", "repeat", "skip", "question", "stop", "silence"]
Stage = Literal["free", "asking", "done", "stopped"]
Hold = Literal["alert", "stop"]
Mode = Literal["free", "script", "external"]
Act = Literal["acknowledge", "console", "encourage", "celebrate", "ask"]
Tone = Literal["joy", "warmth", "sympathy", "calm", "interest", "neutral"]
Kind = Literal["reply", "opening", "say"]
Source = Literal["bank", "script", "llm", "safety", "external", "operator"]
Occasion = Literal[
    "disagreement", "mood", "unsure", "not_english", "question", "yes", "no", "greeting", "thanks",
    "correction", "filler", "bittersweet", "listening",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Part:
    id: str
    text: str
    source: Source


@dataclass(frozen=True, slots=True)
class Place:
    """Where the dialog stands."""

    stage: Stage
    topic: str | None = None
    question: str | None = None


@dataclass(frozen=True, slots=True)
class Recorded:
    """How a turn was answered in a session that ran under other rules."""

    parts: Annotated[tuple[Part, ...], Field(min_length=1)]
    act: Act
    tone: Tone
    face: str
    intent: Intent
    place: Place
    tells: bool | None
    """None if the stored reading shows it."""
    was_reworded: bool
    fallback: str | None


@dataclass(frozen=True, slots=True)
class Answer:
    turn_id: int
    parts: tuple[Part, ...]
    """None at all if the reply is left to a say."""
    act: Act
    tone: Tone
    face: str
    felt: Felt
    meaning: Meaning
    intent: Intent | None
    """None in an opening."""
    place: Place
    may_be_reworded: bool = False
    risk: Risk | None = None
    """The danger that this is the safe response to."""
    is_face_named: bool = False
    """Whether a say asked for that very face."""

    @property
    def kind(self) -> Kind:
        if self.parts[0].source in ("external", "operator"):
            return "say"
        return "reply" if self.intent else "opening"

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.parts)
