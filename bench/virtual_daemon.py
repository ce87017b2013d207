"""The real daemon, told the time and stepped by hand. Its link is never started."""

import contextlib
import json
import logging
import tempfile
from pathlib import Path

from edge.cli.run import engine_for
from edge.common.folders import runtime_dir
from edge.daemon import dispatcher
from edge.daemon.checkpoint import Checkpoint
from edge.daemon.link import Link
from edge.daemon.loop import Daemon
from edge.daemon.recorder import COMMIT_S, Recorder


def _refuse(constant):
    raise ValueError(f"{constant} was published.")


class SteppedDaemon(contextlib.ExitStack):
    """A context manager. This class does the waiting of the loop and of its threads."""

    def __init__(self, config):
        super().__init__()
        # Every planned fault is warned of, which would bury a benchmark's result.
        self.callback(dispatcher.log.setLevel, dispatcher.log.level)
        dispatcher.log.setLevel(logging.ERROR)
        self._now_s = self._commit_s = 0.0
        engine = self._engine = engine_for(config)
        engine.extractor.warm_up()
        self._link, self._recorder = Link(config, self._clock), None
        if config.recording.dir:
            self._recorder = Recorder(config.recording.dir, self._link.boot_id, engine, self._clock)
            self.callback(self._recorder.write)
            self.callback(self._recorder.stop, 0.0)
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir=runtime_dir())))
        self._daemon = Daemon(
            engine, [], self._link, self._recorder, Checkpoint(folder), self._clock
        )
        self._daemon.dispatcher.open()

    def step(self, now_s, events, requests=()):
        """Hands over a batch and any (verb, fields). Returns (when, topic, message) since last."""
        daemon, published = self._daemon, []
        while self._engine.wake_s <= now_s:
            published += self._step_at(self._engine.wake_s)
        daemon.put(events)
        published += self._step_at(now_s)
        for verb, fields in requests:
            if daemon.requests.receive(verb, json.dumps(fields).encode()):
                daemon.requests.read_next()
            published += self._step_at(now_s)
        if self._recorder and now_s >= self._commit_s:
            self._recorder.write()
            self._commit_s = now_s + COMMIT_S
        return published

    def _clock(self):
        return self._now_s

    def _step_at(self, now_s):
        self._now_s = now_s
        self._daemon.step()
        return [
            (now_s, queued.topic, json.loads(queued.payload, parse_constant=_refuse))
            for queued in self._link.outbox.take(now_s)
        ]
