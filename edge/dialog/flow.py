"""Following the script. It knows nothing of feelings, so all conditions ask the same."""

from collections import Counter
from dataclasses import dataclass

from edge.dialog.intent import Said
from edge.dialog.script import Branch, Phrase, Question, Script, Topic
from edge.dialog.types import Hold, Mode, Part, Place

_BRANCH_OF: dict[str, Branch] = {"yes": "yes", "no": "no", "skip": "skip", "silence": "skip"}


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


class Flow:
    def __init__(self, script: Script, mode: Mode) -> None:
        self._script, self._is_external = script, mode == "external"
        self._to_come = list(script.topics) if mode == "script" else []
        self._at: tuple[Topic, Question] | None = None
        self._leads = False
        """Whether the agent chose the topic, and so goes on to the next by itself."""
        self.held: Hold | None = None
        self._was_silent = False
        self._uses: Counter[Phrase] = Counter()

    @property
    def place(self) -> Place:
        topic, question = (self._at[0].id, self._at[1].id) if self._at else (None, None)
        if self.held:
            return Place("stopped", topic)
        return Place("asking" if self._at else "free", topic, question)

    def saved(self) -> SavedFlow:
        place = Place("asking", self._at[0].id, self._at[1].id) if self._at else Place("free")
        to_come = [topic.id for topic in self._to_come]
        return SavedFlow(place, to_come, self._leads, self.held, dict(self._uses))

    def restore(self, saved: SavedFlow) -> None:
        """The script may have been edited since. What it no longer has is left out."""
        self._to_come = [topic for topic in self._to_come if topic.id in saved.to_come]
        self.move_to(saved.place)
        self._leads, self.held, self._uses = saved.leads, saved.held, Counter(saved.uses)

    def move_to(self, place: Place) -> None:
        self._at = self.held = None
        if place.stage == "asking" and (topic := self._script.topic(place.topic)):
            asked = (its for its in topic.questions if its.id == place.question)
            self._at = (topic, next(asked, topic.questions[0]))
            self._to_come = [other for other in self._to_come if other is not topic]

    def set_topic(self, name: str | None, *, shares_feeling: bool) -> Move | None:
        """The operator's choice. One that the script lacks is talked about freely."""
        self._at, self._leads = None, False
        self.held, self._was_silent = None, False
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

    def take(self, said: Said, last: tuple[Part, ...], *, shares_feeling: bool) -> Move:
        was_silent, self._was_silent = self._was_silent, said.intent == "silence"
        if said.intent == "stop":
            self.held = self.held or "stop"
            return self._move(self.phrase("stop"))
        if self._is_external:
            self.held = None if said.goes_on and self.held == "stop" else self.held
            return self._move(())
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
        if said.social or (said.intent in ("question", "repeat") and not said.tells):
            return self._move(self._asking(), reacts=True)
        self._was_silent = False
        return self._advance(said, shares_feeling)

    def _talk_freely(self, said: Said) -> Move:
        if said.intent in ("silence", "repeat"):
            return self._move(self.phrase("silence"))
        return self._move((), reacts=True)

    def _advance(self, said: Said, shares_feeling: bool) -> Move:
        assert self._at is not None
        topic, question = self._at
        branch = _BRANCH_OF.get(said.answer or said.intent, "next")
        following = None if said.leaves_topic else topic.after(question, branch)
        parts = self.phrase("skip") if branch == "skip" else ()
        if following:
            self._at = (topic, following)
            return self._move((*parts, *self._asking()), reacts=not parts)
        self._at = None
        if self._leads and self._to_come:
            opening = self._begin(self._to_come[0], shares_feeling)
            return self._move((*parts, *opening), reacts=not parts)
        closing = self.phrase("farewell" if self._leads else "topic_end")
        return Move(Place("done", topic.id), (*parts, *closing), reacts=not parts)

    def _begin(self, topic: Topic, shares_feeling: bool) -> tuple[Part, ...]:
        self._to_come = [other for other in self._to_come if other is not topic]
        self._at = (topic, topic.questions[0])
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
