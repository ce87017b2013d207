"""Growth of memory over a simulated day: python -m bench.soak [HOURS].

The daemon reads emulated bytes, answers turns and records, through a spell of faults every ten
minutes. Participants change in the first half only, because a new session would hide whatever
the last one had piled up. Set TMPDIR to a memory disk with 2 GB free, or syncing sets the pace.
"""

import contextlib
import math
import sys
import tempfile
import uuid
from collections import Counter
from pathlib import Path

import psutil

from bench import fault_plan, virtual_devices, workload
from bench.virtual_daemon import SteppedDaemon
from edge.config import Config
from edge.daemon.gate import REMEMBERED_IDS

TARGET_MB = 1.0
_PERIODS = 24
"""The first is the warm-up, and memory is read at the end of each."""
_SESSION_PERIODS = 2
_QUIET_S = 600.0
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
    plan = fault_plan.spells(math.ceil(seconds / _QUIET_S) * 8, seed, _QUIET_S)
    return [fault for fault in fault_plan.faults_of(plan) if fault.start_s < seconds]


def run(seconds, folder, seed=1):
    """Counts of what happened, and resident megabytes at the end of each period."""
    faults, period_s = _faults(seconds, seed), seconds / _PERIODS
    counts, resident_mb, process = Counter(faults=len(faults)), [], psutil.Process()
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
            if len(resident_mb) < _PERIODS and now_s >= (len(resident_mb) + 1) * period_s - 1:
                resident_mb.append(process.memory_info().rss / 1e6)
    return counts, resident_mb


def main(hours=24.0):
    with tempfile.TemporaryDirectory() as folder:
        counts, resident_mb = run(hours * 3600, folder)
        sizes = [path.stat().st_size for path in Path(folder).iterdir()]
    growth_mb = [mb - resident_mb[0] for mb in resident_mb[1:]]
    print(
        f"{workload.machine()}; {hours:g} simulated hours, {counts['faults']} faults\n"
        f"{counts['affect']} estimates, {counts['known']} known; {counts['turn_end']} turns, "
        f"{counts['response']} responses, {counts['refused']} refusals; "
        f"{len(sizes)} session files of {sum(sizes) / 1e6:.0f} MB in all\n"
        f"resident after {hours / _PERIODS:g} h of warm-up {resident_mb[0]:.1f} MB, and after each "
        f"further {hours / _PERIODS:g} h: {' '.join(f'{mb:+.2f}' for mb in growth_mb)}\n"
        f"growth {growth_mb[-1]:.2f} MB at the end, {max(growth_mb):.2f} MB at the most "
        f"(target under {TARGET_MB:g})"
    )
    did_the_work = counts["known"] and counts["response"] == counts["turn_end"]
    return max(growth_mb) >= TARGET_MB or not did_the_work


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
