import numpy as np
import pytest
from scipy import signal as dsp

from edge.affect.recipe import RECIPES
from edge.dsp.spectrum import band_power, segment_length
from edge.modalities.eeg import features as eeg
from edge.readers.read import read_recording
from firmware_bridge.sites import OPENBCI_ORDER
from tests.support import read_window, samples_of

PAPER = RECIPES["paper"]
RAILS = (-187_500.0, 187_500.0)


def brain(rate_hz=125, channels=16, seed=0):
    steps = np.random.default_rng(seed).normal(size=(20 * rate_hz, channels))
    x = dsp.lfilter([1], [1, -np.exp(-2 * np.pi * 2 / rate_hz)], steps, axis=0)
    return 20 * x / x.std() + np.linspace(-50_000, 50_000, channels)


def welch_bands(x, rate_hz):
    size = segment_length(rate_hz)
    x = x[(len(x) - size) % (size // 2) :]
    hz, density = dsp.welch(x, rate_hz, nperseg=size, detrend=False, axis=0)
    edges = zip(eeg.BAND_EDGES_HZ, eeg.BAND_EDGES_HZ[1:], strict=False)
    return np.array([density[(hz >= low) & (hz < high)].sum() * hz[1] for low, high in edges])


@pytest.mark.parametrize(
    ("rate_hz", "channels"), [(125, 16), (250, 8), (200, 4), (500, 3), (128, 1)]
)
def test_band_power_equals_scipys_welch(rate_hz, channels):
    x = np.random.default_rng(1).normal(size=(20 * rate_hz, channels))
    ours = band_power(x, np.zeros(len(x), bool), float(rate_hz), eeg.BAND_EDGES_HZ)
    assert ours.sum(axis=1) == pytest.approx(welch_bands(x, rate_hz), rel=1e-9)


def test_real_eeg_agrees_with_a_scipy_pipeline(data):
    x = samples_of(read_recording(data / "eegmat" / "P00.edf").tracks[0], 20)
    sections = [
        dsp.butter(2, 1, "highpass", fs=125, output="sos"),
        dsp.butter(2, 45, fs=125, output="sos"),
        dsp.tf2sos(*dsp.iirnotch(50, 30, fs=125)),
    ]
    cleaned = dsp.sosfilt(np.vstack(sections), x - x[:25].mean(axis=0), axis=0)
    expected = welch_bands(cleaned - cleaned.mean(axis=1, keepdims=True), 125) / 16
    assert read_window("eeg", x, 125, recipe=PAPER).features[:5] == pytest.approx(
        expected, rel=1e-6
    )


@pytest.mark.parametrize(("rate_hz", "channels"), [(125, 16), (250, 8)])
@pytest.mark.parametrize(("band", "hz"), [(1, 6), (2, 10), (3, 18)])
def test_a_rhythm_lands_in_its_band_with_its_power(rate_hz, channels, band, hz):
    time_s = np.arange(20 * rate_hz)[:, None] / rate_hz
    rhythm = 20 * np.sin(2 * np.pi * (hz * time_s + np.arange(channels) / channels))
    features = read_window("eeg", 0.05 * brain(rate_hz, channels) + rhythm, rate_hz).features
    assert features[band] == pytest.approx(20**2 / 2, rel=0.05)


@pytest.mark.parametrize("mains_hz", [50, 60])
def test_strong_mains_hum_changes_nothing(mains_hz):
    x = brain()
    hum = np.sin(2 * np.pi * mains_hz * np.arange(len(x)) / 125)[:, None] * np.arange(16) * 30
    humming = read_window("eeg", x + hum, 125, mains_hz=mains_hz, recipe=PAPER)
    assert not humming.bad_channels
    clean = read_window("eeg", x, 125, mains_hz=mains_hz, recipe=PAPER)
    assert humming.features[:5] == pytest.approx(clean.features[:5], rel=0.03)


SPOIL = {
    "flat": lambda x: np.full_like(x, 1234.5),
    "railed": lambda x: x % 100 + 187_000,
    "noisy": lambda x: np.random.default_rng(3).normal(size=x.shape) * 30,
}


@pytest.mark.parametrize("fault", SPOIL)
def test_a_bad_channel_is_left_out_as_if_it_were_not_there(fault):
    x = brain()
    x[:, 5] = SPOIL[fault](x[:, 5])
    reading = read_window("eeg", x, 125, rails=RAILS)
    assert (reading.fault, reading.bad_channels) == (None, {"ch5": fault})
    without = read_window("eeg", np.delete(x, 5, axis=1), 125)
    assert reading.features[:5] == pytest.approx(without.features[:5])


@pytest.mark.parametrize("fault", SPOIL)
def test_mostly_bad_channels_make_the_signal_unusable(fault):
    x = brain()
    x[:, 4:] = SPOIL[fault](x[:, 4:])
    assert read_window("eeg", x, 125, rails=RAILS).fault == fault


def test_a_cap_that_came_off_two_seconds_ago_is_unusable():
    x = brain()
    x[-250:] = RAILS[1]
    reading = read_window("eeg", x, 125, rails=RAILS)
    assert (reading.fault, reading.features) == ("railed", None)


def test_one_loud_channel_does_not_cost_the_others():
    x = brain()
    x[:, 3] *= 4
    reading = read_window("eeg", x, 125)
    assert (reading.fault, reading.quality > 0.7) == (None, True)


def test_identical_channels_are_flat_after_the_reference():
    assert read_window("eeg", np.repeat(brain(channels=1), 8, axis=1), 125).fault == "flat"


def test_a_gap_gives_no_power_and_too_many_give_no_reading():
    x = brain()
    whole = read_window("eeg", x, 125).features[:5]
    x[1000:1200] = np.nan
    assert read_window("eeg", x, 125).features[1:5] == pytest.approx(whole[1:], rel=0.1)
    x[1200:1300] = np.nan
    assert read_window("eeg", x, 125).fault == "gaps"


def test_a_rate_too_low_for_gamma_is_refused():
    assert read_window("eeg", brain(rate_hz=64), 64).fault == "low_rate"


def named(x, sites=OPENBCI_ORDER, **options):
    reading = read_window("eeg", x, 125, sites=sites, **options)
    return dict(zip(eeg.FEATURES, reading.features, strict=True))


def test_regions_shares_and_asymmetry_follow_where_a_rhythm_is():
    x, alpha = brain(), 30 * np.sin(2 * np.pi * 10 * np.arange(2500) / 125)
    before = named(x)
    for site, sign in (("F4", 1), ("F8", -1)):  # Opposed, so that the average stays as it was.
        x[:, OPENBCI_ORDER.index(site)] += sign * alpha
    after = named(x)
    assert after["frontal_alpha"] - before["frontal_alpha"] == pytest.approx(2 * 450 / 6, rel=0.1)
    assert after["posterior_alpha"] == pytest.approx(before["posterior_alpha"], rel=0.05)
    assert abs(before["frontal_asymmetry"]) < 0.3 < 1.5 < after["frontal_asymmetry"]
    assert sum(value for name, value in after.items() if "rel_" in name) == pytest.approx(1)


def test_a_region_with_no_channel_is_unknown():
    found = named(brain(channels=4), sites=("C3", "C4", "O1", "Fp1"))
    assert [name for name, value in found.items() if np.isnan(value)] == ["frontal_asymmetry"]
    assert np.isnan(named(brain(channels=2), sites=("O1", "O2"))["frontal_alpha"])


def test_frequent_blinks_and_jaw_bursts_leave_band_power_as_it_was():
    x, time_s = 0.5 * brain(), np.arange(2500)[:, None] / 125
    clean = read_window("eeg", x, 125).features[:5]
    x[:, :2] += 250 * np.exp(-((((time_s + 1) % 3 - 1.5) / 0.07) ** 2))
    muscle = np.diff(np.random.default_rng(5).normal(size=(2501, 4)), axis=0)
    x[:, 12:] += 25 * muscle * (time_s % 10 > 8.5)
    assert (read_window("eeg", x, 125, recipe=PAPER).features[:5] / clean)[[0, 4]].min() > 1.8
    assert read_window("eeg", x, 125).features[:5] == pytest.approx(clean, rel=0.2)


@pytest.mark.parametrize("mains_hz", [50, 60])
def test_a_real_cap_with_hum_blinks_and_a_clenched_jaw_is_usable(data, mains_hz):
    x = samples_of(read_recording(data / "devices" / "gui_v4_cyton8.txt").tracks[0], 34)
    spoilt, quiet = (
        read_window("eeg", x[s * 250 :][:5000], 250, mains_hz=mains_hz) for s in (5, 14)
    )
    assert (spoilt.fault, spoilt.bad_channels, quiet.fault) == (None, {}, None)
    assert spoilt.features[[0, 1, 3, 4]] == pytest.approx(quiet.features[[0, 1, 3, 4]], rel=0.25)
