"""Serves one emulated device in real time on a pty, behind a symlink."""

import contextlib
import fcntl
import logging
import os
import select
import threading
import time
import tty
from pathlib import Path

from firmware_bridge.emulation.device import EmulatedDevice
from firmware_bridge.errors import BridgeError
from firmware_bridge.port import PTYS, emulator_lock

_LEAST_STEP_S = 0.002
"""Each packet is sent when it is due, as by a real device, unless they come faster than this."""
_IDLE_STEP_S = 0.04
_MAX_BACKLOG = 65536
"""Bytes kept for a client that does not read. More are lost, as in a real link's buffers."""

log = logging.getLogger(__name__)


class _Pty:
    """The far end is left to the client alone, which is how its going can be noticed."""

    def __init__(self, link: Path) -> None:
        self.link = link
        self.has_client = False
        self._backlog = b""
        self._fd, far_end = os.openpty()
        try:
            tty.setraw(far_end)
            os.set_blocking(self._fd, False)
            link.symlink_to(os.ttyname(far_end))
        except OSError:
            os.close(self._fd)
            raise
        finally:
            os.close(far_end)

    def read(self, wait_s: float) -> bytes:
        if self.has_client:
            select.select([self._fd], [], [], wait_s)
        else:
            time.sleep(wait_s)  # With no client, select would return at once.
        try:
            received = os.read(self._fd, 4096)
        except BlockingIOError:
            self.has_client = True
            return b""
        except OSError:
            received = b""
        self.has_client = bool(received)
        return received

    def write(self, data: bytes) -> None:
        if not self.has_client:
            self._backlog = b""
            return
        if len(self._backlog) < _MAX_BACKLOG:
            self._backlog += data
        if self._backlog:
            with contextlib.suppress(OSError):  # Full, or the client has just gone.
                self._backlog = self._backlog[os.write(self._fd, self._backlog) :]

    def close(self) -> None:
        self.link.unlink(missing_ok=True)
        os.close(self._fd)


def _is_link_to_pty(path: Path) -> bool:
    return path.is_symlink() and str(path.readlink()).startswith(PTYS)


class DeviceServer:
    """A context manager. If its thread fails, the port vanishes and leaving raises the error."""

    def __init__(self, device: EmulatedDevice, link_dir: Path) -> None:
        self.device = device
        self.link = link_dir / device.name
        self._pty: _Pty | None = None
        self._error: Exception | None = None
        self._stopping = threading.Event()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "DeviceServer":
        with contextlib.ExitStack() as cleanup:
            try:
                self._claim(cleanup)
                self.device.exchange(b"", time.monotonic())  # Faults that are there from the start.
                self._follow_plug()
            except OSError as error:
                raise BridgeError(
                    f"Cannot create {self.link}: {error.strerror}. Choose another link folder."
                ) from error
            thread = threading.Thread(target=self._run, name=self.device.name, daemon=True)
            thread.start()
            cleanup.callback(thread.join)
            cleanup.callback(self._stopping.set)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        if self._error:
            raise self._error

    def _claim(self, cleanup: contextlib.ExitStack) -> None:
        """Pty numbers are reused, so only a lock can tell a served link from a stale one."""
        self.link.parent.mkdir(parents=True, exist_ok=True)
        lock_path = emulator_lock(self.link)
        lock = cleanup.enter_context(lock_path.open("a"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BridgeError(
                f"Another emulator is serving {self.link}. Stop it, or choose another link folder."
            ) from None
        cleanup.callback(lock_path.unlink, missing_ok=True)
        if self.link.exists() and not _is_link_to_pty(self.link):
            raise BridgeError(
                f"{self.link} exists and is not an emulator's link. "
                "Move it, or choose another link folder."
            )
        self.link.unlink(missing_ok=True)
        for renamed in filter(_is_link_to_pty, self.link.parent.glob(f"{self.link.name}-[0-9]*")):
            renamed.unlink()

    def _follow_plug(self) -> None:
        name = self.device.port_name
        if self._pty and self._pty.link.name != name:
            self._pty.close()
            self._pty = None
        if name and not self._pty:
            self.link = self.link.with_name(name)
            self._pty = _Pty(self.link)

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                self._step()
        except Exception as error:
            log.exception("The emulated %s failed", self.device.name)
            self._error = error
        finally:
            if self._pty:
                self._pty.close()

    def _step(self) -> None:
        if self._pty:
            had_client = self._pty.has_client
            due_s = self.device.next_packet_s - time.monotonic() if had_client else _IDLE_STEP_S
            received = self._pty.read(min(max(due_s, _LEAST_STEP_S), _IDLE_STEP_S))
            if had_client and not self._pty.has_client:
                self.device.hang_up()
            self._pty.write(self.device.exchange(received, time.monotonic()))
        else:
            time.sleep(_IDLE_STEP_S)
            self.device.exchange(b"", time.monotonic())
        self._follow_plug()
