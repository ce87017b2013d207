"""The time of one hop beside its peers: python -m bench.hop [HOPS] [PLOT.svg].

All get the same samples in the drivers' batches, in real time and in turn, so each starts with
caches as cold as in live use. A hop's time is everything done since the last one: for affectd,
storing 75 blocks, five health reports, gates, features, six forests, fusion and the face.
"""

import itertools
import os
import statistics
import sys

import numpy as np

from bench import workload
from bench.array_forests import array_score
from bench.careful_peer import CarefulStack
from bench.hop_plot import draw
from bench.peers import PaperStack
from bench.targets import Targets
from edge.doctor.timing import FedEngine, batches, time_hops
from edge.engine.opinions import opinions_of
from firmware_bridge.reader import BATCH_S

OURS, PAPER, LIMIT, CAREFUL = "affectd", "The paper's stack", "Array forests", "SciPy and ONNX"
TARGETS = {PAPER: 40, CAREFUL: 3.5}
MOST_OVER_LIMIT = 1.5
# The careful peer finds beats and responses by find_peaks, so at a window's edge it may count one
# more or less.
LEAST_AGREEING = 0.75


def stacks_with(forests):
    window, files = workload.CONFIG.window, workload.files_of(forests)
    limit = workload.engine_with(files)
    for forest in forests:
        (member,) = limit.bundle.forests[forest.signal, forest.axis].members
        member.forest.score = array_score(forest.model)
    shape = (forests, window.length_s, window.hop_s, BATCH_S)
    # Ours goes first, so that no other has just warmed a window's code for it.
    return {
        OURS: FedEngine(workload.engine_with(files)),
        PAPER: PaperStack(*shape),
        LIMIT: FedEngine(limit),
        CAREFUL: CarefulStack(*shape),
    }


def opinion(fed, signal, axis):
    return opinions_of(fed.engine.bundle, fed.hop).p_high(signal, axis)


def agreement(stacks):
    """For each signal, whether the careful peer has just found our features and probabilities."""
    hop, careful = stacks[OURS].hop, stacks[CAREFUL]
    agrees = {
        signal: np.allclose(values, hop.readings[signal].features[: len(values)], rtol=1e-6)
        for signal, values in careful.features.items()
    }
    for (signal, axis), p_high in careful.opinions.items():
        ours = opinion(stacks[OURS], signal, axis)
        if ours is None:
            sys.exit("A signal was refused, so this hop did less than the whole work.")
        if abs(ours - opinion(stacks[LIMIT], signal, axis)) > 1e-9:
            sys.exit("The arrays do not give the generated code's answers.")
        agrees[signal] &= abs(ours - p_high) < 1e-5
    return list(agrees.values())


def main(hops=24, plot=None):
    stacks = stacks_with(workload.six_forests())
    feeds = {name: stack.feed for name, stack in stacks.items()}
    per_hop, coming = round(workload.CONFIG.window.hop_s / BATCH_S), batches(workload.participant())
    for batch, feed in itertools.product(itertools.islice(coming, 6 * per_hop), feeds.values()):
        feed(batch)  # The first window, the baseline and any compiling are not timed.
    agreeing = []
    timings = time_hops(
        feeds,
        itertools.islice(coming, int(hops) * per_hop),
        after_hop=lambda: agreeing.append(agreement(stacks)),
    )

    print(f"{workload.machine()}; load {os.getloadavg()[0]:.1f}; {hops} hops of 5 s, simulated")
    whole = {name: statistics.median(timing.hops_ms) for name, timing in timings.items()}
    ends = {name: statistics.median(timing.ends_ms) for name, timing in timings.items()}
    for name, timing in timings.items():
        print(
            f"{name:18} median {whole[name]:6.2f} ms, slowest {max(timing.hops_ms):6.2f} ms; "
            f"at the window's end {ends[name]:6.2f} ms"
        )
    print(f"{CAREFUL} agrees with affectd in {np.sum(agreeing)} of {np.size(agreeing)} windows")
    targets = Targets()
    targets.at_least("Share that agrees, by signal", np.mean(agreeing, 0).min(), LEAST_AGREEING)
    for name, least in TARGETS.items():
        label = f"{name} over affectd: at the window's end {ends[name] / ends[OURS]:.2f}, whole hop"
        targets.at_least(label, whole[name] / whole[OURS], least)
    label = f"affectd over {LIMIT}: at the window's end {ends[OURS] / ends[LIMIT]:.2f}, whole hop"
    targets.at_most(label, whole[OURS] / whole[LIMIT], MOST_OVER_LIMIT)
    if plot:
        draw(whole, ends, workload.machine(), plot)
    return targets.any_missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
