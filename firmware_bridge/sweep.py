"""Measuring impedance, on a thread that borrows a driver from its reader."""

import threading
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from firmware_bridge.errors import BridgeError
from firmware_bridge.reader import DeviceReader, Driver


@runtime_checkable
class MeasuresImpedance(Driver, Protocol):
    def impedance_kohm(self, site: str) -> float:
        """Infinite if it is open. It is called between `connect` and `close`."""


class Sweep(threading.Thread):
    """One electrode at a time, as in OpenBCI's GUI: all currents return through one bias lead."""

    def __init__(
        self, driver: MeasuresImpedance, reader: DeviceReader, sites: Sequence[str]
    ) -> None:
        super().__init__(name="impedance")
        self.sites = sites
        self.found_kohm: dict[str, float] = {}
        self.problem: str | None = None
        self.cancel = threading.Event()
        self._driver, self._reader = driver, reader

    def run(self) -> None:
        self._reader.stop()
        self._reader.join()
        try:
            self._driver.connect(self.cancel)
            for site in self.sites:
                # A new dict each time, so that another thread can read the old one.
                self.found_kohm = self.found_kohm | {site: self._driver.impedance_kohm(site)}
        except BridgeError as error:
            self.problem = str(error)
        finally:
            self._driver.close()
