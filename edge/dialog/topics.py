"""A script's topics: their questions, and where each answer leads."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from edge.common.axes import Feeling, Level, State
from edge.common.toml_file import suggest
from edge.dialog.speech import Id, Lower, OneOrMore, Phrases, Speech, Table
from edge.modalities.words.types import Emotion

END = "end"
Way = Literal["next", "yes", "no", "skip"]
_WAYS: tuple[Way, ...] = ("next", "yes", "no", "skip")
_Upper = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)


def refuse_twins(what: str, ids: Iterable[str]) -> None:
    if twice := [name for name, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"two {what} have the ID {twice[0]}. Rename one")


class Branch(Table):
    """It is taken if all the conditions that it gives hold."""

    means: Phrases = ()
    valence: Annotated[Level | None, Lower] = None
    arousal: Annotated[Level | None, Lower] = None
    emotion: Annotated[tuple[Annotated[Emotion, Lower], ...], OneOrMore] = ()
    answer: Annotated[Literal["yes", "no"] | None, Lower] = None
    at_most: Annotated[int, Field(ge=1, le=100)] | None = None
    """How often it can be taken in one go through the topic."""
    reply: Speech | None = None
    next: str | None = None

    @property
    def is_on_feeling(self) -> bool:
        return bool(self.valence or self.arousal or self.emotion)

    def fits(self, way: Way | None, feeling: Feeling, emotion: Emotion | None) -> bool:
        """Apart from what the answer means."""
        return (
            self.answer in (None, way)
            and self.valence in (None, feeling.valence)
            and self.arousal in (None, feeling.arousal)
            and (not self.emotion or emotion in self.emotion)
        )

    def hides(self, later: "Branch") -> bool:
        feeling = Feeling(later.arousal, later.valence)
        is_wider = all(self.fits(later.answer, feeling, its) for its in later.emotion or [None])
        return is_wider and not self.at_most and self.means in ((), later.means)

    @model_validator(mode="after")
    def _has_a_point(self) -> Self:
        if not (self.means or self.is_on_feeling or self.answer):
            raise ValueError("it has no condition. Add means, valence, arousal, emotion or answer")
        if not (self.reply or self.next):
            raise ValueError("it does nothing. Add reply, next or both")
        return self


class Question(Table):
    id: Id
    text: Speech
    explain: Speech | None = None
    reply: Speech | None = None
    branches: tuple[Branch, ...] = ()
    next: str | None = None
    yes: str | None = None
    no: str | None = None
    skip: str | None = None

    def targets(self) -> Iterator[tuple[str, str | None, bool]]:
        """The key that names each, the target, and whether it can be taken without end."""
        for way in _WAYS:
            yield way, getattr(self, way), True
        for branch in self.branches:
            yield "a branch with next", branch.next, not branch.at_most

    @model_validator(mode="after")
    def _hides_no_branch(self) -> Self:
        for n, later in enumerate(self.branches):
            if any(branch.hides(later) for branch in self.branches[:n]):
                raise ValueError(
                    f"branch number {n + 1} is never taken, since one above it takes all its "
                    "answers. Move it up, or cut it"
                )
        return self


class Topic(Table):
    id: Id
    state: Annotated[State | None, _Upper] = None
    opening: Speech | None = None
    own_feeling: Speech | None = None
    questions: Annotated[tuple[Question, ...], Field(min_length=1)]

    @cached_property
    def _index(self) -> dict[str, int]:
        return {question.id: n for n, question in enumerate(self.questions)}

    def after(self, question: Question, target: str | None) -> Question | None:
        """A target that is not given is the question's `next`, and that is the question below."""
        target = target or question.next
        if target == END:
            return None
        n = self._index[target] if target else self._index[question.id] + 1
        return self.questions[n] if n < len(self.questions) else None

    @model_validator(mode="after")
    def _has_known_targets(self) -> Self:
        refuse_twins("questions", (question.id for question in self.questions))
        if END in self._index:
            raise ValueError(f'"{END}" ends a topic, so no question can have that ID. Rename it')
        for n, question in enumerate(self.questions):
            for key, target, is_endless in question.targets():
                said = f'question {question.id} has {key} = "{target}"'
                if target and target != END and target not in self._index:
                    nearest = suggest(target, [*self._index, END]).removesuffix(".")
                    raise ValueError(f"{said}, which is no question of this topic. {nearest}")
                if is_endless and self._index.get(target or END, n + 1) <= n:
                    raise ValueError(
                        f"{said}, which leads back and could loop for ever. Name one below it or "
                        f"{END}, or go back by a branch that has at_most"
                    )
        return self

    @model_validator(mode="after")
    def _reaches_every_question(self) -> Self:
        reached = [self.questions[0]]
        for question in reached:
            for _, target, _ in question.targets():
                if (following := self.after(question, target)) and following not in reached:
                    reached.append(following)
        if lost := [question.id for question in self.questions if question not in reached]:
            raise ValueError(f"no branch leads to question {lost[0]}. Add one, or cut it")
        return self
