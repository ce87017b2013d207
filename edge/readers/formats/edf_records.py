"""The data records of an EDF or BDF file, a few at a time.

edfio loads a BDF or a gzipped file whole, so it is handed each batch as a small file of its own.
"""

import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import accumulate

import edfio

from edge.common.errors import InputError
from edge.readers.formats.labels import not_utf8_note, text_of
from edge.readers.placing import jump_error
from edge.readers.recording import MAX_GAP_S
from edge.readers.source import Source

EDF_MAGIC, BDF_MAGIC = b"0       ", b"\xffBIOSEMI"
EXPORTED_BY = "affectd UTC"
"""Ends the recording field of our exports, whose start time is not local, as others' is."""
GAP_LABEL = "BAD_gap_"
"""Followed by a signal's name, it annotates filler in our exports."""
MAX_SIGNALS = 1024
MAX_RECORD_BYTES = 64 << 20

EdfSignal = edfio.EdfSignal | edfio.BdfSignal

_BATCH_BYTES = 1 << 20
_BLOCK_BYTES = 256  # The header has one block for the file and one for each signal.
_RECORDING, _START = slice(88, 168), slice(168, 184)
_HEADER_SIZE, _KIND, _N_RECORDS = slice(184, 192), slice(192, 197), slice(236, 244)
_RECORD_S, _N_SIGNALS = slice(244, 252), slice(252, 256)
_LABEL_BYTES, _BYTES_BEFORE_COUNT, _COUNT_BYTES = 16, 216, 8
_BYTES_BEFORE_RANGES, _BYTES_AFTER_RANGES = 104, 136
_ONSET = re.compile(rb"([+-]\d{1,12}(?:\.\d*)?)\x14\x14")
_ANNOTATIONS = re.compile(rb"([+-]\d{1,12}(?:\.\d*)?)(?:\x15(\d{1,12}(?:\.\d*)?))?\x14([^\0]*)\0")
_FIRST_YEAR = 1985


def _with_plain_numbers(head: bytes) -> bytes:
    """Writers follow their locale with -500,0, pad with NULs, and give whole numbers as 2047.0."""

    def plain(field: bytes) -> bytes:
        number = field.partition(b"\0")[0].strip().replace(b",", b".")
        return re.sub(rb"(?<=\d)\.0*$", b"", number).ljust(len(field))

    mended, n_signals = bytearray(head), int(plain(head[_N_SIGNALS]))
    n_signals = min(max(n_signals, 0), MAX_SIGNALS)
    fields = [_HEADER_SIZE, _N_RECORDS, _RECORD_S, _N_SIGNALS]
    for before, after in (
        (_BYTES_BEFORE_RANGES, _BYTES_AFTER_RANGES),
        (_BYTES_BEFORE_COUNT, _BYTES_BEFORE_COUNT + _COUNT_BYTES),
    ):
        start, stop = (_BLOCK_BYTES + n * n_signals for n in (before, after))
        fields += [slice(at, at + _COUNT_BYTES) for at in range(start, stop, _COUNT_BYTES)]
    for field in fields:
        mended[field] = plain(head[field])
    return bytes(mended)


