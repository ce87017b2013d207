"""The streams of an XDF file: one pass finds them, and each then reads its own samples afresh."""

import struct
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice
from xml.etree import ElementTree

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from edge.common.errors import InputError
from edge.readers.formats import xdf_chunks as xdf
from edge.readers.formats.labels import is_marker, not_utf8_note, text_of
from edge.readers.formats.xdf_clock import ClockOffsets
from edge.readers.source import Source
from edge.readers.text.cells import key
from edge.readers.text.columns import Batch
from firmware_bridge.labels import Named, channels_described
from firmware_bridge.stream import MAX_RATE_HZ, Floats
from firmware_bridge.units import lsl_unit

_NUMBERS = {
    **{f"int{bits}": f"<i{bits // 8}" for bits in (8, 16, 32, 64)},
    "float32": "<f4",
    "double64": "<f8",
}
_MOST_CHANNELS = 2**16
_BATCH_ROWS = 8192
_BAD_CHUNK = (ValueError, LookupError, struct.error, ElementTree.ParseError)


@dataclass(frozen=True, slots=True)
class Channel:
    index: int
    label: str
    named: Named
    """None for EEG with no site."""
    unit: str


class XdfStream:
    def __init__(self, source: Source, size: int, stream_id: int, header: bytes) -> None:
        self.source, self._size, self._id = source, size, stream_id
        info = _xml(header)
        self.name, self.source_id = _text(info, "name"), _text(info, "source_id")
        self.rate_hz = float(_text(info, "nominal_srate"))
        """As declared: 0 if irregular."""
        self._n_channels, kind = int(_text(info, "channel_count")), _text(info, "type")
        self.is_media = self.rate_hz > MAX_RATE_HZ or key(kind).startswith(("audio", "video"))
        if not (self.is_media or (0 < self._n_channels <= _MOST_CHANNELS and self.rate_hz >= 0)):
            raise ValueError
        form = _text(info, "channel_format")
        self._number = None if form == "string" else np.dtype(_NUMBERS[form])
        self.is_markers = form == "string" or is_marker(kind)
        self.channels: list[Channel] = []
        self.marker_channels: list[int] = []
        """Those that lie among a signal's."""
        if not (self.is_markers or self.is_media):
            self._describe(info.findall("desc/channels/channel"), kind)
        self.n_samples = self._n_in_footer = 0
        self.is_utf8 = True
        self._offsets = array("d")

    def place(self, sample: int) -> str:
        return f"{self.source}, sample {sample} of {self.name!r}"

    def take(self, chunk: xdf.Chunk) -> None:
        """On the first pass."""
        if chunk.tag == xdf.CLOCK_OFFSET:
            self._offsets.extend((chunk.at, *struct.unpack("<dd", chunk.content)))
        elif chunk.tag == xdf.STREAM_FOOTER:
            self._n_in_footer = int(_text(_xml(chunk.content), "sample_count") or 0)
        elif self._number:
            self.n_samples += len(self._starts(chunk))
        else:
            for _, cells in xdf.text_samples(chunk.content, self._n_channels):
                self.n_samples += 1
                self.is_utf8 &= all(text_of(cell).encode() == cell for cell in cells)

    def batches(self, indices: Sequence[int]) -> Iterator[Batch]:
        """The time on the recording computer's clock, and then these channels."""
        assert self._number
        n_done, last_s, width = 0, 0.0, self._number.itemsize * self._n_channels
        for content, starts, at in self._gathered():
            data = np.frombuffer(content + bytes(8), np.uint8)
            is_stamped = data[starts] != 0
            stamps_s = sliding_window_view(data, 8)[starts + 1].view("<f8")[:, 0]
            times_s = self._deduced(stamps_s, is_stamped, last_s)
            values = np.empty((len(starts), 1 + len(indices)))
            values[:, 0], last_s = self._clock.corrected(times_s, at), times_s[-1]
            if indices:
                cells = sliding_window_view(data, width)[starts + 1 + 8 * is_stamped]
                with np.errstate(invalid="ignore"):
                    values[:, 1:] = cells.view(self._number)[:, indices]
            if len(values := values[: max(0, self._n_sound - n_done)]):
                yield Batch(n_done + 1 + np.arange(len(values)), values)
            n_done += len(values)

    def labels(self, indices: Sequence[int] = ()) -> Iterator[tuple[float, str]]:
        """Each sample's time, and these channels as text: by default, all."""
        if not self._number:
            yield from islice(self._texts(), self._n_sound)
            return
        for batch in self.batches(indices or range(self._n_channels)):
            for time_s, *row in batch.values.tolist():
                yield time_s, " ".join(f"{cell:g}" for cell in row)

    @cached_property
    def _clock(self) -> ClockOffsets:
        return ClockOffsets(np.array(self._offsets).reshape(-1, 3))

    @property
    def _n_sound(self) -> int:
        """An outlet that closes may leave a sample of nonsense, which the footer does not count."""
        return (self._clock.ends_in_nonsense and self._n_in_footer) or self.n_samples

    def _describe(self, described: list[ElementTree.Element], kind: str) -> None:
        if len(described) != self._n_channels:
            described = [ElementTree.Element("channel")] * self._n_channels
        labels = [_text(channel, "label") for channel in described]
        kinds = [_text(channel, "type") or kind for channel in described]
        self.channels = [
            Channel(n, labels[n], named, lsl_unit(_text(described[n], "unit"), kinds[n]))
            for n, named in channels_described(self.name, labels, kinds).items()
        ]
        self.marker_channels = [n for n, label in enumerate(labels) if is_marker(label)]

    def _chunks(self) -> Iterator[xdf.Chunk]:
        found = xdf.chunks(self.source, self._size, lambda *its: its == (xdf.SAMPLES, self._id))
        return (chunk for chunk in found if chunk.tag == xdf.SAMPLES)

    def _starts(self, chunk: xdf.Chunk) -> list[int]:
        assert self._number
        return xdf.sample_starts(chunk.content, self._number.itemsize * self._n_channels)

    def _gathered(self) -> Iterator[tuple[bytes, NDArray[np.int64], NDArray[np.int64]]]:
        """Chunks joined, where each sample starts in them, and its chunk's place in the file."""
        found = self._chunks()
        while True:
            content, starts, counts, places = bytearray(), [], [], []
            for chunk in found:
                with suppress(ValueError):  # The first pass has made a note of it.
                    starts += (own := self._starts(chunk))
                    counts.append(len(own))
                    places.append((len(content), chunk.at))
                    content += chunk.content
                if len(starts) >= _BATCH_ROWS:
                    break
            if not starts:
                return
            offsets, at = np.repeat(places, counts, axis=0).T
            yield bytes(content), offsets + starts, at

    def _texts(self) -> Iterator[tuple[float, str]]:
        time_s = 0.0
        for chunk in self._chunks():
            with suppress(ValueError):
                for stamp_s, cells in xdf.text_samples(chunk.content, self._n_channels):
                    time_s = time_s + self._period_s if stamp_s is None else stamp_s
                    (own_s,) = self._clock.corrected(np.array([time_s]), np.array([chunk.at]))
                    yield float(own_s), " ".join(map(text_of, cells)).strip()

    @property
    def _period_s(self) -> float:
        return 1 / self.rate_hz if self.rate_hz else 0.0

    @np.errstate(all="ignore")
    def _deduced(self, stamps_s: Floats, is_stamped: NDArray[np.bool_], last_s: float) -> Floats:
        """A sample with no timestamp comes one period after the one before."""
        rows = np.arange(1, len(stamps_s) + 1)
        latest = np.maximum.accumulate(rows * is_stamped)
        times_s: Floats = np.append(last_s, stamps_s)[latest] + (rows - latest) * self._period_s
        return times_s


