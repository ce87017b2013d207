"""Rows with nothing in them, in a table whose time comes from counting its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from edge.readers.placing import jump_error, lost_rows
from edge.readers.recording import MAX_GAP_S
from edge.readers.text.columns import SAMPLE_ROWS, Batch
from edge.readers.text.table import Table

_MOST_UNDER_HEADER = 2
"""So many empty rows between the header and the first values are spacing."""


class _Run(NamedTuple):
    line: int
    """Its first."""
    n_lost: int


class EmptyRows:
    """Which of them are lost samples, and which only spacing.

    `""` is a cell that a program wrote, and is lost wherever it stands. Separators alone are also
    what a spreadsheet pads with, so they are lost only before the last values. An empty line is as
    those where there is one column, and is spacing where there are more.
    """

    def __init__(self, table: Table, rate_hz: float) -> None:
        self._table = table
        self._spacing = _spacing(table)
        self._runs = [run for run in self._find() if run.n_lost]
        for line, n_lost in self._runs:
            if n_lost > MAX_GAP_S * rate_hz:
                raise jump_error(table.place(line), n_lost / rate_hz)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._spacing:
            notes.append(
                f"{self._table.source} has an empty row after every row, which is read as "
                "spacing. If these are lost samples, write NaN in them."
            )
        if self._runs:
            notes.append(
                f"{self._table.source}: empty rows are read as lost samples, "
                f"{sum(run.n_lost for run in self._runs)} in all, the first at line "
                f"{self._runs[0].line}. If they are only spacing, remove them."
            )
        return notes

    def kept_in(self, batches: Iterator[Batch], *, is_timed: bool = False) -> Iterator[Batch]:
        """The batches with a row of NaN for each lost sample.

        If the first column is the time of arrival, a lost row arrives with the next one.
        """
        runs = iter(self._runs)
        run, width = next(runs, None), 0
        for batch in batches:
            start, width = 0, batch.values.shape[1]
            while run and run.line < batch.lines[-1]:
                stop = int(np.searchsorted(batch.lines, run.line))
                if stop > start:
                    yield Batch(batch.lines[start:stop], batch.values[start:stop])
                yield from _lost(run, width, batch.values[stop, 0] if is_timed else np.nan)
                start, run = stop, next(runs, None)
            yield Batch(batch.lines[start:], batch.values[start:])
        while run and not is_timed:
            yield from _lost(run, width, np.nan)
            run = next(runs, None)

    def _find(self) -> Iterator[_Run]:
        for block in _blocks(self._table):
            # Any spacing follows the row above, and each lost row.
            n_lost = max(block.n_quoted, (block.n_rows - self._spacing) // (self._spacing + 1))
            is_first = block.line == self._table.first_line
            is_padding = block.is_last or (is_first and n_lost <= _MOST_UNDER_HEADER)
            yield _Run(block.line, block.n_quoted if is_padding else n_lost)


@dataclass(slots=True)
class _Block:
    """Empty rows in succession."""

    line: int
    n_rows: int = 0
    n_quoted: int = 0
    is_last: bool = False


def _blocks(table: Table) -> Iterator[_Block]:
    filling = f' \t"{table.separator}'
    has_empty = re.compile(f"\n[{filling}]*\n").search
    block = None
    for first, texts in table.batches():
        if not block and not has_empty("\n".join(["", *texts, ""])):
            continue
        for line, text in enumerate(texts, first):
            if not text.strip(filling):
                block = block or _Block(line)
                block.n_rows += _is_row(text, table)
                block.n_quoted += '"' in text
            elif block:
                yield block
                block = None
    if block:
        yield replace(block, is_last=True)


def _is_row(text: str, table: Table) -> bool:
    return len(table.header) == 1 or bool(text.strip(" "))


def _spacing(table: Table) -> int:
    """The empty rows after each of the first. Line ends that were converted twice give 1."""
    rows = (text for _, texts in table.batches() for text in texts if _is_row(text, table))
    written = (n for n, text in enumerate(rows) if text.strip(f" \t{table.separator}"))
    gaps = [b - a - 1 for a, b in pairwise(islice(written, SAMPLE_ROWS))]
    return min(gaps) if len(gaps) > 1 else 0


def _lost(run: _Run, width: int, first_value: float) -> Iterator[Batch]:
    for values in lost_rows(run.n_lost, width):
        values[:, 0] = first_value
        yield Batch(np.full(len(values), run.line), values)
