import gzip

import edfio
import mne
import numpy as np
import pyedflib
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from edge.readers.read import read_recording
from tests.readers.files import (
    PATIENT,
    discontinuous,
    edf,
    markers,
    refusal,
    samples,
    signal,
    streams,
    write,
)


def by_pyedflib(path):
    with pyedflib.EdfReader(str(path)) as reader:
        return np.column_stack([reader.readSignal(i) for i in range(reader.signals_in_file)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.edf"


@pytest.mark.parametrize("name", ["eegmat/P00.edf", "devices/subsecond.edf"])
def test_real_files_read_as_pyedflib_reads_them(data, name):
    assert_allclose(samples(data / name)["eeg"], by_pyedflib(data / name), atol=1e-9)


def test_old_site_names_become_new_and_a_chosen_range_is_no_rail(data):
    eeg = streams(data / "eegmat/P00.edf")["eeg"]

    assert (eeg.rate_hz, eeg.rails) == (125, None)
    assert " ".join(eeg.channels) == "Fp1 Fp2 F7 F3 F4 F8 T7 C3 C4 T8 P7 P3 P4 P8 O1 O2"


def test_real_bdf_is_read_at_a_fractional_rate_once_a_signal_has_a_site(data, path):
    original = data / "devices/generator.bdf"
    write(path, original.read_bytes().replace(b"pink noise", b"EEG Cz    "))

    assert "'sine 2.5Hz'" in refusal(original)
    assert streams(path)["eeg"].rate_hz == 487.5
    with pyedflib.EdfReader(str(original)) as reader:
        assert_allclose(samples(path)["eeg"][:, 0], reader.readSignal(3), atol=1e-9)


@pytest.mark.parametrize("kind", [edfio.EdfSignal, edfio.BdfSignal])
def test_long_gzipped_file_comes_in_chunks_that_join_up(path, kind):
    content = edf(signal("Cz", rate_hz=2000, seconds=600, kind=kind))
    packed = write(path.with_suffix(".gz"), gzip.compress(content, 1))

    assert len(list(read_recording(packed).tracks[0].chunks())) > 1
    assert_allclose(samples(packed)["eeg"], by_pyedflib(write(path, content)))


@pytest.mark.parametrize(
    ("labels", "sites"),
    [
        (["EEG FP1-REF", "Fp2.", "t3..", "EEG_O1", "C3-A2"], ("Fp1", "Fp2", "T7", "O1", "C3")),
        (["F3-Cz", "F4-Cz"], ("F3", "F4")),
        (["Fp1-F7", "F7-T3", "Cz"], ("Cz",)),
        (["EOG Fp1", "ECG", "T3", "T7"], ("T7",)),
    ],
)
def test_eeg_is_found_by_site_and_the_rest_is_noted(path, labels, sites):
    recording = read_recording(write(path, edf(*map(signal, labels))))

    assert recording.tracks[0].stream.channels == sites
    assert bool(recording.notes) == (len(sites) < len(labels))


def test_biosemi_wire_numbers_are_not_sites(path):
    assert "no signal" in refusal(write(path, edf(*(signal(f"C{i}") for i in range(1, 33)))))


@pytest.mark.parametrize(
    ("label", "unit", "name", "first"),
    [
        ("Cz", b"mV", "eeg", 1e3),
        ("Cz", b"V", "eeg", 1e6),
        ("Cz", b"\xb5V", "eeg", 1),
        ("Cz", "µV".encode(), "eeg", 1),
        ("Pleth", b"", "ppg", 1),
        ("BVP", b"a.u.", "ppg", 1),
        ("EDA", b"uS", "eda", 1),
        ("GSR1", b"nS", "eda", 1e-3),
        ("GSR", b"kOhm", "eda", 1e3),
    ],
)
def test_units_are_converted(path, label, unit, name, first):
    write(path, edf(signal(label, "########")).replace(b"########", unit.ljust(8)))

    assert samples(path)[name][0, 0] == pytest.approx(first)


def test_each_signal_keeps_its_rate_and_odd_channels_are_left_out(path):
    signals = [signal("Pz", rate_hz=50), signal("C3"), signal("C4"), signal("Oz", "")]
    recording = read_recording(write(path, edf(*signals, signal("EDA", "uS", 4))))

    assert [(t.stream.channels, t.stream.rate_hz) for t in recording.tracks] == [
        (("C3", "C4"), 100),
        (("eda",), 4),
    ]
    assert "'Pz' (not at the rate" in recording.notes[0]
    assert "'Oz' (unknown unit" in recording.notes[1]


def test_only_a_cytons_range_counts_as_rails(path):
    rails = (-187_500, 187_500)

    assert streams(write(path, edf(signal("Cz"))))["eeg"].rails is None
    assert streams(write(path, edf(signal("Cz", physical_range=rails))))["eeg"].rails == rails


@pytest.mark.parametrize("kind", [edfio.EdfSignal, edfio.BdfSignal])
def test_pause_in_a_discontinuous_file_becomes_lost_samples(path, kind):
    eeg = samples(write(path, discontinuous([0, 1, 5, 6], kind)))["eeg"][:, 0]

    assert_array_equal(np.flatnonzero(np.isnan(eeg)), np.arange(200, 500))
    assert_allclose(eeg[np.isfinite(eeg)], np.linspace(1, 2, 400), atol=1e-4)


def test_crash_costs_only_the_last_record(path):
    content = bytearray(edf(signal("Cz"))[:-10])
    content[236:244] = b"-1      "
    write(path, content)

    assert len(samples(path)["eeg"]) == 300
    assert "cut short" in read_recording(path).notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (edf(signal("Cz"))[:100], "header"),
        (edf(signal("Cz"))[:600], "header"),
        (edf(signal("Cz"))[:1000], "cut short after 1 s"),
        (edf(signal("Cz", rate_hz=30_000, seconds=1)), "30000 Hz"),
        (edf(signal("Cz")).replace(b"-32768", b"32767 "), "no valid physical and digital range"),
        (discontinuous([0, 1, 2, 1]), "record 4: time goes back by 2 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file_is_refused_without_naming_the_patient(path, content, cause):
    message = refusal(write(path, content))

    assert cause in message
    assert PATIENT not in message


def test_annotations_are_markers_where_pyedflib_finds_them(data):
    path = data / "devices/subsecond.edf"
    with pyedflib.EdfReader(str(path)) as file:
        onsets_s, _, texts = file.readAnnotations()
    found = read_recording(path).markers

    assert [marker.label for marker in found] == list(texts)
    assert [marker.time_s for marker in found] == pytest.approx(onsets_s, abs=1e-6)


def test_biosemi_status_channel_gives_its_trigger_codes(tmp_path):
    codes = np.zeros(400, np.int32) + 0x100000
    codes[150:160] += 12
    status = edfio.BdfSignal.from_digital(codes, 100, label="Status")
    path = write(tmp_path / "a", edf(signal("Cz", kind=edfio.BdfSignal), status))

    assert [(marker.time_s, marker.label) for marker in read_recording(path).markers] == [
        (1.5, "12")
    ]


@pytest.mark.parametrize("kind", [edfio.EdfSignal, edfio.BdfSignal])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"-500    ", b"-500,0  "),
        (b"500.5   ", b"500,5   "),
        (b"-500    ", b"-500\0\0\0\0"),
        (b"-2048   ", b"-2048,0 "),
        (b"-2048   ", b"-2048.00"),
    ],
)
def test_numbers_as_other_writers_spell_them_give_mnes_samples(tmp_path, kind, old, new):
    content = edf(signal("Cz", kind=kind, physical_range=(-500, 500.5), digital_range=(-2048, 99)))
    assert old in content
    path = write(tmp_path / f"a.{kind.__name__[:3].lower()}", content.replace(old, new, 1))

    expected = mne.io.read_raw(path, verbose="error").get_data(units="uV").T
    assert_allclose(samples(path)["eeg"], expected, atol=1e-9)


def test_a_range_that_is_no_number_is_not_blamed_on_the_label(path):
    content = edf(signal("Cz", physical_range=(-500, 500))).replace(b"-500", b"none", 1)
    message = refusal(write(path, content))

    assert ("range" in message, "Label" in message) == (True, False)


def test_an_annotation_that_is_not_utf8_loses_no_letter_and_has_a_note(path):
    texts = [edfio.EdfAnnotation(1, None, "T?r"), edfio.EdfAnnotation(2, None, "Öl")]
    content = edfio.Edf([signal("Cz")], annotations=texts).to_bytes()
    assert read_recording(write(path, content)).notes == ()
    write(path, content.replace(b"T?r", "Tür".encode("latin-1")))

    assert markers(path) == [(1, r"T\xfcr"), (2, "Öl")]
    assert "not UTF-8" in read_recording(path).notes[0]
