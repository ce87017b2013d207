"""Any table with a row per sample: times or a rate, and a column for each channel."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from edge.common.errors import InputError
from edge.readers.arrival import RATE_TOLERANCE, SLACK_S, arrival_rate_hz, blocks, placed_on_arrival
from edge.readers.choosing import Candidate, choose
from edge.readers.formats.plain_columns import Field, find_fields
from edge.readers.options import Options, signal_of
from edge.readers.placing import Placed, filled, jump_error, markers_at, placed_in_order
from edge.readers.recording import MAX_GAP_S, SIGNALS, Marker, Recording
from edge.readers.source import Source
from edge.readers.text.cells import shown
from edge.readers.text.columns import Batch, Column, Numbers, absolute_time
from edge.readers.text.empty_rows import EmptyRows
from edge.readers.timing import (
    UnevenError,
    chunked_clock,
    measure_clock,
    placed_as_stamped,
    steady_clock,
    true_rate_hz,
)
from firmware_bridge.stream import Signal, Stream, Track
from firmware_bridge.units import USUAL_UNIT, by_column, seconds_in

FORMAT = "plain table"

_SAME_RATE = 0.01
# Steps of half a unit or more are as likely to be milliseconds as seconds.
_LEAST_DOUBTFUL_STEP = 0.5


@dataclass(frozen=True, slots=True)
class _Grid:
    rate_hz: float
    placed: Callable[[], Placed]
    start_s: float = 0.0
    """After the table's first row."""
    notes: Sequence[str] = ()
    is_jittered: bool = False


def read_plain(source: Source, options: Options) -> Recording | None:
    if not (found := find_fields(source, options)):
        return None
    table, fields, notes = found
    numbers = Numbers(table)
    rate_hz = options.columns.rate_hz if options.columns else None
    time = next((_time(numbers, field) for field in fields if field.role == "time"), None)

    @cache
    def grid(*own: Field) -> _Grid | None:
        columns = [Column(field.index, field.name) for field in own]
        if not rate_hz:
            return _measured(numbers, time, columns)
        return _at_rate(numbers, time, columns, rate_hz)

    def pulse(field: Field) -> Track:
        if not (own_grid := grid(field)):
            raise InputError(f"{source} has no values under {shown(field.name)}.")
        return _track("ppg", [field], own_grid)

    tracks, grids = [], []
    for signal in SIGNALS:
        if not (own := [field for field in fields if signal_of(field.role) == signal]):
            continue
        if signal == "ppg":
            candidates = [Candidate((field.name,), partial(pulse, field)) for field in own]
            best, choice = choose(source, signal, candidates, options)
            own, notes = [own[best]], notes + choice
        if not (own_grid := grid(*own)):
            notes.append(f"{source}: left out {signal.upper()}, which has no values.")
            continue
        grids.append(own_grid)
        tracks.append(_track(signal, own, own_grid))
        if (unit := USUAL_UNIT[signal]) and not all(field.unit for field in own):
            notes.append(f"{source}: {signal.upper()} names no unit, and is taken to be in {unit}.")
    if not tracks:
        raise InputError(f"{source} has no values of EEG, PPG or EDA. Check the columns.")

    def find_markers() -> Iterator[Marker]:
        for field in fields:
            if field.role == "marker":
                labels = numbers.labels(field.index)
                if time and not rate_hz:  # A marker may have a row of its own.
                    if (first := grids[0]).is_jittered:
                        on_rows = first.placed(), first.rate_hz, first.start_s
                        yield from markers_at(labels, *on_rows)
                    yield from _timed_markers(labels, numbers.batches([time]))
                else:
                    yield from markers_at(labels, grids[0].placed(), grids[0].rate_hz)

    notes += grids[0].notes
    start = numbers.start(time)
    return Recording(
        source.path,
        FORMAT,
        tuple(tracks),
        (*notes, *numbers.notes),
        *start,
        find_markers,
        picked=frozenset(field.role for field in fields if field.role == "ppg"),
        mapped=frozenset(field.role for field in fields if field.is_mapped),
    )


def _track(signal: Signal, fields: Sequence[Field], grid: _Grid) -> Track:
    convert = by_column(signal, [field.unit for field in fields])
    stream = Stream(signal, grid.rate_hz, tuple(field.role for field in fields))
    return Track(stream, lambda: filled(grid.placed(), convert), grid.start_s)


