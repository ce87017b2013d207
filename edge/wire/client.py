"""An MQTT client that is set up from the config, for the daemon and for its clients alike."""

import contextlib
import json
import logging
import queue
import secrets
import socket
import ssl
import time
from typing import Any, Self

from paho.mqtt.client import Client, MQTTMessage, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion

from edge.common.errors import AffectdError, InputError
from edge.common.keys import OwnCertificate
from edge.common.text_file import read_secret
from edge.config.settings import Config, Mqtt
from edge.wire.messages import explained

log = logging.getLogger(__name__)

KEEPALIVE_S = 5
_CONNECT_S = 3.0


def host_of(mqtt: Mqtt) -> str:
    """The outside broker, or the embedded one."""
    return mqtt.host or {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(mqtt.bind, mqtt.bind)


def password_of(mqtt: Mqtt) -> str | None:
    return read_secret(mqtt.password, mqtt.password_file, "mqtt.password")


class ClientFactory:
    """Reads the password and the certificates once, so that a bad one stops the start."""

    def __init__(self, mqtt: Mqtt) -> None:
        self.host, self.port = host_of(mqtt), mqtt.port
        self._is_embedded = mqtt.host is None
        self._username, self._password = mqtt.username, password_of(mqtt)
        self._tls = _tls_context(mqtt) if mqtt.uses_tls else None
        self._trusts_own = not (mqtt.ca_file or mqtt.cert_file)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def make(self, client_id: str = "", *, reconnects: bool = False) -> Client:
        client = Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            protocol=MQTTv311,
            reconnect_on_failure=reconnects,
        )
        client.reconnect_delay_set(1, 1)
        client.username_pw_set(self._username, self._password)
        client.on_socket_open = _send_at_once
        if self._tls:
            client.tls_set_context(self._tls)
            client.on_pre_connect = self._trust_own_broker
        return client

    def _trust_own_broker(self, *_: object) -> None:
        """At each try, as the daemon may start, and make its certificate, after this client."""
        if self._tls and self._trusts_own:
            with contextlib.suppress(OSError):  # The handshake then says that it is not trusted.
                self._tls.load_verify_locations(OwnCertificate("broker").path)

    def explain(self, error: Exception) -> str:
        """Why a connection failed, and what to do."""
        if isinstance(error, ssl.SSLCertVerificationError):
            return (
                f"The certificate of the broker at {self} is not trusted ({error.verify_message}). "
                "Set mqtt.ca_file to a copy of it (affectd run names its own as it starts) or of "
                "its signer's, and check mqtt.host and this computer's date."
            )
        cause = getattr(error, "strerror", None) or str(error)
        # A plain broker hangs up on a handshake, answers nonsense, or waits for more.
        is_cut = isinstance(error, ssl.SSLError | ConnectionResetError) or "handshake" in cause
        if self._tls and is_cut:
            return (
                f"The broker at {self} does not seem to speak TLS ({cause}). Set mqtt.port to its "
                "TLS port; or set mqtt.tls = false, and the network can read everything."
            )
        if self._is_embedded:
            return (
                f"No broker answers at {self} ({cause}). Start affectd run, which serves it, with "
                "the same settings; or set mqtt.host."
            )
        return (
            f"No broker answers at {self} ({cause}). Start it, or check mqtt.host, mqtt.port and "
            "mqtt.tls."
        )

    def explain_refusal(self, reason: object) -> str:
        return f"The broker at {self} refused us ({reason}). Check mqtt.username and its password."


def _send_at_once(_client: Client, _userdata: object, sock: Any) -> None:
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _tls_context(mqtt: Mqtt) -> ssl.SSLContext:
    is_embedded = mqtt.host is None
    try:
        trusted = mqtt.ca_file or (mqtt.cert_file if is_embedded else None)
        if is_embedded and not trusted:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # It trusts no authority.
        else:
            context = ssl.create_default_context(cafile=trusted)
        if is_embedded or (trusted and not context.get_ca_certs()):
            # One broker's own certificate identifies it at any address, which it need not name.
            context.check_hostname = False
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        if mqtt.cert_file:
            context.load_cert_chain(mqtt.cert_file, mqtt.key_file, password="")
    except OSError as error:
        raise InputError(
            f"Cannot use mqtt.ca_file, cert_file or key_file ({error.strerror}). Each must be a "
            "PEM file that this user may read, and the key must have no passphrase."
        ) from None
    return context


