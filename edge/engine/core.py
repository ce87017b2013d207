"""The core: events in, messages and jobs out. It has no clock, thread or I/O.

A session file is its input, so a replay equals the live run.
"""

import hashlib
import math

from edge.affect.bundle import Bundle
from edge.affect.fuser import Fuser
from edge.affect.learning import Learner
from edge.config.settings import Config
from edge.dialog.repertoire import Repertoire
from edge.engine import compose, health, marks
from edge.engine.dialog import Dialog
from edge.engine.events import (
    Event,
    MicrophoneReport,
    RecorderState,
    Request,
    Resumed,
    Tick,
    time_of,
)
from edge.engine.jobs import FitPersonal, Job, JobDone, LoadBundle, Reworded
from edge.engine.listening import Listening
from edge.engine.opinions import opinions_of
from edge.engine.sensing import GRACE_S, Hop, Sensing
from edge.engine.snapshot import Snapshot
from edge.engine.tone import Tone
from edge.modalities.extract import Extractor
from edge.wire import messages, requests
from edge.wire.messages import Message
from firmware_bridge.stream import Block, Device, DeviceState

Output = Message | Hop | Job
"""A hop comes just before its messages."""

_NEEDS_A_BASELINE = (
    "This bundle measures the signals in another way, so the baseline and the ratings for a "
    "calibration do not hold for it. Let the person rest, and take a new baseline."
)
_USES_NO_BASELINE = "This bundle uses no baseline. The one that was taken is kept for the others."