def _time(numbers: Numbers, field: Field) -> Column:
    column = absolute_time(numbers.table, field.index, field.name)
    scale = seconds_in(field.unit)
    if column and (column.is_date or not scale):
        return column
    column = Column(field.index, field.name)
    if scale:
        return replace(column, scale=scale)
    steps = np.diff(next(numbers.batches([column])).values[:, 0])
    if field.unit or np.count_nonzero(steps >= _LEAST_DOUBTFUL_STEP) > np.count_nonzero(
        (steps > 0) & (steps < _LEAST_DOUBTFUL_STEP)
    ):
        raise InputError(
            f"{numbers.table.source}: the unit of {shown(field.name)} is not clear. "
            "Give it, as in --columns time=COLUMN:ms or time=COLUMN:s."
        )
    return column


def _measured(numbers: Numbers, time: Column | None, columns: Sequence[Column]) -> _Grid | None:
    """Each signal has the rate of the rows that it fills, so one table can hold several rates."""
    table = numbers.table
    if not time:
        raise InputError(
            f"{table.source} has no time column. Name it or give the rate, as in "
            "--columns time=COLUMN:ms or --columns rate=128."
        )

    def batches() -> Iterator[Batch]:
        for batch in numbers.batches([time, *columns]):
            if (is_filled := ~np.isnan(batch.values[:, 1:]).all(axis=1)).any():
                yield Batch(batch.lines[is_filled], batch.values[is_filled])

    if not (first := next(batches(), None)):
        return None
    try:
        chunked = chunked_clock(batches(), table)
        clock = chunked or measure_clock(batches(), table)
    except UnevenError:
        raise InputError(
            f"{table.source}: the timestamps are too coarse or uneven to give a sampling rate. "
            "Give it, as in --columns rate=128."
        ) from None
    start_s = float(first.values[0, 0] - next(numbers.batches([time])).values[0, 0])
    if not (-SLACK_S if chunked else 0) <= start_s <= MAX_GAP_S:
        raise jump_error(table.place(first.lines[0]), start_s)

    def placed(rows: Iterable[Batch]) -> Placed:
        return placed_as_stamped(rows, table, clock)

    grid = _Grid(clock.rate_hz, lambda: placed(batches()), max(start_s, 0.0))
    if not chunked:
        return grid
    true_hz = true_rate_hz(batches(), placed, clock.rate_hz, is_even=False)
    rate_hz = true_hz if abs(true_hz / clock.rate_hz - 1) < _SAME_RATE else clock.rate_hz
    note = (
        f"{table.source}: the timestamps bunch or step back, as when they are given by the chunk. "
        f"The rows are taken in their order, at {rate_hz:.6g} Hz."
    )
    return replace(grid, rate_hz=rate_hz, notes=[note], is_jittered=True)


def _at_rate(
    numbers: Numbers, time: Column | None, columns: Sequence[Column], rate_hz: float
) -> _Grid:
    """Every row is a sample, and the times, if any, show the gaps."""
    table = numbers.table
    if not time:
        next(numbers.batches(columns))  # Finds bad values near the start now rather than in play.
        empty = EmptyRows(table, rate_hz)
        return _Grid(
            rate_hz,
            lambda: placed_in_order(empty.kept_in(numbers.batches(columns))),
            notes=empty.notes,
        )

    def batches() -> Iterator[Batch]:
        return numbers.batches([time, *columns])

    if clock := steady_clock(batches(), table):
        seen_hz, tolerance = clock.rate_hz, _SAME_RATE + clock.error_hz / rate_hz
        grid = _Grid(rate_hz, lambda: placed_as_stamped(batches(), table, clock))
    else:
        empty = EmptyRows(table, rate_hz)

        def rows() -> Iterator[Batch]:
            return empty.kept_in(batches(), is_timed=True)

        times_s = next(blocks(rows())).values[:, 0]
        seen_hz = arrival_rate_hz(times_s, np.arange(len(times_s), dtype=np.float64)) or rate_hz
        tolerance = RATE_TOLERANCE
        grid = _Grid(rate_hz, lambda: placed_on_arrival(rows(), table, rate_hz), notes=empty.notes)
    if abs(seen_hz / rate_hz - 1) > tolerance:
        raise InputError(
            f"{table.source}: the timestamps give about {seen_hz:.4g} Hz, not {rate_hz:g}. Correct "
            "the rate or the time's unit, or ignore the timestamps with --columns time=-."
        )
    return grid


def _timed_markers(labels: dict[int, str], times: Iterator[Batch]) -> Iterator[Marker]:
    origin_s = None
    for batch in times if labels else ():
        origin_s = batch.values[0, 0] if origin_s is None else origin_s
        for line, time_s in zip(batch.lines.tolist(), batch.values[:, 0] - origin_s, strict=True):
            if line in labels and np.isfinite(time_s):
                yield Marker(float(time_s), labels[line])
