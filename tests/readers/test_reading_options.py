"""--channels, --columns and --align, on the command line and in trial tables."""

import argparse
import time
from datetime import date
from datetime import time as time_of_day

import edfio
import numpy as np
import pytest

from edge.cli.options import add_config
from edge.cli.recording_options import add_recordings, read_markers, read_tracks
from edge.common.errors import InputError
from edge.trials.read import read_trial_recordings, read_trials
from tests.live import affectd
from tests.readers.files import START_MS, brainflow, e4, edf, markers, plain, signal, write

START_S = START_MS / 1000  # 22:13:20 UTC.


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "cyton.csv", brainflow(np.arange(1000), marks={250: 1}))
    write(tmp_path / "EDA.csv", e4(4, np.ones(40), START_S - 1.5))
    write(tmp_path / "sites.edf", edf(signal("Fp1"), signal("Fp2")))
    write(tmp_path / "wires.edf", edf(signal("1"), signal("ECG"), signal("2")))
    write(tmp_path / "table.csv", plain({"a": np.ones(9)}))
    write(tmp_path / "lab.toml", '[eeg]\nchannels = ["O1", "O2"]\n')


@pytest.fixture
def berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1")
        time.tzset()
        yield
    time.tzset()


def parsed(line):
    parser = argparse.ArgumentParser()
    add_recordings(parser)
    add_config(parser)
    return parser.parse_args(line.split())


@pytest.mark.parametrize(
    ("line", "sites"),
    [
        ("cyton.csv", "Fp1 Fp2 C3 C4 P7 P8 O1 O2"),
        ("cyton.csv --config lab.toml", "O1 O2"),
        ("cyton.csv --config lab.toml --channels cz,-,t3", "Cz T7"),
        ("sites.edf --config lab.toml", "Fp1 Fp2"),
        ("sites.edf --channels C3,C4", "C3 C4"),
        ("wires.edf --channels C3,C4", "C3 C4"),
        ("wires.edf --config lab.toml", "O1 O2"),
        ("table.csv --columns rate=128,Pz=a", "Pz"),
    ],
)
def test_sites_come_from_the_option_the_file_the_config_or_openbci(line, sites):
    assert read_tracks(parsed(line))[0].stream.channels == tuple(sites.split())


def test_the_command_lists_markers():
    assert affectd("features", "cyton.csv", "--markers").stdout == "time_s,label\n1,1\n"


def test_align_moves_tracks_and_markers_to_their_timestamps():
    args = parsed("cyton.csv EDA.csv --align")

    assert [track.start_s for track in read_tracks(args)] == [1.5, 0]
    assert [marker.time_s for marker in read_markers(args)] == [2.5]
    assert [track.start_s for track in read_tracks(parsed("cyton.csv EDA.csv"))] == [0, 0]


def test_times_with_no_zone_or_no_date_are_local(tmp_path, berlin):
    recording = edfio.Recording(startdate=date(2023, 11, 14))
    notes = [edfio.EdfAnnotation(1.25, None, "tone")]
    start = time_of_day(23, 13, 21, 250_000)
    edfio.Edf([signal("Cz")], recording=recording, starttime=start, annotations=notes).write("a")
    write(
        tmp_path / "b",
        plain(
            {
                "time": [f"23:13:19.{n}" for n in range(10)]
                + [f"23:13:2{n // 10}.{n % 10}" for n in range(30)],
                "ppg": range(40),
            }
        ),
    )

    assert [t.start_s for t in read_tracks(parsed("a b EDA.csv --align"))] == [2.75, 0.5, 0]
    assert markers(tmp_path / "a") == [(1.25, "tone")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sites.edf --channels C3,C4,Cz", "has 2 EEG channels, but 3 are named"),
        ("sites.edf --channels C3,Q9", "'Q9' is not a site"),
        ("sites.edf --channels T3,T7", "T7 is listed twice"),
        ("wires.edf", "--channels"),
        ("cyton.csv --columns rate=128", "for plain tables only"),
        ("sites.edf EDA.csv --align", "sites.edf does not say when"),
        ("cyton.csv BVP.csv --align", "cyton.csv ends before BVP.csv begins"),
    ],
)
def test_option_that_does_not_fit_is_refused_with_its_cause(tmp_path, line, cause):
    write(tmp_path / "BVP.csv", e4(64, np.ones(40), START_S + 5))

    with pytest.raises(InputError, match=cause):
        read_tracks(parsed(line))


def trials(tmp_path, *rows):
    header = "person,recording,start_s,end_s,task,arousal,valence,channels,columns,align"
    return read_trials([write(tmp_path / "trials.csv", "\n".join([header, *rows]))])


def test_options_on_one_row_hold_for_every_trial_in_that_file(tmp_path):
    rest, film, other = trials(
        tmp_path,
        'P1,cyton.csv,0,1,baseline,,,"Cz,Pz",,yes',
        "P1,EDA.csv,0,1,baseline,,",
        "P1,EDA.csv,1,2,film,4,",
        "P1,cyton.csv,1,2,film,4,",
        "P2,table.csv,1,2,film,4,,,rate=4;eda=a",
    )

    assert len({rest.source, film.source, other.source}) == 2
    assert [(t.stream.channels, t.start_s) for t in read_trial_recordings(film)[0]] == [
        (("eda",), 0),
        (("Cz", "Pz"), 1.5),
    ]
    assert read_trial_recordings(other)[0][0].stream.rate_hz == 4


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("Cz,,", "line 3: channels differs"),
        (",eda,", "line 3, columns"),
        (",,maybe", "line 3: align"),
    ],
)
def test_bad_option_in_a_trial_table_names_its_row(tmp_path, cells, cause):
    with pytest.raises(InputError, match=cause):
        trials(tmp_path, "P1,cyton.csv,0,1,a,,,Pz", f"P1,cyton.csv,1,2,b,,,{cells}")
