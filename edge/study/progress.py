"""How far a participant has come, kept so that neither a crash nor a power cut loses it."""

import contextlib
import logging
import secrets
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from edge.common.errors import InputError
from edge.common.folders import state_dir, write_privately
from edge.common.text_file import read_text
from edge.wire.client import Fields

log = logging.getLogger(__name__)

FORMAT_VERSION = 2


def progress_path(pseudonym: str, protocol_name: str) -> Path:
    """A pseudonym has no dot, so the name tells whose it is."""
    return state_dir() / "progress" / f"{pseudonym}.{protocol_name}.json"


def new_id() -> str:
    return secrets.token_hex(8)


class _Versioned(BaseModel):
    format_version: int


class Record(BaseModel):
    """A request that must reach the daemon's disk."""

    id: str = Field(default_factory=new_id)
    verb: str
    fields: Fields
    talk: tuple[float, float] | None = None
    """The span of a rating, as in Progress."""
    session_id: str | None = None
    """That of the session in which the span lies."""


class Noticed(BaseModel):
    """What the study has already been held for."""

    session_id: str | None = None
    alerts: int = 0
    is_agent_held: bool = False


class Progress(BaseModel):
    format_version: Literal[2] = 2
    steps: list[str]
    """The participant's order. Progress through another order would mean nothing."""
    run: str | None = None
    """None until the plan is among the records."""
    position: int = Field(default=0, ge=0)
    attempt: str = Field(default_factory=new_id)
    """Names this go at a talk and its questions, or at the questions about an agent."""
    attempts: dict[int, str | None] = {}
    """By position, the last that was recorded, for a repeat to set aside."""
    skipped: list[int] = []
    finished: bool = False
    held: str | None = None
    """Why the operator must say how to go on."""
    noticed: Noticed = Noticed()
    session_id: str | None = None
    """That of the daemon's session in which the baseline and the talk are."""
    has_baseline: bool = False
    talk: tuple[float, float] | None = None
    """When the talk that is to be rated began and ended, in Unix seconds."""
    answers: dict[str, int | None] | None = None
    """Those that version 1 had not yet made a questionnaire of."""
    unsynced: list[Record] = []
    """In order, all that the daemon may not have on its disk yet."""

    def move_to(self, position: int) -> None:
        self.position, self.attempt = position, new_id()
        self.talk = self.answers = None

    def save(self, path: Path) -> None:
        write_privately(path, self.model_dump_json(indent=1).encode() + b"\n")


class _Version1(BaseModel, extra="allow"):
    unsynced: list[Fields] = []

    def upgraded(self) -> Progress:
        records = [Record(verb="questionnaire", fields=fields) for fields in self.unsynced]
        changed = {"format_version": FORMAT_VERSION, "unsynced": records}
        return Progress.model_validate(self.model_dump() | changed)


def load_progress(path: Path) -> Progress:
    text = read_text(path, "progress")
    try:
        if (version := _Versioned.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise InputError(
                f"{path} has progress format {version}, and this affectd reads up to "
                f"{FORMAT_VERSION}. Upgrade affectd."
            )
        if version == 1:
            return _Version1.model_validate_json(text).upgraded()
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
        if restart:
            with contextlib.suppress(InputError):  # Restarting is the cure for a damaged file.
                self.progress.unsynced = load_progress(path).unsynced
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
