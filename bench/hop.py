"""The time of one hop beside the paper's stack: python -m bench.hop [HOPS].

Both get the same samples in the drivers' batches, in real time and half a batch apart, so each
starts with caches as cold as in live use. A hop's time is everything done since the last one:
storing 150 blocks, five health reports, features, six forests, fusion and the face.
"""

import itertools
import statistics
import sys
import time

from bench import workload
from bench.peers import PaperStack
from edge.engine import Hop
from edge.events import Tick
from edge.recordings.playback import Cursor
from firmware_bridge.reader import BATCH_S

TARGET = 20


class Ours:
    def __init__(self, engine):
        self.opinions = {}
        self._engine = engine

    def feed(self, events):
        hopped = False
        for event in events:
            for output in self._engine.feed(event):
                if isinstance(output, Hop):
                    hopped, self.opinions = True, output.estimate.opinions
        return hopped


def batches(tracks):
    cursors = [Cursor(track, 0.0) for track in tracks]
    for n in itertools.count(1):
        now_s = round(n * BATCH_S, 6)
        blocks = [block for cursor in cursors for block in cursor.take(now_s)]
        yield [*blocks, Tick(now_s)] if now_s % 1 == 0 else blocks


def main(hops):
    window = workload.CONFIG.window
    forests = workload.six_forests()
    ours = Ours(workload.engine_with(forests))
    stacks = {"affectd": ours, "paper": PaperStack(forests, window.length_s, window.hop_s, BATCH_S)}
    per_hop = round(window.hop_s / BATCH_S)
    feed = list(itertools.islice(batches(workload.participant()), (hops + 6) * per_hop))
    for batch, stack in itertools.product(feed[: 6 * per_hop], stacks.values()):
        stack.feed(batch)  # The first window, the baseline and any compiling are not timed.

    times_ms = {name: [0.0] for name in stacks}
    last_ms = {name: [] for name in stacks}
    for batch, (name, stack) in itertools.product(feed[6 * per_hop :], stacks.items()):
        time.sleep(BATCH_S / len(stacks))
        began_s = time.perf_counter()
        hopped = stack.feed(batch)
        took_ms = (time.perf_counter() - began_s) * 1000
        times_ms[name][-1] += took_ms
        if hopped:
            times_ms[name].append(0.0)
            last_ms[name].append(took_ms)
            if stack is ours and sum(map(len, ours.opinions.values())) != len(forests):
                sys.exit("A signal was refused, so this hop did less than the whole work.")

    print(f"{workload.machine()}; {hops} hops of {window.hop_s:g} s, simulated signals")
    medians = {name: statistics.median(times[:-1]) for name, times in times_ms.items()}
    for name, median_ms in medians.items():
        print(
            f"{name:8} median {median_ms:6.2f} ms, slowest {max(times_ms[name]):6.2f} ms; "
            f"at the window's end {statistics.median(last_ms[name]):6.2f} ms"
        )
    ratio = medians["paper"] / medians["affectd"]
    print(f"affectd is {ratio:.1f} times faster (target {TARGET})")
    return ratio < TARGET


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 24))
