"""Everything that the engine can be fed. All times are on the samples' time line."""

from dataclasses import dataclass

from edge.jobs import JobDone
from edge.messages import RecordingHealth
from edge.requests import Body
from firmware_bridge.samples import Block, DeviceEvent, Gap


@dataclass(frozen=True, slots=True)
class Tick:
    """Time has passed."""

    time_s: float


@dataclass(frozen=True, slots=True)
class Request:
    time_s: float
    body: Body


@dataclass(frozen=True, slots=True)
class RecorderState:
    time_s: float
    health: RecordingHealth


Event = DeviceEvent | Tick | Request | RecorderState | JobDone


def time_of(event: Event) -> float:
    return event.start_s if isinstance(event, Block | Gap) else event.time_s
