"""What affectd publishes. The JSON Schemas are generated from these types and their docstrings."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

from edge.common.axes import (
    Axis,
    BaselineState,
    Basis,
    Doubt,
    KernelState,
    Level,
    Profile,
    State,
    Verdict,
)
from edge.dialog.faces import FaceId
from edge.dialog.policy import Policy
from edge.dialog.types import Act, Hold, Intent, Kind, Mode, Source, Stage, Tone
from edge.dsp.reading import Caution, Fault
from edge.modalities.words.types import Emotion, Need, Risk, Situation, Step
from firmware_bridge.stream import Link

RecordingState = Literal["off", "on", "paused", "stalled", "failed"]
MicrophoneState = Literal["listening", "closed", "muted", "refused", "absent"]
MicrophoneInput = Literal["device", "file", "browser"]
ToneDoubt = Literal["no_speech", "too_short", "baseline", "uncertain", "faded", "unused"]
CueKind = Literal["nod", "gaze"]
Viseme = Literal[
    "sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "ih", "oh", "ou"
]
FaceName = FaceId | str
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
    started_at: NotRequired[float]
    """Unix seconds. Of two daemons with one device_id, the one that started later gives way."""


class BundleInfo(TypedDict):
    id: str
    synthetic: bool
    """True if the bundle was trained on simulated data, and so says nothing about a person."""


class DeviceInfo(TypedDict):
    board: str
    channels: list[str]


class DialogInfo(TypedDict):
    mode: Mode
    language: str
    """The script's, as a tag such as en or de-AT."""
    warning: str | None
    """What the operator must know before a session in that language."""


class Info(TypedDict):
    """What the daemon is running."""

    version: str
    model: BundleInfo
    profile: Profile
    window_s: float
    hop_s: float
    devices: dict[str, DeviceInfo | None]
    """Null for a device that is not configured."""
    labels: dict[str, str]
    """What people call each device and signal."""
    blendshapes: list[str]
    """The names of the weights in an expression."""
    topics: list[str]
    """Those of the dialog's script. A topic request that names one begins it."""
    faces: list[str]
    """Those that say and override can name."""
    dialog: DialogInfo


class Session(TypedDict):
    """Who is taking part, and how."""

    id: str
    """New for each session, and the same after a restart. It says nothing of the person."""
    pseudonym: str | None
    condition: str
    topic: str | None
    policy: Policy
    override: State | None
    override_face: str | None
    recording: RecordingState
    alerts: int
    """How many were raised in this session, for an operator who was not listening."""
    held: Hold | None
    """Why the agent asks nothing more, until go_on or a topic."""
    breaks: int
    """How many times the daemon has restarted in this session."""
    missed_s: float
    """How long those breaks lasted in all."""
    listening: bool
    """Whether the voice may make turns: true in a new session, until a listen request."""


class BadChannel(TypedDict):
    site: str
    reason: Fault


class Quality(TypedDict):
    usable: bool
    reason: Fault | None
    warning: Caution | None
    bad_channels: list[BadChannel]
    """EEG channels that are left out."""
    sites: NotRequired[list[str]]
    """All of the EEG's channels, once it has come. A stream may name them, and not the config."""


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
    """By signal."""


class BaselineHealth(TypedDict):
    state: BaselineState
    collecting: bool
    progress: Share
    remaining_s: float | None
    """For the next signal to finish, if it stays usable; null while that cannot be told."""


class RecordingHealth(TypedDict):
    state: RecordingState
    problem: str | None
    dropped_events: int
    """Events of this session that could not be kept."""


class MicrophoneHealth(TypedDict):
    """The voice's last microphone request, which describes each field."""

    state: MicrophoneState | Literal["lost"]
    """Lost if the voice has stopped reporting."""
    problem: str | None
    input: MicrophoneInput
    level_db: float | None
    behind_s: float
    lost_s: float
    push_to_talk: bool
    speaks: bool


class Health(TypedDict):
    """Each second: the devices, their signals, the baseline, the recording and the microphone."""

    devices: dict[str, DeviceHealth]
    baseline: BaselineHealth
    recording: RecordingHealth
    microphone: MicrophoneHealth | None
    """Null until a voice has reported."""
    kernels: KernelState
    """The code that measures the signals. Until it is ready, the body is unknown."""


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


