"""What clients may ask for: a type per verb, and the parsing of a payload into one."""

import difflib
import json
import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictInt, ValidationError
from pydantic_core import from_json

from edge.common.axes import AXES, Axis, State
from edge.common.toml_file import suggest
from edge.dialog.speech import Speech
from edge.wire.messages import ErrorCode, MicrophoneInput, MicrophoneState, MouthShape

MOST_BYTES = 16_384
MOST_CHARACTERS = 4000
HIGH_ABOVE = 3
_MOST_CHECKED_FIELDS = 32
_ESCAPE = re.compile(rb"\\u[0-9A-Fa-f]{4}")
Name = Annotated[str, Field(min_length=1, max_length=200)]
Score = Annotated[float, Field(ge=-1e6, le=1e6)]
Pseudonym = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
ConditionName = Literal["empathetic", "neutral", "compassionate", "mirror"]
Outcome = Literal["planned", "begun", "done", "skipped", "repeated", "ended"]


def _flat(value: Any) -> Any:
    """As one cell of a table, and as JSON can store it."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return None if isinstance(value, float) and not math.isfinite(value) else value


Free = Annotated[Any, AfterValidator(_flat)]


class Body(BaseModel):
    # pydantic would otherwise keep the last 16,384 ids alive, which is over a megabyte.
    model_config = ConfigDict(
        cache_strings=False, frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )

    id: Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)] | Name | None = None
    """Echoed in the reply. A verb acts once on each id."""
    for_session: Name | None = None
    """A session's id. If another session has begun since, the request is refused."""


class TurnStart(Body):
    """The person began to speak."""


class TurnPartial(Body):
    """The person is still speaking. It gets no response."""

    text: Annotated[str, Field(max_length=MOST_CHARACTERS)]
    """The turn so far. Later ones may correct it."""
    paused: bool = False
    """They have just fallen silent, for now."""


class TurnTone(BaseModel):
    """How a turn sounded. The numbers mean something only beside the same speaker's others."""

    model_config = Body.model_config

    voiced_s: Annotated[float, Field(gt=0, le=3600)]
    """How much voiced sound the rest was measured on."""
    pitch_hz: Annotated[float, Field(ge=20, le=2000)]
    """The median."""
    pitch_range_st: Annotated[float, Field(ge=0, le=100)]
    """From the 10th to the 90th percentile, in semitones."""
    loudness_db: Annotated[float, Field(ge=-200, le=20)]
    """Of the voiced sound, against full scale."""
    brightness_db: Annotated[float, Field(ge=-200, le=200)]
    """Power from 1 to 4 kHz against that below. It rises with effort, whatever the gain."""
    syllables_per_s: Annotated[float, Field(ge=0, le=50)]
    """Leaving out pauses."""


class TurnEnd(Body):
    """The person finished speaking; a response follows, unless dialog.mode is external."""

    text: Annotated[str, Field(max_length=MOST_CHARACTERS)] | None = None
    """What they said. Empty is silence; left out, it is speech that was not transcribed."""
    tone: TurnTone | None = None
    resumes: bool = False
    """They went on before hearing the last response. A script then asks its question again."""


class Say(Body):
    """Have the avatar say this, as a response."""

    text: Speech
    """Up to 1,000 characters."""
    face: Name | None = None
    """One of info.faces; by default, that with which the agent would answer."""
    turn_id: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    """The turn that it answers. If the person has begun another, it is refused."""
    operator: bool = False
    """A person who attends to the participant chose these words, so no hold refuses them."""


class SpeechStart(Body):
    """The avatar began to speak."""


class SpeechEnd(Body):
    """The avatar finished speaking."""


class Visemes(Body):
    """The mouth's shapes for a stretch of speech, which the daemon passes on to renderers."""

    turn_id: Annotated[int, Field(ge=0, lt=2**63)]
    start_time: Annotated[float, Field(ge=0, lt=1e11)]
    """When its sound begins, in Unix seconds."""
    shapes: Annotated[tuple[MouthShape, ...], Field(max_length=400)]


