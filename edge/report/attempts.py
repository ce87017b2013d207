"""A participant, and what became of each step of their runs through a protocol."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from edge.report.summary import SessionSummary
from edge.report.talks import Answers, TopicAttempt
from edge.wire import requests

Fate = Literal["done", "skipped", "repeated", "ended", "interrupted", "never_reached"]

_IF_NOTHING_FOLLOWS: dict[requests.Outcome, Fate] = {
    "planned": "never_reached",
    "begun": "interrupted",
    "done": "done",
    "skipped": "skipped",
    "repeated": "repeated",
    "ended": "ended",
}
_MARKS: dict[str, Fate] = {
    "study: skip": "skipped",
    "study: repeat": "repeated",
    "study: end": "ended",
}


@dataclass(slots=True, eq=False)
class StepAttempt:
    """One go at a step, or the lack of one. A mark tells no protocol, run or number."""

    path: Path
    time_s: float
    outcome: Fate
    condition: str | None = None
    topic: str | None = None
    form: str | None = None
    protocol: str | None = None
    run: str | None = None
    number: int | None = None
    id: str | None = None
    is_last: bool = False
    """Whether it is how the step stands in its run."""
    is_in_last_run: bool = True
    counts: bool = False

    @property
    def stands(self) -> bool:
        return self.is_last and self.is_in_last_run


@dataclass(frozen=True, eq=False)
class Person:
    """One participant, over all their sessions."""

    name: str
    summaries: list[SessionSummary]
    """In the order in which they were recorded."""
    attempts: list[StepAttempt]

    @classmethod
    def of(cls, name: str, summaries: list[SessionSummary]) -> "Person":
        return cls(name, summaries, [*_marked_attempts(summaries), *_recorded_attempts(summaries)])

    @cached_property
    def protocols(self) -> set[str]:
        """Those whose steps were recorded, so that nothing about them has to be inferred."""
        return {attempt.protocol for attempt in self.attempts if attempt.protocol}

    @property
    def talks(self) -> list[TopicAttempt]:
        return [talk for summary in self.summaries for talk in summary.talks]

    @property
    def answers(self) -> list[Answers]:
        return [answers for summary in self.summaries for answers in summary.answers]

    @property
    def is_in_study(self) -> bool:
        return bool(self.attempts) or any(talk.answers for talk in self.talks)


def _recorded_attempts(summaries: Sequence[SessionSummary]) -> list[StepAttempt]:
    """Run by run, in the participant's order."""
    runs = _runs(summaries)
    last_runs = dict(runs.keys())
    found: list[StepAttempt] = []
    for (protocol, run), by_number in runs.items():
        for _, attempts in sorted(by_number.items()):
            attempts[-1].is_last = True
            for attempt in attempts:
                attempt.is_in_last_run = last_runs[protocol] == run
            found += attempts
    # The record that a form is done follows its answers, and a crash may part the two.
    answered = {(a.body.attempt, a.body.form) for summary in summaries for a in summary.answers}
    for attempt in found:
        if attempt.outcome == "interrupted" and (attempt.id, attempt.form) in answered:
            attempt.outcome = "done"
    undone = {(a.protocol, a.condition, a.topic) for a in found if a.stands and a.outcome != "done"}
    for a in found:
        is_whole = a.form is not None or (a.protocol, a.condition, a.topic) not in undone
        a.counts = a.stands and a.outcome == "done" and is_whole
    return found


def _runs(
    summaries: Sequence[SessionSummary],
) -> dict[tuple[str, str], dict[int, list[StepAttempt]]]:
    runs: dict[tuple[str, str], dict[int, list[StepAttempt]]] = defaultdict(
        lambda: defaultdict(list)
    )
    seen = set()
    for summary in summaries:
        for time_s, step in summary.steps:
            attempts = runs[step.protocol, step.run][step.number]
            key = step.protocol, step.run, step.number, step.attempt, step.outcome
            if key in seen or (step.outcome == "planned" and attempts):
                continue
            seen.add(key)
            if attempts and _is_settled_by(attempts[-1], step):
                attempts.pop()
            about = step.model_dump(include={"protocol", "run", "number", "form", "condition"})
            fate = _IF_NOTHING_FOLLOWS[step.outcome]
            attempts.append(
                StepAttempt(summary.path, time_s, fate, topic=step.topic, id=step.attempt, **about)
            )
            if fate == "repeated":
                attempts.append(replace(attempts[-1], outcome="never_reached", id=None))
    return runs


def _is_settled_by(last: StepAttempt, step: requests.Step) -> bool:
    is_open = last.outcome == "interrupted" or step.outcome == "repeated"
    return last.outcome == "never_reached" or (is_open and last.id == step.attempt)


def _marked_attempts(summaries: Sequence[SessionSummary]) -> list[StepAttempt]:
    """What the marks tell in sessions that have no steps. It also sets skipped talks aside.

    A mark names no topic. That is known while a talk awaits its answers, or is to be repeated.
    """
    found: list[StepAttempt] = []
    talks: list[TopicAttempt] = []
    last: TopicAttempt | None = None
    is_open = False
    for path, time_s, event in _in_order(summaries):
        if found and found[-1].outcome == "ended":
            found[-1].is_last = False
        if isinstance(event, TopicAttempt):
            talks.append(last := event)
            is_open = True
        elif isinstance(event, Answers):
            is_open = False
        else:
            is_open |= event == "repeated"
            about = (last.condition, last.topic) if last and is_open else (None, None)
            found.append(StepAttempt(path, time_s, event, *about))
            found[-1].is_last = event != "repeated"
            if event == "skipped":
                for talk in talks:
                    if (talk.condition, talk.topic) == about:
                        talk.status = "skipped"
                last, is_open = last if is_open else None, False
    return found


def _in_order(
    summaries: Sequence[SessionSummary],
) -> Iterator[tuple[Path, float, TopicAttempt | Answers | Fate]]:
    for summary in (summary for summary in summaries if not summary.steps):
        events: list[tuple[Path, float, TopicAttempt | Answers | Fate]] = [
            *((summary.path, talk.start_s, talk) for talk in summary.talks),
            *((summary.path, answers.time_s, answers) for answers in summary.answers),
            *((summary.path, s, _MARKS[label]) for s, label in summary.marks if label in _MARKS),
        ]
        yield from sorted(events, key=lambda event: event[1])
