"""A serial port whose failures are sentences for the operator."""

import contextlib
import errno
import glob
import select
import termios
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import serial

from firmware_bridge.errors import BridgeError

_BAUD = 115200
_POLL_S = 0.05
_MAX_READS = 64
"""A tty hands over 4 kB at once. The cap keeps a device that floods from trapping the thread."""


def resolve(pattern: str) -> str:
    """The one existing path that `pattern` names, which may differ after each replugging."""
    if Path(pattern).exists():
        return pattern
    matches = sorted(path for path in glob.glob(pattern) if Path(path).exists())  # noqa: PTH207
    if not matches:
        raise BridgeError(
            f"There is no port {pattern}. Plug in or bind the device, or correct the port setting."
        )
    if len(matches) > 1:
        raise BridgeError(
            f"{pattern} matches several ports ({', '.join(matches)}). Make it match only one."
        )
    return matches[0]


def _open_problem(path: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    if code in (errno.EACCES, errno.EPERM):
        return (
            f"No permission to open {path}. Add this user to the dialout group and log in again; "
            "under systemd, check the unit's DeviceAllow too."
        )
    if code in (errno.EBUSY, errno.EAGAIN):
        return f"{path} is in use. Close the other program that has it open."
    if code in (errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ECONNREFUSED):
        return f"The device behind {path} cannot be reached. Switch it on and bring it closer."
    return f"{path} does not open as a serial port. Check the port setting, or replug the device."


class Port:
    """Held exclusively. Waits end with a BridgeError as soon as `cancel` is set."""

    def __init__(self, pattern: str, cancel: threading.Event) -> None:
        self.path = resolve(pattern)
        self._cancel = cancel
        try:
            self._serial = serial.Serial(
                self.path, _BAUD, timeout=0, write_timeout=0.3, exclusive=True
            )
        except (OSError, termios.error) as error:
            raise BridgeError(_open_problem(self.path, error)) from error

    def write(self, data: bytes) -> None:
        with self._losing_the_link():
            self._serial.write(data)

    def read(self) -> bytes:
        """Whatever has arrived."""
        with self._losing_the_link():
            data = self._serial.read(65536)
        # A failure now will come again on the next call; first hand over what was read.
        with contextlib.suppress(OSError):
            for _ in range(_MAX_READS):
                if not (more := self._serial.read(65536)):
                    break
                data += more
        return data

    def listen(self, timeout_s: float) -> Iterator[bytes]:
        """Bytes as they arrive, or none after a short wait, until the time is up."""
        deadline_s = time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            if self._cancel.is_set():
                raise BridgeError("Stopped while connecting.")
            select.select([self._serial], [], [], _POLL_S)
            yield self.read()

    def drain(self, quiet_s: float = 0.1, timeout_s: float = 1.0) -> bytes:
        """Reads until the line has been quiet for a moment."""
        heard, heard_s = b"", time.monotonic()
        for data in self.listen(timeout_s):
            if data:
                heard, heard_s = heard + data, time.monotonic()
            elif time.monotonic() - heard_s >= quiet_s:
                break
        return heard

    def close(self, farewell: bytes) -> None:
        """Sends `farewell` if the link still works."""
        with contextlib.suppress(OSError, termios.error):
            self._serial.write(farewell)
            time.sleep(0.1)  # Closing a Bluetooth port can cut off what was just written.
            if self._serial.out_waiting:
                self._serial.reset_output_buffer()  # Or the kernel would wait 30 s for it to go.
        with contextlib.suppress(OSError):
            self._serial.close()

    @contextlib.contextmanager
    def _losing_the_link(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BridgeError(
                f"The link on {self.path} is down. Check that the device is plugged in, "
                "switched on and in range."
            ) from error