class Subscriber:
    """A client of one daemon. Topics are those below the daemon's prefix.

    A lasting one waits for a broker that is not there yet, and comes back after losing it.
    """

    def __init__(self, config: Config, *topics: str, lasting: bool = False) -> None:
        self.is_connected = False
        """True once it is subscribed."""
        if "response" in topics:
            topics = (*topics, "explanation")
        self._explanation: dict[str, Any] = {}
        self._prefix, self._topics, self._is_lasting = config.topic_prefix, topics, lasting
        self._factory = ClientFactory(config.mqtt)
        self._client = self._factory.make(reconnects=lasting)
        self._inbox: queue.SimpleQueue[MQTTMessage] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        client, outcome = self._client, queue.Queue[str | None](maxsize=1)

        def settle(problem: str | None) -> None:
            self.is_connected = problem is None
            with contextlib.suppress(queue.Full):  # Only the first outcome is waited for.
                outcome.put_nowait(problem)

        def on_connect(_c: Client, _u: object, _f: object, reason: Any, _p: object) -> None:
            if reason.is_failure:
                settle(self._factory.explain_refusal(reason))
            else:
                client.subscribe([(self._prefix + topic, 1) for topic in self._topics])

        client.on_connect = on_connect
        client.on_subscribe = lambda *_: settle(None)
        client.on_disconnect = lambda *_: setattr(self, "is_connected", False)
        client.on_message = lambda _client, _userdata, message: self._inbox.put(message)
        try:
            client.connect(self._factory.host, self._factory.port, KEEPALIVE_S)
            client.loop_start()
            problem = outcome.get(timeout=_CONNECT_S)
        except (OSError, UnicodeError) as error:
            problem = self._factory.explain(error)
            if self._is_lasting and not isinstance(error, ssl.SSLError | UnicodeError):
                log.warning("%s Waiting for it.", problem)
                client.connect_async(self._factory.host, self._factory.port, KEEPALIVE_S)
                client.loop_start()
                return self
        except queue.Empty:
            problem = self._factory.explain(TimeoutError("it does not speak MQTT"))
        if problem:
            self.__exit__()
            raise AffectdError(problem)
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def request(self, verb: str, fields: dict[str, Any]) -> None:
        """Dropped while there is no broker: paho would deliver it late."""
        if self.is_connected:
            self._client.publish(f"{self._prefix}request/{verb}", json.dumps(fields), qos=1)

    def ask(self, verb: str, fields: dict[str, Any], timeout_s: float) -> dict[str, Any] | None:
        """The reply, or None after the time-out. Subscribe to it, and to any response wanted."""
        fields = {"id": secrets.token_hex(8), **fields}
        self.request(verb, fields)
        deadline_s, brought = time.monotonic() + timeout_s, {}
        while received := self.receive(deadline_s - time.monotonic()):
            topic, payload = received
            if topic == "response" and verb in (
                "turn_end",
                "topic",
                "go_on",
            ):  # It precedes its reply.
                brought = {"response": payload}
            elif topic == f"reply/{verb}" and payload.get("id") == fields["id"]:
                return payload | brought if payload.get("ok") else payload
        return None

    def receive(self, timeout_s: float) -> tuple[str, dict[str, Any]] | None:
        """The next topic and payload, or None after the time-out. Skips what is not an object.

        A response comes with its explanation put back, if this account may read that.
        """
        deadline_s = time.monotonic() + timeout_s
        while True:
            try:
                message = self._inbox.get(timeout=max(0.0, deadline_s - time.monotonic()))
                payload = json.loads(message.payload)
            except queue.Empty:
                return None
            except (ValueError, RecursionError):
                continue
            if not isinstance(payload, dict):
                continue
            topic = message.topic.removeprefix(self._prefix)
            if topic == "explanation":
                self._explanation = payload
                continue
            with contextlib.suppress(KeyError, TypeError):
                if topic == "response" and payload["seq"] == self._explanation["seq"] + 1:
                    payload = explained(payload, self._explanation)
            return topic, payload
