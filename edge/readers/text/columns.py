"""Streams columns of a table as numbers and times."""

import re
import statistics
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.readers.recording import EARLIEST_UNIX_S
from edge.readers.text.cells import (
    DAY_S,
    MAX_MAGNITUDE,
    clock_s,
    decimal_marks,
    is_missing,
    loose_number,
    measurement,
    shown,
    unix_s,
    words,
)
from edge.readers.text.table import MAX_LINE_CHARS, Row, Table
from firmware_bridge.stream import Floats

SAMPLE_ROWS = 100


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    name: str
    is_date: bool = False
    scale: float = 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    lines: NDArray[np.int64]
    values: Floats
    """A row for each line and a column for each one asked for; NaN where a cell is empty."""


class Numbers:
    """The numeric body of a table."""

    def __init__(self, table: Table, n_required: int | None = None) -> None:
        """The format lets a row end after `n_required` cells; by default, as the first rows do."""
        self.table = table
        self._is_cut = _last_line_is_cut(table)
        top = table.top(SAMPLE_ROWS)
        self._is_decimal = decimal_marks((c for row in top for c in row.cells), table.separator)
        self._usual_width = statistics.median_high([row.width for row in top] or [0])
        self._n_required = n_required or statistics.median_high([len(r.cells) for r in top] or [0])
        self.notes = (
            (f"{table.source}: the last line is cut short and was left out.",)
            if self._is_cut
            else ()
        )

    def batches(self, columns: Sequence[Column]) -> Iterator[Batch]:
        """None is empty, and there is at least one."""
        found = False
        before_s = {i: np.nan for i, column in enumerate(columns) if column.is_date}
        for rows in filter(None, self._whole_rows()):
            found = True
            lines = [row.line for row in rows]
            cells = list(zip(*map(self._unshifted, rows), strict=True))
            values = np.column_stack([self._values(c, cells[c.index], lines) for c in columns])
            values *= [column.scale for column in columns]
            for i in before_s:
                before_s[i] = _run_past_midnight(values[:, i], before_s[i])
            yield Batch(np.array(lines), values)
        if not found:
            raise InputError(f"{self.table.source} has a header but no samples. Export it again.")

    def labels(self, index: int) -> dict[int, str]:
        """A marker column's text by line, wherever it takes a new value that is not 0 or -1."""
        labels, before = {}, ""
        for row in chain.from_iterable(self._whole_rows()):
            cell = row.written[index].strip() if index < row.width else ""
            if cell != before and not is_missing(cell):
                if np.isnan(value := loose_number(cell)):
                    labels[row.line] = words(cell)
                elif value not in (0, -1):
                    labels[row.line] = f"{value:.15g}"
            before = cell
        return labels

    def start(self, time: Column | None) -> tuple[float | None, float | None]:
        """A Recording's started_at and time_of_day_s, for the table's first row."""
        if time is None:
            return None, None
        first_s = float(next(self.batches([time])).values[0, 0])
        if not time.is_date:
            return first_s if first_s >= EARLIEST_UNIX_S else None, None
        started_at = unix_s(self.table.top(1)[0].cells[time.index])
        return started_at, first_s if started_at is None else None

    def _whole_rows(self) -> Iterator[list[Row]]:
        for (line, texts), following in pairwise(chain(self.table.batches(), [(0, [])])):
            is_cut = self._is_cut and not following[1]
            yield list(self.table.split(line, texts[:-1] if is_cut else texts))

    def _values(self, column: Column, cells: Sequence[str], lines: list[int]) -> Floats:
        marks = "".join(mark for mark, is_decimal in self._is_decimal.items() if is_decimal)
        # Bare numbers need none of the rules for a cell, which take ten times as long.
        if not column.is_date and re.fullmatch(f"[-+0-9eE {marks}]*", "".join(cells)):
            with suppress(ValueError):
                bare = np.array([cell.replace(",", ".") or "nan" for cell in cells], float)
                if not (np.abs(bare) > MAX_MAGNITUDE).any():
                    return bare
        values = np.empty(len(cells))
        for i, cell in enumerate(map(str.strip, cells)):
            try:
                values[i] = clock_s(cell) if column.is_date else measurement(cell, self._is_decimal)
            except ValueError as error:
                place = self.table.place(lines[i])
                raise InputError(f"{place}: {column.name} {shown(cell)} {error}") from error
        return values

    def _unshifted(self, row: Row) -> list[str]:
        if len(row.written) == len(self.table.header) >= self._usual_width:
            return row.written
        cells, n_filled = self.table.padded(row), len(row.cells)
        is_short = n_filled < self._n_required and row.width < self._usual_width
        is_long = n_filled > self._n_required and row.width > max(self._usual_width, len(cells))
        if is_short or is_long:
            raise InputError(
                f"{self.table.place(row.line)} has {row.width} cells where the first rows have "
                f"{self._usual_width}, so its values may be under the wrong columns. Remove the "
                "line, or give it a cell for each column, empty if the value is unknown."
            )
        return cells


def unix_scale(value: float) -> float | None:
    """Seconds per unit, if the value can be a Unix time in s, ms or µs."""
    scales = (s for s in (1.0, 1e-3, 1e-6) if EARLIEST_UNIX_S <= value * s < 100 * EARLIEST_UNIX_S)
    return next(scales, None)


def absolute_time(table: Table, index: int, name: str) -> Column | None:
    """The column, if its first cell is a date, a time of day or a Unix time."""
    for row in table.top(1):
        cell = table.padded(row)[index]
        if ":" in cell:
            return Column(index, name, is_date=True)
        if scale := unix_scale(loose_number(cell)):
            return Column(index, name, scale=scale)
    return None


def _run_past_midnight(times_s: Floats, before_s: float) -> float:
    """Counts days into times of day, in place. Returns the last, to be the next `before_s`."""
    steps_s = np.diff(times_s, prepend=before_s)
    goes_back = (times_s < DAY_S) & (steps_s < 0) & (steps_s > -EARLIEST_UNIX_S)
    times_s += DAY_S * np.cumsum(np.where(goes_back, -steps_s / DAY_S, 0).round())
    return float(times_s[-1])


def _last_line_is_cut(table: Table) -> bool:
    """Editors also leave off the final newline, so the line must look shorter than the others."""
    _, tail = table.source.measure(tail_bytes=MAX_LINE_CHARS)
    if tail.rstrip(b" ").endswith((b"\n", b"\r")):
        return False
    *before, last = tail.splitlines()[-SAMPLE_ROWS:]

    def extent(text: bytes) -> tuple[int, int]:
        """The count of separators, then of decimal places: -1 if no digit was written."""
        *cells, final = text.split(table.separator.encode())
        fraction = re.search(rb"[.,]\d*", final)
        return len(cells), len(fraction[0]) if fraction else -(not final.strip(b" -"))

    # The tail may reach up into the header, whose lines say nothing about decimal places.
    extents = [extent(text) for text in before[1:] if re.match(rb'[\s"]*-?\d', text)]
    return b"\0" in last or extent(last) < min(extents, default=(len(table.header) - 1, 0))
