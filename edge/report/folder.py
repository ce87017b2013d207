"""The report's files."""

from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import IO

from edge.export.csv_file import write_csv
from edge.export.folder import Writers, write_folder
from edge.report.csv_tables import TABLES
from edge.report.findings import Findings
from edge.report.page import write_page

_PAGE, _SCRIPT = "report.html", "artool.R"
FILES = (_PAGE, *TABLES, _SCRIPT)


def write_report(
    found: Findings, folder: Path, sources: Sequence[Path], *, replace: bool
) -> list[Path]:
    script = files(__package__).joinpath(_SCRIPT).read_text(encoding="utf-8")
    writers: Writers = {
        _PAGE: partial(write_page, found),
        **{name: partial(_write_table, found, name) for name in TABLES},
        _SCRIPT: lambda file: file.write(script),
    }
    return write_folder(folder, writers, sources, replace=replace)


def _write_table(found: Findings, name: str, file: IO[str]) -> None:
    columns, rows = TABLES[name]
    write_csv(file, columns.split(), rows(found))
