"""windows.csv keeps the body apart from the words, and follows the bundle in use."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import edfio
import pytest

from edge.affect.bundle import bundle_from_files
from edge.engine.events import MicrophoneReport, time_of
from edge.engine.jobs import JobDone
from edge.engine.reading_words import with_meaning
from edge.modalities.words.reader import Reader
from edge.modalities.words.types import Context
from tests.daemon.test_recording import exported
from tests.engine.test_voice import RAISED, REPORT, USUAL
from tests.export.sessions import CLOCK_S, participant, played, write_session
from tests.support import at, shipped


def windows(folder, name, *others):
    events = sorted([*played(participant(50)[0]), *others], key=time_of)
    return exported(write_session(folder / f"{name}.sqlite", events))["windows"]


def column(rows, name):
    return [row[name] for row in rows]


def test_the_body_alone_is_what_would_have_been_published_without_words(tmp_path, monkeypatch):
    monkeypatch.setattr("edge.sessions.layout.PACKED_TOPICS", ())  # Format 1 packed no message.
    turn = with_meaning(
        at(CLOCK_S + 31, "turn_end", text="I am absolutely furious!"), Reader(), Context()
    )
    silent, spoken = windows(tmp_path, "silent"), windows(tmp_path, "spoken", turn)
    for name in ("arousal_p_high", "valence_p_high", "valence_level"):
        assert column(spoken, f"body_{name}") == column(silent, name) != column(spoken, name)
    assert (
        float(spoken[-1]["words_arousal_p_high"]) > 0.5 > float(spoken[-1]["words_valence_p_high"])
    )

    with closing(sqlite3.connect(tmp_path / "spoken.sqlite")) as db, db:  # As format 1 had it.
        db.execute("UPDATE messages SET payload = json_remove(payload, '$.body')")
        db.execute("PRAGMA user_version = 1")
    assert (
        exported((tmp_path / "spoken.sqlite").rename(tmp_path / "old.sqlite"))["windows"] == spoken
    )


def test_features_follow_a_change_of_recipe(tmp_path):
    files = dict(shipped("demo").files)
    manifest = json.loads(files["manifest.json"])
    manifest["recipe"]["ppg_band_hz"] = [0.5, 2.0]
    files["manifest.json"] = json.dumps(manifest).encode()
    time_s = CLOCK_S + 31
    done = replace(JobDone(time_s, time_s), files=files, bundle=bundle_from_files(files, "test"))
    same = windows(tmp_path, "same")
    changed = windows(tmp_path, "changed", at(time_s, "model_load", name="narrow"), done)
    assert column(changed, "pulse_amplitude")[:6] == column(same, "pulse_amplitude")[:6]
    assert float(changed[-1]["pulse_amplitude"]) != pytest.approx(
        float(same[-1]["pulse_amplitude"]), rel=0.05
    )


def test_the_tone_is_exported_and_a_voices_chatter_is_no_annotation(tmp_path):
    tones = enumerate([USUAL, USUAL, RAISED])
    spoken = [at(CLOCK_S + 1 + n, "turn_end", tone=tone) for n, tone in tones]
    chatter = at(CLOCK_S + 0.5, "turn_partial", text="So"), MicrophoneReport(CLOCK_S + 4, REPORT)
    closing = at(CLOCK_S + 4, "listen", open=False)
    events = sorted([*played(participant(6)[0]), *spoken, *chatter, closing], key=time_of)
    tables = exported(write_session(tmp_path / "s.sqlite", events))
    assert [*map(float, column(tables["turns"], "tone_pitch_hz"))] == [120, 120, 170]
    assert float(tables["windows"][0]["voice_arousal_p_high"]) > 0.9
    marked = {note.text for note in edfio.read_bdf(tables["bdf"]).annotations}
    assert "listen/closed" in marked
    assert not {"turn_partial", "microphone"} & marked
