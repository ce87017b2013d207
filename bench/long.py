"""Long work: python -m bench.long xdf [HOURS…], or study [SESSIONS [MINUTES]].

xdf reads simulated files of 16 channels at 125 Hz to their end, the shortest also with pyxdf.
study takes the features of simulated sessions, with one worker and with every core.
Each run is a process of its own, whose CPU time and peak memory include its start.
"""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from firmware_bridge.sites import OPENBCI_ORDER
from tests.readers.files import xdf, xdf_stream

_OURS = (
    "from edge.readers.read import Path, read_recording\n"
    "for _ in read_recording(Path(sys.argv[1])).tracks[0].chunks(): pass"
)
_PYXDF = "import pyxdf; pyxdf.load_xdf(sys.argv[1], dejitter_timestamps=False)"
# The kernel's own count for a child begins at its parent's size.
_PEAK = "print(*(its.split()[1] for its in open('/proc/self/status') if 'VmHWM' in its))"
_RATE_HZ, _CHUNK_ROWS = 125, 50


def measured(*arguments, **environment):
    """Its output, and how long it took."""
    before, began_s = os.times(), time.monotonic()
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        check=True,
    )
    cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
    return result.stdout, f"{cpu_s:.1f} CPU-seconds, {time.monotonic() - began_s:.1f} s"


def write_xdf(path, hours):
    channels, times_s = [(site, "uV") for site in OPENBCI_ORDER], np.arange(_CHUNK_ROWS) / _RATE_HZ
    header, samples = xdf_stream("EEG", _RATE_HZ, times_s, channels)
    start = xdf([header])
    chunk = bytearray(xdf([header, samples])[len(start) :])
    row = np.dtype([("size", "u1"), ("time_s", "<f8"), ("values", "<f4", len(channels))])
    rows = np.frombuffer(chunk, row, offset=len(chunk) - _CHUNK_ROWS * row.itemsize)
    with path.open("wb") as file:
        file.write(start)
        for n in range(round(hours * 3600 * _RATE_HZ / _CHUNK_ROWS)):
            at_s = n * _CHUNK_ROWS / _RATE_HZ
            rows["time_s"] = at_s + times_s
            file.write(chunk)
            if n % 12 == 0:  # LabRecorder measures the clock's offset every five seconds.
                file.write(struct.pack("<BBHIdd", 1, 22, 4, 1, at_s, 1e-6 * at_s))


def read_xdf(folder, *lengths_h):
    lengths_h = lengths_h or (1, 10)
    for hours in lengths_h:
        write_xdf(path := folder / "long.xdf", hours)
        for name, code in [("affectd", _OURS), *[("pyxdf", _PYXDF)] * (hours == min(lengths_h))]:
            peak_kib, took = measured("-c", f"import sys\n{code}\n{_PEAK}", path)
            size = f"{hours:g} h, {path.stat().st_size / 1e6:.0f} MB"
            print(f"{size}, {name}: {int(peak_kib) * 1024 / 1e6:.0f} MB, {took}", flush=True)


def study(folder, sessions=30, minutes=60):
    from tests.export.sessions import participant, played, write_session

    paths = [folder / f"P{n}.sqlite" for n in range(int(sessions))]
    write_session(paths[0], played(participant(60 * minutes)[0]))
    for path in paths[1:]:
        shutil.copy(paths[0], path)
    for cores in sorted({1, os.cpu_count()}):
        command = ("-m", "edge", "features", "--each", *paths)
        table, took = measured(*command, LOKY_MAX_CPU_COUNT=str(cores))
        print(f"{len(table.splitlines()) - 1} windows on {cores} core(s): {took}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"xdf": read_xdf, "study": study}[sys.argv[1]](Path(scratch), *map(float, sys.argv[2:]))
