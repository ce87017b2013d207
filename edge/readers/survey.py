"""What one pass over a session shows."""

import math
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, Self

from edge.common.axes import State
from edge.common.errors import InputError
from edge.engine.events import Event, RecorderState, Request, Resumed, Tick
from edge.readers.recording import Marker
from edge.sessions.reader import Session
from edge.wire import requests
from firmware_bridge.stream import (
    SILENT_GAP_S,
    Block,
    Device,
    DeviceState,
    Gap,
    Signal,
    Stream,
)


class Context(NamedTuple):
    """What requests have put in force."""

    condition: str = requests.SessionStart().condition
    topic: str | None = None
    override: State | None = None

    def after(self, body: requests.Body) -> "Context":
        match body:
            case requests.SessionStart() | requests.Condition():
                return self._replace(condition=body.condition)
            case requests.Topic():
                return self._replace(topic=body.topic)
            case requests.Override():
                return self._replace(override=body.state)
        return self


class Tally:
    """Counts one signal's rows, from its first sample on."""

    def __init__(self) -> None:
        self.received = self.lost = 0
        self._due_s, self._rate_hz = math.inf, 0.0

    def take(self, event: Block | Gap) -> None:
        if isinstance(event, Block):
            self._rate_hz = event.stream.rate_hz
            # A device that reconnects cannot say how many samples it missed.
            if (hole_s := event.start_s - self._due_s) > SILENT_GAP_S:
                self.lost += round(hole_s * self._rate_hz)
            self.received, self._due_s = self.received + len(event.values), event.end_s
        elif self._rate_hz:
            self.lost += event.lost_samples
            self._due_s += event.lost_samples / self._rate_hz


class Survey:
    """Filled in by `watch`. Its attributes are on the events' clock.

    Its properties count from the first sample, and are for when all events have been watched.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.opened_s: float | None = None
        self.closed_s = 0.0
        self.streams: dict[Signal, Stream] = {}
        """As each began, in the order of their first samples."""
        self.changed: set[Signal] = set()
        """Those whose rate or channels changed."""
        self.tallies: dict[Signal, Tally] = defaultdict(Tally)
        self.resumptions: list[Resumed] = []
        self.drop_outs: list[tuple[Device, float]] = []
        self.dropped_events = self._dropped_before = 0
        self.words_so_far: dict[int, str] = {}
        """The last turn_partial that came after each of `requests`, by that one's index."""
        self._asked: list[Request] = []
        self._contexts = [Context()]
        """Before the first request, and after each."""
        self._first_message_s: float | None = None
        self._starts_s: dict[Signal, float] = {}
        self._streaming: set[Device] = set()

    @cached_property
    def origin_s(self) -> float:
        """The first sample's time on the events' clock, as for the engine's end_s.

        In a session's later file, it lies before the file begins. With no sample it is the opening.
        """
        known_s = [resumed.snapshot.first_sample_s for resumed in reversed(self.resumptions)]
        known_s += [*self._starts_s.values(), self.opened_s]
        return next((time_s for time_s in known_s if time_s is not None), 0.0)

    @cached_property
    def requests(self) -> list[Request]:
        return [request.counted_from(self.origin_s) for request in self._asked]

    @property
    def starts_s(self) -> dict[Signal, float]:
        return {signal: max(0.0, s - self.origin_s) for signal, s in self._starts_s.items()}

    @property
    def breaks(self) -> list[tuple[float, float]]:
        """From the daemon's last sign of life until it resumed the session."""
        spans = ((r.snapshot.time_s, r.time_s) for r in self.resumptions if r.break_s > 0)
        return [(start_s - self.origin_s, end_s - self.origin_s) for start_s, end_s in spans]

    @property
    def started_at(self) -> float | None:
        """The first sample's time in Unix seconds."""
        opened_at = next((payload.get("time") for _, payload in self.session.messages()), None)
        if isinstance(opened_at, float) and self._first_message_s is not None:
            return opened_at + self.origin_s - self._first_message_s
        return None

    def changes(self) -> Iterator[tuple[Request, Context, Context]]:
        """Each request, with what was in force before it and after it."""
        return zip(self.requests, self._contexts[:-1], self._contexts[1:], strict=True)

    def context_at(self, time_s: float) -> Context:
        return self._contexts[bisect_right(self.requests, time_s, key=lambda r: r.time_s)]

    def complete(self) -> Self:
        deque(self.watch(self.session.events(has_samples=False)), maxlen=0)
        return self

    def watch(self, events: Iterable[Event]) -> Iterator[Event]:
        """Hands the events on, so that the same pass can feed an engine."""
        for event in events:
            # The tick or request that opens a session publishes its first message.
            if self._first_message_s is None and isinstance(event, Tick | Request | Resumed):
                self._first_message_s = event.time_s
            self._take(event)
            yield event

    def _take(self, event: Event) -> None:
        match event:
            case Block():
                self._take_block(event)
            case Gap():
                self.tallies[event.signal].take(event)
            case DeviceState(link="streaming"):
                self._streaming.add(event.device)
            case DeviceState() if event.device in self._streaming:
                self._streaming.remove(event.device)
                # The daemon's own leave-taking names no problem.
                if event.problem or event.link != "disconnected":
                    self.drop_outs.append((event.device, event.time_s))
            case RecorderState():
                dropped = self._dropped_before + event.health["dropped_events"]
                self.dropped_events = max(self.dropped_events, dropped)
            case Resumed():
                self._resume(event)
            case Request():
                self._ask(event)
            case Tick():
                self._reach(event.time_s)

    def _take_block(self, block: Block) -> None:
        stream, signal = block.stream, block.stream.signal
        first = self.streams.setdefault(signal, stream)
        if (stream.rate_hz, stream.channels) != (first.rate_hz, first.channels):
            self.changed.add(signal)
        self._starts_s.setdefault(signal, block.start_s)
        self.tallies[signal].take(block)
        self._reach(block.start_s)

    def _resume(self, resumed: Resumed) -> None:
        self._streaming.clear()  # A new daemon connects and counts afresh.
        self._dropped_before = self.dropped_events
        self.resumptions.append(resumed)
        saved = resumed.snapshot
        # The requests for these may be in an earlier file, or in the half second that a crash took.
        for body in (
            requests.Condition(condition=saved.condition),
            requests.Topic(topic=saved.topic),
            requests.Override(state=saved.conversation.override),
        ):
            if self._contexts[-1].after(body) != self._contexts[-1]:
                self._ask(Request(saved.time_s, body))
        self._reach(saved.time_s)
        self._reach(resumed.time_s)

    def _ask(self, request: Request) -> None:
        if isinstance(request.body, requests.TurnPartial):
            self.words_so_far[len(self._asked) - 1] = request.body.text
        if isinstance(request.body, requests.TurnPartial | requests.Visemes):
            return  # They come each second, and the turn and its speech say as much.
        self._asked.append(request)
        self._contexts.append(self._contexts[-1].after(request.body))
        self._reach(request.time_s)

    def _reach(self, time_s: float) -> None:
        if self.opened_s is None:
            self.opened_s = self.closed_s = time_s
        self.closed_s = max(self.closed_s, time_s)


