"""Which stretch of a session each rating is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from edge.engine.events import Request
from edge.engine.ratings import RatingSpans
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
    """From 1 to 5, whatever the scale; likewise valence."""
    valence: float | None
    attempt: str | None
    given: requests.Rating


def rated_spans(asked: Sequence[Request]) -> Iterator[RatedSpan]:
    """`asked` are in order, with times from the first sample."""
    topics = [(r.time_s, r.body.topic) for r in asked if isinstance(r.body, requests.Topic)]
    spans = RatingSpans(0.0)
    # A mark counts from when it happened, even if it was sent after its rating.
    for request in sorted(asked, key=lambda its: min(its.onset_s, its.time_s)):
        if (span_s := spans.follow(request)) and isinstance(body := request.body, requests.Rating):
            start_s, end_s = max(0.0, span_s[0]), max(0.0, *span_s)
            topic, stars = _topic(topics, start_s, end_s), body.stars
            about = topic, stars.get("arousal"), stars.get("valence"), body.attempt
            yield RatedSpan(request.time_s, start_s, end_s, *about, body)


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
