"""Shimmer3 exports from Consensys and Shimmer Capture."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.common.errors import InputError
from edge.readers.options import Options
from edge.readers.placing import Placed, filled, markers_at
from edge.readers.recording import Marker, Recording, listed
from edge.readers.source import Source
from edge.readers.text.cells import key, shown
from edge.readers.text.columns import Batch, Column, Numbers
from edge.readers.text.table import Table, find_table
from edge.readers.timing import Clock, measure_clock, placed_by_timestamps
from firmware_bridge.sources.shimmer.protocol import TICKS_PER_S
from firmware_bridge.sources.shimmer.units import (
    MAX_COUNT,
    MV_PER_COUNT,
    NO_CONTACT_US,
    PPG_RAILS_MV,
    conductance_us,
)
from firmware_bridge.stream import Floats, Stream, Track
from firmware_bridge.units import Convert, microvolts_in, seconds_in, to_microsiemens

FORMAT = "Shimmer"

_CRYSTAL_TOLERANCE = 2e-4

# How names end, best first, each with the unit that it has if the row of units is gone.
_COUNTS = "counts"
_TIME = {
    # Not the system timestamp, which is when the PC received the sample.
    r"(?<!system_)time_?stamp(?:sync)?(?:_unix|_shimmer)?_cal": "ms",
    r"time_?stamp(?:sync)?_formatted_?unix_cal": "ms",
    r"system_time_?stamp_cal": "ms",
}
_PPG = {
    r"ppg(?:_a\d+)?_cal": "mV",
    r"ppg(?:_a\d+)?_(?:uncal|raw)": _COUNTS,
    r"int(?:ernal)?_adc_a13_cal": "mV",
    r"int(?:ernal)?_adc_a13_(?:uncal|raw)": _COUNTS,
}
_GSR = {
    r"gsr(?:_skin)?_conductance_cal": "uS",
    r"gsr(?:(?:_skin)?_resistance)?_cal": "kOhms",
    r"gsr(?:(?:_skin)?_(?:conductance|resistance))?_(?:uncal|raw)": _COUNTS,
}
_MARKER = {r"event_marker_cal": _COUNTS}
_RANGE = {r"gsr_range_cal": _COUNTS, r"gsr_range_(?:uncal|raw)": _COUNTS}


@dataclass(frozen=True, slots=True)
class _Field:
    column: Column
    device: str
    unit: str


def read_shimmer(source: Source, _: Options) -> Recording | None:
    if not (layout := _consensys(source) or _capture(source)):
        return None
    table, names, units = layout
    ppg, gsr = (_find(endings, table, names, units) for endings in (_PPG, _GSR))
    devices = sorted({field.device for field in ppg + gsr})
    if not devices:
        raise InputError(f"{source} has no GSR or PPG column. Export it with those channels.")
    if len(devices) > 1:
        raise InputError(
            f"{source} holds GSR or PPG from several devices ({listed(devices)}). "
            "Export each to a file of its own."
        )
    times, ranges = (
        sorted(_find(endings, table, names, units), key=lambda field: field.device != devices[0])
        for endings in (_TIME, _RANGE)
    )
    if not times:
        raise InputError(f"{source} has no calibrated timestamp column. Export it with one.")

    body = _Body(table, times[0])
    used = [*ppg[:1], *gsr[:1], *ranges[:1]]
    clock = on_crystal(measure_clock(body.batches(used), table))
    tracks = []
    if ppg:
        stream = Stream("ppg", clock.rate_hz, ("ppg",), PPG_RAILS_MV)
        tracks.append(body.track(stream, clock, ppg[:1], _to_millivolts(ppg[0], table)))
    if gsr:
        has_range = bool(ranges) or gsr[0].unit == _COUNTS
        stream = Stream("eda", clock.rate_hz, ("eda", "range") if has_range else ("eda",))
        tracks.append(body.track(stream, clock, gsr[:1] + ranges[:1], _to_eda(gsr[0], table)))
    absent = () if ppg and gsr else (f"{source}: found no {'GSR' if ppg else 'PPG'} column.",)

    def find_markers() -> Iterator[Marker]:
        for field in _find(_MARKER, table, names, units):
            labels = body.numbers.labels(field.column.index)
            yield from markers_at(labels, body.placed([], clock), clock.rate_hz)

    notes = (*absent, *body.numbers.notes)
    start = body.numbers.start(body.time)
    return Recording(source.path, FORMAT, tuple(tracks), notes, *start, find_markers)


class _Body:
    """The samples, each with its time."""

    def __init__(self, table: Table, time: _Field) -> None:
        self.numbers = Numbers(table)
        # A date is often not in the form that its unit claims, so the cell itself decides.
        is_date = any(":" in table.padded(row)[time.column.index] for row in table.top(1))
        unit_s = 1.0 if is_date else seconds_in(time.unit)
        if unit_s is None and table.top(1):
            raise _unit_error(time, table, "ms")
        self.time = replace(time.column, is_date=is_date, scale=unit_s or 1.0)

    def batches(self, fields: Sequence[_Field]) -> Iterator[Batch]:
        return self.numbers.batches([self.time, *(field.column for field in fields)])

    def placed(self, fields: Sequence[_Field], clock: Clock) -> Placed:
        return placed_by_timestamps(self.batches(fields), self.numbers.table, clock)

    def track(self, stream: Stream, clock: Clock, fields: list[_Field], convert: Convert) -> Track:
        return Track(stream, lambda: filled(self.placed(fields, clock), convert))


_Layout = tuple[Table, Sequence[str], Sequence[str]]
"""The table of samples, and the full name and the unit of each column."""


def _consensys(source: Source) -> _Layout | None:
    def is_header(cells: list[str]) -> bool:
        return sum(key(cell).endswith(("_cal", "_uncal")) for cell in cells) > 1

    if not (table := find_table(source, is_header)):
        return None
    for row in table.top(1):
        if not any(re.match(r"-?\d", cell) for cell in row.cells):
            return table.below(row.line), table.header, table.padded(row)
    return table, table.header, [""] * len(table.header)


def _capture(source: Source) -> _Layout | None:
    def is_header(cells: list[str]) -> bool:
        return len(cells) > 1 and any(key(cell) in ("timestamp", "time_stamp") for cell in cells)

    table = find_table(source, is_header)
    if (
        not table
        or len(top := table.top(2)) < 2
        or not {"cal", "raw"} & set(map(key, top[0].cells))
    ):
        return None
    kinds, units = map(table.padded, top)
    names = [f"{name} {kind}" for name, kind in zip(table.header, kinds, strict=True)]
    return table.below(top[1].line), names, units


def _find(
    endings: dict[str, str], table: Table, names: Sequence[str], units: Sequence[str]
) -> list[_Field]:
    fields = []
    for ending, usual_unit in endings.items():
        for index, name in enumerate(names):
            if match := re.fullmatch(rf"(?:(.*?)_)??{ending}", key(name)):
                unit = _COUNTS if usual_unit == _COUNTS else units[index] or usual_unit
                fields.append(_Field(Column(index, name), match[1] or "", unit))
    if len({(key(field.column.name), field.unit) for field in fields}) < len(fields):
        raise InputError(
            f"{table.source} has the column {fields[0].column.name} more than once. Keep one."
        )
    return fields


def on_crystal(clock: Clock) -> Clock:
    """A Shimmer samples at a whole fraction of its crystal's rate."""
    rate_hz = TICKS_PER_S / round(TICKS_PER_S / clock.rate_hz)
    fits = abs(rate_hz - clock.rate_hz) <= clock.error_hz + rate_hz * _CRYSTAL_TOLERANCE
    return replace(clock, rate_hz=rate_hz) if fits else clock


