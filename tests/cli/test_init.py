import os
import select
import threading
import tomllib
import tty
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from edge.config.loading import load_config
from edge.doctor import first_config
from firmware_bridge.source import Found
from firmware_bridge.sources.cyton import Eeg
from firmware_bridge.sources.shimmer import Shimmer
from tests import live
from tests.doctor.kit import host_in
from tests.lsl.kit import outlet
from tests.sources.kit import listening, ramp_rig
from tests.strap.bluez import ADDRESS, Bluez, Peripheral


def init(folder, *flags):
    path = folder / "lab.toml"
    arguments = "--config", path, "--link-dir", folder, "--seconds", 1, *flags
    return live.affectd("init", *arguments, voice__models_dir=folder), path


@pytest.mark.parametrize("faults", [["cyton:streaming"], ["cyton:no-daisy"]])
def test_the_config_for_a_cyton_and_a_shimmer_reads_them(tmp_path, faults):
    with ramp_rig(tmp_path, *faults), Bluez(Peripheral()):
        done, path = init(tmp_path)
        assert done.returncode == 0, done.stderr
        config = load_config(path)
        with listening(*(config.sources[name].driver() for name in config.configured)) as heard:
            heard.wait_for_rows(10, "eeg", "ppg", "eda")

    assert config.eeg.board == ("cyton" if "cyton:no-daisy" in faults else "cyton-daisy")
    assert f'# address = "{ADDRESS}"' in path.read_text()


def test_a_strap_and_streams_are_found_but_not_a_keyboard_or_one_of_two(tmp_path):
    name = 'Cap "A"\\ é'
    _outlets = [
        outlet(name, "EEG", 500.0, [("Cz", "", "uV")]),
        *(outlet("Skin", "EDA", 4.0, 1, source_id=its) for its in ("left", "right")),
        outlet("Gaze", "Gaze", 120.0, 2),
        outlet("affectd-pi-eeg", "EEG", 125.0, 16, source_id="affectd/pi/eeg"),
    ]
    with Bluez(strap := Peripheral(), Peripheral("11:22:33:44:55:66", "Keys", is_strap=False)):
        done, path = init(tmp_path)

    config = load_config(path)
    assert (config.lsl.eeg, config.lsl.eda, config.strap.address) == (name, None, ADDRESS)
    assert '# eda = "left"' in path.read_text()
    assert done.stdout.count("Several were found") == 2
    assert "Keys" not in done.stdout
    assert not strap.connections


def test_a_file_is_replaced_only_on_request_and_nothing_found_still_loads(tmp_path):
    (tmp_path / "lab.toml").write_text("mine")

    done, path = init(tmp_path)
    assert (done.returncode, path.read_text()) == (2, "mine")
    assert "add --force" in done.stderr

    done, path = init(tmp_path, "--force")
    assert "No sensor is set" in done.stdout
    assert not load_config(path).signals


@pytest.mark.parametrize(
    ("usb", "doing", "said"),
    [
        ((0x2341, 0x0043, "Arduino Uno"), "nothing", None),
        ((0x0403, 0x6015, "ConBee"), "nothing", None),
        ((0x0403, 0x6015, "FT231X USB UART"), "being read", "Another program has it open"),
        ((0x0403, 0x6015, "FT231X USB UART"), "talking", "something that a Cyton does not"),
    ],
)
def test_another_serial_device_is_not_written_to(tmp_path, usb, doing, said):
    with ExitStack() as stack:
        far, near = os.openpty()
        stack.callback(os.close, far)
        tty.setraw(near)
        port = SimpleNamespace(device=os.ttyname(near), vid=usb[0], pid=usb[1], product=usb[2])
        stack.callback(os.close, near) if doing == "being read" else os.close(near)
        stopping = threading.Event()

        def talk():
            while doing == "talking" and not stopping.wait(0.02):
                os.write(far, b"$GPGGA,,,,,,0,00,,,M,,M,,*66\r\n")

        (talker := threading.Thread(target=talk)).start()
        found = Eeg.find(host_in(tmp_path, ports=[port]), 0.0)
        stopping.set()
        talker.join()
        stack.callback(os.close, os.open(port.device, os.O_RDWR | os.O_NOCTTY))

        assert not select.select([far], [], [], 0)[0]
        assert [said in its.doubt for its in found] == [True] * bool(said)


def test_a_shimmer_is_known_by_its_bluetooth_name(tmp_path):
    names = {"00:06:66:00:00:01": "GPS", "00:06:66:00:00:0A": "Shimmer3-000A"}
    files = {"bin/bluetoothctl": "#!/bin/sh\necho Device 00:06:66:00:00:03 Shimmer3-0003"}
    for n, (address, name) in enumerate(names.items()):
        files["bin/bluetoothctl"] += f"\necho Device {address} {name}"
        files |= {f"dev/rfcomm{n}": "", f"sys/class/tty/rfcomm{n}/address": address.lower()}
    host = host_in(tmp_path, files)
    (tmp_path / "bin/bluetoothctl").chmod(0o755)

    bound, unbound = Shimmer.find(host, 0.0)

    assert (Path(bound.keys["port"]).name, bound.doubt) == ("rfcomm1", None)
    assert "rfcomm bind 0 00:06:66:00:00:03" in unbound.doubt


def test_the_default_microphone_is_written_without_its_cards_number(monkeypatch):
    from edge.voice import card

    cards = [("HDMI", 0), ("Webcam (hw:1,0)", 1), ("USB Audio (hw:2,0)", 2)]
    devices = [{"index": n, "name": a, "max_input_channels": b} for n, (a, b) in enumerate(cards)]
    default = SimpleNamespace(device={"input": 2})
    library = SimpleNamespace(query_devices=lambda: devices, default=default)
    monkeypatch.setattr(card, "_portaudio", lambda: library)
    monkeypatch.setattr(first_config, "lack_of", lambda _: None)

    text = first_config.as_toml({"voice": first_config._microphones()})

    assert tomllib.loads(text)["voice"] == {"input": "USB Audio"}
    assert '# input = "Webcam"' in text


def test_a_name_cannot_add_settings():
    name = "Cap\noutlets = true\x7f\x1b"

    text = first_config.as_toml({"lsl": [Found(name, ("eeg",), {"eeg": name})]})

    assert tomllib.loads(text)["lsl"] == {"eeg": name}
