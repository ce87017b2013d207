"""Whether this computer can keep up with the configured hop.

Hops are timed as they happen live: in the drivers' batches, each after a sleep that leaves the
caches cold. A tight loop would make a hop look several times cheaper.
"""

import contextlib
import itertools
import math
import os
import platform
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edge.common.errors import InputError
from edge.config.settings import Config
from edge.engine.core import Engine
from edge.engine.events import Event, Tick
from edge.engine.sensing import Hop
from edge.readers.playback import Cursor
from firmware_bridge.reader import BATCH_S
from firmware_bridge.stream import Track

Batch = Sequence[Event]
MOST_SHARE = 0.5
"""Of a hop's time. The rest is left for decoding, recording, MQTT and other programs."""
_LEAST_HOPS = 3
_HOP_STEP_S = 0.25


def machine() -> str:
    """This computer, in a line to stand beside a timing."""
    name = platform.machine()
    with contextlib.suppress(OSError):
        listing = Path("/proc/cpuinfo").read_text(errors="replace")
        # A Raspberry Pi's "Model" is the board, and comes last.
        name = [name, *re.findall(r"^(?:model name|Model)\s*: (.+)", listing, re.MULTILINE)][-1]
    return f"{name}, {os.cpu_count()} cores, Python {platform.python_version()}"


def batches(tracks: Sequence[Track]) -> Iterator[Batch]:
    """Without end, and with the tick that asks for each second's health report."""
    cursors = [Cursor(track, 0.0) for track in tracks]
    for n in itertools.count(1):
        now_s = round(n * BATCH_S, 6)
        blocks = [block for cursor in cursors for block in cursor.take(now_s)]
        yield [*blocks, Tick(now_s)] if now_s % 1 == 0 else blocks


class FedEngine:
    def __init__(self, engine: Engine) -> None:
        self.hop: Hop | None = None
        """The latest."""
        self.engine = engine

    def feed(self, batch: Batch) -> bool:
        """Returns whether a hop ran."""
        hopped = False
        for event in batch:
            for output in self.engine.feed(event):
                if type(output) is Hop:
                    hopped, self.hop = True, output
        return hopped


@dataclass(slots=True)
class Timing:
    hops_ms: list[float] = field(default_factory=list)
    """All that was done from one window's end to the next, that one included."""
    ends_ms: list[float] = field(default_factory=list)
    """The part of it that an estimate has to wait for."""


def time_hops(
    feeds: Mapping[str, Callable[[Batch], bool]],
    paced: Iterable[Batch],
    period_s: float = BATCH_S,
    after_hop: Callable[[], None] = lambda: None,
    clock_s: Callable[[], float] = time.perf_counter,
) -> dict[str, Timing]:
    """The feeds take turns within each period. They must have just run a hop."""
    timings = {name: Timing() for name in feeds}
    spent_ms = dict.fromkeys(feeds, 0.0)
    for batch in list(paced):  # Made beforehand, as simulating would warm the caches.
        hopped = False
        for name, feed in feeds.items():
            time.sleep(period_s / len(feeds))
            began_s = clock_s()
            hopped = feed(batch)
            took_ms = (clock_s() - began_s) * 1000
            spent_ms[name] += took_ms
            if hopped:
                timings[name].hops_ms.append(spent_ms[name])
                timings[name].ends_ms.append(took_ms)
                spent_ms[name] = 0.0
        if hopped:
            after_hop()
    return timings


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
