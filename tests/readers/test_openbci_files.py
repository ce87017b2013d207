"""OpenBCI GUI, BrainFlow and Octopus Sensing files."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from edge.dsp.integrity import dead_channels
from edge.modalities.eeg.features import RAIL_MARGIN
from edge.readers.read import read_recording
from firmware_bridge.sites import OPENBCI_ORDER
from tests.readers.files import brainflow, gui, markers, refusal, samples, streams, write


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recording"


@pytest.mark.parametrize(
    ("name", "n_rows", "last_uv"),
    [
        ("gui_v4_cyton8.txt", 8500, 62684.06),
        ("gui_v5_cyton8.txt", 1250, 64734.0),
        ("gui_v6_cyton8.txt", 1250, 64734.0),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_gui_version_gives_the_same_recording(data, path, name, n_rows, last_uv, pack):
    write(path, pack((data / "devices" / name).read_bytes()))
    eeg, stream = samples(path)["eeg"], streams(path)["eeg"]

    assert (len(eeg), eeg[0, 0], eeg[-1, 0]) == (n_rows, 61379.36, last_uv)
    assert (stream.rate_hz, stream.channels) == (250, OPENBCI_ORDER[:8])
    assert stream.rails == pytest.approx((-187_500, 187_500))
    assert read_recording(path).started_at == pytest.approx(1557936053.329, abs=1e-4)


def test_railed_channels_are_seen_in_a_file_scaled_as_gain_one(data):
    path = data / "devices/gui_v5_daisy16_railed.txt"
    eeg = samples(path)["eeg"]
    is_lost = np.isnan(eeg[:, 0])

    # Its bursts of half a second are no losses. One row is, and so is the half-sized first.
    assert (len(eeg), is_lost.sum(), is_lost[0]) == (1266, 2, True)
    faults = dead_channels(eeg[~is_lost], streams(path)["eeg"], RAIL_MARGIN)
    assert faults == ["railed"] * 6 + [None] * 2 + ["railed"] * 8
    assert "gain 1" in read_recording(path).notes[1]


def test_brainflow_file_has_brainflows_values_and_its_pauses(data):
    data_filter = pytest.importorskip("brainflow.data_filter")
    path = data / "devices/brainflow_daisy16.csv"
    theirs, eeg = data_filter.DataFilter.read_file(str(path)), samples(path)["eeg"]
    kept = np.flatnonzero(~np.isnan(eeg[:, 0]))

    assert_allclose(eeg[kept], theirs[1:17].T)
    assert_allclose(kept / 125, theirs[30] - theirs[30, 0], atol=0.03)


def test_bad_radio_link_keeps_time_and_repeated_daisy_halves_are_losses(data):
    eeg = samples(data / "devices/brainflow_daisy16_lossy.csv")["eeg"]
    kept = eeg[~np.isnan(eeg[:, 0])]

    assert len(eeg) / 125 == pytest.approx(22.23, abs=0.1)
    assert 1200 < len(kept) <= 1500 - 147
    assert np.diff(kept[:, 8:], axis=0).any(axis=1).all()


def test_octopus_eeg_is_placed_by_its_counter_with_its_triggers(data):
    path = data / "devices/octopus_daisy16.csv"
    eeg = samples(path)["eeg"]

    assert (eeg.shape, eeg[0, 0]) == ((42, 16), -5917.53493756472)
    assert np.flatnonzero(np.isnan(eeg[:, 0])).tolist() == [3, 4, 5, 6]
    assert markers(path)[:2] == [(0.016, "START-20-00-00"), (0.128, "STOP-20-00-00")]


def test_octopus_shimmer_resistance_is_in_kilohms(data):
    path = data / "devices/octopus_shimmer3.csv"
    values = samples(path)

    assert (len(values["eda"]), streams(path)["eda"].rate_hz) == (38, 128)
    assert values["eda"][0, 0] == pytest.approx(1000 / 2563.74501992032)
    assert values["ppg"][0, 0] == 1272.52747252747


def test_octopus_shimmer_ticks_wrap_and_a_longer_pause_is_found_by_the_clock(path):
    slots = [*range(20), *range(128 * 600, 128 * 600 + 20)]
    rows = [
        f"0,{(2**24 - 999 + 256 * n) % 2**24},{-1 if n else 500},9.5,"
        f"12:{n // 7680:02}:{n % 7680 / 128:09.6f}" + ",go" * (n == 5)
        for n in slots
    ]
    write(path, "\n".join(["type,time stamp,GSR_ohm,PPG_mv,time,trigger", *rows, ""]))
    eda = samples(path)["eda"][:, 0]

    assert np.flatnonzero(~np.isnan(eda)).tolist() == slots
    assert eda[:2].tolist() == [2, 0]
    assert markers(path) == [(0.039, "go")]


@pytest.mark.parametrize("layout", [gui, brainflow])
@pytest.mark.parametrize("n_lost", [1, 100, 200, 256, 700, 256 * 40])
@pytest.mark.parametrize("at", [1000, 9000])
def test_any_loss_is_counted_exactly_though_rows_arrive_in_bursts(path, layout, n_lost, at):
    slots = np.r_[:at, at + n_lost : at + n_lost + 1000]
    eeg = samples(write(path, layout(slots, np.ceil(slots / 25) / 10)))["eeg"][:, 0]

    assert len(eeg) == slots[-1] + 1
    assert_array_equal(eeg[slots], slots + 0.5)


def test_computer_that_stalls_or_has_its_clock_set_back_loses_nothing(path):
    slots = np.arange(5000)
    times_s = np.where((slots > 500) & (slots < 2000), 8, slots / 250) - 30 * (slots > 3000)

    assert_array_equal(samples(write(path, brainflow(slots, times_s)))["eeg"][:, 0], slots + 0.5)


def test_files_joined_in_the_wrong_order_are_refused(path):
    assert "line 101: time goes back" in refusal(write(path, brainflow(np.r_[5000:5100, :100])))


def test_wifi_rate_is_found_from_the_timestamps(path):
    slots = np.arange(7000)

    assert streams(write(path, brainflow(slots, slots / 1000)))["eeg"].rate_hz == 1000
    assert "not a Cyton's rate" in refusal(write(path, brainflow(slots, slots / 700)))


@pytest.mark.parametrize("layout", [gui, brainflow])
def test_marker_stays_with_its_sample_across_a_gap(path, layout):
    write(path, layout(np.r_[:10, 60:90], marks={75: 7.0}))

    assert markers(path) == [(0.3, "7")]


def test_brainflow_rows_that_octopus_added_to_are_read(path):
    lines = brainflow(np.arange(30)).replace("\t", ",").splitlines()
    lines[0] += ",10:00:00.5,1700000000.5"
    lines[25] += ",10:00:00.6,1700000000.6,START-1"
    write(path, "\n".join([*lines, ""]))

    assert_array_equal(samples(path)["eeg"][:, 0], np.arange(30) + 0.5)
    assert markers(path) == [(0.1, "START-1")]


def old_gui(rows):
    return "%OpenBCI Raw EEG Data\n%Sample Rate = 250.0 Hz\n" + "".join(f"{r}\n" for r in rows)


def test_oldest_gui_file_needs_no_channel_count_and_no_time(path):
    write(path, old_gui(f"{n}" + ", 1.50" * 11 for n in (0, 1, 3)))

    assert np.isnan(samples(path)["eeg"]).sum(axis=1).tolist() == [0, 0, 8, 0]
    assert read_recording(path).started_at is None


def test_times_of_day_may_cross_midnight(path):
    times = ["23:59:59.992", "23:59:59.996", "00:00:00.000", "00:00:01.028"]
    write(path, old_gui(f"{n}{', 1.50' * 11}, {time}" for n, time in enumerate(times)))

    assert len(samples(path)["eeg"]) == 4 + 256


def test_gui_file_with_decimal_commas_between_commas_is_refused(path):
    assert "commas both" in refusal(write(path, old_gui(["0" + ", 1,50" * 11] * 3)))
