"""The section [shimmer]: a Shimmer3 GSR+, for pulse and skin conductance."""

from typing import TYPE_CHECKING

from pydantic import Field

from firmware_bridge.source import Checks, Found, Outcome, Source, Text
from firmware_bridge.sources.shimmer.units import LOW_BATTERY_V
from firmware_bridge.stream import Equipment, Track

if TYPE_CHECKING:
    from firmware_bridge.checks import Host
    from firmware_bridge.emulation.device import EmulatedDevice
    from firmware_bridge.emulation.playback import Playback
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

    def emulator(self, playback: "Playback", seed: int) -> "EmulatedDevice | None":
        from firmware_bridge.sources.shimmer.emulator import ShimmerEmulator

        if playback.tracks.keys().isdisjoint(self.equipment.signals):
            playback.notes.append("There is no PPG or EDA, so no Shimmer3 is served.")
            return None
        return ShimmerEmulator(playback, seed=seed)

    def simulated(self) -> list[Track]:
        from firmware_bridge.emulation.participant import REST, simulate

        return simulate(lambda _: REST, shimmer_rate_hz=self.rate_hz)[1:]

    def checks(self, host: "Host") -> Checks:
        from firmware_bridge.sources.shimmer.checks import bluetooth_checks

        return bluetooth_checks(self.port, host)

    @classmethod
    def find(cls, host: "Host", wait_s: float) -> list[Found]:
        from firmware_bridge.sources.shimmer.finding import find_shimmers

        return find_shimmers(host)

    def check_battery(self, board: str | None, battery_v: float | None) -> Outcome:
        if battery_v is None:
            return "not checked", "It gives no reading. Start with a full charge."
        if battery_v < LOW_BATTERY_V:
            return "warning", f"{battery_v:.2f} V is low. Charge it before the session."
        return super().check_battery(board, battery_v)
