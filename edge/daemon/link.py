"""The daemon's connection to the broker. Nothing here ever blocks its caller."""

import contextlib
import itertools
import json
import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage

from edge.common.errors import AffectdError
from edge.config.settings import Config
from edge.daemon.outbox import Outbox
from edge.wire.client import TIMEOUTS_S, DaemonClient
from edge.wire.messages import RETAINED, Message, Status, enveloped, explanation, unexplained
from edge.wire.mqtt import KEEPALIVE_S, ClientFactory

log = logging.getLogger(__name__)

_RETRY_S = 0.5
_CONNECT_S = 1.0
_GOODBYE_S = 0.4
_RETAINED_S = 0.1
"""A start waits this long for a status that may not exist. The link finds a twin that is missed."""
TWIN = "Another daemon publishes under {}. Stop it, or give each its own device_id."


def broker_if_needed(config: Config) -> contextlib.AbstractContextManager[object]:
    """Refuses a broker on which another daemon has this device_id."""
    if config.mqtt.host:
        if _has_twin(config):
            raise AffectdError(TWIN.format(config.topic_prefix))
        return contextlib.nullcontext()
    from edge.daemon.broker import EmbeddedBroker  # Late: it costs time and memory.

    return EmbeddedBroker(config.mqtt)


def _has_twin(config: Config) -> bool:
    with contextlib.suppress(AffectdError), DaemonClient(config, "status", "health") as other:
        other.wait("status", _RETAINED_S, state="online")
        return bool(other.wait("health", TIMEOUTS_S["health"]))
    return False


