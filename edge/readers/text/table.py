"""Delimited text as people save it: finds the header and the separator, and streams the rows."""

import csv
import io
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from edge.common.errors import InputError
from edge.readers.source import Source

MAX_LINE_CHARS = 65_536
MAX_COLUMNS = 1024
MAX_TITLE_LINES = 50
_SEPARATORS = "\t;,|"


class Row(NamedTuple):
    line: int
    """From 1."""
    written: list[str]
    """Its cells as they stand, with any empty ones at the end."""

    @property
    def cells(self) -> list[str]:
        """Stripped, and without empty ones at the end."""
        return _trimmed(self.written)

    @property
    def width(self) -> int:
        return len(self.written)


class NotTextError(InputError):
    """The file may yet be of a binary format."""


@dataclass(frozen=True, slots=True)
class Table:
    source: Source
    separator: str
    header: tuple[str, ...]
    header_line: int
    first_line: int
    """Where the rows begin."""

    def place(self, line: int) -> str:
        return f"{self.source} line {line}"

    def below(self, line: int) -> "Table":
        """The same table, for a format whose header runs on to that line."""
        return replace(self, first_line=line + 1)

    def without_header(self) -> "Table":
        """The same table, for a format in which the line that was found is already a row."""
        return replace(self, first_line=self.header_line)

    def batches(self) -> Iterator[tuple[int, list[str]]]:
        """Lines below the header, with the number of each batch's first."""
        for line, texts in _batches(self.source):
            skip = max(0, self.first_line - line)
            if skip < len(texts):
                yield line + skip, texts[skip:]

    def rows(self) -> Iterator[Row]:
        texts = chain.from_iterable(texts for _, texts in self.batches())
        return self.split(self.first_line, texts)

    def top(self, n_rows: int) -> list[Row]:
        return list(islice(self.rows(), n_rows))

    def split(self, first_line: int, texts: Iterable[str]) -> Iterator[Row]:
        """Leaves out empty rows and comments."""
        ended = (text + "\n" for text in texts)
        reader = csv.reader(ended, delimiter=self.separator, skipinitialspace=True, strict=True)
        line = first_line
        try:
            for raw in reader:
                if "".join(raw).strip() and not raw[0].lstrip().startswith("# "):
                    yield Row(line, raw)
                line = first_line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.place(line)} has a quotation mark out of place. Remove or close it."
            ) from error

    def padded(self, row: Row) -> list[str]:
        """A cell for each column."""
        line, cells = row.line, row.cells
        if len(cells) > len(self.header):
            raise InputError(
                f"{self.place(line)} has {len(cells)} cells where line {self.header_line} has "
                f"{len(self.header)}. Remove the extra ones, or quote any cell that holds "
                f"{self.separator!r}."
            )
        return cells + [""] * (len(self.header) - len(cells))


def find_table(source: Source, is_header: Callable[[list[str]], object]) -> Table | None:
    """The table under the first line that, split at one of the usual separators, is a header."""
    for line, text in enumerate(top_lines(source), 1):
        for separator in _SEPARATORS:
            cells = _trimmed(next(csv.reader([text], delimiter=separator, skipinitialspace=True)))
            if not is_header(cells):
                continue
            if len(cells) > MAX_COLUMNS:
                raise InputError(
                    f"{source} has more than {MAX_COLUMNS} columns. Remove those not needed."
                )
            return Table(source, separator, tuple(cells), line, line + 1)
    return None


def top_lines(source: Source) -> list[str]:
    """Those among which a header may be; none for a folder or a zip."""
    if source.inside() is not None:
        return []
    with closing(_batches(source)) as batches:
        return next(batches, (1, []))[1][: MAX_TITLE_LINES + 1]


def _trimmed(raw: list[str]) -> list[str]:
    cells = [cell.strip() for cell in raw]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _batches(source: Source) -> Generator[tuple[int, list[str]], None, None]:
    with source.open() as file, io.TextIOWrapper(file, encoding="utf-8-sig") as text:
        line = 1
        try:
            # Only the last line of a batch this size can be over the limit.
            while batch := text.read(MAX_LINE_CHARS) + text.readline(MAX_LINE_CHARS + 1):
                texts = batch.removesuffix("\n").split("\n")
                if len(texts[-1]) > MAX_LINE_CHARS:
                    raise NotTextError(
                        f"{source} line {line + len(texts) - 1} is longer than "
                        f"{MAX_LINE_CHARS} characters. Remove it, or export the file again."
                    )
                yield line, texts
                line += len(texts)
        except UnicodeDecodeError as error:
            raise NotTextError(
                f"{source} is not UTF-8 text. If it is a table, save it as CSV UTF-8."
            ) from error
