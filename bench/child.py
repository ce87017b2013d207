"""What Python costs in a process of its own, with its start and its workers."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

_LOOK_EVERY_S = 0.1


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    """The sum of each process's own peak, which counts shared libraries more than once."""

    @property
    def cores(self):
        return self.cpu_s / self.wall_s


def cost_of(*arguments):
    """And the lines that it printed."""
    peaks_kib, before, began_s = {}, os.times(), time.monotonic()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        child = psutil.Popen([sys.executable, *map(str, arguments)], stdout=out, stderr=errors)
        while child.poll() is None:
            with contextlib.suppress(psutil.Error, OSError):
                for process in (child, *child.children(recursive=True)):
                    peaks_kib[process.pid] = _peak_kib(process.pid) or peaks_kib.get(process.pid, 0)
            with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                child.wait(_LOOK_EVERY_S)
        wall_s, cpu_s = time.monotonic() - began_s, sum(os.times()[2:4]) - sum(before[2:4])
        out.seek(0)
        errors.seek(0)
        if child.returncode:
            raise RuntimeError(errors.read())
        return Cost(wall_s, cpu_s, sum(peaks_kib.values()) * 1024 / 1e6), out.readlines()


def _peak_kib(pid):
    """The kernel's count in rusage would begin at the parent's size."""
    with Path(f"/proc/{pid}/status").open() as status:
        return sum(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
