"""Bundle, bank, folders and clock."""

import calendar
from dataclasses import replace

import pytest

from edge.affect.bundle import load_bundle, locate
from edge.common.axes import AXES
from edge.doctor.computer import check_bundle, check_cache, check_clock, check_recording, judge_room
from edge.doctor.examination import Examination
from edge.modalities.table import MODALITIES
from tests.doctor.kit import by_check, closed_folder, config_with, host_in


def test_one_failing_check_hides_no_other(tmp_path):
    (tmp_path / "file").write_text("[")
    config = config_with(
        model={"path": str(tmp_path)},
        empathy={"bank": tmp_path / "file"},
        recording={"dir": tmp_path / "file" / "sessions"},
        mqtt={"username": "lab", "password_file": tmp_path / "gone"},
    )

    with Examination(config, host_in(tmp_path)) as examination:
        found = by_check(examination.report().checks)

    faults = {check: f.message for check, f in found.items() if f.status == "fault"}
    assert faults.keys() == {"bundle", "dialog", "disk", "broker", "devices"}
    assert "is not a bundle" in faults["bundle"]
    assert "is not a folder" in faults["disk"]
    assert "mqtt.password_file" in faults["broker"]
    assert found["cache"].status == "ok"


def test_a_bundle_is_described_by_the_axes_that_the_configured_sensors_give():
    starter = load_bundle(locate("starter"))
    forest = starter.forests["eeg", "arousal"]
    both = {(signal, axis): forest for signal in MODALITIES for axis in AXES}
    demo = replace(starter, synthetic=True, forests=both)

    status, message = check_bundle(starter, config_with(eeg={"port": "x"}))
    assert (status, message) == ("ok", "starter: arousal from eeg; no valence.")
    status, message = check_bundle(demo, config_with(shimmer={"port": "x"}))
    assert status == "warning"
    assert "valence from ppg, eda. It knows only simulated people" in message


def test_a_bundle_for_another_window_is_a_fault(tmp_path):
    config = config_with(window={"length_s": 30})

    found = by_check(Examination(config, host_in(tmp_path)).first_checks)["bundle"]

    assert found.status == "fault"
    assert "window.length_s" in found.message


def test_checking_a_recording_folder_does_not_create_it(tmp_path):
    assert "Recording is on" in check_recording(tmp_path / "a" / "b")[1]
    assert "Recording is off" in check_recording(None)[1]
    assert not list(tmp_path.iterdir())


def test_a_closed_folder_stops_recording_but_only_slows_the_start():
    with closed_folder() as folder:
        recording, cache = check_recording(folder / "sessions"), check_cache(folder)

    assert (recording[0], cache[0]) == ("fault", "warning")
    assert f"{folder} is not writable" in recording[1]


@pytest.mark.parametrize(
    ("free_mb", "status", "hours"),
    [(50, "fault", "0.5"), (450, "warning", "4.5"), (8000, "ok", "80")],
)
def test_free_space_is_given_in_hours(tmp_path, free_mb, status, hours):
    found = judge_room(tmp_path, free_mb * 10**6)

    assert found[0] == status
    assert f"about {hours} hours" in found[1]


@pytest.mark.parametrize(
    ("year", "synchronised", "status", "words"),
    [
        (2027, True, "ok", "2027-01-02 03:04 UTC, synchronised"),
        (2027, False, "warning", "Only file names and the time field depend on it"),
        (2027, None, "not checked", "does not say"),
        (1970, True, "warning", "cannot be right"),
    ],
)
def test_a_doubtful_clock_is_never_more_than_a_warning(year, synchronised, status, words):
    found = check_clock(calendar.timegm((year, 1, 2, 3, 4, 5)), synchronised, uses_tls=False)

    assert found[0] == status
    assert words in found[1]