class Microphone(Body):
    """The voice's report on itself, each second."""

    state: MicrophoneState
    problem: Annotated[str, Field(max_length=1000)] | None = None
    """What is wrong with hearing or speaking, and what to do about it."""
    input: MicrophoneInput = "device"
    level_db: Annotated[float, Field(ge=-200, le=20)] | None = None
    """The loudest 32 ms since the last report, against full scale."""
    behind_s: Annotated[float, Field(ge=0, le=1e6)] = 0.0
    """Sound that waits to be recognised."""
    lost_s: Annotated[float, Field(ge=0, le=1e9)] = 0.0
    """Sound of this session that was never heard."""
    push_to_talk: bool = False
    """Whether it makes turns only while the button is held."""
    speaks: bool = True
    """Whether it says the responses aloud, so that no other client should."""


class Listen(Body):
    """Let the voice make turns, or keep it from that, as during a questionnaire."""

    open: bool


class PushToTalk(Body):
    """The person's button. While it is pressed, all that the voice hears is one turn."""

    pressed: bool


class TakeBaseline(Body):
    """Take the person's baseline from now on."""


class SessionStart(Body):
    """Begin with a new participant. Nothing of the last one is kept."""

    pseudonym: Pseudonym | None = None
    """Up to 64 letters, digits, _ or -. It becomes part of a file name."""
    condition: ConditionName = "empathetic"


class SessionEnd(Body):
    """End the session. Once sessions have names, nothing is recorded until the next begins."""


class Condition(Body):
    """Set the study's condition: empathetic is the configured policy, and the rest name one."""

    condition: ConditionName


class Topic(Body):
    """Name what is being talked about. The agent opens a topic that its script has."""

    topic: Name | None
    attempt: Name | None = None
    """That of the step which this talk is."""


class Clock(Body):
    """Ask for the daemon's time, to measure the offset of one's own clock. It is not recorded."""


class Mark(Body):
    """Note an event in the recording, such as a stimulus."""

    label: Name
    time: Annotated[float, Field(allow_inf_nan=False)] | None = None
    """When it happened, in Unix seconds on the daemon's clock; by default, when it arrives."""
    duration_s: Annotated[float, Field(ge=0, le=86_400)] | None = None
    value: Free = None
    """Such as a picture's name or a trigger code."""
    fields: dict[str, Free] = {}
    """Whatever else to keep with it. Fields that a mark does not have are added to these."""

    @property
    def names(self) -> list[str]:
        """By which a rating may name it."""
        given = self.label, self.value, self.fields.get("stimulus")
        return [str(name) for name in given if name is not None]


class Rating(Body):
    """Record the person's own rating of how they feel, by default from 1 to 5."""

    arousal: Score | None = None
    valence: Score | None = None
    dominance: Score | None = None
    scale_min: Score = 1.0
    """The calmest, most unpleasant or least in control."""
    scale_max: Score = 5.0
    """A rating above the middle of the scale counts as high."""
    stimulus: Name | None = None
    """The label or value of the mark that is rated, which then gives the span."""
    since_s: Annotated[float, Field(gt=0, le=86_400)] | None = None
    """How long ago the rated span began; by default, at the last topic, rating or baseline."""
    until_s: Annotated[float, Field(ge=0, le=86_400)] = 0.0
    """How long ago it ended."""
    attempt: Name | None = None
    """That of the step which is rated."""
    fields: dict[str, Free] = {}
    """Whatever else to keep with it. Fields that a rating does not have are added to these."""

    @property
    def scores(self) -> dict[str, float]:
        """Those that were given, on their own scale."""
        scores = {"arousal": self.arousal, "valence": self.valence, "dominance": self.dominance}
        return {name: score for name, score in scores.items() if score is not None}

    @property
    def stars(self) -> dict[Axis, float]:
        """From 1 to 5."""
        scores, low, width = self.scores, self.scale_min, self.scale_max - self.scale_min
        return {a: round(1 + 4 * (scores[a] - low) / width, 9) for a in AXES if a in scores}

    @property
    def is_high(self) -> dict[Axis, bool]:
        return {axis: stars > HIGH_ABOVE for axis, stars in self.stars.items()}


