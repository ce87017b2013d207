"""How far a participant has come, kept so that neither a crash nor a power cut loses it."""

import logging
import secrets
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from edge.errors import InputError
from edge.folders import state_dir, write_privately
from edge.study.remote import Fields
from edge.text_file import read_text

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


def progress_path(pseudonym: str, protocol_name: str) -> Path:
    """A pseudonym has no dot, so the name tells whose it is."""
    return state_dir() / "progress" / f"{pseudonym}.{protocol_name}.json"


def _new_id() -> str:
    return secrets.token_hex(8)


class _Versioned(BaseModel):
    format_version: int


class Progress(BaseModel):
    format_version: Literal[1] = 1
    steps: list[str]
    """The participant's order. Progress through another order would mean nothing."""
    position: int = Field(default=0, ge=0)
    attempt: str = Field(default_factory=_new_id)
    """Names this go at the step in its requests, so that one that is sent again acts once."""
    skipped: list[int] = []
    finished: bool = False
    held: str | None = None
    """Why the operator must say how to go on."""
    alerts: int = 0
    """Those of the session that have already held the study."""
    boot_id: str | None = None
    """That of the daemon in whose session the baseline and the talk are."""
    has_baseline: bool = False
    talk: tuple[float, float] | None = None
    """When the talk that is to be rated began and ended, in Unix seconds."""
    answers: dict[str, int | None] | None = None
    """Given, and not yet accepted by the daemon."""
    unsynced: list[Fields] = []
    """Questionnaires that the daemon accepted, and may not have on its disk yet."""

    def move_to(self, position: int) -> None:
        self.position, self.attempt = position, _new_id()
        self.talk = self.answers = None

    def save(self, path: Path) -> None:
        write_privately(path, self.model_dump_json(indent=1).encode() + b"\n")


def load_progress(path: Path) -> Progress:
    text = read_text(path, "progress")
    try:
        if (version := _Versioned.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise InputError(
                f"{path} has progress format {version}, and this affectd reads up to "
                f"{FORMAT_VERSION}. Upgrade affectd."
            )
        return Progress.model_validate_json(text)
    except ValidationError:
        raise InputError(f"{path} is damaged. Add --restart to begin again.") from None


class Store:
    """One participant's progress through one protocol, and its file."""

    def __init__(self, path: Path, steps: list[str], *, restart: bool = False) -> None:
        self.path = path
        self.problem: str | None = None
        is_new = restart or not path.exists()
        self.progress = Progress(steps=steps) if is_new else load_progress(path)
        if self.progress.finished:
            raise InputError(
                "This participant has finished this protocol. Use another pseudonym, or add "
                "--restart to take them through it again."
            )
        if self.progress.steps != steps or self.progress.position > len(steps):
            raise InputError(
                "The protocol's conditions, topics or forms have changed since this participant "
                "began. Change them back, or add --restart to begin again."
            )

    def save(self) -> None:
        """A full disk must not end a session that cannot be repeated."""
        try:
            self.progress.save(self.path)
        except OSError as error:
            problem = (
                f"Cannot write {self.path} ({error.strerror}). The study goes on, but would "
                "resume from an earlier place. Check the disk."
            )
            if problem != self.problem:
                log.warning(problem)
            self.problem = problem
        else:
            self.problem = None
