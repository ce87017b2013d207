"""The Cyton's commands, replies and packets. No I/O."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.timeline import Rows

PACKET_SIZE = 33
PACKET_RATE_HZ = 250.0
WRAP_S = 256 / PACKET_RATE_HZ
HEADER = 0xA0
FOOTERS = range(0xC0, 0xC7)
MIN_COUNT, MAX_COUNT = -(2**23), 2**23 - 1
GAINS = (1, 2, 4, 6, 8, 12, 24)
DEFAULT_GAIN = 24
PIN_LETTERS = b"12345678QWERTYUI"

RESET, START, STOP, DROP_DAISY = b"v", b"b", b"s", b"c"
END_OF_REPLY = b"$$$"

REPLIES = {
    RESET: re.compile(rb"(?s)OpenBCI.*?\$\$\$"),
    DROP_DAISY: re.compile(rb"daisy removed(\r?\n|\$\$\$)"),
    b"x": re.compile(rb"Channel set for \d+\s*\$\$\$|updating channel settings\r?\n"),
    b"z": re.compile(rb"Lead off set for \d+\s*\$\$\$|updating impedance detect settings\r?\n"),
}
"""By a command's first byte. Firmware 1 ends these with a line break, and 3 first says Success."""
FIRMWARE_1_GAP_S = 0.02
"""Firmware 1 obeys only a byte that has crossed the radio alone."""

_NEAR_PACKETS = 16
_MAX_RUN = 512
"""Packets checked at once; bounded so that a long, noisy chunk takes linear time."""


def uv_per_count(gain: int) -> float:
    return 4_500_000 / gain / MAX_COUNT


def rails_uv(gain: int) -> tuple[float, float]:
    return MIN_COUNT * uv_per_count(gain), MAX_COUNT * uv_per_count(gain)


def gain_command(pin: int, gain: int, *, srb2: bool = True) -> bytes:
    """Leaves the channel's other settings as after a reset: on, in the bias, against SRB2."""
    return b"x%c0%d01%d0X" % (PIN_LETTERS[pin], GAINS.index(gain), srb2)


def lead_off_command(pin: int, *, on: bool) -> bytes:
    """The test current at the channel's N input, which is where its electrode is."""
    return b"z%c0%dZ" % (PIN_LETTERS[pin], on)


def pin_label(pin: int) -> str:
    """As printed beside the header. The Daisy's numbers start again from 1."""
    return f"{'Daisy ' if pin >= 8 else ''}N{pin % 8 + 1}P"


def firmware_of(banner: bytes) -> str:
    """The first firmware does not name itself."""
    found = re.search(rb"Firmware: v?(\d[\d.]*)", banner)
    return found[1].decode() if found else "1"


def _step(earlier: int, later: int) -> int:
    return (later - earlier - 1) % 256 + 1


class CytonDecoder:
    """Bytes to rows in µV, a column for each of `pins`.

    Packets have no checksum, so one that does not simply continue the stream is believed only
    once the next one agrees with it.
    """

    def __init__(self, pins: Sequence[int], *, daisy: bool, gain: int = DEFAULT_GAIN) -> None:
        self._pins = np.array(pins)
        self._daisy = daisy
        self._uv_per_count = uv_per_count(gain)
        self._tail = b""
        self._footer: int | None = None
        self._number = -1  # Of the last packet: its counter, unwrapped.
        self._last_row = 0 if daisy else -1
        self._half: tuple[NDArray[np.int64], NDArray[np.uint8]] | None = None

    def feed(self, chunk: bytes) -> Rows:
        data = self._tail + chunk
        numbers, packets = [np.empty(0, np.int64)], [np.empty((0, PACKET_SIZE), np.uint8)]
        at = 0
        while len(data) - at >= PACKET_SIZE:
            verdict = self._judge(data, at)
            if verdict is None:
                break
            if verdict:
                run = self._run(data, at)
                first = self._number + _step(self._number, data[at + 1])
                numbers.append(np.arange(first, first + len(run)))
                packets.append(run)
                self._number, self._footer = first + len(run) - 1, int(run[0, -1])
                at += run.size
            else:
                found = data.find(HEADER, at + 1)
                at = found if found >= 0 else len(data)
        self._tail = data[at:]
        return self._rows(np.concatenate(numbers), np.concatenate(packets))

    def _judge(self, data: bytes, at: int) -> bool | None:
        """Whether a packet starts here, or None if more bytes must tell."""
        following = at + PACKET_SIZE
        if data[at] != HEADER or data[following - 1] not in FOOTERS:
            return False
        step = _step(self._number, data[at + 1])
        if step == 1 and data[following - 1] == self._footer:
            return True
        if len(data) < following + PACKET_SIZE:
            return None
        if data[following] != HEADER or data[following + PACKET_SIZE - 1] not in FOOTERS:
            return False
        next_step = _step(data[at + 1], data[following + 1])
        return next_step == 1 or step + next_step <= _NEAR_PACKETS

    @staticmethod
    def _run(data: bytes, at: int) -> NDArray[np.uint8]:
        """The packet here and all that simply continue it."""
        n = min((len(data) - at) // PACKET_SIZE, _MAX_RUN)
        packets = np.frombuffer(data, np.uint8, n * PACKET_SIZE, at).reshape(n, PACKET_SIZE)
        fits = (packets[:, 0] == HEADER) & (packets[:, -1] == packets[0, -1])
        fits[1:] &= packets[1:, 1] - packets[:-1, 1] == 1
        return packets if fits.all() else packets[: fits.argmin()]

    def _rows(self, numbers: NDArray[np.int64], packets: NDArray[np.uint8]) -> Rows:
        eeg = packets[:, 2:26]
        if self._daisy:
            numbers, eeg = self._pair(numbers, eeg)
        triples = eeg.reshape(len(eeg), eeg.shape[1] // 3, 3)[:, self._pins].astype(np.int32)
        counts = (triples[..., 0] << 24 | triples[..., 1] << 16 | triples[..., 2] << 8) >> 8
        steps = numbers - np.concatenate(([self._last_row], numbers[:-1]))
        if len(numbers):
            self._last_row = int(numbers[-1])
        return Rows(steps, counts * self._uv_per_count)

    def _pair(
        self, numbers: NDArray[np.int64], eeg: NDArray[np.uint8]
    ) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
        """Joins an even packet (pins 9–16) with the odd one right after it (pins 1–8)."""
        if self._half:
            numbers = np.concatenate((self._half[0], numbers))
            eeg = np.concatenate((self._half[1], eeg))
        self._half = numbers[-1:], eeg[-1:]
        rows = numbers >> 1
        # The board averages each half with the sample before, which its first pair lacks.
        even = np.flatnonzero((rows[:-1] == rows[1:]) & (rows[1:] > 0))
        return rows[even], np.concatenate((eeg[even + 1], eeg[even]), axis=1)
