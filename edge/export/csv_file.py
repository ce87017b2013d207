"""CSV that a spreadsheet opens safely."""

import csv
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import IO, Any

# A spreadsheet set to another separator begins a cell after a semicolon, a tab or a line break.
_FORMULA = re.compile(r"(^|[;\t\n])(?=[\s\"]*[=+\-@])")


class _Exact(float):
    pass


Rows = tuple[Sequence[str], Iterable[Sequence[object]]]
"""A table's header, and its rows."""


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = csv.writer(file, lineterminator="\n")
    table.writerow(map(cell, header))
    table.writerows([*map(cell, row)] for row in rows)


def cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float() if math.isnan(value):
            return ""
        case int() | _Exact():
            return repr(value).removesuffix(".0")
        case float():
            return f"{value:.10g}"
    # The csv module leaves a lone carriage return unquoted before Python 3.13.
    return _FORMULA.sub(r"\1'", re.sub(r"\r\n?", "\n", str(value)))


def exact(value: object) -> object:
    """A user's own number keeps all its digits."""
    return _Exact(value) if isinstance(value, float) else value


def free_columns(fields: Iterable[Mapping[str, object]], taken: Collection[str]) -> dict[str, str]:
    """A column for each of the user's own keys, under the same name if that is free."""
    columns: dict[str, str] = {}
    used = {"", *taken}
    for key in dict.fromkeys(key for some in fields for key in some):
        name = " ".join(key.split())
        while name in used:
            name = f"field_{name}"
        used.add(name)
        columns[key] = name
    return columns


def field(payload: Mapping[str, Any] | None, path: str) -> object:
    """The part of a published message at a path such as arousal.level, or None."""
    value: object = payload
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value
