"""When a mark happened, and what its sender should know of how it was taken."""

from dataclasses import replace

from edge.engine.events import Request
from edge.wire import requests

_MOST_AHEAD_S = 1.0
_MOST_BEFORE_S = 60.0


def placed(request: Request, unix_less_own_s: float, first_sample_s: float | None) -> Request:
    """With its sender's time on the samples' time line, unless that is outside the session."""
    if not isinstance(body := request.body, requests.Mark) or body.time is None:
        return request
    happened_s = body.time - unix_less_own_s
    began_s = request.time_s if first_sample_s is None else min(request.time_s, first_sample_s)
    is_inside = began_s - _MOST_BEFORE_S <= happened_s <= request.time_s + _MOST_AHEAD_S
    return replace(request, happened_s=happened_s) if is_inside else request


def warning_for(request: Request) -> str | None:
    """A mark cannot be sent again, so it is kept even if part of it is doubtful."""
    if not isinstance(body := request.body, requests.Mark):
        return None
    if body.time is not None and request.happened_s is None:
        return (
            "The mark's time is outside this session, so it is placed at its arrival. Give Unix "
            "seconds on the daemon's clock, whose offset the request clock measures."
        )
    unset = [name for name in ("time", "duration_s", "value") if getattr(body, name) is None]
    if near := requests.misspelt(body.fields, unset):
        return f"{near[0]} is kept as a free field. Did you mean {near[1]}?"
    return None
