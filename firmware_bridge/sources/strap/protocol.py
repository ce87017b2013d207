"""The Heart Rate Measurement characteristic of Bluetooth's Heart Rate Service 1.0."""

import struct
from dataclasses import dataclass

SERVICE, MEASUREMENT, BATTERY_LEVEL = (
    f"0000{short}-0000-1000-8000-00805f9b34fb" for short in ("180d", "2a37", "2a19")
)

_WIDE_RATE, _IN_CONTACT, _SENSES_CONTACT, _HAS_ENERGY, _HAS_INTERVALS = (1 << n for n in range(5))
_TICKS_PER_S = 1024


@dataclass(frozen=True, slots=True)
class Measurement:
    rate_bpm: int
    has_contact: bool | None
    """None if the strap cannot tell."""
    intervals_s: tuple[float, ...]
    """Those that ended since the last measurement, the oldest first."""


def decode(data: bytes) -> Measurement | None:
    """None if it is cut short."""
    flags = data[0] if data else 0
    rate_end = 3 if flags & _WIDE_RATE else 2
    first = rate_end + (2 if flags & _HAS_ENERGY else 0)
    ticks = data[first:] if flags & _HAS_INTERVALS else b""
    if len(data) < first or len(ticks) % 2:
        return None
    return Measurement(
        int.from_bytes(data[1:rate_end], "little"),
        bool(flags & _IN_CONTACT) if flags & _SENSES_CONTACT else None,
        tuple(count / _TICKS_PER_S for (count,) in struct.iter_unpack("<H", ticks) if count),
    )
