"""Reading a session file. It may be a stranger's, so all of it is checked."""

import json
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast, get_args

from edge.affect import manifest
from edge.affect.bundle import Bundle
from edge.common.errors import InputError
from edge.config.settings import Config
from edge.dialog.bank import Bank
from edge.dialog.faces import FACES, FaceFile, FaceId, Faces
from edge.dialog.repertoire import Repertoire, with_phrases
from edge.dialog.script import Script
from edge.dialog.types import RULES_VERSION
from edge.engine.events import Event, RecorderState, Resumed, time_of
from edge.engine.jobs import JobDone
from edge.modalities.table import MODALITIES
from edge.sessions import layout, packing
from edge.sessions.layout import LONGEST_SESSION_S
from edge.sessions.old_turns import with_responses
from firmware_bridge.sources.table import SOURCES
from firmware_bridge.stream import MAX_RATE_HZ, MIN_RATE_HZ, Block, Gap, Signal, Stream

log = logging.getLogger(__name__)

_LONGEST_PAUSE_S = 86_400.0
_MOST_CHANNELS = 256
_LAST_ROWS = 20_000
"""About a quarter of an hour."""
# The settings that shape the engine's output. The rest name files and hosts.
_REPLAYED = (
    *("device_id", "profile", *SOURCES, "window", "ppg", "baseline", "model.learns"),
    *("empathy.policy", "dialog.mode", "llm.url"),
    *(f"empathy.{kind}_response" for kind in ("safe", "abuse", "other_at_risk", "medical")),
)


def replayed(config: dict[str, Any]) -> dict[str, Any]:
    """A setting that is younger than the session keeps its default, which is the old behaviour."""
    found: dict[str, Any] = {}
    for section, _, key in (name.partition(".") for name in _REPLAYED):
        if section in config and not key:
            found[section] = config[section]
        elif key in config.get(section, ()):
            found.setdefault(section, {})[key] = config[section][key]
    return found


def with_bundles(
    events: Iterable[Event], load: Callable[[Mapping[str, bytes]], Bundle]
) -> Iterator[Event]:
    """A session's events, with its changes of bundle ready for an engine."""

    def loaded(change: JobDone) -> JobDone:
        return replace(change, bundle=load(change.files)) if change.files else change

    for event in events:
        if isinstance(event, Resumed):
            yield replace(event, changes=tuple(map(loaded, event.changes)))
        else:
            yield loaded(event) if isinstance(event, JobDone) else event


def _faces(stored: object) -> Faces:
    """Before format 4 none were stored, and there were only those of arousal and valence."""
    usual = {name: FACES[name] for name in get_args(FaceId)}
    return usual | FaceFile.model_validate({"faces": stored}).faces


