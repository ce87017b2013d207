"""The whole daemon on emulated devices and Mosquitto: python -m bench.daemon [SECONDS].

It runs the six full-grown forests and the default word reader, and records. A hop's latency is
from its window's end, on the samples' time line, to its `affect` at a subscriber in another
process. A turn's is from sending `turn_end` to hearing its `response` there.
"""

import contextlib
import gc
import itertools
import json
import os
import socket
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from bench import workload
from bench.targets import Targets
from edge.affect.folder import write_folder
from edge.modalities.table import MODALITIES
from edge.sessions.reader import Session
from firmware_bridge.stream import Block
from tests import live

TURNS = 400
STEP_S = 0.107  # Out of step with the hops, so that some turns meet one.
# Model-written.
OPENERS = ("", "Well, ", "To be honest, ", "I was thinking about it on the way here, and ")
UTTERANCES = (
    "my sister finally had her baby and I could not be happier.",
    "I am worried that I will fail the exam on Friday.",
    "the landlord kept my deposit without any reason, which makes me furious.",
    "we went to the market, bought some bread and walked home.",
    "I have felt so lonely since my dog died last month.",
    "could you say that again?",
    "I was not really scared, just a bit surprised that nobody had told me.",
    "the holiday was calm and lovely, although the flight back was awful.",
    "I do not know.",
    "my manager praised the report in front of everyone, and I was proud of it, but I have slept "
    "badly for weeks because of the deadlines, and I keep thinking that I should look for another "
    "job before it gets any worse.",
)


def _send_at_once(client):
    def on_open(_client, _userdata, sock):
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    client.on_socket_open = on_open


class Run(contextlib.ExitStack):
    """A daemon with its devices, broker and subscriber, from when all six forests run."""

    def __init__(self, folder, hop_s):
        super().__init__()
        self._folder, self._hop_s = folder, hop_s
        self._sessions = Path(tempfile.mkdtemp(dir=folder))

    def start(self):
        folder, port = self._folder, live.free_port()
        self.enter_context(live.mosquitto(port))
        self.enter_context(live.start("emulate", "--link-dir", folder))
        live.wait_until((folder / "shimmer3").exists)
        self._client = self.enter_context(live.Listener(port, prepare=_send_at_once))
        began_s = time.monotonic()
        daemon = live.start(
            "run",
            device_id="test",
            mqtt__host="127.0.0.1",
            mqtt__port=port,
            eeg__port=folder / "cyton",
            shimmer__port=folder / "shimmer3",
            model__path=folder / "bundle",
            baseline__seconds=20,
            window__hop_s=self._hop_s,
            recording__dir=self._sessions,
        )
        self.process = psutil.Process(self.enter_context(daemon).popen.pid)
        self._client.wait_online()
        self.online_s = self._client.heard[0][0] - began_s

    def settle(self):
        self._client.wait("affect", _is_whole, 60)
        events = Session(next(self._sessions.glob("*.sqlite"))).events()
        self._origin_s = next(event for event in events if isinstance(event, Block)).start_s

    @property
    def resident_mb(self):
        return self.process.memory_info().rss / 1e6

    def watch(self, seconds):
        """The share of a core in percent, and each hop's latency in ms."""
        from_s = time.monotonic()
        self.process.cpu_percent()
        self._begin_control()
        while time.monotonic() < from_s + seconds:
            self._sleep()
        core_percent = self.process.cpu_percent()
        time.sleep(1.5)  # By then a hop has come or has been dropped as stale.
        hops = [
            (at_s, body)
            for at_s, topic, body in list(self._client.heard)
            if topic == "affect" and 0 <= self._origin_s + body["end_s"] - from_s < seconds
        ]
        if len(hops) < seconds // self._hop_s:
            sys.exit(f"Only {len(hops)} hops arrived in {seconds:g} s.")
        if np.mean([_is_whole(body) for _, body in hops]) < 0.9:
            sys.exit("Signals were refused, so the hops did less than the whole work.")
        return core_percent, [(at_s - self._origin_s - b["end_s"]) * 1000 for at_s, b in hops]

    def talk(self):
        """Each turn's latency in ms."""
        texts = [opener + words for opener in OPENERS for words in UTTERANCES]
        sent_s = []
        self._begin_control()
        for n, text in zip(range(TURNS), itertools.cycle(texts)):
            payload = json.dumps({"id": n, "text": text})
            sent_s.append(time.monotonic())
            self._client.send("turn_end", payload)
            self._sleep()
        self._client.wait("reply/turn_end", lambda reply: reply["id"] == TURNS - 1)
        responses = [(at_s, b) for at_s, topic, b in self._client.heard if topic == "response"]
        if any(body["why"]["fallback"] for _, body in responses):
            sys.exit("A turn was answered without its words being read.")
        return [(at_s - s) * 1000 for s, (at_s, _) in zip(sent_s, responses, strict=True)]

    def judge(self, targets, name, times_ms, most_ms):
        """With what the machine did to a process that only slept, which no daemon can beat."""
        p50_ms, p99_ms, slowest_ms = np.percentile(times_ms, [50, 99, 100])
        spread = f"{len(times_ms)} timed, p50 {p50_ms:.1f}, slowest {slowest_ms:.1f}, p99"
        targets.at_most(f"  {name}: {spread}", p99_ms, most_ms, " ms")
        shares = psutil.cpu_times_percent()
        print(
            f"    meanwhile {shares.idle:.0f}% idle, {shares.steal:.1f}% taken by a hypervisor; "
            f"a bare sleep overran by {np.percentile(self._overruns_ms, 99):.1f} ms at p99"
        )

    def _begin_control(self):
        psutil.cpu_times_percent()
        self._overruns_ms = []

    def _sleep(self):
        due_s = time.monotonic() + STEP_S
        time.sleep(STEP_S)
        self._overruns_ms.append((time.monotonic() - due_s) * 1000)


def _is_whole(affect):
    return all(affect["modalities"][signal]["valence"] is not None for signal in MODALITIES)


def main(seconds=150):
    seconds, targets = float(seconds), Targets()
    print(f"{workload.machine()}; load {os.getloadavg()[0]:.1f}; simulated signals")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_folder(folder / "bundle", workload.files_of(workload.six_forests()))
        os.environ["CACHE_DIRECTORY"] = str(folder / "cache")
        gc.disable()  # A collection here would pass for the daemon's latency.
        with Run(folder, 5) as run:
            run.start()
            print(f"An empty cache: online in {run.online_s:.1f} s, {run.resident_mb:.0f} MB")

        print("A 5 s hop")
        with Run(folder, 5) as run:
            run.start()
            run.settle()
            core_percent, late_ms = run.watch(max(10, seconds / 2.5))
            targets.at_most("  Start to online", run.online_s, 2, " s")
            targets.at_most("  Of one core", core_percent, 2.5, "%")
            run.judge(targets, "Hops", late_ms, 10)
            targets.at_most("  Resident", run.resident_mb, 230, " MB")

        print("A 0.25 s hop")
        with Run(folder, 0.25) as run:
            run.start()
            run.settle()
            core_percent, late_ms = run.watch(seconds)
            targets.at_most("  Start to online", run.online_s, 2, " s")
            targets.at_most("  Of one core", core_percent, 5, "%")
            run.judge(targets, "Hops", late_ms, 10)
            with live.Process([sys.executable, "-c", "while True: pass"]):
                run.judge(targets, "Hops, a core busy", run.watch(seconds)[1], 10)
            run.judge(targets, "Turns", run.talk(), 20)
            targets.at_most("  Resident", run.resident_mb, 230, " MB")
    return targets.any_missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
