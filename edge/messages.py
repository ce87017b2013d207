"""What affectd publishes. The JSON Schemas are generated from these types and their docstrings."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

from edge.affect.types import BaselineState, Doubt, Level, Profile, State
from edge.empathy.conversation import Basis
from edge.empathy.faces import FaceId
from edge.empathy.policy import Policy
from edge.signals.reading import Caution, Fault
from firmware_bridge.samples import Link

RecordingState = Literal["off", "on", "stalled", "failed"]
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    """What follows affectd/v1/<device_id>/."""
    body: Any
    """One of the types below, still without its envelope."""


class Envelope(TypedDict):
    schema: Literal[1]
    boot_id: str
    """Changes when the daemon restarts."""
    seq: int
    """Counts the daemon's messages, across all topics."""
    time: float
    """Unix seconds, by the host's clock."""


class Status(TypedDict):
    """Whether the daemon is there."""

    state: Literal["online", "offline", "lost"]


class Model(TypedDict):
    id: str
    synthetic: bool
    """True if the bundle was trained on simulated data, and so says nothing about a person."""


class DeviceInfo(TypedDict):
    board: str
    channels: list[str]


class Devices(TypedDict):
    """Null for a device that is not configured."""

    eeg: DeviceInfo | None
    shimmer: DeviceInfo | None


class Info(TypedDict):
    """What the daemon is running."""

    version: str
    model: Model
    profile: Profile
    window_s: float
    hop_s: float
    devices: Devices
    blendshapes: list[str]
    """The names of the weights in an expression."""


class Session(TypedDict):
    """Who is taking part, and how."""

    pseudonym: str | None
    condition: str
    topic: str | None
    policy: Policy
    override: State | None
    recording: RecordingState


class BadChannel(TypedDict):
    site: str
    reason: Fault


class Quality(TypedDict):
    usable: bool
    reason: Fault | None
    warning: Caution | None
    bad_channels: list[BadChannel]
    """EEG channels that are left out."""


class DeviceHealth(TypedDict):
    state: Link | Literal["not_configured"]
    problem: str | None
    """What is wrong and what to do about it."""
    rate_hz: float
    """Samples that arrived per second, lately."""
    lost_samples: int
    """In this session."""
    firmware: str | None
    battery_v: float | None
    quality: dict[str, Quality]
    """By signal: eeg, or ppg and eda."""


class DevicesHealth(TypedDict):
    eeg: DeviceHealth
    shimmer: DeviceHealth


class BaselineHealth(TypedDict):
    state: BaselineState
    collecting: bool
    progress: Share
    remaining_s: float | None
    """For the next signal to finish, if it stays usable; null if none is alive."""


class RecordingHealth(TypedDict):
    state: RecordingState
    problem: str | None
    dropped_events: int
    """Events of this session that could not be kept."""


class Health(TypedDict):
    """Each second: the devices, their signals, the baseline and the recording."""

    devices: DevicesHealth
    baseline: BaselineHealth
    recording: RecordingHealth


class AxisValue(TypedDict):
    known: bool
    """For clients that read null as 0."""
    level: Level | None
    p_high: Share | None
    reason: Doubt | None


class Modality(TypedDict):
    usable: bool
    reason: Fault | Literal["baseline", "no_model"] | None
    """Why the signal is unusable, or why a usable one has no opinion."""
    arousal: Share | None
    """This signal's own probability of high."""
    valence: Share | None
    out_of_range: bool
    """A feature is far outside what the bundle was trained on, so its opinion is a stretch."""


class Modalities(TypedDict):
    eeg: Modality
    ppg: Modality
    eda: Modality


class Affect(TypedDict):
    """Each hop: the estimate, even when nothing is known."""

    end_s: float
    """The window's end, in seconds from the session's first sample; 0 until there is one."""
    arousal: AxisValue
    valence: AxisValue
    state: State | None
    baseline: BaselineState
    modalities: Modalities
    model: Model
    compute_ms: float | None
    """Null in a replay."""


class Vrm(TypedDict):
    """Weights of VRM 1.0 presets."""

    happy: Share
    angry: Share
    sad: Share
    relaxed: Share
    surprised: Share


class Expression(TypedDict):
    """Each hop and on change: the face to show."""

    id: FaceId
    intensity: Share
    """Already applied to the weights and the tilt."""
    blendshapes: Annotated[list[Share], Field(min_length=52, max_length=52)]
    head_tilt_deg: float
    vrm: Vrm
    transition_s: float
    valid_for_s: float
    """Relax to neutral if no other expression has come by then."""
    answering: bool
    overridden: bool
    model: Model


class Why(TypedDict):
    basis: Basis
    """The turn's most frequent estimate, the latest one, the operator's override, or nothing."""
    arousal: Level | None
    valence: Level | None
    agreeing: int
    """How many of the turn's known estimates had these levels."""
    estimates: int
    group: str
    """The group of the bank that the text came from."""
    policy: Policy


class Response(TypedDict):
    """After each turn: what to say."""

    id: str
    text: str
    ssml: str
    state: State | None
    expression: FaceId
    turn_id: int
    why: Why
    model: Model


class AxisCalibration(TypedDict):
    used: bool
    problem: str | None
    """Why it was not accepted."""
    high_trials: int
    low_trials: int
    balanced_accuracy: Share | None
    """Leaving out one trial at a time. Chance is 0.5."""
    accuracy: Share | None
    usual_rating_accuracy: Share | None
    """What always guessing the person's more common level would score."""
    p_value: Share | None
    """The share of shuffles of the ratings that score as well."""


class Calibration(TypedDict):
    arousal: AxisCalibration
    valence: AxisCalibration
    bundle: str | None
    """The personal bundle now in use, or null if no axis was."""
    saved: bool
    """Whether it is in the daemon's bundle folder, for model_load."""


class Reply(TypedDict):
    """The outcome of a request."""

    id: str | int | None
    ok: bool
    error: str | None
    calibration: NotRequired[Calibration]
    """In the reply to calibrate."""


BODIES: dict[str, type] = {
    "status": Status,
    "info": Info,
    "session": Session,
    "health": Health,
    "affect": Affect,
    "expression": Expression,
    "response": Response,
    "reply": Reply,
}
RETAINED = frozenset({"status", "info", "session"})


def reply(verb: str, request_id: str | int | None, error: str | None = None) -> Message:
    return Message(f"reply/{verb}", Reply(id=request_id, ok=error is None, error=error))


def enveloped(message: Message, boot_id: str, seq: int, time_s: float) -> dict[str, Any]:
    envelope = Envelope(schema=1, boot_id=boot_id, seq=seq, time=round(time_s, 6))
    return {**envelope, **message.body}
