"""Whether memory, threads and open files stay flat: python -m bench.soak [MINUTES [SEED]].

It is the fault run within one session, and with the daemon and the voice never ended. The first
half is the warm-up. For days of simulated time, see bench.virtual_soak.
"""

import sys

import numpy as np

from bench import faults
from bench.fault_plan import ENDINGS
from bench.targets import Targets

_MOST_MB = {"daemon": 2.0, "voice": 20.0}
"""The voice's networks keep buffers as large as the longest sentence so far has needed."""
_LEAST_SPELLS = 4


def growth(usages):
    """From the spells just before the middle to the last. A leak lifts even the least of each."""
    quarter, half = len(usages) // 4, len(usages) // 2
    return np.min(usages[-quarter:], axis=0) - np.min(usages[half - quarter : half], axis=0)


def main(minutes=30.0, seed=1):
    spared = [(program, kind) for program in _MOST_MB for kind in ENDINGS]
    outcomes, targets = faults.run_both(int(seed), seconds=60 * minutes, spared=spared), Targets()
    for setup, outcome in outcomes.items():
        for program, usages in outcome.usages.items():
            if len(usages) < _LEAST_SPELLS:
                return "The run was too short to show growth. Give it five minutes or more."
            print(
                f"{setup}, {program}, after each spell:", *(f"{mb:.1f}" for mb, *_ in usages), "MB"
            )
            limits = {"MB": _MOST_MB[program], "threads": 0, "open files": 0}
            for (unit, most), last, grown in zip(
                limits.items(), usages[-1], growth(usages), strict=True
            ):
                targets.at_most(f"  {last:.0f} {unit} at the end; growth", grown, most)
    return targets.any_missed or any(its.problems for its in outcomes.values())


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
