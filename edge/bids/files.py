"""The tables and sidecars of BIDS, written for their owner only."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from edge.export.csv_file import cell
from edge.modalities.base import Column

UNKNOWN = "n/a"
Row = Mapping[str, object]


@contextmanager
def created(path: Path) -> Iterator[IO[bytes]]:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700)
    path.touch(mode=0o600, exist_ok=False)
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    with created(path) as file:
        file.write(text.encode(errors="replace"))


def write_json(path: Path, content: Row) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def write_table(path: Path, columns: Mapping[str, Column | None], rows: Iterable[Row]) -> None:
    """With a sidecar for the columns that BIDS does not define, which are those described."""
    lines = [columns, *([row.get(name) for name in columns] for row in rows)]
    write_text(path, "".join("\t".join(map(_cell, line)) + "\n" for line in lines))
    if sidecar := {name: described(column) for name, column in columns.items() if column}:
        write_json(path.with_suffix(".json"), sidecar)


def described(column: Column) -> dict[str, str]:
    return {"Description": column.description} | ({"Units": column.unit} if column.unit else {})


def _cell(value: object) -> str:
    text = re.sub(r"[\x00-\x20\x7f\x85\u2028\u2029]+", " ", cell(value)).strip()
    # A reader would take an opening quotation mark as the start of an escape.
    return '"{}"'.format(text.replace('"', '""')) if text.startswith('"') else text or UNKNOWN
