"""What a process that runs for days owes its host: signs of life, and its freed memory."""

import contextlib
import ctypes
import gc
import os
import socket
import time
from collections.abc import Callable

_PERIOD_S = 60.0
_malloc_trim = getattr(ctypes.pythonapi, "malloc_trim", None)  # Only glibc has it.


class HeapKeeper:
    """In a steady loop neither Python nor glibc hands memory back, which adds megabytes a day."""

    def __init__(self) -> None:
        self._due_s: float | None = None

    def tick(self, now_s: float) -> None:
        if self._due_s is not None and now_s < self._due_s:
            return
        gc.collect()  # A full collection also empties Python's free lists.
        if self._due_s is None:
            gc.freeze()  # Later ones pass over all that was loaded at the start, and so are quick.
        if _malloc_trim:
            _malloc_trim(0)
        self._due_s = now_s + _PERIOD_S


def unix_less(clock: Callable[[], float]) -> float:
    """What turns the clock's times into Unix seconds. A pause between two readings lowers it."""
    return max(time.time() - clock() for _ in range(3))


def notify(state: str) -> None:
    """Tells systemd, if it is there, that we are ready, alive or stopping. Never blocks."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
            sock.setblocking(False)
            sock.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)