class Records:
    def __init__(self, source: Source) -> None:
        self._source = source
        head = source.head(_BLOCK_BYTES * (MAX_SIGNALS + 1))
        self.is_bdf = head.startswith(BDF_MAGIC)
        self.is_our_export = head[_RECORDING].rstrip().endswith(EXPORTED_BY.encode())
        try:
            n_declared = self._read_layout(_with_plain_numbers(head))
            self.signals = self._parse(b"")
        except ValueError:
            # The parser's own message might quote the header, which names the patient.
            raise InputError(
                f"{source} has a damaged or incomplete EDF header. Copy or export it again."
            ) from None
        self._last_run = -1.0, self.signals
        self._n_records, self.notes = self._count(n_declared)
        if any(text_of(text).encode() != text for _, _, text in self._annotations()):
            self.notes += (not_utf8_note(source),)

    def runs(self) -> Iterator[tuple[float, tuple[EdfSignal, ...]]]:
        """Stretches with no pause in them, each after its start in seconds from the first."""
        for start_s, data in self._runs():
            if self._last_run[0] != start_s:  # Tracks that are played together ask for it in turn.
                self._last_run = start_s, self._parse(data)
            yield self._last_run

    def annotations(self) -> Iterator[tuple[float, float, str]]:
        """Onset from the first sample and duration, in seconds, and text."""
        return ((at_s, s, text_of(text)) for at_s, s, text in self._annotations())

    def _annotations(self) -> Iterator[tuple[float, float, bytes]]:
        if not self._annotation_spans:
            return
        origin_s = self._first_onset_s()
        for _, data in self._batches():
            for at in range(0, len(data), self._record_bytes):
                for start, stop in self._annotation_spans:
                    for onset, length, texts in _ANNOTATIONS.findall(data, at + start, at + stop):
                        for text in filter(None, texts.split(b"\x14")):
                            yield float(onset) - origin_s, float(length or 0), text

    def started_at(self) -> float | None:
        """None if the date was removed, which leaves the earliest one that EDF can hold."""
        try:
            day, month, year, hour, minute, second = map(
                int, re.findall(rb"\d\d", self._header[_START])
            )
            year = _FIRST_YEAR + (year - _FIRST_YEAR) % 100
            zone = UTC if self.is_our_export else None
            start = datetime(year, month, day, hour, minute, second, tzinfo=zone)
        except ValueError:
            return None
        if (year, month, day) == (_FIRST_YEAR, 1, 1):
            return None
        return start.timestamp() + self._first_onset_s()

    def _first_onset_s(self) -> float:
        """The header's start is in whole seconds, and the first record adds the rest."""
        if not self._annotation_spans:
            return 0.0
        onset = _ONSET.match(next(self._batches())[1], self._annotation_spans[0][0])
        return float(onset[1]) if onset else 0.0

    def _read_layout(self, head: bytes) -> int:
        n_signals, self._record_s = int(head[_N_SIGNALS]), float(head[_RECORD_S])
        if n_signals > MAX_SIGNALS:
            raise InputError(f"{self._source} has over {MAX_SIGNALS} signals. Export fewer.")
        self._header = head[: _BLOCK_BYTES * (n_signals + 1)]
        fields = self._header[_BLOCK_BYTES:]
        counts = fields[_BYTES_BEFORE_COUNT * n_signals :]
        sizes = [
            int(counts[i * _COUNT_BYTES : (i + 1) * _COUNT_BYTES]) * (3 if self.is_bdf else 2)
            for i in range(n_signals)
        ]
        is_whole = int(head[_HEADER_SIZE]) == len(self._header) == _BLOCK_BYTES * (n_signals + 1)
        if not is_whole or min(sizes) <= 0:
            raise ValueError
        if not self._record_s > 0:
            raise InputError(f"{self._source} holds no sampled signals. Name the recording itself.")
        *offsets, self._record_bytes = accumulate(sizes, initial=0)
        if self._record_bytes > MAX_RECORD_BYTES:
            raise InputError(
                f"{self._source} has data records of over {MAX_RECORD_BYTES >> 20} MiB. "
                "Export it with shorter ones."
            )
        self._annotation_spans = [
            (offsets[i], offsets[i] + sizes[i])
            for i in range(n_signals)
            if fields[i * _LABEL_BYTES + 1 : (i + 1) * _LABEL_BYTES] == b"DF Annotations "
        ]
        self._has_pauses = head[_KIND].endswith(b"+D")
        if self._has_pauses and not self._annotation_spans:
            raise ValueError
        return int(head[_N_RECORDS])

    def _count(self, n_declared: int) -> tuple[int, tuple[str, ...]]:
        size, _ = self._source.measure()
        n_whole, n_spare_bytes = divmod(size - len(self._header), self._record_bytes)
        if not n_whole or n_whole < n_declared - 1:
            raise InputError(
                f"{self._source} is cut short after {n_whole * self._record_s:g} s of samples. "
                "Copy or export it again."
            )
        # A recorder that crashes leaves the count at -1, or at whatever it last wrote there.
        if n_spare_bytes or n_whole < n_declared:
            return n_whole, (f"{self._source}: the last record is cut short and was left out.",)
        return n_whole, ()

    def _parse(self, data: bytes) -> tuple[EdfSignal, ...]:
        header = bytearray(self._header)
        header[_N_RECORDS] = b"%-8d" % (len(data) // self._record_bytes)
        read = edfio.read_bdf if self.is_bdf else edfio.read_edf
        return read(io.BytesIO(header + data), header_encoding="latin-1").signals

    def _batches(self) -> Iterator[tuple[int, bytes]]:
        n_at_once = max(1, _BATCH_BYTES // self._record_bytes)
        with self._source.open() as file:
            file.seek(len(self._header))
            for first in range(0, self._n_records, n_at_once):
                n_bytes = min(n_at_once, self._n_records - first) * self._record_bytes
                if len(data := file.read(n_bytes)) < n_bytes:
                    raise InputError(f"{self._source} shrank while it was read. Try again.")
                yield first, data

    def _runs(self) -> Iterator[tuple[float, bytes]]:
        if not self._has_pauses:
            yield from ((first * self._record_s, data) for first, data in self._batches())
            return
        # Onsets are decimals, rounded by their writer; half a sample is no pause.
        slack_s = 0.5 / max(signal.sampling_frequency for signal in self.signals)
        origin_s, due_s = None, 0.0
        for first, data in self._batches():
            start, start_s = 0, due_s
            for at in range(0, len(data), self._record_bytes):
                place = f"{self._source} record {first + at // self._record_bytes + 1}"
                if not (onset := _ONSET.match(data, at + self._annotation_spans[0][0])):
                    raise InputError(f"{place} has no start time. Export the file again.")
                origin_s = float(onset[1]) if origin_s is None else origin_s
                pause_s = float(onset[1]) - origin_s - due_s
                if not -slack_s <= pause_s <= MAX_GAP_S:
                    raise jump_error(place, pause_s)
                if pause_s > slack_s:
                    if at > start:
                        yield start_s, data[start:at]
                    start, start_s = at, due_s + pause_s
                    due_s = start_s
                due_s += self._record_s
            yield start_s, data[start:]
