"""Streams columns of a table as numbers."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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
    words,
)
from edge.readers.text.table import MAX_LINE_CHARS, Row, Table
from firmware_bridge.stream import Floats

SAMPLE_ROWS = 100
_DATE_TEXT = "S32"
_TIME_OF_DAY = re.compile(rb"\d\d:\d\d:\d\d[.\d]{0,10}")
_ISO_DATE = re.compile(rb"0000[-/]00[-/]00.00:00:00(\.0{1,9})?")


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
        scales = [column.scale for column in columns]
        before_s = {i: np.nan for i, column in enumerate(columns) if column.is_date}
        for line, texts in self._whole_lines():
            batch = self._at_once(line, texts, columns) or self._cell_by_cell(line, texts, columns)
            if len(batch.lines):
                found = True
                np.multiply(batch.values, scales, out=batch.values)
                for i in before_s:
                    before_s[i] = _run_past_midnight(batch.values[:, i], before_s[i])
                yield batch
        if not found:
            raise InputError(f"{self.table.source} has a header but no samples. Export it again.")

    def labels(self, index: int) -> dict[int, str]:
        """A marker column's text by line, wherever it takes a new value that is not 0 or -1."""
        labels, before = {}, ""
        for line, texts in self._whole_lines():
            for row in self.table.split(line, texts):
                cell = row.cells[index] if index < len(row.cells) else ""
                if cell != before and not is_missing(cell):
                    if np.isnan(value := loose_number(cell)):
                        labels[row.line] = words(cell)
                    elif value not in (0, -1):
                        labels[row.line] = f"{value:.15g}"
                before = cell
        return labels

    def _whole_lines(self) -> Iterator[tuple[int, list[str]]]:
        batches = self.table.batches()
        if not self._is_cut:
            yield from batches
        elif held := next(batches, None):
            for batch in batches:
                yield held
                held = batch
            yield held[0], held[1][:-1]

    def _at_once(self, line: int, texts: list[str], columns: Sequence[Column]) -> Batch | None:
        """NumPy's parser, many times faster, for lines with nothing unusual about them."""
        separator = self.table.separator
        if not texts or not texts[0].strip():
            return None
        joined = "\n".join(texts)
        # NumPy reads only the columns asked for, so it would not notice a row that is shifted.
        shapes = {(t.rstrip(separator + " ").count(separator), t.count(separator)) for t in texts}
        if any(self._is_shifted(n_filled + 1, n_all + 1) for n_filled, n_all in shapes):
            return None
        if not self._is_decimal.get(".") and "." in joined:
            return None
        if self._is_decimal.get(",") and separator != ",":
            texts = joined.replace(",", ".").split("\n")
        try:
            fields = np.loadtxt(
                texts,
                dtype=[("", _DATE_TEXT if column.is_date else np.float64) for column in columns],
                delimiter=separator,
                usecols=[column.index for column in columns],
                comments=None,
                quotechar='"',
                ndmin=1,
            )
            values = np.column_stack(
                [
                    _iso_clock_s(fields[f"f{i}"]) if column.is_date else fields[f"f{i}"]
                    for i, column in enumerate(columns)
                ]
            )
        except ValueError:
            return None
        if len(values) != len(texts) or (np.abs(values) > MAX_MAGNITUDE).any():
            return None
        return Batch(np.arange(line, line + len(texts)), values)

    def _cell_by_cell(self, line: int, texts: list[str], columns: Sequence[Column]) -> Batch:
        lines, values = [], []
        for row in self.table.split(line, texts):
            lines.append(row.line)
            cells = self._unshifted(row)
            for column in columns:
                cell = cells[column.index]
                try:
                    values.append(
                        clock_s(cell) if column.is_date else measurement(cell, self._is_decimal)
                    )
                except ValueError as error:
                    raise InputError(
                        f"{self.table.place(row.line)}: {column.name} {shown(cell)} {error}"
                    ) from error
        return Batch(np.array(lines, np.int64), np.array(values).reshape(-1, len(columns)))

    def _is_shifted(self, n_cells: int, width: int) -> bool:
        n_columns = len(self.table.header)
        is_short = n_cells < self._n_required and width < self._usual_width
        is_long = n_cells > self._n_required and width > max(self._usual_width, n_columns)
        return is_short or is_long or n_cells > n_columns

    def _unshifted(self, row: Row) -> list[str]:
        cells = self.table.padded(row)
        if self._is_shifted(len(row.cells), row.width):
            raise InputError(
                f"{self.table.place(row.line)} has {row.width} cells where the first rows have "
                f"{self._usual_width}, so its values may be under the wrong columns. Remove the "
                "line, or give it a cell for each column, empty if the value is unknown."
            )
        return cells


def _run_past_midnight(times_s: Floats, before_s: float) -> float:
    """Counts days into times of day, in place. Returns the last, to be the next `before_s`."""
    steps_s = np.diff(times_s, prepend=before_s)
    goes_back = (times_s < DAY_S) & (steps_s < 0) & (steps_s > -EARLIEST_UNIX_S)
    times_s += DAY_S * np.cumsum(np.where(goes_back, -steps_s / DAY_S, 0).round())
    return float(times_s[-1])


def _iso_clock_s(dates: NDArray[np.bytes_]) -> Floats:
    """What clock_s gives, for times of day or year-first dates with no zone; else ValueError."""
    dates = np.strings.strip(dates)
    if _TIME_OF_DAY.fullmatch(dates[0]):
        dates = np.strings.add(b"1970-01-01 ", dates).astype(_DATE_TEXT)
    chars = np.array(dates).view(np.uint8).reshape(len(dates), -1)
    shapes = np.where((chars >= ord("0")) & (chars <= ord("9")), np.uint8(ord("0")), chars)
    if not all(map(_ISO_DATE.fullmatch, set(shapes.view(_DATE_TEXT).ravel().tolist()))):
        raise ValueError
    chars[:, [4, 7, 10]] = list(b"--T")
    # Through a list, because NumPy's cast of a long array of bytes crashes on an impossible date.
    moments = np.array(chars.view(_DATE_TEXT).ravel().tolist(), "datetime64[us]")
    return moments.astype(np.int64) / 1e6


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
