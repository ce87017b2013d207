"""Empatica E4: a file for each signal, holding the start time, the rate and then the values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from edge.common.errors import InputError
from edge.readers.options import Options
from edge.readers.recording import (
    EARLIEST_UNIX_S,
    MAX_GAP_S,
    Marker,
    Recording,
    checked_rate,
    listed,
)
from edge.readers.source import Source
from edge.readers.text.cells import EITHER_MARK, clock_s, key, number, shown
from edge.readers.text.columns import SAMPLE_ROWS, Column, Numbers
from edge.readers.text.empty_rows import EmptyRows
from edge.readers.text.table import Table, find_table
from firmware_bridge.stream import Floats, Signal, Stream, Track

FORMAT = "Empatica E4"

_SIGNAL_OF: dict[str, Signal] = {"bvp": "ppg", "eda": "eda"}
_MEMBER = re.compile(r"(?:.*_)?(bvp|eda|tags)_csv(?:_gz)?")
_BVP_HZ, _EDA_HZ = 64.0, 4.0


def read_e4(source: Source, _: Options) -> Recording | None:
    files = source.inside()
    if files is None:
        table = find_table(source, _is_start)
        # A plain table's row that lost its value is a lone time too, but those around it are not.
        if not table or any(len(row.cells) > 1 for row in table.top(SAMPLE_ROWS)):
            return None
        return _join(source, [_read_file(table)], [])

    parts = []
    for name in _SIGNAL_OF:
        matches = [file for file in files if _kind_by_name(file) == name]
        if len(matches) > 1:
            names = listed([file.member or str(file.path) for file in matches])
            raise InputError(f"{source} holds several E4 sessions ({names}). Name one's folder.")
        for file in matches:
            if not (table := find_table(file, _is_start)):
                raise InputError(
                    f"{file} does not begin with a start time and a rate. Use the E4's own export."
                )
            parts.append(_read_file(table))
    tags = [file for file in files if _kind_by_name(file) == "tags"]
    return _join(source, parts, tags) if parts else None


def _join(
    source: Source, parts: list[tuple[Track, tuple[str, ...]]], tags: list[Source]
) -> Recording:
    starts_s = [track.start_s for track, _ in parts]
    if (apart_s := max(starts_s) - min(starts_s)) > MAX_GAP_S:
        raise InputError(
            f"{source}: BVP.csv and EDA.csv start {apart_s:.0f} s apart. "
            "Take both from the same session."
        )
    tracks = tuple(replace(track, start_s=track.start_s - min(starts_s)) for track, _ in parts)
    return Recording(
        source.path,
        FORMAT,
        tracks,
        tuple(note for _, notes in parts for note in notes),
        started_at=min(starts_s),
        find_markers=lambda: (tag for file in tags for tag in _tags(file, min(starts_s))),
    )


def _tags(source: Source, started_at: float) -> Iterator[Marker]:
    """Presses of the wristband's button. With none, the file is empty."""
    if source.measure()[0] and (table := find_table(source, _is_start)):
        for row in table.without_header().rows():
            if not _is_start(row.cells):
                raise InputError(f"{table.place(row.line)} is not a time. Remove the line.")
            yield Marker(_start_s(row.cells[0]) - started_at, "tag")


def _read_file(table: Table) -> tuple[Track, tuple[str, ...]]:
    """A track that starts at its Unix time, and notes."""
    if not (top := table.top(1)):
        raise InputError(f"{table.source} ends after its start time. Export it again.")
    line, (cell,) = top[0].line, table.padded(top[0])
    try:
        rate_hz = checked_rate(number(cell, EITHER_MARK), table.place(line))
    except ValueError as error:
        raise InputError(f"{table.place(line)}: the rate {shown(cell)} {error}") from error
    numbers, columns = Numbers(table.below(line)), [Column(0, "the value")]
    empty = EmptyRows(numbers.table, rate_hz)

    def chunks() -> Iterator[Floats]:
        # BVP is not inverted: its troughs are the sharper end, but its steep edge rises.
        return (batch.values for batch in empty.kept_in(numbers.batches(columns)))

    signal = _signal(table.source, rate_hz, next(numbers.batches(columns)).values)
    track = Track(Stream(signal, rate_hz, (signal,)), chunks, _start_s(table.header[0]))
    return track, (*empty.notes, *numbers.notes)


def _signal(source: Source, rate_hz: float, values: Floats) -> Signal:
    if (name := _kind_by_name(source)) in _SIGNAL_OF:
        return _SIGNAL_OF[name]
    if rate_hz == _BVP_HZ:
        return "ppg"
    # TEMP.csv has the layout and the rate of EDA.csv, but only two decimal places.
    if rate_hz == _EDA_HZ and not np.allclose(values, values.round(2), 0, 1e-7, equal_nan=True):
        return "eda"
    raise InputError(
        f"{source} looks like an E4 file other than pulse or skin conductance. "
        "Use BVP.csv or EDA.csv, under that name."
    )


def _kind_by_name(source: Source) -> str:
    name = PurePosixPath((source.member or source.path.name).replace("\\", "/")).name
    match = _MEMBER.fullmatch(key(name))
    # macOS adds a "._BVP.csv" of its own to zips and memory sticks.
    return match[1] if match and not name.startswith(".") else ""


def _is_start(cells: list[str]) -> bool:
    return len(cells) == 1 and _start_s(cells[0]) >= EARLIEST_UNIX_S


def _start_s(cell: str) -> float:
    with suppress(ValueError):
        return number(cell, EITHER_MARK)
    with suppress(ValueError):
        return clock_s(cell) if ":" in cell else 0.0
    return 0.0
