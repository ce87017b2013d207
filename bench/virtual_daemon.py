"""The real daemon, told the time and stepped by hand, with a list in place of its broker."""

import contextlib
import json
import logging
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from edge.cli.run import engine_for
from edge.common.folders import runtime_dir
from edge.daemon import link, loop, recorder
from edge.daemon import turn_reader as hearing
from edge.daemon.checkpoint import Checkpoint

_clock = SimpleNamespace(**{**vars(time), "now_s": 0.0, "monotonic": lambda: _clock.now_s})


def _refuse(constant):
    raise ValueError(f"{constant} was published.")


class SteppedDaemon(contextlib.ExitStack):
    """A context manager. This class does the waiting of the loop and of its threads."""

    def __init__(self, config):
        super().__init__()
        for module in (hearing, link, loop, recorder):
            self.enter_context(mock.patch.object(module, "time", _clock))
        # Every planned fault is warned of, which would bury a benchmark's result.
        self.callback(loop.log.setLevel, loop.log.level)
        loop.log.setLevel(logging.ERROR)
        self._prefix = config.topic_prefix
        self._engine = engine_for(config)
        self._engine.extractor.warm_up()
        self._daemon = loop.Daemon(self._engine)
        self._daemon._turn_reader.put = self._daemon._turn_reader._hear
        self._published = []
        self._commit_s = _clock.now_s = 0.0
        broker = SimpleNamespace(publish=self._publish)
        broker.unsubscribe = lambda _topic: self._daemon._link._flush(broker)
        self._daemon._link._client = broker
        if self._daemon._recorder:
            self.callback(self._daemon._recorder.write)
            self.callback(self._daemon._recorder._switch_to, None)
        folder = self.enter_context(tempfile.TemporaryDirectory(dir=runtime_dir()))
        self._daemon._checkpoint = Checkpoint(Path(folder))
        self._daemon._open()

    def step(self, now_s, events, requests=()):
        """Hands over a batch and any (verb, fields). Returns (when, topic, message) since last."""
        daemon = self._daemon
        while self._engine.wake_s <= now_s:
            _clock.now_s = self._engine.wake_s
            daemon._tick(_clock.now_s)
        _clock.now_s = now_s
        daemon._on_batch(events)
        for verb, fields in requests:
            daemon._on_request(verb, json.dumps(fields).encode())
        daemon._take_waiting()
        while daemon._requests:
            daemon._serve(daemon._requests.popleft())
        if daemon._recorder and now_s >= self._commit_s:
            daemon._recorder.write()
            self._commit_s = now_s + recorder.COMMIT_S
        published, self._published = self._published, []
        return published

    def _publish(self, topic, payload, _qos, _retain):
        message = json.loads(payload, parse_constant=_refuse)
        self._published.append((_clock.now_s, topic.removeprefix(self._prefix), message))
