"""From paths to participants: each one's sessions in order."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from edge.common.errors import InputError
from edge.common.progress import progress
from edge.report.attempts import Person
from edge.report.counting import decide_what_counts
from edge.report.summary import SessionSummary, summarise
from edge.sessions.layout import SUFFIX

log = logging.getLogger(__name__)

_SQLITE_LOGS = ("-wal", "-shm", "-journal")


@dataclass(frozen=True, slots=True)
class Cohort:
    people: list[Person]
    unreadable: dict[Path, str]
    """With what is wrong."""
    empty: list[Path]
    copies: list[Path]
    between: list[Path]
    """What the daemon recorded between the named sessions."""

    @property
    def summaries(self) -> list[tuple[str, SessionSummary]]:
        return [(person.name, summary) for person in self.people for summary in person.summaries]

    @property
    def protocols(self) -> set[str | None]:
        """Those with a talk, an answer or a rating that counts."""
        return {
            one.protocol
            for _, summary in self.summaries
            for some in (summary.talks, summary.answers, summary.ratings)
            for one in some
            if one.counts
        }


def session_files(given: Sequence[Path]) -> list[Path]:
    """Each once. A folder is searched to any depth, but for hidden files."""
    files: dict[str, Path] = {}
    for path in given:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
        inside = [path]
        if path.is_dir():
            inside = [
                file
                for file in sorted(path.rglob("[!.]*"))
                if SUFFIX in file.name.lower() and not file.is_dir()
            ]
        for file in inside:
            if not file.name.endswith(_SQLITE_LOGS):
                files.setdefault(os.path.realpath(file), file)
        if not inside:
            raise InputError(f"{path} holds no {SUFFIX} file. Name the folder in recording.dir.")
    return list(files.values())


@contextmanager
def readable_part(files: Sequence[Path], product: str) -> Iterator[tuple[Cohort, list[str]]]:
    """The cohort, and problems that may be added to. They are raised once the product is made."""
    cohort = read_cohort(files)
    for paths, why in (
        (cohort.empty, "it is empty"),
        (cohort.between, "it has no pseudonym, turn, topic, mark or answer"),
        (cohort.copies, "it is a copy of another"),
    ):
        for path in paths:
            log.info("%s is left out: %s.", path, why)
    problems = list(cohort.unreadable.values())
    if not cohort.people:
        nothing = "No session holds a sample or a request. Name others."
        raise InputError("\n".join(problems) or nothing)
    yield cohort, problems
    if problems:
        raise InputError(
            "\n".join([f"The {product} leaves out what could not be read:", *problems])
        )


def read_cohort(files: Sequence[Path]) -> Cohort:
    cohort = Cohort([], {}, [], [], [])
    copies: dict[tuple[str, ...], list[SessionSummary]] = defaultdict(list)
    for path in progress(files, len(files), "Sessions"):
        try:
            if summary := summarise(path):
                copies[summary.identity].append(summary)
            else:
                cohort.empty.append(path)
        except InputError as error:
            cohort.unreadable[path] = str(error)
    summaries = []
    for same in copies.values():
        fullest, *rest = sorted(same, key=lambda s: (-s.duration_s, not s.was_closed, s.path))
        summaries.append(fullest)
        cohort.copies.extend(summary.path for summary in rest)

    named: dict[str, list[SessionSummary]] = defaultdict(list)
    unnamed: list[Person] = []
    has_names = any(summary.pseudonym for summary in summaries)
    for summary in sorted(
        summaries, key=lambda summary: (summary.opened_at or 0, summary.path.name)
    ):
        if summary.pseudonym:
            named[summary.pseudonym].append(summary)
        elif has_names and not (
            summary.talks or summary.turns or summary.ratings or summary.answers or summary.marks
        ):
            cohort.between.append(summary.path)
        else:  # No pseudonym has a space.
            unnamed.append(Person.of(f"unnamed {len(unnamed) + 1}", [summary]))
    cohort.people.extend([*(Person.of(name, named[name]) for name in sorted(named)), *unnamed])
    decide_what_counts(cohort.people)
    return cohort
