"""The Shimmer3's commands and replies, and what they say about its packets. No I/O."""

import binascii
import struct
from dataclasses import dataclass
from enum import IntEnum

from firmware_bridge.errors import BridgeError

TICKS_PER_S = 32768
SHIMMER3, SHIMMER3R = 3, 10
BT_STREAM, LOG_AND_STREAM = 1, 3
BATTERY_CHANNEL, PPG_CHANNEL, GSR_CHANNEL = 0x03, 0x12, 0x1C
BATTERY_SENSOR, PPG_SENSOR, GSR_SENSOR = 0x2000, 0x0100, 0x0004
"""The bits that switch those channels on."""
AUTO_RANGE = 4

ACK, NACK = b"\xff", b"\xfe"
HARDWARE_REPLY, FIRMWARE_REPLY, INQUIRY_REPLY = b"\x25", b"\x2f", b"\x02"
STATUS_REPLY, BATTERY_REPLY = b"\x8a\x71", b"\x8a\x94"
BATTERY_SIZE = 3

_CHANNEL_SIZES = {
    **dict.fromkeys(range(0x29), 2),
    **dict.fromkeys((0x1D, 0x20), 1),
    **dict.fromkeys((0x1B, 0x1E, 0x1F, 0x21, 0x22), 3),
}


class Command(IntEnum):
    INQUIRE = 0x01
    GET_DIVIDER = 0x03
    SET_DIVIDER = 0x05
    START = 0x07
    SET_SENSORS = 0x08
    STOP = 0x20
    SET_GSR_RANGE = 0x21
    GET_GSR_RANGE = 0x23
    GET_FIRMWARE = 0x2E
    GET_HARDWARE = 0x3F
    SET_POWER = 0x5E
    GET_POWER = 0x60
    GET_STATUS = 0x72
    SET_CRC = 0x8B
    GET_BATTERY = 0x95
    SET_PUSH_ACK = 0xA3


def crc(message: bytes) -> bytes:
    """CRC-CCITT as the firmware has it: its own start value, and input padded to whole words."""
    return binascii.crc_hqx(message + bytes(len(message) % 2), 0xB0CA).to_bytes(2, "little")


@dataclass(frozen=True, slots=True)
class Model:
    """A device's hardware and firmware, and what follows from them."""

    hardware: int
    firmware: int
    version: tuple[int, int, int]

    @classmethod
    def from_reply(cls, hardware: int, payload: bytes) -> "Model":
        firmware, major, minor, patch = struct.unpack("<HHBB", payload)
        return cls(hardware, firmware, (major, minor, patch))

    def __str__(self) -> str:
        name = "BtStream" if self.firmware == BT_STREAM else "LogAndStream"
        suffix = " (Shimmer3R)" if self.hardware == SHIMMER3R else ""
        return f"{name} {'.'.join(map(str, self.version))}{suffix}"

    def _since(self, *version: int) -> bool:
        # The 3R has every feature, whatever its own version numbers say.
        is_recent = self.firmware == LOG_AND_STREAM and self.version >= version
        return is_recent or self.hardware == SHIMMER3R

    @property
    def timestamp_size(self) -> int:
        is_recent_bt_stream = self.firmware == BT_STREAM and self.version >= (0, 7, 3)
        return 3 if is_recent_bt_stream or self._since(0, 5, 4) else 2

    @property
    def has_sound_crc(self) -> bool:
        """Earlier firmware leaves a packet's first byte out of it."""
        return self._since(0, 15, 0)

    @property
    def has_push_ack_setting(self) -> bool:
        return self._since(0, 15, 4)

    @property
    def status_size(self) -> int:
        return 2 if self.hardware == SHIMMER3R else 1

    @property
    def config_size(self) -> int:
        return 7 if self.hardware == SHIMMER3R else 4

    @property
    def divider_step(self) -> int:
        """The 3R's timer counts at half the rate. It rounds an odd divider down, and hides that."""
        return 2 if self.hardware == SHIMMER3R else 1

    def channel_size(self, channel: int) -> int:
        if channel not in _CHANNEL_SIZES:
            raise BridgeError(
                f"The Shimmer sends an unknown channel, {channel:#04x}. "
                "Reset its configuration in Consensys."
            )
        return 3 if (self.hardware, channel) == (SHIMMER3R, 0x1A) else _CHANNEL_SIZES[channel]


@dataclass(frozen=True, slots=True)
class Inquiry:
    divider: int
    has_power: bool
    gsr_range: int
    channels: tuple[int, ...]

    @classmethod
    def from_reply(cls, model: Model, payload: bytes) -> "Inquiry":
        divider, flags = struct.unpack_from("<H3xB", payload)
        return cls(divider, bool(flags & 1), flags >> 1 & 7, (*payload[model.config_size + 4 :],))

    @property
    def has_pulse(self) -> bool:
        """The probe's light needs the expansion power."""
        return PPG_CHANNEL in self.channels and self.has_power

    @property
    def has_skin(self) -> bool:
        return GSR_CHANNEL in self.channels and self.gsr_range == AUTO_RANGE


@dataclass(frozen=True, slots=True)
class Reply:
    kind: bytes
    """ACK, NACK or one of the `…_REPLY` opcodes."""
    payload: bytes = b""


class ReplyDecoder:
    """Bytes to replies while the device is not streaming. Unknown bytes are skipped."""

    def __init__(self, model: Model) -> None:
        self._tail = b""
        self._sizes = {
            ACK + STATUS_REPLY: model.status_size,  # A push, whose ACK acknowledges nothing.
            ACK: 0,
            NACK: 0,
            HARDWARE_REPLY: 1,
            FIRMWARE_REPLY: 6,
            INQUIRY_REPLY: model.config_size + 4,
            STATUS_REPLY: model.status_size,
            BATTERY_REPLY: BATTERY_SIZE,
        }

    def feed(self, chunk: bytes) -> list[Reply]:
        data, replies, at = self._tail + chunk, [], 0
        while data[at:] not in (b"", STATUS_REPLY[:1]):
            kind = next((kind for kind in self._sizes if data.startswith(kind, at)), None)
            if kind is None:
                at += 1
                continue
            end = at + len(kind) + self._sizes[kind]
            if kind == INQUIRY_REPLY and end <= len(data):
                end += data[end - 2]  # The number of channel ids that follow.
            if end > len(data):
                break
            replies.append(Reply(kind[-2:], data[at + len(kind) : end]))
            at = end
        self._tail = data[at:]
        return replies
