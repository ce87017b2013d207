"""The console's view of one daemon: what it last said, whether it is there, and requests to it."""

import asyncio
import logging
import secrets
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from edge.study.remote import Presence
from edge.wire import messages
from edge.wire.client import TIMEOUTS_S, DaemonClient, Fields, unreadable

log = logging.getLogger(__name__)

TOPICS = [f"{topic}/+" if topic == "reply" else topic for topic in messages.BODIES]
_PASSING = ("cue", "cancel", "visemes")
_HISTORY_S = 300.0
_MOST_HISTORY = 1500
_MOST_OUTCOMES = 256
PAGES_OWN = "page-"
"""Begins the id of a request that a page may send again."""
_SHAPES: dict[str, TypeAdapter[Any]] = {
    topic: TypeAdapter(body) for topic, body in messages.BODIES.items()
}
_ENVELOPE = TypeAdapter(messages.Envelope)
_ABSENCES: dict[Presence, str] = {
    "no_broker": "The broker cannot be reached. Start the daemon, or check the mqtt settings.",
    "unknown": "No daemon has been heard. Start affectd run with the same settings.",
    "offline": "The daemon was stopped. Start it again.",
    "lost": "The daemon has crashed or lost its network. Check it.",
    "silent": "The daemon has gone silent. Check it and its network.",
}


class Heard(NamedTuple):
    at_s: float
    topic: str
    body: Fields


class Relay:
    def __init__(self, client: DaemonClient) -> None:
        self.listeners: list[Callable[[str, Fields], None]] = []
        self._client = client
        self._latest: dict[str, Heard] = {}
        self._history: deque[Heard] = deque(maxlen=_MOST_HISTORY)
        self._replies: dict[str, asyncio.Future[Fields]] = {}
        self.outcomes: OrderedDict[str, Fields] = OrderedDict()
        """By id, the last replies to the pages' own requests, even if nobody waited any more."""
        self._misshapen: set[str] = set()

    def latest(self, topic: str) -> Fields | None:
        heard = self._latest.get(topic)
        return heard.body if heard else None

    @property
    def session_id(self) -> str | None:
        session = self.latest("session")
        return session["id"] if session else None

    @property
    def presence(self) -> Presence:
        status, health = self.latest("status"), self._latest.get("health")
        if not self._client.is_connected:
            return "no_broker"
        if status is None:
            return "unknown"
        if status["state"] != "online":
            return "lost" if status["state"] == "lost" else "offline"
        # A broker keeps what an earlier daemon retained, and may never send a frozen one's will.
        parts = [self.latest(topic) for topic in ("info", "session", "health")]
        if not health or any(not p or p["boot_id"] != status["boot_id"] for p in parts):
            return "starting"
        return "silent" if time.monotonic() - health.at_s > TIMEOUTS_S["health"] else "online"

    @property
    def problem(self) -> str | None:
        if self.presence == "starting":
            return "The daemon has not reported yet. If this lasts, check that it is running."
        return _ABSENCES.get(self.presence)

    def recap(self) -> list[Heard]:
        """What a page that opens now needs: the session, and then its past, oldest first."""
        since_s = time.monotonic() - _HISTORY_S
        recent = [heard for heard in self._history if heard.at_s > since_s]
        latest = [heard for topic, heard in self._latest.items() if topic != "affect"]
        return sorted(recent + latest, key=lambda heard: heard.topic != "session")

    def tell(self, verb: str, fields: Fields) -> None:
        """For a request whose reply is of no use."""
        self._client.request(verb, fields)

    async def ask(self, verb: str, fields: Fields, *, again: bool = False) -> Fields:
        """The daemon's reply, or one of the same shape that says why there is none.

        That is `unsure` if the daemon may yet act on this request, or on its earlier sending.
        """
        if self.presence not in ("online", "starting"):
            is_gone = self.presence in ("offline", "lost")
            return {"ok": False, "error": self.problem, "unsure": again and not is_gone}
        fields = {"id": f"console-{secrets.token_hex(8)}", **fields}
        if refused := unreadable(verb, fields):
            return refused
        reply: asyncio.Future[Fields] = asyncio.get_running_loop().create_future()
        self._replies[fields["id"]] = reply
        self._client.request(verb, fields)
        try:
            return await asyncio.wait_for(reply, self._client.reply_timeout_s(verb))
        except TimeoutError:
            error = "The daemon did not answer. It may not have acted."
            return {"ok": False, "error": error, "unsure": True}
        finally:
            if self._replies.get(fields["id"]) is reply:
                del self._replies[fields["id"]]

    async def listen(self) -> None:
        while True:
            received = await asyncio.to_thread(self._client.receive, 0.2)
            if not self._client.is_connected:  # A broker that returns may have no daemon.
                self._latest.pop("status", None)
                self._latest.pop("health", None)
            if received and (body := self._checked(*received)):
                self._take(received[0], body)

    def _checked(self, topic: str, payload: Fields) -> Fields | None:
        """Any client of the broker can publish anything."""
        kind = topic.partition("/")[0]
        try:
            return {**_ENVELOPE.validate_python(payload), **_SHAPES[kind].validate_python(payload)}
        except ValidationError:
            if kind not in self._misshapen:
                log.warning("Ignoring a %s of another shape. Is the daemon this release?", kind)
            self._misshapen.add(kind)
            return None

    def _take(self, topic: str, body: Fields) -> None:
        if topic == "session" and self.session_id not in (None, body["id"]):
            self._history.clear()
            for old in ("health", "affect", "expression", "response", "turn", "alert"):
                self._latest.pop(old, None)
        if topic.startswith("reply/"):
            if str(body["id"]).startswith(PAGES_OWN):
                if body["code"] == "duplicate":  # So its first sending arrived.
                    body = body | {"ok": True, "code": None, "error": None}
                body = self.outcomes.setdefault(body["id"], body)
                if len(self.outcomes) > _MOST_OUTCOMES:
                    self.outcomes.popitem(last=False)
            if (reply := self._replies.get(body["id"])) and not reply.done():
                reply.set_result(body)
        elif topic not in _PASSING:
            heard = self._latest[topic] = Heard(time.monotonic(), topic, body)
            if topic == "affect":
                self._history.append(heard)
        for listener in self.listeners:
            listener(topic, body)
