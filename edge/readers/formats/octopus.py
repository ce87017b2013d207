"""What Octopus Sensing saves of an OpenBCI board and of a Shimmer3."""

from collections.abc import Iterator, Sequence
from itertools import count, takewhile

import numpy as np

from edge.common.errors import InputError
from edge.readers.formats.openbci_rows import CYTON_RATE_HZ, Layout, read_rows
from edge.readers.formats.shimmer import on_crystal, open_circuit_as_zero
from edge.readers.options import Options
from edge.readers.placing import Placed, filled, markers_at
from edge.readers.recording import Marker, Recording
from edge.readers.source import Source
from edge.readers.text.cells import key
from edge.readers.text.columns import Batch, Column, Numbers, absolute_time
from edge.readers.text.table import Table, find_table
from edge.readers.timing import measure_clock, placed_by_timestamps
from firmware_bridge.sources.shimmer.protocol import TICKS_PER_S
from firmware_bridge.sources.shimmer.units import PPG_RAILS_MV
from firmware_bridge.stream import Stream, Track
from firmware_bridge.units import from_kilohms

FORMAT = "Octopus Sensing"

_EEG = {"ch1", "sample_id", "time_stamp"}
_SHIMMER = {"time_stamp", "gsr_ohm", "ppg_mv"}
_TICKS_WRAP_S = 2**24 / TICKS_PER_S
_LONGEST_BACKLOG_S = 10.0


def read_octopus(source: Source, options: Options) -> Recording | None:
    table = find_table(source, lambda cells: any(n <= {*map(key, cells)} for n in (_EEG, _SHIMMER)))
    if not table:
        return None
    keys = [key(name) for name in table.header]
    if repeated := [name for name in keys if name and keys.count(name) > 1]:
        raise InputError(f"{source} has the column {repeated[0]} more than once. Keep one.")
    index_of = {name: index for index, name in enumerate(keys)}
    markers = [index_of["trigger"]] if "trigger" in index_of else []
    # A row with no trigger may end before that column.
    numbers = Numbers(table, n_required=len(keys) - 1 if keys[-1] == "trigger" else None)
    if _SHIMMER.issubset(index_of):
        return _read_shimmer(numbers, index_of, markers)

    eeg = [index_of[name] for name in takewhile(keys.__contains__, (f"ch{n}" for n in count(1)))]
    if len(eeg) not in CYTON_RATE_HZ:
        raise InputError(
            f"{source} has ch1 to ch{len(eeg)}, where a Cyton has 8 or 16 channels. "
            "Use the original file, and leave channels out with --channels."
        )
    time = _time(table, index_of["time_stamp"])
    layout = Layout(FORMAT, eeg, index_of["sample_id"], time, markers, CYTON_RATE_HZ[len(eeg)])
    return read_rows(numbers, layout, options)


def _time(table: Table, index: int) -> Column | None:
    return absolute_time(table, index, table.header[index])


def _read_shimmer(numbers: Numbers, index_of: dict[str, int], markers: list[int]) -> Recording:
    table = numbers.table
    ticks = Column(index_of["time_stamp"], "time stamp", scale=1 / TICKS_PER_S)
    ppg, gsr = Column(index_of["ppg_mv"], "PPG_mv"), Column(index_of["gsr_ohm"], "GSR_ohm")
    time = _time(table, index_of["time"]) if "time" in index_of else None

    def batches(columns: Sequence[Column]) -> Iterator[Batch]:
        return _unwrapped(numbers.batches([time or ticks, ticks, *columns]), time is not None)

    clock = on_crystal(measure_clock(batches([ppg, gsr]), table))

    def placed(*columns: Column) -> Placed:
        return placed_by_timestamps(batches(columns), table, clock)

    def find_markers() -> Iterator[Marker]:
        for index in markers:
            yield from markers_at(numbers.labels(index), placed(), clock.rate_hz)

    tracks = (
        Track(
            Stream("ppg", clock.rate_hz, ("ppg",), PPG_RAILS_MV),
            lambda: filled(placed(ppg), lambda millivolts: millivolts),
        ),
        Track(
            Stream("eda", clock.rate_hz, ("eda",)),
            # In kΩ, whatever the column's name says.
            lambda: filled(
                placed(gsr), lambda kilohms: open_circuit_as_zero(from_kilohms(kilohms))
            ),
        ),
    )
    start = numbers.start(time)
    return Recording(table.source.path, FORMAT, tracks, numbers.notes, *start, find_markers)


def _unwrapped(batches: Iterator[Batch], has_host_time: bool) -> Iterator[Batch]:
    """Two columns, the computer's time and the device's wrapping one, become one that runs on."""
    before, last_s = None, 0.0
    for batch in batches:
        clocks = batch.values[:, :2]
        host_s, device_s = np.diff(
            clocks, axis=0, prepend=clocks[:1] if before is None else before
        ).T
        steps_s = device_s % _TICKS_WRAP_S
        if has_host_time:
            steps_s += ((host_s - steps_s) / _TICKS_WRAP_S).round().clip(0) * _TICKS_WRAP_S
            # Ticks that ran far ahead of the computer have begun again: the device was restarted.
            steps_s = np.where(steps_s > host_s.clip(0) + _LONGEST_BACKLOG_S, host_s, steps_s)
        times_s = last_s + np.cumsum(steps_s)
        before, last_s = clocks[-1:], times_s[-1]
        yield Batch(batch.lines, np.column_stack([times_s, batch.values[:, 2:]]))
