import csv
import json
import random
import resource
import shutil
import signal
import sqlite3
import stat
import time
from contextlib import closing

import pytest

from edge.sessions.reader import Session
from firmware_bridge.stream import Block, Gap
from tests import live

ADDED_BY_THE_DAEMON = ("boot_id", "seq", "time", "compute_ms")


def essence(messages):
    return [
        (topic, {key: value for key, value in body.items() if key not in ADDED_BY_THE_DAEMON})
        for topic, body in messages
        if topic != "status"
    ]


def replayed(path, *options):
    result = live.affectd("replay", path, "--json", *options)
    assert result.returncode == 0, result.stderr
    return essence(
        (line["topic"], line["payload"]) for line in map(json.loads, result.stdout.splitlines())
    )


def assert_replays_across_a_kill(path):
    """A kill can fall between the commit of an event and that of the messages that it caused.

    The replay then has those too, just before the break. All else must be equal.
    """
    recorded, again = essence(Session(path).messages()), replayed(path)
    if again == recorded:
        return
    trimmed = path.parent.with_name("less the last event.sqlite")
    shutil.copy(path, trimmed)
    with closing(sqlite3.connect(trimmed)) as db, db:
        (resumed,) = db.execute("SELECT max(n) FROM events WHERE kind = 'resumed'").fetchone()
        (last,) = db.execute("SELECT max(n) FROM events WHERE n < ?", [resumed]).fetchone()
        query = "SELECT count(*) FROM messages WHERE n < ? AND topic != 'status'"
        (before,) = db.execute(query, [resumed]).fetchone()
        for table in ("events", "messages"):
            db.execute(f"DELETE FROM {table} WHERE n >= ? AND n < ?", [last, resumed])
    unrecorded = max(0, len(again) - len(recorded))
    assert again[:before] + again[before + unrecorded :] == recorded
    assert replayed(trimmed) == essence(Session(trimmed).messages())


def exported(path):
    out = path.parent.with_name(f"export of {path.stem}")
    result = live.affectd("export", path, "--out", out)
    assert result.returncode == 0, result.stderr
    tables = {p.stem: [*csv.DictReader(p.read_text().splitlines())] for p in out.glob("*.csv")}
    return tables | {"bdf": out / "session.bdf"}


def seconds_of_eeg(path):
    events = list(Session(path).events())
    assert not any(isinstance(event, Gap) for event in events)
    return (
        sum(len(e.values) for e in events if isinstance(e, Block) and e.stream.signal == "eeg")
        / 125
    )


@pytest.mark.slow(seconds=50)
@pytest.mark.usefixtures("cold_start")
def test_each_session_is_a_private_file_that_replays_exactly(lab):
    lab.devices()
    lab.record()
    daemon = lab.daemon()
    client = lab.listener()
    client.wait("affect", lambda affect: affect["end_s"] > 1, live.START_S)
    began_s = time.monotonic()
    client.ask("session_start", pseudonym="P07")
    lab.inject("cyton:lost-packets=0.01@3+4", "shimmer3:burst=0.6@5+4")
    client.ask("baseline")
    client.next("affect", lambda affect: affect["state"], 60)
    for verb in ("turn_start", "turn_end", "speech_start", "speech_end", "turn_end"):
        client.ask(verb, text="Hello")
        client.next("affect")
    client.ask("rating", arousal=2, valence=4)
    client.ask("session_end")
    assert daemon.stop() == 0

    (named,) = (lab.folder / "sessions").iterdir()
    assert named.name.startswith("P07_")
    assert (stat.S_IMODE(named.stat().st_mode), Session(named).was_closed) == (0o600, True)
    assert replayed(named) == essence(Session(named).messages())

    def estimates(messages):
        return [body for topic, body in messages if topic in ("affect", "response")]

    heard = estimates(essence(entry[1:] for entry in client.heard if entry[0] > began_s))
    again = estimates(replayed(named))
    assert again[-10:] == heard[heard.index(again[-10]) :][:10]
    assert [body["state"] for body in again if "text" in body] == ["LAHV", "LAHV"]
    otherwise = estimates(replayed(named, "--model", "starter"))
    assert [body["state"] for body in otherwise if "text" in body] == [None, None]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_a_kill_all_but_the_last_second_opens(lab, seed):
    lab.devices()
    lab.record()
    daemon = lab.daemon(shimmer__port="", window__hop_s=0.25)
    client = lab.listener()
    client.wait("affect", lambda affect: affect["end_s"] > 2, live.START_S)
    time.sleep(random.Random(seed).random())
    daemon.stop(signal.SIGKILL)
    (path,) = lab.sessions()
    assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}
    assert seconds_of_eeg(path) > client.all("affect")[-1]["end_s"] - 1
    assert "was not closed" in live.affectd("replay", path).stderr


