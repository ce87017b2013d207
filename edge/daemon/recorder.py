"""Which sessions are recorded, and the thread that writes them so that no disk holds up a hop."""

import contextlib
import errno
import itertools
import logging
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from edge.common.errors import InputError
from edge.daemon.spool import Item, Spool
from edge.engine.core import Engine
from edge.engine.events import Request, Resumed
from edge.sessions.layout import NAME, SUFFIX, UNNAMED
from edge.sessions.reader import Session
from edge.sessions.writer import Header, Published
from edge.wire import requests
from edge.wire.messages import RecordingHealth
from firmware_bridge.stream import Block

log = logging.getLogger(__name__)

COMMIT_S = 0.5
STALLED_AFTER_S = 2.0
MOST_WAITING_BYTES = 64 * 2**20
"""About half an hour of both devices. A disk that recovers within that loses nothing."""
_OWN_SHARE = 1 / 16  # Of that, what a session has to itself, however much the earlier ones hold.
_PAUSED = "Nothing is recorded between named sessions. Start a session to record."
# Nobody sends these while only fitting the sensors.
_SIGNS_OF_A_SESSION = (
    *(requests.TakeBaseline, requests.Topic, requests.Mark),
    *(requests.Rating, requests.Questionnaire),
)


@dataclass(frozen=True, slots=True)
class Bookmark:
    """Where a session is being recorded, for the process that resumes it."""

    path: str | None
    """None while paused."""
    settings: str = ""
    """A digest of the file's header. A replay would be wrong if the file went on under others."""
    is_lead_in: bool = False
    dropped_events: int = 0


