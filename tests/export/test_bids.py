"""A study's sessions as BIDS, judged by the official validator and read by MNE-BIDS."""

import csv
import gzip
import json
import shutil
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import mne_bids
import numpy as np
import pytest
from numpy.testing import assert_allclose

from edge.bids.labels import labels_for
from edge.cli.main import main
from edge.engine.events import time_of
from edge.readers.playback import play
from firmware_bridge.stream import BEATS, Block, Stream
from tests.export.sessions import participant
from tests.export.test_export import EEG_STEP_UV
from tests.report.cohort import OPENED_AT, record
from tests.support import at, engine_with, feed, track_of

SECRET = "my sister Ottilie"
ITEMS = [{"id": "warm", "value": 6, "scale": "liking"}, {"id": "cold", "value": None}]
FIELDS = {"block": 2, "response_time": "slow", "description": '"a"\tb', "rt": -0.123456789012}
FIRST = "sub-P01/ses-01/eeg/sub-P01_ses-01_task-affect_run-0{}_{}"


def answers(time_s, condition):
    form = {"form": "after agent", "points": 7, "items": ITEMS}
    return at(time_s, "questionnaire", condition=condition, **form)


def drifted(time_s):
    """After the restart, the EEG's crystal is so slow that it ends five samples late."""
    return time_s + 0.003 * max(0, time_s - 12)


def resumed(engine, stopped_s, resumed_s):
    return replace(engine.checkpoint(stopped_s), time_s=resumed_s)


def first_sitting(folder):
    """It has a gap, a restart within its first file, and a restart that begins a second."""
    tracks, values = participant(25, [("eeg", 4, 5), ("ppg", 2, 3)])
    shown = at(21, "mark", label="picture", value="a.jpg", duration_s=2, time=OPENED_AT, **FIELDS)
    asked = [
        at(1, "turn_start"),
        at(3, "turn_end", text=SECRET),
        at(3.5, "say", text=f"Tell me of {SECRET}."),
        replace(shown, happened_s=drifted(20)),
        at(23, "rating", stimulus="a.jpg", arousal=8, scale_max=9),
        answers(24, "empathetic"),
    ]
    before, after = [at(-2, "session_start", pseudonym="P01")], []
    for event in play(tracks, asked):
        time_s = time_of(event)
        if isinstance(event, Block) and event.stream.signal == "eeg":
            event = replace(event, start_s=drifted(event.start_s))
        if not 10 <= time_s < 12:
            (before if time_s < 10 else after).append(event)
    engine = engine_with()
    feed(engine, before)
    record(folder / "a.sqlite", [*before, resumed(engine, 10, 12), *after], "P01")
    later = [resumed(engine, 25, 100), *play(participant(2)[0], offset_s=101)]
    record(folder / "b.sqlite", later, "P01", OPENED_AT + 1)
    for signal, rate_hz in (("eeg", 125), ("ppg", 128), ("eda", 128)):
        first = 10 * rate_hz
        values[signal][first : first + 2 * rate_hz] = np.nan
    return values


def sitting(path, pseudonym, start_s, tracks, *asked):
    start = at(start_s, "session_start", pseudonym=pseudonym)
    record(path, [start, *play(tracks, asked, start_s + 1)], pseudonym)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, out = tmp_path_factory.mktemp("sessions"), tmp_path_factory.mktemp("out") / "bids"
    values = first_sitting(folder)
    shutil.copy(folder / "a.sqlite", folder / "copy.sqlite")
    sitting(folder / "c.sqlite", "P01", 9000, participant(2)[0][1:], answers(9002, "neutral"))
    beats = np.zeros((192, 1))
    beats[[48, 96, 160], 0] = 750, 750, 1000
    strap = track_of(Stream("ppg", 64.0, (BEATS,), unit="ms"), beats)
    sitting(folder / "d.sqlite", "P_01", 200, [strap], at(202, "mark", label="tone"))
    sitting(folder / "e.sqlite", "anna-b", 300, [], answers(301, "neutral"))
    assert export(folder, out) == 0
    return folder, out, values


def export(sessions, out, *options):
    return main(["export", str(sessions), "--format", "bids", "--out", str(out), *options])


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def physio(folder, label):
    (path,) = folder.glob(f"*run-01_recording-{label}_physio.json")
    rows = np.genfromtxt(path.with_suffix(".tsv.gz"), missing_values="n/a", ndmin=2)
    return json.loads(path.read_text()), rows


