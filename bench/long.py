"""The memory that long XDF files take, beside pyxdf: python -m bench.long."""

import struct
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.child import Cost, cost_of
from firmware_bridge.sites import OPENBCI_ORDER
from tests.readers.files import xdf, xdf_stream

_OURS = (
    "import sys; from edge.readers.read import Path, read_recording\n"
    "for _ in read_recording(Path(sys.argv[1])).tracks[0].chunks(): pass"
)
_PYXDF = "import sys, pyxdf; pyxdf.load_xdf(sys.argv[1], dejitter_timestamps=False)"
_RATE_HZ, _CHUNK_ROWS = 125, 50


class XdfCosts(NamedTuple):
    file_mb: float
    ours: Cost
    pyxdf: Cost


def xdf_costs(hours):
    """Of reading a simulated file of 16 channels at 125 Hz to its end."""
    with tempfile.TemporaryDirectory() as folder:
        write_xdf(path := Path(folder, "long.xdf"), hours)
        ours, pyxdf = (cost_of("-c", code, path)[0] for code in (_OURS, _PYXDF))
        return XdfCosts(path.stat().st_size / 1e6, ours, pyxdf)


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


if __name__ == "__main__":
    for length_h in (1, 10):
        print(f"{length_h} h: {xdf_costs(length_h)}", flush=True)
