"""The dialog's script, as it is written and checked."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from edge.common.axes import State
from edge.common.toml_file import suggest
from edge.dialog.speech import Id, Lower, OneOrMore, Speech, Table

END = "end"
Branch = Literal["next", "yes", "no", "skip"]
Phrase = Literal[
    "greeting", "repeat", "skip", "silence", "stop", "resume", "topic_end", "farewell", "alarm"
]
_BRANCHES: tuple[Branch, ...] = ("next", "yes", "no", "skip")
_Upper = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)


def _refuse_twins(what: str, ids: Iterable[str]) -> None:
    if twice := [name for name, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"two {what} have the ID {twice[0]}. Rename one")


def _checked_language(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}", tag):
        raise ValueError("it is no language tag. Write one such as en, de or pt-BR")
    language, *rest = re.split("[-_]", tag)
    return "-".join([language.lower(), *rest])


class Question(Table):
    id: Id
    text: Speech
    next: str | None = None
    yes: str | None = None
    no: str | None = None
    skip: str | None = None


class Topic(Table):
    id: Id
    state: Annotated[State | None, _Upper] = None
    opening: Speech | None = None
    own_feeling: Speech | None = None
    questions: Annotated[tuple[Question, ...], Field(min_length=1)]

    @cached_property
    def _index(self) -> dict[str, int]:
        return {question.id: n for n, question in enumerate(self.questions)}

    def after(self, question: Question, branch: Branch) -> Question | None:
        """A branch that is not given is `next`, and that is the question below."""
        target = getattr(question, branch) or question.next
        if target == END:
            return None
        n = self._index[target] if target else self._index[question.id] + 1
        return self.questions[n] if n < len(self.questions) else None

    @model_validator(mode="after")
    def _can_be_followed(self) -> Self:
        _refuse_twins("questions", (question.id for question in self.questions))
        if END in self._index:
            raise ValueError(f'"{END}" ends a topic, so no question can have that ID. Rename it')
        reached = {self.questions[0].id}
        for n, question in enumerate(self.questions):
            for branch in _BRANCHES:
                target = getattr(question, branch)
                said = f'question {question.id} has {branch} = "{target}"'
                if target not in (None, END) and target not in self._index:
                    nearest = suggest(target, [*self._index, END]).removesuffix(".")
                    raise ValueError(f"{said}, which is no question of this topic. {nearest}")
                if self._index.get(target, n + 1) <= n:
                    raise ValueError(f"{said}, which leads back. Name one below it, or {END}")
                if following := self.after(question, branch):
                    reached.add(following.id)
            if question.id not in reached:
                raise ValueError(f"no branch leads to question {question.id}. Add one, or cut it")
        return self


class Script(Table):
    version: Literal[1] = 1
    language: Annotated[str, AfterValidator(_checked_language)] = "en"
    phrases: dict[
        Annotated[Phrase, Lower], Annotated[tuple[Speech, ...], OneOrMore, Field(min_length=1)]
    ] = Field(default_factory=dict)
    topics: tuple[Topic, ...] = ()

    @model_validator(mode="after")
    def _has_no_twins(self) -> Self:
        _refuse_twins("topics", (topic.id for topic in self.topics))
        return self

    @property
    def is_english(self) -> bool:
        return self.language.partition("-")[0] in ("en", "eng")

    @property
    def warning(self) -> str | None:
        if self.is_english:
            return None
        return (
            f"The script's language is {self.language}, and words are read only in English. They "
            "will give no valence, and a disclosure of danger may raise no alert. Someone who "
            "speaks the language must follow the conversation."
        )

    def topic(self, name: str | None) -> Topic | None:
        return next((topic for topic in self.topics if topic.id == name), None)
