"""The broker, and whether a daemon is already there. Nothing is published."""

from edge.common.errors import AffectdError
from edge.common.ports import is_free
from edge.config.settings import Config, Mqtt
from edge.doctor.finding import Outcome
from edge.wire.client import DaemonClient
from edge.wire.mqtt import ClientFactory, host_of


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
        if is_free(mqtt.bind, mqtt.port, "mqtt.port"):
            if mqtt.ws_port and not is_free(mqtt.bind, mqtt.ws_port, "mqtt.ws_port"):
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


def _is_daemon_online(config: Config) -> bool:
    with DaemonClient(config, "status") as daemon:
        return daemon.is_online()
