"""Trial tables: who did what, when, in which recording, and how they felt."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from edge.errors import InputError
from edge.recordings.source import Source
from edge.recordings.text.cells import decimal_marks, is_missing, key, number, shown, words
from edge.recordings.text.table import Table, find_table

MAX_ROWS = 100_000

_COLUMNS = ("person", "recording", "start_s", "end_s", "task", "arousal", "valence")
_NUMERIC = ("start_s", "end_s", "arousal", "valence")
_HEADER_FIX = f"The header must name {', '.join(_COLUMNS)}."
_LEVELS = {"high": True, "low": False}


@dataclass(frozen=True, slots=True)
class Trial:
    person: str
    recordings: tuple[Path, ...]
    """Played together. Resolved and sorted, so that equal sets compare equal."""
    start_s: float
    end_s: float
    task: str
    """In lower case."""
    arousal: bool | None
    """True for high, None if not labelled; likewise valence."""
    valence: bool | None
    table: Path
    place: str
    """The trial's first row, for messages."""

    @property
    def is_baseline(self) -> bool:
        return self.task == "baseline"


def read_trials(paths: Sequence[Path]) -> list[Trial]:
    """In the order of the tables and their rows. A table named twice is read once."""
    tables = {os.path.realpath(path): path for path in paths}
    trials = [trial for path in tables.values() for trial in _read_table(path)]
    # One person under two spellings would be on both sides of a split by person.
    first_of: dict[str, Trial] = {}
    for trial in trials:
        first = first_of.setdefault(trial.person.casefold(), trial)
        if first.person != trial.person:
            raise InputError(
                f"{trial.place}: person {shown(trial.person)} is {shown(first.person)} in "
                f"{first.place}. Spell each person one way."
            )
    return trials


def _read_table(path: Path) -> list[Trial]:
    table = _find(Source(path))
    index_of = {name: _column(table, name) for name in _COLUMNS}
    rows = {}
    for row in islice(table.rows(), MAX_ROWS + 1):
        padded = table.padded(row)
        rows[table.place(row[0])] = {name: padded[index] for name, index in index_of.items()}
    if not rows:
        raise InputError(f"{path} has a header but no rows. Add a row for each trial.")
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} has more than {MAX_ROWS} rows. Split it into several tables.")

    numbers = (cells[name] for cells in rows.values() for name in _NUMERIC)
    is_decimal = decimal_marks(numbers, table.separator)
    trials: dict[tuple[str, float, float, str], Trial] = {}
    for place, cells in rows.items():
        trial = _Row(path, place, cells, is_decimal).trial()
        same = (trial.person, trial.start_s, trial.end_s, trial.task)
        trials[same] = _merged(trials[same], trial) if same in trials else trial
    return list(trials.values())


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
            recordings=(self._recording(),),
            start_s=start_s,
            end_s=end_s,
            task=words(self.cells["task"]).lower(),
            arousal=self._label("arousal"),
            valence=self._label("valence"),
            table=self.table,
            place=self.place,
        )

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
                return rating > 3
        raise self._error(
            name, "is not a label. Write high, low, a rating from 1 to 5, or nothing."
        )

    def _error(self, name: str, fault: str) -> InputError:
        return InputError(f"{self.place}: {name} {shown(self.cells[name])} {fault}")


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
        recordings=tuple(sorted({*first.recordings, *other.recordings})),
        arousal=label("arousal", first.arousal, other.arousal),
        valence=label("valence", first.valence, other.valence),
    )
