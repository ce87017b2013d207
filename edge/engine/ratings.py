"""Which stretch each rating is about: the same for a calibration, an export and a training."""

import math

from edge.engine.events import Request
from edge.wire import requests


class RatingSpans:
    def __init__(self, from_s: float) -> None:
        self.from_s = from_s
        """Where a rating's span begins unless it says otherwise."""
        self._ends_s: dict[str | None, float] = {}

    def follow(self, request: Request) -> tuple[float, float] | None:
        """The span, if this is a rating that has not been given before."""
        body, now_s, from_s = request.body, request.time_s, self.from_s
        match body:
            case requests.Topic(topic=str()) | requests.TakeBaseline() | requests.Rating():
                self.from_s = now_s
        if not isinstance(body, requests.Rating):
            return None
        start_s = from_s if body.since_s is None else now_s - body.since_s
        # After a crash, a study sends again what may not have reached the disk.
        is_repeat = body.attempt and start_s < self._ends_s.get(body.attempt, -math.inf)
        end_s = self._ends_s[body.attempt] = now_s - body.until_s
        return None if is_repeat else (start_s, end_s)
