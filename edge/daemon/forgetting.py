"""What the daemons on this computer hold of a participant, and having them let go of it.

A running daemon is told through a file in its folder, which needs no broker, account or settings.
"""

import time
from collections.abc import Iterator
from pathlib import Path

from edge.affect.bundle import is_personal
from edge.common.errors import AffectdError
from edge.common.folders import runtime_dir
from edge.daemon.alerts import StandingAlerts, alerts_dir
from edge.daemon.checkpoint import AlreadyRunning, Checkpoint

_ORDER = "forget-"
_ANSWER_S = 10.0


def orders_to_forget(folder: Path) -> Iterator[str]:
    """Pseudonyms. Each order is removed once the daemon has acted on it."""
    for path in folder.glob(f"{_ORDER}*"):
        yield path.name.removeprefix(_ORDER)
        path.unlink(missing_ok=True)


def held_by_daemons(pseudonym: str) -> dict[Path, list[str]]:
    """In words, by each daemon's folder."""
    names = {path.name for path in runtime_dir().iterdir()}
    names |= {path.stem for path in alerts_dir().glob("*.json")}
    found = {runtime_dir() / name: [*_held(runtime_dir() / name, pseudonym)] for name in names}
    return {folder: held for folder, held in sorted(found.items()) if held}


def _held(folder: Path, pseudonym: str) -> Iterator[str]:
    daemon, checkpoint = f"the daemon {folder.name.partition('@')[0]}", Checkpoint(folder)
    if saved := checkpoint.load():
        configured, *loaded = saved.bundles
        if is_personal(configured, pseudonym) and _is_running(checkpoint):
            raise AffectdError(
                f"The bundle {configured} is the one that {daemon} was started with, so nothing "
                "was deleted. Stop the daemon, change its model.path, and try again."
            )
        if saved.snapshot.pseudonym == pseudonym:
            yield f"their session, which {daemon} has open"
        elif any(is_personal(name, pseudonym) for name in loaded):
            yield f"their bundle, which {daemon} has loaded"
    if any(alert["pseudonym"] == pseudonym for alert in StandingAlerts(folder).standing):
        yield f"their name in an alert of {daemon} that nobody has acknowledged; the alert stays"


def _is_running(checkpoint: Checkpoint) -> bool:
    try:
        with checkpoint.locked():
            return False
    except AlreadyRunning:
        return True


def forget(folder: Path, pseudonym: str) -> None:
    checkpoint = Checkpoint(folder)
    try:
        with checkpoint.locked():
            saved, alerts = checkpoint.load(), StandingAlerts(folder)
            alerts.forget(pseudonym)
            alerts.close()
            if saved and saved.snapshot.pseudonym == pseudonym:
                checkpoint.clear()
            elif saved and any(is_personal(name, pseudonym) for name in saved.bundles):
                checkpoint.clear_bundles()
    except AlreadyRunning:
        _tell(folder / f"{_ORDER}{pseudonym}")


def _tell(order: Path) -> None:
    order.touch()
    deadline_s = time.monotonic() + _ANSWER_S
    while order.exists():
        if time.monotonic() > deadline_s:
            order.unlink(missing_ok=True)
            raise AffectdError("A daemon did not answer, so no file was deleted. Stop it first.")
        time.sleep(0.05)
