"""Samples in; each hop's features out. It is all that features, export and train need."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from edge.affect.baseline import Baselines
from edge.affect.rated import RatedTrials
from edge.affect.recipe import Recipe
from edge.common.axes import BaselineState, KernelState
from edge.config.settings import Config
from edge.dsp.reading import Reading
from edge.dsp.ring import Ring
from edge.engine.events import Event, Request, Resumed, Tick, time_of
from edge.engine.ratings import RatingSpans
from edge.engine.snapshot import measures
from edge.engine.speech import Speech
from edge.modalities.extract import ABSENT_AFTER_S, check_alive
from edge.modalities.polarity import Polarity
from edge.modalities.table import MODALITIES
from edge.wire import requests
from firmware_bridge.stream import (
    ROUNDING_S,
    Block,
    Device,
    DeviceState,
    Floats,
    Gap,
    Signal,
    Stream,
)

log = logging.getLogger(__name__)

GRACE_S = 0.25
"""How long a hop waits for a signal that is late."""
# Beyond its window, a ring has room for what one stalled reader may hand over at once.
_SPARE_S = 15.0


@dataclass(frozen=True, slots=True)
class Hop:
    """One window of every signal."""

    time_s: float
    end_s: float
    """From the session's first sample; 0 until there is one."""
    readings: dict[Signal, Reading]
    features: dict[Signal, Floats]
    """Raw features of the signals that the profile lets through."""
    inputs: dict[Signal, Floats]
    """The same as the forests see them; a signal is missing while it has no baseline."""
    baseline: BaselineState


