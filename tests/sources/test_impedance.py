"""Impedance through the real driver, held to 2% or 1 kΩ of what the emulator was given."""

import contextlib
import math
import threading

import numpy as np
import pytest
import serial

from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.emulation.participant import REST, simulate
from firmware_bridge.emulation.rig import Rig
from firmware_bridge.errors import BridgeError
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.cyton import Eeg, protocol
from firmware_bridge.sources.cyton.driver import CytonDriver
from firmware_bridge.sources.cyton.impedance import from_tone_kohm
from tests.sources.kit import PIN_OFFSETS, UV_PER_COUNT, cyton_at, ramp_rig


def about(kohm):
    return pytest.approx(kohm, rel=0.02, abs=1)


@contextlib.contextmanager
def connected(driver, cancel=None):
    with contextlib.closing(driver):
        driver.connect(cancel or threading.Event())
        yield driver


def left_on_the_board(link_dir):
    """The ramps as a client gets them that sets nothing: in counts, less each pin's offset."""
    with serial.Serial(str(link_dir / "cyton"), timeout=20) as port:
        port.write(protocol.START)
        data = port.read(60 * protocol.PACKET_SIZE)
    values = protocol.CytonDecoder(range(16), daisy=True).feed(data).values
    assert len(values) > 20
    return values / UV_PER_COUNT - PIN_OFFSETS


@pytest.mark.parametrize(
    ("n_pins", "faults", "expected_kohm"),
    [
        (8, ["poor-contact=2", "loose-electrode=3"], {"Fp1": 5, "Fp2": 1200, "C3": math.inf}),
        (16, ["poor-contact=9"], {"O2": 8.5, "F7": 1200, "P4": 12.5}),
        (16, ["impedance=40", "lost-packets=0.05"], {"C4": 40}),
        (16, ["old-replies"], {"P4": 12.5}),
        (8, ["old-banner"], {"C3": 6}),
    ],
)
def test_each_electrodes_impedance_comes_back(tmp_path, n_pins, faults, expected_kohm):
    sites, daisy = OPENBCI_ORDER[:n_pins], n_pins == 16
    board = "cyton-daisy" if daisy else "cyton"
    faults = [parse_fault(f"cyton:{fault}") for fault in faults]
    with (
        Rig(simulate(lambda _: REST)[:1], tmp_path, [Eeg(board=board)], faults=faults),
        connected(CytonDriver(str(tmp_path / "cyton"), sites, daisy=daisy)) as driver,
    ):
        assert {site: driver.impedance_kohm(site) for site in expected_kohm} == about(expected_kohm)


def test_the_board_is_as_before_after_a_measurement(tmp_path):
    with ramp_rig(tmp_path):
        with connected(cyton_at(tmp_path)) as driver:
            driver.impedance_kohm("C3")
        assert np.ptp(left_on_the_board(tmp_path), axis=1).max() < 1e-3


def test_the_board_is_as_before_after_a_measurement_that_was_cut_short(tmp_path, monkeypatch):
    cancel, write = threading.Event(), serial.Serial.write

    def cancel_once_the_current_is_on(port, data):
        if data == b"z301Z":
            cancel.set()
        return write(port, data)

    monkeypatch.setattr(serial.Serial, "write", cancel_once_the_current_is_on)
    with ramp_rig(tmp_path):
        with connected(cyton_at(tmp_path), cancel) as driver, pytest.raises(BridgeError):
            driver.impedance_kohm("C3")
        assert np.ptp(left_on_the_board(tmp_path), axis=1).max() < 1e-3


def test_firmware_1_is_sent_every_command_one_letter_at_a_time(tmp_path, monkeypatch):
    sent, write = [], serial.Serial.write
    monkeypatch.setattr(
        serial.Serial, "write", lambda port, data: sent.append(data) or write(port, data)
    )
    driver = CytonDriver(str(tmp_path / "cyton"), ["Fp1"], daisy=False, gain=8)
    with ramp_rig(tmp_path, "cyton:old-banner"), connected(driver):
        pass

    assert sent == [bytes([letter]) for letter in b"svcx1040110Xbs"]


def test_the_commands_are_those_of_openbcis_gui():
    start = protocol.gain_command(3, 1, srb2=False) + protocol.lead_off_command(3, on=True)

    assert start == b"x4000100Xz401Z"
    assert protocol.lead_off_command(8, on=False) == b"zQ00Z"


@pytest.mark.parametrize("mains_hz", [50, 60])
def test_hum_drift_and_a_damaged_sample_do_not_count_as_impedance(mains_hz):
    times_s = np.arange(200) / 250
    values_uv = 50 * math.sqrt(2) * np.sin(2 * np.pi * 31.25 * times_s + 1)
    values_uv += 2e6 + 5000 * times_s + 3000 * np.sin(2 * np.pi * mains_hz * times_s)
    values_uv[77] += 1e6

    assert from_tone_kohm(times_s, values_uv, daisy=False) == pytest.approx(9.585, abs=0.001)


def test_a_flat_input_is_open_rather_than_a_perfect_contact():
    assert from_tone_kohm(np.arange(200) / 250, np.zeros(200), daisy=False) == math.inf
