import csv
import io
import json
from contextlib import redirect_stdout

import numpy as np
import pandas as pd
import pytest

import affectd
from edge.cli.main import main
from edge.export.csv_file import cell
from edge.sessions.reader import Session
from firmware_bridge.stream import Block
from tests.conftest import ROOT
from tests.report.cohort import record
from tests.support import at

STORED = sorted((ROOT / "tests" / "formats").glob("session-v*.sqlite"))


def printed(*arguments):
    with redirect_stdout(io.StringIO()) as text:
        assert main([*map(str, arguments)]) == 0
    return text.getvalue().splitlines()


def assert_same(table, lines):
    header, *rows = csv.reader(lines)
    assert list(table) == header
    cells = zip(*(map(cell, column.tolist()) for column in table.values()), strict=True)
    assert list(map(list, cells)) == rows


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_every_stored_version_gives_its_samples_and_the_tables_of_its_export(path, tmp_path):
    session = affectd.read_session(str(path))
    blocks = [event for event in Session(path).events() if isinstance(event, Block)]

    assert session.signals.keys() == {block.stream.signal for block in blocks}
    for name, signal in session.signals.items():
        stored = np.concatenate([block.values for block in blocks if block.stream.signal == name])
        kept = signal.values[~np.isnan(signal.values[:, 0])]
        assert len(kept) == pytest.approx(len(stored), abs=2)  # The even spacing corrects a drift.
        np.testing.assert_array_equal([kept[:50], kept[-50:]], [stored[:50], stored[-50:]])
    said = {body["turn_id"]: body["text"] for _, body in session.messages("response")}
    turns = zip(session.turns["turn_id"], session.turns["response_text"], strict=True)
    assert {n: text for n, text in turns if text} == {n: text for n, text in said.items() if n}
    if blocks:  # An export needs samples.
        printed("export", path, "--out", tmp_path)
        for name in ("windows", "turns", "ratings", "events"):
            lines = (tmp_path / f"{name}.csv").read_text().splitlines()
            assert_same(getattr(session, name), lines)


def test_lost_samples_keep_their_place_and_text_stays_text(recorded):
    session = affectd.read_session(recorded)
    eeg = session.signals["eeg"]

    assert eeg.times_s[np.isnan(eeg.values[:, 0])][[0, -1]] == pytest.approx((5, 6), abs=0.01)
    assert (session.pseudonym, eeg.unit, eeg.channels[0]) == ("P07", "uV", "Fp1")
    assert session.turns["text"].tolist() == ["=007"]
    assert (22, "mark/door") in zip(*session.markers.values(), strict=True)
    assert [topic for topic, _ in session.messages("response")] == ["response"]
    assert pd.DataFrame(session.windows)["ppg_usable"].dtype == bool


def test_a_session_of_words_alone_opens(tmp_path):
    asked = [at(0, "session_start"), at(3, "turn_end", text="Hello")]
    session = affectd.read_session(record(tmp_path / "s.sqlite", asked))

    assert (session.signals, session.turns["end_s"].tolist()) == ({}, [3])
    assert (len(pd.DataFrame(session.windows)), len(pd.DataFrame(session.ratings))) == (0, 0)


@pytest.mark.parametrize(("name", "channels"), [("eeg", ["Fz", "Cz"]), ("ppg", ["ppg"])])
def test_an_array_with_a_row_for_each_channel_is_refused_with_the_fix(name, channels):
    with pytest.raises(affectd.InputError, match=r"give values\.T"):
        affectd.features({name: affectd.Signal(np.ones((len(channels), 999)), 128, channels)})


def test_arrays_in_any_unit_give_the_features_of_their_file(recorded):
    from_file, signals = affectd.features(recorded), affectd.read_session(recorded).signals
    assert_same(from_file, printed("features", recorded))
    assert not np.isnan(from_file["tonic_mean"]).any()

    eeg, ppg, eda = (signals[name] for name in ("eeg", "ppg", "eda"))
    spare = np.column_stack([np.full(len(eeg.values), np.nan), eeg.values * 1e-6])
    own = {
        "eeg": affectd.Signal(spare, eeg.rate_hz, ["-", *map(str.upper, eeg.channels)], "V"),
        "ppg": affectd.Signal(ppg.values[:, 0].tolist(), ppg.rate_hz, rails=ppg.rails),
        "eda": affectd.Signal(1000 / eda.values, eda.rate_hz, unit="kOhm"),
    }
    for arrays in (signals, own):
        found = pd.DataFrame(affectd.features(arrays))
        pd.testing.assert_frame_equal(found, pd.DataFrame(from_file))


def test_a_replay_gives_what_the_command_prints_and_arrays_give_the_same(recorded, tmp_path):
    lines = map(json.loads, printed("replay", recorded, "--json"))
    from_file = list(affectd.replay(recorded))
    assert [(line["topic"], line["payload"]) for line in lines] == from_file
    assert list(affectd.replay(affectd.read_session(recorded))) == from_file

    (config := tmp_path / "lab.toml").write_text("baseline.seconds = 20")
    turn = {"at_s": np.int64(28), "verb": "turn_end", "text": "I passed my exam"}
    signals = affectd.read_session(recorded).signals
    last = dict(affectd.replay(signals, config=config, model="demo", events=[turn]))
    assert last["affect"]["body"] == dict(from_file)["affect"]["body"]
    assert last["affect"]["body"]["arousal"]["p_high"] is not None
    assert last["response"]["why"]["words"]["valence"]["level"] == "high"


@pytest.mark.parametrize(
    ("recordings", "said"),
    [
        ({"gsr": affectd.Signal(np.ones(9), 4)}, "no signal gsr"),
        ({"ppg": np.ones(9)}, "needs its rate"),
        ({"ppg": affectd.Signal(np.ones(9), 0)}, "sampling rate"),
        ({"ppg": affectd.Signal(["a"], 64)}, "could not convert"),
        ({"ppg": affectd.Signal(np.ones(9), 64, start_s=1.8e9)}, "count start_s"),
        ({"eeg": affectd.Signal(np.ones((9, 2)), 250)}, "names no site"),
        ({"eeg": affectd.Signal(np.ones((2, 9)), 250, ["Fp1", "Fp2"])}, "a row for each sample"),
        ({"eda": affectd.Signal(np.ones(9), 4, unit="V")}, "not a unit of eda"),
        (np.ones(9), "signals by name"),
        ("nowhere.edf", "does not exist"),
    ],
)
@pytest.mark.parametrize("function", [affectd.features, affectd.replay])
def test_bad_input_is_explained_at_the_call(function, recordings, said):
    with pytest.raises(affectd.InputError, match=said):
        function(recordings)
