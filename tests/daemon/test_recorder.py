import shutil
import sqlite3
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from edge.daemon import recorder as module
from edge.daemon import spool
from edge.daemon.recorder import Recorder
from edge.engine.events import Request, Resumed, Tick
from edge.sessions.reader import Session
from edge.sessions.writer import SessionWriter
from edge.wire.requests import SessionStart
from firmware_bridge.stream import Block, Stream
from tests.live import wait_until
from tests.support import at, engine_with


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "sessions"


@pytest.fixture
def recorder(folder, monkeypatch):
    monkeypatch.setattr(spool, "GONE_AFTER_S", 0.0)
    return Recorder(folder, "b007", engine_with())


@pytest.fixture
def disk(monkeypatch):
    usage = SimpleNamespace(free=2**40)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    return usage


def record(recorder, pseudonym, *labels):
    engine, start = engine_with(), at(1, "session_start", pseudonym=pseudonym, condition="neutral")
    recorder.begin(start.body)
    recorder.put(start)
    engine.feed(start)
    recorder.note(engine.checkpoint(1))
    mark(recorder, *labels)


def mark(recorder, *labels):
    for label in labels:
        recorder.put(at(2, "mark", label=label))


def finish(recorder):
    """In the test's thread, like the writes before."""
    recorder.stop(0)
    recorder.write()
    recorder.write()
    return recorder.stop(0)


def marks(*paths):
    events = (event for path in paths for event in Session(path).events())
    return [e.body.label for e in events if isinstance(e, Request) and hasattr(e.body, "label")]


def owners(folder):
    return sorted(path.name.split("_")[0] for path in folder.iterdir())


def test_a_disk_that_hangs_is_reported_and_past_the_limit_samples_give_way(
    recorder, folder, monkeypatch
):
    disk_answers, append = threading.Event(), SessionWriter.append
    monkeypatch.setattr(SessionWriter, "append", lambda *a: disk_answers.wait() and append(*a))
    monkeypatch.setattr(module, "MOST_WAITING_BYTES", 100_000)
    recorder.begin(None)
    recorder.start()
    stream = Stream("ppg", 100.0, ("ppg",))
    for second in range(200):
        recorder.put(Block(stream, second, np.zeros((100, 1))))
    recorder.put(at(200, "mark", label="kept"))
    wait_until(lambda: recorder.health(time.monotonic())["state"] == "stalled")
    dropped = recorder.health(time.monotonic())["dropped_events"]
    assert "was never written" in recorder.stop(0.05)[0]

    disk_answers.set()
    assert f"lacks {dropped} events" in recorder.stop(10)[0]
    *blocks, last = Session(next(folder.iterdir())).events()
    assert 0 < dropped == 200 - len(blocks)
    assert isinstance(last, Request)


def test_a_receipt_waits_for_the_write_but_not_for_a_disk_that_hangs(recorder, folder):
    receipts = []
    record(recorder, "P1", "a")
    recorder.when_written(lambda: receipts.append(marks(*folder.glob("*.sqlite"))))
    assert receipts == []
    recorder.write()
    assert receipts == [["a"]]

    before_s = time.monotonic()
    recorder.when_written(lambda: receipts.append("given up"))
    recorder.release(before_s)
    assert len(receipts) == 1
    recorder.release(time.monotonic())
    finish(recorder)
    assert receipts[1:] == ["given up"]


def test_a_slow_disk_is_waited_for_while_it_takes_anything(recorder, folder, monkeypatch):
    append = SessionWriter.append
    monkeypatch.setattr(SessionWriter, "append", lambda *a: time.sleep(1) or append(*a))
    monkeypatch.setattr(spool, "_MOST_IN_A_COMMIT", 1)
    record(recorder, "P1", "a", "b", "c")
    recorder.start()
    assert recorder.stop(3) == []
    assert marks(*folder.iterdir()) == ["a", "b", "c"]


def test_freeing_a_full_disk_by_moving_the_session_loses_nothing(recorder, folder, disk, tmp_path):
    record(recorder, "P1", "before")
    recorder.write()
    disk.free = 0
    mark(recorder, "while full")
    recorder.write()
    assert recorder.health(time.monotonic())["state"] == "failed"
    record(recorder, "P2", "second")
    recorder.write()
    (first,) = folder.iterdir()
    moved = first.rename(tmp_path / first.name)
    disk.free = 2**40
    record(recorder, "P3", "third")

    assert finish(recorder) == []
    rest, second, third = sorted(folder.iterdir())
    assert marks(moved, rest, second, third) == ["before", "while full", "second", "third"]
    head = next(Session(rest).events())
    assert isinstance(head, Resumed)
    assert (head.snapshot.pseudonym, head.snapshot.condition, head.break_s) == ("P1", "neutral", 0)
    assert rest.name != moved.name


def test_a_locked_file_holds_up_no_other_and_takes_none_of_its_room(recorder, folder, monkeypatch):
    monkeypatch.setattr(module, "MOST_WAITING_BYTES", 100_000)
    record(recorder, "P1")
    recorder.write()
    with closing(sqlite3.connect(next(folder.glob("*.sqlite")))) as other:
        other.execute("BEGIN EXCLUSIVE")
        mark(recorder, *["waits"] * 1000)
        record(recorder, "P2", "goes on")
        recorder.write()
        assert marks(*folder.glob("P2*.sqlite")) == ["goes on"]
        health = recorder.health(time.monotonic())
        assert (health["state"], "P1_" in health["problem"]) == ("on", True)
    finish(recorder)
    assert marks(*folder.glob("P1*.sqlite"))


@pytest.mark.parametrize("has_more", [False, True])
@pytest.mark.parametrize("harm", ["deleted", "replaced"])
def test_a_file_that_is_lost_is_owned_up_to(recorder, folder, tmp_path, harm, has_more):
    record(recorder, "P1", "before")
    recorder.write()
    (path,) = folder.glob("*.sqlite")
    if harm == "deleted":
        shutil.rmtree(folder)
    else:
        shutil.copy(path, tmp_path / "copy").replace(path)
    mark(recorder, *["after"] * has_more)
    (loss,) = finish(recorder)
    assert f"{path} was moved or deleted" in loss
    assert marks(*set(folder.glob("*.sqlite")) - {path}) == ["after"] * has_more


def test_with_names_in_use_nothing_is_kept_outside_a_named_session(recorder, folder):
    recorder.begin(None)
    recorder.put(at(0, "turn_end", text="said while the sensors were fitted"))
    recorder.write()
    record(recorder, "P1")
    recorder.begin(None)
    mark(recorder, "between")
    assert recorder.health(time.monotonic())["state"] == "paused"
    assert finish(recorder) == []
    assert owners(folder) == ["P1"]
    assert marks(*folder.iterdir()) == []

    next_day = Recorder(folder, "b008", engine_with())
    next_day.begin(None)
    assert next_day.health(time.monotonic())["state"] == "paused"


@pytest.mark.parametrize("sign", ["started", "ended", "marked"])
def test_a_session_that_someone_ran_without_a_name_is_kept(recorder, folder, sign):
    recorder.begin(SessionStart() if sign == "started" else None)
    recorder.put(at(0, "mark", label="it counts") if sign == "marked" else Tick(0))
    if sign == "ended":
        recorder.begin(None)
    record(recorder, "P1")
    assert finish(recorder) == []
    assert owners(folder) == ["P1", "unnamed"]


def test_a_slow_start_is_not_blamed_on_the_disk(recorder):
    recorder.begin(None)
    assert recorder.health(time.monotonic() + 60)["state"] == "on"
