"""Messages that wait for the broker, and are dropped once they would be stale."""

from itertools import chain
from math import inf
from typing import NamedTuple

from edge.wire.messages import RETAINED

STATE_FRESH_S = 1.0
ANSWER_FRESH_S = 2.0
_MOST_WAITING = 2000
_EVENTS = ("response", "explanation", "turn", "alert", "cue", "cancel", "visemes")


class QueuedMessage(NamedTuple):
    topic: str
    payload: str
    qos: int
    retain: bool
    stale_s: float


class Outbox:
    """Keeps every event and reply, and of any other topic only the latest."""

    def __init__(self) -> None:
        self._waiting: dict[object, QueuedMessage] = {}
        self._session_key = object()

    def put(self, topic: str, payload: str, born_s: float) -> None:
        is_answer = topic in _EVENTS or topic.startswith("reply/")
        if topic in RETAINED:
            queued = QueuedMessage(topic, payload, 1, True, inf)
        elif topic == "alert":  # Better late than never.
            queued = QueuedMessage(topic, payload, 1, False, inf)
        elif is_answer:
            queued = QueuedMessage(topic, payload, 1, False, born_s + ANSWER_FRESH_S)
        else:
            queued = QueuedMessage(topic, payload, 0, False, born_s + STATE_FRESH_S)
        key = object() if is_answer else topic
        if topic == "session":
            # The one before stays ahead of its own responses, to tell clients whose they are.
            if before := self._waiting.get(self._session_key):
                self._waiting[self._session_key] = before._replace(stale_s=born_s + ANSWER_FRESH_S)
            key = self._session_key = object()
        self._waiting.pop(key, None)
        self._waiting[key] = queued
        if len(self._waiting) > _MOST_WAITING:
            passing = (key for key, old in self._waiting.items() if old.stale_s < inf)
            alerts = (key for key, old in self._waiting.items() if not old.retain)
            del self._waiting[next(chain(passing, alerts))]

    def take(self, now_s: float) -> list[QueuedMessage]:
        waiting, self._waiting = self._waiting, {}
        return [queued for queued in waiting.values() if now_s <= queued.stale_s]
