"""Reaching the broker that the config names, for the daemon and for its clients alike."""

import contextlib
import socket
import ssl
from typing import Any

from paho.mqtt.client import Client, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion

from edge.common.errors import InputError
from edge.common.keys import OwnCertificate
from edge.common.text_file import read_secret
from edge.config.settings import Mqtt

KEEPALIVE_S = 5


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
