"""A request's way to the main loop: admitted or refused, its words read, and served in order."""

import logging
import queue
import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable

from edge.common.rate_limit import TokenBucket
from edge.daemon.host import unix_less
from edge.engine.events import Request
from edge.engine.reading_words import with_meaning
from edge.modalities.words.reader import Reader
from edge.modalities.words.types import Context
from edge.wire import requests
from edge.wire.messages import Message, reply
from edge.wire.requests import BadRequest, Body

log = logging.getLogger(__name__)

REMEMBERED_IDS = 4096
# Per verb, so that a flood of one leaves the others their share: at once, and then per second.
_ALLOWANCE = (200.0, 50.0)
_SESSION_ALLOWANCE = (10.0, 1.0)  # Each of these opens a file.
_REFUSALS = (2000.0, 200.0)
MOST_WAITING = 1000
"""Of one verb, on a computer too slow for the rate."""
# Only a flood makes a turn wait this long. Then just its end is read, so that the backlog clears.
_MOST_WAIT_S = 5.0
_STOP_S = 20.0
_MOST_BEHIND = 4


class Gate:
    """Admits the requests that are well-formed, new, and not too many."""

    def __init__(self) -> None:
        self._buckets = {
            verb: TokenBucket(*(_SESSION_ALLOWANCE if verb.startswith("session_") else _ALLOWANCE))
            for verb in requests.VERBS
        }
        self._refusals = TokenBucket(*_REFUSALS)
        self._seen: OrderedDict[tuple[str, str | int], None] = OrderedDict()
        # Two counts, as each is kept by one thread.
        self._admitted, self._served = Counter[str](), Counter[str]()

    def is_flooded(self, verb: str, now_s: float) -> bool:
        """Whether a request could be neither carried out nor refused, and so need not be read."""
        bucket = self._buckets.get(verb)
        return not self._refusals.has_one(now_s) and not (bucket and bucket.has_one(now_s))

    def admit(self, verb: str, payload: bytes, now_s: float) -> Body:
        """Raises BadRequest with what to reply."""
        body = requests.parse_request(verb, payload)
        if (verb, body.id) in self._seen:
            problem = f"A {verb} with this id was already carried out. Use a new id each time."
            raise BadRequest(problem, body.id, "duplicate")
        if self._admitted[verb] - self._served[verb] >= MOST_WAITING:
            problem = f"Too many {verb} requests are waiting. Slow down."
            raise BadRequest(problem, body.id, "rate_limited")
        if not (bucket := self._buckets[verb]).take(now_s):
            problem = f"Too many {verb} requests: the limit is {bucket.per_s:g} a second."
            raise BadRequest(f"{problem} Slow down.", body.id, "rate_limited")
        if body.id is not None:
            self.remember(verb, body.id)
        self._admitted[verb] += 1
        return body

    def remember(self, verb: str, request_id: str | int) -> None:
        self._seen[verb, request_id] = None
        if len(self._seen) > REMEMBERED_IDS:
            self._seen.popitem(last=False)

    def forget(self, verb: str, request_id: str | int) -> None:
        self._seen.pop((verb, request_id), None)

    def note_served(self, body: Body) -> None:
        self._served[requests.VERB_OF[type(body)]] += 1

    def may_refuse(self, now_s: float) -> bool:
        """Error replies have a limit too, or a flood would fill the broker and the disk."""
        return self._refusals.take(now_s)


class RequestQueue:
    """A thread reads each turn's words, off the loop.

    Every request passes through that thread, or one could overtake the turn before it. A turn is
    read once those before it have been served, since its context is what they leave behind.
    """

    def __init__(
        self,
        reader: Reader,
        context: Callable[[], Context],
        clock: Callable[[], float],
        publish: Callable[[Message], None],
        on_ready: Callable[[], None],
    ) -> None:
        self._reader, self._clock, self._publish, self._on_ready = reader, clock, publish, on_ready
        self._context, self._gate = context, Gate()
        self._changed = threading.Condition()
        self._is_stopping = False
        self._unread: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._ready: deque[Request] = deque()
        self._thread = threading.Thread(target=self._run, name="words", daemon=True)

    @property
    def ready(self) -> int:
        """How many can be taken."""
        return len(self._ready)

    def start(self, carried_out: Iterable[tuple[str, str | int]] = ()) -> None:
        """Takes the verbs and ids from before a restart, whose replies may have been lost."""
        for verb, request_id in carried_out:
            self._gate.remember(verb, request_id)
        self._thread.start()

    def note_refusal(self, refusal: Message) -> None:
        """Sent again, that request must not be told that it was carried out."""
        self._gate.forget(refusal.topic.removeprefix("reply/"), refusal.body["id"])

    def stop(self) -> None:
        """Returns once what was waiting is ready."""
        self._unread.put(None)
        with self._changed:
            self._is_stopping = True
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join(_STOP_S)

    def receive(self, verb: str, payload: bytes) -> bool:
        """Whether it was admitted."""
        if self._gate.is_flooded(verb, now_s := self._clock()):
            return False
        try:
            body = self._gate.admit(verb, payload, now_s)
        except BadRequest as error:
            if self._gate.may_refuse(now_s):
                self._publish(reply(verb[:64], error.id, str(error), error.code))
            return False
        if isinstance(body, requests.Clock):  # It changes nothing, so it need not wait its turn.
            self._gate.note_served(body)
            answer = reply(verb, body.id)
            answer.body["received_time"] = round(now_s + unix_less(self._clock), 6)
            self._publish(answer)
        else:
            self._unread.put(Request(now_s, body))
        return True

    def read_next(self) -> bool:
        """Waits for a request, and makes it ready. False once stopped."""
        if not (request := self._unread.get()):
            return False
        body = request.body
        # The whole turn will be read, so its parts may be passed over when they pile up.
        is_stale = isinstance(body, requests.TurnPartial) and self._unread.qsize() > _MOST_BEHIND
        try:
            if isinstance(body, requests.TurnEnd | requests.TurnPartial) and not is_stale:
                context = self._settled_context()
                is_late = self._clock() - request.time_s > _MOST_WAIT_S
                request = with_meaning(request, self._reader, context, only_end=is_late)
        except Exception:
            log.exception("Could not read a turn's words. It is answered without them.")
        self._ready.append(request)
        self._on_ready()
        return True

    def serve_next(self, serve: Callable[[Request], None]) -> None:
        request = self._ready[0]
        self._gate.note_served(request.body)
        try:
            serve(request)
        finally:
            with self._changed:
                self._ready.popleft()
                self._changed.notify()

    def _settled_context(self) -> Context:
        """None at all, rather than one that may be the last participant's."""
        with self._changed:
            if threading.current_thread() is self._thread:
                self._changed.wait_for(lambda: not self._ready or self._is_stopping)
            return Context() if self._ready else self._context()

    def _run(self) -> None:
        while self.read_next():
            pass
