"""The main loop: the one owner of the engine, between the devices, the broker and the disk."""

import contextlib
import logging
import queue
import sys
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from edge.affect.bundle import bundle_from_files, is_personal
from edge.common.errors import AffectdError, InputError
from edge.daemon.alerts import StandingAlerts
from edge.daemon.checkpoint import RESUMES_WITHIN_S, Checkpoint, Saved, folder_for
from edge.daemon.drivers import drivers_for
from edge.daemon.forgetting import orders_to_forget
from edge.daemon.gate import Gate
from edge.daemon.heap import HeapKeeper
from edge.daemon.link import TWIN, Link
from edge.daemon.llm import LanguageModel
from edge.daemon.recorder import Recorder
from edge.daemon.turn_reader import TurnReader
from edge.daemon.watchdog import notify
from edge.daemon.worker import start_job
from edge.engine.core import Engine
from edge.engine.dialog import OVERTAKEN
from edge.engine.events import Event, RecorderState, Request, Resumed, Tick
from edge.engine.jobs import Job, JobDone, Reword, Reworded
from edge.engine.reading_words import reader_for
from edge.engine.sensing import Hop
from edge.sessions.writer import Published
from edge.wire import requests
from edge.wire.messages import Message, reply
from firmware_bridge.reader import DeviceReader
from firmware_bridge.stream import DeviceEvent, DeviceState

log = logging.getLogger(__name__)

MOST_QUEUED = 10_000
"""Batches: a quarter of an hour of both devices."""
_READERS_STOP_S = 0.9
_DISK_PATIENCE_S = 15.0
_OPENS_A_SESSION = (requests.SessionStart, requests.SessionEnd)


