"""The section [shimmer]: a Shimmer3 GSR+, for pulse and skin conductance."""

from typing import TYPE_CHECKING

from pydantic import Field

from firmware_bridge.source import Source, Text
from firmware_bridge.stream import Equipment

if TYPE_CHECKING:
    from firmware_bridge.reader import Driver


class Shimmer(Source):
    port: Text | None = None
    rate_hz: float = Field(default=128.0, ge=50, le=512)

    @property
    def equipment(self) -> Equipment:
        signals = ("ppg", "eda")
        return Equipment("Shimmer3", signals, "shimmer3" if self.port else None, signals)

    def driver(self) -> "Driver":
        from firmware_bridge.sources.shimmer.driver import ShimmerDriver

        return ShimmerDriver(self.port or "", rate_hz=self.rate_hz)
