"""Turns, and the words that answer them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from edge.affect.felt import Felt
from edge.affect.fuser import Fuser
from edge.common.axes import Axis, Feeling, State
from edge.dialog.flow import Flow, Move, SavedFlow, Turn
from edge.dialog.intent import Said, recognise
from edge.dialog.plain import plain
from edge.dialog.policy import Policy, choose_face, choose_tone, is_worth_cheering
from edge.dialog.repertoire import Repertoire
from edge.dialog.retrieval import TELLING, Chooser, Query
from edge.dialog.story import SURE, TROUBLE_TURNS, UNSURE, Story
from edge.dialog.types import Act, Answer, Hold, Mode, Occasion, Part, Place, Recorded
from edge.modalities.words.modality import HALF_LIFE_S
from edge.modalities.words.types import Emotion, Meaning, Risk

# An alarm ends by itself in case nobody is there to end it, and it was a false one.
ALARM_S = 600.0
# More questions than this in a row make an interview of free talk.
_MOST_ASKS_RUNNING = 3
# "I'm fine", this briefly and after bad news, may be a brave face.
_BRIEF_WORDS = 5
_OCCASION_OF: dict[str, Occasion] = {"question": "question", "yes": "yes", "no": "no", "skip": "no"}


@dataclass(frozen=True, slots=True)
class DialogSettings:
    mode: Mode
    safe_responses: Mapping[Risk, str]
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
    trouble_turns: int = 0
    override_face: str | None = None


class Conversation:
    def __init__(
        self, repertoire: Repertoire, settings: DialogSettings, policy: Policy, fuser: Fuser
    ) -> None:
        self.policy = policy
        self.override: State | None = None
        self.override_face: str | None = None
        self.faces = repertoire.faces
        self.now_s = self._alarmed_until_s = -math.inf
        self._fuser = fuser
        self.turn_id = 0
        self._settings = settings
        self._chooser = Chooser(repertoire.bank)
        self._script = repertoire.script
        self._flow = Flow(repertoire.script, settings.mode)
        self._last: tuple[Part, ...] = ()
        self._asks_running = 0
        self._has_checked_in = self._has_asked_anew = False
        self.story = Story()
        self._so_far = Meaning()
        """What has been heeded of the turn that is under way."""
        self._stirred = (-math.inf, Meaning())
        """The last words that had a feeling in them, and when they were said."""
        self._unanswered: Answer | None = None
        self._has_operator_spoken = False
        """Since the last disclosure."""
        self._safe_response: tuple[Part, ...] = ()

    @property
    def is_external(self) -> bool:
        return self._settings.mode == "external"

    @property
    def emotion(self) -> Emotion | None:
        """That of the person's words, while they are fresh and nothing speaks against them."""
        said_s, words = self._stirred
        holds = words.valence.level in (None, self._fuser.feeling.valence)
        return words.emotion if holds and self.now_s - said_s < HALF_LIFE_S else None

    @property
    def is_alarmed(self) -> bool:
        """Whether the person has lately disclosed a danger."""
        return self.now_s < self._alarmed_until_s

    @property
    def held(self) -> Hold | None:
        return "alert" if self.is_alarmed else self._flow.held

    def saved(self) -> SavedConversation:
        mood, said = dict(self._fuser.mood), dict(self._chooser.said_at)
        flow, trouble_turns = self._flow.saved(), self.story.trouble_turns
        return SavedConversation(
            self.turn_id, flow, self.override, self._alarmed_until_s, mood, said, trouble_turns,
            self.override_face,
        )  # fmt: skip

    def restore(self, now_s: float, saved: SavedConversation) -> None:
        self._flow.restore(saved.flow)
        self.turn_id, self.override = saved.turn_id, saved.override
        self.now_s, self._alarmed_until_s = now_s, saved.alarmed_until_s
        self._fuser.mood, self._chooser.said_at = dict(saved.mood), dict(saved.lines_said)
        self.story = Story(saved.trouble_turns)
        self.override_face = saved.override_face if saved.override_face in self.faces else None

    def start_turn(self) -> None:
        self.turn_id, self._unanswered = self.turn_id + 1, None
        self._fuser.start_turn()

    def open_topic(self, name: str | None) -> Answer | None:
        if self.is_external:  # A manager that labels its topics must not end a hold by that.
            return None
        if name:
            self._alarmed_until_s, self._so_far, self.story = -math.inf, Meaning(), Story()
        if not (move := self._flow.set_topic(name, shares_feeling=self.policy != "neutral")):
            return None
        topic = self._script.topic(name)
        own = Feeling.of(topic.state) if topic and topic.state and topic.own_feeling else Feeling()
        return self._opening(move, own)

    def go_on(self, *, is_quiet: bool = False) -> Answer | None:
        """Someone who was told to pause must hear that the pause is over."""
        is_still_talking = bool(self._so_far.risk)  # The safe response has not been said yet.
        has_paused = self.is_alarmed and not (self.is_external or is_quiet or is_still_talking)
        self._alarmed_until_s, self._so_far = -math.inf, Meaning()
        move = self._flow.go_on()
        if has_paused and not move:
            move = Move(self._flow.place, self._flow.phrase("resume"))
        return self._opening(move, Feeling()) if move else None

    def say(self, text: str, face: str | None, *, is_operator: bool) -> Answer:
        """Someone else's words. They answer the turn that waits for them, if one does."""
        self._has_operator_spoken |= is_operator
        turn, self._unanswered = self._unanswered, None
        feeling = Feeling.of(self.override) if self.override else self._fuser.feeling
        shown = face or choose_face(self.policy, feeling, answering=True)
        place = Place("stopped", self._flow.place.topic) if self.held else self._flow.place
        said = Answer(
            0, (Part("say", text, "operator" if is_operator else "external"),),
            "ask" if "?" in text else "acknowledge", "neutral",
            "compassionate" if self.is_alarmed else shown, Felt(Feeling(), "none"), Meaning(),
            None, place, is_face_named=face is not None,
        )  # fmt: skip
        if not turn:
            return said
        return replace(
            said, turn_id=turn.turn_id, felt=turn.felt, meaning=turn.meaning, intent=turn.intent
        )

    def _opening(self, move: Move, own: Feeling) -> Answer:
        face = choose_face(self.policy, own, answering=True)
        tone, _ = choose_tone(self.policy, own, Meaning())
        felt = Felt(Feeling(), "none")
        act: Act = "ask" if move.place.stage == "asking" else "acknowledge"
        return Answer(0, move.parts, act, tone, face, felt, Meaning(), None, move.place)

    def hear_so_far(self, now_s: float, meaning: Meaning) -> Risk | None:
        """The face follows a turn that is under way. Returns a danger that is new in it."""
        self.now_s, risk = now_s, meaning.risk if meaning.risk != self._so_far.risk else None
        if risk:
            self._alarm()
            self._so_far = replace(self._so_far, risk=risk)
        if self._settings.uses_words and meaning.valence.level:
            self._so_far = replace(self._so_far, valence=meaning.valence)
            self._fuser.hear(now_s, meaning)
            self._stirred = (now_s, meaning)
        return risk

    def end_turn(
        self,
        now_s: float,
        text: str | None,
        meaning: Meaning,
        recorded: Recorded | None = None,
        *,
        resumes: bool = False,
    ) -> Answer:
        if not self._fuser.is_in_turn:
            self.start_turn()
        said = recognise(text, meaning, self._script)
        said = replace(said, resumes=resumes and self._has_asked_anew)
        if not recorded:
            answer = self._answer(now_s, text, meaning, said)
            self._unanswered = None if answer.parts else answer
            return answer
        if recorded.tells is not None:
            said = replace(said, tells=recorded.tells)
        answer = self._answer(now_s, text, meaning, said)
        if recorded.place.stage != "stopped":
            self._flow.move_to(recorded.place)
        face = recorded.face if recorded.face in self.faces else answer.face
        return replace(
            answer, parts=recorded.parts, act=recorded.act, tone=recorded.tone, face=face,
            intent=recorded.intent, place=recorded.place, may_be_reworded=recorded.was_reworded,
        )  # fmt: skip

    def note_said(self, answer: Answer) -> None:
        self.story.note_said(answer.text)
        if answer.intent != "repeat" or not self._last:
            self._last = answer.parts

    def _alarm(self) -> None:
        """An outside manager, like a script, waits for the operator however long that takes."""
        self._alarmed_until_s = math.inf if self.is_external else self.now_s + ALARM_S
        self._has_operator_spoken = False

    def _answer(self, now_s: float, text: str | None, meaning: Meaning, said: Said) -> Answer:
        so_far, self._so_far, self.now_s = self._so_far, Meaning(), now_s
        if so_far.valence.level or "correction" in meaning.moves:
            self._fuser.forget_words()  # The whole turn has the last word, even if it is unclear.
        if risk := meaning.risk or so_far.risk:
            self._alarm()
        if self.is_alarmed:
            return self._safe_answer(now_s, said, meaning, risk)
        # "Thanks" and "no" are moves in the dialog, and not news of how someone feels.
        heeded = meaning if self._settings.uses_words and said.tells else Meaning()
        was_low = self.story.was_low
        if text and said.tells:
            self.story.hear(text, heeded)
        elif said.intent == "skip":
            self.story.leave_subject()
        felt = self._felt(now_s, heeded)
        turn = Turn(said, felt.feeling, heeded.emotion)
        before = self._flow.place
        move = self._flow.take(turn, self._last, shares_feeling=self.policy != "neutral")
        self._has_asked_anew = said.resumes or move.place != before
        query = self._query(plain(text or ""), said, felt, heeded, was_low)
        tone, act = choose_tone(self.policy, query.feeling, query.meaning)
        if act == "celebrate" and not query.may_celebrate:
            tone, act = "warmth", "acknowledge"
        parts: tuple[Part, ...] = ()
        if move.reacts:
            parts, act = self._react(replace(query, act=act), said, move)
        else:
            act = "ask" if move.place.stage == "asking" else "acknowledge"
        shown = self._fuser.feeling if said.social == "filler" else query.feeling
        face = choose_face(self.policy, shown, answering=True)
        may_be_reworded = bool(text and parts) and not query.is_neutral
        parts += move.parts
        return Answer(
            self.turn_id, parts, act, tone, face, felt, meaning, said.intent, move.place,
            may_be_reworded and move.place.stage != "stopped",
        )  # fmt: skip

    def _felt(self, now_s: float, heeded: Meaning) -> Felt:
        felt = self._fuser.end_turn(now_s, heeded)
        if not heeded.feeling.is_unknown or heeded.emotion:
            self._stirred = (now_s, heeded)
        if self.override:
            return replace(felt, feeling=Feeling.of(self.override), basis="override")
        return felt

    def _safe_answer(self, now_s: float, said: Said, meaning: Meaning, risk: Risk | None) -> Answer:
        # Whatever the reader made of such words, they must not bring a smile.
        heeded = (
            meaning if self._settings.uses_words and meaning.valence.level == "low" else Meaning()
        )
        felt, place = self._felt(now_s, heeded), self._flow.halt()
        # The words are forgotten, or they could come back as a cause that a server is sent.
        self.story = Story(TROUBLE_TURNS)
        if risk:
            name = "safety" if risk == "self_harm" else f"safety/{risk}"
            parts: tuple[Part, ...] = (Part(name, self._settings.safe_responses[risk], "safety"),)
            self._safe_response = parts
        elif self.is_external and self._has_operator_spoken:
            # It is by its response that a wish to stop reaches the console's banner.
            parts = self._flow.phrase("stop") if said.intent == "stop" else ()
        elif said.intent == "repeat" and self._safe_response:  # It may hold a number to call.
            parts = (*self._flow.phrase("repeat"), *self._safe_response)
        else:
            parts = self._flow.phrase("alarm")
        return Answer(
            self.turn_id, parts, "console", "calm", "compassionate", felt, meaning, said.intent,
            place, risk=risk,
        )  # fmt: skip

    def _query(self, text: str, said: Said, felt: Felt, words: Meaning, was_low: bool) -> Query:
        feeling, is_neutral, story = felt.feeling, self.policy == "neutral", self.story
        occasion = said.social or (None if said.tells else _OCCASION_OF.get(said.intent))
        is_brief = len(text.split()) <= _BRIEF_WORDS and not said.goes_on
        is_brave = was_low and words.emotion == "contentment" and is_brief
        if not is_brief and plain(words.cause or "") not in text:  # They have moved on from it.
            words = replace(words, cause_clause=None)
        p_high = words.valence.p_high
        is_sure = not 1 - SURE < (p_high or 0.0) < SURE
        is_unsure = UNSURE[0] < (p_high or 0.0) < UNSURE[1] or (story.has_turned and not is_sure)
        would_cheer = choose_tone(self.policy, feeling, words)[1] == "celebrate"
        may_celebrate = not story.trouble_turns and is_worth_cheering(words)
        has_checked_in, self._has_checked_in = self._has_checked_in, False
        if felt.basis == "override":
            words, story, may_celebrate = Meaning(), Story(), True
        elif "correction" in words.moves:
            # To be wrong twice would be worse than to ask.
            level = words.valence.level if is_sure or words.valence.level == "low" else None
            feeling, occasion, may_celebrate = Feeling(None, level), "correction", False
        elif is_brave or (felt.conflict and feeling.valence is None):
            feeling, words = Feeling(feeling.arousal), Meaning()
            if not has_checked_in:
                occasion, self._has_checked_in = "disagreement", True
        elif was_low and feeling.valence != "low" and (feeling.valence is None or is_unsure):
            # Only the turn after bad news is met gently for that reason alone.
            feeling, words, occasion = Feeling(None, "low"), Meaning(), occasion or "mood"
        elif feeling.valence == "high" and story.trouble_turns:
            if is_unsure:
                feeling, words = Feeling(), Meaning()
            else:
                feeling, occasion = Feeling(None, "high"), occasion or "bittersweet"
        elif is_unsure or (would_cheer and not may_celebrate):
            feeling, occasion = Feeling(None, feeling.valence), occasion or "unsure"
            words = Meaning(cause_clause=words.cause_clause)
        if is_neutral:
            words, story = Meaning(), Story()
        cues = f" {text} " if self._settings.uses_words else ""
        return Query(
            feeling, words, "acknowledge", story, cues, occasion, is_neutral, may_celebrate
        )

    def _react(self, query: Query, said: Said, move: Move) -> tuple[tuple[Part, ...], Act]:
        found = [self._chooser.choose(query)]
        act = found[0][1] if found[0] else query.act
        if said.intent == "question" and said.tells and query.occasion != "correction":
            found.append(self._chooser.choose(replace(query, occasion="question")))
        if move.place.stage == "free" and not move.parts:
            found.append(self._ask(replace(query, act="ask")))
            act = "ask" if query.occasion == "disagreement" else act
        else:
            self._asks_running = 0
        return tuple(choice[0] for choice in found if choice), act

    def _ask(self, query: Query) -> tuple[Part, Act] | None:
        """Someone who has just answered is asked again only about what they have told."""
        running, self._asks_running = self._asks_running, 0
        is_felt = query.feeling.valence is not None
        if query.occasion == "filler":
            return None
        # The neutral agent, and one that goes by no words, have only stock questions.
        follows_words = bool(query.plain_text.strip()) and not query.is_neutral
        query = replace(query, may_ask_stock=not (running and follows_words))
        is_interview = running >= _MOST_ASKS_RUNNING and query.occasion in TELLING
        rests = is_interview and (is_felt or follows_words)
        if not rests and (question := self._chooser.choose(query)):
            self._asks_running = running + 1
            return question
        if is_felt:
            return None
        return self._chooser.choose(replace(query, occasion="listening", story=Story()))
