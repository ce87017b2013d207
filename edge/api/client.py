"""A running daemon, as a lab's own program sees it."""

import json
import logging
import queue
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from time import monotonic
from time import time as _now
from typing import Any, Self

from edge.common.errors import AffectdError, InputError
from edge.common.toml_file import suggest
from edge.config.loading import load_config
from edge.wire.client import TIMEOUTS_S, DaemonClient, Fields, NoAnswer, Refused, as_json
from edge.wire.messages import BODIES, RETAINED
from edge.wire.requests import BadRequest, encode_request, parse_request

log = logging.getLogger(__name__)

_TOPICS = [topic for topic in BODIES if topic not in ("reply", "explanation")]
_NOTICE_CLOSING_S = 0.1
_CLOCK_HOLDS_S = 20.0  # Two computers drift apart by about 1 ms in this time.
_MOST_ROUND_TRIPS = 64  # On a busy computer, most are held up.
_TRIPS_TO_CHECK = 3  # A stimulus loop waits for these.
_QUICK_ENOUGH_S = 0.002  # The offset is then right to 1 ms.
_ROUNDING_S = 1e-5

Callback = Callable[[Fields], object]


class _Subscription:
    def __init__(self, topics: tuple[str, ...]) -> None:
        self.topics = topics
        self.inbox: queue.Queue[tuple[str, Fields] | None] = queue.Queue()


