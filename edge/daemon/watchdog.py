"""Telling systemd that the daemon is ready, alive or stopping (sd_notify(3))."""

import contextlib
import os
import socket


def notify(state: str) -> None:
    """Does nothing outside systemd, and never blocks."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
            sock.setblocking(False)
            sock.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)