class WordsModality(TypedDict):
    usable: bool
    reason: Literal["no_text", "not_english", "uncertain", "faded", "unused"] | None
    arousal: Share | None
    """The last utterance's probability of high, which fades towards one half."""
    valence: Share | None
    age_s: float | None
    disagreement: Axis | None
    """The axis on which the body said otherwise, when these words were spoken."""
    out_of_range: Literal[False]


class VoiceModality(TypedDict):
    usable: bool
    reason: ToneDoubt | None
    """Baseline until the speaker has had two turns, and uncertain for their usual tone."""
    arousal: Share | None
    """The last turn's probability of high, which fades towards one half."""
    valence: None
    age_s: float | None
    out_of_range: Literal[False]


class Mood(TypedDict):
    """Probabilities of high that follow the turns slowly; null until something was known."""

    arousal: Share | None
    valence: Share | None


class BodyEstimate(TypedDict):
    """From the signals alone, without the words."""

    arousal: AxisValue
    valence: AxisValue


class Affect(TypedDict):
    """Each hop: the estimate, even when nothing is known."""

    end_s: float
    """The window's end, in seconds from the session's first sample; 0 until there is one."""
    arousal: AxisValue
    valence: AxisValue
    state: State | None
    baseline: BaselineState
    body: BodyEstimate
    modalities: dict[str, WordsModality | VoiceModality | Modality]
    mood: Mood
    model: BundleInfo
    learnt: list[Axis]
    """The axes on which the body is also read by a model learnt from this person's turns."""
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

    id: FaceName
    """One of info.faces."""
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
    model: BundleInfo


class Words(TypedDict):
    """What was read in an utterance."""

    emotion: Emotion | None
    arousal: AxisValue
    valence: AxisValue
    need: Need | None
    situation: Situation | None
    cause: str | None
    """A stretch of the utterance, or of one shortly before it."""
    concepts: list[str]
    steps: list[Step]
    """Those that ran."""


class Why(TypedDict):
    basis: Basis
    """The words, their tone, the turn's usual estimate, the latest one, an override, or nothing."""
    arousal: Level | None
    valence: Level | None
    agreeing: int
    """How many of the turn's known estimates from the body were its most frequent one."""
    estimates: int
    policy: Policy
    words: Words
    mood: Mood
    disagreement: Axis | None
    """The axis on which the words and the body disagree."""
    fallback: str | None
    """Why the language model's wording, or the reading of the words, was not used."""


class Part(TypedDict):
    id: str
    text: str


class Dialog(TypedDict):
    intent: Intent | None
    """What the person's turn was. Null in an opening, and on a broker with accounts."""
    topic: str | None
    question: str | None
    """The ID of the question that now waits for an answer."""
    stage: Stage
    """asking within a topic, done at its end, stopped at the person's wish, or else free."""


class Response(TypedDict):
    """After each turn, each say, and when a topic of the script is asked for: what to say."""

    id: str
    """That of the first part."""
    text: str
    ssml: str
    parts: list[Part]
    """The text in the pieces that it was made of, for clients with recorded speech."""
    kind: Kind
    source: Source
    act: Act
    emotion: Tone
    """The reply's own."""
    state: State | None
    """Null if it is unknown, and on a broker with accounts."""
    expression: FaceName
    turn_id: int
    """0 if it answers no turn, as an opening does not."""
    dialog: Dialog
    why: Why | None
    """Null on a broker with accounts, where avatars may not read estimates. See explanation."""
    model: BundleInfo


class Explanation(TypedDict):
    """Just before each response: what it says about the participant, which is not for avatars."""

    turn_id: int
    state: State | None
    intent: Intent | None
    why: Why


class Turn(TypedDict):
    """After each turn, if dialog.mode is external: what a dialog manager needs to answer it."""

    session_id: str
    """To give say as for_session."""
    turn_id: int
    text: str | None
    """Null if it was not transcribed, and while an alert holds the agent."""
    intent: Intent | None
    state: State | None
    why: Why
    held: Hold | None
    """If there is a hold, only an operator's say is accepted."""


