"""Listening on a TCP port, with errors that name the setting to change."""

import errno
import socket

from edge.common.errors import AffectdError


class PortInUse(AffectdError):
    pass


def listen(bind: str, port: int, key: str, advice: str = "Stop what uses it") -> socket.socket:
    """`key` is the port's setting, and `advice` what else to do if the port is in use."""
    family = socket.AF_INET6 if ":" in bind else socket.AF_INET
    try:
        sock = socket.create_server((bind, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortInUse(f"Port {port} is in use. {advice}; otherwise change {key}.") from None
        section = key.partition(".")[0]
        raise AffectdError(
            f"Cannot listen on {bind}:{port}: {error.strerror}. Change {section}.bind or {key}."
        ) from None
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return sock


def is_free(bind: str, port: int, key: str) -> bool:
    try:
        listen(bind, port, key).close()
    except PortInUse:
        return False
    return True
