"""The dialog's script, as it is written and checked."""

import re
from functools import cached_property
from itertools import combinations
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from edge.dialog.phrases import Command
from edge.dialog.plain import plain
from edge.dialog.speech import Lower, OneOrMore, Phrases, Speech, Table
from edge.dialog.topics import Question, Topic, refuse_twins

Phrase = Literal[
    "greeting", "repeat", "skip", "silence", "stop", "resume", "topic_end", "farewell", "alarm"
]
_NEEDED: tuple[Command, ...] = ("yes", "no", "skip", "stop")
_QUERIES: dict[str, tuple[str, ...]] = {
    "explain": (
        "What do you mean?", "I don't understand the question.", "Can you explain that?",
        "Could you give me an example?", "In what sense?", "What counts as that?",
        "I don't get it.",
    ),
    "repeat": (
        "Sorry?", "Say that again.", "I didn't hear you.", "Could you repeat the question?",
        "What did you say?", "Pardon?",
    ),
    "question": (
        "What about you?", "What do you think?", "Are you a robot?", "Who are you?",
        "How long will this take?", "Do you have one?",
    ),
    "doubt": ("I don't know.", "No idea.", "I'm not sure.", "I can't think of anything."),
}  # fmt: skip
"""A wish for an explanation, and the turns that it must be told apart from."""


def _checked_language(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}", tag):
        raise ValueError("it is no language tag. Write one such as en, de or pt-BR")
    language, *rest = re.split("[-_]", tag)
    return "-".join([language.lower(), *rest])


def branch_name(topic: Topic, question: Question, n: int) -> str:
    """`n` counts from 0."""
    return f"{topic.id}/branch/{question.id}/{n + 1}"


class Script(Table):
    version: Literal[1] = 1
    language: Annotated[str, AfterValidator(_checked_language)] = "en-US"
    """Empty only in sessions that are older than this key, whose SSML named none."""
    mode: Annotated[Literal["free", "script"], Lower] = "free"
    """For a config that sets none."""
    phrases: dict[
        Annotated[Phrase, Lower], Annotated[tuple[Speech, ...], OneOrMore, Field(min_length=1)]
    ] = Field(default_factory=dict)
    hears: dict[Annotated[Command, Lower], Phrases] = Field(default_factory=dict)
    topics: tuple[Topic, ...] = ()

    @model_validator(mode="after")
    def _has_no_twins(self) -> Self:
        refuse_twins("topics", (topic.id for topic in self.topics))
        for one, other in combinations(self.hears, 2):
            both = set(map(plain, self.hears[one])) & set(map(plain, self.hears[other]))
            if both and {one, other} not in ({"go_on", "skip"}, {"go_on", "yes"}):
                raise ValueError(f'[hears] has "{min(both)}" for {one} and for {other}. Keep one')
        return self

    @model_validator(mode="after")
    def _needs_no_english(self) -> Self:
        lacking = {
            "hears": [name for name in _NEEDED if not self.hears.get(name)],
            "phrases": [name for name in get_args(Phrase) if name not in self.phrases],
        }
        lacks = [f"{', '.join(names)} under [{table}]" for table, names in lacking.items() if names]
        if lacks and not self.is_english:
            raise ValueError(
                f"its language is {self.language}, so the English phrases cannot serve. Add "
                + "; and ".join(lacks)
            )
        return self

    @property
    def is_english(self) -> bool:
        return self.language.partition("-")[0] in ("en", "eng", "")

    @cached_property
    def meanings(self) -> dict[str, tuple[str, ...]]:
        """The example phrases that a turn is compared with, by name."""
        asked = [(topic, question) for topic in self.topics for question in topic.questions]
        found = {
            branch_name(topic, question, n): branch.means
            for topic, question in asked
            for n, branch in enumerate(question.branches)
            if branch.means
        }
        explains = self.is_english and any(question.explain for _, question in asked)
        return found | _QUERIES if explains else found

    def topic(self, name: str | None) -> Topic | None:
        return next((topic for topic in self.topics if topic.id == name), None)