def recording_is(client, state):
    return client.next("health", lambda health: health["recording"]["state"] == state)["recording"]


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["full", "locked"])
def test_a_disk_in_trouble_is_reported_stops_nothing_and_loses_nothing(lab, trouble):
    lab.devices()
    lab.record()
    daemon = lab.daemon(shimmer__port="")
    client = lab.listener()
    client.wait("affect", lambda affect: affect["end_s"] > 1, live.START_S)
    with closing(sqlite3.connect(lab.sessions()[0])) as other:
        if trouble == "full":
            resource.prlimit(daemon.popen.pid, resource.RLIMIT_FSIZE, (4096, -1))
        else:
            other.execute("BEGIN EXCLUSIVE")
        assert "Cannot write to" in recording_is(client, "failed")["problem"]
        assert client.ask("turn_end")["ok"]
        assert client.all("session")[-1]["recording"] == "failed"
        time.sleep(2)
        resource.prlimit(daemon.popen.pid, resource.RLIMIT_FSIZE, (-1, -1))
    assert recording_is(client, "on")["dropped_events"] == 0
    end_s = client.next("affect")["end_s"]
    assert daemon.stop() == 0
    assert seconds_of_eeg(lab.sessions()[0]) >= end_s - 0.1
    assert replayed(lab.sessions()[0]) == essence(Session(lab.sessions()[0]).messages())


@pytest.mark.slow
def test_after_its_folder_is_deleted_a_session_goes_on_in_a_new_file_and_run_fails(lab):
    lab.devices()
    lab.record()
    daemon = lab.daemon(shimmer__port="")
    client = lab.listener()
    client.wait_online()
    client.ask("session_start", pseudonym="P01", condition="neutral")
    client.ask("topic", topic="pets")
    client.ask("turn_end", text="One.")
    client.next("affect", lambda affect: affect["end_s"] > 3)
    shutil.rmtree(lab.folder / "sessions")
    assert "deleted" in recording_is(client, "failed")["problem"]
    client.ask("turn_end", text="Two.")
    assert "deleted" in recording_is(client, "on")["problem"]
    last = client.next("affect")
    assert (daemon.stop(), "what it held is lost" in daemon.output) == (1, True)

    tables = exported(*lab.sessions())
    (turn,) = tables["turns"]
    assert (turn["turn_id"], turn["condition"], turn["topic"]) == ("2", "neutral", "pets")
    assert (turn["text"], turn["response_text"]) == ("Two.", client.all("response")[-1]["text"])
    assert float(tables["signals"][0]["time_s"]) > 1
    assert [row["model"] for row in tables["windows"] if float(row["end_s"]) == last["end_s"]] == [
        "demo"
    ]


@pytest.mark.slow
def test_sessions_without_names_are_each_a_file_that_replays_exactly(lab):
    lab.record()
    daemon = lab.daemon()
    client = lab.listener()
    client.wait_online()
    client.ask("turn_end", text="One.")
    client.ask("session_end")
    client.ask("turn_end", text="Two.")
    assert daemon.stop() == 0
    assert len(lab.sessions()) == 2
    for path in lab.sessions():
        assert replayed(path) == essence(Session(path).messages())


def test_a_folder_that_can_never_work_stops_the_start(lab):
    (lab.folder / "file").touch()
    result = live.affectd("run", recording__dir=lab.folder / "file", **lab.settings)
    assert (result.returncode, "Set recording.dir" in result.stderr) == (2, True)
