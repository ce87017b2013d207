"""Which requests reach the engine: well-formed, new, and not too many."""

from collections import Counter, OrderedDict

from edge.common.rate_limit import TokenBucket
from edge.wire import requests
from edge.wire.requests import BadRequest, Body

REMEMBERED_IDS = 4096
# Per verb, so that a flood of one leaves the others their share: at once, and then per second.
_ALLOWANCE = (200.0, 50.0)
_SESSION_ALLOWANCE = (10.0, 1.0)  # Each of these opens a file.
_REFUSALS = (2000.0, 200.0)
MOST_WAITING = 1000
"""Of one verb, on a computer too slow for the rate."""


class Gate:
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
            self._seen[verb, body.id] = None
            if len(self._seen) > REMEMBERED_IDS:
                self._seen.popitem(last=False)
        self._admitted[verb] += 1
        return body

    def note_served(self, body: Body) -> None:
        self._served[requests.VERB_OF[type(body)]] += 1

    def may_refuse(self, now_s: float) -> bool:
        """Error replies have a limit too, or a flood would fill the broker and the disk."""
        return self._refusals.take(now_s)
