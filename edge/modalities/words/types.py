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
Situation = Literal[
    "bereavement", "pet_loss", "own_illness", "others_illness", "low_mood", "sleep", "addiction",
    "job_loss", "work_stress", "money", "housing", "breakup", "betrayal", "quarrel", "parenting",
    "isolation", "mistreatment", "accident", "crime", "own_mistake", "failure", "fright",
    "nuisance", "interview", "exam", "performance", "moving", "memory", "new_job", "achievement",
    "baby", "romance", "recovery", "together", "kindness", "trip", "pet", "pastime", "windfall",
]  # fmt: skip
Risk = Literal["self_harm", "abuse", "other_at_risk", "medical"]
Move = Literal[
    "yes", "no", "repeat", "skip", "new_topic", "stop", "go_on", "question", "greeting", "thanks",
    "correction", "filler",
]  # fmt: skip
Fact = Literal["named", "when", "how_long", "support", "coping", "plan"]
"""What a turn tells, and so need not be asked. `named` is the feeling itself."""
Finding = Literal["glad", "sorry", "advises", "human", "own_story", "unkind"]
"""What is read in a language model's reply."""
Step = Literal["lexicon", "linear", "encoder", "concepts", "needs", "causes"]
"""The first two are found only in stored sessions."""
_NO_TEXT = Verdict(doubt="no_text")


@dataclass(frozen=True, slots=True)
class Context:
    """What came before a turn."""

    earlier: tuple[str, ...] = ()
    """The person's own turns, the latest last."""
    asked: str = ""
    """What the agent said last."""


@dataclass(frozen=True, slots=True)
class Meaning:
    emotion: Emotion | None = None
    arousal: Verdict = _NO_TEXT
    valence: Verdict = _NO_TEXT
    need: Need | None = None
    cause: str | None = None
    """A stretch of this turn or an earlier one, exactly as it was written."""
    cause_clause: str | None = None
    """The cause said back to the person, to follow "I'm sorry that": "your dog died"."""
    cause_phrase: str | None = None
    """What it is about, to follow "Tell me about": "your exam"."""
    concepts: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    """Those that ran."""
    situation: Situation | None = None
    who: str | None = None
    """Someone else in the story, as the agent would say it: "your sister"."""
    p_trouble: float = 0.0
    """That the turn holds a trouble, whatever its valence."""
    risk: Risk | None = None
    moves: tuple[Move, ...] = ()
    facts: tuple[Fact, ...] = ()
    fits: tuple[int, ...] = ()
    """How well each line of the bank would follow, in its order: a cosine, in hundredths."""
    is_whole: bool = True
    p_emotion: float = 1.0
    matches: tuple[str, ...] = ()
    """The names of the script's meanings that it has, the nearest first."""

    @property
    def feeling(self) -> Feeling:
        return Feeling(self.arousal.level, self.valence.level)
