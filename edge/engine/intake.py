"""The signals' rings, and the clock of hops that runs across them."""

import math
from collections.abc import Iterable

from edge.dsp.reading import Reading
from edge.dsp.ring import Ring
from edge.modalities.extract import ABSENT_AFTER_S, Extractor, glance
from firmware_bridge.stream import (
    DEVICE_OF,
    ROUNDING_S,
    SIGNALS,
    Block,
    Device,
    DeviceState,
    Gap,
    Signal,
)

GRACE_S = 0.25
"""How long a hop waits for a signal that is late."""

# Beyond its window, a ring has room for what one stalled reader may hand over at once.
_SPARE_S = 15.0


class Intake:
    def __init__(
        self,
        extractor: Extractor,
        hop_s: float,
        opened_s: float,
        devices: dict[Device, DeviceState],
    ) -> None:
        self.rings: dict[Signal, Ring] = {}
        self.devices = devices
        self.first_sample_s: float | None = None
        self.due_s = opened_s + hop_s
        """The end of the next window."""
        self.extractor = extractor
        self._hop_s = hop_s
        self._origin_s = opened_s
        self._hops = 0

    def count_from(self, first_sample_s: float, now_s: float) -> None:
        """Hops end on a grid that begins at the session's first sample."""
        self.first_sample_s = self._origin_s = first_sample_s
        self._hops = max(0, math.floor((now_s - first_sample_s) / self._hop_s))
        self.due_s = first_sample_s + (self._hops + 1) * self._hop_s

    def write(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            stream = block.stream
            ring = self.rings.get(stream.signal)
            if ring is None or (ring.stream is not stream and ring.stream != stream):
                ring = self._open(block)
            ring.write(block)

    def skip(self, gap: Gap) -> None:
        if ring := self.rings.get(gap.signal):
            ring.skip(gap.lost_samples)

    def is_due(self, now_s: float) -> bool:
        """Whether every living signal has reached the window's end, or was waited for enough."""
        if now_s >= self.due_s + GRACE_S:
            return True
        has_living = False
        for ring in self.rings.values():
            if ring.end_s > self.due_s - ABSENT_AFTER_S:
                if ring.end_s < self.due_s - ROUNDING_S:
                    return False
                has_living = True
        return has_living or now_s >= self.due_s - ROUNDING_S

    def take(self) -> tuple[float, dict[Signal, Reading]]:
        """Read the window that is due. Returns its end, in seconds from the first sample, too."""
        readings = {
            signal: self.extractor.read(ring, self.due_s)
            if (ring := self._connected(signal))
            else Reading("absent")
            for signal in SIGNALS
        }
        self._hops += 1
        self.due_s = self._origin_s + (self._hops + 1) * self._hop_s
        end_s = 0.0 if self.first_sample_s is None else round(self._hops * self._hop_s, 6)
        return end_s, readings

    def glance(self, signal: Signal, now_s: float) -> Reading:
        ring = self._connected(signal)
        return glance(ring, now_s) if ring else Reading("absent")

    def _connected(self, signal: Signal) -> Ring | None:
        state = self.devices.get(DEVICE_OF[signal])
        return None if state and state.link != "streaming" else self.rings.get(signal)

    def _open(self, block: Block) -> Ring:
        if self.first_sample_s is None:
            self.count_from(block.start_s, block.start_s)
        ring = Ring(block.stream, self.extractor.length_s + _SPARE_S, block.start_s)
        if old := self.rings.get(block.stream.signal):
            ring.received, ring.lost = old.received, old.lost
        self.rings[block.stream.signal] = ring
        return ring
