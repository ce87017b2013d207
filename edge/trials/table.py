"""Trial tables: who did what, when, in which recording, and how they felt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from edge.common.errors import InputError
from edge.readers.options import Options, parse_channels, parse_columns, parse_picks
from edge.readers.source import Source
from edge.readers.text.cells import decimal_marks, is_missing, key, number, shown, words
from edge.readers.text.table import Row, Table, find_table
from edge.trials.trial import BASELINE, Trial, TrialSource, is_high

MAX_ROWS = 100_000

_COLUMNS = ("person", "recording", "start_s", "end_s", "task", "arousal", "valence")
_OPTIONAL = ("channels", "columns", "pick", "align")
_NUMERIC = ("start_s", "end_s", "arousal", "valence")
_HEADER_FIX = f"The header must name {', '.join(_COLUMNS)}."
_LEVELS = {"high": True, "low": False}
_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def read_table(path: Path) -> list[Trial]:
    table = _find(Source(path))
    names = [*_COLUMNS, *(name for name in _OPTIONAL if name in map(key, table.header))]
    index_of = {name: _column(table, name) for name in names}
    rows = list(islice(table.rows(), MAX_ROWS + 1))
    if not rows:
        raise InputError(f"{path} has a header but no rows. Add a row for each trial.")
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} has more than {MAX_ROWS} rows. Split it into several tables.")

    named = [{name: table.padded(row)[index] for name, index in index_of.items()} for row in rows]
    _refuse_shifted(table, rows, named, width=max(index_of[name] for name in _COLUMNS) + 1)
    is_decimal = decimal_marks((cells[n] for cells in named for n in _NUMERIC), table.separator)

    trials: dict[tuple[str, float, float, str], Trial] = {}
    file_options = _FileOptions()
    for row, cells in zip(rows, named, strict=True):
        parsed = _Row(path, table.place(row.line), cells, is_decimal)
        trial = parsed.trial()
        file_options.add(trial.recordings[0], parsed)
        same = (trial.person, trial.start_s, trial.end_s, trial.task)
        trials[same] = _merged(trials[same], trial) if same in trials else trial
    return [
        replace(trial, source=file_options.source(trial.recordings)) for trial in trials.values()
    ]


def _refuse_shifted(
    table: Table, rows: Sequence[Row], named: Sequence[Mapping[str, str]], width: int
) -> None:
    """A row may end before its empty labels, but one that lacks a cell has a label out of place."""
    keeps_empty_cells = any(len(row.cells) < width <= row.width for row in rows)
    for row, cells in zip(rows, named, strict=True):
        task = cells["task"].lower()
        has_label = bool(cells["arousal"] or cells["valence"])
        is_doubtful = keeps_empty_cells and (has_label or task.isdecimal())
        if row.width < width and task != BASELINE and (is_doubtful or task in _LEVELS):
            raise InputError(
                f"{table.place(row.line)} has {row.width} cells where line {table.header_line} has "
                f"{len(table.header)}, so its labels may be under the wrong columns. Give it a "
                "cell for each column, empty if the value is unknown."
            )


def _find(source: Source) -> Table:
    if source.inside() is not None:
        raise InputError(
            f"{source} is a folder, a zip or a workbook. Name a trial table saved as CSV."
        )
    table = find_table(source, lambda cells: len(set(map(key, cells)) & set(_COLUMNS)) > 1)
    if not table:
        raise InputError(f"{source} is not a trial table. {_HEADER_FIX}")
    return table


def _column(table: Table, name: str) -> int:
    indices = [index for index, cell in enumerate(table.header) if key(cell) == name]
    if len(indices) != 1:
        fault = "more than one" if indices else "no"
        raise InputError(
            f"{table.place(table.header_line)} has {fault} {name} column. {_HEADER_FIX}"
        )
    return indices[0]


@dataclass(frozen=True, slots=True)
class _Row:
    table: Path
    place: str
    cells: Mapping[str, str]
    is_decimal: Mapping[str, bool]

    def trial(self) -> Trial:
        for name in ("person", "recording", "start_s", "end_s"):
            if not self.cells[name]:
                raise InputError(f"{self.place}: {name} is empty. Fill it in on every row.")
        start_s, end_s = self._seconds("start_s"), self._seconds("end_s")
        if end_s <= start_s:
            raise self._error("end_s", f"is not after start_s {start_s:g}. Correct one of them.")
        return Trial(
            person=words(self.cells["person"]),
            source=TrialSource((self._recording(),), ()),
            start_s=start_s,
            end_s=end_s,
            task=words(self.cells["task"]).lower(),
            arousal=self._label("arousal"),
            valence=self._label("valence"),
            table=self.table,
            place=self.place,
        )

    def options(self) -> dict[str, Any]:
        """Those of the optional cells that are filled in."""
        cells = {
            name: cell for name in _OPTIONAL if not is_missing(cell := self.cells.get(name, ""))
        }
        options: dict[str, Any] = {}
        if "channels" in cells:
            options["channels"] = parse_channels(cells["channels"], f"{self.place}, channels")
        if "columns" in cells:
            options["columns"] = parse_columns(cells["columns"], f"{self.place}, columns")
        if "pick" in cells:
            options["pick"] = parse_picks(cells["pick"], f"{self.place}, pick")
        if "align" in cells:
            if cells["align"].lower() not in _ANSWERS:
                raise self._error("align", "is not an answer. Write yes, no or nothing.")
            options["align"] = _ANSWERS[cells["align"].lower()]
        return options

    def _seconds(self, name: str) -> float:
        try:
            seconds = number(self.cells[name], self.is_decimal)
        except ValueError as error:
            raise self._error(name, f"{error} Times are in seconds.") from error
        if seconds < 0:
            raise self._error(name, "is negative. Count seconds from the recording's start.")
        return seconds

    def _recording(self) -> Path:
        path = self.table.parent / self.cells["recording"].replace("\\", "/")
        try:
            return path.resolve(strict=True)
        except (OSError, RuntimeError, ValueError) as error:
            raise self._error(
                "recording", f"is not found. Give its path from {self.table.parent.absolute()}."
            ) from error

    def _label(self, name: str) -> bool | None:
        cell = self.cells[name]
        if is_missing(cell):
            return None
        if cell.lower() in _LEVELS:
            return _LEVELS[cell.lower()]
        with suppress(ValueError):
            if 1 <= (rating := number(cell, self.is_decimal)) <= 5:
                return is_high(rating)
        raise self._error(
            name, "is not a label. Write high, low, a rating from 1 to 5, or nothing."
        )

    def _error(self, name: str, fault: str) -> InputError:
        return InputError(f"{self.place}: {name} {shown(self.cells[name])} {fault}")


class _FileOptions:
    """How each file is read. Said on one row, it holds for all that name the file."""

    def __init__(self) -> None:
        self._options: dict[Path, dict[str, Any]] = defaultdict(dict)
        self._places: dict[tuple[Path, str], str] = {}

    def add(self, path: Path, row: _Row) -> None:
        for name, value in row.options().items():
            place = self._places.setdefault((path, name), row.place)
            if self._options[path].setdefault(name, value) != value:
                raise InputError(
                    f"{row.place}: {name} differs from {place}, which names the same recording. "
                    "Make them agree, or fill it in on one row only."
                )

    def source(self, paths: tuple[Path, ...]) -> TrialSource:
        given = [self._options[path] for path in paths]
        options = tuple(
            Options(own.get("channels"), own.get("columns"), picks=own.get("pick", ()))
            for own in given
        )
        return TrialSource(
            paths, options, len(paths) > 1 and any(own.get("align") for own in given)
        )


def _merged(first: Trial, other: Trial) -> Trial:
    def label(name: str, a: bool | None, b: bool | None) -> bool | None:
        if {a, b} == {True, False}:
            raise InputError(
                f"{other.place}: {name} is {'high' if b else 'low'}, but {'high' if a else 'low'} "
                f"for the same person, times and task in {first.place}. "
                "Make them agree, or name the tasks differently."
            )
        return b if a is None else a

    return replace(
        first,
        source=TrialSource(tuple(sorted({*first.recordings, *other.recordings})), ()),
        arousal=label("arousal", first.arousal, other.arousal),
        valence=label("valence", first.valence, other.valence),
    )
