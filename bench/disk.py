"""A session's size on disk: python -m bench.disk DATA [MINUTES].

Real recordings are played, again and again, through the emulated Cyton+Daisy and Shimmer3 into the
daemon, which records them. Streams of floats, as from other software, are made by filtering the EEG
that came out. Every sample is then read back and compared.
"""

import hashlib
import itertools
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench import virtual_devices, workload
from bench.virtual_daemon import SteppedDaemon
from edge.config.settings import Config
from edge.readers.read import read_together
from edge.sessions import packing
from edge.sessions.reader import Session
from firmware_bridge.sites import OPENBCI_ORDER
from firmware_bridge.stream import Block, Track

TARGET_MB = 25.0
_PULSE = "devices/consensys_gsr_ppg_clean30s.csv"
_EEG = {
    "cleaned EEG": "eegmat/P00.edf",
    "a raw Daisy": "devices/brainflow_daisy16.csv",
    "a raw Cyton with hum, as 16 channels": "devices/gui_v6_cyton8.txt",
}


def endless(track):
    values = np.concatenate(list(track.chunks()))
    values, stream = values[~np.isnan(values[:, 0])], track.stream
    if stream.signal == "eeg":  # Sample for sample, so that no resampling smooths it.
        later = np.roll(values, len(values) // 2, axis=0)  # Equal channels would pack too well.
        values = np.hstack([values, later])[:, : len(OPENBCI_ORDER)]
        stream = replace(stream, channels=OPENBCI_ORDER, rate_hz=125.0)
    return Track(stream, lambda: itertools.cycle([values, values[::-1].copy()]))


def filtered(event, kind):
    """Off the converter's steps, and with every bit of the float in use."""
    if not isinstance(event, Block) or event.stream.signal != "eeg":
        return event
    values = event.values - 0.99 * event.values.mean(axis=0)
    return replace(event, values=values.astype(kind).astype(np.float64))


def blocks_of(events):
    return [event for event in events if isinstance(event, Block)]


def digest(blocks):
    return hashlib.sha256(b"".join(block.values.tobytes() for block in blocks)).digest()


class Sizes(NamedTuple):
    """In MB an hour."""

    session_mb: float
    """With all its messages."""
    raw_mb: float
    """The samples alone, as the float64 that the drivers give."""
    bdf_mb: float
    """The samples alone, at BDF's three bytes each."""


def sizes_of(batches):
    """By its growth after the first tenth, which holds the bundle and the bank."""
    with tempfile.TemporaryDirectory() as folder:
        with SteppedDaemon(Config(recording={"dir": folder})) as daemon:
            for n, (now_s, events) in enumerate(batches):
                daemon.step(now_s, events)
                if n == len(batches) // 10:
                    (path,) = Path(folder).glob("*.sqlite")
                    early_s, early_bytes = now_s, path.stat().st_size
        sent = blocks_of(event for _, events in batches for event in events)
        assert digest(blocks_of(Session(path).events())) == digest(sent)
        session_mb = (path.stat().st_size - early_bytes) / 1e6 * 3600 / (now_s - early_s)
    millions = sum(block.values.size for block in sent) / 1e6 * 3600 / (now_s - sent[0].start_s)
    return Sizes(session_mb, 8 * millions, 3 * millions)


def session_sizes(minutes=3):
    """Of a simulated participant, through the emulated devices."""
    return sizes_of([*virtual_devices.batches([], 60 * minutes, 0)])


def main(data, minutes=5.0):
    print(workload.machine())
    sizes_mb = []
    for name, path in _EEG.items():
        tracks = [*map(endless, read_together([data / path, data / _PULSE])[0])]
        batches = list(virtual_devices.batches([], 60 * minutes, 0, tracks))
        sizes_mb.append(sizes_of(batches).session_mb)
        print(f"{name}: {sizes_mb[-1]:.1f} MB an hour (target {TARGET_MB:g})", flush=True)
    for kind in ("float32", "float64"):
        floats = [(now_s, [filtered(e, kind) for e in events]) for now_s, events in batches]
        print(f"The last, filtered, as {kind}: {sizes_of(floats).session_mb:.1f} MB an hour")
    blocks, began_s = blocks_of(e for _, events in batches for e in events), time.process_time()
    for block in blocks:
        packing.pack(block.values)
    print(f"Packing takes {(time.process_time() - began_s) / (60 * minutes):.2%} of a core.")
    return max(sizes_mb) > TARGET_MB


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *map(float, sys.argv[2:])))
