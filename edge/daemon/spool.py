"""One session on its way to the disk. Items leave the queue only once they are there."""

import itertools
import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from edge.engine.events import Event, Request, Resumed, Tick, time_of
from edge.sessions.writer import FileGone, Header, Published, SessionWriter
from firmware_bridge.stream import Block

log = logging.getLogger(__name__)

GONE_AFTER_S = 2.0
"""A file that is back within this, as after a rename that was undone, is written on."""
_ITEM_BYTES = 400
_MOST_IN_A_COMMIT = 200
"""Few, so that a disk with little room takes what it can."""

Item = Event | Published


def _bytes_of(item: Item) -> int:
    match item:
        case Block():
            return _ITEM_BYTES + item.values.nbytes
        case Published():
            return _ITEM_BYTES + len(item.payload)
        case Request():
            return _ITEM_BYTES + len(item.body.model_dump_json())
    return _ITEM_BYTES


class Spool:
    """Any thread may put, and one writes."""

    def __init__(
        self, pseudonym: str | None, new_header: Callable[[], Header], path: Path | None
    ) -> None:
        """`path` is that of a file to go on with."""
        self.pseudonym = pseudonym
        self.waiting_bytes = self.dropped = 0
        self.is_over = False
        self.problem: str | None = None
        """Why nothing is being written."""
        self.notice: str | None = None
        self.latest: Resumed | None = None
        self._written: Resumed | None = None
        """The last checkpoint before which everything is on the disk."""
        self._new_header, header = new_header, new_header()
        self._writer = SessionWriter(replace(header, path=path or header.path))
        self._lock = threading.Lock()
        self._waiting: deque[Item] = deque()
        self._is_discarded = False
        self._gone_s: float | None = None
        self._losses: list[str] = []
        log.info("Recording to %s.", self.path)

    @property
    def path(self) -> Path:
        return self._writer.path

    @property
    def unwritten(self) -> str:
        """What would be lost if the daemon ended now."""
        with self._lock:
            times_s = [time_of(item) for item in self._waiting if isinstance(item, Block | Tick)]
        lost_s = max(times_s, default=0.0) - min(times_s, default=0.0)
        fate = "lacks its end" if self.path.exists() else "was never written"
        return (
            f"{self.path} {fate}, as the disk was full or did not answer: {lost_s:.0f} s are lost."
        )

    def put(self, item: Item) -> None:
        with self._lock:
            self._waiting.append(item)
            self.waiting_bytes += _bytes_of(item)

    def discard(self) -> None:
        """Nothing more is written, and the file is deleted once the session is over."""
        self._is_discarded = True

    def write(self) -> Iterator[None]:
        """Yields after each commit."""
        checkpoint, count, problem = self.latest, len(self._waiting), None
        try:
            while count:
                with self._lock:
                    items = list(itertools.islice(self._waiting, min(count, _MOST_IN_A_COMMIT)))
                if not self._is_discarded:
                    self._writer.append(items)
                with self._lock:
                    self.waiting_bytes -= sum(_bytes_of(self._waiting.popleft()) for _ in items)
                count -= len(items)
                self._gone_s = None
                yield
            self._written = checkpoint
        except FileGone as error:
            problem = f"{self.path} {error}. The session goes on in a new file."
            self._gone_s = self._gone_s or time.monotonic()
            if self.is_over or time.monotonic() >= self._gone_s + GONE_AFTER_S:
                self._begin_another_file(str(error))
        except (OSError, sqlite3.Error) as error:
            problem = (
                f"Cannot write to {self.path} ({getattr(error, 'strerror', error)}). Data waits in "
                "memory for about half an hour; free some space or check the disk."
            )
        if problem != self.problem:
            log.warning(problem or "Recording has resumed.")
        self.problem = problem

    def close(self) -> list[str]:
        """What the session's files lack."""
        try:
            if self._is_discarded:
                self._writer.delete()
                log.info("Deleted %s, which is not to be kept.", self.path)
                return []
            self._writer.close()
        except FileGone as error:
            self._leave_file(str(error))
        except (OSError, sqlite3.Error) as error:  # Its rows are safe.
            log.warning("Could not close %s (%s).", self.path, error)
        if self.dropped:
            self._losses.append(f"{self.path} lacks {self.dropped} events that found no room.")
        return self._losses

    def _begin_another_file(self, cause: str) -> None:
        self._leave_file(cause)
        self.notice = f"{self.path.name} {cause}. The session goes on in a new file."
        self._writer, self._gone_s = SessionWriter(self._new_header()), None
        log.info("Recording to %s.", self.path)
        with self._lock:
            first = self._waiting[0]
            if not isinstance(first, Resumed) and (checkpoint := self._written or self.latest):
                self._waiting.appendleft(checkpoint)
                self.waiting_bytes += _bytes_of(checkpoint)

    def _leave_file(self, cause: str) -> None:
        if not self._writer.abandon():
            self._losses.append(
                f"{self.path} {cause} while it was being recorded. Unless you have it elsewhere, "
                "what it held is lost."
            )
