"""The real drivers and reader, on ptys."""

import errno
import os
import select
import termios
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
import serial

from firmware_bridge import reader
from firmware_bridge.emulation.faults import parse_fault
from firmware_bridge.errors import BridgeError
from firmware_bridge.port import resolve
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.cyton.driver import CytonDriver
from firmware_bridge.sources.shimmer.driver import ShimmerDriver
from firmware_bridge.stream import Block, Stream
from firmware_bridge.timeline import Rows
from tests.sources.kit import (
    EDA_US,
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


@pytest.mark.parametrize(
    ("faults", "firmware"),
    [([], "3.1.2"), (["cyton:old-replies"], "2.0.1"), (["cyton:old-banner"], "1")],
)
def test_a_daisy_is_dropped_gain_set_and_unused_pins_left_out(tmp_path, faults, firmware):
    driver = CytonDriver(str(tmp_path / "cyton"), ["fp1", "-", "", "T3"], daisy=False, gain=8)
    with ramp_rig(tmp_path, *faults), listening(driver) as heard:
        wait_until(lambda: len(heard.states("eeg")) > 1)
        assert (heard.states("eeg")[1].problem, heard.states("eeg")[1].firmware) == (None, firmware)
        heard.wait_for_rows(20, "eeg")

    stream = heard.blocks("eeg")[0].stream
    assert (stream.channels, stream.rate_hz) == (("Fp1", "T7"), 250)
    assert heard.values("eeg")[0] == pytest.approx(PIN_OFFSETS[[0, 3]] * UV_PER_COUNT, abs=0.1)


def test_the_shimmer_runs_at_the_nearest_rate_it_has(tmp_path):
    with ramp_rig(tmp_path), listening(shimmer_at(tmp_path, rate_hz=50)) as heard:
        heard.wait_for_rows(50, "ppg")

    assert heard.blocks("ppg")[0].stream.rate_hz == 32768 / 655
    assert np.median(np.diff(heard.values("ppg")[:, 0])) == pytest.approx(1.87, abs=0.4)


@pytest.mark.parametrize(("asked_hz", "divider"), [(450, 72), (100, 328), (50, 656)])
def test_a_shimmer3rs_samples_are_timed_at_the_rate_that_it_really_has(tmp_path, asked_hz, divider):
    with (
        ramp_rig(tmp_path, "shimmer3:firmware=3r"),
        listening(shimmer_at(tmp_path, rate_hz=asked_hz)) as heard,
    ):
        heard.wait_for_rows(asked_hz // 2, "ppg")

    assert heard.blocks("ppg")[0].stream.rate_hz == 32768 / divider
    assert not heard.gaps("ppg")


@pytest.mark.parametrize(
    ("fault", "kept", "lost", "words"),
    [
        ("no-pulse", "eda", "ppg", "only skin conductance"),
        ("no-skin", "ppg", "eda", "only the pulse"),
    ],
)
def test_a_shimmer_gives_the_one_channel_it_has_and_both_once_it_can(
    tmp_path, fault, kept, lost, words
):
    with ramp_rig(tmp_path) as rig:
        rig.inject(parse_fault(f"shimmer3:{fault}"))
        with listening(shimmer_at(tmp_path)) as heard:
            assert words in heard.wait_for_problem("shimmer")
            heard.wait_for_rows(20, kept)
            assert not heard.blocks(lost)
            rig.inject(parse_fault("shimmer3:unplug"))
            wait_until(lambda: "disconnected" in heard.links("shimmer"))
            with ramp_rig(tmp_path / "again") as again:
                (tmp_path / "shimmer3-again").symlink_to(again.links["shimmer3"])
                heard.wait_for_rows(20, kept, lost)
                assert heard.states("shimmer")[-1].problem is None

    assert heard.values("eda")[:, 0] == pytest.approx(EDA_US, abs=0.03)
    assert np.median(np.diff(heard.values("ppg")[:, 0])) == pytest.approx(3000 / 4095)


def test_a_shimmer_with_neither_channel_is_refused(tmp_path):
    with ramp_rig(tmp_path, "shimmer3:no-pulse", "shimmer3:no-skin"):
        assert "Check that it is a GSR+ unit" in problem_of(shimmer_at(tmp_path))


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_link_that_takes_nothing_while_it_authenticates_is_waited_for(tmp_path, is_stopped):
    driver, cancel = shimmer_at(tmp_path), threading.Event()
    with ramp_rig(tmp_path) as rig, serial.Serial(str(rig.links["shimmer3"])) as link:
        termios.tcflow(link.fd, termios.TCOOFF)
        then = cancel.set if is_stopped else lambda: termios.tcflow(link.fd, termios.TCOON)
        threading.Timer(1.0, then).start()
        if is_stopped:
            with pytest.raises(BridgeError, match="Stopped"):
                driver.connect(cancel)
        else:
            assert driver.connect(cancel).firmware == "LogAndStream 0.16.0"
        driver.close()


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


@pytest.mark.parametrize(
    ("port", "advice"),
    [
        ("ttyUSB0", "Did you mean /dev/ttyUSB0?"),
        ("dev/ttyusb12", "Did you mean /dev/ttyUSB12?"),
        ("ttyACM*", "Did you mean /dev/ttyACM*?"),
        ("rfcomm0", "Did you mean /dev/rfcomm0?"),
        ("serial/by-id/usb-FTDI_*", "Did you mean /dev/serial/by-id/usb-FTDI_*?"),
        ("COM3", "affectd doctor"),
        ("00:06:66:12:AB:CD", "sudo rfcomm bind 0 00:06:66:12:AB:CD CHANNEL"),
        ("/dev/rfcomm77", "Plug in or bind"),
    ],
)
def test_a_port_that_is_misnamed_gets_its_right_name(tmp_path, port, advice):
    with pytest.raises(BridgeError) as refusal:
        resolve(str(tmp_path / port))  # A config's paths are relative to it.

    assert advice in str(refusal.value)


@pytest.mark.parametrize("port", ["cyton", "cyton-2", "cyton*", "mine"])
def test_the_terminal_behind_a_killed_emulators_link_is_left_alone(tmp_path, port):
    with ramp_rig(tmp_path):
        left = [path.name for path in tmp_path.iterdir() if not path.is_symlink()]
    near, far = os.openpty()  # Someone's shell, which was given the emulator's number.
    for name in left:
        (tmp_path / name).touch()
    for name in ("cyton", "cyton-2"):
        (tmp_path / name).symlink_to(os.ttyname(far))
    (tmp_path / "mine").symlink_to("cyton")
    before = termios.tcgetattr(far)

    problem = problem_of(CytonDriver(str(tmp_path / port), ["Cz"], daisy=False))

    assert "left by an emulator that was killed" in problem
    assert termios.tcgetattr(far) == before
    assert not select.select([near], [], [], 0)[0]
    os.close(near)
    os.close(far)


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
