"""A first start. The cache lacks one kernel and not all, which would take each test a minute."""

import fcntl
import os
import shutil
import signal

import psutil
import pytest

from edge.dsp.jit import KERNEL_DIR
from edge.sessions.reader import Session
from firmware_bridge.stream import Block
from tests import live
from tests.daemon.test_recording import essence, replayed
from tests.support import engine_with, validate

MISSING = "*mean_and_variance*"


@pytest.fixture
def cache(lab, monkeypatch):
    engine_with().extractor.warm_up()
    folder = lab.folder / "cache"
    shutil.copytree(KERNEL_DIR, folder / KERNEL_DIR.name, ignore=shutil.ignore_patterns(MISSING))
    monkeypatch.setenv("CACHE_DIRECTORY", str(folder))
    return folder


@pytest.fixture
def other_compiler(cache):
    """The lock of another daemon's compiler, for which ours waits as long as a test likes."""
    lock = os.open(cache, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    yield lock
    os.close(lock)


def compiling(lab):
    daemon, client = lab.daemon(), lab.listener()
    client.wait("health", lambda health: health["kernels"] == "compiling", live.START_S)
    (child,) = live.wait_until(psutil.Process(daemon.popen.pid).children)
    return daemon, client, child


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow(seconds=35)
def test_it_records_and_answers_while_it_compiles_and_replays_the_same(lab, cache, other_compiler):
    lab.devices()
    lab.record()
    daemon, client, _ = compiling(lab)
    assert client.ask("session_start", pseudonym="P01")["ok"]
    assert client.ask("baseline")["ok"]
    assert client.ask("turn_end", text="My dog died, and I am so sad.")["ok"]
    assert client.wait("response")["why"]["words"]["valence"]["level"] == "low"

    full = client.next("affect", lambda affect: affect["end_s"] >= 21, 60)
    assert {full["modalities"][s]["reason"] for s in ("eeg", "ppg", "eda")} == {"warming_up"}
    validate("health", health := client.next("health"))
    assert (health["baseline"]["collecting"], health["baseline"]["remaining_s"]) == (True, None)
    assert health["devices"]["eeg"]["state"] == "streaming"

    fcntl.flock(other_compiler, fcntl.LOCK_UN)
    client.next("health", lambda health: health["kernels"] == "ready", live.START_S)
    client.next("affect", lambda affect: affect["baseline"] == "measured", 10)
    assert daemon.stop() == 0
    assert "Compiling the kernels" in daemon.output
    assert "The kernels are ready" in daemon.output
    assert list(cache.rglob(MISSING))

    session = Session(lab.sessions()[-1])
    blocks = [event for event in session.samples("eeg") if isinstance(event, Block)]
    assert sum(len(block.values) for block in blocks) > 20 * 125
    assert replayed(session.path) == essence(session.messages())


@pytest.mark.usefixtures("other_compiler")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_the_compiler_ends_with_the_daemon(lab, number, status):
    daemon, _, child = compiling(lab)
    assert daemon.stop(number) == status
    live.wait_until(lambda: has_ended(child))
    assert "Traceback" not in daemon.output
    assert "could not" not in daemon.output


@pytest.mark.usefixtures("other_compiler")
def test_a_compiler_that_dies_costs_only_the_estimates_of_the_body(lab):
    lab.devices()
    daemon, client, child = compiling(lab)
    child.kill()
    client.next("health", lambda health: health["kernels"] == "failed")
    assert client.next("affect")["modalities"]["eeg"]["reason"] == "failed"
    assert client.ask("turn_end", text="Hello")["ok"]
    assert "restart the daemon" in daemon.output
    assert "Traceback" not in daemon.output


def test_with_no_cache_the_daemon_compiles_by_itself_and_can_be_stopped(lab, monkeypatch):
    (lab.folder / "file").touch()  # Root ignores permissions, but cannot make a folder in a file.
    monkeypatch.setenv("CACHE_DIRECTORY", str(lab.folder / "file" / "cache"))
    daemon, client = lab.daemon(), lab.listener()
    client.wait("health", lambda health: health["kernels"] == "compiling", live.START_S)
    assert client.ask("turn_end", text="Hello")["ok"]
    assert not psutil.Process(daemon.popen.pid).children()
    assert daemon.stop() == 0
    assert "Set CACHE_DIRECTORY" in daemon.output
    assert "ready" not in daemon.output
