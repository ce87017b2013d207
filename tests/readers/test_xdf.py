import gzip

import numpy as np
import pytest
import pyxdf
from numpy.testing import assert_allclose, assert_array_equal

from edge.readers.options import Options
from edge.readers.read import read_recording
from tests.readers.files import markers, refusal, samples, streams, write, xdf, xdf_stream

TIMES_S = 100 + np.arange(500) / 250


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recording"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_real_file_has_pyxdfs_values_and_markers_on_the_corrected_clock(data, path, pack):
    original = data / "devices/minimal.xdf"
    write(path, pack(original.read_bytes()))

    assert_array_equal(samples(path)["eeg"], pyxdf.load_xdf(original)[0][0]["time_series"])
    assert streams(path, Options(("Cz", "-", "Pz")))["eeg"].channels == ("Cz", "Pz")
    assert markers(path)[1:3] == [(0.2, "Hello"), (0.3, "World")]


def test_real_file_with_no_signal_is_refused(data):
    assert "no stream of EEG, PPG or EDA" in refusal(data / "devices/empty_streams.xdf")


def test_streams_are_named_converted_and_lined_up(path):
    channels = [("Fp1", "millivolts"), ("ECG", "mV"), ("T3", "microvolts")]
    write(
        path,
        xdf(
            xdf_stream("Impedance", 250, TIMES_S, [("Fp1", "")]),
            xdf_stream("EEG", 250, TIMES_S + 1, channels),
            xdf_stream("GSR", 250, TIMES_S, [("", "kOhm")]),
            xdf_stream("Markers", 0, [100.5], [("", "")]),
        ),
    )
    recording, values = read_recording(path), samples(path)

    assert [(t.stream.channels, t.start_s) for t in recording.tracks] == [
        (("Fp1", "T7"), 1),
        (("eda",), 0),
    ]
    assert_allclose([*values["eeg"][1], *values["eda"][1]], [2000, 2, 500])
    assert markers(path) == [(0.5, "1")]
    assert recording.started_at == 1_700_000_000
    assert "left out the streams 'Impedance'" in recording.notes[0]


def test_short_gap_is_kept_and_jitter_is_no_gap(path):
    jitter_s = np.repeat(np.random.default_rng(0).uniform(0, 0.02, 20), 25)

    write(path, xdf(xdf_stream("EEG", 250, np.delete(TIMES_S, [7, 8]), [("Cz", "uV")])))
    assert np.flatnonzero(np.isnan(samples(path)["eeg"])).tolist() == [7, 8]
    write(path, xdf(xdf_stream("EEG", 250, TIMES_S + jitter_s, [("Cz", "uV")])))
    assert samples(path)["eeg"][:, 0].tolist() == list(range(1, 501))


def test_stream_that_drifts_gets_its_true_rate(path):
    write(path, xdf(xdf_stream("EDA", 4, np.arange(2000) / 4.01, [("EDA", "uS")])))

    assert streams(path)["eda"].rate_hz == pytest.approx(4.01)


@pytest.mark.parametrize("end", [b"", bytes(4096)])
def test_crash_costs_the_last_chunk_only(path, end):
    content = xdf(xdf_stream("EEG", 250, TIMES_S, [("Cz", "uV")]))
    write(path, content + end if end else content[:-100])

    assert len(samples(path)["eeg"]) == (500 if end else 450)
    assert "damaged or cut short" in read_recording(path).notes[0]
