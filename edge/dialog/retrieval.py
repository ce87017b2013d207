"""Choosing from the bank the line that fits best and has not been said."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from edge.common.axes import Feeling
from edge.dialog.bank import SLOT, Bank, Replies
from edge.dialog.types import Act, Occasion, Part
from edge.modalities.words.types import Meaning

# What each tag that fits is worth: the more particular, the more.
_CUE, _SLOT, _EMOTION, _NEED, _ACT, _AROUSAL = 8.0, 4.5, 3.0, 2.0, 1.5, 1.0
_SAME_START = 2.5
_RECENT_LINES = 4
_NOT_NEWS = ("question", "greeting", "thanks", "not_english")


@dataclass(frozen=True, slots=True)
class Query:
    feeling: Feeling
    meaning: Meaning
    act: Act
    plain_text: str = ""
    occasion: Occasion | None = None
    is_neutral: bool = False


class _Candidate(NamedTuple):
    score: float
    id: str
    text: str
    act: Act
    echoes: bool


class Chooser:
    """Fit comes before novelty: an old line in the right tone beats a new one in the wrong."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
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
                for candidate in self._candidates(replies, query):
                    # Named news is met with its own line, even if the reading is unsure.
                    is_news = bool(replies.cue) and candidate.id not in self.said_at
                    if candidate.id != self._last_id.get(is_ask):
                        tier = (replies.when is not None or is_news, is_apt)
                        tiers.setdefault(tier, []).append(candidate)
        if not tiers:
            return None
        best = min(tiers[max(tiers)], key=lambda its: (self.said_at.get(its.id, 0), -its.score))
        place = max(self.said_at.values(), default=0) + 1
        self.said_at[best.id], self._last_id[is_ask] = place, best.id
        self._recent.append(best)
        return Part(best.id, best.text, "bank"), best.act

    def _candidates(self, replies: Replies, query: Query) -> Iterator[_Candidate]:
        score = (
            _CUE * bool(replies.cue)
            + _EMOTION * bool(replies.emotion)
            + _NEED * bool(replies.need)
            + _ACT * (replies.act == query.act)
            + _AROUSAL * bool(replies.feeling.arousal)
        )
        slots = {"cause": query.meaning.cause_clause, "thing": query.meaning.cause_phrase}
        # Saying the person's words back every time would be parroting.
        may_echo = not any(its.echoes for its in list(self._recent)[-2:])
        starts = {_start(its.text) for its in self._recent}
        for line_id, text in replies.lines.items():
            names = SLOT.findall(text) if "{" in text else ()
            if names and not (may_echo and all(slots[name] for name in names)):
                continue
            filled = SLOT.sub(lambda slot: slots[slot[1]] or "", text) if names else text
            worth = score + _SLOT * bool(names) - _SAME_START * (_start(text) in starts)
            yield _Candidate(worth, line_id, filled, replies.act, bool(names))


def _fits(replies: Replies, query: Query) -> bool:
    if query.is_neutral and replies.state not in ("neutral", "unknown"):
        return False
    tagged, feeling, meaning = replies.feeling, query.feeling, query.meaning
    if query.occasion in _NOT_NEWS and replies.when is None:
        feeling = Feeling()
    return (
        (query.is_neutral or replies.state != "neutral")
        and (replies.when is None or replies.when == query.occasion)
        and not (query.is_neutral and replies.when and replies.state != "neutral")
        and tagged.arousal in (None, feeling.arousal)
        and tagged.valence in (None, feeling.valence)
        and (not replies.emotion or meaning.emotion in replies.emotion)
        and (not replies.need or meaning.need in replies.need)
        and (not replies.cue or any(cue in query.plain_text for cue in replies.padded_cues))
    )


def _start(text: str) -> tuple[str, ...]:
    return tuple(text.split(maxsplit=2)[:2])
