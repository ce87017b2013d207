import gzip
import struct
import tracemalloc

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


def offset(time_s, offset_s):
    return 4, struct.pack("<dd", time_s, offset_s)


def test_deduced_times_and_noisy_drifting_offsets_give_pyxdfs_clock(path):
    rng, times_s = np.random.default_rng(0), [100 + n / 10 for n in range(600)]
    stamped = [time_s if n % 7 == 0 else None for n, time_s in enumerate(times_s)]
    offsets = [
        offset(100 + s, 50 + 2e-5 * s + rng.normal(0, 5e-5) + 0.2 * (s == 30))
        for s in range(0, 60, 5)
    ]
    write(
        path,
        xdf(
            [*xdf_stream("Markers", 10, stamped, [("", "")]), *offsets],
            xdf_stream("EEG", 250, TIMES_S, [("Cz", "uV")]),
        ),
    )
    expected_s = pyxdf.load_xdf(path, dejitter_timestamps=False)[0][0]["time_stamps"] - 100

    assert_allclose([its.time_s for its in read_recording(path).markers], expected_s, atol=1e-5)


def test_a_computer_that_restarts_leaves_a_gap_though_its_times_repeat(path):
    header, *chunks = xdf_stream("EDA", 10, np.tile(np.arange(150) / 10, 2), [("EDA", "uS")])
    parts = [chunks[0], offset(5, 100), chunks[1], chunks[2], offset(14, 100)]
    parts += [chunks[3], offset(5, 130), chunks[4], offset(10, 130), chunks[5]]
    write(path, xdf([header, *parts]))

    assert np.flatnonzero(np.isnan(samples(path)["eda"])).tolist() == [*range(150, 300)]


def test_the_nonsense_that_a_closing_outlet_leaves_is_dropped(path):
    stream = xdf_stream("EEG", 250, [*TIMES_S, 7e8], [("Cz", "uV")])
    ending = [offset(100, 1), offset(101, 1), offset(7e8, -7e8)]
    write(path, xdf([*stream, *ending, (6, b"<info><sample_count>500</sample_count></info>")]))

    assert samples(path)["eeg"][:, 0].tolist() == [*range(1, 501)]


def test_reading_goes_on_at_the_boundary_after_damage(path):
    boundary = struct.pack("<BBH", 1, 18, 5) + bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4")
    content = xdf(xdf_stream("EEG", 250, TIMES_S, [("Cz", "uV")]))
    size = 7 + 4 + 5 + 50 * 13  # Of a chunk.
    write(path, content[: -3 * size] + b"\xff" * 99 + boundary + content[-2 * size :])

    assert np.flatnonzero(np.isnan(samples(path)["eeg"])).tolist() == [*range(350, 400)]
    assert "damaged" in read_recording(path).notes[0]


def test_a_marker_channel_among_the_eeg_gives_markers(path):
    values = np.column_stack([np.ones(500), 7.0 * (np.arange(500) // 10 == 25)])
    write(path, xdf(xdf_stream("EEG", 250, TIMES_S, [("Cz", "uV"), ("Marker0", "")], values)))

    assert markers(path) == [(1, "7")]


def test_text_that_is_not_utf8_is_spelt_out_with_a_note(path):
    header, _ = xdf_stream("Markers", 0, [0], [("", "")])
    text = (3, struct.pack("<BBBdBB", 1, 1, 8, 101, 1, 3) + "Tür".encode("latin-1"))
    stream = [(2, header[1].replace(b"float32", b"string")), text]
    write(path, xdf(xdf_stream("EEG", 250, TIMES_S, [("Cz", "uV")]), stream))

    assert markers(path) == [(1, r"T\xfcr")]
    assert "not UTF-8" in read_recording(path).notes[0]


def test_memory_does_not_grow_with_the_length(path):
    channels, peaks = [(site, "uV") for site in ("Fp1", "Fp2", "C3", "C4")], []
    header, chunk = xdf_stream("EEG", 250, [None] * 50, channels)
    for n_chunks in (700, 2100):
        write(path, xdf([header, *[chunk] * n_chunks]))
        tracemalloc.start()
        n_rows = sum(map(len, read_recording(path).tracks[0].chunks()))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert n_rows == 50 * n_chunks

    assert peaks[1] < 1.3 * peaks[0]
