"""Any number of EEG channels is measured whole."""

import numpy as np
import pytest
from scipy import signal as dsp

from edge.affect.recipe import RECIPES
from edge.dsp.spectrum import band_power
from edge.modalities.eeg import features as eeg
from tests.support import read_window

RATE_HZ = 128
ROWS = 20 * RATE_HZ
counts = pytest.mark.parametrize("count", [1, 2, 3, 7, 8, 9, 15, 17, 33])


def brain(count):
    """Reddish noise, with each channel at its own size and offset."""
    white = np.random.default_rng(count).normal(size=(ROWS, count))
    red = dsp.lfilter([1], [1, -0.9], white, axis=0)
    return np.ascontiguousarray(red * np.linspace(3, 4, count) + 100 * np.arange(count))


def welch_bands(x):
    hz, density = dsp.welch(x, RATE_HZ, nperseg=256, detrend=False, axis=0)
    edges = zip(eeg.BAND_EDGES_HZ, eeg.BAND_EDGES_HZ[1:], strict=False)
    return np.array([density[(hz >= a) & (hz < b)].sum(axis=0) * hz[1] for a, b in edges])


def scipy_clean(x):
    sections = [
        dsp.butter(2, 1, "highpass", fs=RATE_HZ, output="sos"),
        dsp.butter(2, 45, "lowpass", fs=RATE_HZ, output="sos"),
        dsp.tf2sos(*dsp.iirnotch(50, 30, fs=RATE_HZ)),
    ]
    return dsp.sosfilt(np.vstack(sections), x - x[: round(0.2 * RATE_HZ)].mean(axis=0), axis=0)


@counts
def test_each_channel_is_filtered_as_by_scipy(count):
    x = brain(count)
    np.testing.assert_allclose(eeg.clean(x, RATE_HZ, 50), scipy_clean(x), atol=1e-9)


@counts
def test_each_channel_has_scipys_band_power(count):
    x = scipy_clean(brain(count)).copy(order="C")
    found = band_power(x, np.zeros(ROWS, bool), RATE_HZ, eeg.BAND_EDGES_HZ)
    np.testing.assert_allclose(found, welch_bands(x), rtol=1e-9)


@counts
def test_the_reference_and_the_means_are_over_real_channels_only(count):
    x = brain(count)
    cleaned = scipy_clean(x)
    cleaned -= cleaned.mean(axis=1, keepdims=True) * (count > 1)
    reading = read_window("eeg", x, RATE_HZ, recipe=RECIPES["paper"])
    assert (reading.fault, reading.bad_channels, reading.quality) == (None, {}, 1)
    np.testing.assert_allclose(reading.features[:5], welch_bands(cleaned).mean(axis=1), rtol=1e-9)


@pytest.mark.parametrize("count", [3, 8, 9, 17])
def test_a_dead_last_channel_is_as_good_as_none(count):
    x = brain(count)
    x[:, -1] = 5.0
    reading = read_window("eeg", x, RATE_HZ)
    assert reading.bad_channels == {f"ch{count - 1}": "flat"}
    np.testing.assert_allclose(reading.features, read_window("eeg", x[:, :-1], RATE_HZ).features)


@pytest.mark.parametrize("count", [3, 9, 17])
def test_a_jolt_in_the_last_channel_is_masked(count):
    x = brain(count)
    calm = read_window("eeg", x, RATE_HZ)
    x[1000:1032, -1] += 300 * np.hanning(32)
    jolted = read_window("eeg", x, RATE_HZ)
    assert jolted.quality < calm.quality == 1
    np.testing.assert_allclose(jolted.features[:5], calm.features[:5], rtol=0.15)