class Sensing:
    """One session's. Its hops begin with the first sample, tick or request."""

    def __init__(self, config: Config, recipe: Recipe, *, is_quiet: bool = False) -> None:
        self._is_quiet = is_quiet
        """For a look at a signal that may not be the one that is used."""
        self.rings: dict[Signal, Ring] = {}
        self._polarities: dict[Signal, Polarity] = {}
        self.devices: dict[Device, DeviceState] = {}
        self.first_sample_s: float | None = None
        self.due_s = math.inf
        """The end of the next window."""
        self.kernels: KernelState = "ready"
        """Only an engine changes this, so an export has the windows that a daemon passed over."""
        self.spans = RatingSpans(-math.inf)
        self._speech = Speech()
        self._config, self._hop_s = config, config.window.hop_s
        self._device_of = {signal: config.device_of(signal) or "" for signal in MODALITIES}
        self._origin_s, self._hops = 0.0, 0
        self._by_measures: dict[str, tuple[Baselines, RatedTrials]] = {}
        self.use(recipe)

    def use(self, recipe: Recipe) -> None:
        """The rings stay, and so does the baseline of each way of measuring that has been used."""
        length_s = self._config.window.length_s
        self.extractor = recipe.extractor(length_s, self._config.mains_hz)
        self.measures = measures(recipe, length_s)
        signals = MODALITIES if recipe.uses_baseline else ()
        baselines = Baselines(signals, self._config.baseline.seconds, length_s, recipe.references)
        fresh = baselines, RatedTrials(length_s)
        self.baselines, self.rated = self._by_measures.setdefault(self.measures, fresh)

    def hops(self, events: Iterable[Event]) -> Iterator[Hop]:
        return (hop for event in events for hop in self.feed(event))

    def feed(self, event: Event) -> list[Hop]:
        if self.due_s == math.inf and isinstance(event, Block | Tick | Request | Resumed):
            self._count_from(time_of(event), time_of(event))
        match event:
            case Block():
                self._write(event)
                return (
                    self._due_hops(event.start_s) if event.end_s >= self.due_s - ROUNDING_S else []
                )
            case Tick():
                return self._due_hops(event.time_s)
            case Gap() if ring := self.rings.get(event.signal):
                ring.skip(event.lost_samples)
            case DeviceState():
                self.devices[event.device] = event
            case Request():
                self._follow(event)
            case Resumed():
                self._resume(event)
        return []

    def check_alive(self, signal: Signal, now_s: float) -> Reading:
        ring = self._connected(signal)
        return check_alive(ring, now_s, self.kernels) if ring else Reading("absent")

    def _follow(self, request: Request) -> None:
        self._speech.follow(request)
        if (span_s := self.spans.follow(request)) and isinstance(request.body, requests.Rating):
            self.rated.rate(*span_s, request.body.is_high)
        elif isinstance(request.body, requests.TakeBaseline):
            for baseline in self.baselines.values():
                baseline.request(request.time_s)
            # Earlier windows were measured against another baseline.
            self.rated = RatedTrials(self._config.window.length_s)
            self._by_measures = {self.measures: (self.baselines, self.rated)}

    def _resume(self, resumed: Resumed) -> None:
        saved = resumed.snapshot
        self.spans, self.first_sample_s = RatingSpans(saved.rated_from_s), saved.first_sample_s
        if saved.first_sample_s is not None:
            self._count_from(saved.first_sample_s, resumed.time_s)
        if saved.measures == self.measures:
            self.rated.trials.extend(saved.trials)
            for signal in self.baselines.keys() & saved.baselines.keys():
                self.baselines[signal].restore(saved.baselines[signal])

    def _count_from(self, origin_s: float, now_s: float) -> None:
        self._origin_s, self._hops = origin_s, max(0, math.floor((now_s - origin_s) / self._hop_s))
        self.due_s = origin_s + (self._hops + 1) * self._hop_s

    def _write(self, block: Block) -> None:
        if self.first_sample_s is None:
            self.first_sample_s = block.start_s
            self._count_from(block.start_s, block.start_s)
        stream = block.stream
        ring = old = self.rings.get(stream.signal)
        if ring is None or (ring.stream is not stream and ring.stream != stream):
            length_s = self._config.window.length_s + _SPARE_S
            ring = self.rings[stream.signal] = Ring(stream, length_s, block.start_s)
            if stream.signal in MODALITIES:  # A session may hold the signal of an absent package.
                self._meet(stream)
            if old:
                ring.received, ring.lost = old.received, old.lost
        ring.write(block)

    def _meet(self, stream: Stream) -> None:
        way, modality = self._config.way_of(stream.signal), MODALITIES[stream.signal]
        self._polarities[stream.signal] = Polarity(stream, way, is_quiet=self._is_quiet)
        if stream.rate_hz < modality.least_rate_hz and not self._is_quiet:
            log.warning(
                "%s is sampled at %.4g Hz, and is not used. Record it at %d Hz or more.",
                modality.label,
                stream.rate_hz,
                math.ceil(modality.least_rate_hz),
            )

    def _due_hops(self, now_s: float) -> list[Hop]:
        hops = []
        while self._is_due(now_s):
            hops.append(self._hop())
            self._hops += 1
            self.due_s = self._origin_s + (self._hops + 1) * self._hop_s
        return hops

    def _is_due(self, now_s: float) -> bool:
        """Whether every living signal has reached the window's end, or was waited for enough."""
        if now_s >= self.due_s + GRACE_S:
            return True
        ends_s = (ring.end_s for ring in self.rings.values())
        living_s = (end_s for end_s in ends_s if end_s > self.due_s - ABSENT_AFTER_S)
        return min(living_s, default=now_s) >= self.due_s - ROUNDING_S

    def _hop(self) -> Hop:
        readings, features, inputs = {}, {}, {}
        spoken_s = self._speech.since(self.due_s - self.extractor.length_s)
        for signal, modality in MODALITIES.items():
            reading = Reading("absent")
            if self.kernels != "ready":
                reading = self.check_alive(signal, self.due_s)
            elif ring := self._connected(signal):
                reading = self.extractor.read(ring, self.due_s, spoken_s, self._polarities[signal])
            readings[signal] = reading
            if (raw := reading.features) is None or (reading.fault and self._gates):
                continue
            features[signal] = raw
            if baseline := self.baselines.get(signal):
                baseline.offer(self.due_s, scaled := modality.scale_free(raw))
                if (relative := baseline.relative(self.due_s, scaled)) is not None:
                    inputs[signal] = relative
            else:
                inputs[signal] = np.where(np.isnan(raw), 0.0, raw)
        self.rated.observe(self.due_s, inputs)
        end_s = 0.0 if self.first_sample_s is None else round((self._hops + 1) * self._hop_s, 6)
        return Hop(self.due_s, end_s, readings, features, inputs, self.baselines.state)

    @property
    def _gates(self) -> bool:
        return self._config.profile == "default"

    def _connected(self, signal: Signal) -> Ring | None:
        state = self.devices.get(self._device_of[signal])
        return None if state and state.link != "streaming" else self.rings.get(signal)
