from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from edge.readers.read import read_recording
from tests.readers.files import (
    GSR,
    PPG,
    START_MS,
    TIME,
    consensys,
    refusal,
    samples,
    streams,
    write,
)

DATES = ("S1_Timestamp_FormattedUnix_CAL", "yyyy/mm/dd hh:mm:ss.000")


@pytest.fixture
def export(tmp_path):
    return lambda columns: write(tmp_path / "export.csv", consensys(columns))


def timed(times_ms):
    return {TIME: START_MS + np.array(times_ms), PPG: 1000.0 + np.arange(len(times_ms))}


def test_tab_separated_export_with_a_drifting_clock_is_at_the_crystals_rate(data):
    path = data / "devices/consensys_gsr_ppg.csv"
    values, stream = samples(path), streams(path)

    assert stream["ppg"].rate_hz == stream["eda"].rate_hz == 256
    assert stream["ppg"].rails == (0.0, 3000.0)
    assert values["eda"].shape == (19200, 1)
    assert values["eda"].mean() == pytest.approx(0.849967, abs=1e-6)
    assert [np.sum(values["ppg"] == rail) for rail in (0, 3000)] == [402, 112]


def test_export_with_dates_gives_the_range_and_ignores_filtered_twins(data):
    path = data / "devices/consensys_gsr_ppg_clean30s.csv"
    values, eda = samples(path), streams(path)["eda"]

    assert (eda.rate_hz, eda.channels) == (32768 / 251, ("eda", "range"))
    assert len(values["eda"]) == 3941
    assert_allclose(values["eda"][0], [1.9787545787545786, 2])
    assert_allclose(values["ppg"][0], 1246.153846153846)


def test_uncalibrated_ppg_becomes_millivolts(data):
    path = data / "devices/consensys_ppg_uncal.csv"
    ppg = samples(path)["ppg"]

    assert streams(path)["ppg"].rate_hz == 32768 / 65
    assert np.isfinite(ppg).sum() == 1482
    assert np.nansum(ppg) == pytest.approx(371323 * 3000 / 4095)
    assert "no GSR column" in read_recording(path).notes[0]


def test_real_clips_keep_their_rate_despite_lost_samples(data):
    paths = sorted((data / "shimmer_ecg").glob("*.csv.gz"))[::5]

    assert {streams(path)["ppg"].rate_hz for path in paths} == {32768 / 251}
    assert any(np.isnan(samples(path)["ppg"]).any() for path in paths)


@given(
    divider=st.integers(80, 640),
    lost=st.sets(st.integers(1, 1998), max_size=100),
    phase_ms=st.floats(0, 1),
)
def test_lost_rows_are_nan_in_their_places_despite_rounding(
    tmp_path_factory, divider, lost, phase_ms
):
    kept = np.setdiff1d(np.arange(2000), list(lost))
    times_ms = START_MS + np.round(phase_ms + kept * divider / 32.768)
    path = write(tmp_path_factory.mktemp("lost") / "a.csv", consensys({TIME: times_ms, PPG: kept}))
    expected = np.arange(2000.0)
    expected[list(lost)] = np.nan

    assert streams(path)["ppg"].rate_hz == 32768 / divider
    assert_array_equal(samples(path)["ppg"][:, 0], expected)


@pytest.mark.parametrize("rate_hz", [512, 1024, 2048])
def test_rates_near_the_rounding_lose_and_gain_no_rows(export, rate_hz):
    path = export(timed(np.round(np.arange(3000) * 1000 / rate_hz)))

    assert streams(path)["ppg"].rate_hz == rate_hz
    assert_array_equal(samples(path)["ppg"][:, 0], 1000 + np.arange(3000))


def test_rate_that_no_divider_gives_is_kept(export):
    assert streams(export(timed(np.arange(3000) * 10)))["ppg"].rate_hz == pytest.approx(100)


def test_row_written_twice_counts_once(export):
    assert_array_equal(
        samples(export(timed([0, 8, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80])))["ppg"][:3, 0],
        [1000, 1001, 1003],
    )


