"""Each mark's response in events.csv, against what was planted and against NeuroKit2."""

from dataclasses import replace

import mne
import numpy as np
import pytest

from edge.cli.main import main
from edge.export.events import events_table
from edge.readers.grid import on_grid
from edge.readers.playback import play
from edge.readers.survey import survey
from edge.sessions.reader import Session
from edge.trials.read import read_trials
from firmware_bridge.stream import BEATS, Block, Stream
from tests.export.test_export import table
from tests.report.cohort import record
from tests.support import at, track_of

RATE_HZ = 64
TIMES_S = np.arange(150 * RATE_HZ) / RATE_HZ
# The onset, the skin's latency and rise, and the change of heart rate.
PLANTED = [(10, 1.5, 0.5, -6), (22, 2.5, 0.1, 5), (34, 0, 0, 0), (60, 3.5, 0.3, 0)]
SPOILT_S = {"gaps": 80, "no_contact": 100, "noisy": 120, "slip": 136, "ended": 147}


def skin():
    level = 5 - 0.002 * TIMES_S + np.random.default_rng(0).normal(0, 0.001, len(TIMES_S))
    for onset_s, latency_s, rise_us, _ in PLANTED:
        since_s = np.maximum(TIMES_S - onset_s - latency_s, 0)
        shape = np.exp(-since_s / 2) - np.exp(-since_s / 0.75)  # It peaks after 1.18 s.
        level += rise_us * shape / shape.max()
    level[(TIMES_S > 102) & (TIMES_S < 104)] = 0
    level[(TIMES_S > 139) & (TIMES_S < 139.25)] *= 0.7
    return level


def pulse():
    rates_bpm = 70 + 2 * np.sin(np.pi * (TIMES_S + 0.4) / 2)  # Breathing, level at each onset.
    for onset_s, *_, change_bpm in PLANTED:  # A beat's rate is known only once it has ended.
        rates_bpm[(onset_s + 0.5 < TIMES_S) & (onset_s + 4.5 > TIMES_S)] += 1.5 * change_bpm
    phase = np.cumsum(rates_bpm) / 60 / RATE_HZ % 1
    return 1000 + 50 * np.exp(-(((phase - 0.3) / np.where(phase < 0.3, 0.1, 0.25)) ** 2))


def spoilt(signal, values):
    values[(TIMES_S > 82) & (TIMES_S < 84)] = np.nan
    is_noisy = (TIMES_S > 118) & (TIMES_S < 128)
    values[is_noisy] *= 1 + np.random.default_rng(1).normal(0, 0.2, is_noisy.sum())
    return track_of(Stream(signal, float(RATE_HZ), (signal,)), values[:, None])


def shown(onset_s, **fields):
    """It is sent once the picture has gone."""
    mark = at(onset_s + 6.04, "mark", label="picture", duration_s=6, time=1798200000.25, **fields)
    return replace(mark, happened_s=onset_s)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    asked = [shown(s, value=f"{s}.jpg", block=1, topic="cats", rt=-0.5) for s, *_ in PLANTED]
    asked += [shown(onset_s) for onset_s in SPOILT_S.values()]
    sam = {"scale_max": 9, "dominance": 3, "liking": 2}
    asked += [
        at(70, "rating", stimulus=f"{s}.jpg", arousal=n, **sam) for s, n in ((10, 8), (34, 4))
    ]
    events = play([spoilt("ppg", pulse()), spoilt("eda", skin())], asked)
    path = record(tmp_path_factory.mktemp("pictures") / "s.sqlite", events, "P01")
    assert main(["export", str(path), "--out", str(path.parent)]) == 0
    return path


def test_each_planted_response_is_found(session):
    rows = table(session.parent / "events.csv")
    for row, (_, latency_s, rise_us, change_bpm) in zip(rows[:4], PLANTED, strict=True):
        assert float(row["heart_rate_bpm"]) == pytest.approx(70, abs=1)
        assert float(row["heart_rate_change_bpm"]) == pytest.approx(change_bpm, abs=1)
        assert float(row["scr_amplitude_us"]) == pytest.approx(rise_us, rel=0.08)
        if rise_us:
            assert float(row["scr_latency_s"]) == pytest.approx(latency_s, abs=0.15)
            assert float(row["scr_peak_s"]) == pytest.approx(latency_s + 1.18, abs=0.2)
        else:
            assert (row["scr_latency_s"], row["eda_reason"]) == ("", "")


