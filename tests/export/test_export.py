import csv
import io
import stat
from datetime import UTC, datetime

import mne
import numpy as np
import pyedflib
import pytest
from numpy.testing import assert_allclose

from edge.cli.main import main
from edge.export.csv_file import cell
from edge.readers.read import read_recording
from edge.sessions.reader import Session
from firmware_bridge.sites import OPENBCI_ORDER
from tests.export.sessions import CLOCK_S, DEVICE_ID, OPENED_AT, participant, played, write_session
from tests.readers.files import samples, write
from tests.support import at

FORMULA = '=HYPERLINK("x")'
SCRIPT = [
    (0.0, "baseline", {}),
    (21.0, "topic", {"topic": "Größe"}),
    (22.5, "turn_start", {}),
    (31.0, "turn_end", {"text": FORMULA}),
    (33.0, "mark", {"label": "door\x14\n+1\x14BAD"}),
    (34.0, "condition", {"condition": "neutral"}),
    (36.0, "turn_end", {"text": "Fine, thanks"}),
    (44.0, "rating", {"arousal": 4, "valence": 2}),
]
LOST = [("eeg", 38, 40), ("ppg", 0, 1)]
SECONDS = 45.5
EEG_STEP_UV = 0.023


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    tracks, values = participant(SECONDS, LOST)
    # Were the session's forests run, this one would fail its hash, or raise.
    trap = {"eeg_arousal.py": b"raise SystemExit"}
    session = write_session(folder / "s.sqlite", played(tracks, SCRIPT), bundle_files=trap)
    assert export(session, folder / "out") == 0
    return session, folder / "out", values


def export(session, out, *options):
    return main(["export", str(session), "--out", str(out), *options])


def table(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8"))))


def opened(out, **options):
    return mne.io.read_raw_bdf(out / "session.bdf", preload=True, verbose="warning", **options)


def test_mne_reads_the_values_units_rates_and_names(made):
    _, out, values = made
    eeg, body = opened(out, exclude=["PPG", "EDA"]), opened(out, include=["PPG", "EDA"])

    assert opened(out).ch_names == [*OPENBCI_ORDER, "PPG", "EDA"]
    assert (eeg.info["sfreq"], body.info["sfreq"]) == (125, 128)
    assert eeg.info["meas_date"] == datetime.fromtimestamp(OPENED_AT + 2, UTC)
    assert_allclose(eeg.get_data(units="uV").T[:4750], values["eeg"][:4750], atol=EEG_STEP_UV)
    pulse_v, skin_us = body.get_data()[:, 128 : len(values["ppg"])]
    assert_allclose(pulse_v * 1000, values["ppg"][128:, 0], atol=1e-3)
    assert_allclose(skin_us, values["eda"][128:, 0], atol=1e-5)


def test_annotations_tell_what_happened_and_where_signal_is_missing(made):
    notes = opened(made[1]).annotations
    found = {
        (text, round(at, 3), round(s, 3))
        for at, s, text in zip(notes.onset, notes.duration, notes.description, strict=True)
    }

    responses = {note for note in found if note[0].startswith("response/")}
    assert sorted(at_s for _, at_s, _ in responses) == [31, 36]
    assert found - responses == {
        ("session_start/mirror", 0, 0),
        ("baseline", 0, 0),
        ("topic/Größe", 21, 0),
        ("turn_start", 22.5, 0),
        ("turn_end", 31, 0),
        ("mark/door  +1 BAD", 33, 0),
        ("condition/neutral", 34, 0),
        ("turn_end", 36, 0),
        ("rating/arousal=4/valence=2", 44, 0),
        ("BAD_gap_ppg", 0, 1),
        ("BAD_gap_eeg", 38, 2),
        ("BAD_gap_eeg", 45.504, 0.496),
        ("BAD_gap_ppg", 45.5, 0.5),
        ("BAD_gap_eda", 45.5, 0.5),
    }


def test_strict_reader_accepts_the_file_and_finds_the_pseudonym_only(made):
    with pyedflib.EdfReader(str(made[1] / "session.bdf")) as file:
        assert file.filetype == pyedflib.FILETYPE_BDFPLUS
        assert (file.getPatientCode(), file.getPatientName()) == ("P07", "X")
        assert [file.getPhysicalDimension(i) for i in (0, 16, 17)] == ["uV", "mV", "uS"]
    assert not any(DEVICE_ID.encode() in path.read_bytes() for path in made[1].iterdir())


def test_export_reads_back_with_its_gaps(made):
    _, out, values = made

    for signal, read in samples(out / "session.bdf").items():
        expected = values[signal][:, : read.shape[1]]
        assert_allclose(read[: len(expected)], expected, atol=EEG_STEP_UV)
        assert np.isnan(read[len(expected) :]).all()
    assert read_recording(out / "session.bdf").started_at == OPENED_AT + 2


def test_signals_table_has_every_value_at_its_time_and_none_for_a_gap(made):
    _, out, values = made
    rows = [row for row in table(out / "signals.csv") if row["channel"] == "C3"]
    kept = np.flatnonzero(~np.isnan(values["eeg"][:, 2]))

    assert {(row["signal"], row["unit"]) for row in rows} == {("eeg", "uV")}
    assert_allclose([float(row["time_s"]) for row in rows], kept / 125, atol=1e-6)
    assert_allclose([float(row["value"]) for row in rows], values["eeg"][kept, 2], rtol=1e-9)


def test_windows_hold_the_published_estimates_and_the_features(made, capsys):
    session, out, _ = made
    rows = table(out / "windows.csv")
    published = [body for topic, body in Session(session).messages() if topic == "affect"]
    main(["features", str(session)])
    features = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    assert [(float(r["end_s"]), r["arousal_p_high"]) for r in rows] == [
        (body["end_s"], cell(body["arousal"]["p_high"])) for body in published
    ]
    assert rows[-1]["arousal_p_high"]
    assert (rows[-1]["condition"], rows[-1]["topic"]) == ("neutral", "Größe")
    for name in ("end_s", "psd_alpha", "tonic_mean"):
        assert float(rows[5][name]) == pytest.approx(float(features[2][name]))


def test_turns_and_ratings_are_on_the_same_time_base(made):
    first, second = table(made[1] / "turns.csv")
    (rating,) = table(made[1] / "ratings.csv")

    assert [first[name] for name in ("start_s", "end_s", "condition")] == ["22.5", "31", "mirror"]
    assert [second[name] for name in ("start_s", "end_s", "policy")] == ["", "36", "neutral"]
    assert (first["text"], second["text"]) == (f"'{FORMULA}", "Fine, thanks")
    assert first["response_text"]
    assert list(rating.values()) == [
        "P07",
        "44",
        "21",
        "44",
        "mirror",
        "Größe",
        "4",
        "2",
        "",
        "1",
        "5",
        "",
    ]


@pytest.mark.parametrize(
    ("value", "written"),
    [("+1", "'+1"), (" @a", "' @a"), ("\t-2", "'\t'-2"), ("a;=b", "a;'=b"), (-2.5, "-2.5")],
)
def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(value, written):
    assert cell(value) == written


def test_export_is_private_and_replaced_only_when_forced(made, tmp_path, capsys):
    old = write(tmp_path / "turns.csv", "mine")

    assert export(made[0], tmp_path) == 2
    assert "--force" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert export(made[0], tmp_path, "--force") == 0
    assert old.read_text() != "mine"
    assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()] == [0o600] * 7
    assert stat.S_IMODE(made[1].stat().st_mode) == 0o700


