"""What was talked about, rated and answered in a session, from its requests."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from edge.common.axes import AXES, Axis, State
from edge.engine.events import Request
from edge.readers.survey import Context, Survey
from edge.sessions.ratings import rated_spans
from edge.wire import requests
from firmware_bridge.stream import Floats, Signal

Status = Literal["counted", "repeated", "skipped", "unfinished", "calibration"]
Estimates = dict[str, tuple[float, float]]
"""By source: the mean probability of high, and the share of windows or turns with one."""
Span = tuple[float, float]


class Stretch(NamedTuple):
    start_s: float
    end_s: float
    name: str


@dataclass(slots=True, eq=False)
class Rated:
    """One axis of a rating."""

    start_s: float
    end_s: float
    axis: Axis
    stars: float
    talk: "TopicAttempt | None"
    counts: bool = True
    windows: int = 0
    estimates: Estimates = field(default_factory=dict)
    protocol: str | None = None


@dataclass(slots=True, eq=False)
class Answers:
    time_s: float
    body: requests.Questionnaire
    protocol: str | None
    counts: bool = False

    @property
    def about(self) -> tuple[str | None, str, str | None]:
        return self.protocol, self.body.condition, self.body.topic


@dataclass(slots=True, eq=False)
class TopicAttempt:
    """One attempt at a topic under a condition: a talk, to the report's reader."""

    condition: str
    topic: str
    start_s: float
    end_s: float
    attempt: str | None = None
    protocol: str | None = None
    run: str | None = None
    breaks: list[Span] = field(default_factory=list)
    """Those that cut it."""
    was_ended: bool = False
    """By a request for no topic or another, rather than by a restart or the session's end."""
    status: Status = "unfinished"
    """Repeated if it was set aside for another attempt or run."""
    ratings: list[Rated] = field(default_factory=list)
    answers: list[Answers] = field(default_factory=list)
    windows: int = 0
    usable_windows: dict[Signal, int] = field(default_factory=dict)
    features: dict[Signal, Floats] = field(default_factory=dict)
    """The mean over the usable windows."""
    estimates: dict[Axis, Estimates] = field(default_factory=dict)

    @property
    def about(self) -> tuple[str | None, str, str]:
        return self.protocol, self.condition, self.topic

    @property
    def counts(self) -> bool:
        return self.status == "counted"


@dataclass(slots=True)
class Episode:
    """How a person felt about a topic, and how they were meant to."""

    intended: State | None = None
    stars: dict[Axis, float] = field(default_factory=dict)
    """From 1 to 5."""


def keyed(item: requests.Item, points: int) -> int | None:
    return points + 1 - item.value if item.reverse and item.value else item.value


def stars_in(body: requests.Questionnaire) -> dict[Axis, float]:
    """The items arousal and valence, as a rating from 1 to 5."""
    values = {item.id: keyed(item, body.points) for item in body.items}
    return {a: 1 + 4 * (value - 1) / (body.points - 1) for a in AXES if (value := values.get(a))}


def conditions_of(found: Survey, opened_s: float, closed_s: float) -> list[Stretch]:
    changes = [(opened_s, Context().condition)]
    changes += [
        (r.time_s, b.condition) for r, a, b in found.changes() if a.condition != b.condition
    ]
    return [stretch for stretch in _stretches(changes, closed_s) if stretch.end_s > stretch.start_s]


def overrides_of(found: Survey, closed_s: float) -> list[Stretch]:
    asked = found.requests
    changes = [
        (r.time_s, r.body.state or r.body.face)
        for r in asked
        if isinstance(r.body, requests.Override)
    ]
    return _stretches(changes, closed_s)


def _stretches(changes: Sequence[tuple[float, str | None]], closed_s: float) -> list[Stretch]:
    spans = pairwise([*changes, (closed_s, None)])
    return [Stretch(start_s, end_s, name) for (start_s, name), (end_s, _) in spans if name]


def talks_of(found: Survey, closed_s: float) -> list[TopicAttempt]:
    talks: list[TopicAttempt] = []
    for request, before, after in found.changes():
        # A request for the topic that is already in force starts it again.
        if not isinstance(request.body, requests.Topic) and before.condition == after.condition:
            continue
        if before.topic:
            talks[-1].end_s, talks[-1].was_ended = request.time_s, before != after
        if after.topic:
            attempt = request.body.attempt if isinstance(request.body, requests.Topic) else None
            talks.append(
                TopicAttempt(after.condition, after.topic, request.time_s, closed_s, attempt)
            )
    for talk in talks:
        talk.breaks = [span for span in found.breaks if _shared_s(talk, *span) > 0]
        if talk.attempt and talk.breaks:  # A study does not go on with a talk after a break.
            del talk.breaks[1:]
            talk.end_s = max(talk.start_s, talk.breaks[0][0])
    return talks


def ratings_of(asked: Sequence[Request], talks: Sequence[TopicAttempt]) -> Iterator[Rated]:
    """Each is also added to the talk that fills most of its span."""
    starts_s, ends_s = [talk.start_s for talk in talks], [talk.end_s for talk in talks]
    latest: dict[Axis, Rated] = {}
    has_steps = any(isinstance(request.body, requests.Step) for request in asked)
    for span in rated_spans(asked):
        touched = talks[bisect_right(ends_s, span.start_s) : bisect_left(starts_s, span.end_s)]
        shared_s = {talk: _shared_s(talk, span.start_s, span.end_s) for talk in touched}
        talk = max(shared_s, key=shared_s.__getitem__, default=None)
        if span.attempt and talk is None and has_steps:
            continue  # Its talk is in an earlier file, where its questionnaire will rate it.
        if talk and span.attempt and span.attempt == talk.attempt:
            talk.end_s = min(talk.end_s, span.end_s)  # A study that crashed ends the topic late.
        for axis, stars in zip(AXES, (span.arousal, span.valence), strict=True):
            if stars is None:
                continue
            rated = Rated(span.start_s, span.end_s, axis, stars, talk)
            # The same stretch rated again is a correction, not a second trial.
            if (before := latest.get(axis)) and before.talk is talk:
                longer_s = max(before.end_s - before.start_s, span.end_s - span.start_s)
                before.counts = _shared_s(before, span.start_s, span.end_s) <= longer_s / 2
            latest[axis] = rated
            if talk:
                talk.ratings.append(rated)
            yield rated


def _shared_s(span: TopicAttempt | Rated, start_s: float, end_s: float) -> float:
    return min(span.end_s, end_s) - max(span.start_s, start_s)