@pytest.mark.parametrize(
    "form", ["%Y/%m/%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%fZ", "%d/%m/%Y %I:%M:%S,%f %p"]
)
def test_dates_are_read_whatever_form_their_unit_claims(export, form):
    start = datetime(2024, 5, 3, 12, 59, 59)
    dates = [(start + timedelta(seconds=i / 128)).strftime(form) for i in range(300)]
    path = export({DATES: dates, PPG: np.arange(300)})

    assert streams(path)["ppg"].rate_hz == 128
    assert len(samples(path)["ppg"]) == 300


def test_impossible_date_in_a_long_file_does_not_crash_the_parser(export):
    dates = [f"2024-05-03 12:00:{i / 128:06.3f}" for i in range(2000)]
    dates[900] = "2024-05-03 12:00:99.000"

    assert "line 903" in refusal(export({DATES: dates, PPG: np.arange(2000)}))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({GSR: [2.5, 0.000222, -1, 0.03]}, [[2.5], [0], [0], [0]]),
        ({("S1_GSR_Skin_Resistance_CAL", "kOhms"): [500, -9, 0, 4.5e6]}, [[2], [0], [0], [0]]),
        (
            {("S1_GSR_UNCAL", "no_units"): [0x07D0, 0x4800, 0xC3E8, 0xC2AA]},
            [[48.019973, 0], [6.971194, 1], [0.140970, 3], [0, 3]],
        ),
        (
            {("S1_GSR_UNCAL", "no_units"): [2048, 2048], ("S1_GSR_Range_UNCAL", "-"): [1, 2]},
            [[6.971194, 1], [2.000733, 2]],
        ),
        ({GSR: [2, "", 3], ("S1_GSR_Range_CAL", "-"): [2, 2, 2]}, [[2, 2], [np.nan] * 2, [3, 2]]),
    ],
)
def test_gsr_becomes_microsiemens_and_no_contact_is_zero(export, columns, expected):
    assert_allclose(samples(export(columns))["eda"], expected, atol=1e-6)


def test_capture_log_uses_calibrated_columns_and_the_devices_own_clock(tmp_path):
    lines = [
        "Shimmer;" * 7,
        "System Timestamp;Timestamp;Timestamp;Internal ADC A13;Internal ADC A13;GSR;GSR;",
        "CAL;RAW;CAL;RAW;CAL;RAW;CAL;",
        "mSecs;No unit;mSecs;No unit;mVolts;No unit;kOhms;",
        *(f"{i // 8 * 62};{i * 256};{i * 7.8125};7;1200,5;9;400;" for i in range(50)),
    ]
    path = write(tmp_path / "log.csv", "\r\n".join(lines).replace(".", ",") + "\r\n")

    assert streams(path)["eda"].rate_hz == 128
    assert_array_equal(samples(path)["ppg"], [[1200.5]] * 50)
    assert_array_equal(samples(path)["eda"], [[2.5]] * 50)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (timed([0, 8, 16, 4]), "line 6: time goes back by 0.01"),
        (timed([0, 8, 16, 4e6]), "line 6: time jumps"),
        (timed([0, 0, 0, 0, 1000, 1000, 1000]), "too coarse"),
        (timed(np.random.default_rng(0).exponential(8, 99).cumsum()), "uneven"),
        (timed([0, 5000, 10_000]), "0.2 Hz"),
        (timed([0]), "one sample"),
        (timed([]), "no samples"),
        ({TIME: [0, "", 16], PPG: [1, 2, 3]}, "line 4 has no timestamp"),
        ({PPG: [1, "oops"]}, "line 4: S1_PPG_A13_CAL 'oops' is not a number"),
        ({PPG: [1, "inf"]}, "'inf' is not a number"),
        ({(GSR[0], "furlongs"): [1, 2]}, "'furlongs'"),
        ({("S1_Gyro_X_CAL", "deg/s"): [1, 2]}, "no GSR or PPG"),
        ({PPG: [1, 2], ("S2_PPG_A13_CAL", "mV"): [1, 2]}, "several devices (s1, s2)"),
    ],
)
def test_unusable_export_is_refused_with_its_cause(export, columns, cause):
    assert cause in refusal(export(columns))
