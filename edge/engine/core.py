"""The core: events in, messages out. It has no clock, thread or I/O.

Live running, replay, feature export and training all feed this one class, so a forest is fitted
to exactly the features that it is later served.
"""

import hashlib
import math
from dataclasses import dataclass

from edge.affect.bundle import Bundle
from edge.affect.estimator import Estimate, Estimator
from edge.affect.rated import RatedTrials
from edge.common.axes import Feeling
from edge.config.settings import Config
from edge.dialog.pose import Pose
from edge.dialog.repertoire import Repertoire
from edge.dsp.reading import Reading
from edge.engine import compose, health
from edge.engine.dialog import Talk
from edge.engine.events import Event, RecorderState, Request, Resumed, Tick, time_of
from edge.engine.intake import GRACE_S, Intake
from edge.engine.jobs import FitPersonal, Job, JobDone, LoadBundle, Reworded
from edge.engine.snapshot import Snapshot, measures
from edge.wire import messages, requests
from edge.wire.messages import Message
from firmware_bridge.stream import Block, Device, DeviceState, Gap, Signal


@dataclass(frozen=True, slots=True)
class Hop:
    """A window's features and estimate, for export and training. It precedes its messages."""

    time_s: float
    end_s: float
    readings: dict[Signal, Reading]
    estimate: Estimate


Output = Message | Hop | Job

# After these, a language model's wording of the last reply would come too late.
_MOVES_ON = (requests.TurnStart, requests.TurnEnd, requests.Topic, requests.Condition)
_NEEDS_A_BASELINE = (
    "This bundle measures the signals in another way, so the baseline and the ratings for a "
    "calibration do not hold for it. Let the person rest, and take a new baseline."
)
_USES_NO_BASELINE = "This bundle uses no baseline. The one that was taken is kept for the others."


