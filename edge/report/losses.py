"""What a session's devices and recorder delivered, and what they lost."""

from collections import Counter
from collections.abc import Iterable, Iterator

from edge.engine.events import Event, RecorderState, Request, Resumed, Tick
from edge.readers.survey import restated
from firmware_bridge.stream import Block, Device, DeviceState, Gap, Signal, Stream

_SILENT_GAP_S = 0.5  # As in the engine's rings.


class Tally:
    """Times are on the events' own clock."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.resumptions: list[Resumed] = []
        self.opened_s: float | None = None
        self.closed_s = 0.0
        self.streams: dict[Signal, Stream] = {}
        self.starts_s: dict[Signal, float] = {}
        """In the order of their first samples."""
        self.received: Counter[Signal] = Counter()
        self.lost: Counter[Signal] = Counter()
        self.drop_outs: list[tuple[Device, float]] = []
        self.dropped_events = self._dropped_before = 0
        self._due_s: dict[Signal, float] = {}
        self._streaming: set[Device] = set()

    def watching(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            self._take(event)
            yield event

    def _take(self, event: Event) -> None:
        match event:
            case Block(stream=stream):
                signal = stream.signal
                self.streams[signal] = stream
                self.starts_s.setdefault(signal, event.start_s)
                # A device that reconnects cannot say how many samples it missed.
                hole_s = event.start_s - self._due_s.get(signal, event.start_s)
                if hole_s > _SILENT_GAP_S:
                    self.lost[signal] += round(hole_s * stream.rate_hz)
                self.received[signal] += len(event.values)
                self._due_s[signal] = event.end_s
                self._reach(event.start_s)
            case Gap(signal=signal) if signal in self.streams:
                self.lost[signal] += event.lost_samples
                self._due_s[signal] += event.lost_samples / self.streams[signal].rate_hz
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
            case Resumed():  # A new daemon connects and counts afresh.
                self._streaming.clear()
                self._dropped_before = self.dropped_events
                self.requests += restated(event, self.requests)
                self.resumptions.append(event)
                self._reach(event.snapshot.time_s)
                self._reach(event.time_s)
            case Request():
                self.requests.append(event)
                self._reach(event.time_s)
            case Tick():
                self._reach(event.time_s)

    def _reach(self, time_s: float) -> None:
        if self.opened_s is None:
            self.opened_s = self.closed_s = time_s
        self.closed_s = max(self.closed_s, time_s)
