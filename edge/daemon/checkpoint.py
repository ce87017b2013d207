"""The session in progress, kept in memory-backed files so that a restarted daemon resumes it.

They go with a reboot. So does the session: a Pi has no clock that runs while it is off, and could
not tell a minute from a night, after which another person would be in the chair.
"""

import contextlib
import fcntl
import hashlib
import json
import logging
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from edge.common.errors import AffectdError
from edge.common.folders import runtime_dir, write_privately
from edge.config.settings import Config
from edge.daemon.recorder import Bookmark
from edge.engine.events import Resumed
from edge.engine.jobs import JobDone
from edge.engine.snapshot import Snapshot
from edge.sessions.layout import Row, from_row, to_row
from edge.wire.mqtt import host_of

log = logging.getLogger(__name__)

RESUMES_WITHIN_S = 300.0


class AlreadyRunning(AffectdError):
    pass


@dataclass(frozen=True, slots=True)
class Saved:
    snapshot: Snapshot
    changes: tuple[JobDone, ...]
    bookmark: Bookmark | None
    bundles: list[str]
    """The ids of the configured bundle, and of those that the session has changed to."""
    age_s: float


def _now_s() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)  # It runs on while a laptop sleeps.


def folder_for(config: Config) -> Path:
    """A daemon is known by its name and its broker."""
    broker = f"{host_of(config.mqtt)}:{config.mqtt.port}".encode()
    return runtime_dir() / f"{config.device_id}@{hashlib.sha256(broker).hexdigest()[:12]}"


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._session, self._bundles = folder / "session.json", folder / "bundles.json"
        self._changes: tuple[JobDone, ...] | None = None
        self._has_failed = False

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """A crash gives the lock up."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        handle = os.open(self.folder, os.O_RDONLY)
        try:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise AlreadyRunning(
                    "Another daemon on this computer has the same device_id and broker. Stop it, "
                    "or give each its own device_id."
                ) from None
            yield
        finally:
            os.close(handle)

    def save(self, state: Resumed, bookmark: Bookmark | None, configured_bundle: str) -> None:
        changed_to = [change.bundle.id for change in state.changes if change.bundle]
        fields = {
            "alive_s": _now_s(),
            "snapshot": state.snapshot.model_dump(),
            "bookmark": asdict(bookmark) if bookmark else None,
            "bundles": [configured_bundle, *changed_to],
        }
        try:
            if state.changes is not self._changes:  # They are large, and seldom change.
                rows = [to_row(change, {}) for change in state.changes]
                write_privately(self._bundles, json.dumps(rows).encode())
                self._changes = state.changes
            write_privately(self._session, json.dumps(fields).encode())
        except OSError as error:
            if not self._has_failed:
                log.warning("Cannot write to %s (%s): no session would resume.", self.folder, error)
            self._has_failed = True

    def load(self) -> Saved | None:
        try:
            fields = json.loads(self._session.read_bytes())
            rows = (from_row(Row(*row), {}) for row in json.loads(self._bundles.read_bytes()))
            return Saved(
                Snapshot.model_validate(fields["snapshot"]),
                tuple(row for row in rows if isinstance(row, JobDone)),
                Bookmark(**fields["bookmark"]) if fields["bookmark"] else None,
                fields["bundles"],
                _now_s() - fields["alive_s"],
            )
        except FileNotFoundError:
            return None
        except (OSError, ValueError, KeyError, TypeError):
            log.warning("The last session cannot be resumed: %s cannot be read.", self._session)
            return None

    def clear_bundles(self) -> None:
        """The session would resume with the configured one."""
        fields = json.loads(self._session.read_bytes())
        write_privately(self._bundles, b"[]")
        write_privately(self._session, json.dumps(fields | {"bundles": [""]}).encode())

    def clear(self) -> None:
        for path in (*self.folder.glob("session.json*"), *self.folder.glob("bundles.json*")):
            path.unlink(missing_ok=True)