class Recorder:
    def __init__(
        self,
        folder: Path,
        boot_id: str,
        engine: Engine,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        _check_folder(folder)
        self._folder, self._boot_id, self._clock = folder, boot_id, clock
        self._header = Header.of(folder, engine, None, 0.0)
        self._settings = self._header.digest()
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._spools: list[Spool] = []
        """Those that are not yet whole on the disk, oldest first."""
        self._current: Spool | None = None
        self._is_lead_in = False
        """Whether nobody began the current session, and nothing has yet made one of it."""
        self._uses_names = _was_last_named(folder)
        self._losses: list[str] = []
        self._answered_s = self._written_s = math.inf  # The disk has not been asked yet.
        self.last_requests: list[tuple[str, str | int]] = []
        """The verbs and ids with which the file of a resumed session ends."""
        self._callers: deque[tuple[float, Callable[[], None]]] = deque()
        self._is_stopping, self._wanted = False, threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)

    def start(self) -> None:
        self._answered_s = self._clock()
        self._thread.start()

    def begin(self, start: requests.SessionStart | None) -> None:
        """What is put from now on is another session's. None is the time outside any."""
        pseudonym = start.pseudonym if start else None
        if pseudonym and self._current and self._is_lead_in:
            self._current.discard()
        self._uses_names = bool(pseudonym) if start else self._uses_names
        self._is_lead_in = start is None
        if start is None and self._uses_names:
            log.info(_PAUSED)
            self._switch_to(None)
        else:
            self._switch_to(self._spool(pseudonym))

    def resume(self, pseudonym: str | None, bookmark: Bookmark | None) -> None:
        if bookmark is None:
            self.begin(requests.SessionStart(pseudonym=pseudonym) if pseudonym else None)
            return
        self._uses_names = bool(pseudonym) or bookmark.path is None
        self._is_lead_in = bookmark.is_lead_in
        if bookmark.path:
            with contextlib.suppress(InputError):
                self.last_requests = Session(Path(bookmark.path)).last_requests()
            fits = bookmark.settings == self._settings and os.path.lexists(bookmark.path)
            spool = self._spool(pseudonym, Path(bookmark.path) if fits else None)
            spool.dropped = bookmark.dropped_events
            self._switch_to(spool)

    def note(self, checkpoint: Resumed) -> Bookmark:
        """Should the file be taken away, the next one begins with a checkpoint."""
        if not (spool := self._current):
            return Bookmark(None)
        spool.latest = checkpoint
        return Bookmark(str(spool.path.absolute()), self._settings, self._is_lead_in, spool.dropped)

    def forget(self, pseudonym: str) -> None:
        for spool in list(self._spools):
            if spool.pseudonym == pseudonym:
                spool.discard()

    def put(self, item: Item) -> None:
        # Samples and messages give way first: turns, marks and ratings are small and precious.
        room = MOST_WAITING_BYTES * (1 if isinstance(item, Block | Published) else 1.25)
        if isinstance(item, Request) and isinstance(item.body, _SIGNS_OF_A_SESSION):
            self._is_lead_in = False
        with self._lock:
            if not (spool := self._current):
                return
            is_full = sum(its.waiting_bytes for its in self._spools) > room
            if is_full and spool.waiting_bytes > _OWN_SHARE * room:
                spool.dropped += 1
            else:
                spool.put(item)

    def when_written(self, call: Callable[[], None]) -> None:
        """Writes at once what has been put, and then calls, even if that failed."""
        if not self._current or self._clock() - self._answered_s > STALLED_AFTER_S:
            call()
        else:
            self._callers.append((self._clock(), call))
            self._wanted.set()

    def release(self, until_s: float) -> None:
        """Those that began to wait by then wait no longer."""
        calls = []
        with self._lock:
            while self._callers and self._callers[0][0] <= until_s:
                calls.append(self._callers.popleft()[1])
        for call in calls:
            call()

    def health(self, now_s: float) -> RecordingHealth:
        spool = self._current
        earlier = next((its.problem for its in list(self._spools) if its.problem), None)
        if not spool:
            return {"state": "paused", "problem": earlier or _PAUSED, "dropped_events": 0}
        health = RecordingHealth(
            state="on", problem=earlier or spool.notice, dropped_events=spool.dropped
        )
        if spool.problem:
            health["state"], health["problem"] = "failed", spool.problem
        elif now_s - self._answered_s > STALLED_AFTER_S:
            health["state"] = "stalled"
            health["problem"] = "The disk is not answering. Data waits in memory; check the disk."
        return health

    def stop(self, patience_s: float) -> list[str]:
        """Waits until all is written, or nothing has been for `patience_s`. Says what is lost."""
        self._switch_to(None)
        self._written_s = self._clock()
        self._is_stopping = True
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join(STALLED_AFTER_S)
        if self._thread.is_alive():
            log.warning("Waiting for the disk. If it is full, free some space now.")
        while self._thread.is_alive() and self._clock() < self._written_s + patience_s:
            self._thread.join(COMMIT_S)
        return self._losses + [its.unwritten for its in list(self._spools) if its.waiting_bytes]

    def write(self) -> None:
        """Each file has its own turn, so that one's trouble holds up no other."""
        began_s = self._clock()
        for spool in list(self._spools):
            is_over = spool.is_over
            for _ in spool.write():
                self._answered_s = self._written_s = self._clock()
            if is_over and not spool.waiting_bytes:
                self._losses += spool.close()
                with self._lock:
                    self._spools.remove(spool)
        self._answered_s = self._clock()
        self.release(began_s)

    def _run(self) -> None:
        while not self._is_stopping:
            self._wanted.wait(COMMIT_S)
            self._wanted.clear()
            self.write()
        self.write()
        while self._spools:
            time.sleep(COMMIT_S)
            self.write()

    def _switch_to(self, spool: Spool | None) -> None:
        with self._lock:
            if self._current:
                self._current.is_over = True
            self._current = spool
            self._spools += [spool] if spool else []

    def _spool(self, pseudonym: str | None, path: Path | None = None) -> Spool:
        def new_header() -> Header:
            now = time.time()
            # A Pi without a network can repeat a date, but not a boot's ID.
            stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(now))
            name = f"{pseudonym or UNNAMED}_{stamp}_{self._boot_id}-{next(self._numbers)}{SUFFIX}"
            meta = {**self._header.meta, "pseudonym": pseudonym, "started_at": now}
            return replace(self._header, path=self._folder / name, meta=meta)

        return Spool(pseudonym, new_header, path)


def _was_last_named(folder: Path) -> bool:
    try:
        files = [path for path in folder.iterdir() if NAME.fullmatch(path.name)]
        last = max(files, key=lambda path: path.stat().st_mtime_ns, default=None)
    except OSError:
        return False
    return last is not None and not last.name.startswith(f"{UNNAMED}_")


def _check_folder(folder: Path) -> None:
    """A folder that can never work stops the start. A full disk does not: it may be cleared."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK | os.X_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(
                f"Cannot record to {folder}: {error.strerror}. Set recording.dir to a folder that "
                "this user may write to."
            ) from None
