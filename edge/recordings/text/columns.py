"""Streams columns of a table as numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.recordings.text.cells import MAX_MAGNITUDE, clock_s, decimal_marks, measurement, shown
from edge.recordings.text.table import MAX_LINE_CHARS, Table
from firmware_bridge.samples import Floats

_SAMPLE_ROWS = 100
_DATE_TEXT = "S32"
_ISO_DATE = re.compile(rb"0000[-/]00[-/]00.00:00:00(\.0{1,9})?")


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    name: str
    is_date: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    lines: NDArray[np.int64]
    values: Floats
    """A row for each line and a column for each one asked for; NaN where a cell is empty."""


class Numbers:
    """The numeric body of a table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._is_cut = _last_line_is_cut(table)
        cells = (cell for _, row in table.top(_SAMPLE_ROWS) for cell in row)
        self._is_decimal = decimal_marks(cells, table.separator)
        self.notes = (
            (f"{table.source}: the last line is cut short and was left out.",)
            if self._is_cut
            else ()
        )

    def batches(self, columns: Sequence[Column]) -> Iterator[Batch]:
        """None is empty, and there is at least one."""
        found = False
        for line, texts in self._whole_lines():
            batch = self._at_once(line, texts, columns) or self._cell_by_cell(line, texts, columns)
            if len(batch.lines):
                found = True
                yield batch
        if not found:
            raise InputError(f"{self._table.source} has a header but no samples. Export it again.")

    def _whole_lines(self) -> Iterator[tuple[int, list[str]]]:
        batches = self._table.batches()
        if not self._is_cut:
            yield from batches
        elif held := next(batches, None):
            for batch in batches:
                yield held
                held = batch
            yield held[0], held[1][:-1]

    def _at_once(self, line: int, texts: list[str], columns: Sequence[Column]) -> Batch | None:
        """NumPy's parser, many times faster, for lines with nothing unusual about them."""
        separator = self._table.separator
        if not texts or not texts[0].strip():
            return None
        joined = "\n".join(texts)
        # NumPy reads only the columns asked for, so it would not notice a row that is shifted.
        n_trailing = joined.count(separator + "\n") + joined.endswith(separator)
        if joined.count(separator) - n_trailing != len(texts) * (len(self._table.header) - 1):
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
        for row in self._table.split(line, texts):
            lines.append(row[0])
            cells = self._table.padded(row)
            for column in columns:
                cell = cells[column.index]
                try:
                    values.append(
                        clock_s(cell) if column.is_date else measurement(cell, self._is_decimal)
                    )
                except ValueError as error:
                    raise InputError(
                        f"{self._table.place(row[0])}: {column.name} {shown(cell)} {error}"
                    ) from error
        return Batch(np.array(lines, np.int64), np.array(values).reshape(-1, len(columns)))


def _iso_clock_s(dates: NDArray[np.bytes_]) -> Floats:
    """What clock_s gives, for a column of year-first dates with no zone; else ValueError."""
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
    *before, last = tail.splitlines()[-_SAMPLE_ROWS:]

    def extent(text: bytes) -> tuple[int, int]:
        """The count of separators, then of decimal places: -1 if no digit was written."""
        *cells, final = text.split(table.separator.encode())
        fraction = re.search(rb"[.,]\d*", final)
        return len(cells), len(fraction[0]) if fraction else -(not final.strip(b" -"))

    # The tail may reach up into the header, whose lines say nothing about decimal places.
    extents = [extent(text) for text in before[1:] if re.match(rb'[\s"]*-?\d', text)]
    return b"\0" in last or extent(last) < min(extents, default=(len(table.header) - 1, 0))
