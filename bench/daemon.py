"""The whole daemon on emulated devices and Mosquitto, and a plain responder in its place.

The daemon runs the six full-grown forests and the default word reader, and records. A hop's latency
is from its window's end, on the samples' time line, to its `affect` at a subscriber in another
process. A turn's is from sending `turn_end` to hearing its `response` there.
"""

import contextlib
import itertools
import json
import socket
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
import psutil

from bench import workload
from edge.affect.folder import write_folder
from edge.modalities.table import MODALITIES
from edge.modalities.words.encoder import SHIPPED
from edge.sessions.reader import Session
from firmware_bridge.stream import Block
from tests import live

STARTS = 5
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


class Start(NamedTuple):
    """Seconds from the command."""

    online_s: float
    response_s: float
    """To the answer to a turn that is sent as soon as it is online."""


class Figures(NamedTuple):
    first_start: Start
    start: Start
    peer_start: Start
    resident_mb: float
    peer_resident_mb: float
    core_percent: float
    hops_ms: list[float]
    turns_ms: list[float]
    crowded_turns_ms: list[float]
    peer_turns_ms: list[float]


class Run(contextlib.ExitStack):
    """A broker, a subscriber, and a program that answers turns."""

    def start(self, program_for):
        port = live.free_port()
        self.enter_context(live.mosquitto(port))
        self.client = self.enter_context(live.Listener(port, prepare=_send_at_once))
        began_s = time.monotonic()
        self.process = psutil.Process(self.enter_context(program_for(port)).popen.pid)
        self.client.wait_online()
        self.talk(1)
        first_s = {topic: at_s - began_s for at_s, topic, _ in reversed(self.client.heard)}
        return Start(first_s["status"], first_s["response"])

    @property
    def resident_mb(self):
        return self.process.memory_info().rss / 1e6

    def talk(self, turns):
        """Each turn's latency in ms."""
        texts = [opener + words for opener in OPENERS for words in UTTERANCES]
        sent_s = []
        for text in itertools.islice(itertools.cycle(texts), turns):
            sent_s.append(time.monotonic())
            self.client.send("turn_end", json.dumps({"text": text}))
            time.sleep(STEP_S)
        live.wait_until(lambda: len(self.client.all("response", sent_s[0])) == turns)
        responses = self.heard("response", sent_s[0])
        if any(body["why"]["fallback"] for _, body in responses if "why" in body):
            sys.exit("A turn was answered without its words being read.")
        return [(at_s - s) * 1000 for s, (at_s, _) in zip(sent_s, responses, strict=True)]

    def heard(self, topic, since_s=0.0):
        heard = list(self.client.heard)
        return [(at_s, body) for at_s, its, body in heard if its == topic and at_s >= since_s]


class DaemonRun(Run):
    def __init__(self, folder, hop_s):
        super().__init__()
        self._folder, self._hop_s = folder, hop_s
        self._state = Path(tempfile.mkdtemp(dir=folder))

    def start(self):
        self.enter_context(live.start("emulate", "--link-dir", self._state))
        live.wait_until((self._state / "shimmer3").exists)
        return super().start(self._daemon)

    def _daemon(self, port):
        env = live.environment(
            device_id="test",
            mqtt__host="127.0.0.1",
            mqtt__port=port,
            eeg__port=self._state / "cyton",
            shimmer__port=self._state / "shimmer3",
            model__path=self._folder / "bundle",
            baseline__seconds=20,
            window__hop_s=self._hop_s,
            recording__dir=self._state,
        )
        env |= {"CACHE_DIRECTORY": self._folder / "cache", "STATE_DIRECTORY": self._state}
        return live.Process([*live.AFFECTD, "run"], env)

    def settle(self):
        """Until all six forests run."""
        self.client.wait("affect", _is_whole, live.START_S)

    def watch(self, seconds):
        """The share of a core in percent, and each hop's latency in ms."""
        events = Session(next(self._state.glob("*.sqlite"))).events()
        origin_s = next(event for event in events if isinstance(event, Block)).start_s
        from_s = time.monotonic()
        core_percent = self.process.cpu_percent(seconds)
        time.sleep(1.5)  # By then a hop has come or has been dropped as stale.
        hops = [
            (at_s, body)
            for at_s, body in self.heard("affect")
            if 0 <= origin_s + body["end_s"] - from_s < seconds
        ]
        if len(hops) < seconds // self._hop_s:
            sys.exit(f"Only {len(hops)} hops arrived in {seconds:g} s.")
        if np.mean([_is_whole(body) for _, body in hops]) < 0.9:
            sys.exit("Signals were refused, so the hops did less than the whole work.")
        return core_percent, [(at_s - origin_s - body["end_s"]) * 1000 for at_s, body in hops]


def _is_whole(affect):
    return all(affect["modalities"][signal]["valence"] is not None for signal in MODALITIES)


def measure():
    """Takes about five minutes. A hop of 0.25 s gives many hops to time, and crowds the turns."""
    with tempfile.TemporaryDirectory() as name:
        folder, forests = Path(name), workload.six_forests()
        write_folder(folder / "bundle", workload.files_of(forests))
        joblib.dump([forest.model for forest in forests], folder / "forests")

        def peer(port):
            arguments = ("-m", "bench.plain_responder", port, folder / "forests", SHIPPED)
            return live.Process([sys.executable, *arguments])

        with DaemonRun(folder, 5) as run:
            first_start = run.start()
            run.settle()
            core_percent = run.watch(20)[0]
            turns_ms, resident_mb = run.talk(TURNS), run.resident_mb
        starts, peer_starts = [], []
        for _ in range(STARTS):
            with DaemonRun(folder, 5) as run:
                starts.append(run.start())
            with Run() as run:
                peer_starts.append(run.start(peer))
        with DaemonRun(folder, 0.25) as run:
            run.start()
            run.settle()
            hops_ms, crowded_turns_ms = run.watch(25)[1], run.talk(TURNS)
        with Run() as run:
            run.start(peer)
            peer_turns_ms, peer_resident_mb = run.talk(TURNS), run.resident_mb
    start, peer_start = (Start(*np.median(its, axis=0)) for its in (starts, peer_starts))
    return Figures(
        *(first_start, start, peer_start, resident_mb, peer_resident_mb, core_percent),
        *(hops_ms, turns_ms, crowded_turns_ms, peer_turns_ms),
    )
