"""Writing one session file, so that a crash at any moment leaves it whole."""

import contextlib
import errno
import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from edge.dialog.types import RULES_VERSION
from edge.engine.core import Engine
from edge.engine.events import Event
from edge.sessions import layout, packing
from edge.sessions.reader import replayed
from firmware_bridge.stream import Stream

_SECRETS = {"mqtt": {"password"}, "console": {"password"}, "llm": {"api_key"}}
_PAGE_BYTES = 8192  # In SQLite's usual 4096, a block of EEG often leaves a fifth of a page empty.
_SPARE_BYTES = 32 * _PAGE_BYTES
_PACKED_FOR_ROWS = 2000
"""About a minute and a half. A message is then stored as text again, for later ones to be like."""
_BEYOND_USE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_READONLY)


@dataclass(frozen=True, slots=True)
class Header:
    """What a session's events need beside them to be replayed."""

    path: Path
    meta: Mapping[str, object]
    bundle_files: Mapping[str, bytes]

    @staticmethod
    def of(path: Path, engine: Engine, pseudonym: str | None, started_at: float) -> "Header":
        meta = {
            "version": version("affectd"),
            "rules": RULES_VERSION,
            "pseudonym": pseudonym,
            "started_at": started_at,
            "config": engine.config.model_dump(mode="json", exclude=_SECRETS),
            "bank": engine.repertoire.bank.model_dump(mode="json", exclude_defaults=True),
            "script": engine.repertoire.script.model_dump(mode="json", exclude_defaults=True),
            "faces": {
                name: face.model_dump(mode="json", exclude_defaults=True)
                for name, face in engine.repertoire.faces.items()
            },
        }
        return Header(path, meta, engine.configured_bundle.files)

    def digest(self) -> str:
        """Of all that a replay depends on, and of where and in which format the file is to be."""
        config = cast(dict[str, Any], self.meta["config"])
        shaping = [str(self.path), {**self.meta, "config": replayed(config)}, config["words"]]
        contents = [
            json.dumps([layout.FORMAT_VERSION, *shaping]).encode(),
            *self.bundle_files.values(),
        ]
        return hashlib.sha256(b"\0".join(contents)).hexdigest()


@dataclass(frozen=True, slots=True)
class Published:
    topic: str
    payload: str


def _stored(message: Published, n: int, texts: dict[str, tuple[int, str]]) -> str | bytes:
    """The payload for row `n`. Adds to `texts`."""
    if message.topic not in layout.PACKED_TOPICS:
        return message.payload
    stored: str | bytes = message.payload
    if (text := texts.get(message.topic)) and n < text[0] + _PACKED_FOR_ROWS:
        stored = packing.pack_message(message.payload, text[1])
    if isinstance(stored, str):
        texts[message.topic] = n, stored
    return stored


class FileGone(OSError):
    """The file will take no more. The text says what happened to it."""


