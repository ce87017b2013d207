import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal as dsp

from edge.dsp.filters import design, forwards, zero_phase
from edge.dsp.stats import mean_and_variance, quantile


def as_scipy(sections):
    return np.insert(sections, 3, 1.0, axis=1)


@pytest.mark.parametrize("rate_hz", [125.0, 130.55, 250.0, 1000.0])
def test_designs_have_scipys_response(rate_hz):
    ours = design(rate_hz, high_pass_hz=1.0, low_pass_hz=45.0, low_pass_order=4, notches_hz=(60.0,))
    theirs = np.vstack(
        [
            dsp.butter(2, 1, "highpass", fs=rate_hz, output="sos"),
            dsp.butter(4, 45, fs=rate_hz, output="sos"),
            dsp.tf2sos(*dsp.iirnotch(60, 30, fs=rate_hz)),
        ]
    )
    assert np.allclose(dsp.sosfreqz(as_scipy(ours))[1], dsp.sosfreqz(theirs)[1], atol=1e-9)


def test_an_edge_above_nyquist_is_left_out():
    sections = design(4.0, low_pass_hz=3.0, notches_hz=(50.0,))
    assert len(sections) == 0
    assert zero_phase(sections, np.arange(9.0)).tolist() == list(range(9))


@given(st.integers(0, 999), st.floats(50, 512), st.integers(40, 3000))
def test_zero_phase_equals_sosfiltfilt(seed, rate_hz, length):
    x = 1500 + np.random.default_rng(seed).normal(size=length).cumsum()
    sections = design(rate_hz, high_pass_hz=0.5, low_pass_hz=4.0)
    assert np.allclose(zero_phase(sections, x), dsp.sosfiltfilt(as_scipy(sections), x), atol=1e-6)


@given(st.integers(0, 999), st.integers(1, 17))
def test_forwards_equals_sosfilt_without_the_offset(seed, channels):
    x = 50_000 + np.random.default_rng(seed).normal(size=(500, channels))
    sections = design(125.0, high_pass_hz=1.0, low_pass_hz=45.0, notches_hz=(50.0,))
    expected = dsp.sosfilt(as_scipy(sections), x - x[:25].mean(axis=0), axis=0)
    assert np.allclose(forwards(sections, x, 25), expected, atol=1e-8)


@given(st.lists(st.floats(-1e3, 1e3), min_size=2, max_size=60), st.floats(0, 1))
def test_statistics_equal_numpys(values, share):
    values = np.array(values)
    assert quantile(values, share) == pytest.approx(np.quantile(values, share), abs=1e-9)
    assert mean_and_variance(values, 1) == pytest.approx(
        (values.mean(), values.var(ddof=1)), abs=1e-6
    )
