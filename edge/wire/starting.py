"""A sign, for consoles on this computer, that a daemon is still loading its kernels.

Until then it has no link to the broker, or no time to answer on it. The sign is a socket that is in
no folder, so it goes with the daemon however that ends.
"""

import contextlib
import hashlib
import socket
from collections.abc import Iterator

from edge.config.settings import Config


def _address(config: Config) -> str:
    daemon = f"{config.device_id}:{config.mqtt.port}".encode()
    return f"\0affectd-loading-{hashlib.sha256(daemon).hexdigest()[:16]}"


@contextlib.contextmanager
def loading(config: Config) -> Iterator[None]:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sign:
        with contextlib.suppress(OSError):  # A twin has it, and is told so once both have loaded.
            sign.bind(_address(config))
        yield


def is_loading(config: Config) -> bool:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
        return probe.connect_ex(_address(config)) == 0
