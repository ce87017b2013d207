"""The chunks of an XDF file, one at a time. pyxdf can only load a file whole.

The format is specified at https://github.com/sccn/xdf/wiki/Specifications.
"""

import io
import struct
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from edge.readers.source import Source

MAGIC = b"XDF:"
DAMAGE, FILE_HEADER, STREAM_HEADER, SAMPLES, CLOCK_OFFSET, STREAM_FOOTER = -1, 1, 2, 3, 4, 6

_OF_A_STREAM = (STREAM_HEADER, SAMPLES, CLOCK_OFFSET, STREAM_FOOTER)
_BOUNDARY = bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4")
_MOST_CHUNK_BYTES = 256 << 20
_SEARCH_BYTES = 1 << 20


class Chunk(NamedTuple):
    at: int
    """Its place in the file."""
    tag: int
    stream_id: int = 0
    content: bytes = b""


def chunks(source: Source, size: int, is_wanted: Callable[[int, int], bool]) -> Iterator[Chunk]:
    """Those whose tag and stream are wanted. After DAMAGE, they go on from the next boundary."""
    with source.open() as file:
        at = file.seek(len(MAGIC))
        while at < size:
            try:
                end = _count(file) + file.tell()
                (tag,) = struct.unpack("<H", file.read(2))
                (stream_id,) = struct.unpack("<I", file.read(4)) if tag in _OF_A_STREAM else (0,)
                if not file.tell() <= end <= min(size, at + _MOST_CHUNK_BYTES):
                    raise ValueError
            except (ValueError, struct.error):
                yield Chunk(at, DAMAGE)
                end = _after_boundary(file, size)
            else:
                if is_wanted(tag, stream_id):
                    yield Chunk(at, tag, stream_id, file.read(end - file.tell()))
            at = file.seek(end)


def sample_starts(content: bytes, sample_bytes: int) -> list[int]:
    """Of a chunk of numbers. Each sample begins with the size of its timestamp, 0 or 8."""
    file, starts = io.BytesIO(content), []
    count = _count(file)
    at = file.tell()
    for _ in range(min(count, len(content))):
        if at >= len(content):
            break
        starts.append(at)
        at += sample_bytes + (9 if content[at] else 1)
    if (len(starts), at) != (count, len(content)):
        raise ValueError
    return starts


def text_samples(content: bytes, n_channels: int) -> list[tuple[float | None, list[bytes]]]:
    """Of a chunk of strings: each sample's timestamp, if it has one, and its cells."""
    file, samples = io.BytesIO(content), []
    for _ in range(_count(file)):
        time_s = struct.unpack("<d", _exactly(file, 8))[0] if _exactly(file, 1)[0] else None
        cells = [_exactly(file, min(_count(file), len(content))) for _ in range(n_channels)]
        samples.append((time_s, cells))
    return samples


def _count(file: IO[bytes]) -> int:
    if (width := _exactly(file, 1)[0]) not in (1, 4, 8):
        raise ValueError
    return int.from_bytes(_exactly(file, width), "little")


def _exactly(file: IO[bytes], n_bytes: int) -> bytes:
    if len(data := file.read(n_bytes)) < n_bytes:
        raise ValueError
    return data


def _after_boundary(file: IO[bytes], size: int) -> int:
    held = b""
    while block := file.read(_SEARCH_BYTES):
        held = held[-len(_BOUNDARY) :] + block
        if (found := held.find(_BOUNDARY)) >= 0:
            return file.tell() - len(held) + found + len(_BOUNDARY)
    return size
