"""What can be read from an utterance."""

from dataclasses import dataclass
from typing import Literal

from edge.common.axes import Feeling, Verdict

Emotion = Literal[
    "joy",
    "excitement",
    "pride",
    "gratitude",
    "affection",
    "contentment",
    "relief",
    "hope",
    "nostalgia",
    "surprise",
    "sadness",
    "loneliness",
    "disappointment",
    "guilt",
    "embarrassment",
    "weariness",
    "anger",
    "disgust",
    "fear",
    "anxiety",
]
Need = Literal[
    "comfort",
    "reassurance",
    "company",
    "rest",
    "fairness",
    "forgiveness",
    "advice",
    "encouragement",
    "recognition",
    "sharing",
]
Step = Literal["lexicon", "linear", "encoder", "concepts", "needs", "causes"]
_NO_TEXT = Verdict(doubt="no_text")


@dataclass(frozen=True, slots=True)
class Meaning:
    emotion: Emotion | None = None
    arousal: Verdict = _NO_TEXT
    valence: Verdict = _NO_TEXT
    need: Need | None = None
    cause: str | None = None
    """A stretch of the utterance, exactly as it was written."""
    cause_clause: str | None = None
    """The cause said back to the person, to follow "I'm sorry that": "your dog died"."""
    cause_phrase: str | None = None
    """The same, to follow "Tell me about": "your exam"."""
    concepts: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    """Those that ran."""

    @property
    def feeling(self) -> Feeling:
        return Feeling(self.arousal.level, self.valence.level)
