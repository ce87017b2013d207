"""What is known of the devices at one moment, and learning it through the daemon's own drivers."""

import queue
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from edge.affect.recipe import Recipe
from edge.config.settings import Config
from edge.dsp.integrity import bridge_gaps
from edge.dsp.reading import Reading
from edge.dsp.ring import Ring
from edge.modalities.extract import check_alive
from edge.modalities.polarity import Polarity
from edge.modalities.table import MODALITIES
from firmware_bridge.reader import DeviceReader
from firmware_bridge.sites import UNUSED
from firmware_bridge.source import Source
from firmware_bridge.stream import Block, Device, DeviceEvent, DeviceState, Gap, Signal
from firmware_bridge.sweep import MeasuresImpedance, Sweep

_CLOSE_S = 5.0


@dataclass(slots=True)
class SignalState:
    reading: Reading
    value: str | None = None
    """What it measures just now, with the unit."""
    sizes_uv: dict[str, float] = field(default_factory=dict)
    pins: dict[str, str] = field(default_factory=dict)
    """By site, if its channels are places on the body."""


@dataclass(slots=True)
class Observation:
    devices: dict[Device, DeviceState] = field(default_factory=dict)
    boards: dict[Device, str | None] = field(default_factory=dict)
    signals: dict[Signal, SignalState] = field(default_factory=dict)
    impedances_kohm: dict[str, float] = field(default_factory=dict)
    impedance_problem: str | None = None
    activity: str = ""
    """What is going on, for whoever watches."""
    problem: str | None = None
    """Why nothing can be observed."""
    is_complete: bool = False
    """Whether each device has either been judged in full or failed."""


def pins_of(source: Source, board: str | None, sites: Sequence[str]) -> dict[str, str]:
    """`sites` are in pin order."""
    return {site: source.pin_label(board, pin) for pin, site in enumerate(sites) if site != UNUSED}


class Meter:
    """The daemon's gate on one signal, in a window short enough to follow a hand at the sensor."""

    def __init__(self, first: Block, recipe: Recipe, config: Config) -> None:
        self.stream = first.stream
        self._polarity = Polarity(self.stream, config.way_of(self.stream.signal))
        self._fitting = MODALITIES[self.stream.signal].fitting
        self._extractor = recipe.extractor(self._fitting.window_s, config.mains_hz)
        self._ring = Ring(self.stream, self._fitting.window_s, first.start_s)
        self._ring.write(first)

    @property
    def is_full(self) -> bool:
        return self._ring.received + self._ring.lost >= self._fitting.window_s * self.stream.rate_hz

    def feed(self, event: Block | Gap) -> None:
        if isinstance(event, Block):
            self._ring.write(event)
        else:
            self._ring.skip(event.lost_samples)

    def read(self) -> SignalState:
        """Silence is not judged here: the device's reader reports that."""
        ring, fitting = self._ring, self._fitting
        now = check_alive(ring, ring.end_s)
        if not self.is_full:
            return SignalState(Reading(now.fault or "warming_up", bad_channels=now.bad_channels))
        reading = now if now.fault else self._extractor.read(ring, ring.end_s, (), self._polarity)
        window, _, _ = bridge_gaps(ring.read(ring.end_s, fitting.window_s), self.stream.rate_hz)
        state = SignalState(reading)
        if not reading.fault:
            state.value = fitting.value(reading, window, self.stream)
        if fitting.sizes_uv:
            sizes_uv = fitting.sizes_uv(window, self.stream, self._extractor.cleaning).tolist()
            state.sizes_uv = dict(zip(self.stream.channels, sizes_uv, strict=True))
        return state