class Session:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != layout.APPLICATION_ID:
                raise InputError(f"{path} is an SQLite file, but not a session. Check the path.")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) > layout.FORMAT_VERSION:
                raise InputError(
                    f"{path} has session format {version}, and this affectd reads up to "
                    f"{layout.FORMAT_VERSION}. Upgrade affectd."
                )
            self.format_version: int = version
            meta = {key: json.loads(value) for key, value in db.execute("SELECT * FROM meta")}
            self.pseudonym: str | None = meta["pseudonym"]
            self._rules = int(meta.get("rules", 1))
            self.was_closed = "closed" in meta
            self.settings = replayed(meta["config"])
            """Never contact llm.url: it only tells the engine to wait for the recorded wordings."""
            self.settings.setdefault("ppg", {"polarity": "up"})  # Older ones turned no pulse over.
            self.words: dict[str, Any] = meta["config"]["words"]
            Config.model_validate(self.settings)
            script = with_phrases(Script.model_validate(meta["script"]))
            self.repertoire = Repertoire(
                Bank.model_validate(meta["bank"]),
                script if version >= 4 else script.model_copy(update={"language": ""}),
                _faces(meta.get("faces", {})),
            )
            rows = db.execute("SELECT name, content FROM bundle_files")
            self.bundle_files = {str(name): bytes(memoryview(content)) for name, content in rows}
            if manifest.FILE_NAME not in self.bundle_files:
                raise ValueError("no manifest")

    def ran_with(self, config: Config) -> bool:
        """Whether these settings would give the same output as its own."""
        own = Config.model_validate(self.settings)
        return replayed(config.model_dump(mode="json")) == replayed(own.model_dump(mode="json"))

    def results(self) -> Iterator[JobDone]:
        """The changes of bundle, without decoding the samples."""
        with self._open() as db:
            query = "SELECT time_s, kind, stream, data FROM events WHERE kind IN (?, ?) ORDER BY n"
            for row in db.execute(query, ("job", "resumed")):
                event = layout.from_row(layout.Row(*row), {})
                yield from event.changes if isinstance(event, Resumed) else [cast(JobDone, event)]

    def last_requests(self) -> list[tuple[str, str | int]]:
        """The verb and id of those near the end that have one."""
        query = (
            "SELECT kind, data FROM events WHERE kind LIKE 'request/%' "
            "AND n > (SELECT max(n) FROM events) - ? ORDER BY n"
        )
        with self._open() as db:
            rows = db.execute(query, [_LAST_ROWS])
            ids = ((kind.removeprefix("request/"), json.loads(data)["id"]) for kind, data in rows)
            return [(verb, its) for verb, its in ids if its is not None]

    def samples(self, signal: Signal, *, has_samples: bool = True) -> Iterator[Block | Gap]:
        """One signal's events, without unpacking the others'. Only `events` checks their times."""
        with self._open() as db:
            streams = self._streams(db)
            own = json.dumps([n for n, stream in streams.items() if stream.signal == signal])
            query = (
                "SELECT time_s, kind, stream, data FROM events WHERE kind = 'gap' OR (kind IN "
                "('block', 'packed') AND stream IN (SELECT value FROM json_each(?))) ORDER BY n"
            )
            for row in db.execute(query, [own]):
                event = layout.from_row(layout.Row(*row), streams, has_samples=has_samples)
                if isinstance(event, Block) or (isinstance(event, Gap) and event.signal == signal):
                    yield event

    def events(self, *, has_samples: bool = True) -> Iterator[Event]:
        """In the order in which the engine was fed them. Leaving out the samples is faster."""
        if self._rules == RULES_VERSION:
            yield from self._events(has_samples)
            return
        with self._open() as db:  # Which also turns a damaged response into an InputError.
            rows = db.execute("SELECT payload FROM messages WHERE topic = 'response'").fetchall()
            responses = (json.loads(row[0]) for row in rows)
            events = self._events(has_samples)
            yield from with_responses(events, responses, self.format_version, self._rules)

    def _events(self, has_samples: bool) -> Iterator[Event]:
        dropped, now_s = 0, None
        with self._open() as db:
            streams = self._streams(db)
            for row in db.execute("SELECT time_s, kind, stream, data FROM events ORDER BY n"):
                event = layout.from_row(layout.Row(*row), streams, has_samples=has_samples)
                if isinstance(event, RecorderState):
                    dropped = max(dropped, event.health["dropped_events"])
                elif isinstance(event, Gap) and not 0 <= event.lost_samples < 2**40:
                    raise ValueError("an impossible gap")
                elif row[1] not in ("device", "microphone"):  # These may long predate the session.
                    if not abs(time_of(event) - (now_s or time_of(event))) < _LONGEST_PAUSE_S:
                        raise ValueError("a jump in time")
                    now_s = time_of(event)
                if isinstance(event, Resumed):
                    times_s = (event.snapshot.time_s, event.snapshot.first_sample_s or event.time_s)
                    if not all(-1 < event.time_s - at_s < LONGEST_SESSION_S for at_s in times_s):
                        raise ValueError("a jump in time")
                yield event
        if dropped:
            log.warning("%s lacks %d events that its disk could not take.", self.path, dropped)

    def messages(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """What the daemon published: topic and payload."""
        texts: dict[str, str] = {}
        with self._open() as db:
            for topic, payload in db.execute("SELECT topic, payload FROM messages ORDER BY n"):
                if isinstance(payload, bytes):
                    payload = packing.unpack_message(payload, texts[topic])
                elif topic in layout.PACKED_TOPICS:
                    texts[topic] = payload
                yield topic, json.loads(payload)

    def _streams(self, db: sqlite3.Connection) -> dict[int | None, Stream]:
        db.execute("BEGIN")  # One view from here on, in case the session is still being written.
        return {n: self._stream(text) for n, text in db.execute("SELECT * FROM streams")}

    def _stream(self, description: str) -> Stream:
        stream = layout.STREAM.validate_json(description)
        if not (MIN_RATE_HZ <= stream.rate_hz <= MAX_RATE_HZ and stream.lag_s >= 0):
            raise ValueError("an impossible rate")
        modality = MODALITIES.get(stream.signal)
        if not 0 < len(stream.channels) <= (modality.most_channels if modality else _MOST_CHANNELS):
            raise ValueError("an impossible stream")
        return stream

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        # With no log beside it the file is complete, and can be read without making one.
        has_log = any(Path(f"{self.path}-{log}").exists() for log in ("wal", "journal"))
        uri = f"{self.path.absolute().as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
        try:
            with closing(sqlite3.connect(uri, uri=True)) as db:
                db.execute("PRAGMA trusted_schema = OFF")
                if db.execute("SELECT 1 FROM sqlite_schema WHERE type = 'view'").fetchone():
                    raise ValueError("a view could compute without end")
                yield db
        except (sqlite3.Error, ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise InputError(
                f"{self.path} cannot be read as a session: it is damaged, cut short or gzipped. "
                "Copy it again, with the file ending in -wal if there is one, and unpack it."
            ) from None
