"""Which stretch each rating is about: the same for a calibration, an export and a training."""

import math

from edge.engine.events import Request
from edge.wire import requests

_MOST_STIMULI = 4096


class RatingSpans:
    def __init__(self, from_s: float) -> None:
        self.from_s = from_s
        """Where a rating's span begins unless it says otherwise."""
        self._ends_s: dict[str | None, float] = {}
        self._shown: dict[str | None, tuple[float, float | None]] = {}
        """By each name of a mark, its onset and duration."""

    def follow(self, request: Request) -> tuple[float, float] | None:
        """The span, if this is a rating that has not been given before."""
        body, now_s, from_s = request.body, request.time_s, self.from_s
        match body:
            case requests.Topic(topic=str()) | requests.TakeBaseline() | requests.Rating():
                self.from_s = now_s
            case requests.Mark():
                self._note(request.onset_s, body)
        if not isinstance(body, requests.Rating):
            return None
        start_s, end_s = from_s, now_s - body.until_s
        if body.since_s is not None:
            start_s = now_s - body.since_s
        elif body.stimulus in self._shown:
            start_s, duration_s = self._shown[body.stimulus]
            end_s = min(end_s, start_s + (duration_s or math.inf))
        # After a crash, a study sends again what may not have reached the disk.
        is_repeat = body.attempt and start_s < self._ends_s.get(body.attempt, -math.inf)
        self._ends_s[body.attempt] = end_s
        return None if is_repeat else (start_s, end_s)

    def warning_for(self, body: requests.Body) -> str | None:
        is_named = isinstance(body, requests.Rating) and body.since_s is None and body.stimulus
        if not is_named or is_named in self._shown:
            return None
        return (
            "No mark has this stimulus as its label or value, so the rating covers the time since "
            "the last topic, rating or baseline. Mark the stimulus with its time, or give since_s."
        )

    def _note(self, onset_s: float, mark: requests.Mark) -> None:
        for name in mark.names:
            earlier = self._shown.pop(name, None)
            # A key press that names a picture is not the picture.
            is_aside = earlier and earlier[1] and not mark.duration_s
            self._shown[name] = earlier if earlier and is_aside else (onset_s, mark.duration_s)
        while len(self._shown) > _MOST_STIMULI:
            del self._shown[next(iter(self._shown))]
