"""Growth of memory over a simulated day: python -m bench.virtual_soak [HOURS].

The daemon reads emulated bytes, answers turns and records, through a spell of faults every ten
minutes. Participants change in the first half only, because a new session would hide whatever
the last one had piled up. Set TMPDIR to a memory disk with 2 GB free, or syncing sets the pace.
"""

import contextlib
import math
import operator
import sys
import tempfile
import uuid
from collections import Counter
from pathlib import Path

from bench import fault_plan, memory, virtual_devices, workload
from bench.virtual_daemon import SteppedDaemon
from edge.config.settings import Config
from edge.daemon.requests import REMEMBERED_IDS
from firmware_bridge.emulation.faults import CYTON, SHIMMER, Fault

TARGET_MB = 1.0
_PERIODS = 24
"""The first is the warm-up, and memory is read at the end of each."""
_SESSION_PERIODS = 2
_OPENING_S, _QUIET_S = 45, 600
_TURN = (
    ("turn_start", {}),
    ("turn_end", {"text": "It has been a long day."}),
    ("speech_start", {}),
    ("speech_end", {}),
)
_REQUEST_EVERY_S = 5.0
_WARM_UP_EVERY_S = 3600 / REMEMBERED_IDS / 2
"""Quick enough to fill the gate's memory of ids, which is bounded, within the warm-up."""


def _requests(period_s):
    """(When, verb, fields), endlessly."""
    at_s, sessions = 0.0, 0
    while True:
        for verb, fields in _TURN:
            at_s += _WARM_UP_EVERY_S if at_s < period_s else _REQUEST_EVERY_S
            yield at_s, verb, fields
        due = min(at_s / period_s, _PERIODS / 2) // _SESSION_PERIODS
        if sessions < due:
            sessions += 1
            yield at_s, "session_start", {"pseudonym": f"p{sessions}"}
            yield at_s, "baseline", {}


def _faults(seconds, seed):
    starts_s = range(_OPENING_S, math.ceil(seconds), _QUIET_S)
    return [
        Fault(its.target, its.kind, its.value, from_s + its.start_s, its.duration_s)
        for from_s, spell in zip(starts_s, fault_plan.spells((CYTON, SHIMMER), seed), strict=False)
        for its in spell
    ]


def run(seconds, folder, seed=1, end_period=lambda: None):
    """Counts of what happened."""
    faults, period_s = _faults(seconds, seed), seconds / _PERIODS
    counts = Counter(faults=len(faults))
    script = _requests(period_s)
    at_s, verb, fields = next(script)
    with (
        SteppedDaemon(Config(recording={"dir": folder})) as daemon,
        contextlib.closing(virtual_devices.batches(faults, seconds, seed)) as batches,
    ):
        for now_s, events in batches:
            asked = []
            while at_s <= now_s:
                asked.append((verb, {"id": str(uuid.uuid4()), **fields}))
                counts[verb] += 1
                at_s, verb, fields = next(script)
            for _, topic, message in daemon.step(now_s, events, asked):
                counts[topic] += 1
                counts["known"] += topic == "affect" and message["arousal"]["known"]
                counts["refused"] += message.get("ok") is False
            # A second early, so that the last period ends before the devices are closed.
            if now_s >= (counts["periods"] + 1) * period_s - 1:
                counts["periods"] += 1
                end_period()
    return counts


def main(hours=24.0):
    usages = []

    def measure():
        usages.append(memory.usage())
        resident_mb, malloc_mb, blocks = map(operator.sub, usages[-1], usages[0])
        at_h = len(usages) * hours / _PERIODS
        print(f"{at_h:5.1f} {resident_mb:+12.2f} {malloc_mb:+10.2f} {blocks:+14}", flush=True)

    print(f"{workload.machine()}\nhours  resident MB  malloc MB  Python blocks")
    with tempfile.TemporaryDirectory() as folder:
        counts = run(hours * 3600, folder, end_period=measure)
        sizes = [path.stat().st_size for path in Path(folder).iterdir()]
    growth_mb = [usage.resident_mb - usages[0].resident_mb for usage in usages]
    print(
        f"{hours:g} simulated hours, {counts['faults']} faults; "
        f"{counts['affect']} estimates, {counts['known']} known; {counts['turn_end']} turns, "
        f"{counts['response']} responses, {counts['refused']} refusals; "
        f"{len(sizes)} session files of {sum(sizes) / 1e6:.0f} MB in all\n"
        f"{usages[0].resident_mb:.1f} MB resident after the warm-up grew by {growth_mb[-1]:.2f} MB "
        f"at the end, and {max(growth_mb):.2f} MB at the most (target under {TARGET_MB:g})"
    )
    did_the_work = counts["known"] and counts["response"] == counts["turn_end"]
    return max(growth_mb) >= TARGET_MB or not did_the_work


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
