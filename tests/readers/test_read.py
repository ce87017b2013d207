"""What holds for every format: odd ways of saving, damage, limits and playing together."""

import gzip
import io
import os
import re
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from edge.common.errors import InputError
from edge.readers import source
from edge.readers.read import read_recording, read_together
from tests.readers.files import (
    GSR,
    PPG,
    brainflow,
    consensys,
    discontinuous,
    e4,
    gui,
    markers,
    plain,
    refusal,
    samples,
    write,
    xdf,
    xdf_stream,
)

PULSE_MV = 1200.25 + np.arange(40)
EXPORT = consensys({GSR: np.full(40, 2.5), PPG: PULSE_MV})
BVP = e4(64, PULSE_MV)
TABLE = plain({"time": np.arange(40) / 128, "eda": np.full(40, 2.5), "ppg": PULSE_MV}).replace(
    ",", "\t"
)
CYTON = {"brainflow": brainflow(np.arange(40)), "gui": gui(np.arange(40)).replace(", ", "\t")}

SAVED_AS = {
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "commas": lambda text: text.replace("\t", ","),
    "decimal commas": lambda text: text.replace("\t", ";").replace(".", ","),
    "thousands": lambda text: re.sub(r"\b1(2\d\d\.25)", r"1,\1", text),
    "quotes": lambda text: re.sub(r"[^\t\n]+", r'"\g<0>"', text),
    "spaces": lambda text: re.sub(r"[^\t\n]+", r" \g<0> ", text),
    "upper case": str.upper,
    "title": lambda text: "Anna, second visit\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\t\t\n\n"),
    "no final newline": lambda text: text.replace("\t\n", "\n").rstrip(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recording"


@pytest.mark.parametrize("text", [EXPORT, BVP, TABLE], ids=["shimmer", "e4", "plain"])
@pytest.mark.parametrize("how", SAVED_AS)
def test_file_saved_another_way_reads_the_same(path, text, how):
    write(path, SAVED_AS[how](text))

    assert_array_equal(samples(path)["ppg"][:, 0], PULSE_MV)
    assert not any("cut short" in note for note in read_recording(path).notes)


@pytest.mark.parametrize("name", CYTON)
@pytest.mark.parametrize("how", SAVED_AS)
def test_cyton_file_saved_another_way_reads_the_same(path, name, how):
    write(path, SAVED_AS[how](CYTON[name]))

    assert_array_equal(samples(path)["eeg"][:, 7], np.arange(40) + 0.5)


@pytest.mark.parametrize("name", CYTON)
@pytest.mark.parametrize("n_cut", [3, 8, 30, 70])
def test_cyton_file_cut_by_a_crash_loses_its_last_line_only(path, name, n_cut):
    write(path, CYTON[name][:-n_cut])

    assert_array_equal(samples(path)["eeg"][:, 7], np.arange(39) + 0.5)


@pytest.mark.parametrize("text", [EXPORT, TABLE, *CYTON.values()], ids=["shimmer", "plain", *CYTON])
def test_row_that_lacks_a_middle_cell_is_refused_and_not_read_shifted(path, text):
    lines = text.split("\n")
    lines[20] = re.sub(r"\t[^\t]*", "", lines[20], count=1)

    assert re.search("line 21 has .* wrong columns", refusal(write(path, "\n".join(lines))))


@pytest.mark.parametrize("text", [EXPORT, BVP], ids=["shimmer", "e4"])
@pytest.mark.parametrize("n_cut", range(2, 12))
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_last_line_cut_by_a_crash_costs_that_line_only(path, text, n_cut, pack):
    write(path, pack(text[:-n_cut].encode()))

    assert_array_equal(samples(path)["ppg"][:, 0], PULSE_MV[:-1])
    assert "last line is cut short" in read_recording(path).notes[0]


def test_zeros_left_by_a_power_cut_cost_nothing(path):
    assert len(samples(write(path, EXPORT + "\0" * 4096))["ppg"]) == 40


def test_decimal_commas_between_commas_are_refused(path):
    text = EXPORT.replace("\t", ",").replace(".", ",")

    assert "line 3 has 6 cells where line 1 has 3" in refusal(write(path, text))


def test_late_bad_value_is_raised_in_play_with_its_line(path):
    (track,) = read_recording(write(path, e4(64, np.ones(20_000)) + "oops\n1\n")).tracks

    with pytest.raises(InputError, match="line 20003: the value 'oops' is not a number"):
        list(track.chunks())


def test_track_starts_afresh_each_time(path):
    track = read_recording(write(path, EXPORT)).tracks[0]
    next(track.chunks())[:] = 0

    assert_array_equal(next(track.chunks())[:, 0], PULSE_MV)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_recording(path):
    def peak_bytes(n_rows):
        write(path, consensys({PPG: np.full(n_rows, 1200.5)}))
        tracemalloc.start()
        try:
            assert sum(map(len, read_recording(path).tracks[0].chunks())) == n_rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(150_000) < 1.2 * peak_bytes(15_000)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "Supported: EDF or BDF; XDF"),
        (bytes(range(256)), "Supported"),
        (EXPORT.encode("utf-16"), "not UTF-8"),
        (gzip.compress(EXPORT.encode())[:-20], "damaged or cut short"),
        (gzip.compress(EXPORT.encode())[:-8] + bytes(8), "damaged or cut short"),
        (b"x" * 200_000, "line 1 is longer than"),
        (b"a_CAL," * 2000, "more than 1024 columns"),
        (EXPORT.replace("1203", '"1203').encode(), "line 6 has a quotation mark"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file_is_refused_with_its_cause(path, content, cause):
    assert cause in refusal(write(path, content))


def test_path_that_is_no_file_is_refused(path):
    assert "does not exist" in refusal(path)
    assert "Supported" in refusal(path.parent)
    assert "cannot be read" in refusal(path.parent / ("x" * 300))
    os.mkfifo(path)
    assert "a pipe" in refusal(path)


def test_file_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 100)

    assert "unpacks to more than" in refusal(write(path, gzip.compress(BVP.encode())))
    assert "unpacks to more than" in refusal(write(path, e4_zip()))


