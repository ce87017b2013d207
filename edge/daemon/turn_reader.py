"""Reading a turn's words on their way to the engine, off the loop and in order."""

import logging
import queue
import threading
import time
from collections.abc import Callable

from edge.engine.events import Request
from edge.engine.reading_words import with_meaning
from edge.modalities.words.reader import Reader

log = logging.getLogger(__name__)

# A request that has waited this long goes on unread, so that a flood cannot build a backlog.
_MOST_WAIT_S = 1.0


class TurnReader:
    """Every request passes through here, or one could overtake the turn before it."""

    def __init__(self, reader: Reader, deliver: Callable[[Request], None]) -> None:
        self._reader, self._deliver = reader, deliver
        self._waiting: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="words", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def put(self, request: Request) -> None:
        self._waiting.put(request)

    def stop(self) -> None:
        """Returns once what was waiting has been delivered."""
        self._waiting.put(None)
        if self._thread.is_alive():
            self._thread.join(2 * _MOST_WAIT_S)

    def _run(self) -> None:
        while request := self._waiting.get():
            self._hear(request)

    def _hear(self, request: Request) -> None:
        try:
            if time.monotonic() - request.time_s < _MOST_WAIT_S:
                request = with_meaning(request, self._reader)
        except Exception:
            log.exception("Could not read a turn's words. It is answered without them.")
        self._deliver(request)
