"""Whose a session file is, from as little of it as can still be read."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from edge.affect.manifest import FILE_NAME
from edge.common.errors import InputError
from edge.readers.source import Source, is_session
from edge.sessions.layout import APPLICATION_ID, UNNAMED

_MOST_UNPACKED_BYTES = 256 << 20
"""About ten hours of both devices. The pseudonym is in the first pages."""
_MANIFESTS = (
    f"SELECT CAST(content AS BLOB) FROM bundle_files WHERE name = '{FILE_NAME}'",
    "SELECT CAST(data AS BLOB) FROM events WHERE kind IN ('job', 'resumed')",
)
_BUNDLE_ID = re.compile(rb'"id\\?": ?\\?"([\w.-]+)')
"""In a job, the manifest is a string within JSON, so its quotes are escaped."""
_DAMAGE = (sqlite3.Error, ValueError, TypeError, RecursionError)


@dataclass(frozen=True, slots=True)
class Ownership:
    pseudonym: str
    bundles: frozenset[str]
    """The IDs of those that the session holds a copy of."""


def ownership(path: Path) -> Ownership | None:
    """None for a file that is no session, or too damaged to tell."""
    with suppress(InputError, OSError, sqlite3.Error):
        for db in _connections(path) if is_session(path) else ():
            with closing(db), suppress(*_DAMAGE):
                return _read(db)
    return None


def _connections(path: Path) -> Iterator[sqlite3.Connection]:
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    if is_packed:
        yield _unpacked(path)
        return
    uri = path.absolute().as_uri()
    if Path(f"{path}-wal").exists():
        yield sqlite3.connect(f"{uri}?mode=ro", uri=True)
    yield sqlite3.connect(f"{uri}?immutable=1", uri=True)  # The damage may be in the log alone.


def _unpacked(path: Path) -> sqlite3.Connection:
    """In memory, since a temporary file would be one more copy of someone's words."""
    content = bytearray()
    with suppress(InputError), Source(path).open() as file:
        while len(content) < _MOST_UNPACKED_BYTES and (block := file.read(4096)):
            content += block
    content[18:20] = b"\1\1"  # SQLite refuses a file in memory whose header asks for a log.
    db = sqlite3.connect(":memory:")
    db.deserialize(content)
    return db


def _read(db: sqlite3.Connection) -> Ownership:
    db.execute("PRAGMA writable_schema = ON")  # Without it, a file that was cut short is refused.
    db.execute("PRAGMA trusted_schema = OFF")
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise ValueError("another program's file")
    if db.execute("SELECT 1 FROM sqlite_schema WHERE type = 'view'").fetchone():
        raise ValueError("a view could compute without end")
    (value,) = db.execute("SELECT value FROM meta WHERE key = 'pseudonym'").fetchone()
    bundles: set[str] = set()
    for query in _MANIFESTS:
        with suppress(*_DAMAGE):
            for (content,) in db.execute(query):
                bundles.update(map(bytes.decode, _BUNDLE_ID.findall(content)))
    return Ownership(str(json.loads(value) or UNNAMED), frozenset(bundles))
