"""A session as a recording: its samples on an even grid, and its requests as markers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from edge.common.errors import InputError
from edge.engine.events import Request, Resumed, Tick
from edge.readers.placing import lost_rows
from edge.readers.recording import Marker
from edge.sessions.reader import Session
from edge.wire import requests
from firmware_bridge.stream import Block, Floats, Gap, Signal, Stream

MOST_DRIFT_S = 0.02
"""How far a sample on the grid may be from its recorded time before one is repeated or dropped."""

_SILENT_GAP_S = 0.5  # As in the engine's rings.
_CHUNK_ROWS = 4096


@dataclass(frozen=True, slots=True)
class Survey:
    """What one pass over a session shows."""

    session: Session
    origin_s: float
    """The first sample's time on the events' clock. Every other time here counts from it."""
    streams: dict[Signal, Stream]
    starts_s: dict[Signal, float]
    requests: list[Request]
    started_at: float | None
    resumptions: Sequence[Resumed] = ()
    """These keep the events' clock."""


def survey(session: Session) -> Survey:
    firsts: dict[Signal, Block] = {}
    asked: list[Request] = []
    resumptions: list[Resumed] = []
    opened_s = None
    for event in session.events():
        if isinstance(event, Block):
            stream = event.stream
            first = firsts.setdefault(stream.signal, event).stream
            if (stream.rate_hz, stream.channels) != (first.rate_hz, first.channels):
                raise InputError(
                    f"{session.path}: the rate or the channels of {stream.signal.upper()} change "
                    "within the session, so it can only be replayed. Use affectd replay."
                )
        elif isinstance(event, Request):
            asked.append(event)
        elif isinstance(event, Resumed):
            asked += restated(event, asked)
            resumptions.append(event)
        if opened_s is None and isinstance(event, Tick | Request | Resumed):
            opened_s = event.time_s
    if not firsts:
        raise InputError(f"{session.path} holds no samples: no device streamed. Choose another.")
    origin_s = first_sample_s(next(iter(firsts.values())).start_s, resumptions)
    # The tick or request that opens a session publishes its first message.
    opened_at = next((payload.get("time") for _, payload in session.messages()), None)
    started_at = None
    if isinstance(opened_at, float) and opened_s is not None:
        started_at = opened_at + origin_s - opened_s
    return Survey(
        session,
        origin_s,
        {signal: block.stream for signal, block in firsts.items()},
        {signal: max(0.0, block.start_s - origin_s) for signal, block in firsts.items()},
        [Request(request.time_s - origin_s, request.body) for request in asked],
        started_at,
        resumptions,
    )


def first_sample_s(first_fed_s: float, resumptions: Sequence[Resumed]) -> float:
    """As for the engine's end_s. In a session's later file, it lies before the file begins."""
    known_s = (resumed.snapshot.first_sample_s for resumed in reversed(resumptions))
    return next((time_s for time_s in known_s if time_s is not None), first_fed_s)


def restated(resumed: Resumed, before: Sequence[Request]) -> list[Request]:
    """Requests for whatever a session resumed with that those `before` do not tell.

    They are in an earlier file, or a crash took the last half second.
    """
    told: list[requests.Body] = [
        requests.Condition(condition=requests.SessionStart().condition),
        requests.Topic(topic=None),
        requests.Override(state=None),
    ]
    for request in before:
        match body := request.body:
            case requests.SessionStart() | requests.Condition():
                told[0] = requests.Condition(condition=body.condition)
            case requests.Topic():
                told[1] = requests.Topic(topic=body.topic)
            case requests.Override():
                told[2] = requests.Override(state=body.state)
    saved = resumed.snapshot
    known = (
        requests.Condition(condition=saved.condition),
        requests.Topic(topic=saved.topic),
        requests.Override(state=saved.conversation.override),
    )
    return [Request(saved.time_s, body) for body in known if body not in told]


def on_grid(found: Survey, signal: Signal, rate_hz: float, start_s: float) -> Iterator[Floats]:
    """Chunks of rows at `rate_hz` from `start_s` on, with NaN for lost ones.

    A device's crystal drifts against the computer's clock, on which requests are timed. A sample
    is repeated or dropped now and then, so that hours later a mark still meets its moment.
    """
    held: list[Floats] = []
    n_held = 0
    for rows in _runs(found, signal, rate_hz, found.origin_s + start_s):
        held.append(rows)
        if (n_held := n_held + len(rows)) >= _CHUNK_ROWS:
            yield np.concatenate(held)
            held, n_held = [], 0
    if n_held:
        yield np.concatenate(held)


def _runs(found: Survey, signal: Signal, rate_hz: float, start_s: float) -> Iterator[Floats]:
    n_done = n_lost = 0
    for event in found.session.events():
        if isinstance(event, Gap) and event.signal == signal:
            n_lost += event.lost_samples
        if not isinstance(event, Block) or event.stream.signal != signal or not len(event.values):
            continue
        values = event.values
        n_late = round((event.start_s - start_s) * rate_hz) - n_done - n_lost
        late_s = abs(n_late) / rate_hz
        if not n_done or late_s > _SILENT_GAP_S or (n_lost and late_s > MOST_DRIFT_S):
            n_lost += n_late
        elif late_s > MOST_DRIFT_S and abs(n_late) > 1:
            values = np.concatenate([values[:1], values]) if n_late > 0 else values[1:]
        yield from lost_rows(n_lost, values.shape[1])
        values = values[max(0, -n_lost) :]
        yield values
        n_done, n_lost = n_done + max(0, n_lost) + len(values), 0


def marker_of(request: Request) -> Marker:
    """Such as turn_start, mark/door or rating/arousal=4/valence=2. Spoken words are left out."""
    details: list[str | None] = []
    match body := request.body:
        case requests.Mark():
            details = [body.label]
        case requests.Topic():
            details = [body.topic]
        case requests.Condition() | requests.SessionStart():
            details = [body.condition]
        case requests.Override():
            details = [body.state]
        case requests.Rating():
            stars = {"arousal": body.arousal, "valence": body.valence}
            details = [f"{axis}={value:g}" for axis, value in stars.items() if value]
    return Marker(request.time_s, "/".join([requests.VERB_OF[type(body)], *filter(None, details)]))
