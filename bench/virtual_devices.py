"""The real drivers and readers on emulated devices, as fast as the processor allows.

Only pyserial, `select` and the clock are stood in for. Each device has a thread and a clock of its
own, which moves when its reader waits, so a run depends on nothing but its seed.
"""

import contextlib
import errno
import heapq
import logging
import math
import queue
import tempfile
import threading
from collections import deque
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from bench import workload
from firmware_bridge import port, reader
from firmware_bridge.emulation.playback import Playback
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.sources.cyton.driver import CytonDriver
from firmware_bridge.sources.cyton.emulator import CytonEmulator
from firmware_bridge.sources.shimmer.driver import ShimmerDriver
from firmware_bridge.sources.shimmer.emulator import ShimmerEmulator

_STEP_S = reader.BATCH_S
_REPLY_S = 0.01
_BATCHES_AHEAD = 20

_this_thread = threading.local()


class _Cable:
    """A device, its clock, and what pyserial would make of it. A file stands for its port."""

    out_waiting = 0

    def __init__(self, device, folder, faults, until_s):
        self.now_s, self.until_s = 0.0, until_s
        self._device, self._folder = device, folder
        self._faults = deque(fault for fault in faults if fault.device == device.name)
        self._name = None
        self._is_open = False
        self._to_device = self._to_host = b""
        self._exchange()

    def sleep(self, seconds):
        steps = math.ceil(seconds / _STEP_S)
        for _ in range(steps):
            self.now_s += seconds / steps
            self._exchange()

    def select(self, timeout_s):
        for _ in range(round(timeout_s / _REPLY_S)):
            if self._to_host:
                break
            self.sleep(_REPLY_S)

    def open(self):
        self._is_open = True
        return self

    def write(self, data):
        self._check_open()
        self._to_device += data
        return len(data)

    def read(self, size):
        self._check_open()
        data, self._to_host = self._to_host[:size], self._to_host[size:]
        return data

    def close(self):
        self._is_open, self._to_device, self._to_host = False, b"", b""
        self._device.hang_up()

    def _check_open(self):
        if not self._is_open:
            raise OSError(errno.EIO, "the port has vanished")

    def _exchange(self):
        while self._faults and self._faults[0].start_s <= self.now_s:
            self._device.inject(self._faults.popleft(), 0.0)
        sent = self._device.exchange(self._to_device, self.now_s)
        self._to_device = b""
        if self._is_open:
            self._to_host += sent
        if (name := self._device.port_name) != self._name:
            if self._name:
                (self._folder / self._name).unlink()
                self.close()
            if name:
                (self._folder / name).touch()
            self._name = name


class _Bugs(logging.Handler):
    """A reader logs an exception and reconnects, which here must not pass for survival."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self.errors = []

    def emit(self, record):
        self.errors.append(record.exc_info[1])


def _read(driver, cable, batches):
    _this_thread.cable = cable
    device_reader = reader.DeviceReader(driver, lambda events: batches.put((cable.now_s, events)))

    def is_set():
        return cable.now_s >= cable.until_s

    device_reader._stopping = SimpleNamespace(
        wait=lambda seconds: cable.sleep(seconds) or is_set(), is_set=is_set
    )
    try:
        device_reader._run()
    finally:
        batches.put(None)


def _batches_of(driver, cable):
    batches = queue.Queue(_BATCHES_AHEAD)
    thread = threading.Thread(target=_read, args=(driver, cable, batches), daemon=True)
    thread.start()
    batch = ()
    try:
        while batch := batches.get():
            yield batch
    finally:
        cable.until_s = 0.0
        while batch is not None:
            batch = batches.get()
        thread.join()


def _select(to_read, to_write, _, timeout_s):
    for cable in to_read:
        cable.select(timeout_s)
    return to_read, to_write, []


@contextlib.contextmanager
def _stand_ins():
    clock = SimpleNamespace(
        monotonic=lambda: _this_thread.cable.now_s,
        sleep=lambda seconds: _this_thread.cable.sleep(seconds),
    )
    serial = SimpleNamespace(Serial=lambda *_, **__: _this_thread.cable.open())
    select = SimpleNamespace(select=_select)
    bugs = _Bugs()
    with (
        mock.patch.multiple(port, time=clock, serial=serial, select=select),
        mock.patch.object(reader, "time", clock),
        mock.patch.object(reader.log, "handlers", [bugs]),
    ):
        yield bugs.errors


def batches(faults, until_s, seed, tracks=None):
    """(When, events) from a Cyton+Daisy and a Shimmer3, in order. `faults` are sorted by start."""

    def playback():  # One each, since a shared one would start with whichever thread came first.
        return Playback(tracks or workload.participant(seed))

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        errors = stack.enter_context(_stand_ins())
        drivers = {
            CytonEmulator(playback(), daisy=True, seed=seed): CytonDriver(
                f"{folder}/cyton*", OPENBCI_ORDER, daisy=True
            ),
            ShimmerEmulator(playback(), seed=seed): ShimmerDriver(f"{folder}/shimmer3*"),
        }
        sources = [
            stack.enter_context(
                contextlib.closing(_batches_of(driver, _Cable(device, folder, faults, until_s)))
            )
            for device, driver in drivers.items()
        ]
        for batch in heapq.merge(*sources, key=lambda batch: batch[0]):
            if errors:
                raise errors[0]
            yield batch
