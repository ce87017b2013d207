"""Everything that the engine can be fed. All times are on the samples' time line."""

from dataclasses import dataclass

from edge.common.axes import KernelState
from edge.dialog.types import Recorded
from edge.engine.jobs import JobDone, Reworded
from edge.engine.snapshot import Snapshot
from edge.modalities.words.types import Meaning
from edge.wire.messages import MicrophoneHealth, RecordingHealth
from edge.wire.requests import Body
from firmware_bridge.stream import Block, DeviceEvent, Gap


@dataclass(frozen=True, slots=True)
class Tick:
    """Time has passed."""

    time_s: float
    kernels: KernelState = "ready"
    """Unless they are ready, no window is measured until the next tick."""


@dataclass(frozen=True, slots=True)
class Request:
    time_s: float
    body: Body
    meaning: Meaning | None = None
    """What was read in the text of a turn_end or a turn_partial."""
    recorded: Recorded | None = None
    happened_s: float | None = None
    """When a mark happened, if its sender said so."""
    is_quiet: bool = False
    """Of a stored go_on, from before the agent announced the end of a hold in free talk."""

    @property
    def onset_s(self) -> float:
        return self.time_s if self.happened_s is None else self.happened_s

    def counted_from(self, origin_s: float) -> "Request":
        happened_s = None if self.happened_s is None else self.happened_s - origin_s
        return Request(self.time_s - origin_s, self.body, happened_s=happened_s)


@dataclass(frozen=True, slots=True)
class RecorderState:
    time_s: float
    health: RecordingHealth


@dataclass(frozen=True, slots=True)
class MicrophoneReport:
    """Like a device's state, it passes from one session to the next."""

    time_s: float
    health: MicrophoneHealth


@dataclass(frozen=True, slots=True)
class Resumed:
    """A session goes on from a snapshot: after a restart, or at the head of a later file."""

    time_s: float
    snapshot: Snapshot
    changes: tuple[JobDone, ...]
    """The model_load and the calibration that made the bundle in use, if there were any."""
    recording: RecordingHealth

    @property
    def break_s(self) -> float:
        return self.time_s - self.snapshot.time_s


Event = (
    DeviceEvent | Tick | Request | RecorderState | MicrophoneReport | JobDone | Reworded | Resumed
)


def time_of(event: Event) -> float:
    return event.start_s if isinstance(event, Block | Gap) else event.time_s
