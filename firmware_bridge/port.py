"""A serial port whose failures are sentences for the operator."""

import contextlib
import errno
import fcntl
import glob
import re
import select
import termios
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import serial

from firmware_bridge.errors import BridgeError

PTYS = ("/dev/pts/", "/dev/ttys")
CHANNEL_ADVICE = (
    "CHANNEL is usually 1 for a Shimmer3 and 2 for a Shimmer3R; "
    "sdptool search --bdaddr {} SP shows it."
)

_KINDS = ("ttyUSB", "ttyACM", "ttyAMA", "rfcomm")
_WRITE_TIMEOUT_S = 10.0
"""A Bluetooth link takes no more bytes while it authenticates, which lasts for seconds."""
_FAREWELL_TIMEOUT_S = 0.3
_BAUD = 115200
_POLL_S = 0.05
_MAX_READS = 64
"""A tty hands over 4 kB at once. The cap keeps a device that floods from trapping the thread."""


def resolve(pattern: str) -> str:
    """The one existing path that `pattern` names, which may differ after each replugging."""
    found = [pattern] if Path(pattern).exists() else sorted(glob.glob(pattern))  # noqa: PTH207
    existing = [path for path in found if Path(path).exists()]
    matches = [path for path in existing if not _is_abandoned(Path(path))]
    if existing and not matches:
        raise BridgeError(
            f"{existing[0]} was left by an emulator that was killed, and may now lead to someone's "
            "terminal. Start the emulator again, or correct the port setting."
        )
    if not matches:
        raise BridgeError(f"There is no port {pattern}. {_advice(Path(pattern))}")
    if len(matches) > 1:
        raise BridgeError(
            f"{pattern} matches several ports ({', '.join(matches)}). Make it match only one."
        )
    return matches[0]


def emulator_lock(link: Path) -> Path:
    """The file that an emulator keeps locked while it serves `link`, or `link` renamed."""
    return link.with_name(f".{re.sub(r'-[0-9]+$', '', link.name)}.lock")


def _is_abandoned(path: Path) -> bool:
    """Whether an emulator made this link and is gone. Its pty's number is given out again."""
    if not path.is_symlink():
        return False
    try:
        with emulator_lock(path).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:  # It is held, or the link is not an emulator's.
        return _is_abandoned(path.parent / path.readlink())
    return str(path.readlink()).startswith(PTYS)


def _advice(missing: Path) -> str:
    """A bare name in a config has by now been put in the config's folder, so go by its end."""
    name, meant = missing.name, Path("/dev", missing.name)
    if re.fullmatch(r"(?i)([0-9a-f]{2}:){5}[0-9a-f]{2}", name):
        return (
            f"That is a Bluetooth address. Run sudo rfcomm bind 0 {name} CHANNEL, and set the port "
            f"to /dev/rfcomm0. {CHANNEL_ADVICE.format(name)}"
        )
    if re.fullmatch(r"(?i)com\d+", name):
        return "That is a name from Windows. affectd doctor suggests this computer's ports."
    if kind := next((kind for kind in _KINDS if name.lower().startswith(kind.lower())), None):
        meant = meant.with_name(kind + name[len(kind) :])
    elif missing.parent.name in ("by-id", "by-path"):
        meant = Path("/dev/serial", missing.parent.name, name)
    elif not meant.is_char_device():
        meant = missing
    if meant != missing:
        return f"Did you mean {meant}?"
    return "Plug in or bind the device, or correct the port setting."


def _open_problem(path: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    if code in (errno.EACCES, errno.EPERM):
        return (
            f"No permission to open {path}. Add this user to the dialout group and log in again; "
            "under systemd, check the unit's DeviceAllow too."
        )
    if code in (errno.EBUSY, errno.EAGAIN):
        return f"{path} is in use. Close the other program that has it open."
    if code == errno.ECONNREFUSED:
        return f"The device behind {path} refuses the link. affectd doctor checks its channel."
    if code in (errno.EHOSTDOWN, errno.EHOSTUNREACH):
        return f"The device behind {path} cannot be reached. Switch it on and bring it closer."
    return f"{path} does not open as a serial port. Check the port setting, or replug the device."


def _until(timeout_s: float) -> Iterator[None]:
    deadline_s = time.monotonic() + timeout_s
    yield
    while time.monotonic() < deadline_s:
        yield


class Port:
    """Held exclusively. Waits end with a BridgeError as soon as `cancel` is set."""

    def __init__(self, pattern: str, cancel: threading.Event) -> None:
        self.path = resolve(pattern)
        self.byte_gap_s = 0.0
        """If set, each byte is written alone, and followed by this pause."""
        self._cancel = cancel
        try:
            self._serial = serial.Serial(
                self.path, _BAUD, timeout=0, write_timeout=0, exclusive=True
            )
        except (OSError, termios.error) as error:
            raise BridgeError(_open_problem(self.path, error)) from error

    def write(self, data: bytes) -> None:
        with self._losing_the_link():
            self._send(data, self._while_wanted(_WRITE_TIMEOUT_S))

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
        for _ in self._while_wanted(timeout_s):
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
            self._send(farewell, _until(_FAREWELL_TIMEOUT_S + len(farewell) * 2 * self.byte_gap_s))
            time.sleep(0.1)  # Closing a Bluetooth port can cut off what was just written.
            if self._serial.out_waiting:
                self._serial.reset_output_buffer()  # Or the kernel would wait 30 s for it to go.
        with contextlib.suppress(OSError):
            self._serial.close()

    def _send(self, data: bytes, tries: Iterator[None]) -> None:
        """pyserial's own time-out cannot be cancelled, and it spins while the port is full."""
        for _ in tries:
            if select.select([], [self._serial], [], _POLL_S)[1]:
                data = data[self._serial.write(data[:1] if self.byte_gap_s else data) :]
                time.sleep(self.byte_gap_s)
            if not data:
                return
        raise TimeoutError

    def _while_wanted(self, timeout_s: float) -> Iterator[None]:
        for _ in _until(timeout_s):
            if self._cancel.is_set():
                raise BridgeError("Stopped while connecting.")
            yield

    @contextlib.contextmanager
    def _losing_the_link(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BridgeError(
                f"The link on {self.path} is down. Check that the device is plugged in, "
                "switched on and in range."
            ) from error
