"""Streams columns of a table as numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.recordings.cells import MAX_MAGNITUDE, clock_s, decimal_marks, measurement, shown
from edge.recordings.table import MAX_LINE_CHARS, Table
from firmware_bridge.samples import Floats

_SAMPLE_ROWS = 100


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
        self.notes = (
            (f"{table.source}: the last line is cut short and was left out.",)
            if self._is_cut
            else ()
        )

    def batches(self, columns: Sequence[Column]) -> Iterator[Batch]:
        """None is empty, and there is at least one."""
        is_decimal, found = None, False
        for line, texts in self._whole_lines():
            if is_decimal is None:
                rows = self._table.split(line, texts)
                cells = (
                    cell
                    for _, (_, row) in zip(range(_SAMPLE_ROWS), rows, strict=False)
                    for column in columns
                    for cell in row[column.index : column.index + 1]
                )
                is_decimal = decimal_marks(cells, self._table.separator)
            batch = self._at_once(line, texts, columns, is_decimal) or self._cell_by_cell(
                line, texts, columns, is_decimal
            )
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

    def _at_once(
        self, line: int, texts: list[str], columns: Sequence[Column], is_decimal: dict[str, bool]
    ) -> Batch | None:
        """NumPy's parser, many times faster, for lines with nothing unusual about them."""
        separator = self._table.separator
        if not texts or not texts[0].strip():
            return None
        joined = "\n".join(texts)
        # NumPy reads only the columns asked for, so it would not notice a row that is shifted.
        n_trailing = joined.count(separator + "\n") + joined.endswith(separator)
        if joined.count(separator) - n_trailing != len(texts) * (len(self._table.header) - 1):
            return None
        if not is_decimal.get(".") and "." in joined:
            return None
        if is_decimal.get(",") and separator != ",":
            texts = joined.replace(",", ".").split("\n")
        try:
            values = np.loadtxt(
                texts,
                delimiter=separator,
                usecols=[column.index for column in columns],
                converters={column.index: clock_s for column in columns if column.is_date} or None,
                comments=None,
                quotechar='"',
                ndmin=2,
            )
        except ValueError:
            return None
        if len(values) != len(texts) or (np.abs(values) > MAX_MAGNITUDE).any():
            return None
        return Batch(np.arange(line, line + len(texts)), values)

    def _cell_by_cell(
        self, line: int, texts: list[str], columns: Sequence[Column], is_decimal: dict[str, bool]
    ) -> Batch:
        lines, values = [], []
        for row in self._table.split(line, texts):
            lines.append(row[0])
            cells = self._table.padded(row)
            for column in columns:
                cell = cells[column.index]
                try:
                    values.append(
                        clock_s(cell) if column.is_date else measurement(cell, is_decimal)
                    )
                except ValueError as error:
                    raise InputError(
                        f"{self._table.place(row[0])}: {column.name} {shown(cell)} {error}"
                    ) from error
        return Batch(np.array(lines, np.int64), np.array(values).reshape(-1, len(columns)))


def _last_line_is_cut(table: Table) -> bool:
    """Editors also leave off the final newline, so the line must look shorter than the others."""
    _, tail = table.source.measure(tail_bytes=MAX_LINE_CHARS)
    *before, last = re.split(rb"\r\n?|\n", tail)[-_SAMPLE_ROWS:]
    if not last.strip():
        return False

    def extent(text: bytes) -> tuple[int, int]:
        *cells, final = text.split(table.separator.encode())
        fraction = re.search(rb"[.,]\d*", final)
        return len(cells), len(fraction[0]) if fraction else -(not final.strip(b" -"))

    # The tail may reach up into the header, whose lines say nothing about decimal places.
    extents = [extent(text) for text in before[1:] if re.match(rb'[\s"]*-?\d', text)]
    return b"\0" in last or extent(last) < min(extents, default=(len(table.header) - 1, 0))