def find_streams(source: Source) -> tuple[list[XdfStream], float | None, list[str]]:
    """The streams that have samples, the Unix time at which the file was begun, and notes."""
    size, _ = source.measure()
    streams: dict[int, XdfStream] = {}
    begun_at, is_damaged = None, False

    def is_wanted(tag: int, stream_id: int) -> bool:
        if tag in (xdf.SAMPLES, xdf.CLOCK_OFFSET, xdf.STREAM_FOOTER):
            return stream_id not in streams or not streams[stream_id].is_media
        return tag in (xdf.FILE_HEADER, xdf.STREAM_HEADER)

    for chunk in xdf.chunks(source, size, is_wanted):
        try:
            if chunk.tag == xdf.DAMAGE:
                is_damaged = True
            elif chunk.tag == xdf.FILE_HEADER:
                begun_at = _begun_at(_xml(chunk.content))
            elif chunk.tag == xdf.STREAM_HEADER:
                stream = XdfStream(source, size, chunk.stream_id, chunk.content)
                streams.setdefault(chunk.stream_id, stream)
            else:
                streams[chunk.stream_id].take(chunk)
        except _BAD_CHUNK:
            is_damaged = True
    found = [stream for stream in streams.values() if stream.n_samples]
    if is_damaged and not found:
        raise InputError(f"{source} is a damaged XDF file. Copy it again.")
    notes = [f"{source} is damaged or cut short, and part of it was left out."] * is_damaged
    notes += [not_utf8_note(source)] * (not all(stream.is_utf8 for stream in found))
    return found, begun_at, notes


def _begun_at(info: ElementTree.Element) -> float | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(_text(info, "datetime")).timestamp()
    return None


def _xml(content: bytes) -> ElementTree.Element:
    return ElementTree.fromstring(text_of(content))


def _text(node: ElementTree.Element, name: str) -> str:
    return (node.findtext(name) or "").strip()
