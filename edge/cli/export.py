"""Write a session as annotated BDF+ and CSV tables, or a study's sessions as BIDS.

BIDS leaves out what was said, and all dates.
"""

import argparse
import logging
import re
from pathlib import Path

from edge.bids.dataset import check_folder, export_bids, holds_an_export
from edge.common.errors import InputError
from edge.export.session import export_session
from edge.readers.source import is_session
from edge.report.people import readable_part, session_files
from edge.sessions.reader import Session

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sessions",
        type=Path,
        nargs="+",
        metavar="SESSION",
        help="a file from recording.dir; for BIDS, any number of them or of their folders",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="made if need be")
    parser.add_argument("--force", action="store_true", help="replace an earlier export in DIR")
    parser.add_argument("--format", choices=("tables", "bids"), default="tables", help="(tables)")
    parser.add_argument("--task", metavar="NAME", help="for BIDS: the task's label (affect)")
    parser.add_argument(
        "--with-words", action="store_true", help="for BIDS: put what was said into the events"
    )


def run(args: argparse.Namespace) -> None:
    (_export_study if args.format == "bids" else _export_one)(args)


def _export_one(args: argparse.Namespace) -> None:
    path, *others = args.sessions
    if others or args.task or args.with_words:
        raise InputError("Several sessions, --task and --with-words need --format bids.")
    if not is_session(path):
        raise InputError(
            f"{path} is not a session. Name one of the .sqlite files in recording.dir."
        )
    session = Session(path)
    if not session.was_closed:
        log.info("%s was not closed: it is still being written, or was cut off.", session.path)
    for written in export_session(session, args.out, replace=args.force):
        print(written)


def _export_study(args: argparse.Namespace) -> None:
    if not re.fullmatch(r"[A-Za-z0-9]{1,64}", task := args.task or "affect"):
        raise InputError("BIDS allows only letters and digits in --task. Give up to 64 of them.")
    files = session_files(args.sessions)
    check_folder(args.out, replace=args.force)
    with readable_part(files, "export") as (cohort, problems):
        if problems and holds_an_export(args.out):  # It may be the last good copy of that file.
            kept = "The earlier export is kept. Leave out these files, or choose another --out:"
            raise InputError("\n".join([kept, *problems]))
        options = {"with_words": args.with_words, "replace": args.force}
        problems += export_bids(cohort.people, args.out, task, **options)
        print(args.out)
