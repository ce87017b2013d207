import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from edge.common.errors import InputError
from edge.readers.options import Options, parse_columns
from edge.readers.read import read_recording
from tests.readers.files import markers, plain, samples, streams, write

TIMES_S = np.arange(200) / 128
TWOS = np.full(200, 2.0)


@pytest.fixture
def read(tmp_path):
    def read(columns, mapping=None):
        path = write(
            tmp_path / "table.csv", columns if isinstance(columns, str) else plain(columns)
        )
        return path, Options(columns=parse_columns(mapping, "--columns") if mapping else None)

    return read


def test_obvious_headers_need_no_map(read):
    table = read({"time_s": TIMES_S, "EDA": TWOS, "ppg": TWOS, "fp1": TWOS, "T3": TWOS, "x": TWOS})

    assert {signal: (s.rate_hz, s.channels) for signal, s in streams(*table).items()} == {
        "eeg": (128, ("Fp1", "T7")),
        "ppg": (128, ("ppg",)),
        "eda": (128, ("eda",)),
    }


@pytest.mark.parametrize(
    ("columns", "mapping"),
    [
        (
            {"t": TIMES_S * 1000, "skin": TWOS * 250, "a": TWOS / 1000},
            "time=t:ms,eda=skin:kOhm,Fp1=a:mV",
        ),
        ({"Time (ms)": TIMES_S * 1000, "GSR [kΩ]": TWOS * 250, "Fp1_V": TWOS / 1e6}, None),
        ({"timestamp": 1.7e12 + TIMES_S * 1000, "eda_uS": TWOS, "ch1": TWOS}, None),
        (
            {"time": ["ms", *TIMES_S * 1000], "eda": ["nS", *TWOS * 1000], "Fp1": ["uV", *TWOS]},
            None,
        ),
        ({"eda": TWOS, "Fp1": TWOS, "eda_tonic": TWOS * 9}, "rate=128"),
        ({"Skin (kOhm)": TWOS * 250, "eda": TWOS * 9, "Fp1": TWOS}, "rate=128; eda=skin"),
        ("7\t2\t2\n" * 200, "rate=128,eda=#2,Fp1=#3"),
    ],
)
def test_units_come_from_the_map_or_the_header(read, columns, mapping):
    table = read(columns, mapping)

    assert [stream.rate_hz for stream in streams(*table).values()] == pytest.approx([128] * 2, 1e-5)
    assert_allclose(np.hstack(list(samples(*table).values())), np.full((200, 2), 2))


def test_skipped_times_and_empty_cells_are_lost_samples(read):
    eda = ["" if n == 7 else 2 for n in range(190)]
    values = samples(*read({"time": np.delete(TIMES_S, range(50, 60)), "eda": eda}))["eda"]

    assert np.flatnonzero(np.isnan(values)).tolist() == [7, *range(50, 60)]


def test_an_early_lost_sample_beside_a_unix_time_is_not_the_start_of_an_e4_file(read):
    eda = ["" if n == 7 else 2 for n in range(200)]
    values = samples(*read({"time": 1.7e9 + TIMES_S, "eda": eda}))["eda"]

    assert np.flatnonzero(np.isnan(values)).tolist() == [7]


def test_signal_that_fills_fewer_rows_has_its_own_rate(read):
    eda = [2 if n % 32 == 16 else "" for n in range(200)]
    path, _ = read({"time": TIMES_S, "ppg": TWOS, "eda": eda, "Cz": [""] * 200})
    ppg, eda = read_recording(path).tracks

    assert (ppg.stream.rate_hz, eda.stream.rate_hz, eda.start_s) == (128, 4, 0.125)
    assert "left out EEG" in read_recording(path).notes[0]


def test_times_of_arrival_need_a_rate_and_then_show_only_real_gaps(read):
    slots = np.r_[:1000, 1500:2500]
    columns = {"time": 1.7e9 + np.ceil((slots + 1) / 50) / 2, "eda": slots + 1.0}

    with pytest.raises(InputError, match="rate=128"):
        samples(*read(columns))
    assert_array_equal(samples(*read(columns, "rate=100"))["eda"][slots, 0], slots + 1)


@pytest.mark.parametrize("mapping", [None, "rate=128"])
def test_marker_column_gives_a_marker_at_each_change(read, mapping):
    labels = [""] * 64 + ["film"] * 64 + ["rest"] + [""] * 71

    assert markers(*read({"time": TIMES_S, "eda": TWOS, "Event": labels}, mapping)) == [
        (0.5, "film"),
        (1, "rest"),
    ]


@pytest.mark.parametrize("date", ["", "31/05/2024 ", None])
def test_dates_may_cross_midnight(read, date):
    times = [f"{'2024-05-31 ' if date is None else date}23:59:59.{n}" for n in range(10)]
    times += [f"{'2024-06-01 ' if date is None else date}00:00:00.{n}" for n in range(10)]

    assert samples(*read({"time": times, "eda": TWOS[:20]}))["eda"].sum() == 40


@pytest.mark.parametrize(
    ("columns", "mapping", "cause"),
    [
        ({"eda": TWOS}, None, "no time column"),
        ({"time": np.arange(200), "eda": TWOS}, None, "unit of 'time' is not clear"),
        ({"time": TIMES_S, "eda": TWOS}, "rate=256", "give about 128 Hz"),
        ({"time": TIMES_S, "eda": TWOS, "gsr": TWOS}, None, "could both be eda"),
        ({"time": TIMES_S, "eda (raw)": TWOS}, None, "unknown unit 'raw'"),
        ({"t": TIMES_S, "a": TWOS}, "time=t,eda=b", "no column 'b'"),
        ({"t": TIMES_S, "a": TWOS}, "time=t", "no column of EEG, PPG or EDA"),
        ({"t": TIMES_S, "a": TWOS}, "eda=b", "mapped columns"),
        ({"t": TIMES_S, "a": TWOS}, None, "--columns"),
    ],
)
def test_unclear_table_is_refused_with_its_cause(read, columns, mapping, cause):
    with pytest.raises(InputError, match=cause):
        samples(*read(columns, mapping))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("eda", "is not ROLE=COLUMN"),
        ("heart=a", "is not ROLE=COLUMN"),
        ("eda=a,EDA=b", "given twice"),
        ("eda=a:mV", "not a unit for eda"),
        ("rate=fast", "not a number"),
        ("rate=nan", "outside 1 to"),
    ],
)
def test_bad_map_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_columns(text, "--columns")