class Cue(TypedDict):
    """A small sign of attention, to make once while the person talks."""

    kind: CueKind
    duration_s: float


class Cancel(TypedDict):
    """The person has interrupted: stop this response's speech and its visemes."""

    turn_id: int


class MouthShape(TypedDict):
    at_s: Annotated[float, Field(ge=0, le=3600)]
    """From the start. It holds until the next."""
    viseme: Viseme


class Visemes(TypedDict):
    """How the mouth moves through one stretch of a spoken response. More may follow."""

    turn_id: int
    start_time: float
    """When its sound begins, in Unix seconds by the same clock as `time`."""
    shapes: list[MouthShape]
    """The last is sil."""


class Alert(TypedDict):
    """Something that the operator must attend to now."""

    id: str
    kind: Risk
    turn_id: int
    pseudonym: str | None
    message: str


class StandingAlert(TypedDict):
    id: str
    """What to give acknowledge. A later alert of the same kind and session takes its place."""
    kind: Literal[Risk, "stop"]
    turn_id: int
    pseudonym: str | None
    message: str
    raised_at: float
    """Unix seconds."""


class Alerts(TypedDict):
    """The alerts and wishes to stop that nobody has acknowledged, from any session."""

    standing: list[StandingAlert]
    """The newest first, and wishes to stop after the rest."""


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


ErrorCode = Literal[
    "invalid",
    "too_large",
    "unknown_verb",
    "duplicate",
    "rate_limited",
    "wrong_session",
    "unknown_alert",
    "unknown_face",
    "held",
    "overtaken",
    "busy",
    "failed",
]


class Reply(TypedDict):
    """The outcome of a request."""

    id: str | int | None
    ok: bool
    code: ErrorCode | None
    """Why it was refused, for programs. Later releases may add codes."""
    error: str | None
    """The same for people, with what to do. Its wording may change."""
    warning: NotRequired[str]
    """The request was carried out, with a consequence that the operator must know."""
    calibration: NotRequired[Calibration]
    """In the reply to calibrate."""
    received_time: NotRequired[float]
    """In the reply to clock: when the request arrived, in Unix seconds. It left at `time`."""


BODIES: dict[str, type] = {
    "status": Status,
    "info": Info,
    "session": Session,
    "health": Health,
    "affect": Affect,
    "expression": Expression,
    "response": Response,
    "explanation": Explanation,
    "turn": Turn,
    "cue": Cue,
    "cancel": Cancel,
    "visemes": Visemes,
    "alert": Alert,
    "alerts": Alerts,
    "reply": Reply,
}
RETAINED = frozenset({"status", "info", "session", "alerts"})


def share(p_high: float | None) -> float | None:
    return None if p_high is None else round(p_high, 4)


def axis_value(verdict: Verdict) -> AxisValue:
    return {
        "known": verdict.level is not None,
        "level": verdict.level,
        "p_high": share(verdict.p_high),
        "reason": verdict.doubt,
    }


def reply(
    verb: str, request_id: str | int | None, error: str | None = None, code: ErrorCode = "failed"
) -> Message:
    ok = error is None
    body = Reply(id=request_id, ok=ok, code=None if ok else code, error=error)
    return Message(f"reply/{verb}", body)


def explanation(response: Response) -> Message:
    assert response["why"] is not None
    body = Explanation(
        turn_id=response["turn_id"],
        state=response["state"],
        intent=response["dialog"]["intent"],
        why=response["why"],
    )
    return Message("explanation", body)


def unexplained(response: dict[str, Any]) -> dict[str, Any]:
    """Only what the agent says and does."""
    return response | {"state": None, "why": None, "dialog": response["dialog"] | {"intent": None}}


def explained(response: dict[str, Any], its: dict[str, Any]) -> dict[str, Any]:
    dialog = response["dialog"] | {"intent": its["intent"]}
    return response | {"state": its["state"], "why": its["why"], "dialog": dialog}


def enveloped(message: Message, boot_id: str, seq: int, time_s: float) -> dict[str, Any]:
    envelope = Envelope(schema=1, boot_id=boot_id, seq=seq, time=round(time_s, 6))
    return {**envelope, **message.body}
