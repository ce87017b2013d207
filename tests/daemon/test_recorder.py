import threading
import time

import numpy as np

from edge.daemon import recorder as module
from edge.daemon.recorder import Recorder
from edge.events import Request
from edge.recordings.session import Session
from edge.recordings.session_writer import SessionWriter
from firmware_bridge.samples import Block, Stream
from tests.live import wait_until
from tests.support import at, engine_with


def test_a_disk_that_hangs_is_reported_and_past_the_limit_samples_give_way(tmp_path, monkeypatch):
    disk_answers, append = threading.Event(), SessionWriter.append
    monkeypatch.setattr(SessionWriter, "append", lambda *a: disk_answers.wait() and append(*a))
    monkeypatch.setattr(module, "MOST_WAITING_BYTES", 100_000)
    recorder = Recorder(tmp_path, "boot")
    recorder.begin(engine_with(), None)
    recorder.start()
    stream = Stream("ppg", 100.0, ("ppg",))
    for second in range(200):
        recorder.put(Block(stream, second, np.zeros((100, 1))))
    recorder.put(at(200, "mark", label="kept"))
    wait_until(lambda: recorder.health(time.monotonic())["state"] == "stalled")
    dropped = recorder.health(time.monotonic())["dropped_events"]
    assert not recorder.stop(0.05)

    disk_answers.set()
    assert not recorder.stop(10)
    *blocks, mark = Session(next(tmp_path.iterdir())).events()
    assert 0 < dropped == 200 - len(blocks)
    assert isinstance(mark, Request)
