"""Summarise sessions as one HTML page, tidy CSV tables and a script for R's ARTool.

Sessions with one pseudonym are one participant.
If a file cannot be read, the report is written without it and the exit status is 2.
"""

import argparse
from pathlib import Path

from edge.export.folder import check_targets
from edge.report.findings import analyse
from edge.report.folder import FILES, write_report
from edge.report.people import readable_part, session_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sessions", type=Path, nargs="+", metavar="SESSION", help="a session, or a folder of them"
    )
    parser.add_argument(
        "--out", type=Path, default=Path("report"), metavar="DIR", help="made if need be (report)"
    )
    parser.add_argument("--force", action="store_true", help="replace an earlier report in DIR")


def run(args: argparse.Namespace) -> None:
    files = session_files(args.sessions)
    check_targets(args.out, FILES, files, replace=args.force)
    with readable_part(files, "report") as (cohort, _):
        print(*write_report(analyse(cohort), args.out, files, replace=args.force), sep="\n")
