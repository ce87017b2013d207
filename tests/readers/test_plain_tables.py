import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from edge.common.errors import InputError
from edge.readers.options import Options, parse_columns
from edge.readers.read import read_recording, read_together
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


def test_decimal_commas_beside_times_with_a_point_are_not_thousands(read):
    table = read("time;Cz\n0.000;0,488\n0.004;-1,500\n0.008;2,250\n")

    assert samples(*table)["eeg"][:, 0].tolist() == [0.488, -1.5, 2.25]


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


def stamped_by_the_chunk(slots, late_s, rate_hz=256):
    """As a headset's recorder writes them: Unix times in whole ms, and twelve rows at a time."""
    times_s = 1.7e9 + slots / rate_hz + late_s[slots // 12]
    return {"timestamps": [f"{time_s:.3f}" for time_s in times_s], "TP9": slots + 1}


CHUNKS = np.arange(900)
LATENESS_S = {
    "by turns": 0.016 * (CHUNKS % 2),
    "at random": np.random.default_rng(0).uniform(0, 0.016, 900),
    "never going back": 0.003 * (CHUNKS % 2),
    "once": -0.016 * (CHUNKS > 9),
    "once, after the first rows": -0.016 * (CHUNKS > 890),
    "ever earlier": -0.016 * CHUNKS,
}


@pytest.mark.parametrize("lateness", LATENESS_S)
def test_times_that_step_back_between_chunks_give_every_row_at_its_rate(read, lateness):
    slots = np.arange(10_800 if "after" in lateness else 2400)
    table = read(stamped_by_the_chunk(slots, LATENESS_S[lateness]))

    assert streams(*table)["eeg"].rate_hz == pytest.approx(256, abs=0.01)
    assert_array_equal(samples(*table)["eeg"][:, 0], slots + 1)


def test_a_lost_chunk_is_found_among_such_times_and_a_marker_stays_on_its_row(read):
    slots = np.r_[:1200, 1212:2400]
    columns = stamped_by_the_chunk(slots, LATENESS_S["by turns"])
    table = read(columns | {"Marker0": 3 * (slots == 1792)})

    assert np.flatnonzero(np.isnan(samples(*table)["eeg"])).tolist() == [*range(1200, 1212)]
    assert markers(*table) == [(7, "3")]
    assert "step back" in "".join(read_recording(*table).notes)


def test_such_times_give_the_true_rate_of_a_crystal_that_is_off(read):
    slots = np.arange(10_800)
    table = read(stamped_by_the_chunk(slots, LATENESS_S["by turns"] + 2e-4 * CHUNKS))

    assert streams(*table)["eeg"].rate_hz == pytest.approx(12 / (12 / 256 + 2e-4), abs=0.15)


def test_time_that_goes_far_back_is_refused(read):
    with pytest.raises(InputError, match="line 202: time goes back"):
        samples(*read({"time": np.tile(TIMES_S, 2), "eda": np.ones(400)}))


@pytest.mark.parametrize("name", ["Marker0", "marker_2", "Event Marker", "Trigger code", "STI 014"])
def test_marker_columns_are_known_by_their_usual_names_and_others_are_noted(read, name):
    table = read({"time": TIMES_S, "eda_uS": TWOS, name: 5 * (TIMES_S == 1), "cue": TWOS})

    assert markers(*table) == [(1, "5")]
    (note,) = read_recording(*table).notes
    assert "left out the columns 'cue'." in note


def together(tmp_path, mapping, *tables):
    paths = [write(tmp_path / f"{n}.csv", plain(table)) for n, table in enumerate(tables)]
    tracks, _ = read_together(paths, [Options(columns=parse_columns(mapping, ""))] * len(paths))
    return {its.stream.signal: (its.stream.rate_hz, next(its.chunks())[0, 0]) for its in tracks}


def test_tables_given_together_each_give_the_mapped_columns_that_they_have(tmp_path):
    pulse, skin = {"t": TIMES_S, "PG": TWOS * 3}, {"t": TIMES_S * 4, "EA": TWOS}
    both = {"ppg": (128, 6), "eda": (32, 2)}
    assert together(tmp_path, "ppg=PG,eda=EA", pulse, skin) == both

    pulse, eeg = {"clock": TIMES_S * 1000, "PG": TWOS * 3}, {"time": TIMES_S, "Cz": TWOS}
    mapping = "time=clock:ms,ppg=PG,eda=EA"
    assert together(tmp_path, mapping, pulse, skin, eeg) == both | {"eeg": (128, 2)}
    with pytest.raises(InputError, match=r"no column 'Q' in .*0\.csv or .*1\.csv"):
        together(tmp_path, mapping + ",Cz=Q", pulse, skin)
