"""The one client of a daemon: connecting, finding it, asking it and waiting for it."""

import contextlib
import json
import logging
import queue
import secrets
import ssl
import time
from collections.abc import Iterator, Mapping
from typing import Any, Self

from paho.mqtt.client import Client, MQTTMessage

from edge.common.errors import AffectdError
from edge.config.settings import Config
from edge.wire.messages import explained, reply
from edge.wire.mqtt import KEEPALIVE_S, ClientFactory
from edge.wire.requests import BadRequest, encode_request, parse_request

log = logging.getLogger(__name__)

Fields = dict[str, Any]

TIMEOUTS_S = {
    "connect": 3.0,
    "retained": 1.0,  # What the broker holds, it sends as soon as we subscribe.
    "health": 3.5,  # A running daemon sends it each second.
    "message": 10.0,  # Enough for a daemon that is just starting.
    "reply": 8.0,
    "reply/model_load": 30.0,
    "reply/calibrate": 130.0,
}
_BRING_A_RESPONSE = ("turn_end", "topic", "go_on", "say")


class NoAnswer(AffectdError):
    def __init__(self, prefix: str, timeout_s: float) -> None:
        super().__init__(
            f"No daemon answers under {prefix} within {timeout_s:g} s. Check that it is running, "
            "and give this command the same --config or device_id."
        )


class Refused(AffectdError):
    def __init__(self, problem: str, code: str) -> None:
        super().__init__(problem)
        self.code = code
        """For programs: it is stable, and the wording is not."""


def unreadable(verb: str, fields: Fields) -> Fields | None:
    """The refusal of a request whose id the daemon could not read, and so could not echo."""
    try:
        parse_request(verb, encode_request(fields))
    except BadRequest as error:
        if error.id is None:
            return dict(reply(verb, None, str(error), error.code).body)
    return None


def as_json(fields: Mapping[str, object]) -> str:
    """A lab's values are often NumPy's."""

    def plain(value: Any) -> object:
        if not hasattr(value, "tolist"):
            raise Refused(f"JSON cannot hold a {type(value).__name__}. Convert it.", "invalid")
        return value.tolist()

    return json.dumps(dict(fields), default=plain)


class DaemonClient:
    """Hears the topics that it is given, which are those below the daemon's prefix.

    A lasting one waits for a broker that is not there yet, and comes back after losing it.
    """

    def __init__(self, config: Config, *topics: str, lasting: bool = False) -> None:
        self.is_connected = False
        """True once it is subscribed."""
        self.latest: dict[str, Fields] = {}
        """By topic, the last payload that has been received."""
        if "response" in topics:
            topics = (*topics, "explanation")
        self._prefix, self._topics, self._is_lasting = config.topic_prefix, topics, lasting
        self._wording_s = config.llm.deadline_s if config.llm.url else 0.0
        self._factory = ClientFactory(config.mqtt)
        self._client = self._factory.make(reconnects=lasting)
        # A SimpleQueue waits for ever if it is disturbed just as its timeout passes.
        self._inbox: queue.Queue[MQTTMessage] = queue.Queue()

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
            problem = outcome.get(timeout=TIMEOUTS_S["connect"])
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

    def is_online(self) -> bool:
        """What its status says. That may be a dead daemon's: only health shows one to be alive."""
        with contextlib.suppress(NoAnswer):
            self.wait("status", TIMEOUTS_S["retained"])
        return self.latest.get("status", {}).get("state") == "online"

    def request(self, verb: str, fields: Fields) -> None:
        """Dropped while there is no broker: paho would deliver it late."""
        if self.is_connected:
            qos = 0 if verb == "clock" else 1  # An acknowledgement can hold up the reply behind it.
            self._client.publish(f"{self._prefix}request/{verb}", encode_request(fields), qos)

    def ask(self, verb: str, fields: Fields) -> Fields:
        """The reply, with any response that it brought. Raises NoAnswer."""
        fields = {"id": secrets.token_hex(8), **fields}
        if refused := unreadable(verb, fields):
            return refused
        self.request(verb, fields)
        brought = {}
        for topic, payload in self.messages(self.reply_timeout_s(verb)):
            if topic == "response" and verb in _BRING_A_RESPONSE:  # It precedes its reply.
                brought = {"response": payload}
            elif topic == f"reply/{verb}" and payload.get("id") == fields["id"]:
                return payload | brought if payload.get("ok") else payload
        raise NoAnswer(self._prefix, self.reply_timeout_s(verb))

    def call(self, verb: str, /, **fields: object) -> Fields:
        """As `ask`, but a refusal is raised."""
        if not (answer := self.ask(verb, fields)).get("ok"):
            raise Refused(str(answer.get("error")), str(answer.get("code")))
        return answer

    def reply_timeout_s(self, verb: str) -> float:
        timeout_s = TIMEOUTS_S.get(f"reply/{verb}", TIMEOUTS_S["reply"])
        return timeout_s + (self._wording_s if verb == "turn_end" else 0.0)

    def wait(
        self, topic: str, timeout_s: float = TIMEOUTS_S["message"], **wanted: object
    ) -> Fields:
        """The next payload on the topic that has the wanted fields. Raises NoAnswer."""
        for its_topic, payload in self.messages(timeout_s):
            if its_topic == topic and wanted.items() <= payload.items():
                return payload
        raise NoAnswer(self._prefix, timeout_s)

    def receive(self, timeout_s: float) -> tuple[str, Fields] | None:
        return next(self.messages(timeout_s), None)

    def messages(self, timeout_s: float) -> Iterator[tuple[str, Fields]]:
        """Topics and payloads, until the time is up and none waits. Skips what is not an object.

        A response comes with its explanation put back, if this account may read that.
        """
        deadline_s = time.monotonic() + timeout_s
        while True:
            try:
                message = self._inbox.get(timeout=max(0.0, deadline_s - time.monotonic()))
                payload = json.loads(message.payload)
            except queue.Empty:
                return
            except (ValueError, RecursionError):
                continue
            if not isinstance(payload, dict):
                continue
            topic = message.topic.removeprefix(self._prefix)
            with contextlib.suppress(KeyError, TypeError):
                if topic == "response" and payload["seq"] == self.latest["explanation"]["seq"] + 1:
                    payload = explained(payload, self.latest["explanation"])
            if not topic.startswith("reply/"):  # Anyone can make up any number of those.
                self.latest[topic] = payload
            if topic != "explanation":
                yield topic, payload
