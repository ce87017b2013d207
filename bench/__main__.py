"""What a user waits for, each beside a peer in the same run: python -m bench [PART ...].

It prints the table of docs/figures.md, and then each figure beside its target.
"""

import sys

import numpy as np

from bench import daemon, disk, long, replayed_hop, study, voice, workload
from bench.one_core import Unavailable
from bench.targets import Targets


def _spread(times_ms):
    return "{:.0f} ms at p50, {:.0f} ms at p99".format(*np.percentile(times_ms, [50, 99]))


def _start(start):
    return f"{start.online_s:.1f} s, and {start.response_s:.1f} s to a first response"


def _daemon(targets):
    its = daemon.measure()
    yield "The first start after an install, to `online`", _start(its.first_start), ""
    yield "Later starts", _start(its.start), _start(its.peer_start)
    ours = f"{its.resident_mb:.0f} MB and {its.core_percent:.1f}% of a core"
    yield "The running daemon", ours, f"{its.peer_resident_mb:.0f} MB"
    yield "From `turn_end` to `response`", _spread(its.turns_ms), _spread(its.peer_turns_ms)
    yield "The same with a hop of 0.25 s", _spread(its.crowded_turns_ms), ""
    yield "From a window's end to a subscriber", _spread(its.hops_ms), ""
    targets.at_most("First start", its.first_start.online_s, 3, " s")
    targets.at_most("Later starts", its.start.online_s, 1.5, " s")
    targets.at_most("Resident", its.resident_mb, 300, " MB")
    targets.at_most("A turn at p99", np.percentile(its.turns_ms, 99), 40, " ms")


def _voice(targets):
    for limit, where in (("one-core", "one core"), ("pi-like", "a third of a core")):
        what = f"The whole set-up with the voice, on {where}"
        try:
            its = voice.measure(limit)
        except Unavailable as error:
            yield what, f"Not measured. {error}", ""
            targets.at_least(f"Measured on {where}", False, True)
            continue
        yield (
            what,
            f"A reply after {its.wait_p50_s:.1f} s, or {its.wait_p95_s:.1f} s at p95; "
            f"up to {its.behind_s:.1f} s behind; {its.peak_mb:.0f} MB",
            "",
        )
        targets.at_most(f"Memory on {where}", its.peak_mb, 1000, " MB")
        if limit == "one-core":
            targets.at_least("Kept up on one core", its.kept_up, True)


def _hop(targets):
    its = replayed_hop.replayed_hop()
    for source, ms in (("a BDF file", its.bdf_ms), ("a session", its.session_ms)):
        ours = f"{ms:.1f} ms, {its.papers_ms / ms:.0f} times as fast"
        yield f"A hop, replayed from {source}", ours, f"{its.papers_ms:.0f} ms"
        targets.at_least(f"A hop from {source}, times as fast", its.papers_ms / ms, 25)


def _study(targets, people=30, minutes=60):
    its = study.study_costs(people, minutes)
    features, train, times = its.features, its.train, its.neurokit_s / its.features.wall_s
    yield (
        f"`features --each` on {people} sessions of {minutes} minutes",
        f"{features.wall_s:.0f} s on {features.cores:.1f} cores, {times:.0f} times as fast",
        f"{its.neurokit_s:.0f} s on one",
    )
    yield "`train` on them", f"{train.wall_s:.0f} s on {train.cores:.1f} cores", ""
    targets.at_least("A study's features, times as fast", times, 50)


def _disk(targets):
    its = disk.session_sizes()
    yield "An hour's session on disk", f"{its.session_mb:.0f} MB", f"{its.bdf_mb:.0f} MB"
    targets.at_most("An hour's session", its.session_mb, disk.TARGET_MB, " MB")


def _xdf(targets):
    costs = [long.xdf_costs(hours) for hours in (1, 10)]
    ours, pyxdf = (
        " and ".join(f"{cost.peak_mb:.0f} MB" for cost in its)
        for its in ([its.ours for its in costs], [its.pyxdf for its in costs])
    )
    yield "Memory to read an XDF file of one hour, and of ten", ours, pyxdf
    targets.at_most("Ten hours of XDF over one", costs[1].ours.peak_mb / costs[0].ours.peak_mb, 1.1)


PARTS = {its.__name__[1:]: its for its in (_daemon, _voice, _hop, _study, _disk, _xdf)}


def main(*names):
    if unknown := set(names) - PARTS.keys():
        return f"There is no part {', '.join(unknown)}. Choose from {', '.join(PARTS)}."
    verdicts = []
    targets = Targets(verdicts.append)
    print(f"{workload.machine()}; simulated people, emulated devices\n")
    print("| What | affectd | Its peer |\n| --- | --- | --- |", flush=True)
    for name in names or PARTS:
        for row in PARTS[name](targets):
            print("|", " | ".join(row), "|", flush=True)
    print("", *verdicts, sep="\n")
    return targets.any_missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
