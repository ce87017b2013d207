"""What is done round the engine for each event: record it, feed it, save, and then publish."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from typing import cast

from edge.affect.bundle import bundle_from_files, is_personal
from edge.common.errors import InputError
from edge.daemon.alerts import StandingAlerts
from edge.daemon.checkpoint import RESUMES_WITHIN_S, Checkpoint, Saved
from edge.daemon.forgetting import orders_to_forget
from edge.daemon.host import unix_less
from edge.daemon.kernels import Kernels
from edge.daemon.link import Link
from edge.daemon.outlets import Outlets
from edge.daemon.recorder import COMMIT_S, Recorder
from edge.engine.core import Engine, Output
from edge.engine.dialog import OVERTAKEN
from edge.engine.events import Event, MicrophoneReport, RecorderState, Request, Resumed, Tick
from edge.engine.jobs import Job, JobDone, Reworded
from edge.engine.marks import placed
from edge.wire import requests
from edge.wire.messages import Message, MicrophoneHealth, reply
from firmware_bridge.stream import DeviceState

log = logging.getLogger(__name__)

_OPENS_A_SESSION = (requests.SessionStart, requests.SessionEnd)
_OF_A_HOP = ("affect", "expression")
_RECEIPTS = ("reply/turn_end", "reply/mark", "reply/rating", "reply/questionnaire", "reply/step")
"""Whoever gets one of these sends its request no more, so it waits until that is on the disk."""


class Dispatcher:
    """Only the main loop calls it."""

    def __init__(
        self,
        engine: Engine,
        link: Link,
        recorder: Recorder | None,
        checkpoint: Checkpoint,
        clock: Callable[[], float],
        start_job: Callable[[Job], None],
        kernels: Kernels,
    ) -> None:
        self._engine, self._link, self._recorder = engine, link, recorder
        self._checkpoint, self._clock, self._start_job = checkpoint, clock, start_job
        self._kernels = kernels
        self._outlets = Outlets(engine.config) if engine.config.lsl.outlets else None
        self.on_refusal: Callable[[Message], None] = lambda _: None
        self.is_stopping = False
        """From then on, a device that goes is no news."""

    def open(self) -> None:
        """Resumes the last session, or begins one. The checkpoint's lock must be held."""
        self.alerts = StandingAlerts(self._checkpoint.folder)
        if not self._recorder:
            log.info("Recording is off. Set recording.dir to keep sessions.")
        saved = self._checkpoint.load()
        if saved and 0 <= saved.age_s <= RESUMES_WITHIN_S:
            self._resume(saved)
        else:
            if saved and saved.snapshot.pseudonym:
                log.warning("The last session is not resumed: it ended %.0f s ago.", saved.age_s)
            if self._recorder:
                self._recorder.begin(None)
        self.tick(self._clock())
        self._publish_alerts()
        for alert in self.alerts.standing:
            log.warning("ALERT, not yet acknowledged: %s", alert["message"])
            if alert["kind"] != "stop":  # The last daemon may have had no broker to tell.
                self._link.publish(Message("alert", alert), is_kept=False)

    def _resume(self, saved: Saved) -> None:
        now_s, config, changes = self._clock(), self._engine.config, []
        try:
            for change in saved.changes:
                bundle = bundle_from_files(change.files, "of the session")
                bundle.check_fit(config.window.length_s, config.signals)
                changes.append(replace(change, bundle=bundle))
        except InputError as error:
            log.warning("The session goes on without its own bundle. %s", error)
        log.warning("Resuming the session after a break of %.0f s.", saved.age_s)
        recording = self._engine.recorder.health
        if self._recorder:
            self._recorder.resume(saved.snapshot.pseudonym, saved.bookmark)
            recording = self._recorder.health(now_s)
        self.feed(Resumed(now_s, saved.snapshot, tuple(changes), recording))

    def tick(self, now_s: float) -> None:
        if self._recorder:
            self._recorder.release(now_s - COMMIT_S)
        if (
            self._recorder
            and (health := self._recorder.health(now_s)) != self._engine.recorder.health
        ):
            self.feed(RecorderState(now_s, health))
        self.feed(Tick(now_s, self._kernels.state))
        for pseudonym in orders_to_forget(self._checkpoint.folder):
            self._forget(pseudonym, now_s)
        self.alerts.sync()

    def serve(self, request: Request) -> None:
        """What is refused here reaches neither the engine nor the session's file."""
        body, verb = request.body, requests.VERB_OF[type(request.body)]
        if body.for_session not in (None, self._engine.session_id):
            error = "That was meant for a session that has ended, so nothing was done."
            return self._refuse(reply(verb, body.id, error, "wrong_session"))
        if refusal := self._engine.dialog.refusal(body):
            return self._refuse(refusal, is_kept=False)
        if isinstance(body, requests.Microphone):
            health = cast(MicrophoneHealth, body.model_dump(exclude={"id", "for_session"}))
            self.feed(MicrophoneReport(request.time_s, health))
            return self._link.publish(reply(verb, body.id), is_kept=False)
        if isinstance(body, requests.Acknowledge):
            if not self.alerts.acknowledge(body.alert):
                error = "No alert with that id stands. The topic alerts lists those that do."
                return self._refuse(reply(verb, body.id, error, "unknown_alert"))
            self._publish_alerts()
        first_sample_s = self._engine.sensing.first_sample_s
        return self.feed(placed(request, unix_less(self._clock), first_sample_s))

    def feed(self, event: Event) -> None:
        engine = self._engine
        if isinstance(event, JobDone | Reworded) and not engine.awaits(event):
            return  # One participant's bundle or words must not reach the next one's file.
        opening = (
            event if type(event) is Request and isinstance(event.body, _OPENS_A_SESSION) else None
        )
        if opening:
            self._change_session(opening)
        if self._recorder:
            self._recorder.put(event)
        if type(event) is DeviceState and not self.is_stopping:
            _log_change(engine.devices.get(event.device), event)
        began_s = time.perf_counter()
        outputs = engine.feed(event)
        compute_ms = (time.perf_counter() - began_s) * 1000
        has_alert = False
        for output in outputs:
            if isinstance(output, Message):
                has_alert |= self.alerts.hear(output, engine.session_id, engine.pseudonym)
        if isinstance(event, Request | JobDone | Tick):  # Before anyone is told that it was done.
            self._save()
        self._pass_on(outputs, compute_ms)
        if self._outlets:
            self._outlets.follow(event, outputs, self._clock())
        if has_alert:
            self._publish_alerts()
        if opening and (kernels := self._kernels.state) != "ready":  # Before any sample comes.
            self.feed(Tick(opening.time_s, kernels))

    def close(self) -> None:
        """What waits is answered, and the session is left ready to be resumed."""
        self._stop_waiting()
        self._save()
        if self._recorder:
            self._recorder.release(self._clock())

    def _pass_on(self, outputs: list[Output], compute_ms: float) -> None:
        born_s = None
        for output in outputs:
            if isinstance(output, Job):
                self._start_job(output)
            elif isinstance(output, Message):
                if output.topic == "alert":
                    log.warning("ALERT: %s", output.body["message"])
                if output.topic == "affect":
                    output.body["compute_ms"] = round(compute_ms, 3)
                if output.topic.startswith("reply/") and not output.body["ok"]:
                    self._refuse(output)
                elif self._recorder and output.topic in _RECEIPTS:
                    self._link.publish(output, defer=self._recorder.when_written)
                else:
                    self._link.publish(output, born_s if output.topic in _OF_A_HOP else None)
            else:  # A hop. After a stall, old windows are recorded but not sent.
                born_s = output.time_s

    def _refuse(self, refusal: Message, *, is_kept: bool = True) -> None:
        self.on_refusal(refusal)
        self._link.publish(refusal, is_kept=is_kept)

    def _save(self) -> None:
        state = self._engine.checkpoint(self._clock())
        bookmark = self._recorder.note(state) if self._recorder else None
        self._checkpoint.save(state, bookmark, self._engine.configured_bundle.id)

    def _publish_alerts(self) -> None:
        self._link.publish(self.alerts.message, is_kept=False)  # They may name other people.

    def _forget(self, pseudonym: str, now_s: float) -> None:
        self.alerts.forget(pseudonym)
        self._publish_alerts()
        if self._recorder:
            self._recorder.forget(pseudonym)
        if self._engine.pseudonym == pseudonym:
            self.feed(Request(now_s, requests.SessionEnd()))
        elif any(is_personal(name, pseudonym) for name in self._engine.bundles_changed_to):
            self.feed(Request(now_s, requests.ModelLoad(name=None)))

    def _stop_waiting(self) -> None:
        """The turn is answered from the bank, while its session is still the one recorded."""
        if (asked_s := self._engine.wording_asked_s) is not None:
            self.feed(Reworded(self._clock(), asked_s, error=OVERTAKEN))

    def _change_session(self, request: Request) -> None:
        self._stop_waiting()
        if recorder := self._recorder:
            body, now_s = request.body, request.time_s
            recorder.begin(body if isinstance(body, requests.SessionStart) else None)
            inherited: list[Event] = [RecorderState(now_s, recorder.health(now_s))]
            inherited += self._engine.devices.values()
            inherited += filter(None, [self._engine.microphone])
            for state in inherited:  # The new session announces them, so no output is lost.
                recorder.put(state)
                self._engine.feed(state)


def _log_change(old: DeviceState | None, state: DeviceState) -> None:
    if old and (old.link, old.problem) == (state.link, state.problem):
        return
    level = logging.WARNING if state.problem else logging.INFO
    log.log(
        level, "%s: %s.%s", state.device, state.link, f" {state.problem}" if state.problem else ""
    )
