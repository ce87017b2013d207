"""How far LabRecorder puts our outlets from where they belong: python -m bench.lsl [SECONDS]

A stream with exact stamps stands for an eye tracker. Every sample's value gives away when it was
really taken, and so which of that stream's samples it belongs beside.
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pyxdf

from edge.sessions.reader import Session
from firmware_bridge.emulation.device import EmulatedDevice
from firmware_bridge.stream import Block
from tests import loopback
from tests.lab import Lab
from tests.lsl.kit import recording, sending
from tests.sources.kit import MV_PER_COUNT, UV_PER_COUNT, ramp_rig


def own_times(times_s):
    return times_s[:, None]


def record(lab, seconds, signals, **settings):
    """The streams by the end of their names, and how true times map to the file's."""
    lab.record()
    lab.enter(sending("Gaze", "Gaze", 120.0, 1, own_times))
    daemon, client = lab.daemon(lsl__outlets=True, **settings), lab.listener()
    client.wait_online()
    names = [f"affectd-test-{name}" for name in (*signals, "markers")]
    with recording(path := lab.folder / "all.xdf", "Gaze", *names):
        for n in range(2 * seconds):
            stamp = {"time": time.time()} if n % 2 else {}
            client.ask("mark", label=f"{n % 2}/{time.monotonic()}", **stamp)
            time.sleep(0.5)
    daemon.stop()
    streams = {its["info"]["name"][0].split("-")[-1]: its for its in pyxdf.load_xdf(path)[0]}
    gaze = streams["Gaze"]
    return streams, np.poly1d(np.polyfit(gaze["time_series"][:, 0], gaze["time_stamps"], 1))


def show(name, errors_s):
    median, p99, most = 1000 * np.quantile(np.abs(errors_s), [0.5, 0.99, 1])
    print(f"{name:25} n {len(errors_s):6}  p50 {median:.2f}  p99 {p99:.2f}  max {most:.2f} ms")


def from_lsl(lab, seconds):
    lab.enter(sending("Amp", "EEG", 500.0, 1, own_times))
    streams, in_file = record(lab, seconds, ["eeg"], lsl__eeg="Amp")
    eeg, markers = streams["eeg"], streams["markers"]
    show("EEG from LSL", eeg["time_stamps"] - in_file(eeg["time_series"][:, 0]))
    has_time, sent_s = np.array([its.split("/")[1:] for (its,) in markers["time_series"]], float).T
    errors_s = markers["time_stamps"] - in_file(sent_s)
    show("marks with a time", errors_s[has_time == 1])
    show("marks stamped on arrival", errors_s[has_time == 0])


def from_emulators(lab, seconds):
    first_s, start = {}, EmulatedDevice._start_stream

    def noting(device, *arguments):
        start(device, *arguments)
        first_s[device.name] = device.next_packet_s

    lab.enter(mock.patch.object(EmulatedDevice, "_start_stream", noting))
    links = lab.enter(ramp_rig(lab.folder, daisy=False)).links
    ports = {"eeg__board": "cyton", "eeg__port": links["cyton"], "shimmer__port": links["shimmer3"]}
    streams, in_file = record(lab, seconds, ["eeg", "ppg"], **ports)
    blocks = [its for its in Session(lab.sessions()[0]).events() if isinstance(its, Block)]
    for signal, device, step in (("eeg", "cyton", UV_PER_COUNT), ("ppg", "shimmer3", MV_PER_COUNT)):
        first = next(block for block in blocks if block.stream.signal == signal)
        counts = np.rint((streams[signal]["time_series"][:, 0] - first.values[0, 0]) / step)
        true_s = first_s[device] + np.unwrap(counts % 4096, period=4096) / first.stream.rate_hz
        show(f"emulated {device}", streams[signal]["time_stamps"] - in_file(true_s))


def main():
    loopback.confine()
    for trial in (from_lsl, from_emulators):
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            lab = Lab(Path(folder), stack)
            stack.enter_context(
                mock.patch.dict("os.environ", STATE_DIRECTORY=folder, RUNTIME_DIRECTORY=folder)
            )
            trial(lab, int(sys.argv[1]) if sys.argv[1:] else 60)


if __name__ == "__main__":
    main()
