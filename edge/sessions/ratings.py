"""Which stretch of a session each rating is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from edge.engine.events import Request
from edge.wire import requests


@dataclass(frozen=True, slots=True)
class RatedSpan:
    time_s: float
    """When the rating was given."""
    start_s: float
    end_s: float
    """Equal to start_s if the rating covers no signal."""
    topic: str | None
    arousal: float | None
    valence: float | None
    attempt: str | None = None


def rated_spans(asked: Sequence[Request]) -> Iterator[RatedSpan]:
    """`asked` are in order, with times from the first sample."""
    topics = [(r.time_s, r.body.topic) for r in asked if isinstance(r.body, requests.Topic)]
    since_s = 0.0
    ends_s: dict[str | None, float] = {}
    for request in asked:
        match body := request.body:
            case requests.Topic(topic=str()) | requests.TakeBaseline():
                since_s = request.time_s
            case requests.Rating():
                start_s, end_s = body.span_s(request.time_s, since_s)
                start_s = max(0.0, start_s)
                end_s = max(start_s, end_s)
                about = _topic(topics, start_s, end_s), body.arousal, body.valence, body.attempt
                # After a crash, a study sends again what may not have reached the disk.
                if not (body.attempt and start_s < ends_s.get(body.attempt, 0.0)):
                    yield RatedSpan(request.time_s, start_s, end_s, *about)
                ends_s[body.attempt] = end_s
                since_s = request.time_s


def _topic(topics: Sequence[tuple[float, str | None]], start_s: float, end_s: float) -> str | None:
    """The one that was in force for longest: a request may reach us a moment early or late."""
    ends_s = [*(time_s for time_s, _ in topics[1:]), end_s]
    shares = [
        (min(until_s, end_s) - max(from_s, start_s), topic)
        for (from_s, topic), until_s in zip(topics, ends_s, strict=False)
        if topic
    ]
    length_s, topic = max(shares, default=(0.0, None))
    return topic if length_s > 0 else None