class Engine:
    """The first sample, tick or request opens an unnamed session.

    Only the states of the devices and of the recorder pass from one session to the next, so a
    fresh engine that is fed those and then a session's events repeats that session exactly.
    """

    def __init__(self, config: Config, bundle: Bundle, repertoire: Repertoire) -> None:
        self.config, self.repertoire = config, repertoire
        self.configured_bundle = self.bundle = bundle
        self.extractor = bundle.recipe.extractor(config.window.length_s, config.mains_hz)
        self.devices: dict[Device, DeviceState] = {}
        self.recorder = RecorderState(0.0, {"state": "off", "problem": None, "dropped_events": 0})
        self._is_open = False

    @property
    def window_end_s(self) -> float:
        return self._intake.due_s

    @property
    def wake_s(self) -> float:
        """When a Tick is next needed, should nothing else happen."""
        return min(self._intake.due_s + GRACE_S, self._health_s, self._talk.faces.answering_until_s)

    @property
    def wording_asked_s(self) -> float | None:
        """When the language model was asked for the wording that a turn now waits for."""
        return self._talk.wording_asked_s if self._is_open else None

    @property
    def session_id(self) -> str | None:
        return self._talk.session_id if self._is_open else None

    @property
    def pseudonym(self) -> str | None:
        return self._talk.pseudonym if self._is_open else None

    @property
    def bundles_changed_to(self) -> list[str]:
        return [change.bundle.id for change in self._changes if change.bundle]

    def checkpoint(self, now_s: float) -> Resumed:
        """The event with which a fresh engine would go on from here."""
        talk = self._talk
        snapshot = Snapshot.model_construct(
            time_s=now_s,
            id=talk.session_id,
            pseudonym=talk.pseudonym,
            condition=self._condition,
            topic=self._topic,
            breaks=self._breaks,
            missed_s=self._missed_s,
            first_sample_s=self._intake.first_sample_s,
            alerts=talk.alerts,
            conversation=talk.conversation.saved(),
            measures=self._measures,
            baselines={signal: its.saved() for signal, its in self._estimator.baselines.items()},
            trials=list(self._rated.trials),
            rated_from_s=self._rated_from_s,
        )
        return Resumed(now_s, snapshot, self._changes, self.recorder.health)

    def awaits(self, result: JobDone | Reworded) -> bool:
        """Not if the session that asked for it has ended."""
        if isinstance(result, Reworded):
            return self.wording_asked_s == result.asked_s
        return self._is_open and self._job is not None and self._job[0] == result.asked_s

    def feed(self, event: Event) -> list[Output]:
        out: list[Output] = []
        if not self._is_open and isinstance(event, Block | Tick):
            self._open(time_of(event), requests.SessionStart(), out)
        if type(event) is Block:
            self._intake.write((event,))
            self._run_hops(event.start_s, out)
        elif type(event) is Tick:
            self._tick(event.time_s, out)
        else:
            self._take(event, out)
        return out

    def _take(self, event: Event, out: list[Output]) -> None:
        match event:
            case DeviceState():
                self.devices[event.device] = event
            case RecorderState():
                self.recorder = event
                if self._is_open:
                    self._announce_if_changed(out)
            case Resumed():
                self._resume(event, out)
            case JobDone() if self.awaits(event):
                self._finish_job(event, out)
            case Reworded() if self.awaits(event):
                out += self._talk.finish(event)
                self._show_if_changed(out)
            case Gap() if self._is_open:
                self._intake.skip(event)
            case Request(body=requests.SessionStart() | requests.SessionEnd() as body):
                start = body if isinstance(body, requests.SessionStart) else requests.SessionStart()
                self._open(event.time_s, start, out)
                self._acknowledge(body, out)
            case Request():
                if not self._is_open:
                    self._open(event.time_s, requests.SessionStart(), out)
                self._serve(event, out)

    def _open(self, now_s: float, start: requests.SessionStart, out: list[Output]) -> None:
        # No two sessions open in the same nanosecond, and a replay finds the same id.
        self._begin(now_s, start, hashlib.sha256(repr(now_s).encode()).hexdigest()[:16])
        out.append(self._info())
        self._announce_if_changed(out)

    def _begin(self, now_s: float, start: requests.SessionStart, session_id: str) -> None:
        """Everything that could know of a participant is made here, afresh."""
        config, model = self.config, compose.model(self.configured_bundle)
        self._is_open = True
        self._intake = Intake(self.extractor, config.window.hop_s, now_s, self.devices)
        self._talk = Talk(config, self.repertoire, model, start.pseudonym, session_id)
        self._by_measures: dict[str, tuple[Estimator, RatedTrials]] = {}
        self._use(())
        self._job: tuple[float, requests.Body] | None = None
        self._rated_from_s = now_s
        self._health = health.HealthReporter(self._intake)
        self._health_s = now_s + health.PERIOD_S
        self._shown: Pose | None = None
        self._announced: messages.Session | None = None
        self._topic: str | None = None
        self._breaks, self._missed_s = 0, 0.0
        self._set_condition(start.condition)

    def _resume(self, resumed: Resumed, out: list[Output]) -> None:
        now_s, saved = resumed.time_s, resumed.snapshot
        self.devices.clear()
        self.recorder = RecorderState(now_s, resumed.recording)
        start = requests.SessionStart(pseudonym=saved.pseudonym, condition=saved.condition)
        self._begin(now_s, start, saved.id)
        self._use(tuple(change for change in resumed.changes if change.bundle))
        self._topic, self._rated_from_s = saved.topic, saved.rated_from_s
        self._breaks = saved.breaks + (resumed.break_s > 0)
        self._missed_s = saved.missed_s + resumed.break_s
        self._talk.alerts = saved.alerts
        self._talk.conversation.restore(now_s, saved.conversation)
        if saved.first_sample_s is not None:
            self._intake.count_from(saved.first_sample_s, now_s)
        if saved.measures == self._measures:
            self._rated.trials.extend(saved.trials)
            for signal in self._estimator.baselines.keys() & saved.baselines.keys():
                self._estimator.baselines[signal].restore(saved.baselines[signal])
        out.append(self._info())
        self._announce_if_changed(out)

    def _use(self, changes: tuple[JobDone, ...]) -> None:
        """The last change's bundle, or else the configured one. The rings stay as they are."""
        config, length_s = self.config, self.config.window.length_s
        self._changes = changes
        self.bundle = bundle = self._bundle_after(changes)
        self._talk.model = compose.model(bundle)
        self._intake.extractor = bundle.recipe.extractor(length_s, config.mains_hz)
        self._measures = measures(bundle.recipe, length_s)
        if self._measures not in self._by_measures:
            estimator = Estimator(bundle, config.profile, config.baseline.seconds, length_s)
            self._by_measures[self._measures] = (estimator, RatedTrials(length_s))
        self._estimator, self._rated = self._by_measures[self._measures]
        self._estimator.change_to(bundle)

    def _bundle_after(self, changes: tuple[JobDone, ...]) -> Bundle:
        return (changes[-1].bundle if changes else None) or self.configured_bundle

    @property
    def _loaded(self) -> tuple[JobDone, ...]:
        """The change that a calibration builds on, if there was one."""
        return tuple(change for change in self._changes if not change.calibration)

    def _tick(self, now_s: float, out: list[Output]) -> None:
        self._run_hops(now_s, out)
        if now_s >= self._talk.faces.answering_until_s:
            self._talk.faces.end_speech()
            self._show_if_changed(out)
        if now_s >= self._health_s:
            out.append(
                Message("health", self._health.report(now_s, self._estimator, self.recorder.health))
            )
            missed = math.floor((now_s - self._health_s) / health.PERIOD_S)
            self._health_s += (missed + 1) * health.PERIOD_S

    def _run_hops(self, now_s: float, out: list[Output]) -> None:
        while self._intake.is_due(now_s):
            time_s = self._intake.due_s
            end_s, readings = self._intake.take()
            estimate = self._estimator.estimate(time_s, readings)
            self._health.readings = readings
            self._rated.observe(time_s, estimate.inputs)
            talk = self._talk
            talk.listening.observe(time_s, estimate.verdicts)
            out.append(Hop(time_s, end_s, readings, estimate))
            affect = compose.affect(
                end_s, readings, estimate, talk.listening, *talk.words_at(time_s), self.bundle
            )
            out.append(Message("affect", affect))
            self._show(talk.pose(), out)
            self._announce_if_changed(out)  # An alarm ends by itself.

    def _serve(self, request: Request, out: list[Output]) -> None:
        now_s, body = request.time_s, request.body
        talk = self._talk
        if isinstance(body, _MOVES_ON):
            out += talk.stop_waiting(now_s)
        match body:
            case requests.TurnStart():
                talk.start_turn()
            case requests.TurnEnd():
                out += talk.end_turn(now_s, body, request.meaning)
            case requests.SpeechStart():
                talk.faces.start_speech(now_s, talk.conversation.policy)
            case requests.SpeechEnd():
                talk.faces.end_speech()
            case requests.TakeBaseline():
                for baseline in self._estimator.baselines.values():
                    baseline.request(now_s)
                # Earlier windows were measured against another baseline.
                self._rated, self._rated_from_s = RatedTrials(self.config.window.length_s), now_s
                self._by_measures = {self._measures: (self._estimator, self._rated)}
            case requests.Rating():
                self._rated.rate(*body.span_s(now_s, self._rated_from_s), body.is_high)
                self._rated_from_s = now_s
            case requests.ModelLoad(name=None):
                self._change_bundle(body, (), JobDone(now_s, now_s), out)
                return
            case requests.Calibrate() | requests.ModelLoad():
                out.append(self._start_job(now_s, body))
                return
            case requests.Condition():
                self._set_condition(body.condition)
            case requests.Topic():
                self._topic = body.topic
                self._rated_from_s = now_s if body.topic else self._rated_from_s
                out += talk.open_topic(now_s, body.topic)
            case requests.Override():
                talk.listening.override = body.state and Feeling.of(body.state)
            case requests.GoOn():
                out += talk.stop_waiting(now_s) + talk.go_on(now_s)
        self._announce_if_changed(out)
        if talk.wording_asked_s is None or not isinstance(body, requests.TurnEnd):
            self._acknowledge(body, out)

    def _start_job(self, now_s: float, body: requests.Calibrate | requests.ModelLoad) -> Output:
        if self._job:
            busy = "The bundle is already being changed. Wait for that request's reply."
            return messages.reply(requests.VERB_OF[type(body)], body.id, busy, "busy")
        self._job = (now_s, body)
        if isinstance(body, requests.ModelLoad):
            return LoadBundle(now_s, body.name or "")
        base, trials = self._bundle_after(self._loaded), tuple(self._rated.trials)
        saves = body.save or self.recorder.health["state"] not in ("off", "paused")
        return FitPersonal(now_s, base, trials, self._talk.pseudonym, body.force, saves)

    def _finish_job(self, result: JobDone, out: list[Output]) -> None:
        assert self._job is not None
        (_, body), self._job = self._job, None
        changes = (*self._loaded, result) if result.calibration else (result,)
        self._change_bundle(body, changes if result.bundle else None, result, out)

    def _change_bundle(
        self,
        body: requests.Body,
        changes: tuple[JobDone, ...] | None,
        result: JobDone,
        out: list[Output],
    ) -> None:
        reply = messages.reply(requests.VERB_OF[type(body)], body.id, result.error)
        if result.calibration:
            reply.body["calibration"] = result.calibration
        if changes is not None:
            before = self._estimator
            self._use(changes)
            out.append(self._info())
            state = self._estimator.baseline_state
            if self._estimator is not before and state == "pending":
                reply.body["warning"] = _NEEDS_A_BASELINE
            elif state == "unused" and before.baseline_state in ("provisional", "measured"):
                reply.body["warning"] = _USES_NO_BASELINE
        out.append(reply)

    def _acknowledge(self, body: requests.Body, out: list[Output]) -> None:
        self._show_if_changed(out)
        out.append(messages.reply(requests.VERB_OF[type(body)], body.id))

    def _set_condition(self, condition: requests.ConditionName) -> None:
        self._condition = condition
        policy = self.config.policy if condition == "empathetic" else condition
        self._talk.conversation.policy = policy

    def _info(self) -> Message:
        return Message("info", compose.info(self.config, self.bundle, self.repertoire.script))

    def _announce_if_changed(self, out: list[Output]) -> None:
        override = self._talk.listening.override
        session = messages.Session(
            id=self._talk.session_id,
            pseudonym=self._talk.pseudonym,
            condition=self._condition,
            topic=self._topic,
            policy=self._talk.conversation.policy,
            override=override.state if override else None,
            recording=self.recorder.health["state"],
            alerts=self._talk.alerts,
            held=self._talk.conversation.held,
            breaks=self._breaks,
            missed_s=round(self._missed_s, 1),
        )
        if session != self._announced:
            self._announced = session
            out.append(Message("session", session))

    def _show_if_changed(self, out: list[Output]) -> None:
        if (pose := self._talk.pose()) != self._shown:
            self._show(pose, out)

    def _show(self, pose: Pose, out: list[Output]) -> None:
        self._shown = pose
        expression = compose.expression(pose, self._talk.fresh_for_s, self.bundle)
        out.append(Message("expression", expression))
