"""Observations from the configured devices, through the daemon's own drivers."""

import queue
from typing import Self

from edge.affect.recipe import Recipe
from edge.config.settings import Config
from edge.daemon.drivers import drivers_for
from edge.doctor.meter import Meter
from edge.doctor.observation import Observation
from edge.doctor.sweep import Sweep
from edge.dsp.reading import Reading
from firmware_bridge.reader import DeviceReader
from firmware_bridge.sources.cyton.driver import CytonDriver
from firmware_bridge.stream import (
    DEVICE_OF,
    Block,
    Device,
    DeviceEvent,
    DeviceState,
    Signal,
)

_CLOSE_S = 5.0


class Sensors:
    """Streams while entered. EEG pauses for impedance, and its last verdicts stand meanwhile."""

    def __init__(
        self, config: Config, recipe: Recipe, *, wants_quality: bool, wants_impedance: bool
    ) -> None:
        self._config, self._recipe = config, recipe
        self._signals = config.signals if wants_quality else []
        self._drivers = {driver.device: driver for driver in drivers_for(config)}
        eeg = self._drivers.get("eeg")
        self._cyton = eeg if wants_impedance and isinstance(eeg, CytonDriver) else None
        self._inbox: queue.SimpleQueue[list[DeviceEvent]] = queue.SimpleQueue()
        self._readers: dict[Device, DeviceReader] = {}
        self._meters: dict[Signal, Meter] = {}
        self._sweep: Sweep | None = None
        self._is_paused = False
        self._was_dead: dict[str, bool] = {}
        """For each site, as of when its impedance was last asked for."""
        self._seen = Observation(
            devices={device: DeviceState(device, 0.0, "connecting") for device in self._drivers},
            eeg_board=config.eeg.board if eeg else None,
        )
        if self._seen.has_cyton or config.eeg.channels:
            self._seen.sites = config.eeg.sites

    def __enter__(self) -> Self:
        for device in self._drivers:
            self._start(device)
        return self

    def __exit__(self, *_: object) -> None:
        for reader in self._readers.values():
            reader.stop()
        if self._sweep:
            self._sweep.cancel.set()
            self._sweep.join()
        for reader in self._readers.values():
            reader.join(_CLOSE_S)

    def measure_again(self) -> None:
        if not self._sweep:
            self._was_dead.clear()

    def observe(self) -> Observation:
        has_swept = self._sweep is not None and not self._sweep.is_alive()
        for _ in range(self._inbox.qsize()):
            for event in self._inbox.get():
                self._take(event)
        if self._sweep:
            self._seen.impedances_kohm |= self._sweep.found_kohm
            if has_swept:
                self._seen.impedance_problem, self._sweep = self._sweep.problem, None
                self._is_paused = not self._seen.impedance_problem
                self._start("eeg")
        for signal in self._signals:
            self._judge(signal)
        self._sweep_if_due()
        self._seen.is_complete = not self._sweep and all(map(self._is_settled, self._drivers))
        self._seen.activity = self._activity()
        return self._seen

    def _start(self, device: Device) -> None:
        self._readers[device] = DeviceReader(self._drivers[device], self._inbox.put)
        self._readers[device].start()

    def _take(self, event: DeviceEvent) -> None:
        if isinstance(event, DeviceState):
            if event.link != "streaming":
                self._meters = {
                    s: meter for s, meter in self._meters.items() if DEVICE_OF[s] != event.device
                }
            # Without a problem, any other change is only our own stopping or starting.
            if event.problem or event.link == "streaming":
                self._seen.devices[event.device] = event
            return
        signal = event.stream.signal if isinstance(event, Block) else event.signal
        if signal in self._meters:
            self._meters[signal].feed(event)
        elif isinstance(event, Block) and self._seen.devices[DEVICE_OF[signal]].link == "streaming":
            self._meters[signal] = Meter(event, self._recipe, self._config.mains_hz)

    def _judge(self, signal: Signal) -> None:
        seen, meter = self._seen, self._meters.get(signal)
        if signal == "eeg":
            is_refilling = self._sweep or not (meter and meter.is_full)
            if self._is_paused and is_refilling and seen.devices["eeg"].link == "streaming":
                return
            self._is_paused = False
            seen.sizes_uv = meter.sizes_uv() if meter else {}
            if meter and not seen.sites:  # A BrainFlow board names its own.
                seen.sites = meter.stream.channels
        elif signal == "eda":
            seen.skin_us = meter.level() if meter else None
        seen.readings[signal] = meter.read() if meter else Reading("absent")

    def _sweep_if_due(self) -> None:
        """An electrode is measured at first, on request, and when it has come on or off."""
        meter, seen = self._meters.get("eeg"), self._seen
        if not self._cyton or self._is_paused or not (meter and meter.is_full):
            return
        bad = seen.readings["eeg"].bad_channels
        is_dead = {site: bad.get(site) in ("railed", "flat") for site in meter.stream.channels}
        if due := [site for site in is_dead if self._was_dead.get(site) != is_dead[site]]:
            for site in self._was_dead.keys() & due:  # Its old value is of another contact.
                seen.impedances_kohm.pop(site, None)
            self._was_dead, self._is_paused = is_dead, True
            self._sweep = Sweep(self._cyton, self._readers["eeg"], due)
            self._sweep.start()

    def _is_settled(self, device: Device) -> bool:
        link = self._seen.devices[device].link
        if link != "streaming":
            return link != "connecting"
        meters = [self._meters.get(s) for s in self._signals if DEVICE_OF[s] == device]
        return (device == "eeg" and self._is_paused) or all(m and m.is_full for m in meters)

    def _activity(self) -> str:
        if self._sweep:
            done, total = len(self._sweep.found_kohm), len(self._sweep.sites)
            return f"Measuring impedance, {done} of {total}. EEG is paused."
        if self._is_paused:
            return "Starting the EEG again."
        return "Live. Enter measures impedance again." if self._was_dead else "Live."
