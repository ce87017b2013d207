import gzip
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import skew

from edge.readers.read import read_recording
from tests.readers.files import e4, markers, refusal, samples, streams, write

BVP, EDA = e4(64, [-1.5, 2.25]), e4(4, [0.622764, 0.759875])


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_folder_gives_pulse_and_skin_conductance(data):
    path = data / "devices/e4"
    values = samples(path)

    assert {signal: s.rate_hz for signal, s in streams(path).items()} == {"ppg": 64, "eda": 4}
    assert (len(values["ppg"]), values["ppg"][-1, 0]) == (19200, 77.22)
    assert len(values["eda"]) == 1200
    assert_allclose(values["eda"][[0, 1, 2, -1], 0], [0, 0.622764, 0.759875, 0.24886])


def test_real_zip_begins_as_the_files_cut_from_it(data):
    whole = samples(data / "stress_predict/S02.zip")

    for signal, start in samples(data / "devices/e4").items():
        assert_allclose(whole[signal][: len(start)], start)


@pytest.mark.parametrize("person", ["S03", "S07", "S32"])
def test_steep_edge_of_the_pulse_rises(data, person):
    ppg = samples(data / f"stress_predict/{person}.zip")["ppg"][640 : 640 * 300]

    assert np.median(skew(np.diff(ppg.reshape(-1, 640)), axis=1)) > 0.2


def test_zip_may_have_a_sub_folder_and_litter(tmp_path):
    members = {
        "__MACOSX/s/._BVP.csv": b"\0\5\26\7\xff",
        "s/bvp.CSV": BVP,
        "s/EDA.csv.gz": gzip.compress(EDA.encode()),
        "s/TEMP.csv": e4(4, [31.5]),
    }
    values = samples(zipped(tmp_path / "session", members))

    assert_allclose(values["ppg"][:, 0], [-1.5, 2.25])
    assert_allclose(values["eda"][:, 0], [0.622764, 0.759875])


@pytest.mark.parametrize(("text", "signal"), [(BVP, "ppg"), (EDA, "eda")])
def test_renamed_file_is_known_by_its_content(tmp_path, text, signal):
    assert list(streams(write(tmp_path / "anna.txt", text))) == [signal]


def test_decimal_commas_are_not_taken_for_separators(tmp_path):
    path = write(tmp_path / "BVP.csv", BVP.replace(".", ","))

    assert_allclose(samples(path)["ppg"][:, 0], [-1.5, 2.25])


def test_later_file_starts_later(tmp_path):
    write(tmp_path / "BVP.csv", e4(64, [1], start_s=1_644_227_577))
    write(tmp_path / "EDA.csv", EDA)

    assert [track.start_s for track in read_recording(tmp_path).tracks] == [3, 0]


def test_temperature_does_not_pass_for_skin_conductance(tmp_path):
    assert "other than pulse" in refusal(write(tmp_path / "a.csv", e4(4, [31.55, 31.57])))


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"a/BVP.csv": BVP, "b/BVP.csv": BVP}, "a/BVP.csv, b/BVP.csv"),
        ({"BVP.csv": BVP, "EDA.csv": e4(4, [1], start_s=1_700_000_000)}, "same session"),
        ({"BVP.csv": "1.5\n2.5\n"}, "start time and a rate"),
        ({"BVP.csv": ""}, "is empty"),
        ({"BVP.csv": "1644227574\n"}, "ends after its start time"),
        ({"BVP.csv": "1644227574\nfast\n1\n"}, "line 2: the rate 'fast'"),
        ({"BVP.csv": e4(64, [])}, "no samples"),
        ({"BVP.csv": e4(0, [1])}, "0 Hz"),
        ({"notes.txt": "hello"}, "Supported"),
    ],
)
def test_unusable_zip_is_refused_with_its_cause(tmp_path, members, cause):
    assert cause in refusal(zipped(tmp_path / "session.zip", members))


def test_zip_cut_short_is_called_damaged(tmp_path):
    path = zipped(tmp_path / "session.zip", {"BVP.csv": BVP})

    assert "damaged or cut short" in refusal(write(path, path.read_bytes()[:-30]))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [("", []), ("1644227576.25\r\n1644227580\r\n", [(2.25, "tag"), (6, "tag")])],
)
def test_button_presses_are_markers(tmp_path, tags, expected):
    write(tmp_path / "EDA.csv", e4(4, [1, 2]))
    write(tmp_path / "tags.csv", tags)

    assert markers(tmp_path) == expected
    assert read_recording(tmp_path).started_at == 1_644_227_574
