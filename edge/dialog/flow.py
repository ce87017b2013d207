"""Following the script. The same answers lead to the same questions in every condition."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from edge.common.axes import Feeling
from edge.dialog.intent import Said
from edge.dialog.script import Phrase, Script, branch_name
from edge.dialog.topics import Question, Topic, Way
from edge.dialog.types import Hold, Mode, Part, Place
from edge.modalities.words.types import Emotion

_WAY_OF: dict[str, Way] = {"yes": "yes", "no": "no", "skip": "skip", "silence": "skip"}


class Turn(NamedTuple):
    """All that a script can branch on."""

    said: Said
    feeling: Feeling
    emotion: Emotion | None


@dataclass(frozen=True, slots=True)
class Move:
    """What the script does with a turn."""

    place: Place
    parts: tuple[Part, ...] = ()
    reacts: bool = False
    """Whether a reply from the bank comes first."""


@dataclass(frozen=True, slots=True)
class SavedFlow:
    place: Place
    to_come: list[str]
    leads: bool
    held: Hold | None
    uses: dict[Phrase, int]
    taken: dict[str, int] = field(default_factory=dict)


class Flow:
    def __init__(self, script: Script, mode: Mode) -> None:
        self._script, self._is_external = script, mode == "external"
        self._to_come = list(script.topics) if mode == "script" else []
        self._at: tuple[Topic, Question] | None = None
        self._leads = False
        """Whether the agent chose the topic, and so goes on to the next by itself."""
        self.held: Hold | None = None
        self._was_silent = self._has_repeated = False
        self._uses: Counter[Phrase] = Counter()
        self._taken: Counter[str] = Counter()
        """How often each branch was, since its topic began."""

    @property
    def place(self) -> Place:
        topic, question = (self._at[0].id, self._at[1].id) if self._at else (None, None)
        if self.held:
            return Place("stopped", topic)
        return Place("asking" if self._at else "free", topic, question)

    def saved(self) -> SavedFlow:
        place = Place("asking", self._at[0].id, self._at[1].id) if self._at else Place("free")
        to_come = [topic.id for topic in self._to_come]
        return SavedFlow(
            place, to_come, self._leads, self.held, dict(self._uses), dict(self._taken)
        )

    def restore(self, saved: SavedFlow) -> None:
        """The script may have been edited since. What it no longer has is left out."""
        self._to_come = [topic for topic in self._to_come if topic.id in saved.to_come]
        self.move_to(saved.place)
        self._leads, self.held, self._uses = saved.leads, saved.held, Counter(saved.uses)
        self._taken = Counter(saved.taken)

    def move_to(self, place: Place) -> None:
        self._at = self.held = None
        if place.stage == "asking" and (topic := self._script.topic(place.topic)):
            asked = (its for its in topic.questions if its.id == place.question)
            self._at = (topic, next(asked, topic.questions[0]))
            self._to_come = [other for other in self._to_come if other is not topic]

    def set_topic(self, name: str | None, *, shares_feeling: bool) -> Move | None:
        """The operator's choice. One that the script lacks is talked about freely."""
        self._at, self._leads = None, False
        self.held, self._was_silent, self._has_repeated = None, False, False
        topic = self._script.topic(name)
        return self._move(self._begin(topic, shares_feeling)) if topic else None

    def halt(self) -> Place:
        """Ask nothing more from the script until the operator says so."""
        self.held = "alert" if self._at or self._to_come else None
        return Place("stopped", self._at[0].id if self._at else None)

    def go_on(self) -> Move | None:
        """The open question is asked again, if there is one."""
        was_held, self.held = self.held, None
        if not (was_held and self._at):
            return None
        return self._move((*self.phrase("resume"), *self._asking()))

    def take(self, turn: Turn, last: tuple[Part, ...], *, shares_feeling: bool) -> Move:
        said = turn.said
        had_repeated, self._has_repeated = self._has_repeated, said.intent == "repeat"
        was_silent, self._was_silent = self._was_silent, said.intent == "silence"
        if said.intent == "stop":
            self.held = self.held or "stop"
            return self._move(self.phrase("stop"))
        if self._is_external:
            self.held = None if said.goes_on and self.held == "stop" else self.held
            return self._move(())
        # Whoever asks for the question twice running has probably heard it.
        is_puzzled = said.wants_explaining or (had_repeated and self._has_repeated)
        if is_puzzled and not self.held and self._at and self._at[1].explain:
            topic, question = self._at
            explanation = _part(f"{topic.id}/explain/{question.id}", question.explain)
            return self._move((*explanation, *self._asking()))
        if said.intent == "repeat" and last:
            again = self._asking() if self._at and not self.held else last
            return self._move((*self.phrase("repeat"), *again))
        if self.held and (self._at or self._to_come) and (self.held == "alert" or not said.goes_on):
            return self._talk_freely(said)
        if move := self.go_on():
            return move
        if not self._at and self._to_come:
            greeting = () if self._uses["greeting"] or last else self.phrase("greeting")
            self._leads = True
            return self._move((*greeting, *self._begin(self._to_come[0], shares_feeling)))
        if not self._at:
            return self._talk_freely(said)
        if said.intent == "silence" and not was_silent:
            return self._move((*self.phrase("silence"), *self._asking()))
        is_aside = said.social or (said.intent in ("question", "repeat") and not said.tells)
        if is_aside or said.resumes:
            return self._move(self._asking(), reacts=True)
        self._was_silent = False
        return self._advance(turn, shares_feeling)

    def _talk_freely(self, said: Said) -> Move:
        if said.intent in ("silence", "repeat"):
            return self._move(self.phrase("silence"))
        return self._move((), reacts=True)

    def _advance(self, turn: Turn, shares_feeling: bool) -> Move:
        assert self._at is not None
        topic, question = self._at
        way = _WAY_OF.get(turn.said.answer or turn.said.intent, "next")
        if way == "skip":
            parts, target = self.phrase("skip"), None
        else:
            parts, target = self._branch(turn, way, shares_feeling)
        target = target or getattr(question, way)
        following = None if turn.said.leaves_topic else topic.after(question, target)
        if following:
            self._at = (topic, following)
            return self._move((*parts, *self._asking()), reacts=not parts)
        self._at = None
        if self._leads and self._to_come:
            opening = self._begin(self._to_come[0], shares_feeling)
            return self._move((*parts, *opening), reacts=not parts)
        closing = self.phrase("farewell" if self._leads else "topic_end")
        return Move(Place("done", topic.id), (*parts, *closing), reacts=not parts)

    def _branch(
        self, turn: Turn, way: Way, shares_feeling: bool
    ) -> tuple[tuple[Part, ...], str | None]:
        """The script's reply to an answer, and the target of the first branch that it fits."""
        assert self._at is not None
        topic, question = self._at
        usual = _part(f"{topic.id}/reply/{question.id}", question.reply)
        named = {branch_name(topic, question, n): its for n, its in enumerate(question.branches)}
        meant = next((named[name].means for name in turn.said.means if name in named), ())
        for name, branch in named.items():
            fits = branch.means in ((), meant) and branch.fits(way, turn.feeling, turn.emotion)
            if fits and self._taken[name] < (branch.at_most or math.inf):
                self._taken[name] += 1
                # A reply to a feeling would be empathy, which the neutral condition must lack.
                reply = branch.reply if shares_feeling or not branch.is_on_feeling else None
                return _part(name, reply) or usual, branch.next
        return usual, None

    def _begin(self, topic: Topic, shares_feeling: bool) -> tuple[Part, ...]:
        self._to_come = [other for other in self._to_come if other is not topic]
        self._at, self._taken = (topic, topic.questions[0]), Counter()
        texts = {"opening": topic.opening, "own_feeling": shares_feeling and topic.own_feeling}
        parts = (Part(f"{topic.id}/{name}", text, "script") for name, text in texts.items() if text)
        return (*parts, *self._asking())

    def _asking(self) -> tuple[Part, ...]:
        assert self._at is not None
        topic, question = self._at
        return (Part(f"{topic.id}/ask/{question.id}", question.text, "script"),)

    def phrase(self, name: Phrase) -> tuple[Part, ...]:
        texts = self._script.phrases[name]
        n = self._uses[name] % len(texts)
        self._uses[name] += 1
        return (Part(f"phrase/{name}/{n + 1}", texts[n], "script"),)

    def _move(self, parts: tuple[Part, ...], *, reacts: bool = False) -> Move:
        return Move(self.place, parts, reacts)


def _part(part_id: str, text: str | None) -> tuple[Part, ...]:
    return (Part(part_id, text, "script"),) if text else ()
