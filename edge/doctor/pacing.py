"""Timing hops as they happen live: in the drivers' batches, each after a sleep.

After a sleep the caches are cold. A tight loop would make a hop look several times cheaper.
"""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from edge.engine.core import Engine
from edge.engine.events import Event, Tick
from edge.engine.sensing import Hop
from edge.readers.playback import Cursor
from firmware_bridge.reader import BATCH_S
from firmware_bridge.tracks import Track

Batch = Sequence[Event]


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
