import numpy as np
import pytest
from numpy.testing import assert_array_equal

from edge.common.errors import InputError
from edge.readers.options import Options, parse_columns
from edge.readers.read import read_recording
from tests.readers.files import markers, samples, write

MIDDLE = range(2000, 3000)


def lines(row, empty, lost, count=6000):
    return [empty if n in lost else row.format(n + 0.5) for n in range(count)]


def check(values, lost, count=6000):
    expected = np.arange(count) + 0.5
    expected[list(lost)] = np.nan
    assert_array_equal(values[:, 0], expected)


@pytest.fixture
def table(tmp_path):
    def table(rows, mapping="rate=100", end="\n"):
        path = write(tmp_path / "table.csv", end.join([*rows, ""]))
        return path, Options(columns=parse_columns(mapping, "--columns"))

    return table


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n"])
@pytest.mark.parametrize("lost", [MIDDLE, range(1000), [7], range(10, 5000, 3)], ids=str)
@pytest.mark.parametrize(
    ("header", "row", "empty"),
    [
        ("ppg", "{}", '""'),
        ("ppg", "{}", ""),
        ("ppg", "{}", "NaN"),
        ("ppg,eda,x", "{},2,3", ",,"),
        ("ppg;eda", "{};2", '"";""'),
        ("ppg\teda", "{}\t2", "\t"),
    ],
)
def test_empty_rows_keep_their_time(table, header, row, empty, lost, end):
    check(samples(*table([header, *lines(row, empty, lost)], end=end))["ppg"], lost)


@pytest.mark.parametrize("empty", ['""', "NaN"])
@pytest.mark.parametrize(("top", "mapping"), [(["ppg"], "rate=100"), ([], "rate=100,ppg=#1")])
def test_a_written_empty_cell_is_lost_at_either_end_too(table, empty, top, mapping):
    lost = [0, 1, 5998, 5999]
    rows = ["Pilot", "", *top, *lines("{}", empty, lost), ""]
    check(samples(*table(rows, mapping))["ppg"], lost)


def test_a_run_longer_than_a_batch_keeps_its_time(table):
    lost = range(50, 150_000)
    check(samples(*table(["ppg", *lines("{}", "", lost, 150_100)]))["ppg"], lost, 150_100)


@pytest.mark.parametrize(
    "rows",
    [
        ["Pilot", "", "ppg", "", *lines("{}", "", ()), *[""] * 50],
        ["Pilot,", ",", "ppg,eda", ",", *lines("{},2", "", ()), *[","] * 50],
        ["ppg,eda", *(row + "\n" * (n % 7 == 0) for n, row in enumerate(lines("{},2", "", ())))],
    ],
)
def test_spacing_takes_no_time_and_needs_no_note(table, rows):
    check(samples(*table(rows))["ppg"], ())
    assert not [note for note in read_recording(*table(rows)).notes if "empty" in note]


def test_a_note_says_how_empty_lines_were_read(table):
    (note,) = read_recording(*table(["ppg", *lines("{}", "", MIDDLE)])).notes
    assert "lost samples, 1000 in all, the first at line 2002" in note
    (note,) = read_recording(*table(["ppg", *lines("{}", "", ())], end="\n\n")).notes
    assert "read as spacing" in note


def test_a_marker_keeps_its_time_after_empty_rows(table):
    rows = lines("{},", ",", MIDDLE)
    rows[4000] += "film"
    assert markers(*table(["ppg,marker", *rows])) == [(40, "film")]


@pytest.mark.parametrize("empty", ['""', ""])
def test_an_e4_file_keeps_the_time_of_empty_rows(tmp_path, empty):
    text = "\n".join(["1644227574.0", "64.0", *lines("{}", empty, MIDDLE), "", ""])
    check(samples(write(tmp_path / "BVP.csv", text))["ppg"], MIDDLE)


@pytest.mark.parametrize("lost", [range(2010, 2020), MIDDLE], ids=str)
def test_empty_rows_count_once_beside_times_of_arrival(table, lost):
    rows = [
        "," if n in lost else f"{1.7e9 + np.ceil((n + 1) / 50) / 2},{n + 0.5}" for n in range(6000)
    ]
    check(samples(*table(["time,ppg", *rows]))["ppg"], lost)


def test_a_ganglions_empty_rows_keep_their_time(tmp_path):
    top = ["%OpenBCI Raw EEG Data", "%Number of channels = 4", "%Sample Rate = 200 Hz"]
    text = "\n".join([*top, *lines("1,{},2,3,4,0", ",,,,,", MIDDLE), ""])
    check(samples(write(tmp_path / "raw.txt", text))["eeg"], MIDDLE)


@pytest.mark.parametrize("cell", ["inf", "#DIV/0!", "error", "12.5 approx", "\uff11\uff0e\uff15"])
def test_a_first_value_that_went_wrong_is_not_passed_over_as_a_unit(table, cell):
    with pytest.raises(InputError, match=r"line 2: .* is not a number"):
        samples(*table(["ppg", cell, "1", "2"]))


@pytest.mark.parametrize(
    ("rows", "mapping"),
    [
        (["ppg,x", "error,error", "1,1"], "rate=100"),
        (["Pilot", "\uff11\uff0e\uff15", "1"], "rate=100,ppg=#1"),
    ],
)
def test_nor_is_it_passed_over_beside_another_or_with_no_header(table, rows, mapping):
    with pytest.raises(InputError, match=r"line 2: .* is not a number"):
        samples(*table(rows, mapping))


@pytest.mark.parametrize("unit", ["mV", "a.u.", "Counts", "[lux]", "-"])
def test_a_lone_column_may_have_its_unit_below_it(table, unit):
    check(samples(*table(["ppg", unit, *lines("{}", "", (), 9)]))["ppg"], (), 9)


def test_over_an_hour_of_empty_rows_is_refused(table):
    with pytest.raises(InputError, match=r"line 5: time jumps by 5000 s"):
        samples(*table(["eda", "1", "2", "3", *[""] * 20_000, "4"], "rate=4"))
