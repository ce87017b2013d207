"""The whole folder: participants, their sessions and runs, and their questionnaires."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from edge.bids.answers import write_answers, write_phenotype
from edge.bids.files import Row, write_json, write_table, write_text
from edge.bids.labels import labels_for
from edge.bids.run import write_run
from edge.common.errors import InputError
from edge.export.csv_file import field
from edge.export.folder import drafts_for, make_folder
from edge.modalities.base import Column
from edge.readers.survey import Survey
from edge.report.attempts import Person
from edge.report.summary import SessionSummary
from edge.sessions.reader import Session

log = logging.getLogger(__name__)

_LISTING = ".affectd-files"
"""What the last export wrote, since nothing else may be replaced. It is written last."""
_OURS = ("dataset_description.json", "README", "participants.*", "phenotype", "sub-*")
_README = """\
These recordings were made and exported by affectd.

A session is one sitting. It has several runs if the recorder began a new file within it.
The events of a run are on the clock of its EEG, if it has any. The EEG holds its last value
through a gap, which the events name BAD_gap_eeg, and other signals have n/a there.
Dates are left out. {words}
"""
_PARTICIPANTS = {
    "participant_id": None,
    "pseudonym": Column(None, "The name under which the person was recorded."),
    "synthetic_model": Column(None, "Whether a model of simulated people ran, as in a demo."),
}


def check_folder(folder: Path, *, replace: bool) -> None:
    listing = folder / _LISTING
    written = listing.read_text(errors="replace").splitlines() if listing.is_file() else []
    for path in _files(folder):
        if path.relative_to(folder).as_posix() not in written:
            raise InputError(f"{path} is not from an export. Move it, or choose another --out.")
        if replace and path.lstat().st_mtime > listing.stat().st_mtime:
            raise InputError(
                f"{path} has changed since the export, and your edits would be lost. Move it, or "
                "choose another --out."
            )
    if not replace and holds_an_export(folder):
        raise InputError(f"{folder} holds an export. Choose another --out, or add --force.")


def holds_an_export(folder: Path) -> bool:
    return any(_tops(folder))


def export_bids(
    people: Sequence[Person], folder: Path, task: str, *, with_words: bool, replace: bool
) -> list[str]:
    """Says what had to be left out."""
    make_folder(folder)
    labels = labels_for(person.name for person in people)
    problems: list[str] = []
    participants: list[Row] = []
    # All of an earlier export goes, or someone who has withdrawn since would stay in it.
    with drafts_for(folder, stale=_OURS) as drafts:
        for person in people:
            subject = f"sub-{labels[person.name]}"
            log.info("Writing %s.", subject)
            for session, run, summary, found in _runs(person):
                if found.changed:
                    problems.append(
                        f"{summary.path}: the rate or the channels of {min(found.changed).upper()} "
                        "change within the session, so only its events and answers are exported."
                    )
                    found.streams.clear()
                name = f"{subject}_{session}_task-{task}_{run}"
                write_run(drafts / subject / session, name, found, task, with_words=with_words)
                if summary.answers:
                    path = drafts / subject / session / "beh" / f"{name}_beh.tsv"
                    write_answers(path, summary.answers)
            is_simulated = any(summary.is_simulated for summary in person.summaries)
            cells = subject, person.summaries[0].pseudonym, is_simulated
            participants.append(dict(zip(_PARTICIPANTS, cells, strict=True)))
        write_table(drafts / "participants.tsv", _PARTICIPANTS, participants)
        write_phenotype(drafts / "phenotype", {f"sub-{labels[p.name]}": p.answers for p in people})
        _describe(drafts, task, with_words=with_words)
        names = (path.relative_to(drafts).as_posix() for path in _files(drafts))
        write_text(drafts / _LISTING, "".join(f"{name}\n" for name in names))
        check_folder(folder, replace=replace)  # A long export leaves time for changes.
    return problems


def _runs(person: Person) -> Iterator[tuple[str, str, SessionSummary, Survey]]:
    """A file that goes on with an earlier file's session is a further run of it."""
    counts: dict[object, int] = {}
    for summary in person.summaries:
        found = Survey(session := Session(summary.path)).complete()
        told = (payload for topic, payload in session.messages() if topic == "session")
        its_id = str(field(next(told, None), "id") or summary.path)
        counts[its_id] = counts.get(its_id, 0) + 1
        yield f"ses-{[*counts].index(its_id) + 1:02}", f"run-{counts[its_id]:02}", summary, found


def _describe(folder: Path, task: str, *, with_words: bool) -> None:
    description: Mapping[str, object] = {
        "Name": task,
        "BIDSVersion": "1.10.0",
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "affectd", "Version": version("affectd")}],
    }
    write_json(folder / "dataset_description.json", description)
    words = "The events hold what was said." if with_words else "So is all that was said."
    write_text(folder / "README", _README.format(words=words))


def _tops(folder: Path) -> Iterator[Path]:
    return (path for pattern in _OURS for path in sorted(folder.glob(pattern)))


def _files(folder: Path) -> Iterator[Path]:
    inside = (path for top in _tops(folder) for path in (top, *sorted(top.rglob("*"))))
    return (path for path in inside if path.is_symlink() or not path.is_dir())