@pytest.mark.parametrize("rate_hz", [51.2, 32768 / 251])
def test_fractional_rate_keeps_its_time(tmp_path, rate_hz):
    tracks, values = participant(12, shimmer_rate_hz=rate_hz)
    export(write_session(tmp_path / "s", played(tracks[1:]), pseudonym=None), tmp_path)
    raw = opened(tmp_path)

    assert raw.info["sfreq"] == pytest.approx(rate_hz, rel=1e-5)
    assert_allclose(raw.get_data()[1, : len(values["eda"])], values["eda"][:, 0], atol=1e-5)


def test_what_cannot_be_exported_is_refused_with_its_cause(made, tmp_path, capsys):
    text = write(tmp_path / "a.csv", "time,eda\n")
    cases = [
        (text, tmp_path / "out", "is not a session"),
        (write_session(tmp_path / "idle", []), tmp_path / "out", "holds no samples"),
        (write(tmp_path / "cut", made[0].read_bytes()[:9000]), tmp_path / "out", "damaged"),
        (made[0], text, "Cannot write to"),
    ]
    for session, out, cause in cases:
        assert export(session, out) == 2
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_turn_that_the_session_cut_short_keeps_its_words_so_far(tmp_path):
    script = [
        (1.0, "turn_start", {}),
        (2.0, "turn_partial", {"text": "And then"}),
        (3.0, "turn_partial", {"text": "And then he told me"}),
    ]
    session = write_session(tmp_path / "s.sqlite", played(participant(4, [])[0], script))
    assert export(session, tmp_path / "out") == 0
    (turn,) = table(tmp_path / "out" / "turns.csv")
    assert (turn["text"], turn["end_s"], turn["response_text"]) == ("And then he told me", "", "")


def test_a_talk_with_no_sensors_exports_its_tables(tmp_path):
    asked = [at(CLOCK_S + 1, "turn_end", text="Hello there"), at(CLOCK_S + 2, "mark", label="door")]
    session = write_session(tmp_path / "s.sqlite", asked)
    (out := tmp_path / "out").mkdir()
    write(out / "session.bdf", "an earlier export's")
    assert export(session, out, "--force") == 0
    assert [row["text"] for row in table(out / "turns.csv")] == ["Hello there"]
    assert [row["label"] for row in table(out / "events.csv")] == ["door"]
    assert not (out / "session.bdf").exists()