class Sensors:
    """Streams while entered. A device pauses for impedance; its last verdicts stand meanwhile."""

    def __init__(
        self, config: Config, recipe: Recipe, *, wants_quality: bool, wants_impedance: bool
    ) -> None:
        self._config, self._recipe = config, recipe
        devices = config.configured
        self._device_of = {
            signal: name for name, its in devices.items() for signal in its.signals if wants_quality
        }
        self._drivers = {name: config.sources[name].driver() for name in devices}
        self._probed: Signal = ""
        self._probe: MeasuresImpedance | None = None
        for signal, name in self._device_of.items():
            driver, has_sites = self._drivers[name], MODALITIES[signal].has_sites
            if wants_impedance and has_sites and isinstance(driver, MeasuresImpedance):
                self._probed, self._probe = signal, driver
        self._inbox: queue.SimpleQueue[list[DeviceEvent]] = queue.SimpleQueue()
        self._readers: dict[Device, DeviceReader] = {}
        self._meters: dict[Signal, Meter] = {}
        self._sweep: Sweep | None = None
        self._is_paused = False
        self._was_dead: dict[str, bool] = {}
        """For each site, as of when its impedance was last asked for."""
        self._seen = Observation(
            devices={name: DeviceState(name, 0.0, "connecting") for name in devices},
            boards={name: its.board for name, its in devices.items()},
        )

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
        """Takes in what has arrived, without waiting."""
        has_swept = self._sweep is not None and not self._sweep.is_alive()
        for _ in range(self._inbox.qsize()):
            for event in self._inbox.get():
                self._take(event)
        if self._sweep:
            self._seen.impedances_kohm |= self._sweep.found_kohm
            if has_swept:
                self._seen.impedance_problem, self._sweep = self._sweep.problem, None
                self._is_paused = not self._seen.impedance_problem
                self._start(self._device_of[self._probed])
        self._is_paused &= self._is_refilling()
        for signal in self._device_of:
            if not (self._is_paused and signal == self._probed):
                self._seen.signals[signal] = self._judge(signal)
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
                    s: meter
                    for s, meter in self._meters.items()
                    if self._device_of[s] != event.device
                }
            # Without a problem, any other change is only our own stopping or starting.
            if event.problem or event.link == "streaming":
                self._seen.devices[event.device] = event
            return
        signal = event.stream.signal if isinstance(event, Block) else event.signal
        if signal in self._meters:
            self._meters[signal].feed(event)
        elif isinstance(event, Block) and self._is_streaming(signal):
            self._meters[signal] = Meter(event, self._recipe, self._config)

    def _is_streaming(self, signal: Signal) -> bool:
        device = self._device_of.get(signal)
        return device is not None and self._seen.devices[device].link == "streaming"

    def _is_full(self, signal: Signal) -> bool:
        return signal in self._meters and self._meters[signal].is_full

    def _is_refilling(self) -> bool:
        is_waiting = self._sweep is not None or not self._is_full(self._probed)
        return is_waiting and self._is_streaming(self._probed)

    def _judge(self, signal: Signal) -> SignalState:
        if not (meter := self._meters.get(signal)):
            return SignalState(Reading("absent"))
        state, source = meter.read(), self._config.sources[self._device_of[signal]]
        if MODALITIES[signal].has_sites:
            sites = source.equipment.channels or meter.stream.channels  # A board may name its own.
            state.pins = pins_of(source, source.equipment.board, sites)
        return state

    def _sweep_if_due(self) -> None:
        """An electrode is measured at first, on request, and when it has come on or off."""
        if not self._probe or self._is_paused or not self._is_full(self._probed):
            return
        state = self._seen.signals[self._probed]
        bad = state.reading.bad_channels
        is_dead = {site: bad.get(site) in ("railed", "flat") for site in state.pins}
        if due := [site for site in is_dead if self._was_dead.get(site) != is_dead[site]]:
            for site in self._was_dead.keys() & due:  # Its old value is of another contact.
                self._seen.impedances_kohm.pop(site, None)
            self._was_dead, self._is_paused = is_dead, True
            self._sweep = Sweep(self._probe, self._readers[self._probe.device], due)
            self._sweep.start()

    def _is_settled(self, device: Device) -> bool:
        link = self._seen.devices[device].link
        if link != "streaming":
            return link != "connecting"
        signals = [signal for signal, its in self._device_of.items() if its == device]
        if self._seen.devices[device].problem:  # It may have said that one will not come.
            signals = [signal for signal in signals if signal in self._meters] or signals
        return (self._is_paused and self._probed in signals) or all(map(self._is_full, signals))

    def _activity(self) -> str:
        if self._sweep:
            done, total = len(self._sweep.found_kohm), len(self._sweep.sites)
            label = MODALITIES[self._probed].label
            return f"Measuring impedance, {done} of {total}. {label} is paused."
        if self._is_paused:
            return f"Starting the {MODALITIES[self._probed].label} again."
        return "Live. Enter measures impedance again." if self._was_dead else "Live."
