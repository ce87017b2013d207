"""The alerts that nobody has acknowledged. They outlast the session, the daemon and a reboot."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from edge.common.folders import state_dir, write_privately
from edge.wire.messages import Alerts, Message, StandingAlert

log = logging.getLogger(__name__)

MOST_SHOWN = 100
_LIST = TypeAdapter(list[StandingAlert])
_STOP = "The participant asked to stop. Talk with them before you go on."


def alerts_dir() -> Path:
    return state_dir() / "alerts"


class StandingAlerts:
    """One copy is written at once to memory, which a full or slow disk cannot hold up."""

    def __init__(self, runtime_folder: Path) -> None:
        self._in_memory = runtime_folder / "alerts.json"
        self._on_disk = alerts_dir() / f"{runtime_folder.name}.json"
        self.standing = _read(self._in_memory if self._in_memory.exists() else self._on_disk)
        self._pool = ThreadPoolExecutor(1, "alerts")
        self._writing: Future[None] | None = None
        self._synced = _read(self._on_disk)
        self._has_failed = False

    @property
    def message(self) -> Message:
        urgent_first = sorted(
            self.standing, key=lambda its: (its["kind"] == "stop", -its["raised_at"])
        )
        return Message("alerts", Alerts(standing=urgent_first[:MOST_SHOWN]))

    def hear(self, message: Message, session_id: str, pseudonym: str | None) -> bool:
        """Whether this message of the engine's has raised one."""
        if message.topic == "alert":
            fields = message.body
        elif message.topic == "response" and message.body["dialog"]["intent"] == "stop":
            turn_id = message.body["turn_id"]
            fields = {"id": f"{session_id}-{turn_id}-stop", "kind": "stop", "turn_id": turn_id}
            fields |= {"pseudonym": pseudonym, "message": _STOP}
        else:
            return False
        (new,) = _LIST.validate_python([fields | {"raised_at": round(time.time(), 3)}])
        others = [
            old
            for old in self.standing
            if not (old["id"].startswith(session_id) and old["kind"] == new["kind"])
        ]
        self._change_to([*others, new])
        return True

    def acknowledge(self, alert_id: str | None) -> bool:
        """None is all of them. Returns False if there is no such alert."""
        left = [alert for alert in self.standing if alert_id not in (None, alert["id"])]
        was_there = alert_id is None or left != self.standing
        self._change_to(left)
        return was_there

    def forget(self, pseudonym: str) -> None:
        """The alert still stands, but names nobody."""
        kept = [alert.copy() for alert in self.standing]
        for alert in kept:
            alert["pseudonym"] = None if alert["pseudonym"] == pseudonym else alert["pseudonym"]
        self._change_to(kept)

    def sync(self) -> None:
        """Call it now and then, for another try at a disk that refused."""
        if self._synced != self.standing and (self._writing is None or self._writing.done()):
            self._writing = self._pool.submit(self._write_to_disk)

    def close(self) -> None:
        self._pool.shutdown()
        if self._synced != self.standing:
            self._write_to_disk()

    def _change_to(self, standing: list[StandingAlert]) -> None:
        self.standing = standing
        if not self._write(self._in_memory, standing):
            self._in_memory.unlink(missing_ok=True)  # Or it would be preferred to a newer one.
        self.sync()

    def _write_to_disk(self) -> None:
        if self._write(self._on_disk, standing := self.standing):
            self._synced = standing

    def _write(self, path: Path, standing: list[StandingAlert]) -> bool:
        try:
            write_privately(path, _LIST.dump_json(standing))
        except OSError as error:
            if not self._has_failed:
                log.warning("Cannot keep the alerts in %s (%s). Check the disk.", path, error)
            self._has_failed = True
            return False
        return True


def _read(path: Path) -> list[StandingAlert]:
    try:
        return _LIST.validate_json(path.read_bytes())
    except FileNotFoundError:
        return []
    except (OSError, ValidationError):
        log.warning("%s cannot be read. Ask whether an alert was left unanswered.", path)
        return []
