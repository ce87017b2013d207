import re

import pytest

from edge.common.errors import InputError
from edge.config.loading import all_keys, load_config
from tests.conftest import ROOT


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "a.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(tmp_path / "a.toml")

    return load


def test_the_environment_overrides_the_file_key_by_key(load, monkeypatch):
    monkeypatch.setenv("AFFECTD_WINDOW__HOP_S", "0.25")
    monkeypatch.setenv("AFFECTD_EEG__MAINS_HZ", "60")
    monkeypatch.setenv("AFFECTD_EEG__CHANNELS", "fp1, T3,-,cz")
    monkeypatch.setenv("AFFECTD_DEVICE_ID", "7")
    config = load("[window]\nlength_s = 30\nhop_s = 2")
    assert (config.window.length_s, config.window.hop_s, config.device_id) == (30, 0.25, "7")
    assert (config.eeg.mains_hz, config.eeg.sites) == (60, ("Fp1", "T7", "-", "Cz"))


def test_defaults_follow_the_board_and_the_profile(load):
    assert load("").eeg.sites[:4] == ("Fp1", "Fp2", "C3", "C4")
    assert len(load('[eeg]\nboard = "Cyton"').eeg.sites) == 8
    assert (load("").policy, load('profile = "paper"').policy) == ("compassionate", "mirror")


def test_paths_are_relative_to_the_file(load, tmp_path):
    config = load('[model]\npath = "mine"\n[shimmer]\nport = "links/s"\n[recording]\ndir = "/data"')
    assert (config.model.path, config.shimmer.port) == (f"{tmp_path}/mine", f"{tmp_path}/links/s")
    assert str(config.recording.dir) == "/data"
    assert load('[model]\npath = "demo"').model.path == "demo"


def test_a_file_from_notepad_reads_the_same(load):
    assert load(b'\xef\xbb\xbfprofile = "paper"\r\n[mqtt]\r\nport = 1\r\n').mqtt.port == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[window]\nhop = 1", "Did you mean window.hop_s"),
        ("[mqt]\nport = 1", "Did you mean mqtt"),
        ("hop_s = 1", "Did you mean window.hop_s"),
        ('[mqtt]\nprofile = "paper"', "Did you mean profile"),
        ('eeg = "x"', "is a section"),
        ("[window]\nhop_s = 0.1", "window.hop_s: .* 0.25"),
        ("[window]\nhop_s = nan", "window.hop_s"),
        ("[window]\nhop_s = 30", "longer than length_s"),
        ('[eeg]\nboard = "ganglion"', "Use one of: cyton-daisy, cyton, brainflow"),
        ('[eeg]\nboard = "brainflow"', "brainflow_board_id"),
        ('[eeg]\nchannels = ["T3", "T7"]', "T7 is listed twice"),
        ('[eeg]\nchannels = ["left"]', "'left' is not a site"),
        ("[eeg]\ngain = 3", "eeg.gain: it should be 1, 2, .*, not 3"),
        ("[shimmer]\nrate_hz = 0", "shimmer.rate_hz: .* 50"),
        ('device_id = "a/#"', "part of every topic"),
        ('[mqtt]\nhost = "lab:1883"', "mqtt.port"),
        ('[mqtt]\nbind = "0.0.0.0"', "Set username and password"),
        ("[eeg]\nport = /dev/ttyUSB0", "line 2"),
        ("profile = 'é'".encode("utf-16"), "Save it as UTF-8"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_fix(load, text, said):
    with pytest.raises(InputError, match=said):
        load(text)


@pytest.mark.parametrize("name", ["AFFECTD_MQTT_HOST", "AFFECTD_MQT__HOST", "AFFECTD_MQTT__HOSTT"])
def test_a_misspelt_variable_is_not_ignored(monkeypatch, name):
    monkeypatch.setenv(name, "x")
    with pytest.raises(InputError, match="Did you mean AFFECTD_MQTT__HOST"):
        load_config()


@pytest.mark.parametrize("rest", ["", "username = 5", 'username = "u"\nport = 0', "pasword = 1"])
def test_no_error_shows_the_password(load, rest):
    with pytest.raises(InputError) as caught:
        load(f'[mqtt]\npassword = "hunter2"\n{rest}')
    assert "hunter2" not in str(caught.value)


def test_the_manual_lists_every_key_and_no_other():
    manual = (ROOT / "docs" / "configuration.md").read_text()
    assert sorted(re.findall(r"^\| `([a-z_.]+)` \|", manual, re.MULTILINE)) == sorted(all_keys())
