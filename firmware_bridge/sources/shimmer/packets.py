"""The Shimmer3's data stream to rows of PPG, skin conductance and GSR range. No I/O."""

import itertools

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.sources.shimmer import protocol, units
from firmware_bridge.stream import Floats
from firmware_bridge.timeline import Ints, Rows

_NEAR_PACKETS = 16
_MAX_PUSHES = 4
_MAX_RUN = 512
"""Packets checked at once; bounded so that a long, noisy chunk takes linear time."""


def _crc_table(size: int) -> NDArray[np.uint16]:
    """What each byte value at each place adds, by XOR, to the CRC of that many zeros."""

    def number(message: bytes) -> int:
        return int.from_bytes(protocol.crc(message), "little")

    zeros = bytes(size)
    table = np.array(
        [
            [number(zeros[:place] + bytes([value]) + zeros[place + 1 :]) for value in range(256)]
            for place in range(size)
        ],
        np.uint16,
    )
    table[1:] ^= number(zeros)  # The first place keeps the CRC of the zeros itself.
    return table


def _little_endian(packets: NDArray[np.uint8], at: int, size: int) -> Ints:
    numbers: Ints = packets[:, at : at + size] @ (1 << np.arange(0, 8 * size, 8))
    return numbers


class ShimmerDecoder:
    """Bytes to rows of (PPG in mV, EDA in µS, range), as far as the device has those.

    Packets have no framing, so timestamps vouch for them. Without a CRC, a packet is believed only
    once the next one begins where and when it should. Status pushes and ACKs are passed over.
    """

    def __init__(self, model: protocol.Model, inquiry: protocol.Inquiry, *, crc: bool) -> None:
        self._head_size = 1 + model.timestamp_size
        sizes = map(model.channel_size, inquiry.channels)
        places = [*itertools.accumulate(sizes, initial=self._head_size)]
        self._places = dict(zip(inquiry.channels, places, strict=False))
        self._inquiry = inquiry
        self._body_size = places[-1]
        self._size = self._body_size + 2 * crc
        self._push_size = len(protocol.STATUS_REPLY) + model.status_size + 2 * crc
        self._crc_table = _crc_table(self._body_size) if crc else None
        self._divider = inquiry.divider
        self._modulus = 1 << 8 * model.timestamp_size
        self.wrap_s = self._modulus / protocol.TICKS_PER_S
        self._tail = b""
        self._ticks: int | None = None

    def feed(self, chunk: bytes) -> Rows:
        data = self._tail + chunk
        steps, runs = [np.empty(0, np.int64)], [np.empty((0, self._size), np.uint8)]
        at = 0
        while len(data) - at >= self._size:
            verdict = self._judge(data, at)
            if verdict is None:
                break
            if verdict:
                run = self._run(data, at)
                steps.append(np.ones(len(run), np.int64))
                if self._ticks is not None:
                    elapsed = (self._ticks_at(data, at) - self._ticks) % self._modulus
                    steps[-1][0] = round(elapsed / self._divider) or self._modulus // self._divider
                runs.append(run)
                at += run.size
                self._ticks = self._ticks_at(data, at - self._size)
            else:
                found = data.find(0, at + 1)
                at = found if found >= 0 else len(data)
        self._tail = data[at:]
        return self._rows(np.concatenate(steps), np.concatenate(runs))

    def _rows(self, steps: Ints, packets: NDArray[np.uint8]) -> Rows:
        def words(channel: int) -> Ints:
            return _little_endian(packets, self._places[channel], 2)

        columns: list[Floats | Ints] = []
        if self._inquiry.has_pulse:
            columns.append((words(protocol.PPG_CHANNEL) & 0xFFF) * units.MV_PER_COUNT)
        if self._inquiry.has_skin:
            gsr = words(protocol.GSR_CHANNEL)
            columns += [units.conductance_us(gsr), gsr >> 14]
        has_battery = protocol.BATTERY_CHANNEL in self._places and len(packets)
        battery_v = units.battery_v(words(protocol.BATTERY_CHANNEL)) if has_battery else None
        return Rows(steps, np.stack(columns, axis=1, dtype=np.float64), battery_v)

    def _ticks_at(self, data: bytes, at: int) -> int:
        return int.from_bytes(data[at + 1 : at + self._head_size], "little")

    def _follows(self, earlier: int, later: int, most_steps: int) -> bool:
        elapsed = (later - earlier) % self._modulus
        steps = round(elapsed / self._divider)
        jitter = abs(elapsed - steps * self._divider)
        return 1 <= steps <= most_steps and jitter <= max(2, self._divider // 16)

    def _judge(self, data: bytes, at: int) -> bool | None:
        """Whether a packet starts here, or None if more bytes must tell."""
        has_crc = self._crc_table is not None
        body_end = at + self._body_size
        if data[at] or (
            has_crc and protocol.crc(data[at:body_end]) != data[body_end : body_end + 2]
        ):
            return False
        ticks = self._ticks_at(data, at)
        is_near = self._ticks is not None and self._follows(self._ticks, ticks, _NEAR_PACKETS)
        for _witness in range(2 - has_crc - is_near):
            at = self._past_pushes(data, at + self._size)
            if len(data) < at + self._head_size:
                return None
            earlier, ticks = ticks, self._ticks_at(data, at)
            if data[at] or not self._follows(earlier, ticks, _NEAR_PACKETS if is_near else 1):
                return False
        return True

    def _past_pushes(self, data: bytes, at: int) -> int:
        for _ in range(_MAX_PUSHES):
            start = at + data.startswith(protocol.ACK, at)
            if not data.startswith(protocol.STATUS_REPLY, start):
                break
            at = start + self._push_size
        return at

    def _run(self, data: bytes, at: int) -> NDArray[np.uint8]:
        """The packet here and all after it that need no closer look."""
        n = min((len(data) - at) // self._size, _MAX_RUN)
        packets = np.frombuffer(data, np.uint8, n * self._size, at).reshape(n, self._size)
        ticks = _little_endian(packets, 1, self._head_size - 1)
        fits = packets[:, 0] == 0
        fits[1:] &= (ticks[1:] - ticks[:-1]) % self._modulus == self._divider
        if self._crc_table is not None:
            terms = self._crc_table[np.arange(self._body_size), packets[:, : self._body_size]]
            sent = _little_endian(packets, self._body_size, 2)
            fits &= np.bitwise_xor.reduce(terms, axis=1) == sent
        n_fit = n if fits.all() else int(fits.argmin())
        # Without a CRC, nothing vouches yet for the last that fits.
        return packets[: max(n_fit - (self._crc_table is None), 1)]
