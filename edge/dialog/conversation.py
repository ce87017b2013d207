"""Turns, and the words that answer them."""

import math
from dataclasses import dataclass, replace

from edge.affect.fuser import Felt, Fuser
from edge.common.axes import Axis, Feeling, State
from edge.dialog.flow import Flow, Move, SavedFlow
from edge.dialog.intent import Said, recognise
from edge.dialog.plain import plain
from edge.dialog.policy import Policy, choose_face, choose_tone
from edge.dialog.repertoire import Repertoire
from edge.dialog.retrieval import Chooser, Query
from edge.dialog.safety import speaks_of_self_harm
from edge.dialog.types import Act, Answer, Hold, Mode, Occasion, Part
from edge.modalities.words.types import Meaning

# An alarm ends by itself in case nobody is there to end it, and it was a false one.
ALARM_S = 600.0
# A mood below this sets the tone of a turn that has no valence of its own. A good mood does not:
# the turn may be bad news that was not understood.
_LOW_MOOD = 0.42
# More questions than this in a row make an interview of free talk.
_MOST_ASKS_RUNNING = 2
# "I'm fine", this briefly and in a low mood, may be a brave face.
_BRIEF_WORDS = 5
# Words with odds between these are too often misread to be met with delight or grief.
_UNSURE = (0.2, 0.8)
_OCCASION_OF: dict[str, Occasion] = {"question": "question", "yes": "yes", "no": "no", "skip": "no"}


@dataclass(frozen=True, slots=True)
class DialogSettings:
    mode: Mode
    safe_response: str
    uses_words: bool
    """The paper's agent goes by the body alone."""


@dataclass(frozen=True, slots=True)
class SavedConversation:
    turn_id: int
    flow: SavedFlow
    override: State | None
    alarmed_until_s: float
    mood: dict[Axis, tuple[float, float]]
    lines_said: dict[str, int]


