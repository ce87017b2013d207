"""Choosing from the bank the line that fits the story best and has not been said."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from edge.common.axes import Feeling
from edge.dialog.bank import SLOT, Bank, Replies
from edge.dialog.story import Story
from edge.dialog.types import Act, Occasion, Part
from edge.modalities.words.types import Meaning

# What each tag that fits is worth: the more particular, the more.
_CUE, _SITUATION, _SLOT, _EMOTION, _NEED, _ACT, _AROUSAL = 8.0, 4.0, 2.5, 2.0, 1.0, 1.5, 0.5
_FIT = 0.1
"""For each hundredth of the reader's cosine between the story and the line."""
_SAME_START = 2.5
_RECENT_LINES = 4
_LEAST_TO_NAME = 0.65
"""A line that names an emotion or a need is wrong where a plainer one would have done."""
_NOT_NEWS = ("question", "greeting", "thanks", "not_english", "filler")
_FOLLOWED = ("mood", "unsure", "yes", "no")
"""These turns show no feeling that could be relied on, so the story supplies the question."""
TELLING = (None, "mood", "unsure", "bittersweet")
"""The occasions of a turn that simply tells something."""


@dataclass(frozen=True, slots=True)
class Query:
    feeling: Feeling
    meaning: Meaning
    act: Act
    story: Story
    plain_text: str = ""
    occasion: Occasion | None = None
    is_neutral: bool = False
    may_celebrate: bool = False
    may_ask_stock: bool = True
    """Whether a question will do that could follow any turn of this valence."""


class _Candidate(NamedTuple):
    score: float
    id: str
    text: str
    replies: Replies
    echoes: bool


class Chooser:
    """Fit comes before novelty: an old line in the right tone beats a new one in the wrong."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._index = {line_id: at for at, line_id in enumerate(bank.ids)}
        self.said_at: dict[str, int] = {}
        """The lines that have been said, each with its place in the order."""
        self._recent: deque[_Candidate] = deque(maxlen=_RECENT_LINES)
        self._last_id: dict[bool, str] = {}

    def choose(self, query: Query) -> tuple[Part, Act] | None:
        """None only for a question, which a bank need not have."""
        is_ask = query.act == "ask"
        tiers: dict[tuple[bool, bool], list[_Candidate]] = {}
        for replies in self._bank.replies:
            if (replies.act == "ask") == is_ask and _fits(replies, query):
                is_apt = replies.state == "neutral" or replies.feeling.valence is not None
                # A question that follows the story is as good as one for the occasion.
                is_on_story = is_ask and bool(replies.situation)
                follows = is_on_story and query.occasion in _FOLLOWED
                for candidate in self._candidates(replies, query):
                    # Named news is met with its own line, even if the reading is unsure.
                    is_news = bool(replies.cue or follows) and candidate.id not in self.said_at
                    if candidate.id != self._last_id.get(is_ask):
                        tier = (replies.when is not None or is_news, is_apt or is_on_story)
                        if not (replies.situation and candidate.id in self.said_at):
                            tiers.setdefault(tier, []).append(candidate)
        if not tiers:
            return None
        best = min(tiers[max(tiers)], key=lambda its: (self.said_at.get(its.id, 0), -its.score))
        place = max(self.said_at.values(), default=0) + 1
        self.said_at[best.id], self._last_id[is_ask] = place, best.id
        self._recent.append(best)
        if best.replies.asks:
            query.story.told.add(best.replies.asks)
        return Part(best.id, best.text, "bank"), best.replies.act

    def _candidates(self, replies: Replies, query: Query) -> Iterator[_Candidate]:
        story = query.story
        score = (
            _CUE * bool(replies.cue)
            + _SITUATION * bool(replies.situation)
            + _EMOTION * bool(replies.emotion)
            + _NEED * bool(replies.need)
            + _ACT * (replies.act == query.act)
            + _AROUSAL * bool(replies.feeling.arousal)
        )
        is_stock = replies.act == "ask" and replies.when in TELLING and not _is_tagged(replies)
        slots = {"cause": query.meaning.cause_clause, "thing": story.thing, "who": story.who}
        # Saying the person's words back every time would be parroting.
        may_echo = not any(its.echoes for its in list(self._recent)[-2:])
        starts = {_start(its.text) for its in self._recent}
        for line_id, text in replies.lines.items():
            names = SLOT.findall(text) if "{" in text else ()
            if names and not (may_echo and all(slots[name] for name in names)):
                continue
            if is_stock and not (names or query.may_ask_stock):
                continue
            filled = SLOT.sub(lambda slot: slots[slot[1]] or "", text) if names else text
            worth = score + _SLOT * bool(names) - _SAME_START * (_start(text) in starts)
            if len(story.fits) == len(self._index):
                worth += _FIT * story.fits[self._index[line_id]]
            yield _Candidate(worth, line_id, filled, replies, bool(names))


def _fits(replies: Replies, query: Query) -> bool:
    if query.is_neutral and replies.state not in ("neutral", "unknown"):
        return False
    tagged, feeling, meaning, story = replies.feeling, query.feeling, query.meaning, query.story
    situation = meaning.situation
    if query.occasion in _NOT_NEWS and replies.when is None:
        feeling, situation = Feeling(), None
    elif replies.situation and replies.act == "ask":  # After a plain answer, the story goes on.
        # A good story may have gone wrong unnoticed, so only a bad one's valence is assumed.
        valence = None if query.occasion in _FOLLOWED else feeling.valence
        valence = valence or ("low" if story.valence == "low" else None)
        feeling, situation = Feeling(feeling.arousal, valence), story.situation
    return (
        (query.is_neutral or replies.state != "neutral")
        and (replies.when is None or replies.when == query.occasion)
        and not (query.is_neutral and replies.when and replies.state != "neutral")
        and (replies.act != "celebrate" or query.may_celebrate)
        and tagged.arousal in (None, feeling.arousal)
        and tagged.valence in (None, feeling.valence)
        and (meaning.p_emotion >= _LEAST_TO_NAME or not (replies.emotion or replies.need))
        and (not replies.emotion or meaning.emotion in replies.emotion)
        and (not replies.need or meaning.need in replies.need)
        and (not replies.situation or situation in replies.situation)
        and replies.asks not in story.told
        and (not replies.cue or any(cue in query.plain_text for cue in replies.padded_cues))
    )


def _is_tagged(replies: Replies) -> bool:
    return bool(replies.cue or replies.situation or replies.emotion or replies.need)


def _start(text: str) -> tuple[str, ...]:
    return tuple(text.split(maxsplit=2)[:2])
