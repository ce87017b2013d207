"""Session files, written off the main loop so that no disk can hold up a hop."""

import errno
import itertools
import logging
import os
import sqlite3
import threading
import time
from collections import deque
from pathlib import Path

from edge.engine import Engine
from edge.errors import InputError
from edge.events import Event
from edge.messages import RecordingHealth
from edge.recordings.session_format import SUFFIX
from edge.recordings.session_writer import Header, Published, SessionWriter
from firmware_bridge.samples import Block

log = logging.getLogger(__name__)

COMMIT_S = 0.5
STALLED_AFTER_S = 2.0
MOST_WAITING_BYTES = 64 * 2**20
"""About half an hour of both devices. A disk that recovers within that loses nothing."""
_ITEM_BYTES = 400
_MOST_IN_A_COMMIT = 2000

Item = Header | Event | Published


def _bytes_of(item: Item) -> int:
    if isinstance(item, Block):
        return _ITEM_BYTES + item.values.nbytes
    return _ITEM_BYTES + (len(item.payload) if isinstance(item, Published) else 0)


class Recorder:
    def __init__(self, folder: Path, boot_id: str) -> None:
        _check_folder(folder)
        self._folder, self._boot_id = folder, boot_id
        self._sessions = itertools.count(1)
        self._lock = threading.Lock()
        self._waiting: deque[Item] = deque()
        self._waiting_bytes = self._dropped = 0
        self._writer: SessionWriter | None = None
        self._problem: str | None = None
        self._progress_s = time.monotonic()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)

    def start(self) -> None:
        self._progress_s = time.monotonic()
        self._thread.start()

    def begin(self, engine: Engine, pseudonym: str | None) -> None:
        """What is put from now on goes to a new file."""
        now = time.time()
        # A Pi without a network can repeat a date, but not a boot's ID.
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(now))
        name = f"{pseudonym or 'unnamed'}_{stamp}_{self._boot_id}-{next(self._sessions)}{SUFFIX}"
        self._dropped = 0
        self.put(Header.of(self._folder / name, engine, pseudonym, now))

    def put(self, item: Item) -> None:
        # Samples and messages give way first: turns, marks and ratings are small and precious.
        room = MOST_WAITING_BYTES * (1 if isinstance(item, Block | Published) else 1.25)
        with self._lock:
            if self._waiting_bytes > room and not isinstance(item, Header):
                self._dropped += 1
            else:
                self._waiting.append(item)
                self._waiting_bytes += _bytes_of(item)

    def health(self, now_s: float) -> RecordingHealth:
        health = RecordingHealth(state="on", problem=self._problem, dropped_events=self._dropped)
        if self._problem:
            health["state"] = "failed"
        elif now_s - self._progress_s > STALLED_AFTER_S:
            health["state"] = "stalled"
            health["problem"] = "The disk is not answering. Data waits in memory; check the disk."
        return health

    def stop(self, timeout_s: float) -> bool:
        """Returns whether everything reached the disk."""
        self._stopping.set()
        self._thread.join(timeout_s)
        return not self._waiting and not self._dropped

    def _run(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._stopping.wait(COMMIT_S)
            try:
                while self._write_some() == _MOST_IN_A_COMMIT:
                    pass
                problem = self._check_still_there()
                if is_last:
                    self._finish()
            except (OSError, sqlite3.Error) as error:
                problem = (
                    f"Cannot write to {self._folder} ({getattr(error, 'strerror', error)}). Data "
                    "waits in memory for about half an hour; free some space or check the disk."
                )
            if problem != self._problem:
                log.warning(problem or "Recording has resumed.")
            self._problem = problem

    def _write_some(self) -> int:
        """Items leave the queue only once they are on the disk."""
        with self._lock:
            items = list(itertools.islice(self._waiting, _MOST_IN_A_COMMIT))
        for is_header, group in itertools.groupby(items, lambda item: isinstance(item, Header)):
            run = list(group)
            if is_header:
                for header in run:
                    assert isinstance(header, Header)
                    self._finish()
                    self._writer = SessionWriter(header)
                    log.info("Recording to %s.", header.path)
                    self._forget(1)
            else:
                assert self._writer is not None
                self._writer.append([item for item in run if not isinstance(item, Header)])
                self._forget(len(run))
        self._progress_s = time.monotonic()
        return len(items)

    def _forget(self, count: int) -> None:
        with self._lock:
            for _ in range(count):
                self._waiting_bytes -= _bytes_of(self._waiting.popleft())

    def _finish(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            try:
                writer.close()
            except (OSError, sqlite3.Error) as error:  # Its rows are safe; the next must go on.
                log.warning("Could not mark %s as closed (%s).", writer.path, error)

    def _check_still_there(self) -> str | None:
        if self._writer is None or self._writer.path.exists():
            return None
        return f"{self._writer.path} was moved or deleted. Send session_start to open a new file."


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