class Daemon:
    def __init__(self, engine: Engine) -> None:
        config = engine.config
        self._engine = engine
        self._inbox: queue.SimpleQueue[Sequence[Event]] = queue.SimpleQueue()
        self._requests: deque[Request] = deque()
        self._is_stopping = self._has_twin = False
        self._gate = Gate()
        self._heap = HeapKeeper()
        self._turn_reader = TurnReader(reader_for(config.words), self._on_heard)
        self._llm = LanguageModel(config.llm)
        self._link = Link(config)
        self._link.on_request, self._link.on_twin = self._on_request, self._on_twin
        self._readers = [DeviceReader(driver, self._on_batch) for driver in drivers_for(config)]
        self._checkpoint = Checkpoint(folder_for(config))
        self._recorder = None
        if config.recording.dir:
            recorder = self._recorder = Recorder(config.recording.dir, self._link.boot_id, engine)
            self._link.on_publish = lambda topic, payload: recorder.put(Published(topic, payload))

    def stop(self) -> None:
        """Safe in a signal handler and from any thread."""
        self._is_stopping = True
        self._inbox.put(())

    def run(self) -> None:
        with self._checkpoint.locked():
            self._open()
            try:
                self._start()
                while not self._is_stopping:
                    self._step()
            finally:
                losses = self._shut_down()
            # Only a name tells that the next start is for the same person. A crash keeps any.
            if self._engine.pseudonym is None:
                self._checkpoint.clear()
        if self._has_twin:
            losses.insert(0, TWIN.format(self._engine.config.topic_prefix))
        if losses:
            raise AffectdError("\n".join(losses))

    def _open(self) -> None:
        self._alerts = StandingAlerts(self._checkpoint.folder)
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
        self._tick(time.monotonic())
        self._publish_alerts()
        for alert in self._alerts.standing:
            log.warning("ALERT, not yet acknowledged: %s", alert["message"])
            if alert["kind"] != "stop":  # The last daemon may have had no broker to tell.
                self._link.publish(Message("alert", alert), is_kept=False)

    def _resume(self, saved: Saved) -> None:
        now_s, config, changes = time.monotonic(), self._engine.config, []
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
        self._feed(Resumed(now_s, saved.snapshot, tuple(changes), recording))

    def _start(self) -> None:
        # A thread that reads a socket waits this long for its turn at each call, when one computes.
        sys.setswitchinterval(0.0005)
        if self._recorder:
            self._recorder.start()
        self._turn_reader.start()
        self._link.start()
        for reader in self._readers:
            reader.start()
        notify("READY=1")

    def _step(self) -> None:
        """Samples, the clock and then one request, so that no number of those starves the rest."""
        for reader in self._readers:
            reader.wanted_until_s = self._engine.window_end_s
        wait_s = 0.0 if self._requests else max(0.0, self._engine.wake_s - time.monotonic())
        with contextlib.suppress(queue.Empty):
            self._take(self._inbox.get(timeout=wait_s))
        now_s = time.monotonic()
        self._take_waiting()  # Samples that are here come before the tick that gives up on them.
        if now_s >= self._engine.wake_s:
            self._tick(now_s)
            notify("WATCHDOG=1")
        if self._requests:
            self._serve(self._requests.popleft())

    def _take_waiting(self) -> None:
        for _ in range(self._inbox.qsize()):
            self._take(self._inbox.get())

    def _take(self, batch: Sequence[Event]) -> None:
        for event in batch:
            self._feed(event)

    def _tick(self, now_s: float) -> None:
        if (
            self._recorder
            and (health := self._recorder.health(now_s)) != self._engine.recorder.health
        ):
            self._feed(RecorderState(now_s, health))
        self._feed(Tick(now_s))
        for pseudonym in orders_to_forget(self._checkpoint.folder):
            self._forget(pseudonym, now_s)
        self._alerts.sync()
        self._heap.tick(now_s)

    def _serve(self, request: Request) -> None:
        """What is refused here reaches neither the engine nor the session's file."""
        body, verb = request.body, requests.VERB_OF[type(request.body)]
        self._gate.note_served(body)
        if body.for_session not in (None, self._engine.session_id):
            error = "That was meant for a session that has ended, so nothing was done."
            return self._link.publish(reply(verb, body.id, error, "wrong_session"))
        if isinstance(body, requests.Acknowledge):
            if not self._alerts.acknowledge(body.alert):
                error = "No alert with that id stands. The topic alerts lists those that do."
                return self._link.publish(reply(verb, body.id, error, "unknown_alert"))
            self._publish_alerts()
        return self._feed(request)

    def _feed(self, event: Event) -> None:
        engine = self._engine
        if isinstance(event, JobDone | Reworded) and not engine.awaits(event):
            return  # One participant's bundle or words must not reach the next one's file.
        if type(event) is Request and isinstance(event.body, _OPENS_A_SESSION):
            self._change_session(event)
        if self._recorder:
            self._recorder.put(event)
        if type(event) is DeviceState and not self._is_stopping:
            _log_change(engine.devices.get(event.device), event)
        began_s = time.perf_counter()
        outputs = engine.feed(event)
        compute_ms = (time.perf_counter() - began_s) * 1000
        has_alert = False
        for output in outputs:
            if isinstance(output, Message):
                has_alert |= self._alerts.hear(output, engine.session_id, engine.pseudonym)
        if isinstance(event, Request | JobDone | Tick):  # Before anyone is told that it was done.
            self._save(time.monotonic())
        born_s = None
        for output in outputs:
            if isinstance(output, Hop):  # After a stall, old windows are recorded but not sent.
                born_s = output.time_s
                continue
            if not isinstance(output, Message):
                self._start_job(output)
                continue
            if output.topic == "alert":
                log.warning("ALERT: %s", output.body["message"])
            if output.topic == "affect":
                output.body["compute_ms"] = round(compute_ms, 3)
            self._link.publish(output, born_s if output.topic in ("affect", "expression") else None)
        if has_alert:
            self._publish_alerts()

    def _save(self, now_s: float) -> None:
        state = self._engine.checkpoint(now_s)
        bookmark = self._recorder.note(state) if self._recorder else None
        self._checkpoint.save(state, bookmark, self._engine.configured_bundle.id)

    def _publish_alerts(self) -> None:
        self._link.publish(self._alerts.message, is_kept=False)  # They may name other people.

    def _forget(self, pseudonym: str, now_s: float) -> None:
        self._alerts.forget(pseudonym)
        self._publish_alerts()
        if self._recorder:
            self._recorder.forget(pseudonym)
        if self._engine.pseudonym == pseudonym:
            self._feed(Request(now_s, requests.SessionEnd()))
        elif any(is_personal(name, pseudonym) for name in self._engine.bundles_changed_to):
            self._feed(Request(now_s, requests.ModelLoad(name=None)))

    def _start_job(self, job: Job) -> None:
        if isinstance(job, Reword):
            self._llm.start(job, lambda result: self._inbox.put([result]))
        else:
            start_job(job, self._engine.config, lambda result: self._inbox.put([result]))

    def _stop_waiting(self) -> None:
        """The turn is answered from the bank, while its session is still the one recorded."""
        if (asked_s := self._engine.wording_asked_s) is not None:
            self._feed(Reworded(time.monotonic(), asked_s, error=OVERTAKEN))

    def _change_session(self, request: Request) -> None:
        self._stop_waiting()
        if recorder := self._recorder:
            body, now_s = request.body, request.time_s
            recorder.begin(body if isinstance(body, requests.SessionStart) else None)
            inherited: list[Event] = [RecorderState(now_s, recorder.health(now_s))]
            inherited += self._engine.devices.values()
            for state in inherited:  # The new session announces them, so no output is lost.
                recorder.put(state)
                self._engine.feed(state)

    def _on_batch(self, events: list[DeviceEvent]) -> None:
        if self._inbox.qsize() > MOST_QUEUED:  # The engine then finds the hole, and counts it.
            events = [event for event in events if isinstance(event, DeviceState)]
        if events:
            self._inbox.put(events)

    def _on_request(self, verb: str, payload: bytes) -> None:
        if self._gate.is_flooded(verb, now_s := time.monotonic()):
            return
        try:
            self._turn_reader.put(Request(now_s, self._gate.admit(verb, payload, now_s)))
        except requests.BadRequest as error:
            if self._gate.may_refuse(now_s):
                self._link.publish(reply(verb[:64], error.id, str(error), error.code))

    def _on_heard(self, request: Request) -> None:
        self._requests.append(request)
        self._inbox.put(())

    def _on_twin(self) -> None:
        self._has_twin = True
        self.stop()

    def _shut_down(self) -> list[str]:
        """Returns what could not be recorded."""
        notify("STOPPING=1")
        self._is_stopping = True
        deadline_s = time.monotonic() + _READERS_STOP_S
        for reader in self._readers:
            reader.stop()
        for reader in self._readers:
            reader.join(max(0.0, deadline_s - time.monotonic()))
        try:
            self._turn_reader.stop()
            self._take_waiting()
            for _ in range(len(self._requests)):
                self._serve(self._requests.popleft())
            self._stop_waiting()
            self._save(time.monotonic())
        finally:
            self._link.stop()
            losses = self._recorder.stop(_DISK_PATIENCE_S) if self._recorder else []
            self._alerts.close()
        return losses


def _log_change(old: DeviceState | None, state: DeviceState) -> None:
    if old and (old.link, old.problem) == (state.link, state.problem):
        return
    level = logging.WARNING if state.problem else logging.INFO
    log.log(
        level, "%s: %s.%s", state.device, state.link, f" {state.problem}" if state.problem else ""
    )