class Item(BaseModel):
    model_config = Body.model_config

    id: Name
    value: Annotated[int, Field(ge=1, le=11)] | None
    """As the person gave it, from 1 to `points`; null if they passed."""
    scale: Name | None = None
    reverse: bool = False
    """Whether a high value counts against its scale."""


class Questionnaire(Body):
    """Record the person's answers to a questionnaire, with all that is needed to score them."""

    form: Name
    condition: ConditionName
    topic: Name | None = None
    """Null for a questionnaire about a whole condition."""
    topic_state: State | None = None
    """The state that the topic is meant to bring about."""
    points: Annotated[int, Field(ge=2, le=11)] = 5
    items: Annotated[tuple[Item, ...], Field(min_length=1, max_length=100)]
    protocol: Name | None = None
    """Answers to different protocols are reported apart."""
    run: Name | None = None
    attempt: Name | None = None
    """With `run`, as in the step that these answers complete."""


class Step(Body):
    """Record what became of one step of a study. A record that is sent twice counts once."""

    protocol: Name
    run: Name
    """New each time that the participant begins the protocol. Only their last run counts."""
    number: Annotated[int, Field(ge=1, le=10_000)]
    """Its place in the participant's order."""
    form: Name | None = None
    """The questionnaire that it asks; null for a talk."""
    condition: ConditionName
    topic: Name | None = None
    attempt: Name | None = None
    """New for each go, and shared by a talk and its questions. Null in the plan."""
    outcome: Outcome
    """Repeated sets an attempt aside, and ended is an early end of the study."""


class Override(Body):
    """Answer this state and show this face whatever is estimated; null ends the override."""

    state: State | None = None
    face: Name | None = None
    """One of info.faces; by default, that of the state."""


class Acknowledge(Body):
    """Someone has attended to an alert, which then no longer stands."""

    alert: Name | None = None
    """Its id; by default, all that stand."""


class GoOn(Body):
    """Let an agent that is held, after an alert or a wish to stop, go on."""


class Calibrate(Body):
    """Fit a personal bundle to the ratings since the baseline, and use it for this session."""

    force: bool = False
    """Use an axis even if its score does not beat chance."""
    save: bool = False
    """Save the bundle in model.dir even though the session is not recorded."""


class ModelLoad(Body):
    """Change the bundle for the rest of this session."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$")] | None
    """starter, demo, or a folder in the daemon's model.dir; null for the configured bundle."""


VERBS: dict[str, type[Body]] = {
    "turn_start": TurnStart,
    "turn_partial": TurnPartial,
    "turn_end": TurnEnd,
    "say": Say,
    "speech_start": SpeechStart,
    "speech_end": SpeechEnd,
    "visemes": Visemes,
    "microphone": Microphone,
    "listen": Listen,
    "push_to_talk": PushToTalk,
    "baseline": TakeBaseline,
    "session_start": SessionStart,
    "session_end": SessionEnd,
    "condition": Condition,
    "topic": Topic,
    "clock": Clock,
    "mark": Mark,
    "rating": Rating,
    "questionnaire": Questionnaire,
    "step": Step,
    "override": Override,
    "acknowledge": Acknowledge,
    "go_on": GoOn,
    "calibrate": Calibrate,
    "model_load": ModelLoad,
}
VERB_OF = {body: verb for verb, body in VERBS.items()}


class BadRequest(Exception):
    def __init__(
        self, problem: str, request_id: str | int | None = None, code: ErrorCode = "invalid"
    ) -> None:
        super().__init__(problem)
        self.id, self.code = request_id, code


def encode_request(fields: Mapping[str, object]) -> bytes:
    """As UTF-8, since escapes would triple it. Half a surrogate pair is escaped, and so refused."""
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def _is_too_large(payload: bytes) -> bool:
    """Many libraries escape every letter beyond ASCII, so an escape's six bytes count as two."""
    if len(payload) > 3 * MOST_BYTES:
        return True
    return len(payload) > MOST_BYTES and len(_ESCAPE.sub(b"..", payload)) > MOST_BYTES


