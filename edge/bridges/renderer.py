"""The UDP socket to a renderer, which may start late, stop and start again."""

import logging
import socket
import time

from edge.common.errors import InputError

log = logging.getLogger(__name__)

_QUIET_S = 3.0  # Refusals from another computer come only about once a second.


class Renderer:
    def __init__(self, host: str, port: int) -> None:
        self._name = f"{host}:{port}"
        self._failed_s: float | None = None
        try:
            # IPv4 first: localhost also means ::1, where few renderers listen.
            family, kind, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
            self._socket = socket.socket(family, kind)
            self._socket.connect(address)  # Only a connected socket hears of refusals.
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"Cannot send to {host} ({getattr(error, 'strerror', 'not a name')}). Give --host "
                "the name or address of the renderer's computer, and its port as --port."
            ) from None
        self._socket.setblocking(False)

    def __str__(self) -> str:
        return self._name

    def close(self) -> None:
        self._socket.close()

    def send(self, datagram: bytes) -> None:
        try:
            self._socket.send(datagram)
        except OSError as error:
            if self._failed_s is None:
                log.warning(
                    "Nothing takes UDP at %s (%s). Start the renderer, or check --host and "
                    "--port. Still sending.",
                    self,
                    error.strerror,
                )
            self._failed_s = time.monotonic()
        if self._failed_s is not None and time.monotonic() > self._failed_s + _QUIET_S:
            self._failed_s = None
            log.info("Frames to %s are no longer refused.", self)
