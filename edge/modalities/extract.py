"""From a ring to a reading: the checks that every signal shares, and then its modality's own."""

import itertools
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.common.axes import KernelState
from edge.dsp.integrity import DEAD_AFTER_S, MOST_MISSING, bridge_gaps
from edge.dsp.reading import USABLE, Reading
from edge.dsp.ring import Ring
from edge.modalities.base import Cleaning, Modality
from edge.modalities.polarity import Polarity
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Block, Floats, Stream

log = logging.getLogger(__name__)
_failed: set[str] = set()
"""The modalities whose failure has been logged, which once is enough."""

FEATURES_VERSION = 3
"""Of the definitions that new bundles are trained on. A forest knows only those that it was fitted
to, so a changed definition is a new version, and a stored bundle's recipe asks for its own.
"""
ABSENT_AFTER_S = 1.0
"""A signal whose newest sample is this much overdue is absent, whatever its ring still holds."""


@dataclass(frozen=True, slots=True)
class Extractor:
    length_s: float
    cleaning: Cleaning

    def read(
        self,
        ring: Ring,
        end_s: float,
        spoken_s: Sequence[tuple[float, float]] = (),
        polarity: Polarity | None = None,
    ) -> Reading:
        """Judge and measure the window that ends at `end_s`, given when the person spoke.

        With no `polarity`, it is taken as it comes.
        """
        behind_s = max(0.0, end_s - ring.end_s)
        stream = ring.stream
        overdue_s = max(0.0, behind_s - stream.lag_s)
        if overdue_s > ABSENT_AFTER_S:
            return Reading("absent")
        if stream.rate_hz < MODALITIES[stream.signal].least_rate_hz:
            return Reading("low_rate")
        window = ring.read(end_s, self.length_s - overdue_s)
        needed = (1 - MOST_MISSING) * self.length_s * stream.rate_hz
        if len(window) < needed:
            return Reading("warming_up")
        x, unknown, lost = bridge_gaps(window, stream.rate_hz)
        if len(window) - lost < needed:
            return Reading("gaps")
        # The line drawn over a hole moves, and would pass for life in a signal that died there.
        if lost and (newest := _judge_newest(window, stream)).fault:
            return newest
        how = self.cleaning
        if spoken_s and how.refines:
            times_s = end_s - behind_s - np.arange(len(x), 0, -1) / stream.rate_hz
            spans = [(start_s <= times_s) & (times_s < stop_s) for start_s, stop_s in spoken_s]
            how = replace(how, spoken=np.logical_or.reduce(spans))

        def read(rows: Floats) -> Reading:
            return MODALITIES[stream.signal].read(rows, unknown, stream, how)

        return _guarded(stream, lambda _: polarity.read(x, end_s, read) if polarity else read(x))

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no hop has to."""
        time_s = np.arange(round(self.length_s * 128.0))[:, np.newaxis] / 128.0
        rng = np.random.default_rng(0)
        since_s = time_s - rng.normal(0.85, 0.04, round(2 * self.length_s)).cumsum()
        beats = np.exp(-((since_s / 0.09) ** 2)) + 0.4 * np.exp(-(((since_s - 0.3) / 0.1) ** 2))
        # A sine is refused as a hum before it has reached the last of the pulse's kernels.
        waves = np.sin(2 * np.pi * 1.2 * time_s), beats.sum(axis=1, keepdims=True)
        for signal, wave in itertools.product(MODALITIES, waves):
            ring = Ring(Stream(signal, 128.0, (signal,)), self.length_s, 0.0)
            ring.write(Block(ring.stream, 0.0, 20 + 10 * wave))
            self.read(ring, ring.end_s, polarity=Polarity(ring.stream))
            check_alive(ring, ring.end_s)


def check_alive(ring: Ring, now_s: float, kernels: KernelState = "ready") -> Reading:
    """Whether a signal is alive just now: far cheaper than a window, and needs no full one."""
    if now_s - ring.end_s > ABSENT_AFTER_S + ring.stream.lag_s:
        return Reading("absent")
    stream = ring.stream
    if stream.rate_hz < MODALITIES[stream.signal].least_rate_hz:
        return Reading("low_rate")
    if kernels != "ready":
        return Reading("failed" if kernels == "failed" else "warming_up")
    rows = ring.read(ring.end_s, DEAD_AFTER_S)
    return _guarded(
        stream,
        lambda its: USABLE if its.is_lively(ring.newest, stream) else _judge_newest(rows, stream),
    )


def _guarded(stream: Stream, judge: Callable[[Modality], Reading]) -> Reading:
    """A modality's bug must cost its own signal, not the session or another's columns."""
    modality = MODALITIES[stream.signal]
    try:
        reading, count = judge(modality), len(modality.features)
        if reading.features is not None and reading.features.shape != (count,):
            raise ValueError(f"It gave {reading.features.size} features, and names {count}.")
    except Exception:
        if modality.name not in _failed:
            _failed.add(modality.name)
            log.exception("The modality %s failed, so its signal is left out.", modality.name)
        return Reading("failed")
    return reading


def _judge_newest(rows: Floats, stream: Stream) -> Reading:
    """By the rows that arrived, stretched over the lost ones: a loss is no sign of life."""
    newest = rows[-round(DEAD_AFTER_S * stream.rate_hz) :]
    arrived = np.flatnonzero(~np.isnan(newest[:, 0]))
    if len(arrived) < len(newest):
        if not len(arrived):
            return Reading("gaps")
        newest = newest[arrived[np.arange(len(newest)) * len(arrived) // len(newest)]]
    return _guarded(stream, lambda its: its.check(newest, stream))