class Conversation:
    def __init__(
        self, repertoire: Repertoire, settings: DialogSettings, policy: Policy, fuser: Fuser
    ) -> None:
        self.policy = policy
        self.override: State | None = None
        self.now_s = self._alarmed_until_s = -math.inf
        self._fuser = fuser
        self.turn_id = 0
        self._settings = settings
        self._chooser = Chooser(repertoire.bank)
        self._script = repertoire.script
        self._flow = Flow(repertoire.script, settings.mode)
        self._last: tuple[Part, ...] = ()
        self._asks_running = 0
        self._has_checked_in = False

    @property
    def is_alarmed(self) -> bool:
        """Whether the person has lately spoken of self-harm."""
        return self.now_s < self._alarmed_until_s

    @property
    def held(self) -> Hold | None:
        return "alert" if self.is_alarmed else self._flow.held

    def saved(self) -> SavedConversation:
        mood, said = dict(self._fuser.mood), dict(self._chooser.said_at)
        flow = self._flow.saved()
        return SavedConversation(
            self.turn_id, flow, self.override, self._alarmed_until_s, mood, said
        )

    def restore(self, now_s: float, saved: SavedConversation) -> None:
        self._flow.restore(saved.flow)
        self.turn_id, self.override = saved.turn_id, saved.override
        self.now_s, self._alarmed_until_s = now_s, saved.alarmed_until_s
        self._fuser.mood, self._chooser.said_at = dict(saved.mood), dict(saved.lines_said)

    def start_turn(self) -> None:
        self.turn_id += 1
        self._fuser.start_turn()

    def open_topic(self, name: str | None) -> Answer | None:
        if name:
            self._alarmed_until_s = -math.inf
        if not (move := self._flow.set_topic(name, shares_feeling=self.policy != "neutral")):
            return None
        topic = self._script.topic(name)
        own = Feeling.of(topic.state) if topic and topic.state and topic.own_feeling else Feeling()
        return self._opening(move, own)

    def go_on(self) -> Answer | None:
        self._alarmed_until_s = -math.inf
        move = self._flow.go_on()
        return self._opening(move, Feeling()) if move else None

    def _opening(self, move: Move, own: Feeling) -> Answer:
        face = choose_face(self.policy, own, answering=True)
        tone, _ = choose_tone(self.policy, own, Meaning())
        felt = Felt(Feeling(), "none")
        return Answer(0, move.parts, "ask", tone, face, felt, Meaning(), None, move.place)

    def end_turn(self, now_s: float, text: str | None, meaning: Meaning) -> Answer:
        if not self._fuser.is_in_turn:
            self.start_turn()
        said = recognise(text)
        is_at_risk = speaks_of_self_harm(text or "")
        self.now_s = now_s
        if is_at_risk:
            self._alarmed_until_s = now_s + ALARM_S
        if self.is_alarmed:
            return self._safe_answer(now_s, said, meaning, is_new=is_at_risk)
        if said.intent == "answer" and meaning.valence.doubt == "not_english":
            said = Said("answer", social="not_english")
        # "Thanks" and "no" are moves in the dialog, and not news of how someone feels.
        heeded = meaning if self._settings.uses_words and said.tells else Meaning()
        was_low = self._is_mood_low(now_s)
        felt = self._felt(now_s, heeded)
        move = self._flow.take(said, self._last, shares_feeling=self.policy != "neutral")
        query = self._query(plain(text or ""), said, felt, heeded, was_low)
        tone, act = choose_tone(self.policy, query.feeling, query.meaning)
        parts: tuple[Part, ...] = ()
        if move.reacts:
            parts, act = self._react(replace(query, act=act), said, move)
        else:
            act = "ask" if move.place.stage == "asking" else "acknowledge"
        face = choose_face(self.policy, query.feeling, answering=True)
        may_be_reworded = bool(text and parts) and not query.is_neutral
        parts += move.parts
        return Answer(
            self.turn_id, parts, act, tone, face, felt, meaning, said.intent, move.place,
            may_be_reworded and move.place.stage != "stopped",
        )  # fmt: skip

    def note_said(self, answer: Answer) -> None:
        if answer.intent != "repeat" or not self._last:
            self._last = answer.parts

    def _felt(self, now_s: float, heeded: Meaning) -> Felt:
        felt = self._fuser.end_turn(now_s, heeded)
        if self.override:
            return replace(felt, feeling=Feeling.of(self.override), basis="override")
        return felt

    def _safe_answer(self, now_s: float, said: Said, meaning: Meaning, *, is_new: bool) -> Answer:
        # Whatever the reader made of such words, they must not bring a smile.
        heeded = (
            meaning if self._settings.uses_words and meaning.valence.level == "low" else Meaning()
        )
        felt, place = self._felt(now_s, heeded), self._flow.halt()
        safe = (Part("safety", self._settings.safe_response, "safety"),)
        parts = safe if is_new else self._flow.phrase("alarm")
        return Answer(
            self.turn_id, parts, "console", "calm", "compassionate", felt, meaning, said.intent,
            place,
        )  # fmt: skip

    def _query(self, text: str, said: Said, felt: Felt, words: Meaning, was_low: bool) -> Query:
        feeling, is_neutral = felt.feeling, self.policy == "neutral"
        occasion = said.social or (None if said.tells else _OCCASION_OF.get(said.intent))
        is_brief = len(text.split()) <= _BRIEF_WORDS and not said.goes_on
        is_brave = was_low and words.emotion == "contentment" and is_brief
        is_unsure = _UNSURE[0] < (words.valence.p_high or 0.0) < _UNSURE[1]
        has_checked_in, self._has_checked_in = self._has_checked_in, False
        if felt.basis == "override":
            words = Meaning()
        elif is_brave or (felt.conflict and feeling.valence is None):
            feeling, words = Feeling(feeling.arousal), Meaning()
            if not has_checked_in:
                occasion, self._has_checked_in = "disagreement", True
        elif was_low and feeling.valence != "low" and (feeling.valence is None or is_unsure):
            feeling, occasion = Feeling(None, "low"), occasion or "mood"
        elif is_unsure:
            feeling, words = Feeling(None, feeling.valence), Meaning()
            occasion = occasion or "unsure"
        cues = f" {text} " if self._settings.uses_words else ""
        return Query(
            feeling, Meaning() if is_neutral else words, "acknowledge", cues, occasion, is_neutral
        )

    def _is_mood_low(self, now_s: float) -> bool:
        p_high = self._fuser.mood_at(now_s, "valence")
        return self._settings.uses_words and p_high is not None and p_high < _LOW_MOOD

    def _react(self, query: Query, said: Said, move: Move) -> tuple[tuple[Part, ...], Act]:
        found = [self._chooser.choose(query)]
        act = found[0][1] if found[0] else query.act
        if said.intent == "question" and said.tells:
            found.append(self._chooser.choose(replace(query, occasion="question")))
        wants_rest = self._asks_running >= _MOST_ASKS_RUNNING and query.feeling.valence is not None
        is_free = move.place.stage == "free" and not move.parts
        if is_free and (query.occasion not in (None, "mood", "unsure") or not wants_rest):
            found.append(self._chooser.choose(replace(query, act="ask")))
            self._asks_running += 1
            act = "ask" if query.occasion == "disagreement" else act
        else:
            self._asks_running = 0
        return tuple(choice[0] for choice in found if choice), act
