import edfio
import numpy as np
import pytest
from numpy.testing import assert_allclose

from edge.common.errors import InputError
from edge.readers.options import Options, parse_picks
from edge.readers.read import read_recording, read_together
from edge.trials.read import read_trial_recordings, read_trials
from tests.live import affectd
from tests.modalities.test_polarity import optical_pulse
from tests.readers.files import e4, edf, plain, samples, write, xdf, xdf_stream

NAMES, TIMES_S = ("PPG1", "PPG2", "PPG3"), np.arange(2500) / 100
NOISE = np.random.default_rng(0).normal(500, 5, (2500, 3))
LIGHT = NOISE + optical_pulse(25) * [0, 10, 0]
"""The room's, then infrared with a pulse, then red with none."""
COLUMNS = dict(zip(NAMES, LIGHT.T, strict=True))
FILES = {
    "xdf": lambda: xdf(xdf_stream("PPG", 100, TIMES_S, [(name, "") for name in NAMES], LIGHT)),
    "xdf streams": lambda: xdf(
        *(xdf_stream("PPG", 100, TIMES_S, [("", "")], x, name) for name, x in COLUMNS.items())
    ),
    "edf": lambda: edf(*(edfio.EdfSignal(x, 100, label=name) for name, x in COLUMNS.items())),
    "table": lambda: plain({"time": TIMES_S, **COLUMNS}),
}


def pick(text):
    return Options(picks=parse_picks(text, "--pick"))


@pytest.mark.parametrize("kind", FILES)
def test_the_channel_with_a_pulse_is_taken_unless_another_is_picked(tmp_path, kind):
    path = write(tmp_path / "a", FILES[kind]())
    (note,) = read_recording(path).notes

    assert_allclose(samples(path)["ppg"][:, 0], LIGHT[:, 1], atol=0.1)
    assert all(part in note for part in ("from #2", "PPG2", "has a pulse", "--pick"))
    for text in ("ppg=ppg3", "PPG=#3"):
        assert_allclose(samples(path, pick(text))["ppg"][:, 0], LIGHT[:, 2], atol=0.1)


def test_nothing_is_logged_of_a_channel_that_is_only_looked_at(tmp_path, caplog):
    caplog.set_level("INFO", "edge")
    read_recording(write(tmp_path / "a", FILES["table"]()))
    assert not caplog.messages


def headset(name, start_s, seconds, value, sites=("Cz",)):
    times_s = start_s + np.arange(100 * seconds) / 100
    channels = [(site, "uV") for site in sites]
    return xdf_stream("EEG", 100, times_s, channels, np.full(len(times_s), value), name)


@pytest.mark.parametrize(
    ("picked", "value", "seconds"),
    [("", 2, 30), ("eeg=Muse", 2, 30), ("eeg=#1", 1, 2), ("eeg=other one", 3, 31)],
)
def test_a_false_start_is_passed_over_and_any_headset_can_be_picked(
    tmp_path, picked, value, seconds
):
    streams = headset("Muse", 0, 2, 1), headset("Muse", 9, 30, 2), headset("Other-One", 9, 31, 3)
    path = write(tmp_path / "a", xdf(*streams))

    assert samples(path, pick(picked))["eeg"].tolist() == [[value]] * 100 * seconds
    assert "not from #1 'Muse' (2 s), #3 'Other-One' (31 s)" in read_recording(path).notes[0]


def test_sites_are_named_for_the_chosen_headset_alone(tmp_path):
    path = write(tmp_path / "a", xdf(headset("A", 0, 2, 1), headset("B", 0, 9, 2, ("1", "2"))))

    assert read_recording(path, Options(("O1", "O2"))).tracks[0].stream.channels == ("O1", "O2")


def test_the_command_and_a_trial_table_take_a_pick(tmp_path):
    marks = xdf_stream("Markers", 0, [7.0], [("", "")])
    path = write(tmp_path / "a.xdf", xdf(headset("A", 0, 9, 1), headset("B", 5, 9, 2), marks))
    rows = "person,recording,start_s,end_s,task,arousal,valence,pick\nP,a.xdf,0,9,film,4,,eeg=B\n"
    (trial,) = read_trials([write(tmp_path / "trials.csv", rows)])

    assert next(read_trial_recordings(trial)[0][0].chunks())[0, 0] == 2
    assert affectd("features", path, "--markers", "--pick", "eeg=B").stdout.endswith("\n2,1\n")
    assert "from #1 'A'" in affectd("features", path, "--markers").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("eeg=B", r"no EEG called 'B'. Pick one of #1 'A' \(2 s\)"),
        ("eeg=#2", "no EEG called '#2'"),
        ("eda=left", "cannot be picked"),
        ("heart=1", "is not SIGNAL=NAME"),
        ("eeg=A,EEG=A", "given twice"),
    ],
)
def test_a_pick_that_fits_nothing_is_refused(tmp_path, text, cause):
    paths = [write(tmp_path / "a", xdf(headset("A", 0, 2, 1))), tmp_path / "EDA.csv"]
    write(paths[1], e4(4, [1] * 8))

    with pytest.raises(InputError, match=cause):
        read_together(paths, [pick(text)] * 2)


def test_features_of_each_recording_are_those_that_it_gives_alone(tmp_path):
    paths = [write(tmp_path / kind, FILES[kind]()) for kind in ("xdf", "edf")]
    result = affectd("features", "--each", *paths)
    (header, *first), (_, *second) = (affectd("features", p).stdout.splitlines() for p in paths)

    assert result.stdout.splitlines() == [
        f"recording,{header}",
        *(f"{paths[0]},{row}" for row in first),
        *(f"{paths[1]},{row}" for row in second),
    ]
    assert (len(first), "Recordings: 2/2" in result.stderr) == (2, True)

    (empty := tmp_path / "empty.csv").touch()
    partly = affectd("features", "--each", empty, *paths)
    assert (partly.returncode, partly.stdout) == (2, result.stdout)
    assert "empty.csv" in partly.stderr
