import warnings

import neurokit2 as nk
import numpy as np
import pytest

from edge.modalities.eda import features as eda
from edge.readers.read import read_recording
from tests.support import read_window, samples_of


def skin(rate_hz, responses=((4, 0.5), (12, 0.3)), level_us=5.0):
    time_s = np.arange(round(20 * rate_hz)) / rate_hz
    x = level_us * (1 - 0.0005 * time_s)
    for onset_s, size_us in responses:
        since_s = np.clip(time_s - onset_s, 0, None)
        shape = np.exp(-since_s / 2) - np.exp(-since_s / 0.7)
        x += size_us * shape / shape.max()
    return x


def named(x, rate_hz):
    return dict(zip(eda.FEATURES, read_window("eda", x, rate_hz).features, strict=True))


def neurokit(x, rate_hz):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        parts = nk.eda_phasic(nk.eda_clean(x, sampling_rate=rate_hz), sampling_rate=rate_hz)
    return parts["EDA_Phasic"].to_numpy(), parts["EDA_Tonic"].to_numpy()


def assert_parts_equal_neurokits(x, rate_hz):
    found = named(x, rate_hz)
    for name, part in zip(("phasic", "tonic"), neurokit(x, rate_hz), strict=True):
        ours = [found[f"{name}_{of}"] for of in ("mean", "std", "var")]
        assert ours == pytest.approx([part.mean(), part.std(), part.var()], rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("rate_hz", [4, 8, 32, 51.2, 128, 512])
def test_features_equal_neurokits_at_any_sample_rate(rate_hz):
    x = skin(rate_hz)
    assert_parts_equal_neurokits(x, rate_hz)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        amplitudes = nk.eda_peaks(neurokit(x, rate_hz)[0], sampling_rate=rate_hz)[1][
            "SCR_Amplitude"
        ]
    found = named(x, rate_hz)
    assert len(amplitudes) == 2
    assert found["peaks_mean"] == pytest.approx(amplitudes.mean(), rel=1e-3)
    assert found["peaks_std"] == pytest.approx(amplitudes.std(), rel=1e-2)


def test_a_real_shimmer_equals_neurokit(data):
    tracks = read_recording(data / "devices" / "consensys_gsr_ppg.csv").tracks
    track = next(track for track in tracks if track.stream.signal == "eda")
    assert_parts_equal_neurokits(samples_of(track, 20)[:, 0].copy(), 256)


def test_the_rising_slope_does_not_depend_on_the_rate():
    slow, fast = (named(skin(rate_hz), rate_hz)["peaks_pos_derivatives"] for rate_hz in (4, 128))
    assert slow == pytest.approx(fast, rel=0.05)
    assert fast == pytest.approx(0.8 / 20, rel=0.35)  # Two rises, of 0.5 and 0.3 µS, in 20 s.


def test_responses_are_counted_and_the_trend_is_numpys_line():
    x = skin(4)
    found = named(x, 4)
    assert found["response_rate"] == 6
    assert found["tonic_slope"] == pytest.approx(np.polyfit(np.arange(80) / 240, x, 1)[0])
    assert found["rising_share"] == pytest.approx(2 * 1.6 / 19, abs=0.04)


def test_quiet_skin_has_no_responses_and_is_usable():
    x = skin(128, responses=()) + np.random.default_rng(0).normal(0, 0.002, 2560)
    assert read_window("eda", x, 128).fault is None
    assert named(x, 128)["peaks_mean"] == 0


def test_a_change_of_the_amplifiers_range_is_no_response():
    x = np.column_stack([skin(128, responses=()), np.ones(2560)])
    x[1000:] += [0.3, -1]
    assert named(x, 128)["phasic_std"] < 0.01
    assert named(x[:, 0], 128)["phasic_std"] > 0.05


def test_a_level_under_the_rated_span_is_a_warning_only():
    reading = read_window("eda", skin(4, ((5, 0.02),), level_us=0.1), 4)
    assert (reading.fault, reading.caution) == (None, "below_rated_span")
    assert read_window("eda", skin(4), 4).caution is None


@pytest.mark.parametrize(
    ("fault", "spoil"),
    [
        ("no_contact", lambda x: x * 0),
        ("no_contact", lambda x: np.append(x[:-128], np.zeros(128))),
        ("railed", lambda x: x * 0 + 124.4),
        ("flat", lambda x: x * 0 + 5),
        ("noisy", lambda x: x + np.random.default_rng(0).normal(size=len(x))),
    ],
)
def test_a_bad_signal_is_refused_with_its_reason(fault, spoil):
    assert read_window("eda", spoil(skin(128)), 128).fault == fault


def test_a_brief_loss_of_contact_is_no_response():
    x = skin(128, responses=())
    x[1000:1050] = 0
    assert named(x, 128)["peaks_mean"] == 0
