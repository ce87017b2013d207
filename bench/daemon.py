"""The whole daemon on emulated devices and Mosquitto: python -m bench.daemon [SECONDS].

It runs the six full-grown forests and records. Latency is from a window's end, on the samples'
time line, to the arrival of its `affect` at a subscriber in another process.
"""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from bench import workload
from edge.affect.folder import write_folder
from edge.recordings.session import Session
from firmware_bridge.samples import Block
from tests import live


def measure(folder, hop_s, seconds):
    port = live.free_port()
    settings = {
        "device_id": "test",
        "mqtt__host": "127.0.0.1",
        "mqtt__port": port,
        "eeg__port": folder / "cyton",
        "shimmer__port": folder / "shimmer3",
        "model__path": folder / "bundle",
        "baseline__seconds": 20,
        "window__hop_s": hop_s,
        "recording__dir": tempfile.mkdtemp(dir=folder),
    }
    with contextlib.ExitStack() as running:
        running.enter_context(live.mosquitto(port))
        running.enter_context(live.start("emulate", "--link-dir", folder))
        live.wait_until((folder / "shimmer3").exists)
        client = running.enter_context(live.Listener(port))
        began_s = time.monotonic()
        daemon = running.enter_context(live.start("run", **settings))
        client.wait_online()
        start_up_s = client.heard[0][0] - began_s
        client.wait("affect", lambda affect: affect["end_s"] >= 25, 60)
        process, from_s = psutil.Process(daemon.popen.pid), time.monotonic()
        process.cpu_percent()
        time.sleep(seconds)
        cpu_percent, resident_mb = process.cpu_percent(), process.memory_info().rss / 1e6
        stop_s = time.monotonic()
        daemon.stop()
        stop_s = time.monotonic() - stop_s

    session = Session(next(Path(settings["recording__dir"]).glob("*.sqlite")))
    origin_s = next(event for event in session.events() if isinstance(event, Block)).start_s
    late_ms = [
        (at_s - origin_s - body["end_s"]) * 1000
        for at_s, topic, body in client.heard
        if topic == "affect" and from_s < at_s < from_s + seconds
    ]
    p50_ms, p99_ms = np.percentile(late_ms, [50, 99])
    print(
        f"hop {hop_s:g} s: {len(late_ms)} hops, to subscriber p50 {p50_ms:.1f} ms, p99 "
        f"{p99_ms:.1f} ms; {cpu_percent:.1f}% of a core, {resident_mb:.0f} MB resident; online in "
        f"{start_up_s:.1f} s, stopped in {stop_s:.1f} s"
    )


def main(seconds):
    print(f"{workload.machine()}; simulated signals")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_folder(folder / "bundle", workload.files_of(workload.six_forests()))
        os.environ["CACHE_DIRECTORY"] = str(folder / "cache")
        print("With an empty cache:")
        measure(folder, 5, 10)
        print("With a warm cache:")
        for hop_s in (5, 0.25):
            measure(folder, hop_s, seconds)


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 120)
