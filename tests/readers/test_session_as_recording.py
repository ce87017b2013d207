import gzip
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from edge.common.errors import InputError
from edge.engine.events import Request
from edge.readers.options import Options
from edge.readers.read import read_recording
from edge.trials.read import read_trial_recordings, read_trials
from edge.wire import requests
from firmware_bridge.stream import Block, Stream
from tests.export.sessions import CLOCK_S, OPENED_AT, participant, played, write_session
from tests.readers.files import refusal, samples, write

SKIN = Stream("eda", 100.0, ("eda",))


def skin(at_s, seconds=1.0):
    """Each value is one more than the time at which its block began."""
    return Block(SKIN, CLOCK_S + at_s, np.full((round(seconds * 100), 1), 1.0 + at_s))


def asked(at_s, verb, **fields):
    return Request(CLOCK_S + at_s, requests.VERBS[verb](**fields))


def test_session_gives_its_samples_gaps_and_requests(tmp_path):
    tracks, values = participant(6, [("eeg", 2, 2.2)])
    script = [(1.5, "mark", {"label": "door"}), (3.0, "turn_end", {"text": "private"})]
    path = write_session(tmp_path / "s", played(tracks, script))
    recording = read_recording(path)

    assert [track.stream for track in recording.tracks] == [track.stream for track in tracks]
    for signal, read in samples(path).items():
        assert_array_equal(read, values[signal])
    assert [(marker.time_s, marker.label) for marker in recording.markers] == [
        (-2, "session_start/mirror"),
        (1.5, "mark/door"),
        (3, "turn_end"),
    ]
    assert recording.started_at == OPENED_AT + 2

    eeg = read_recording(path, Options(channels=("-", "Cz"))).tracks[0]
    assert eeg.stream.channels == ("Cz",)
    assert_array_equal(next(eeg.chunks())[:, 0], values["eeg"][:, 1])


def test_silence_that_no_gap_announced_is_lost_samples(tmp_path):
    values = samples(write_session(tmp_path / "s", [skin(0), skin(4)]))["eda"][:, 0]

    assert_array_equal(values, np.repeat([1, np.nan, np.nan, np.nan, 5], 100))


@pytest.mark.parametrize("pace", [0.995, 1.005])
def test_samples_keep_to_the_clock_of_the_requests_when_a_crystal_drifts(tmp_path, pace):
    values = samples(write_session(tmp_path / "s", [skin(n * pace) for n in range(60)]))["eda"]

    assert not np.isnan(values).any()
    assert values.argmax() / 100 == pytest.approx(59 * pace, abs=0.03)


def test_session_that_cannot_be_a_recording_is_refused(tmp_path):
    path = write_session(tmp_path / "s", [skin(0)])
    faster = replace(skin(1), stream=replace(SKIN, rate_hz=200.0))

    assert "gzipped" in refusal(write(tmp_path / "s.gz", gzip.compress(path.read_bytes())))
    assert "change within" in refusal(write_session(tmp_path / "t", [skin(0), faster]))


def test_rated_session_is_a_trial_table(tmp_path):
    events = [
        skin(0),
        asked(1, "baseline"),
        asked(30, "rating", arousal=1),
        asked(35, "topic", topic="Exams"),
        asked(60, "topic", topic=None),
        asked(65, "rating", arousal=5, valence=3),
        asked(70, "rating", valence=4),
        asked(71, "topic", topic="baseline"),
        asked(100, "rating", arousal=4, since_s=30, until_s=5),
        asked(101, "rating", arousal=4, until_s=5),
    ]
    trials = read_trials([write_session(tmp_path / "s.sqlite", events)])

    assert [(t.start_s, t.end_s, t.task, t.arousal, t.valence) for t in trials] == [
        (1, 21, "baseline", None, None),
        (1, 30, "rated", False, None),
        (35, 65, "exams", True, False),
        (65, 70, "rated", None, True),
        (70, 95, "rated baseline", True, None),
    ]
    assert {(t.person, t.source) for t in trials} == {("P07", trials[0].source)}
    assert [track.stream for track in read_trial_recordings(trials[0])[0]] == [SKIN]


def test_unnamed_session_is_its_files_person_and_an_unrated_one_is_passed_over(tmp_path):
    rated = write_session(tmp_path / "anna.sqlite", [skin(0), asked(9, "rating", arousal=2)], None)
    unrated = write_session(tmp_path / "idle.sqlite", [])

    assert [trial.person for trial in read_trials([unrated, rated])] == ["anna"]
    with pytest.raises(InputError, match="holds no rating"):
        read_trials([unrated])
