"""Samples and messages in fewer bytes, from which every bit comes back.

A block is packed by itself, so it is on the disk as soon as it would be unpacked, and a file is
only ever added to.
"""

import math
import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from edge.dsp.deltas import summed
from firmware_bridge.stream import Floats

MOST_VALUES = 2**20
"""In a packed block. It bounds the memory that a few bytes of a stranger's file can ask for."""
_MOST_MESSAGE_BYTES = 2**20
_HEAD = struct.Struct("<Id")  # The count of rows, and the step.
_FLOAT32, _FLOAT64 = -32.0, -64.0  # In place of a step: the whole numbers are a float's bits.
_GAPS_TRIED = 16
_MOST_COUNTS = 2**25  # A converter has up to 24 bits.

Wholes = NDArray[np.int64]


def pack(values: Floats) -> bytes:
    """Each row's difference from the one before, as whole numbers, with like bytes together."""
    step, wholes = _as_wholes(values)
    changes = np.diff(wholes, axis=0, prepend=0)
    folded = (changes << 1) ^ (changes >> 63)  # A small fall then has as many zeros as a rise.
    planes = np.ascontiguousarray(folded.T, "<i8").view(np.uint8).reshape(-1, 8).T
    # The planes of zeros at the end are left off.
    used_bytes = -(-int(folded.view(np.uint64).max()).bit_length() // 8)
    return _HEAD.pack(len(values), step) + zlib.compress(planes[:used_bytes].tobytes())


def shape_of(data: bytes, n_channels: int) -> tuple[int, int]:
    n_rows = _HEAD.unpack_from(data)[0] if len(data) > _HEAD.size else 0
    if not 0 < n_rows * n_channels <= MOST_VALUES:
        raise ValueError("an impossible block")
    return n_rows, n_channels


def unpack(data: bytes, n_channels: int) -> Floats:
    """Raises ValueError for what `pack` did not make."""
    n_rows, _ = shape_of(data, n_channels)
    planes = _inflated(data[_HEAD.size :], 8 * n_rows * n_channels)
    if len(planes) % (n_rows * n_channels):
        raise ValueError("an impossible block")
    return _as_values(_HEAD.unpack_from(data)[1], summed(planes, n_rows, n_channels))


def pack_message(payload: str, like: str) -> bytes | str:
    """Little more than where it differs from an earlier message, `like`."""
    if len(content := payload.encode()) >= _MOST_MESSAGE_BYTES:
        return payload
    deflater = zlib.compressobj(zdict=like.encode())
    return deflater.compress(content) + deflater.flush()


def unpack_message(data: bytes, like: str) -> str:
    return _inflated(data, _MOST_MESSAGE_BYTES, like.encode()).decode()


@np.errstate(all="ignore")
def _as_wholes(values: Floats) -> tuple[float, Wholes]:
    """In the shortest form that gives the same bits: counts of a converter, or of a float."""
    exact = values.tobytes()
    for step in _likely_steps(values):
        counts = np.rint(values / step).astype(np.int64)
        if _as_values(step, counts).tobytes() == exact:
            return step, counts
    bits = values.astype(np.float32).view(np.int32).astype(np.int64)
    if _as_values(_FLOAT32, bits).tobytes() == exact:
        return _FLOAT32, bits
    return _FLOAT64, values.view(np.int64)


@np.errstate(all="ignore")
def _as_values(step: float, wholes: Wholes) -> Floats:
    if step == _FLOAT32:
        return wholes.astype(np.int32).view(np.float32).astype(np.float64)
    return wholes.view(np.float64) if step == _FLOAT64 else np.multiply(wholes, step, dtype=float)


def _likely_steps(values: Floats) -> list[float]:
    """Euclid's algorithm on the gaps between the closest values. None if they share no step."""
    levels = np.unique(np.abs(values))
    gaps, top = np.sort(np.diff(levels, prepend=0))[:_GAPS_TRIED].tolist(), float(levels[-1])
    step, least = 0.0, top / _MOST_COUNTS
    if not 0 < least < math.inf:
        return []
    for gap in gaps:
        while gap > least:
            step, gap = gap, abs(math.remainder(step, gap))
    if not step:
        return []
    for multiple in (max(gaps[-1], step), top):  # Each gives more of the step's digits.
        step = multiple / round(multiple / step)
    return [step, math.nextafter(step, 0), math.nextafter(step, math.inf)]


def _inflated(data: bytes, most_bytes: int, like: bytes = b"") -> bytes:
    inflater = zlib.decompressobj(zdict=like)
    try:
        content = inflater.decompress(data, most_bytes + 1)
    except zlib.error as error:
        raise ValueError("damaged") from error
    if not inflater.eof or len(content) > most_bytes:
        raise ValueError("cut short, or too long")
    return content
