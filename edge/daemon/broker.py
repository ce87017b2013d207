"""The broker that the daemon runs itself when it is not given one."""

import asyncio
import concurrent.futures
import contextlib
import hmac
import logging
import socket
import ssl
import threading
import time
from dataclasses import dataclass, field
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
from paho.mqtt.client import topic_matches_sub

from edge.common.keys import OwnCertificate
from edge.common.ports import listen
from edge.common.rate_limit import TokenBucket
from edge.config.settings import Mqtt
from edge.wire.mqtt import password_of

log = logging.getLogger(__name__)

_REQUESTS = (100.0, 150.0)
"""From one client: at once, and then per second."""
_SUBSCRIPTION_REFUSED = 0x80
_IF_IN_USE = 'If that is Mosquitto or another affectd, set mqtt.host = "127.0.0.1" to use it'


class OneAccount(BaseAuthPlugin):  # type: ignore[misc]
    """Admits the configured account, or anyone if there is none."""

    @dataclass
    class Config:
        username: str | None = None
        password: str | None = field(default=None, repr=False)

    async def authenticate(self, *, session: Session) -> bool:
        account = self.config
        return account.password is None or (
            session.username == account.username
            and hmac.compare_digest((session.password or "").encode(), account.password.encode())
        )


class _PacedReader(ReaderAdapter):  # type: ignore[misc]
    """Reads a client's requests no faster than a broker in the daemon's process can spare.

    The rest wait in that client's own socket, and hold up nobody else.
    """

    def __init__(self, reader: ReaderAdapter) -> None:
        self._reader, self._allowance = reader, TokenBucket(*_REQUESTS)

    async def read(self, n: int = -1) -> bytes:
        data: bytes = await self._reader.read(n)
        if data.startswith(b"affectd/") and b"/request/" in data:  # A topic is read by itself.
            while not self._allowance.take(time.monotonic()):
                await asyncio.sleep(1 / self._allowance.per_s)
        return data

    def feed_eof(self) -> None:
        self._reader.feed_eof()


class _Broker(Broker):  # type: ignore[misc]
    """Opens no port: it is handed its connections.

    It keeps the retained messages itself, as amqtt would send a newcomer all that anyone has
    subscribed to.
    """

    def __init__(self, username: str | None, password: str | None) -> None:
        account = {"username": username, "password": password}
        listeners = {"default": ListenerConfig(ListenerType.EXTERNAL)}
        plugins = {f"{__name__}.{OneAccount.__name__}": account}
        super().__init__(BrokerConfig(listeners=listeners, plugins=plugins))
        self._kept: dict[str, tuple[bytes, int]] = {}
        self._deliveries: set[asyncio.Future[Any]] = set()

    async def serve_tcp(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        paced = _PacedReader(StreamReaderAdapter(reader))
        await self.external_connected(paced, StreamWriterAdapter(writer), "default")

    async def serve_websocket(self, websocket: websockets.ServerConnection) -> None:
        paced = _PacedReader(WebSocketsReader(websocket))
        await self.external_connected(paced, WebSocketsWriter(websocket), "default")

    async def retain_message(
        self, _source: Session | None, topic: str, data: bytes, qos: int | None = None
    ) -> None:
        if data:
            self._kept[topic] = (data, qos or 0)
        else:
            self._kept.pop(topic, None)

    async def add_subscription(self, subscription: tuple[str, int], session: Session) -> int:
        granted_qos: int = await super().add_subscription(subscription, session)
        if granted_qos != _SUBSCRIPTION_REFUSED:
            _, handler = self.sessions[session.client_id]
            sends = [
                handler.mqtt_publish(topic, data, min(qos, granted_qos), retain=True)
                for topic, (data, qos) in self._kept.items()
                if topic_matches_sub(subscription[0], topic)
            ]
            # Not awaited, so that they follow the acknowledgement of the subscription.
            self._deliveries.add(delivery := asyncio.gather(*sends, return_exceptions=True))
            delivery.add_done_callback(self._deliveries.discard)
        return granted_qos


class EmbeddedBroker:
    def __init__(self, mqtt: Mqtt) -> None:
        self._mqtt = mqtt
        self._started: concurrent.futures.Future[None] = concurrent.futures.Future()
        self._stop: concurrent.futures.Future[None] = concurrent.futures.Future()

    def __enter__(self) -> Self:
        for name in ("amqtt", "transitions", "websockets", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # They log whole sessions.
        mqtt, password = self._mqtt, password_of(self._mqtt)
        tls = self._tls()  # First, so that whoever finds the port open finds the certificate.
        tcp = listen(mqtt.bind, mqtt.port, "mqtt.port", _IF_IN_USE)
        ws = listen(mqtt.bind, mqtt.ws_port, "mqtt.ws_port", _IF_IN_USE) if mqtt.ws_port else None
        serving = self._serve(tcp, ws, password, tls)
        self._thread = threading.Thread(
            target=asyncio.run, args=[serving], name="broker", daemon=True
        )
        self._thread.start()
        self._started.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set_result(None)
        self._thread.join(0.3)

    async def _serve(
        self,
        tcp: socket.socket,
        ws: socket.socket | None,
        password: str | None,
        tls: ssl.SSLContext | None,
    ) -> None:
        # Any site that is open in a browser may connect to a WebSocket on loopback. Without a
        # password, only programs (which send no origin) and the listed pages are let in.
        origins = None if password else [None, *map(websockets.Origin, self._mqtt.ws_origins)]
        async with contextlib.AsyncExitStack() as servers:
            try:
                broker = _Broker(self._mqtt.username, password)
                await broker.start()
                server = await asyncio.start_server(broker.serve_tcp, sock=tcp, ssl=tls)
                await servers.enter_async_context(server)
                if ws:
                    mqtt = [websockets.Subprotocol("mqtt")]
                    ws_server = websockets.serve(
                        broker.serve_websocket, sock=ws, ssl=tls, origins=origins, subprotocols=mqtt
                    )
                    await servers.enter_async_context(ws_server)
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