def e4_zip():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("BVP.csv"), BVP, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        EXPORT.encode(),
        BVP.encode(),
        e4_zip(),
        discontinuous([0, 1, 5, 6]),
        TABLE.encode(),
        *map(str.encode, CYTON.values()),
        xdf(xdf_stream("EEG", 10, np.arange(60) / 10, [("Cz", "uV")])),
    ],
    ids=["shimmer", "e4", "zip", "edf", "plain", *CYTON, "xdf"],
)
@given(at=st.integers(0, 2000), n_removed=st.integers(0, 9), junk=st.binary(max_size=4))
def test_damage_anywhere_is_read_or_explained(tmp_path_factory, content, at, n_removed, junk):
    at %= len(content)
    damaged = content[:at] + junk + content[at + n_removed :]

    with suppress(InputError):
        path = write(tmp_path_factory.mktemp("damage") / "a", damaged)
        samples(path)
        markers(path)


def test_recordings_played_together_pool_their_tracks_and_notes(tmp_path):
    pulse = write(tmp_path / "BVP.csv", BVP[:-4])
    tracks, notes = read_together([pulse, write(tmp_path / "EDA.csv", e4(4, [1]))])

    assert [track.stream.signal for track in tracks] == ["ppg", "eda"]
    assert notes == [f"{pulse}: the last line is cut short and was left out."]


def test_one_signal_from_two_files_is_an_error_naming_both(tmp_path):
    paths = [write(tmp_path / "wrist.csv", BVP), write(tmp_path / "finger.csv", EXPORT)]

    with pytest.raises(InputError, match=r"wrist\.csv and .*finger\.csv both hold PPG"):
        read_together(paths)
