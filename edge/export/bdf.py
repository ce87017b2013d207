"""A session as one BDF+ file: every signal from the first sample on, with what happened when."""

import itertools
import json
import logging
import math
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray

from edge.export.bdf_file import MAX_PHYSICAL, Annotation, Channels, write_bdf
from edge.export.turns import Turn
from edge.modalities.table import MODALITIES
from edge.readers.formats.edf_records import GAP_LABEL
from edge.readers.grid import Clock, on_grid
from edge.readers.survey import Survey, marker_of
from edge.wire import requests
from firmware_bridge.stream import BEATS, Floats, Signal

log = logging.getLogger(__name__)

_LONGEST_RECORD_S = 20


def export_bdf(file: IO[bytes], found: Survey, turns: Sequence[Turn]) -> None:
    record_s = record_length_s([stream.rate_hz for stream in found.streams.values()])
    signals = [
        GriddedSignal(found, signal, record_s) for signal in MODALITIES if signal in found.streams
    ]
    for signal in found.streams.keys() - MODALITIES.keys():
        log.warning("Only signals.csv has %r: install the package of its modality.", signal)
    events = list(_events(found, turns))
    end_s = max(
        *(signal.end_s for signal in signals), *(e.onset_s + e.duration_s for e in events), record_s
    )
    n_records = math.ceil(end_s / record_s - 1e-9)
    write_bdf(
        file,
        [signal.channels() for signal in signals],
        [*events, *(gap for signal in signals for gap in signal.gaps(n_records))],
        record_s=record_s,
        n_records=n_records,
        pseudonym=found.session.pseudonym,
        started_at=found.started_at,
    )


def record_length_s(rates_hz: Sequence[float]) -> int:
    """The shortest that holds a whole count of each signal's samples, or the nearest to one."""

    def misfit(length_s: int) -> float:
        return round(max(abs(round(hz * length_s) / length_s / hz - 1) for hz in rates_hz), 9)

    return min(range(1, _LONGEST_RECORD_S + 1), key=misfit)


def _events(found: Survey, turns: Sequence[Turn]) -> Iterator[Annotation]:
    # MNE drops an annotation that precedes the samples, as a session's condition does.
    for request in found.requests:
        onset_s, duration_s, body = max(0.0, request.onset_s), 0.0, request.body
        if isinstance(body, requests.Mark) and body.duration_s:
            end_s = min(request.onset_s + body.duration_s, found.closed_s - found.origin_s)
            duration_s = max(0.0, end_s - onset_s)
        yield Annotation(onset_s, duration_s, marker_of(request).label)
        if isinstance(body, requests.Mark | requests.Rating) and body.fields:
            # Apart, so that trials of one kind keep one description.
            yield Annotation(onset_s, 0.0, f"fields/{json.dumps(body.fields, ensure_ascii=False)}")
    for span_s in found.breaks:
        start_s, end_s = (max(0.0, time_s) for time_s in span_s)
        if end_s > start_s:
            yield Annotation(start_s, end_s - start_s, "BAD_break")
    for turn in turns:
        if turn.response and turn.end_s is not None:
            yield Annotation(max(0.0, turn.end_s), 0.0, f"response/{turn.response.get('id')}")


class GriddedSignal:
    """Reads the samples once for their range and gaps, which the header needs, then again."""

    def __init__(self, found: Survey, signal: Signal, record_s: int, clock: Clock = float) -> None:
        self._found, self._stream, self._clock = found, found.streams[signal], clock
        name = BEATS if self._stream.has_beats else signal
        self._labels = self._stream.channels if MODALITIES[signal].has_sites else (name.upper(),)
        self._n_per_record = round(self._stream.rate_hz * record_s)
        self._rate_hz = self._n_per_record / record_s

        self._edges: list[int] = []
        """The rows at which gaps begin and end, in turn."""
        self._n_rows = 0
        self._first: Floats | None = None
        self._least, self._greatest = math.inf, -math.inf
        for chunk, is_lost in self._chunks():
            changes = np.flatnonzero(np.diff(is_lost, prepend=len(self._edges) % 2 == 1))
            self._edges += (self._n_rows + changes).tolist()
            self._n_rows += len(chunk)
            if len(known := chunk[~is_lost]):
                self._first = known[0] if self._first is None else self._first
                self._least = min(self._least, float(known.min()))
                self._greatest = max(self._greatest, float(known.max()))
        self.end_s = self._n_rows / self._rate_hz

    def channels(self) -> Channels:
        unit = self._stream.unit or MODALITIES[self._stream.signal].unit
        return Channels(self._labels, unit, self._range(), self._n_per_record, self._records())

    def gaps(self, n_records: int) -> Iterator[Annotation]:
        """With the filler from the signal's end to the file's."""
        edges = [*self._edges, *[self._n_rows] * (len(self._edges) % 2 == 0)]
        edges.append(n_records * self._n_per_record)
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            if start < stop:
                # Rounded first, so that the last does not end a microsecond after the file.
                start_s, stop_s = round(start / self._rate_hz, 6), round(stop / self._rate_hz, 6)
                yield Annotation(start_s, stop_s - start_s, GAP_LABEL + self._stream.signal)

    def _chunks(self) -> Iterator[tuple[Floats, NDArray[np.bool_]]]:
        for chunk in on_grid(self._found, self._stream.signal, self._rate_hz, 0.0, self._clock):
            values = chunk[:, : len(self._labels)]
            yield values, np.asarray(~np.isfinite(values).all(axis=1))

    def _range(self) -> tuple[int, int]:
        """The device's rails if it has any, so that a railed channel is still seen as one."""
        least, greatest = np.clip([self._least, self._greatest], 1 - MAX_PHYSICAL, MAX_PHYSICAL - 1)
        if self._stream.rails:
            low, high = np.nan_to_num(self._stream.rails).clip(-MAX_PHYSICAL, MAX_PHYSICAL).round()
            # A converter's lowest count is one step past its nominal rail.
            step = (high - low) / 2**23
            if low < high and low - step <= least and greatest <= high + step:
                return int(low), int(high)
        return math.floor(min(least, greatest)), math.floor(max(least, greatest)) + 1

    def _records(self) -> Iterator[Floats]:
        """A gap holds the value before it: a step to zero would ring in the user's filters."""
        last = np.zeros(len(self._labels)) if self._first is None else self._first
        held = np.empty((0, len(self._labels)))
        for chunk, is_lost in self._chunks():
            sources = np.maximum.accumulate(np.where(is_lost, 0, 1 + np.arange(len(chunk))))
            held = np.concatenate([held, np.vstack([last, chunk])[sources]])
            last = held[-1]
            while len(held) >= self._n_per_record:
                record, held = np.split(held, [self._n_per_record])
                yield record
        filler = np.tile(last, (self._n_per_record, 1))
        yield np.concatenate([held, filler])[: self._n_per_record]
        yield from itertools.repeat(filler)
