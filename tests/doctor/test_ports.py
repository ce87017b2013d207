"""Ports and Bluetooth, on a sysfs and a /dev made of real files."""

import os
import select
from pathlib import Path

import pytest
from serial.tools.list_ports_common import ListPortInfo

from edge.doctor.examination import Examination, check_sources
from tests.doctor.kit import by_check, closed_folder, config_with, host_in, sdptool_in
from tests.live import wait_until

ADDRESS = "00:06:66:12:ab:cd"
BOUND = {
    "dev/rfcomm0": "",
    "sys/class/bluetooth/hci0/uevent": "",
    "sys/class/rfkill/rfkill0/type": "wlan",
    "sys/class/rfkill/rfkill0/soft": 1,
    "sys/class/rfkill/rfkill1/type": "bluetooth",
    "sys/class/rfkill/rfkill1/soft": 0,
    "sys/class/tty/rfcomm0/address": ADDRESS,
    "sys/class/tty/rfcomm0/channel": 1,
}


def usb(path, vid, pid):
    port = ListPortInfo(str(path), skip_link_detection=True)
    port.vid, port.pid = vid, pid
    return port


@pytest.fixture
def pty():
    near, far = os.openpty()
    yield near, Path(os.ttyname(far))
    os.close(near)
    os.close(far)


def test_likely_ports_are_suggested_as_config_lines_under_their_lasting_names(tmp_path):
    dev = tmp_path / "dev"
    files = {"dev/ttyUSB0": "", "dev/serial/by-id/usb-FTDI_A": dev / "ttyUSB0", "dev/rfcomm3": ""}
    ports = [usb(dev / f"ttyUSB{n}", 0x0403, pid) for n, pid in enumerate([0x6015, 0x6015, 0x6001])]

    found = by_check(check_sources(config_with(), host_in(tmp_path, files, ports)))

    lines = f'port = "{dev}/serial/by-id/usb-FTDI_A" or port = "{dev}/ttyUSB1"'
    assert found["eeg port"].message.endswith(f"[eeg]: {lines}")
    assert found["shimmer port"].message.endswith(f'[shimmer]: port = "{dev}/rfcomm3"')


def test_a_missing_port_is_one_fault_and_its_likely_stand_in_is_left_alone(tmp_path, pty):
    near, path = pty
    host = host_in(tmp_path, {"dev/serial/by-id/usb-FTDI_FT231X_B": path})

    with Examination(config_with(eeg={"port": str(tmp_path / "gone")}), host) as examination:
        wait_until(lambda: examination.report().is_complete)
        found = by_check(examination.report().checks)

    assert found["eeg port"].status == "fault"
    assert "usb-FTDI_FT231X_B" in found["eeg port"].message
    assert found["eeg link"].status == "not checked"
    assert not select.select([near], [], [], 0)[0]


@pytest.mark.parametrize(
    ("latency_ms", "status", "words"),
    [(1, "ok", "1 ms"), (16, "warning", "echo 1 | sudo tee"), ("junk", "fault", "check itself")],
)
def test_the_latency_timer_is_found_through_a_link(tmp_path, pty, latency_ms, status, words):
    timer = f"sys/bus/usb-serial/devices/{pty[1].name}/latency_timer"
    host = host_in(tmp_path, {"dev/cyton": pty[1], timer: latency_ms})

    found = by_check(check_sources(config_with(eeg={"port": f"{tmp_path}/dev/cy*"}), host))

    assert (found["eeg port"].status, found["eeg permission"].status) == ("ok", "ok")
    assert found["latency timer"].status == status
    assert words in found["latency timer"].message
    assert "shimmer port" in found


def test_a_file_that_is_no_port_and_may_not_be_opened_is_faulted_for_both(tmp_path):
    config = config_with()
    with closed_folder() as folder:
        eeg = config.eeg.model_copy(update={"port": str(folder / "port")})
        found = by_check(check_sources(config.model_copy(update={"eeg": eeg}), host_in(folder)))

    assert "is not a serial port" in found["eeg port"].message
    assert found["eeg permission"].status == "fault"
    assert "dialout" in found["eeg permission"].message


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({}, "ok", ADDRESS),
        ({"sys/class/bluetooth/hci0/uevent": None}, "fault", "no Bluetooth adapter"),
        ({"sys/class/rfkill/rfkill1/soft": 1}, "fault", "rfkill unblock bluetooth"),
        ({"sys/class/rfkill/rfkill1/hard": 1}, "fault", "hardware switch"),
        ({"sys/class/rfkill/rfkill0/type": "bluetooth"}, "ok", ADDRESS),
        ({"sys/class/tty/rfcomm0/channel": 2}, "ok", f"sdptool search --bdaddr {ADDRESS} SP"),
        ({"sys/class/tty/rfcomm0/address": None, "dev/rfcomm0": None}, "fault", "is not bound"),
    ],
)
def test_each_break_in_the_bluetooth_link_has_its_own_fix(tmp_path, changes, status, words):
    files = {name: value for name, value in (BOUND | changes).items() if value is not None}
    config = config_with(shimmer={"port": f"{tmp_path}/dev/rfcomm0"})

    found = by_check(check_sources(config, host_in(tmp_path, files)))["bluetooth"]

    assert found.status == status
    assert words in found.message


@pytest.mark.parametrize(
    ("bound", "served", "status", "words"),
    [
        (2, 2, "ok", "channel 2."),
        (1, 2, "fault", f"rfcomm bind 0 {ADDRESS} 2"),
        (2, 1, "fault", f"rfcomm bind 0 {ADDRESS} 1"),
        (2, None, "ok", "could not be looked up"),
    ],
)
def test_the_channel_is_held_against_the_one_that_the_shimmer_names(
    tmp_path, bound, served, status, words
):
    host = host_in(tmp_path, BOUND | {"sys/class/tty/rfcomm0/channel": bound})
    sdptool_in(tmp_path / "bin", ADDRESS, served)
    config = config_with(shimmer={"port": f"{tmp_path}/dev/rfcomm0"})

    found = by_check(check_sources(config, host))["bluetooth"]

    assert found.status == status
    assert words in found.message