def _to_millivolts(field: _Field, table: Table) -> Convert:
    if field.unit == _COUNTS:
        return lambda counts: counts * MV_PER_COUNT
    if (unit_uv := microvolts_in(field.unit)) is None:
        raise _unit_error(field, table, "mV")
    return lambda values: values * (unit_uv / 1000)


def _to_eda(field: _Field, table: Table) -> Convert:
    to_us = to_microsiemens(field.unit)
    if to_us is None and field.unit != _COUNTS:
        raise _unit_error(field, table, "uS or kOhms")

    def convert(values: Floats) -> Floats:
        eda = np.column_stack([to_us(values[:, 0]), values[:, 1:]]) if to_us else _decoded(values)
        return open_circuit_as_zero(eda)

    return convert


def open_circuit_as_zero(eda: Floats) -> Floats:
    eda[eda[:, 0] <= NO_CONTACT_US, 0] = 0.0
    return eda


def _decoded(values: Floats) -> Floats:
    """µS and range from the raw word, whose top bits are the range unless that has a column."""
    is_word = (values.min(axis=1) >= 0) & (values.max(axis=1) <= 0xFFFF)
    words, *column = np.where(is_word[:, None], values, 0).astype(np.int64).T
    ranges = column[0] & 3 if column else words >> 14
    eda = np.column_stack([conductance_us(ranges << 14 | words & MAX_COUNT), ranges])
    eda[~is_word] = np.nan
    return eda


def _unit_error(field: _Field, table: Table, expected: str) -> InputError:
    return InputError(
        f"{table.source}: {field.column.name} has the unit {shown(field.unit)}. "
        f"Export it in {expected}."
    )
