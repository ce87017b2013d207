"""Whether the engine's cost grows in step with its load: python -m bench.scaling [SECONDS].

The usual load is 16 channels of EEG at 125 Hz, pulse and skin at 128 Hz, and a 5 s hop. Channels,
rates and hops are each raised up to tenfold. All engines get their batches in real time and in
turn, and the cost is this thread's CPU time.
"""

import itertools
import sys
import time

import numpy as np

from bench import workload
from bench.targets import Targets
from edge.config.settings import Config
from edge.doctor.timing import FedEngine, batches, time_hops
from edge.modalities.table import MODALITIES
from firmware_bridge.reader import BATCH_S
from firmware_bridge.stream import Stream, Track

FACTORS = (2, 5, 10)
USUAL = ("usual", 1)
_READY_S = 30


def with_channels(track, factor):
    """Copies of the head, each from a simulation of its own."""
    heads = [track, *(workload.participant(seed)[0] for seed in range(2, factor + 1))]
    stream = track.stream
    added = (f"extra{n}" for n in range((factor - 1) * len(stream.channels)))
    return Track(
        Stream("eeg", stream.rate_hz, (*stream.channels, *added), stream.rails),
        lambda: map(np.hstack, zip(*(head.chunks() for head in heads), strict=True)),
    )


def load_of(files, kind, factor):
    """An engine that has just run a hop with all its forests, and the batches to come."""
    times = {"rate": 1, "hops": 1, kind: factor}
    tracks = workload.participant(
        eeg_rate_hz=125.0 * times["rate"], shimmer_rate_hz=128.0 * times["rate"]
    )
    if kind == "channels":
        tracks = [with_channels(tracks[0], factor), *tracks[1:]]
    config = Config(baseline=workload.CONFIG.baseline, window={"hop_s": 5 / times["hops"]})
    fed, coming = FedEngine(workload.engine_with(files, config)), batches(tracks)
    for batch in itertools.islice(coming, round(_READY_S / BATCH_S)):
        fed.feed(batch)
    return fed, coming


def main(seconds=40):
    files = workload.files_of(workload.six_forests())
    cases = [USUAL, *itertools.product(("channels", "rate", "hops"), FACTORS)]
    loads = {case: load_of(files, *case) for case in cases}
    refused = set()

    def feed_of(case):
        def feed(batch_of):
            fed = loads[case][0]
            if (hopped := fed.feed(batch_of[case])) and len(fed.hop.inputs) < len(MODALITIES):
                refused.add(case)
            return hopped

        return feed

    paced = (
        {case: next(coming) for case, (_, coming) in loads.items()}
        for _ in range(round(float(seconds) / BATCH_S))
    )
    timings = time_hops({case: feed_of(case) for case in cases}, paced, clock_s=time.thread_time)
    if refused:
        sys.exit(f"A signal was refused, so these did less than the whole work: {refused}")

    def cost_ms(kind, factor):
        return np.median(timings[kind, factor].hops_ms) * (factor if kind == "hops" else 1)

    targets = Targets()
    print(f"{workload.machine()}; simulated signals; CPU time for 5 s of them")
    print(f"usual: {cost_ms(*USUAL):.2f} ms")
    for kind, factor in cases[1:]:
        label = f"{kind} × {factor}: {cost_ms(kind, factor):.2f} ms, the usual ×"
        targets.at_most(label, cost_ms(kind, factor) / cost_ms(*USUAL), factor)
    return targets.any_missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
