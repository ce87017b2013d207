"""Coverage-guided fuzzing of the decoders: python -m bench.fuzz [TARGET ...] [--minutes M].

Needs the `fuzz` extra. Minutes are of CPU time, so a busy machine does no less. Each target's
corpus, libFuzzer's log and any input that fails are left in build/fuzz/TARGET.
"""

import argparse
import math
import multiprocessing
import os
import re
import shutil
import sys
import time
from pathlib import Path

import atheris

# Only the product is instrumented, so the coverage that guides the search is the product's.
with atheris.instrument_imports(include=["firmware_bridge", "edge"], enable_loader_override=False):
    import firmware_bridge.cyton.protocol
    import firmware_bridge.shimmer.packets  # noqa: F401

    import edge.daemon.requests  # noqa: F401

from bench import workload
from bench.fuzz_seeds import SEEDS
from bench.fuzz_targets import CHECKS

TARGET_MINUTES = 10
_ROUND_MINUTES = 1.0
"""Atheris leaks the result of each comparison of arrays, so each round is a new process."""
_FLAGS = ("-max_len=1024", "-len_control=0", "-timeout=60", "-entropic_scale_per_exec_time=1")


def _fuzz(name, folder, minutes, seed, runs):
    os.dup2(os.open(folder / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), sys.stderr.fileno())
    check, until_s = CHECKS[name], time.process_time() + 60 * minutes

    def run_one(data):
        if time.process_time() >= until_s:
            os._exit(0)  # libFuzzer never returns, and its own limit is on wall time.
        runs.value += 1
        check(data)

    places = [f"-artifact_prefix={folder}/", str(folder / "corpus")]
    atheris.Setup([name, *_FLAGS, f"-seed={seed}", *places], run_one)
    atheris.Fuzz()


def run(name, minutes):
    """Returns whether every input passed."""
    folder = Path("build/fuzz") / name
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "corpus").mkdir(parents=True)
    for n, seed in enumerate(SEEDS[name]()):
        (folder / "corpus" / f"seed-{n}").write_bytes(seed)
    context = multiprocessing.get_context("fork")
    runs, rounds = context.RawValue("q"), math.ceil(minutes / _ROUND_MINUTES)
    for n in range(rounds):
        child = context.Process(target=_fuzz, args=(name, folder, minutes / rounds, n + 1, runs))
        child.start()
        child.join()
        if child.exitcode:
            print(f"{name:16} FAILED after {runs.value:,} inputs; see {folder}", flush=True)
            return False
    edges = re.findall(r"cov: (\d+)", (folder / "log").read_text(errors="replace")) or ["?"]
    print(
        f"{name:16} no failure in {minutes:g} CPU minutes (target {TARGET_MINUTES}): "
        f"{runs.value:,} inputs, {edges[0]} edges from the seeds and {edges[-1]} at the end",
        flush=True,
    )
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(CHECKS))
    parser.add_argument("--minutes", type=float, default=TARGET_MINUTES)
    args = parser.parse_args()
    if unknown := set(args.targets) - set(CHECKS):
        parser.error(f"There is no target {min(unknown)}. Use {', '.join(CHECKS)}.")
    if not args.minutes > 0:
        parser.error("--minutes must be more than 0.")
    print(workload.machine(), flush=True)
    passed = [run(name, args.minutes) for name in args.targets or CHECKS]
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
