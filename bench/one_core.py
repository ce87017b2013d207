"""Processes held to one core, or to a share of it and so much memory, as on a small computer."""

import contextlib
import os
import re
from pathlib import Path

import psutil

_ROOT = Path("/sys/fs/cgroup")
_PERIOD_US = 10_000  # Short, so that the core seems slow rather than often away.
_WEIGHT = 100  # Against other programs, so that the core is theirs when they want it.


class Unavailable(Exception):
    """Something that the benchmark needs, and how to get it."""


class OneCore(contextlib.ExitStack):
    """Enter it before its processes start, as its cgroups can be removed only after they end."""

    def __init__(self, speed=1.0, memory_mb=None):
        super().__init__()
        self._speed, self._memory_mb = speed, memory_mb
        self._core, self._groups, self._added = max(os.sched_getaffinity(0)), [], []

    def __enter__(self):
        try:
            for folder, settings in self._limits().items():
                (group := folder / f"affectd-bench-{os.getpid()}").mkdir()
                self.callback(group.rmdir)
                self._groups.append(group)
                for name, value in settings.items():
                    (group / name).write_text(str(value))
        except OSError as error:
            self.close()
            raise Unavailable(
                f"Cannot set up a cgroup ({error}). Run this as root, where {_ROOT} can be "
                "written and has the controllers cpu and memory."
            ) from None
        return self

    def add(self, process):
        """Call it at once, before the process has threads or children. Those then follow it."""
        os.sched_setaffinity(pid := process.popen.pid, {self._core})
        for group in self._groups:
            (group / "cgroup.procs").write_text(str(pid))
        self._added.append(psutil.Process(pid))

    @property
    def processes(self):
        return [each for added in self._added for each in (added, *added.children())]

    @property
    def cpu_s(self):
        return sum(map(cpu_s, self.processes))

    @property
    def peak_mb(self):
        """More than they ever held together: each at its own peak, with its shared libraries."""
        return sum(map(peak_mb, self.processes))

    def _limits(self):
        quota_us = round(self._speed * _PERIOD_US)
        most_bytes = self._memory_mb and self._memory_mb * 10**6
        if (_ROOT / "cgroup.controllers").exists():
            cpu = {"cpu.max": f"{quota_us} {_PERIOD_US}", "cpu.weight": 100 * _WEIGHT}
            return {_ROOT: cpu | {"memory.max": most_bytes or "max"}}
        cpu = {"cpu.cfs_period_us": _PERIOD_US, "cpu.cfs_quota_us": quota_us}
        return {
            _own_group("cpu"): cpu | {"cpu.shares": 1024 * _WEIGHT},
            _own_group("memory"): {"memory.limit_in_bytes": most_bytes or -1},
        }


def cpu_s(process):
    """With that of its children that have ended."""
    return sum(process.cpu_times()[:4])


def peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


def _own_group(controller):
    """Ours goes inside it, so that whatever limits this process still holds."""
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    path = next((path for _, names, path in lines if controller in names.split(",")), "")
    return _ROOT / controller / path.lstrip("/")
