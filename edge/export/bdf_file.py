"""Writes BDF+ a record at a time, which edfio cannot: it needs every signal in memory whole."""

import math
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, NamedTuple

import numpy as np

from edge.readers.formats.edf_records import BDF_MAGIC, EXPORTED_BY
from firmware_bridge.stream import Floats

MAX_PHYSICAL = 9_999_999
"""What fits a header field of 8 characters, with a sign."""

# Symmetric, so that with a Cyton's rails as the range each step is one of its counts.
_MAX_DIGITAL = 2**23 - 1
_SAMPLE_BYTES = 3
_BLOCK_BYTES = 256
_ONSET_BYTES = 16
_MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_YEARS = range(1985, 2085)


class Annotation(NamedTuple):
    onset_s: float
    duration_s: float
    text: str


@dataclass(frozen=True, slots=True)
class Channels:
    """Signals that share a rate and a range."""

    labels: Sequence[str]
    unit: str
    physical_range: tuple[int, int]
    n_per_record: int
    records: Iterator[Floats]
    """A row per sample and a column per label, with no NaN. It need not end."""


def write_bdf(
    file: IO[bytes],
    groups: Sequence[Channels],
    annotations: Sequence[Annotation],
    *,
    record_s: int,
    n_records: int,
    pseudonym: str | None,
    started_at: float | None,
) -> None:
    waiting = deque(map(_encoded, sorted(annotations)))
    # Any record may hold any annotation, so they are shared out evenly and in order.
    room = sum(map(len, waiting)) // n_records + max(map(len, waiting), default=0)
    n_text_samples = math.ceil((_ONSET_BYTES + room) / _SAMPLE_BYTES)
    n_text_bytes = n_text_samples * _SAMPLE_BYTES

    signals = [
        (
            label,
            "",
            group.unit,
            *group.physical_range,
            -_MAX_DIGITAL,
            _MAX_DIGITAL,
            "",
            group.n_per_record,
            "",
        )
        for group in groups
        for label in group.labels
    ]
    signals.append(
        ("BDF Annotations", "", "", -1, 1, -_MAX_DIGITAL - 1, _MAX_DIGITAL, "", n_text_samples, "")
    )
    file.write(_file_header(pseudonym, started_at, n_records, record_s, len(signals)))
    for width, values in zip(
        (16, 80, 8, 8, 8, 8, 8, 80, 8, 32), zip(*signals, strict=True), strict=True
    ):
        file.write(b"".join(_field(value, width) for value in values))

    for record in range(n_records):
        for group in groups:
            file.write(_digital(next(group.records), *group.physical_range))
        text = b"+%d\x14\x14\0" % (record * record_s)
        while waiting and len(text) + len(waiting[0]) <= n_text_bytes:
            text += waiting.popleft()
        file.write(text.ljust(n_text_bytes, b"\0"))


def _file_header(
    pseudonym: str | None, started_at: float | None, n_records: int, record_s: int, n_signals: int
) -> bytes:
    # X is the format's word for unknown, and its first day stands for no date.
    start, date = datetime(_YEARS[0], 1, 1, tzinfo=UTC), "X"
    if started_at and start.timestamp() < started_at < start.replace(year=_YEARS[-1]).timestamp():
        start = datetime.fromtimestamp(round(started_at), UTC)
        date = f"{start.day:02}-{_MONTHS[start.month - 1]}-{start.year}"
    code = re.sub(r"[^A-Za-z0-9_-]", "_", pseudonym or "X")[:64]
    fields = (
        (f"{code} X X X", 80),
        (f"Startdate {date} X X {EXPORTED_BY}", 80),
        (f"{start:%d.%m.%y%H.%M.%S}", 16),
        (_BLOCK_BYTES * (n_signals + 1), 8),
        ("BDF+C", 44),
        (n_records, 8),
        (record_s, 8),
        (n_signals, 4),
    )
    return BDF_MAGIC + b"".join(_field(value, width) for value, width in fields)


def _field(value: object, width: int) -> bytes:
    return re.sub(r"[^ -~]", "_", str(value)).encode()[:width].ljust(width)


def _digital(values: Floats, least: int, greatest: int) -> bytes:
    """Channel after channel, as little-endian 24-bit integers."""
    shares = ((values.T - least) / (greatest - least)).clip(0, 1)
    words = np.rint((2 * shares - 1) * _MAX_DIGITAL).astype("<i4", order="C")
    return bytes(words.view(np.uint8).reshape(-1, 4)[:, :_SAMPLE_BYTES].tobytes())


def _encoded(annotation: Annotation) -> bytes:
    # Control characters would end the annotation, and let the rest pass for another.
    text = re.sub(r"[\x00-\x1f\x7f]", " ", annotation.text).encode(errors="replace")
    duration = b"\x15%.6f" % annotation.duration_s if annotation.duration_s else b""
    return b"%+.6f%b\x14%b\x14\0" % (annotation.onset_s, duration, text)
