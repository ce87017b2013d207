"""The broker, and whether a daemon is already there. Nothing is published."""

import errno
import socket
import time

from edge.common.errors import AffectdError
from edge.config.settings import Config, Mqtt
from edge.doctor.finding import Outcome
from edge.wire.client import ClientFactory, Subscriber, host_of

_RETAINED_S = 1.0


class BrokerCheck:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.found_daemon = False
        """Whether one with this device_id says that it is online."""

    def run(self) -> Outcome:
        mqtt = self._config.mqtt
        ClientFactory(mqtt)  # Reads the password and the certificates.
        if not mqtt.host:
            return self._embedded(mqtt)
        self.found_daemon = _is_daemon_online(self._config)
        who = f"the account {mqtt.username}" if mqtt.username else "us without an account"
        return "ok", f"{mqtt.host}:{mqtt.port} accepts {who}{_over(mqtt)}."

    def _embedded(self, mqtt: Mqtt) -> Outcome:
        if _is_free(mqtt.bind, mqtt.port, "mqtt.port"):
            if mqtt.ws_port and not _is_free(mqtt.bind, mqtt.ws_port, "mqtt.ws_port"):
                return "fault", f"Port {mqtt.ws_port} is in use. Change mqtt.ws_port."
            return "ok", f"The embedded broker can listen on {mqtt.bind}:{mqtt.port}{_over(mqtt)}."
        try:
            self.found_daemon = _is_daemon_online(self._config)
        except AffectdError:
            self.found_daemon = False
        if self.found_daemon:
            return "ok", f"The daemon's broker answers at {host_of(mqtt)}:{mqtt.port}{_over(mqtt)}."
        return "fault", (
            f"The embedded broker's port, {mqtt.port}, is in use. If that is a broker, set "
            f'mqtt.host = "{host_of(mqtt)}" to use it; otherwise change mqtt.port.'
        )


def _over(mqtt: Mqtt) -> str:
    return ", over TLS" if mqtt.uses_tls else ""


def _is_free(address: str, port: int, key: str) -> bool:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with socket.socket(family) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((address, port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return False
            raise AffectdError(
                f"The embedded broker cannot use {address}:{port}: {error.strerror}. "
                f"Change mqtt.bind or {key}."
            ) from None
    return True


def _is_daemon_online(config: Config) -> bool:
    with Subscriber(config, "status") as subscriber:
        deadline_s = time.monotonic() + _RETAINED_S
        # The embedded broker also sends what is retained under other clients' subscriptions.
        while received := subscriber.receive(deadline_s - time.monotonic()):
            if received[0] == "status":
                return received[1].get("state") == "online"
    return False
