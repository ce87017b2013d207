"""The broker that the daemon runs itself when it is not given one."""

import asyncio
import concurrent.futures
import errno
import hmac
import logging
import socket
import ssl
import threading
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import websockets
from amqtt.adapters import (
    ReaderAdapter,
    StreamReaderAdapter,
    StreamWriterAdapter,
    WebSocketsReader,
    WebSocketsWriter,
)
from amqtt.broker import Broker
from amqtt.contexts import BrokerConfig, ListenerConfig, ListenerType
from amqtt.plugins.base import BaseAuthPlugin
from amqtt.session import Session

from edge.common.errors import AffectdError
from edge.common.keys import OwnCertificate
from edge.config.settings import Mqtt
from edge.daemon.gate import Bucket
from edge.wire.client import password_of

log = logging.getLogger(__name__)

_REQUESTS = (100.0, 150.0)
"""From one client: at once, and then per second."""


class OneAccount(BaseAuthPlugin):  # type: ignore[misc]
    """Admits the configured account, or anyone if there is none."""

    @dataclass
    class Config:
        username: str | None = None
        password: str | None = field(default=None, repr=False)

    async def authenticate(self, *, session: Session) -> bool:
        password = self._get_config_option("password")
        return password is None or (
            session.username == self._get_config_option("username")
            and hmac.compare_digest((session.password or "").encode(), password.encode())
        )


class _PacedReader(ReaderAdapter):  # type: ignore[misc]
    """Reads a client's requests no faster than a broker in the daemon's process can spare.

    The rest wait in that client's own socket, and hold up nobody else.
    """

    def __init__(self, reader: ReaderAdapter) -> None:
        self._reader, self._allowance = reader, Bucket(*_REQUESTS)

    async def read(self, n: int = -1) -> bytes:
        data: bytes = await self._reader.read(n)
        if data.startswith(b"affectd/") and b"/request/" in data:  # A topic is read by itself.
            while not self._allowance.take(time.monotonic()):
                await asyncio.sleep(1 / self._allowance.per_s)
        return data

    def feed_eof(self) -> None:
        self._reader.feed_eof()


class _Broker(Broker):  # type: ignore[misc]
    """Serves sockets that were opened beforehand, so that a port in use is reported plainly."""

    sockets: dict[str, socket.socket]
    tls: ssl.SSLContext | None
    origins: Any

    async def stream_connected(self, reader: Any, writer: Any, listener_name: str) -> None:
        paced = _PacedReader(StreamReaderAdapter(reader))
        await self.external_connected(paced, StreamWriterAdapter(writer), listener_name)

    async def ws_connected(self, websocket: Any, listener_name: str) -> None:
        paced = _PacedReader(WebSocketsReader(websocket))
        await self.external_connected(paced, WebSocketsWriter(websocket), listener_name)

    async def _publish_retained_messages_for_subscription(
        self, subscription: tuple[str, int], session: Session
    ) -> None:
        """amqtt would send a newcomer the retained messages that anyone has subscribed to."""
        subscribers = self._subscriptions.get(subscription[0], ())
        if any(its.client_id == session.client_id for its, _ in subscribers):
            await super()._publish_retained_messages_for_subscription(subscription, session)

    async def _create_server_instance(self, listener_name: str, *_: Any) -> Any:
        sock = self.sockets[listener_name]
        if listener_name == "default":
            serve = partial(self.stream_connected, listener_name=listener_name)
            return await asyncio.start_server(serve, sock=sock, ssl=self.tls)
        return await websockets.serve(
            partial(self.ws_connected, listener_name=listener_name),
            sock=sock,
            ssl=self.tls,
            origins=self.origins,
            subprotocols=[websockets.Subprotocol("mqtt")],
        )


class EmbeddedBroker:
    def __init__(self, mqtt: Mqtt) -> None:
        self._mqtt = mqtt
        self._started: concurrent.futures.Future[None] = concurrent.futures.Future()
        self._stop: concurrent.futures.Future[None] = concurrent.futures.Future()

    def __enter__(self) -> Self:
        for name in ("amqtt", "transitions", "websockets", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # They log whole sessions.
        password = password_of(self._mqtt)
        tls = self._tls()  # First, so that whoever finds the port open finds the certificate.
        sockets = {"default": self._listen(self._mqtt.port, "mqtt.port")}
        if self._mqtt.ws_port:
            sockets["ws"] = self._listen(self._mqtt.ws_port, "mqtt.ws_port")
        self._thread = threading.Thread(
            target=asyncio.run,
            args=[self._serve(sockets, password, tls)],
            name="broker",
            daemon=True,
        )
        self._thread.start()
        self._started.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set_result(None)
        self._thread.join(0.3)

    def _listen(self, port: int, key: str) -> socket.socket:
        bind = self._mqtt.bind
        family = socket.AF_INET6 if ":" in bind else socket.AF_INET
        try:
            sock = socket.create_server((bind, port), family=family)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise AffectdError(
                    f"Port {port} is in use, perhaps by Mosquitto or another affectd. To use the "
                    f'broker that is there, set mqtt.host = "127.0.0.1"; otherwise change {key}.'
                ) from None
            raise AffectdError(
                f"Cannot listen on {bind}:{port}: {error.strerror}. Change mqtt.bind or {key}."
            ) from None
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
        return sock

    async def _serve(
        self, sockets: dict[str, socket.socket], password: str | None, tls: ssl.SSLContext | None
    ) -> None:
        try:
            kinds = {"default": ListenerType.TCP, "ws": ListenerType.WS}
            account = {"username": self._mqtt.username, "password": password}
            broker = _Broker(
                BrokerConfig(
                    listeners={name: ListenerConfig(kinds[name]) for name in sockets},
                    plugins={f"{__name__}.{OneAccount.__name__}": account},
                )
            )
            broker.sockets, broker.tls = sockets, tls
            # Any site that is open in a browser may connect to a WebSocket on loopback. Without a
            # password, only programs (which send no origin) and the listed pages are let in.
            broker.origins = None if password else [None, *self._mqtt.ws_origins]
            await broker.start()
        except Exception as error:  # noqa: BLE001 - raised again in the thread that waits.
            self._started.set_exception(error)
            return
        self._started.set_result(None)
        await asyncio.wrap_future(self._stop)
        await asyncio.sleep(0.05)  # For the daemon's last message to reach the subscribers.
        await broker.shutdown()

    def _tls(self) -> ssl.SSLContext | None:
        if not self._mqtt.uses_tls:
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        if self._mqtt.cert_file:
            context.load_cert_chain(self._mqtt.cert_file, self._mqtt.key_file)
        else:
            own = OwnCertificate("broker")
            own.load_into(context)
            log.info("The broker speaks TLS. Give clients %s (%s).", own.path, own.fingerprint)
        return context