class Link:
    """Publishes only to a broker that has just answered.

    Bytes written to a stalled broker wait in the sockets and reach the avatar late, as if they
    were news. So each batch is preceded by a round trip with no effect, an UNSUBSCRIBE from a
    topic that was never subscribed to, and is sent on its answer if it is still fresh. Each
    connection has a new client, because paho would resend its unacknowledged messages.

    Requests come over a connection of their own, or that answer would wait behind a flood of them.
    """

    def __init__(self, config: Config, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self.boot_id = secrets.token_hex(4)
        self.on_request: Callable[[str, bytes], object] | None = None
        self.on_publish: Callable[[str, str], None] | None = None
        self.on_twin: Callable[[], None] = lambda: None
        """Called if a daemon that started earlier turns out to have the same device_id."""
        self.connected = threading.Event()
        self._online = Status(state="online", started_at=round(time.time(), 6))
        mqtt = config.mqtt
        # The embedded broker, like one with no accounts, lets every client read `affect` anyway.
        self._has_accounts = bool(mqtt.host and (mqtt.username or mqtt.cert_file))
        # Not the boot ID, which is public: whoever takes a client's ID disconnects that client.
        self._client_id = f"affectd-{secrets.token_hex(7)}"
        self._prefix = config.topic_prefix
        self._factory = ClientFactory(config.mqtt)
        self._seq = itertools.count()
        self._lock = threading.RLock()
        self.outbox = Outbox()
        self._retained: dict[str, str] = {}
        self._client: Client | None = None
        self._listening_client: Client | None = None
        self._is_probing = False
        self._problem: str | None = None
        self._stopping, self._is_listening = threading.Event(), threading.Event()
        self._thread = self._connection(self._publisher, "mqtt")

    def start(self) -> None:
        self.publish(Message("status", self._online))
        if self.on_request:
            self._connection(self._listener, "requests").start()
        else:
            self._is_listening.set()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self.publish(Message("status", Status(state="offline")))
        if self._listening_client:
            self._listening_client.disconnect()
        if self.connected.is_set():
            self._thread.join(_GOODBYE_S)

    def publish(
        self,
        message: Message,
        born_s: float | None = None,
        *,
        is_kept: bool = True,
        defer: Callable[[Callable[[], None]], None] | None = None,
    ) -> None:
        """`born_s` is when its content was true, on our clock; by default, now.

        One that is not kept stays out of the session's file. `defer` is left to do the sending.
        """
        with self._lock:
            if message.topic == "response":
                self.publish(explanation(message.body), is_kept=False)
            fields = self._enveloped(message)
            sent = payload = _encode(fields)
            if message.topic == "reply/clock":
                # A round trip before it, or an acknowledgement after, would bias the offset.
                if self._client:
                    self._client.publish(self._prefix + message.topic, sent)
                return
            if message.topic == "response" and self._has_accounts:
                sent = _encode(unexplained(fields))
            if self.on_publish and is_kept:
                self.on_publish(message.topic, payload)
            if defer:
                defer(lambda: self._send(message.topic, sent, born_s))
            else:
                self._send(message.topic, sent, born_s)

    def _send(self, topic: str, payload: str, born_s: float | None) -> None:
        with self._lock:
            self.outbox.put(topic, payload, born_s or self._clock())
            if topic in RETAINED:
                self._retained[topic] = payload
            self._probe()

    def _enveloped(self, message: Message) -> dict[str, Any]:
        return enveloped(message, self.boot_id, next(self._seq), time.time())

    def _retain_again(self) -> None:
        with self._lock:
            for topic, payload in self._retained.items():
                self.outbox.put(topic, payload, 0.0)
            self._probe()

    def _probe(self) -> None:
        if self._client and not self._is_probing:
            self._is_probing = True
            self._client.unsubscribe(f"{self._prefix}probe")

    def _flush(self, client: Client, *_: object) -> None:
        with self._lock:
            self._is_probing = False
            for queued in self.outbox.take(self._clock()):
                sent = client.publish(
                    self._prefix + queued.topic, queued.payload, queued.qos, queued.retain
                )
                if queued.topic == "status" and json.loads(queued.payload)["state"] == "offline":
                    self._leave_after(client, sent.mid)

    def _leave_after(self, client: Client, last_mid: int) -> None:
        def on_publish(_client: Client, _userdata: object, mid: int, *_: object) -> None:
            if mid == last_mid:
                client.disconnect()

        client.on_publish = on_publish

    def _connection(self, new_client: Callable[[], Client], name: str) -> threading.Thread:
        def keep_connected() -> None:
            while not self._stopping.is_set():
                self._stay_connected(new_client())
                self._stopping.wait(_RETRY_S)

        return threading.Thread(target=keep_connected, name=name, daemon=True)

    def _stay_connected(self, client: Client) -> None:
        ended = threading.Event()
        client.on_disconnect = lambda *_: ended.set()
        client.connect_timeout = _CONNECT_S
        # An exception in a callback would otherwise end the client's thread.
        client.suppress_exceptions = True
        client.enable_logger(logging.getLogger("paho"))
        try:
            client.connect(self._factory.host, self._factory.port, KEEPALIVE_S)
        except (OSError, UnicodeError) as error:
            self._report(self._factory.explain(error))
            return
        client.loop_start()
        ended.wait()
        if client is self._listening_client:
            self._is_listening.clear()
        else:
            with self._lock:
                self._client = None
            self.connected.clear()
        if not self._stopping.is_set() and not self._problem:
            self._report(self._factory.explain(ConnectionError("the connection ended")))
        client.loop_stop()

    def _listener(self) -> Client:
        def on_connect(client: Client, _u: object, _f: object, reason: Any, _p: object) -> None:
            if self._is_accepted(reason):
                client.subscribe(f"{self._prefix}request/+", 1)

        client = self._listening_client = self._factory.make(f"{self._client_id}r")
        client.on_connect, client.on_message = on_connect, self._on_request
        client.on_subscribe = lambda *_: self._is_listening.set()
        return client

    def _publisher(self) -> Client:
        self._is_listening.wait()  # So that whoever sees `online` can ask at once.
        client = self._factory.make(self._client_id)
        client.max_inflight_messages = 0  # No limit: paho's own queue would not keep the order.
        will = _encode(self._enveloped(Message("status", Status(state="lost"))))
        client.will_set(f"{self._prefix}status", will, qos=1, retain=True)
        client.on_connect, client.on_unsubscribe = self._on_connect, self._flush
        client.on_message = lambda _client, _userdata, status: self._check_status(status)
        return client

    def _is_accepted(self, reason: Any) -> bool:
        if reason.is_failure:
            self._report(self._factory.explain_refusal(reason))
        return not reason.is_failure

    def _on_connect(self, client: Client, _u: object, _f: object, reason: Any, _p: object) -> None:
        if not self._is_accepted(reason):
            return
        log.info("Publishing under %s at %s.", self._prefix, self._factory)
        self._problem = None
        if self.on_request:
            client.subscribe(f"{self._prefix}status")
        with self._lock:
            self._client, self._is_probing = client, False
            self._retain_again()  # A restarted broker has lost them.
        self.connected.set()

    def _on_request(self, _client: Client, _userdata: object, message: MQTTMessage) -> None:
        # A retained request would act again at every start.
        if self.on_request and not message.retain and not self._stopping.is_set():
            self.on_request(message.topic.rpartition("/")[2], bytes(message.payload))

    def _check_status(self, message: MQTTMessage) -> None:
        if message.retain:
            return
        with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
            status = json.loads(message.payload)
            is_online = status["state"] == "online"
            if self._stopping.is_set() or (is_online and status["boot_id"] == self.boot_id):
                return
            own = (self._online["started_at"], self.boot_id)
            if is_online and (status.get("started_at", math.inf), status["boot_id"]) < own:
                self.on_twin()
                return
            if is_online:
                log.warning(TWIN.format(self._prefix))
            # It was a twin, which gives way on hearing this, or our own earlier connection's will.
            self._retain_again()

    def _report(self, problem: str) -> None:
        if problem != self._problem:
            log.warning("%s Still trying.", problem)
        self._problem = problem


def _encode(fields: dict[str, Any]) -> str:
    return json.dumps(fields, allow_nan=False, separators=(",", ":"))
