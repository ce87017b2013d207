"""From a ring to a reading, for any of the three signals."""

from dataclasses import dataclass

import numpy as np

from edge.dsp.integrity import (
    DEAD_AFTER_S,
    MOST_MISSING,
    bridge_gaps,
    dead_channels,
    is_lively,
    is_within,
    rail_limits,
)
from edge.dsp.reading import USABLE, Reading
from edge.dsp.ring import Ring
from edge.modalities.eda import features as eda
from edge.modalities.eeg import features as eeg
from edge.modalities.ppg import features as ppg
from edge.modalities.ppg.beats import Detector
from firmware_bridge.stream import SIGNALS, Block, Floats, Signal, Stream

FEATURES: dict[Signal, tuple[str, ...]] = {
    "eeg": eeg.FEATURES,
    "ppg": ppg.FEATURES,
    "eda": eda.FEATURES,
}
PAPER_FEATURES: dict[Signal, tuple[str, ...]] = {
    "eeg": eeg.PAPER_FEATURES,
    "ppg": ppg.PAPER_FEATURES,
    "eda": eda.PAPER_FEATURES,
}
# 100, 50 and 4 Hz, less a little for rates that are measured from timestamps.
LEAST_RATE_HZ: dict[Signal, float] = {"eeg": 98.0, "ppg": 49.0, "eda": 3.9}

ABSENT_AFTER_S = 1.0
"""A signal whose newest sample is older than this is absent, whatever its ring still holds."""


@dataclass(frozen=True, slots=True)
class Extractor:
    length_s: float
    mains_hz: float
    ppg_band_hz: tuple[float, float]
    detector: Detector
    rejects_artefacts: bool

    def read(self, ring: Ring, end_s: float) -> Reading:
        """Judge and measure the window that ends at `end_s`."""
        behind_s = max(0.0, end_s - ring.end_s)
        if behind_s > ABSENT_AFTER_S:
            return Reading("absent")
        stream = ring.stream
        if stream.rate_hz < LEAST_RATE_HZ[stream.signal]:
            return Reading("low_rate")
        window = ring.read(end_s, self.length_s - behind_s)
        needed = (1 - MOST_MISSING) * self.length_s * stream.rate_hz
        if len(window) < needed:
            return Reading("warming_up")
        x, unknown, lost = bridge_gaps(window, stream.rate_hz)
        if len(window) - lost < needed:
            return Reading("gaps")
        # The line drawn over a hole moves, and would pass for life in a signal that died there.
        if lost and (newest := _judge_newest(window, stream)).fault:
            return newest
        match stream.signal:
            case "eeg":
                return eeg.read(
                    x, unknown, stream, self.mains_hz, rejects_artefacts=self.rejects_artefacts
                )
            case "ppg":
                return ppg.read(x, unknown, stream, self.ppg_band_hz, self.detector)
            case _:
                return eda.read(x, unknown, stream)

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no hop has to."""
        for signal in SIGNALS:
            ring = Ring(Stream(signal, 128.0, (signal,)), self.length_s, 0.0)
            time_s = np.arange(round(self.length_s * 128.0))[:, np.newaxis] / 128.0
            ring.write(Block(ring.stream, 0.0, 20 + 10 * np.sin(2 * np.pi * 1.2 * time_s)))
            self.read(ring, ring.end_s)
            glance(ring, ring.end_s)


EXTRACTORS: dict[int, type[Extractor]] = {1: Extractor}
"""By the version of the feature definitions. A forest knows only those that it was fitted to, so a
changed definition is a new version beside the old ones, which stored bundles go on being served.
"""
FEATURES_VERSION = max(EXTRACTORS)
"""What new bundles are trained on."""


def glance(ring: Ring, now_s: float) -> Reading:
    """Whether a signal is alive just now: far cheaper than a window, and needs no full one."""
    if now_s - ring.end_s > ABSENT_AFTER_S:
        return Reading("absent")
    stream = ring.stream
    if stream.rate_hz < LEAST_RATE_HZ[stream.signal]:
        return Reading("low_rate")
    if _is_plainly_alive(ring.newest, stream):
        return USABLE
    return _judge_newest(ring.read(ring.end_s, DEAD_AFTER_S), stream)


def _judge_newest(rows: Floats, stream: Stream) -> Reading:
    """By the rows that arrived, stretched over the lost ones: a loss is no sign of life."""
    newest = rows[-round(DEAD_AFTER_S * stream.rate_hz) :]
    arrived = np.flatnonzero(~np.isnan(newest[:, 0]))
    if len(arrived) < len(newest):
        if not len(arrived):
            return Reading("gaps")
        newest = newest[arrived[np.arange(len(newest)) * len(arrived) // len(newest)]]
    match stream.signal:
        case "eeg":
            return eeg.overall(dead_channels(newest, stream), stream)
        case "ppg":
            return Reading(dead_channels(newest, stream)[0])
        case _:
            return Reading(eda.contact_fault(newest, stream))


def _is_plainly_alive(block: Floats, stream: Stream) -> bool:
    """One block settles the usual case, and spares the ring and the kernels a cold start."""
    if stream.signal == "eda":
        return is_within(block, eda.NO_CONTACT_US, eda.SATURATED_US)
    low, high = rail_limits(stream)
    return is_lively(block, low, high)
