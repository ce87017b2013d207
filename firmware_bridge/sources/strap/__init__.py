"""The section [strap]: a chest strap with Bluetooth's standard heart-rate service."""

import re
from typing import TYPE_CHECKING

from pydantic import field_validator

from firmware_bridge.source import Found, Outcome, Source
from firmware_bridge.stream import BEATS, Device, Equipment, Track

if TYPE_CHECKING:
    from firmware_bridge.checks import Host
    from firmware_bridge.reader import Driver


class Strap(Source):
    address: str | None = None

    @field_validator("address")
    @classmethod
    def _is_an_address(cls, address: str | None) -> str | None:
        if address is None:
            return None
        if not re.fullmatch(r"([0-9A-Fa-f]{2}[:-]){5}[0-9A-Fa-f]{2}", address):
            raise ValueError("it is not an address like A0:9E:1A:12:34:56. affectd init finds it")
        return address.upper().replace("-", ":")

    def devices(self, name: str) -> dict[Device, Source]:
        """A lab with no strap is not told of one."""
        return {name: self} if self.address else {}

    @property
    def equipment(self) -> Equipment:
        return Equipment("Chest strap", ("ppg",), "strap" if self.address else None, (BEATS,))

    def driver(self) -> "Driver":
        from firmware_bridge.sources.strap.driver import StrapDriver

        return StrapDriver(self.address or "")

    def simulated(self) -> list[Track]:
        from firmware_bridge.sources.strap.beats import resting

        return [resting()]

    def check_battery(self, board: str | None, battery_v: float | None) -> Outcome:
        return "not checked", "If the strap reports that it is low, the link's check says so."

    @classmethod
    def find(cls, host: "Host", wait_s: float) -> list[Found]:
        from firmware_bridge.sources.strap.driver import find_straps

        return find_straps(wait_s)
