"""Loads the streams of an XDF file through pyxdf, keeping only the channels that may be of use."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pyxdf

from edge.common.errors import InputError
from edge.readers.source import Source
from edge.readers.text.cells import key
from firmware_bridge.labels import Named, channels_described
from firmware_bridge.stream import MAX_RATE_HZ, Floats
from firmware_bridge.units import lsl_unit

_MARKER_TYPES = ("marker", "markers", "event", "events", "trigger", "triggers")


@dataclass(frozen=True, slots=True)
class Channel:
    index: int
    named: Named
    """None for EEG with no site."""
    unit: str


@dataclass(frozen=True, slots=True, eq=False)
class XdfStream:
    source: Source
    name: str
    rate_hz: float
    """As declared: 0 if irregular."""
    is_markers: bool
    channels: list[Channel]
    times_s: Floats
    """On the recording computer's clock."""
    values: Any
    """A row per sample: a column for each of `channels`, or for markers all that there are."""

    def place(self, sample: int) -> str:
        return f"{self.source}, sample {sample} of {self.name!r}"


def load_streams(source: Source) -> tuple[list[XdfStream], float | None, list[str]]:
    """The streams that have samples, the Unix time at which the file was begun, and notes."""
    source.measure()  # pyxdf would take a damaged gzip for the end of the file.
    kept: dict[int, list[int]] = {}

    def trim(values: Any, times_s: Floats, header: Any, stream_id: int) -> tuple[Any, Floats, Any]:
        if _is_markers(header["info"]):
            return values, times_s, header
        if stream_id not in kept:
            kept[stream_id] = [channel.index for channel in _channels(header["info"])]
        return values[:, kept[stream_id]], times_s, header

    selected = _selected(source)
    with _complaints() as complaints, source.open() as file, np.errstate(all="ignore"):
        try:
            # Smoothing the timestamps would spread each short gap over the samples around it.
            loaded, header = pyxdf.load_xdf(
                file, selected, on_chunk=trim, dejitter_timestamps=False
            )
            streams = [_stream(source, stream) for stream in loaded if len(stream["time_stamps"])]
        except MemoryError:
            raise InputError(
                f"{source} is damaged, or too long to hold in memory. Convert it to BDF."
            ) from None
        except Exception as error:  # pyxdf has no error of its own.
            raise InputError(f"{source} is a damaged XDF file. Copy it again.") from error
    notes = [f"{source} is damaged or cut short, and part of it was left out."] * bool(complaints)
    return streams, _begun_at(header), notes


def _selected(source: Source) -> list[int] | None:
    """Not sound or video. None, for all, if damage hides the list: loading can pass over it."""
    with suppress(Exception), source.open() as file:
        return [
            info["stream_id"]
            for info in pyxdf.resolve_streams(file)
            if info["nominal_srate"] <= MAX_RATE_HZ
            and not key(info["type"] or "").startswith(("audio", "video"))
        ]
    return None


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """pyxdf reports what it skips only in its log, among lines that mean nothing to a user."""
    records: list[logging.LogRecord] = []

    def collect(record: logging.LogRecord) -> bool:
        records.extend([record] * (record.levelno >= logging.ERROR and not records))
        return False

    log = logging.getLogger("pyxdf.pyxdf")
    log.addFilter(collect)
    try:
        yield records
    finally:
        log.removeFilter(collect)


def _stream(source: Source, stream: Any) -> XdfStream:
    info = stream["info"]
    return XdfStream(
        source,
        _text(info, "name"),
        float(_text(info, "nominal_srate")),
        _is_markers(info),
        [] if _is_markers(info) else _channels(info),
        stream["time_stamps"],
        stream["time_series"],
    )


def _is_markers(info: Any) -> bool:
    return _text(info, "channel_format") == "string" or key(_text(info, "type")) in _MARKER_TYPES


def _channels(info: Any) -> list[Channel]:
    count = int(_text(info, "channel_count"))
    described = (_child(_child(info, "desc"), "channels") or {}).get("channel", [])
    described = described if len(described) == count else [None] * count
    labels = [_text(channel, "label") for channel in described]
    kinds = [_text(channel, "type") or _text(info, "type") for channel in described]
    return [
        Channel(index, named, lsl_unit(_text(described[index], "unit"), kinds[index]))
        for index, named in channels_described(_text(info, "name"), labels, kinds).items()
    ]


def _begun_at(header: Any) -> float | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(_text((header or {}).get("info"), "datetime")).timestamp()
    return None


def _child(node: Any, name: str) -> Any:
    """pyxdf gives each XML element as a list of its occurrences, and None for an empty one."""
    return (node.get(name) or [None])[0] if isinstance(node, dict) else None


def _text(node: Any, name: str) -> str:
    child = _child(node, name)
    return child.strip() if isinstance(child, str) else ""
