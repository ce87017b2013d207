"""Write a session as annotated BDF+, and as CSV tables of signals, windows, turns and ratings.

All times are seconds from the session's first sample.
"""

import argparse
import logging
from pathlib import Path

from edge.common.errors import InputError
from edge.export.folder import export_session
from edge.readers.source import is_session
from edge.sessions.reader import Session

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", type=Path, metavar="SESSION", help="a file from recording.dir")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="made if need be")
    parser.add_argument("--force", action="store_true", help="replace an earlier export in DIR")


def run(args: argparse.Namespace) -> None:
    if not is_session(args.session):
        raise InputError(
            f"{args.session} is not a session. Name one of the .sqlite files in recording.dir."
        )
    session = Session(args.session)
    if not session.was_closed:
        log.info("%s was not closed: it is still being written, or was cut off.", session.path)
    for path in export_session(session, args.out, replace=args.force):
        print(path)