class Client:
    """Connects at once, and again after losing the broker. Any thread may use it.

    It finds the daemon as the commands do: by `config`, the environment, and then the arguments.
    """

    def __init__(
        self,
        config: str | Path | None = None,
        *,
        device_id: str | None = None,
        host: str | None = None,
        port: int | None = None,
    ) -> None:
        given = _given(device_id=device_id, mqtt=_given(host=host, port=port))
        settings = load_config(Path(config) if config else None, **given)
        self._prefix = settings.topic_prefix
        with DaemonClient(settings, "status") as probe:  # A lasting one would wait for a broker.
            if not probe.is_online():
                raise NoAnswer(self._prefix, TIMEOUTS_S["retained"])
        # Two connections, so that a request neither waits for a callback nor takes its message.
        with ExitStack() as stack:
            self._asker = stack.enter_context(
                DaemonClient(settings, "reply/+", "response", lasting=True)
            )
            self._hearer = stack.enter_context(DaemonClient(settings, *_TOPICS, lasting=True))
            self._connections = stack.pop_all()
        self._asking, self._news = threading.Lock(), threading.Condition()
        self._latest: dict[str, Fields] = {}
        self._offset = (0.0, 0.0)
        """When it was measured, and what it was."""
        self._callbacks: list[tuple[str, Callback]] = []
        self._subscriptions: weakref.WeakSet[_Subscription] = weakref.WeakSet()
        self._calls: queue.Queue[tuple[Callback, Fields] | None] = queue.Queue()
        self._closed = threading.Event()
        self._threads = [threading.Thread(target=t, daemon=True) for t in (self._hear, self._call)]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the iterators, and waits for the callbacks that are due."""
        self._closed.set()
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join()
        self._connections.close()

    def request(self, verb: str, /, **fields: object) -> Fields:
        """The reply, with the `response` that it brought, if any. Raises Refused or NoAnswer."""
        self._check_open()
        fields = json.loads(as_json(fields))
        try:
            parse_request(verb, encode_request(fields))  # Some verbs could not even be a topic.
        except BadRequest as error:
            raise Refused(str(error), error.code) from None
        with self._asking:
            deque(self._asker.messages(0), maxlen=0)  # Responses to other clients' turns.
            return self._asker.call(verb, **fields)

    def mark(self, label: str, *, time: float | None = None, **fields: object) -> Fields:
        """Notes an event at `time`, which is this computer's time.time(), and by default now."""
        happened = _now() if time is None else time
        reply = self.request("mark", label=label, time=happened + self._offset_s(), **fields)
        if "warning" in reply:
            log.warning("%s", reply["warning"])
        return reply

    def latest(self, topic: str, timeout_s: float = TIMEOUTS_S["message"]) -> Fields:
        """The newest payload. It waits only if there has been none, and then raises NoAnswer."""
        self._check_open(topic)
        with self._news:
            if not self._news.wait_for(lambda: topic in self._latest, timeout_s):
                raise NoAnswer(self._prefix + topic, timeout_s)
            return self._latest[topic]

    def on(self, topic: str, callback: Callback) -> None:
        """Calls back with each payload, in order, on the client's own thread."""
        self._check_open(topic)
        with self._news:
            self._callbacks.append((topic, callback))
            if topic in RETAINED and topic in self._latest:
                self._calls.put((callback, self._latest[topic]))

    def messages(self, *topics: str, seconds: float | None = None) -> Iterator[tuple[str, Fields]]:
        """Topics and payloads from this call on, for `seconds` or until the client is closed.

        With no topic named, it gives them all.
        """
        subscription = _Subscription(topics or tuple(_TOPICS))
        with self._news:
            self._check_open(*topics)
            self._subscriptions.add(subscription)
            for topic, payload in self._latest.items():
                if topic in RETAINED and topic in subscription.topics:
                    subscription.inbox.put((topic, payload))
        return _drawn(subscription, None if seconds is None else monotonic() + seconds)

    def _offset_s(self) -> float:
        """How far the daemon's clock is ahead, by the quickest of a few round trips."""
        measured, offset_s = self._offset
        if abs(_now() - measured) > _CLOCK_HOLDS_S:
            trips, most = [self._round_trip()], _TRIPS_TO_CHECK if measured else _MOST_ROUND_TRIPS
            while trips[-1][0] > _QUICK_ENOUGH_S and len(trips) < most:
                trips.append(self._round_trip())
            delay_s, found_s = min(trips)
            # What was believed holds until a trip disproves it. At first, that the clocks are one.
            if abs(found_s - offset_s) > delay_s / 2 + _ROUNDING_S:
                offset_s = found_s
            self._offset = _now(), offset_s
        return offset_s

    def _round_trip(self) -> tuple[float, float]:
        sent, reply, heard = _now(), self.request("clock"), _now()
        there_s, back_s = reply["received_time"] - sent, heard - reply["time"]
        return there_s + back_s, (there_s - back_s) / 2

    def _check_open(self, *topics: str) -> None:
        if self._closed.is_set():
            raise AffectdError("This client is closed. Make a new one.")
        for topic in topics:
            if topic not in _TOPICS:
                raise InputError(f"There is no topic {topic}. {suggest(str(topic), _TOPICS)}")

    def _hear(self) -> None:
        while not self._closed.is_set():
            if message := self._hearer.receive(_NOTICE_CLOSING_S):
                self._hand_on(*message)
        with self._news:
            for subscription in self._subscriptions:
                subscription.inbox.put(None)
        self._calls.put(None)

    def _hand_on(self, topic: str, payload: Fields) -> None:
        with self._news:
            self._latest[topic] = payload
            self._news.notify_all()
            for subscription in self._subscriptions:
                if topic in subscription.topics:
                    subscription.inbox.put((topic, payload))
            for its_topic, callback in self._callbacks:
                if its_topic == topic:
                    self._calls.put((callback, payload))

    def _call(self) -> None:
        for callback, payload in iter(self._calls.get, None):
            try:
                callback(payload)
            except Exception:  # One fault must not cost the next alert.
                log.exception("A callback failed. Later messages still reach it.")


def _drawn(subscription: _Subscription, until_s: float | None) -> Iterator[tuple[str, Fields]]:
    while until_s is None or (left_s := until_s - monotonic()) > 0:
        try:
            message = subscription.inbox.get(timeout=None if until_s is None else left_s)
        except queue.Empty:
            return
        if message is None:
            return
        yield message


def _given(**settings: object) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value not in (None, {})}