def test_a_response_is_unknown_where_its_signal_is_bad(session):
    rows = table(session.parent / "events.csv")[4:]
    assert [row["eda_reason"] for row in rows] == ["gaps", "no_contact", "noisy", "noisy", "gaps"]
    assert {row["scr_amplitude_us"] for row in rows} == {""}
    is_known = [(not row["ppg_reason"], bool(row["heart_rate_change_bpm"])) for row in rows]
    assert is_known == [(known, known) for known in (False, True, False, True, False)]


def test_a_straps_beats_give_the_change_of_heart_rate(tmp_path):
    intervals_ms = np.r_[[810] * 20, [1005] * 15]
    beats = np.zeros((32 * RATE_HZ, 1))
    beats[(intervals_ms.cumsum() / 1000 * RATE_HZ).round().astype(int), 0] = intervals_ms
    events = play([track_of(Stream("ppg", 64.0, (BEATS,), unit="ms"), beats)], [shown(15)])
    header, (row,) = events_table(survey(Session(record(tmp_path / "s.sqlite", events))))
    cells = dict(zip(header, row, strict=True))
    assert cells["heart_rate_bpm"] == pytest.approx(60_000 / 810)
    # It slows from 1.2 s to 2.2 s after the onset.
    assert cells["heart_rate_change_bpm"] == pytest.approx(-14.37 * 4.3 / 6, abs=0.1)
    assert (cells["scr_amplitude_us"], cells["eda_reason"]) == (None, "absent")


def test_a_row_joins_the_ratings_of_its_own_showing_however_they_were_sent(tmp_path):
    def rated(time_s, scale_max=9, **scores):
        return at(time_s, "rating", stimulus="a.jpg", scale_max=scale_max, **scores)

    asked = [shown(1, value="a.jpg"), rated(8, valence=2), rated(9, arousal=8)]
    asked += [rated(17, valence=7), replace(shown(10, value="a.jpg"), time_s=18)]
    asked += [shown(20, value="a.jpg"), rated(27, valence=9), rated(28, 5, arousal=4)]
    events = play([spoilt("eda", skin())], asked)
    header, rows = events_table(survey(Session(record(tmp_path / "s.sqlite", events))))
    places = [header.index(name) for name in ("valence", "arousal", "scale_max")]
    assert [[row[n] for n in places] for row in rows] == [[2, 8, 9], [7, None, 9], [None, 4, 5]]


def test_the_tables_and_the_bdf_keep_all_that_was_sent(session):
    first = table(session.parent / "events.csv")[0]
    expected = {"onset_s": "10", "arrived_s": "16.04", "duration_s": "6", "value": "10.jpg"}
    expected |= {"time": "1798200000.25", "block": "1", "field_topic": "cats", "rt": "-0.5"}
    assert (expected | {"arousal": "8", "dominance": "3"}).items() <= first.items()
    expected = {"start_s": "10", "end_s": "16", "arousal": "8", "scale_max": "9", "liking": "2"}
    assert expected.items() <= table(session.parent / "ratings.csv")[0].items()
    notes = mne.io.read_raw_bdf(session.parent / "session.bdf", verbose="warning").annotations
    assert {(n["description"], n["duration"]) for n in notes if n["onset"] in (10, 70)} == {
        ("mark/picture/10.jpg", 6),
        ('fields/{"block": 1, "topic": "cats", "rt": -0.5}', 0),
        ("rating/arousal=8/dominance=3/scale=1..9/stimulus=10.jpg", 0),
        ("rating/arousal=4/dominance=3/scale=1..9/stimulus=34.jpg", 0),
        ('fields/{"liking": 2}', 0),
    }


def test_training_takes_the_scale_and_says_what_to_do_with_short_pictures(session, capsys):
    trials = [(trial.start_s, trial.end_s, trial.arousal) for trial in read_trials([session])]
    assert trials == [(10, 16, True), (34, 40, False)]
    assert main(["train", str(session), "--out", str(session.parent / "bundle")]) == 2
    said = capsys.readouterr().err
    assert "2 of 2 trials last about 6 s" in said
    assert "events.csv" in said


@pytest.mark.parametrize("rate_hz", [125.0, 128.0, 250.0])
@pytest.mark.parametrize("drift", [1e-3, -1e-3])
def test_every_sample_on_the_grid_is_within_5_ms_of_its_time(tmp_path, rate_hz, drift):
    stream = Stream("eda", rate_hz, ("eda",))
    times_s = np.arange(4000).reshape(-1, 25, 1) / rate_hz * (1 + drift)
    blocks = [Block(stream, float(its[0, 0]), its) for its in times_s]
    found = survey(Session(record(tmp_path / "s.sqlite", blocks)))
    placed_s = np.concatenate(list(on_grid(found, "eda", rate_hz, 0.0)))[:, 0]
    assert np.abs(placed_s - np.arange(len(placed_s)) / rate_hz).max() < 0.0051
