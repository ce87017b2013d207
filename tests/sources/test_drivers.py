"""The real drivers and reader, on ptys."""

import errno
import os
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
import serial

from firmware_bridge import reader
from firmware_bridge.errors import BridgeError
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.cyton.driver import CytonDriver
from firmware_bridge.sources.shimmer.driver import ShimmerDriver
from firmware_bridge.stream import Block, Stream
from firmware_bridge.timeline import Rows
from tests.sources.kit import (
    PIN_OFFSETS,
    UV_PER_COUNT,
    Heard,
    cyton_at,
    listening,
    ramp_rig,
    shimmer_at,
    wait_until,
)


def test_both_devices_stream_whole_on_the_hosts_clock_and_are_stopped(tmp_path):
    with ramp_rig(tmp_path) as rig:
        before_s = time.monotonic()
        with listening(cyton_at(tmp_path), shimmer_at(tmp_path)) as heard:
            heard.wait_for_rows(200, "eeg", "ppg")
        with serial.Serial(str(rig.links["cyton"]), timeout=0.3, exclusive=True) as port:
            assert port.read() == b""

    heard.assert_whole("eeg", "ppg")
    for signal in ("eeg", "ppg", "eda"):
        assert not heard.gaps(signal)
        assert len({id(block.stream) for block in heard.blocks(signal)}) == 1
        assert before_s < heard.times_s(signal)[0] < heard.times_s(signal)[-1] < time.monotonic()
    assert heard.links("eeg") == ["connecting", "streaming", "disconnected"]
    assert heard.states("eeg")[1].firmware == "3.1.2"
    assert heard.states("shimmer")[1].battery_v == pytest.approx(4.078)
    assert heard.blocks("eeg")[0].stream.rails == pytest.approx((-187500.022352, 187500))
    assert heard.blocks("eda")[0].stream.channels == ("eda", "range")
    assert heard.blocks("eda")[0].stream.rails == pytest.approx((0, 124.4), abs=0.05)


def test_a_daisy_is_dropped_gain_set_and_unused_pins_left_out(tmp_path):
    driver = CytonDriver(str(tmp_path / "cyton"), ["fp1", "-", "", "T3"], daisy=False, gain=8)
    with ramp_rig(tmp_path), listening(driver) as heard:
        heard.wait_for_rows(200, "eeg")

    stream = heard.blocks("eeg")[0].stream
    assert (stream.channels, stream.rate_hz) == (("Fp1", "T7"), 250)
    assert heard.values("eeg")[0] == pytest.approx(PIN_OFFSETS[[0, 3]] * UV_PER_COUNT, abs=0.1)


def test_the_shimmer_runs_at_the_nearest_rate_it_has(tmp_path):
    with ramp_rig(tmp_path), listening(shimmer_at(tmp_path, rate_hz=50)) as heard:
        heard.wait_for_rows(50, "ppg")

    assert heard.blocks("ppg")[0].stream.rate_hz == 32768 / 655
    assert np.median(np.diff(heard.values("ppg")[:, 0])) == pytest.approx(1.87, abs=0.4)


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: CytonDriver("x", OPENBCI_ORDER, daisy=False), "8 inputs"),
        (lambda: CytonDriver("x", ["T3", "T7"], daisy=False), "T7 is listed twice"),
        (lambda: CytonDriver("x", ["-"], daisy=False), "no site"),
    ],
)
def test_impossible_settings_are_refused_at_once(make, advice):
    with pytest.raises(BridgeError, match=advice):
        make()


def test_a_missing_port_is_reported_once_and_used_when_it_appears(tmp_path):
    with listening(shimmer_at(tmp_path)) as heard:
        assert "There is no port" in heard.wait_for_problem("shimmer")
        time.sleep(3 * reader.RETRY_S)
        with ramp_rig(tmp_path):
            heard.wait_for_rows(10, "ppg")
            assert heard.links("shimmer") == ["connecting", "disconnected", "streaming"]


def problem_of(driver):
    with listening(driver) as heard:
        return heard.wait_for_problem(driver.device)


def test_a_pattern_must_match_one_port_and_that_a_serial_one(tmp_path):
    (tmp_path / "cyton-a").touch()
    assert "does not open as a serial port" in problem_of(cyton_at(tmp_path))
    (tmp_path / "cyton-b").touch()
    assert "matches several ports" in problem_of(cyton_at(tmp_path))
    assert (tmp_path / "cyton-a").read_bytes() == b""


def test_a_port_in_use_is_named(tmp_path):
    with ramp_rig(tmp_path) as rig, serial.Serial(str(rig.links["cyton"]), exclusive=True):
        assert "is in use" in problem_of(cyton_at(tmp_path))


