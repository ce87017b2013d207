"""CSV that a spreadsheet opens safely."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

# A spreadsheet set to another separator begins a cell after a semicolon, a tab or a line break.
_FORMULA = re.compile(r"(^|[;\t\n])(?=[\s\"]*[=+\-@])")


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = csv.writer(file, lineterminator="\n")
    table.writerow(header)
    table.writerows([*map(cell, row)] for row in rows)


def cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float() if math.isnan(value):
            return ""
        case int() | float():
            return f"{value:.10g}"
    # The csv module leaves a lone carriage return unquoted before Python 3.13.
    return _FORMULA.sub(r"\1'", re.sub(r"\r\n?", "\n", str(value)))


def field(payload: Mapping[str, Any] | None, path: str) -> object:
    """The part of a published message at a path such as arousal.level, or None."""
    value: object = payload
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value
