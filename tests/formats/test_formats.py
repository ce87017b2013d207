"""Files as each format version wrote them. They are never regenerated: users hold the like."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from edge.affect.bundle import load_bundle
from edge.engine.events import MicrophoneReport, Request, Resumed
from edge.sessions import reader as session_file
from edge.sessions.reader import Session
from tests.daemon.test_recording import essence, replayed
from tests.live import affectd
from tests.support import person, run

HERE = Path(__file__).parent
AS_RECORDED = ("turn_id", "parts", "ssml", "source", "state", "act", "emotion", "dialog")


def as_then(messages):
    """Without the topics that are younger than these files."""
    return [(topic, body) for topic, body in messages if topic not in ("cue", "cancel")]


def test_a_personal_bundle_of_version_1_opens_whole():
    bundle = load_bundle(HERE / "bundle-v1")
    assert {key: len(panel.members) for key, panel in bundle.forests.items()} == {
        ("ppg", "arousal"): 2,
        ("ppg", "valence"): 1,
    }
    assert run(person(60, "HALV"), bundle=bundle).affect_at(60)["state"] == "HALV"


def test_a_personal_model_leaves_no_copy_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CACHE_DIRECTORY", str(tmp_path))
    load_bundle(HERE / "bundle-v1")
    assert list(tmp_path.iterdir()) == []


def test_a_session_of_version_1_opens_whole_and_replays_as_it_ran():
    session = Session(HERE / "session-v1.sqlite")
    kinds = {type(event).__name__ for event in session.events()}
    assert kinds == {
        "Block",
        "Gap",
        "DeviceState",
        "RecorderState",
        "Tick",
        "Request",
        "JobDone",
        "Reworded",
    }
    recorded, again = essence(session.messages()), as_then(replayed(session.path))
    assert [topic for topic, _ in again] == [topic for topic, _ in recorded]
    for (topic, now), (_, then) in zip(again, recorded, strict=True):
        if topic == "affect":
            assert now["state"] == then["state"]
            assert now["arousal"]["p_high"] == pytest.approx(then["arousal"]["p_high"], abs=0.02)
        elif topic == "expression":
            assert now["id"] == then["id"]
        elif topic == "response":
            assert all(now[key] == then[key] for key in AS_RECORDED)
    assert any(body.get("state") == "HALV" for _, body in recorded)


def test_a_resumed_session_of_version_2_opens_whole_and_replays_as_it_ran():
    session = Session(HERE / "session-v2.sqlite")
    (resumed,) = [event for event in session.events() if isinstance(event, Resumed)]
    assert (resumed.snapshot.condition, resumed.snapshot.topic) == ("mirror", "lakeside")
    assert (len(resumed.changes), len(resumed.snapshot.trials)) == (1, 1)
    recorded, again = essence(session.messages()), as_then(replayed(session.path))
    assert [topic for topic, _ in again] == [topic for topic, _ in recorded]
    for (topic, now), (_, then) in zip(again, recorded, strict=True):
        if topic == "session":
            assert now.items() >= then.items()
        elif topic == "response":
            assert all(now[key] == then[key] for key in AS_RECORDED)
        elif topic == "affect":
            body = now["body"]["arousal"]["p_high"]
            assert body == pytest.approx(then["body"]["arousal"]["p_high"], abs=0.02)


def test_a_spoken_session_of_version_3_opens_whole_and_replays_as_it_ran():
    session = Session(HERE / "session-v3.sqlite")
    assert any(isinstance(event, MicrophoneReport) for event in session.events())
    recorded, again = essence(session.messages()), replayed(session.path)
    assert [topic for topic, _ in again] == [topic for topic, _ in recorded]
    for (topic, now), (_, then) in zip(again, recorded, strict=True):
        if topic in ("response", "alert"):
            assert all(now[key] == then[key] for key in (*AS_RECORDED, "kind") if key in then)
    assert [body["kind"] for topic, body in again if topic == "alert"] == ["abuse"]


def test_a_directed_session_of_version_4_opens_whole_and_replays_as_it_ran():
    session = Session(HERE / "session-v4.sqlite")
    eeg = np.concatenate([block.values for block in session.samples("eeg")])
    counts = np.random.RandomState(4).randint(-400, 400, (len(eeg), 2)).cumsum(axis=0)
    assert len(eeg) == 3250
    assert np.array_equal(eeg, counts * (187_500 / (2**23 - 1)))
    assert next(session.samples("ppg")).stream.has_beats
    for kind, block in zip(("f4", "f8"), session.samples("eda"), strict=True):
        assert np.array_equal(block.values[:, 0], (2 + np.sqrt(np.arange(400)) / 7).astype(kind))

    asked = {type(e.body).__name__: e for e in session.events() if isinstance(e, Request)}
    mark, rating = asked["Mark"], asked["Rating"].body
    assert (mark.onset_s, mark.body.value, mark.body.fields) == (8.5, "dog.png", {"block": 2})
    assert (rating.stimulus, rating.scores, rating.scale_max) == ("dog.png", {"dominance": 7}, 9)

    recorded, again = essence(session.messages()), replayed(session.path)
    assert [topic for topic, _ in again] == [topic for topic, _ in recorded]
    for (topic, now), (_, then) in zip(again, recorded, strict=True):
        if topic == "response":
            assert all(now[key] == then[key] for key in (*AS_RECORDED, "expression"))
        elif topic == "expression":
            assert (now["id"], now["blendshapes"]) == (then["id"], then["blendshapes"])
    assert [body["expression"] for topic, body in again if topic == "response"] == ["wink"]
    for messages in (recorded, again):
        last = [body for topic, body in messages if topic == "affect"][-1]
        assert last["modalities"]["ppg"]["usable"]


def test_a_session_that_names_a_reader_which_is_gone_replays_as_it_ran(tmp_path):
    path = Path(shutil.copy(HERE / "session-v2.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "UPDATE meta SET value = json_set(value, '$.words.encoder', 'minilm') "
            "WHERE key = 'config'"
        )
    assert Session(path).words["encoder"] == "minilm"
    assert replayed(path) == replayed(HERE / "session-v2.sqlite")


def test_a_setting_that_is_younger_than_a_session_does_not_damage_it(monkeypatch):
    before = Session(HERE / "session-v1.sqlite").settings
    later = (*session_file._REPLAYED, "voice", "strap.address", "dialog.language")
    monkeypatch.setattr(session_file, "_REPLAYED", later)
    assert Session(HERE / "session-v1.sqlite").settings == before


def test_a_session_of_version_1_exports(tmp_path):
    assert affectd("export", HERE / "session-v1.sqlite", "--out", tmp_path / "out").returncode == 0
    assert len((tmp_path / "out" / "ratings.csv").read_text().splitlines()) == 2