def parse_request(verb: str, payload: bytes | str) -> Body:
    """An empty payload is an empty object.

    Other fields are ignored unless they look misspelt, but a mark or a rating keeps them.
    """
    payload = payload.encode(errors="backslashreplace") if isinstance(payload, str) else payload
    if _is_too_large(payload):
        problem = f"The request is over the limit of {MOST_BYTES} bytes. Shorten it."
        raise BadRequest(problem, code="too_large")
    payload = payload.strip() or b"{}"
    request_id = None
    try:
        request_id = Body.model_validate_json(payload).id
        if verb not in VERBS:
            problem = f"There is no verb {verb[:40]}. {suggest(verb[:40], VERBS)}"
            raise BadRequest(problem, request_id, "unknown_verb")
        body = VERBS[verb].model_validate_json(payload)
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:
            problem = 'The request is not a JSON object in UTF-8. Send {} or {"id": "1"}.'
            raise BadRequest(problem) from None
        raise BadRequest(
            f"{fault['loc'][0]}: {_problem(fault['loc'][0], fault['msg'])}.", request_id
        ) from None
    missing = type(body).model_fields.keys() - body.model_fields_set
    given = from_json(payload, cache_strings=False)
    others = {key: value for key, value in given.items() if key not in body.model_fields_set}
    if not isinstance(body, Mark) and (near := misspelt(others, missing)):
        raise BadRequest(f"{verb} has no field {near[0]}. Did you mean {near[1]}?", request_id)
    if isinstance(body, Rating) and (fault_of_rating := _fault_of(body, others)):
        raise BadRequest(fault_of_rating, request_id)
    if isinstance(body, Mark | Rating) and others:
        if twice := others.keys() & body.fields.keys():
            raise BadRequest(f"{min(twice)[:40]} is in fields too. Give it once.", request_id)
        kept = body.fields | {key: _flat(value) for key, value in others.items()}
        body = body.model_copy(update={"fields": kept})
    if isinstance(body, Override) and not body.model_fields_set & {"state", "face"}:
        raise BadRequest("An override needs a state or a face; null ends it.", request_id)
    if isinstance(body, Questionnaire) and any((i.value or 0) > body.points for i in body.items):
        raise BadRequest(f"items: A value is above points ({body.points}).", request_id)
    return body


def misspelt(keys: Iterable[str], names: Collection[str]) -> tuple[str, str] | None:
    """The first key that looks like one of the names, and that name."""
    for key in sorted(keys)[:_MOST_CHECKED_FIELDS]:
        if nearest := difflib.get_close_matches(key.lower()[:40], names, n=1, cutoff=0.8):
            return key[:40], nearest[0]
    return None


def _fault_of(rating: Rating, others: Collection[str]) -> str | None:
    low, high = rating.scale_min, rating.scale_max
    # Or a 4 of 9 would pass for a high rating.
    if "scale_max" not in rating.model_fields_set and {"scale", "points"} & {*others}:
        return "Give a rating's scale as scale_min and scale_max, such as 1 and 9."
    if low >= high:
        return "scale_max must be more than scale_min. If your scale runs the other way, flip it."
    if not rating.scores:
        return f"A rating needs arousal, valence or dominance, from {low:g} to {high:g}."
    for name, score in rating.scores.items():
        if not low <= score <= high:
            bound = f"less than or equal to {high:g}" if score > high else f"at least {low:g}"
            return f"{name}: It must be {bound}. For another scale, give scale_min and scale_max."
    if rating.since_s is not None and rating.since_s <= rating.until_s:
        return "since_s must be more than until_s: both count back from now."
    return None


def _problem(field: str | int, pydantic_says: str) -> str:
    plainer = {
        "id": "Use a whole number, or text of 1 to 200 characters",
        "name": "Give the plain name of a folder in model.dir, not a path",
        "pseudonym": "Use up to 64 letters, digits, _ or -, starting with a letter or digit",
    }
    return plainer.get(str(field), pydantic_says.removeprefix("Value error, "))
