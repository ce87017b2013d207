"""The main loop: the one owner of the engine, between the devices, the broker and the disk."""

import contextlib
import queue
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

from edge.common.errors import AffectdError
from edge.daemon.checkpoint import Checkpoint, folder_for
from edge.daemon.dispatcher import Dispatcher
from edge.daemon.drivers import drivers_for
from edge.daemon.host import HeapKeeper, notify
from edge.daemon.jobs import start_job
from edge.daemon.kernels import Kernels
from edge.daemon.link import TWIN, Link
from edge.daemon.llm import LanguageModel
from edge.daemon.recorder import Recorder
from edge.daemon.requests import RequestQueue
from edge.daemon.traces import TraceServer
from edge.engine.core import Engine
from edge.engine.events import Event, Request
from edge.engine.jobs import Job, JobDone, Reworded
from edge.engine.reading_words import reader_for
from edge.sessions.writer import Published
from edge.wire.requests import SessionStart, Topic, TurnStart
from firmware_bridge.reader import DeviceReader, Driver
from firmware_bridge.stream import DeviceEvent, DeviceState

MOST_QUEUED = 10_000
"""Batches: a quarter of an hour of both devices."""
_READERS_STOP_S = 0.9
_DISK_PATIENCE_S = 15.0


class Daemon:
    """`run` starts the threads and waits between steps. Without it, `step` goes by the clock."""

    def __init__(
        self,
        engine: Engine,
        drivers: Sequence[Driver],
        link: Link,
        recorder: Recorder | None,
        checkpoint: Checkpoint,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._engine, self._link, self._recorder = engine, link, recorder
        self._checkpoint, self._clock = checkpoint, clock
        self._inbox: queue.SimpleQueue[Sequence[Event]] = queue.SimpleQueue()
        # The inbox's own timed wait can last for ever in Python 3.11, and an Event is not safe in
        # a signal handler. A bare lock, released when there is work, has neither fault.
        self._idle = threading.Lock()
        self._is_stopping = self._has_twin = False
        self._heap, self._traces = HeapKeeper(), TraceServer(self._wake)
        self._kernels = Kernels()
        words = reader_for(engine.config.words, engine.repertoire.bank, engine.repertoire.script)
        self._llm = LanguageModel(engine.config.llm, words)
        self._readers = [DeviceReader(driver, self.put) for driver in drivers]
        self.dispatcher = Dispatcher(
            engine, link, recorder, checkpoint, clock, self._start_job, self._kernels
        )
        self.requests = RequestQueue(
            words, lambda: engine.dialog.context, clock, link.publish, self._wake
        )
        self.dispatcher.on_refusal = self.requests.note_refusal
        link.on_request, link.on_twin = self.requests.receive, self._on_twin
        if recorder:
            link.on_publish = lambda topic, payload: recorder.put(Published(topic, payload))

    @classmethod
    def configured(cls, engine: Engine) -> Self:
        """With the devices, broker and folders that the engine's config names."""
        config, link = engine.config, Link(engine.config)
        folder = config.recording.dir
        recorder = Recorder(folder, link.boot_id, engine) if folder else None
        return cls(engine, drivers_for(config), link, recorder, Checkpoint(folder_for(config)))

    def stop(self) -> None:
        """Safe in a signal handler and from any thread."""
        self._is_stopping = True
        self._wake()

    def put(self, events: list[DeviceEvent]) -> None:
        """Hands over a device's batch, from any thread."""
        if self._inbox.qsize() > MOST_QUEUED:  # The engine then finds the hole, and counts it.
            events = [event for event in events if isinstance(event, DeviceState)]
        if events:
            self._inbox.put(events)
            self._wake()

    def run(self) -> None:
        with self._checkpoint.locked(), self._traces.serving(self._link.boot_id):
            self._kernels.state = "loading"
            self.dispatcher.open()
            try:
                self._start()
                while not self._is_stopping:
                    self._wait()
                    self.step()
            finally:
                losses = self._shut_down()
            # Only a name tells that the next start is for the same person. A crash keeps any.
            if self._engine.pseudonym is None:
                self._checkpoint.clear()
        if self._has_twin:
            losses.insert(0, TWIN.format(self._engine.config.topic_prefix))
        if losses:
            raise AffectdError("\n".join(losses))

    def step(self) -> None:
        """Samples, the clock and then one request, so that no number of those starves the rest."""
        now_s = self._clock()
        self._take_waiting()  # Samples that are here come before the tick that gives up on them.
        if now_s >= self._engine.wake_s:
            self.dispatcher.tick(now_s)
            if self._kernels.state in ("ready", "failed"):  # Its first tick ends the loading.
                self._heap.tick(now_s)
            notify("WATCHDOG=1")
        if self.requests.ready:
            self.requests.serve_next(self._serve)
        self._traces.lend(self._engine, now_s)

    def _serve(self, request: Request) -> None:
        if isinstance(request.body, SessionStart | Topic | TurnStart):  # A turn may soon end.
            self._llm.keep_warm()
        self.dispatcher.serve(request)

    def _start(self) -> None:
        # A thread that reads a socket waits this long for its turn at each call, when one computes.
        sys.setswitchinterval(0.0005)
        if self._recorder:
            self._recorder.start()
        self.requests.start(self._recorder.last_requests if self._recorder else ())
        self._link.start()
        for reader in self._readers:
            reader.start()
        self._llm.keep_warm()
        engine = self._engine  # A resumed session may have another bundle than the next will.
        config, recipe = engine.config, engine.configured_bundle.recipe
        self._kernels.start(
            {engine.extractor, recipe.extractor(config.window.length_s, config.mains_hz)}
        )
        notify("READY=1")

    def _wait(self) -> None:
        for reader in self._readers:
            reader.wanted_until_s = self._engine.window_end_s
        wait_s = 0.0 if self.requests.ready else max(0.0, self._engine.wake_s - self._clock())
        self._idle.acquire(timeout=min(wait_s, threading.TIMEOUT_MAX))

    def _wake(self) -> None:
        with contextlib.suppress(RuntimeError):  # It has been woken already.
            self._idle.release()

    def _take_waiting(self) -> None:
        for _ in range(self._inbox.qsize()):
            for event in self._inbox.get():
                self.dispatcher.feed(event)

    def _start_job(self, job: Job) -> None:
        def done(result: JobDone | Reworded) -> None:
            self._inbox.put([replace(result, time_s=self._clock())])
            self._wake()

        start_job(job, self._engine.config, self._llm, self._kernels, done)

    def _on_twin(self) -> None:
        self._has_twin = True
        self.stop()

    def _shut_down(self) -> list[str]:
        """Returns what could not be recorded."""
        notify("STOPPING=1")
        self.dispatcher.is_stopping = True
        self._kernels.stop()
        deadline_s = self._clock() + _READERS_STOP_S
        for reader in self._readers:
            reader.stop()
        for reader in self._readers:
            reader.join(max(0.0, deadline_s - self._clock()))
        try:
            self.requests.stop()
            self._take_waiting()
            for _ in range(self.requests.ready):
                self.requests.serve_next(self.dispatcher.serve)
            self.dispatcher.close()
        finally:
            self._link.stop()
            losses = self._recorder.stop(_DISK_PATIENCE_S) if self._recorder else []
            self.dispatcher.alerts.close()
        return losses
