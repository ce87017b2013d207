"""Whether this computer can keep up with the configured hop."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from edge.common.errors import InputError
from edge.config.settings import Config
from edge.doctor.machine import machine
from edge.doctor.pacing import FedEngine, batches, time_hops
from edge.engine.core import Engine
from firmware_bridge.reader import BATCH_S
from firmware_bridge.tracks import Track

MOST_SHARE = 0.5
"""Of a hop's time. The rest is left for decoding, recording, MQTT and other programs."""
_LEAST_HOPS = 3
_HOP_STEP_S = 0.25


@dataclass(frozen=True, slots=True)
class HopFit:
    """Its fields are those of `affectd bench --json`."""

    machine: str
    model: str
    signals: dict[str, dict[str, float]]
    window_s: float
    hop_s: float
    hops: int
    hop_ms: dict[str, float]
    window_end_ms: dict[str, float]
    core_percent: float
    fits: bool
    fix: str | None


def simulated_tracks(config: Config) -> list[Track]:
    """Shaped as the configured devices' would be; with none configured, as all would be."""
    names = config.configured or config.sources
    tracks = [
        track
        for name in names
        for track in config.sources[name].simulated()
        if config.device_of(track.stream.signal) == name
    ]
    if not tracks:
        raise InputError(f"[{next(iter(names))}] has no simulated signal to time. Leave it out.")
    return tracks


def measure(engine: Engine, seconds: float) -> HopFit:
    """Hops too long for a few to fit in `seconds` are played faster than real time."""
    window, tracks = engine.config.window, simulated_tracks(engine.config)
    fed, coming = FedEngine(engine), batches(tracks)
    engine.extractor.warm_up()
    # No forest runs before there is a baseline.
    ready_s = max(window.length_s, engine.config.baseline.seconds) + window.hop_s
    while not (fed.hop and fed.hop.end_s >= ready_s):
        fed.feed(next(coming))

    count = math.ceil(max(_LEAST_HOPS, seconds // window.hop_s) * window.hop_s / BATCH_S) + 1
    period_s = min(BATCH_S, seconds / count)
    timing = time_hops({"": fed.feed}, itertools.islice(coming, count), period_s)[""]
    hop_ms = _spread(timing.hops_ms)
    needed_s = hop_ms["p95"] / 1000 / MOST_SHARE
    return HopFit(
        machine=machine(),
        model=engine.bundle.id,
        signals={
            stream.signal: {"channels": len(stream.channels), "rate_hz": stream.rate_hz}
            for stream in (track.stream for track in tracks)
        },
        window_s=window.length_s,
        hop_s=window.hop_s,
        hops=len(timing.hops_ms),
        hop_ms=hop_ms,
        window_end_ms=_spread(timing.ends_ms),
        core_percent=round(float(np.mean(timing.hops_ms)) / window.hop_s / 10, 3),
        fits=needed_s <= window.hop_s,
        fix=None if needed_s <= window.hop_s else _fix(needed_s, window.length_s),
    )


def _spread(times_ms: list[float]) -> dict[str, float]:
    figures = np.percentile(times_ms, [50, 95, 100]).round(3).tolist()
    return dict(zip(("median", "p95", "slowest"), figures, strict=True))


def _fix(needed_s: float, window_s: float) -> str:
    lighter = "stop other programs, or use fewer channels or a smaller bundle."
    if needed_s > window_s:
        return f"Use a faster computer, {lighter}"
    hop_s = math.ceil(needed_s / _HOP_STEP_S) * _HOP_STEP_S
    return f"Set window.hop_s to {hop_s:g} or more, {lighter}"