class SessionWriter:
    """It goes on from what the file already holds.

    After an OSError or sqlite3.Error, the same items can be given again.
    """

    def __init__(self, header: Header) -> None:
        self.path = header.path
        self._header = header
        self._db: sqlite3.Connection | None = None
        self._handle: int | None = None
        """Follows the file wherever it is moved. Unlike others, it leaves SQLite's locks alone."""
        self._stream_ids: dict[Stream, int] = {}
        self._next_row: int | None = None
        self._texts: dict[str, tuple[int, str]] = {}
        """By topic, the row and the payload of the last message that was stored as text."""

    def append(self, items: Sequence[Event | Published]) -> None:
        with self._writing():
            db = self._connect()
            assert self._next_row is not None
            # Rows carry their own numbers, so one that a failed commit did keep is not doubled.
            events, messages, texts = [], [], dict(self._texts)
            for n, item in enumerate(items, start=self._next_row):
                if isinstance(item, Published):
                    messages.append((n, item.topic, _stored(item, n, texts)))
                else:
                    events.append((n, *layout.to_row(item, self._stream_ids)))
            ids = self._stream_ids.items()
            streams = [(n, layout.STREAM.dump_json(stream).decode()) for stream, n in ids]
            size_bytes = sum(len(row[4] or "") for row in events) + sum(len(m[2]) for m in messages)
            self._check_room(3 * size_bytes)  # In the log and in the file, with part-filled pages.
            with db:
                db.executemany("INSERT OR IGNORE INTO streams VALUES (?, ?)", streams)
                db.executemany("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)", events)
                db.executemany("INSERT OR IGNORE INTO messages VALUES (?, ?, ?)", messages)
            # Synced and moved out of the write-ahead log at once: the one file is then enough,
            # after a power cut too, and even if it is copied without its log.
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")
            self._next_row, self._texts = self._next_row + len(items), texts

    def close(self) -> None:
        try:
            with self._writing():
                with self._connect() as db:
                    db.execute("INSERT OR REPLACE INTO meta VALUES ('closed', 'true')")
                # Without a log it opens from read-only media. While someone reads it, it keeps one.
                db.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        finally:
            self._disconnect()
            if self._is_in_place():
                self._let_go()

    def abandon(self) -> bool:
        """After FileGone. Returns whether the file is known to be whole, under another name."""
        is_moved = not self._is_in_place()
        return self._let_go() and is_moved

    def delete(self) -> None:
        self._disconnect()
        self._let_go()
        for end in ("", "-wal", "-shm", "-journal"):
            Path(f"{self.path}{end}").unlink(missing_ok=True)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        if not self._is_in_place():
            if self._db is not None:  # All that its log held is in the file, wherever that is.
                self._disconnect()
                for log in ("-wal", "-shm"):
                    Path(f"{self.path}{log}").unlink(missing_ok=True)
            raise FileGone("was moved or deleted")
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._disconnect()
            is_beyond_use = getattr(error, "sqlite_errorcode", 0) & 0xFF in _BEYOND_USE
            if is_beyond_use and self.path.stat().st_size:
                raise FileGone(f"could no longer be written ({error})") from None
            raise

    def _is_in_place(self) -> bool:
        try:
            return self._handle is None or os.path.samestat(
                os.fstat(self._handle), self.path.stat()
            )
        except (FileNotFoundError, NotADirectoryError):
            return False

    def _check_room(self, size_bytes: int) -> None:
        """A disk that filled halfway through would leave the file unreadable without its log."""
        if shutil.disk_usage(self.path.parent).free < size_bytes + _SPARE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _connect(self) -> sqlite3.Connection:
        if self._db is not None:
            return self._db
        files = self._header.bundle_files
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._check_room(0 if self._next_row is not None else sum(map(len, files.values())))
        if self._handle is None:
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))  # SQLite's logs copy it.
            self._handle = os.open(self.path, os.O_PATH)
        db = self._db = sqlite3.connect(f"{self.path.absolute().as_uri()}?mode=rw", 0.1, uri=True)
        if self._next_row is None:  # Before there is a log, which would need the room twice.
            self._begin(db)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        return db

    def _begin(self, db: sqlite3.Connection) -> None:
        files = self._header.bundle_files
        db.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        with db:
            db.execute("BEGIN")
            db.execute(f"PRAGMA application_id = {layout.APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {layout.FORMAT_VERSION}")
            for table in layout.TABLES:
                db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            meta = [(key, json.dumps(value)) for key, value in self._header.meta.items()]
            db.executemany("INSERT OR IGNORE INTO meta VALUES (?, ?)", meta)
            db.executemany("INSERT OR IGNORE INTO bundle_files VALUES (?, ?)", files.items())
            db.execute("DELETE FROM meta WHERE key = 'closed'")
        streams = db.execute("SELECT * FROM streams")
        self._stream_ids = {layout.STREAM.validate_json(text): n for n, text in streams}
        lasts = (
            db.execute(f"SELECT max(n) FROM {its}").fetchone() for its in ("events", "messages")
        )
        self._next_row = 1 + max(-1 if last is None else last for (last,) in lasts)

    def _disconnect(self) -> None:
        db, self._db = self._db, None
        if db is not None:
            db.close()

    def _let_go(self) -> bool:
        """Returns whether the file still has a name."""
        handle, self._handle = self._handle, None
        if handle is None:
            return True
        try:
            return os.fstat(handle).st_nlink > 0
        finally:
            os.close(handle)
