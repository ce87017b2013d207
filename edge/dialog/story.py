"""What the agent remembers of the story that it is being told."""

from collections.abc import Iterable
from itertools import zip_longest

from edge.common.axes import Level
from edge.modalities.words.types import Context, Fact, Meaning, Situation

_TURNS_KEPT = 3
"""For the reader, which takes only their end."""
_FADE = 0.5
"""What an earlier turn counts in the ranking, against the one after it."""
_SUBJECT_TURNS, TROUBLE_TURNS = 4, 6
# Suspense and small mishaps: good news that follows them is simply good.
_PASSING = (None, "nuisance", "interview", "exam", "performance", "moving", "trip", "baby")
SURE = 0.9
"""What a reading must reach to be believed against the story so far, or in a correction."""
UNSURE = (0.2, 0.8)
"""Words with odds between these are too often misread to be met with delight or grief."""
_LASTING = ("sadness", "loneliness", "guilt")


class Story:
    situation: Situation | None
    valence: Level | None
    who: str | None
    thing: str | None
    told: set[Fact]
    """Or asked about already."""
    _subject_turns: int

    def __init__(self, trouble_turns: int = 0) -> None:
        self.context = Context()
        """Replaced whole, so that the thread that reads words may look at it."""
        self.trouble_turns = trouble_turns
        """For how many more turns nothing is to be celebrated."""
        self.was_low = False
        """Whether the last turn that told anything was unhappy."""
        self.has_turned = False
        """Whether that turn's feeling went against the story's."""
        self.fits: list[float] = []
        self.leave_subject()

    def hear(self, text: str, meaning: Meaning) -> None:
        level, is_corrected = meaning.valence.level, "correction" in meaning.moves
        self.context = Context((*self.context.earlier, text)[-_TURNS_KEPT:], self.context.asked)
        self._subject_turns -= 1
        has_turned = level and self.valence and level != self.valence
        level = level if self._believes(meaning) else None
        has_moved = level and meaning.situation and self.situation not in (None, meaning.situation)
        if is_corrected or has_moved:
            self.leave_subject()
        elif (level and has_turned) or self._subject_turns == 0:
            # It may be the same story still, but the feeling is not the same.
            self.leave_subject(self.told - {"named"})
        if level:
            self.valence, self._subject_turns = level, _SUBJECT_TURNS
            self.situation = meaning.situation or self.situation
            self.thing = meaning.cause_phrase or self.thing
            # The one whom the feeling is about, and not whoever is mentioned in passing.
            self.who = self.who or meaning.who
        self.told |= set(meaning.facts)
        before = () if is_corrected else self.fits
        self.fits = [
            new + _FADE * old for new, old in zip_longest(meaning.fits, before, fillvalue=0)
        ]
        self.was_low, self.has_turned = level == "low", bool(has_turned)
        self.trouble_turns = max(self.trouble_turns - 1, 0)
        is_glad = level == "high" and (meaning.valence.p_high or 1.0) >= SURE
        if (is_glad and is_corrected) or (level == "high" and meaning.emotion == "relief"):
            self.trouble_turns = 0
        elif is_corrected or meaning.p_trouble > 0.5:
            lasts = meaning.situation not in _PASSING or meaning.emotion in _LASTING
            self.trouble_turns = max(
                self.trouble_turns, TROUBLE_TURNS if lasts or is_corrected else 1
            )

    def note_said(self, text: str) -> None:
        self.context = Context(self.context.earlier, text)

    def leave_subject(self, told: Iterable[Fact] = ()) -> None:
        self.situation = self.valence = self.who = self.thing = None
        self.told, self._subject_turns = set(told), 0

    def _believes(self, meaning: Meaning) -> bool:
        """A doubtful reading may go along with the story, but neither begins nor turns it."""
        level, p_high = meaning.valence.level, meaning.valence.p_high
        if p_high is None or level == self.valence:
            return True
        return p_high <= UNSURE[0] or p_high >= (SURE if self.valence else UNSURE[1])
