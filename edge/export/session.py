"""The files of one session's export."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from edge.export.bdf import export_bdf
from edge.export.csv_file import write_csv
from edge.export.events import events_table
from edge.export.folder import check_targets, write_folder
from edge.export.says import says_table
from edge.export.tables import export_signals, ratings_table, turns_table
from edge.export.turns import turns_of
from edge.export.windows import windows_table
from edge.readers.survey import survey
from edge.sessions.reader import Session

FILES = (
    *("windows.csv", "turns.csv", "says.csv", "ratings.csv", "events.csv"),
    *("session.bdf", "signals.csv"),
)


def export_session(session: Session, folder: Path, *, replace: bool) -> list[Path]:
    check_targets(folder, FILES, [session.path], replace=replace)
    found = survey(session, needs_samples=False)
    turns = turns_of(found)
    writers: dict[str, Callable[[IO[Any]], object]] = {
        "windows.csv": lambda file: write_csv(file, *windows_table(session)),
        "turns.csv": lambda file: write_csv(file, *turns_table(found, turns)),
        "says.csv": lambda file: write_csv(file, *says_table(found)),
        "ratings.csv": lambda file: write_csv(file, *ratings_table(found)),
        "events.csv": lambda file: write_csv(file, *events_table(found)),
    }
    if found.streams:  # A talk with no sensors still has its tables.
        writers |= {
            "session.bdf": lambda file: export_bdf(file, found, turns),
            "signals.csv": lambda file: export_signals(file, found),
        }
    stale = [name for name in FILES if name not in writers]  # They would pass for this session's.
    return write_folder(folder, writers, [session.path], replace=replace, stale=stale)
