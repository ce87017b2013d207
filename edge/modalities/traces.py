"""The newest seconds of a signal, made ready for the operator's eyes."""

import math
from dataclasses import dataclass, replace

import numpy as np

from edge.dsp.integrity import bridge_gaps
from edge.dsp.ring import Ring
from edge.modalities.extract import Extractor
from edge.modalities.table import MODALITIES
from firmware_bridge.stream import Block, Floats

MOST_POINTS = 1000
"""Of a channel: about as many as a screen can show."""
_SETTLE_S = 2.0


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    points: Floats
    """A column for each channel that is shown. NaN where samples were lost."""
    step_s: float
    beats_s: Floats
    """From the first point."""
    value: str | None


def newest(ring: Ring) -> Block:
    """A copy, with NaN for what was lost, and with enough before it for a filter to settle."""
    rows = ring.read(ring.end_s, MODALITIES[ring.stream.signal].tracing.length_s + _SETTLE_S)
    return Block(ring.stream, ring.end_s - len(rows) / ring.stream.rate_hz, rows.copy())


def trace(block: Block, extractor: Extractor) -> Trace:
    """Its beats and value are found as a hop would find them, in a window of its own length."""
    stream, rows, modality = block.stream, block.values, MODALITIES[block.stream.signal]
    whole, _, lost = bridge_gaps(rows, stream.rate_hz)
    shown = modality.tracing.clean(whole, stream, extractor.cleaning) if lost < len(rows) else rows
    points = np.where(np.isnan(rows[:, :1]), np.nan, shown if modality.has_sites else shown[:, :1])
    beats, value = np.empty(0), None
    if not modality.has_sites and lost < len(rows):
        length_s = len(rows) / stream.rate_hz
        ring = Ring(stream, length_s, block.start_s)
        ring.write(block)
        reading = replace(extractor, length_s=length_s).read(ring, ring.end_s)
        if not reading.fault:
            value = modality.fitting.value(reading, whole, stream)
            beats = beats if reading.beats is None else reading.beats
    points, step = _thinned(points)
    return Trace(points, step / stream.rate_hz, beats / stream.rate_hz, value)


def _thinned(rows: Floats) -> tuple[Floats, float]:
    """The least and the greatest of each stretch, so that no spike or hum is hidden."""
    if len(rows) <= MOST_POINTS:
        return rows, 1.0
    each = math.ceil(2 * len(rows) / MOST_POINTS)
    starts = np.arange(0, len(rows), each)
    ends = np.minimum.reduceat(rows, starts), np.maximum.reduceat(rows, starts)
    return np.stack(ends, axis=1).reshape(-1, rows.shape[1]), each / 2