def survey(session: Session, *, needs_samples: bool = True) -> Survey:
    """Of a session that can serve as a recording, or in which at least something happened."""
    found = Survey(session).complete()
    if found.changed:
        raise InputError(
            f"{session.path}: the rate or the channels of {min(found.changed).upper()} change "
            "within the session, so it can only be replayed. Use affectd replay."
        )
    bounds = requests.SessionStart | requests.SessionEnd
    is_idle = all(isinstance(request.body, bounds) for request in found.requests)
    if not found.streams and (needs_samples or is_idle):
        raise InputError(f"{session.path} holds no samples: no device streamed. Choose another.")
    return found


def marker_of(request: Request) -> Marker:
    """Such as turn_start, mark/door or rating/arousal=4/valence=2. Spoken words are left out."""
    details: list[str | None] = []
    match body := request.body:
        case requests.Mark():
            details = [body.label, None if body.value is None else str(body.value)]
        case requests.Topic():
            details = [body.topic]
        case requests.Condition() | requests.SessionStart():
            details = [body.condition]
        case requests.Override():
            details = [body.state, body.face]
        case requests.Say():
            details = [body.face]
        case requests.Listen():
            details = ["open" if body.open else "closed"]
        case requests.PushToTalk():
            details = ["pressed" if body.pressed else "released"]
        case requests.Rating():
            details = [f"{name}={score:g}" for name, score in body.scores.items()]
            if (scale := f"scale={body.scale_min:g}..{body.scale_max:g}") != "scale=1..5":
                details.append(scale)
            details.append(body.stimulus and f"stimulus={body.stimulus}")
    return Marker(request.onset_s, "/".join([requests.VERB_OF[type(body)], *filter(None, details)]))