def all_bytes(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return b"".join(
        (gzip.decompress if p.suffix == ".gz" else bytes)(p.read_bytes()) for p in files
    )


@pytest.mark.slow
def test_the_official_validator_finds_no_error(study):
    validator = Path(sys.executable).with_name("bids-validator-deno")
    done = subprocess.run([validator, study[1], "--json", "--max-rows", "-1"], capture_output=True)
    found = json.loads(done.stdout)
    assert [issue for issue in found["issues"]["issues"] if issue["severity"] == "error"] == []
    assert (done.returncode, len(found["summary"]["subjects"])) == (0, 3)


@pytest.mark.filterwarnings("ignore:Unable to map the following column")  # Our participants'.
def test_mne_bids_reads_every_sample_once_and_each_mark_at_its_sample(study):
    _, out, values = study
    path = mne_bids.BIDSPath("P01", "01", "affect", run="01", root=out)
    raw = mne_bids.read_raw_bids(path.update(datatype="eeg"), verbose="warning")
    read = raw.get_data(units="uV", reject_by_annotation="NaN", verbose="warning").T

    assert_allclose(read[: len(values["eeg"])], values["eeg"], atol=EEG_STEP_UV)
    (picture,) = (note for note in raw.annotations if note["description"] == "picture")
    assert (picture["onset"], picture["duration"]) == (pytest.approx(20, abs=0.001), 2)
    assert raw.info["line_freq"] == 50


def test_other_signals_are_on_the_eegs_clock_with_their_gaps(study):
    _, out, values = study
    sidecar, pulse = physio(out / "sub-P01/ses-01/eeg", "ppg")
    assert (sidecar["Columns"], sidecar["cardiac"]["Units"]) == (["cardiac"], "mV")
    assert np.isnan(pulse[2 * 128 + 2 : 3 * 128 - 2]).all()
    row = round((20 - sidecar["StartTime"]) * sidecar["SamplingFrequency"])
    sampled = round(drifted(20) * 128)
    assert np.isclose(pulse[row], values["ppg"][sampled - 1 : sampled + 2, 0], rtol=1e-9).any()


def test_a_session_without_eeg_has_its_samples_as_they_were(study):
    out = study[1]
    sidecar, skin = physio(out / "sub-P01/ses-02/beh", "eda")
    assert sidecar["Columns"] == ["skin_conductance"]
    assert_allclose(skin, participant(2)[1]["eda"], rtol=1e-9)
    (strap,) = out.glob("sub-P01x*/ses-01/beh")
    sidecar, beats = physio(strap, "beats")
    assert sidecar["rr_interval"]["Units"] == "ms"
    assert (np.flatnonzero(beats).tolist(), beats.sum()) == ([48, 96, 160], 2500)


def test_events_keep_a_marks_fields_its_rating_and_the_break(study):
    events = {row["trial_type"]: row for row in table(study[1] / FIRST.format(1, "events.tsv"))}
    expected = {"value": "a.jpg", "arousal": "8", "scale_max": "9", "block": "2"}
    expected |= {"field_response_time": "slow", "field_description": '"a" b'}
    assert (expected | {"rt": "-0.123456789012"}).items() <= events["picture"].items()
    assert (events["turn"]["duration"], events["BAD_break"]["duration"]) == ("2", "2")


def test_a_later_file_is_a_run_that_begins_with_its_own_samples(study):
    sidecar = json.loads((study[1] / FIRST.format(2, "eeg.json")).read_text())
    assert sidecar["RecordingDuration"] == 2
    assert not (study[1] / FIRST.format(3, "eeg.json")).exists()  # The copy.


def test_participants_and_their_answers(study):
    people = {r["pseudonym"]: r["participant_id"] for r in table(study[1] / "participants.tsv")}
    assert (people["P01"], people["anna-b"]) == ("sub-P01", "sub-annab")
    assert len(set(people.values())) == 3
    names = ("participant_id", "empathetic.warm", "neutral.warm", "neutral.cold")
    assert [[r[n] for n in names] for r in table(study[1] / "phenotype/afteragent.tsv")] == [
        ["sub-P01", "6", "6", "n/a"],
        ["sub-annab", "n/a", "6", "n/a"],
    ]
    (path,) = study[1].glob("sub-P01/ses-02/beh/*_beh.tsv")
    rows = [(r["item"], r["answer"], r["points"], r["counted"]) for r in table(path)]
    assert rows == [("warm", "6", "7", "true"), ("cold", "n/a", "7", "true")]


def test_labels_are_distinct_in_any_case_and_valid_names_keep_theirs():
    labels = labels_for(["P-1", "p1", "P1", "sub-07", "Größe", "日本", "_"])
    assert (labels["P1"], labels["sub-07"]) == ("P1", "07")
    assert len({label.lower() for label in labels.values()}) == 7
    assert all(label.isascii() and label.isalnum() for label in labels.values())


def test_words_and_dates_stay_out_unless_words_are_asked_for(study, tmp_path):
    folder, out, _ = study
    content = all_bytes(out)
    assert b"Ottilie" not in content
    assert b"%d" % OPENED_AT not in content
    assert b"Startdate X" in (out / FIRST.format(1, "eeg.bdf")).read_bytes()[:256]
    assert {stat.S_IMODE(path.stat().st_mode) for path in out.rglob("*")} == {0o600, 0o700}
    assert export(folder / "a.sqlite", tmp_path, "--with-words") == 0
    assert SECRET in [row["text"] for row in table(tmp_path / FIRST.format(1, "events.tsv"))]


def test_force_replaces_all_of_an_export_and_nothing_else(study, tmp_path, capsys):
    folder, out = study[0], Path(shutil.copytree(study[1], tmp_path / "bids"))
    assert export(folder / "e.sqlite", out) == 2
    (own := out / "sub-P01" / "notes.txt").write_text("mine")
    assert export(folder / "e.sqlite", out, "--force") == 2
    assert "notes.txt is not from an export" in capsys.readouterr().err
    own.rename(out / "CHANGES")
    (cut := tmp_path / "cut.sqlite").write_bytes((folder / "a.sqlite").read_bytes()[:9000])
    both = [str(folder / "e.sqlite"), str(cut)]
    assert main(["export", *both, "--format", "bids", "--out", str(out), "--force"]) == 2
    assert "cut.sqlite cannot be read" in capsys.readouterr().err
    assert (out / "sub-P01").exists()
    assert main(["export", *both, "--format", "bids", "--out", str(tmp_path / "new")]) == 2
    assert [path.name for path in (tmp_path / "new").glob("sub-*")] == ["sub-annab"]

    (out / "README").write_text("With our licence.")
    assert export(folder / "e.sqlite", out, "--force") == 2
    assert "README has changed since the export" in capsys.readouterr().err
    (out / "README").rename(tmp_path / "README")
    assert export(folder / "e.sqlite", out, "--force") == 0
    assert [path.name for path in out.glob("sub-*")] == ["sub-annab"]
    assert (out / "CHANGES").read_text() == "mine"