def test_a_forbidden_port_points_to_the_dialout_group(tmp_path, monkeypatch):
    def refuse(*_, **__):  # Root may open anything, so file modes cannot stage this.
        raise serial.SerialException(errno.EACCES, "Permission denied")

    monkeypatch.setattr(serial, "Serial", refuse)
    (tmp_path / "cyton").touch()
    assert "dialout" in problem_of(cyton_at(tmp_path))


def test_swapped_ports_are_noticed(tmp_path):
    cyton = CytonDriver(str(tmp_path / "shimmer3"), ["Cz"], daisy=False)
    with ramp_rig(tmp_path), listening(cyton, ShimmerDriver(str(tmp_path / "cyton"))) as heard:
        assert "is an OpenBCI board" in heard.wait_for_problem("shimmer")
        assert "No Cyton answers" in heard.wait_for_problem("eeg")


@pytest.mark.parametrize("driver_at", [cyton_at, shimmer_at])
def test_a_handshake_ends_when_cancelled_instead_of_timing_out(tmp_path, driver_at):
    near, far = os.openpty()
    for name in ("cyton", "shimmer3"):
        (tmp_path / name).symlink_to(os.ttyname(far))
    driver, cancel = driver_at(tmp_path), threading.Event()
    threading.Timer(0.3, cancel.set).start()

    with pytest.raises(BridgeError, match="Stopped"):
        driver.connect(cancel)

    driver.close()
    os.close(near)
    os.close(far)


class FakeDriver:
    device, silence_problem = "eeg", "Quiet."

    def __init__(self, n_failures=0):
        self.n_failures, self.n_connects, self.n_closes = n_failures, 0, 0

    def connect(self, cancel):
        self.n_connects += 1
        return reader.Connection((Stream("eeg", 10.0, ("Cz",)),), 512.0)

    def read(self):
        if self.n_connects <= self.n_failures:
            raise ZeroDivisionError
        return Rows(np.ones(1, int), np.ones((1, 1)))

    def close(self):
        self.n_closes += 1


def test_a_bug_in_a_driver_is_logged_once_and_survived(caplog):
    driver = FakeDriver(n_failures=2)
    with listening(driver) as heard:
        heard.wait_for_rows(2, "eeg")

    assert heard.links("eeg") == ["connecting", "disconnected", "streaming", "disconnected"]
    assert "ZeroDivisionError" in heard.states("eeg")[1].problem
    assert len(caplog.records) == 1
    assert driver.n_closes == driver.n_connects == 3


def test_a_failing_consumer_costs_no_connection():
    heard, driver = Heard(), FakeDriver()

    def emit(events):
        heard.extend(events)
        if isinstance(events[-1], Block):
            raise RuntimeError

    thread = reader.DeviceReader(driver, emit)
    thread.start()
    wait_until(lambda: heard.n_rows("eeg") >= 2)
    thread.stop()

    assert thread.join(10)
    assert driver.n_connects == 1


class ClockedDriver(FakeDriver):
    """100 Hz, on a clock that moves only when the reader waits. Stalls from 1 s for `stall_s`."""

    def __init__(self, stall_s):
        super().__init__()
        self.now_s, self.stall_s, self.n_sent, self.reads_s = 0.0, stall_s, 0, []

    def connect(self, cancel):
        return reader.Connection((Stream("eeg", 100.0, ("Cz",)),), 512.0)

    def read(self):
        self.reads_s.append(self.now_s)
        is_stalled = 1 <= self.now_s < 1 + self.stall_s
        count = 0 if is_stalled else int(self.now_s * 100 + 1e-6) - self.n_sent
        self.n_sent += count
        return Rows(np.ones(count, int), np.ones((count, 1)))

    def wait(self, seconds):
        self.now_s += seconds
        return self.is_set()

    def is_set(self):
        return self.now_s >= 2


@pytest.mark.parametrize(
    ("stall_s", "latest_s", "most_reads"), [(0, 1.035, 12), (0.032, 1.035, 15), (0.5, 1.7, 35)]
)
def test_a_windows_last_sample_does_not_wait_for_the_batch(
    monkeypatch, stall_s, latest_s, most_reads
):
    driver, heard = ClockedDriver(stall_s), []
    monkeypatch.setattr(reader, "time", SimpleNamespace(monotonic=lambda: driver.now_s))
    thread = reader.DeviceReader(driver, lambda events: heard.append((driver.now_s, events[-1])))
    thread._stopping, thread.wanted_until_s = driver, 1.035
    thread.start()

    assert thread.join(10)
    at_s = next(s for s, last in heard if isinstance(last, Block) and last.end_s >= 1.035)
    assert at_s <= latest_s
    assert len(driver.reads_s) <= most_reads