class Engine:
    """The first sample, tick or request opens an unnamed session.

    Only the states of the devices, recorder and microphone pass from one session to the next, so a
    fresh engine that is fed those and then a session's events repeats that session exactly.
    """

    _job: Request | None
    """The model_load or calibrate that is being worked on."""

    def __init__(self, config: Config, bundle: Bundle, repertoire: Repertoire) -> None:
        self.config, self.configured_bundle, self.repertoire = config, bundle, repertoire
        self.recorder = RecorderState(0.0, {"state": "off", "problem": None, "dropped_events": 0})
        self.microphone: MicrophoneReport | None = None
        self._begin(math.inf, requests.SessionStart(), "", {})

    @property
    def session_id(self) -> str:
        """Empty until a session has opened."""
        return self.dialog.session_id

    @property
    def pseudonym(self) -> str | None:
        return self.dialog.pseudonym

    @property
    def devices(self) -> dict[Device, DeviceState]:
        return self.sensing.devices

    @property
    def extractor(self) -> Extractor:
        return self.sensing.extractor

    @property
    def window_end_s(self) -> float:
        return self.sensing.due_s

    @property
    def wake_s(self) -> float:
        """When a Tick is next needed, should nothing else happen."""
        return min(self.sensing.due_s + GRACE_S, self._health.due_s, self.dialog.wake_s)

    @property
    def wording_asked_s(self) -> float | None:
        """When the language model was asked for the wording that a turn now waits for."""
        return self.dialog.wording_asked_s

    @property
    def bundles_changed_to(self) -> list[str]:
        return [change.bundle.id for change in self._changes if change.bundle]

    def awaits(self, result: JobDone | Reworded) -> bool:
        """Not if the session that asked for it has ended."""
        if isinstance(result, Reworded):
            return self.wording_asked_s == result.asked_s
        return self._job is not None and self._job.time_s == result.asked_s

    def feed(self, event: Event) -> list[Output]:
        out = [] if type(event) is Block and self.session_id else self._open_if_needed(event)
        if type(event) is Tick:
            self.sensing.kernels = event.kernels
        for hop in self.sensing.feed(event):
            out += self._estimate(hop)
        match event:
            case Block():
                pass  # Nearly every event is one, and need not be tried against the rest.
            case Tick():
                out += self.dialog.tick(event.time_s)
                out += self._health.tick(event.time_s, self.recorder.health, self.microphone)
            case MicrophoneReport():
                self.microphone = event
            case RecorderState():
                self.recorder = event
                out += self._announce()
            case Request():
                out += self._serve(event)
            case JobDone() if self._job and self.awaits(event):
                body, self._job = self._job.body, None
                changes = (*self._loaded, event) if event.calibration else (event,)
                out += self._change_bundle(body, changes if event.bundle else None, event)
            case Reworded() if self.awaits(event):
                said = self.dialog.finish(event)
                out += said + self._listening.follow(event.time_s, None, said, was_answering=False)
                out += self.dialog.show_change()
        return out

    def checkpoint(self, now_s: float) -> Resumed:
        """The event with which a fresh engine would go on from here."""
        sensing, dialog = self.sensing, self.dialog
        snapshot = Snapshot.model_construct(
            time_s=now_s,
            id=dialog.session_id,
            pseudonym=dialog.pseudonym,
            condition=dialog.condition,
            topic=dialog.topic,
            breaks=self._breaks,
            missed_s=self._missed_s,
            first_sample_s=sensing.first_sample_s,
            alerts=dialog.alerts,
            conversation=dialog.conversation.saved(),
            measures=sensing.measures,
            baselines={signal: its.saved() for signal, its in sensing.baselines.items()},
            trials=list(sensing.rated.trials),
            rated_from_s=sensing.spans.from_s,
            listening=dialog.is_listening,
            tones=list(self._tone.speaker.earlier),
            stretches=dict(self._learner.stretches),
        )
        return Resumed(now_s, snapshot, self._changes, self.recorder.health)

    def _open_if_needed(self, event: Event) -> list[Output]:
        body, now_s = event.body if isinstance(event, Request) else None, time_of(event)
        if isinstance(event, Resumed):
            self._resume(event)
        elif isinstance(body, requests.SessionStart | requests.SessionEnd) or (
            not self.session_id and isinstance(event, Block | Tick | Request)
        ):
            start = body if isinstance(body, requests.SessionStart) else requests.SessionStart()
            # No two sessions open in the same nanosecond, and a replay finds the same id.
            session_id = hashlib.sha256(repr(now_s).encode()).hexdigest()[:16]
            self._begin(now_s, start, session_id, self.devices)
        else:
            return []
        return [self._info(), *self._announce()]

    def _begin(
        self,
        now_s: float,
        start: requests.SessionStart,
        session_id: str,
        devices: dict[Device, DeviceState],
    ) -> None:
        """Everything that could know of a participant is made here, afresh."""
        config = self.config
        self.bundle = bundle = self.configured_bundle
        self.sensing = Sensing(config, bundle.recipe)
        self.sensing.devices = devices
        self.fuser = Fuser(config.profile, config.window.hop_s)
        self.fuser.begin_afresh(bundle.recipe.pace)
        self._learner = Learner(bundle, {})
        model = compose.model(bundle)
        self.dialog = Dialog(config, self.repertoire, self.fuser, model, start, session_id)
        self._listening = Listening(self.dialog)
        self._tone = Tone(self.fuser, is_used=config.profile == "default")
        self._health = health.HealthReporter(config, self.sensing, now_s)
        self._changes: tuple[JobDone, ...] = ()
        self._job = None
        self._announced: messages.Session | None = None
        self._breaks, self._missed_s = 0, 0.0

    def _resume(self, resumed: Resumed) -> None:
        now_s, saved = resumed.time_s, resumed.snapshot
        self.recorder, self.microphone = RecorderState(now_s, resumed.recording), None
        start = requests.SessionStart(pseudonym=saved.pseudonym, condition=saved.condition)
        self._begin(now_s, start, saved.id, {})
        self._use(tuple(change for change in resumed.changes if change.bundle))
        if saved.measures == self.sensing.measures:
            self._learner = Learner(self.bundle, saved.stretches)
        self._breaks = saved.breaks + (resumed.break_s > 0)
        self._missed_s = saved.missed_s + resumed.break_s
        self.dialog.topic, self.dialog.alerts = saved.topic, saved.alerts
        self.dialog.is_listening = saved.listening
        self._tone.speaker.earlier.extend(saved.tones)
        self.dialog.conversation.restore(now_s, saved.conversation)

    def _estimate(self, hop: Hop) -> list[Output]:
        self._learner.observe(hop.inputs)
        opinions = opinions_of(self.bundle, hop, self._learner)
        self.fuser.fuse_hop(hop.time_s, opinions.evidence, opinions.doubts)
        self._health.readings = hop.readings
        words, voice = self.dialog.words_at(hop.time_s), self._tone.at(hop.time_s)
        affect = compose.affect(hop, opinions, self.fuser, words, voice, self.bundle)
        # The session may change too, as an alarm ends by itself.
        return [hop, Message("affect", affect), self.dialog.follow(hop.time_s), *self._announce()]

    def _serve(self, request: Request) -> list[Output]:
        if refusal := self.dialog.refusal(request.body):
            return [refusal]
        match body := request.body:
            case requests.ModelLoad(name=None):
                return self._change_bundle(body, (), JobDone(request.time_s, request.time_s))
            case requests.Calibrate() | requests.ModelLoad() if self._job:
                busy = "The bundle is already being changed. Wait for that request's reply."
                return [messages.reply(requests.VERB_OF[type(body)], body.id, busy, "busy")]
            case requests.ModelLoad(name=str(name)):
                self._job = request
                return [LoadBundle(request.time_s, name)]
            case requests.Calibrate():
                self._job = request
                base, trials = self._bundle_after(self._loaded), tuple(self.sensing.rated.trials)
                saves = body.save or self.recorder.health["state"] not in ("off", "paused")
                return [
                    FitPersonal(request.time_s, base, trials, self.pseudonym, body.force, saves)
                ]
            case requests.TakeBaseline():
                self._learner = Learner(self.bundle, {})
            case requests.TurnStart():
                self._learner.start_turn()
            case requests.TurnEnd():
                self._tone.hear(request.time_s, body.tone)
                self._learner.end_turn(request.meaning if self._learns else None)
        was_answering = self._listening.is_answering(request.time_s)
        out: list[Output] = [*self.dialog.serve(request)]
        said = [output for output in out if isinstance(output, Message)]
        out += self._listening.follow(request.time_s, body, said, was_answering=was_answering)
        out += self._announce()
        if self.wording_asked_s is None or not isinstance(body, requests.TurnEnd):
            out += self.dialog.show_change()
            out.append(reply := messages.reply(requests.VERB_OF[type(body)], body.id))
            if warning := marks.warning_for(request) or self.sensing.spans.warning_for(body):
                reply.body["warning"] = warning
        return out

    def _change_bundle(
        self, body: requests.Body, changes: tuple[JobDone, ...] | None, result: JobDone
    ) -> list[Output]:
        reply = messages.reply(requests.VERB_OF[type(body)], body.id, result.error)
        if result.calibration:
            reply.body["calibration"] = result.calibration
        if changes is None:
            return [reply]
        before = self.sensing.baselines
        self._use(changes)
        after = self.sensing.baselines
        if after is not before and after.state == "pending":
            reply.body["warning"] = _NEEDS_A_BASELINE
        elif after.state == "unused" and before.state in ("provisional", "measured"):
            reply.body["warning"] = _USES_NO_BASELINE
        return [self._info(), reply]

    def _use(self, changes: tuple[JobDone, ...]) -> None:
        before, self.bundle = self.bundle, self._bundle_after(changes)
        self._changes, self.dialog.model = changes, compose.model(self.bundle)
        measured = self.sensing.measures
        if (recipe := self.bundle.recipe) != before.recipe:
            self.sensing.use(recipe)
            self.fuser.begin_afresh(recipe.pace)
        kept = self._learner.stretches if self.sensing.measures == measured else {}
        self._learner = Learner(self.bundle, kept)

    @property
    def _learns(self) -> bool:
        """Not for the paper's method, nor for a bundle that was made before affectd could."""
        config, recipe = self.config, self.bundle.recipe
        is_ours = config.profile == recipe.name == "default"
        return config.model.learns and is_ours and recipe.features_version > 1

    def _bundle_after(self, changes: tuple[JobDone, ...]) -> Bundle:
        return (changes[-1].bundle if changes else None) or self.configured_bundle

    @property
    def _loaded(self) -> tuple[JobDone, ...]:
        """The change that a calibration builds on, if there was one."""
        return tuple(change for change in self._changes if not change.calibration)

    def _info(self) -> Message:
        return Message("info", compose.info(self.config, self.bundle, self.repertoire))

    def _announce(self) -> list[Output]:
        """The session, if it has changed."""
        dialog, conversation = self.dialog, self.dialog.conversation
        session = messages.Session(
            id=dialog.session_id,
            pseudonym=dialog.pseudonym,
            condition=dialog.condition,
            topic=dialog.topic,
            policy=conversation.policy,
            override=conversation.override,
            override_face=conversation.override_face,
            recording=self.recorder.health["state"],
            alerts=dialog.alerts,
            held=conversation.held,
            breaks=self._breaks,
            missed_s=round(self._missed_s, 1),
            listening=dialog.is_listening,
        )
        if session == self._announced or not self.session_id:
            return []
        self._announced = session
        return [Message("session", session)]
