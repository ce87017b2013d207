"""XDF, as LabRecorder writes it: picks the EEG, pulse and skin conductance among its streams."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from edge.common.errors import InputError
from edge.readers.arrival import placed_on_arrival
from edge.readers.formats.labels import with_sites
from edge.readers.formats.xdf_streams import XdfStream, load_streams
from edge.readers.options import Options
from edge.readers.placing import Placed, filled
from edge.readers.recording import (
    EARLIEST_UNIX_S,
    MAX_GAP_S,
    SIGNALS,
    Marker,
    Recording,
    checked_rate,
    listed,
)
from edge.readers.source import Source
from edge.readers.text.columns import Batch
from edge.readers.timing import placed_by_timestamps, steady_clock
from firmware_bridge.stream import Signal, Stream, Track
from firmware_bridge.units import USUAL_UNIT, by_column, conversion

FORMAT = "XDF"

_MAGIC = b"XDF:"
_BATCH_ROWS = 8192
_MOST_DRIFT_S = 0.05
_LEAST_DRIFTING_S = 30.0


def read_xdf(source: Source, options: Options) -> Recording | None:
    if source.head(len(_MAGIC)) != _MAGIC:
        return None
    streams, begun_at, notes = load_streams(source)
    tracks: dict[Signal, Track] = {}
    unused = []
    for stream in streams:
        n_tracks = len(tracks)
        for signal in SIGNALS if len(stream.times_s) > 1 else ():
            if signal not in tracks and (columns := _columns(stream, signal, options, notes)):
                tracks[signal] = _track(stream, signal, columns)
        if len(tracks) == n_tracks and not stream.is_markers:
            unused.append(repr(stream.name))
    if not tracks:
        raise InputError(
            f"{source} has no stream of EEG, PPG or EDA that can be used"
            f"{f' (it has {listed(unused)})' if unused else ''}. Record streams of those types, "
            "with units, and name unlabelled EEG channels with --channels."
        )
    if unused:
        notes.append(f"{source}: left out the streams {listed(unused)}.")

    starts_s = [track.start_s for track in tracks.values()]
    origin_s = min(starts_s)
    if max(starts_s) - origin_s > MAX_GAP_S:
        raise InputError(
            f"{source}: its streams start {max(starts_s) - origin_s:.0f} s apart, so they are not "
            "on one clock. Have each source stamp its samples with LSL's clock."
        )
    marked = [stream for stream in streams if stream.is_markers]
    return Recording(
        source.path,
        FORMAT,
        tuple(
            replace(tracks[s], start_s=tracks[s].start_s - origin_s) for s in SIGNALS if s in tracks
        ),
        tuple(notes),
        started_at=origin_s if origin_s >= 10 * EARLIEST_UNIX_S else begun_at,
        find_markers=lambda: (marker for stream in marked for marker in _markers(stream, origin_s)),
    )


def _columns(
    stream: XdfStream, signal: Signal, options: Options, notes: list[str]
) -> dict[str, int]:
    """The signal's channels by name. Adds to `notes`."""
    names = [channel.named for channel in stream.channels]
    if signal == "eeg":
        eeg = [index for index, named in enumerate(names) if not named or named[0] == "eeg"]
        names, naming = with_sites(names, eeg, options, stream.source, is_known_eeg=True)
        notes += naming
    columns: dict[str, int] = {}
    unknown = set()
    for index, (channel, named) in enumerate(zip(stream.channels, names, strict=True)):
        if named and named[0] == signal:
            if conversion(signal, channel.unit or USUAL_UNIT[signal]):
                columns.setdefault(named[1], index)
            else:
                unknown.add(repr(channel.unit))
    place = f"{stream.source}: {signal.upper()} in {stream.name!r}"
    if unknown:
        notes.append(f"{place} is left out where its unit is {listed(sorted(unknown))}.")
    if USUAL_UNIT[signal] and not all(stream.channels[i].unit for i in columns.values()):
        notes.append(f"{place} names no unit, and is taken to be in {USUAL_UNIT[signal]}.")
    return columns


def _track(stream: XdfStream, signal: Signal, columns: dict[str, int]) -> Track:
    """It starts at its time on the file's clock."""
    times_s, indices = stream.times_s, list(columns.values())

    def batches(indices: Sequence[int]) -> Iterator[Batch]:
        for start in range(0, len(times_s), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            values = np.column_stack([times_s[rows], stream.values[rows][:, indices]])
            yield Batch(start + 1 + np.arange(len(values)), values)

    place = f"{stream.source}, {stream.name!r}"
    span_s = float(times_s[-1] - times_s[0])
    mean_hz = (len(times_s) - 1) / span_s if span_s > 0 else 0.0
    # A source that stamps each chunk on arrival is even within its chunks, but bunches somewhere.
    steps_s = np.diff(times_s)
    is_even = steps_s.min() > np.median(steps_s[:_BATCH_ROWS]) / 2
    clock = steady_clock(batches([]), stream) if is_even else None
    rate_hz = checked_rate(stream.rate_hz or (clock.rate_hz if clock else mean_hz), place)

    def placed(indices: Sequence[int]) -> Placed:
        if clock:
            return placed_by_timestamps(batches(indices), stream, clock)
        return placed_on_arrival(batches(indices), stream, rate_hz)

    # No crystal keeps its declared rate, and over a long file the streams would drift apart.
    ((_, positions),) = deque(placed([]), maxlen=1)
    drift_s = abs(positions[-1] / rate_hz - span_s)
    drifts = drift_s > _MOST_DRIFT_S and (clock or span_s > _LEAST_DRIFTING_S)
    true_hz = checked_rate(int(positions[-1]) / span_s, place) if drifts else rate_hz
    convert = by_column(signal, [stream.channels[index].unit for index in indices])
    return Track(
        Stream(signal, true_hz, tuple(columns)),
        lambda: filled(placed(indices), convert),
        float(times_s[0]),
    )


def _markers(stream: XdfStream, origin_s: float) -> Iterator[Marker]:
    before = ""
    for time_s, row in zip(stream.times_s.tolist(), stream.values, strict=True):
        label = " ".join(cell if isinstance(cell, str) else f"{cell:g}" for cell in row).strip()
        # A stream with a rate repeats its value, and rests at 0.
        if label and not (stream.rate_hz and label in (before, "0")):
            yield Marker(time_s - origin_s, label)
        before = label
