"""What surrounds a daemon in the fault run. Each part plays its role until it is struck."""

import contextlib
import itertools
import json
import random
import signal
import socket
import threading
import time

import numpy as np
from scipy.signal import resample_poly
from websockets.exceptions import WebSocketException
from websockets.sync.client import unix_connect

from bench.fault_plan import SOURCES
from edge.config.settings import Config, Voice
from edge.voice.sound import HZ, to_pcm
from edge.voice.synthesis import Synthesiser
from edge.wire.page_audio import SPEECH_HZ, socket_path
from firmware_bridge.emulation.faults import CYTON, Fault
from firmware_bridge.emulation.tape import Tape
from tests.lsl.kit import outlet
from tests.strap.bluez import Bluez, Peripheral, measurement

_STEP_S = 0.04


class Part(contextlib.ExitStack):
    """Steps on its own thread, and notes each fault in the ledger as it really fell."""

    def __init__(self, ledger):
        super().__init__()
        self.ledger, self.random = ledger, random.Random(ledger.seed)
        self._new, self._running, self._stopping = [], [], threading.Event()

    def __enter__(self):
        (thread := threading.Thread(target=self._run)).start()
        self.callback(thread.join)
        self.callback(self._stopping.set)
        return self

    def strike(self, strike):
        self._new.append(strike)

    def begin(self, strike):
        """For a fault that is a single act."""

    def step(self, now_s, kinds):
        """`kinds` are those of the faults in force."""

    def _run(self):
        try:
            while not self._stopping.wait(_STEP_S):
                now_s = time.monotonic()
                self._running = [its for its in self._running if now_s < its.end_s]
                while self._new:
                    self._running.append(strike := self._new.pop(0)._replace(start_s=now_s))
                    self.ledger.strikes.append(strike)
                    self.begin(strike)
                self.step(now_s, {its.kind for its in self._running})
        except Exception as error:
            self.ledger.problems.append(f"the run's own {type(self).__name__} failed: {error!r}")
            raise


class Program(Part):
    """A process that is started again when it has ended, as by systemd."""

    def __init__(self, ledger, name, start):
        super().__init__(ledger)
        self._name, self._start = name, start
        self._life = self.enter_context(contextlib.ExitStack())
        self.process = self._life.enter_context(start())
        self.callback(self._end, signal.SIGTERM)

    def step(self, now_s, kinds):
        if "kill" in kinds or "terminate" in kinds:
            self._end(signal.SIGKILL if "kill" in kinds else signal.SIGTERM)
        elif not self.process:
            self.process = self._life.enter_context(self._start())
        elif self.process.popen.poll() is not None:
            self.ledger.problems.append(f"the {self._name} died: {self.process.output[-500:]}")
            self._end(signal.SIGKILL)
        else:
            self.process.popen.send_signal(signal.SIGSTOP if "stall" in kinds else signal.SIGCONT)

    def _end(self, number):
        if process := self.process:
            if (status := process.stop(number)) and number == signal.SIGTERM:
                self.ledger.problems.append(f"the {self._name} left with status {status}")
            self._life.close()
            self.process = None
            self.ledger.logs[self._name] += process.output


class Board(Part):
    """An emulator on a pty, with a note of each sample that it sends."""

    def __init__(self, ledger, rig, name):
        super().__init__(ledger)
        self._rig, device = rig, rig._servers[name].device
        inputs = device.inputs

        def noted(*arguments):
            for row in inputs(*arguments):
                for its, value in zip(
                    SOURCES[name], [sum(row)] if name == CYTON else row, strict=True
                ):
                    ledger.note_sent(its, [time.monotonic()], [value])
                yield row

        device.inputs = noted

    def begin(self, strike):
        self._rig.inject(Fault(strike.target, strike.kind, strike.value, 0, strike.duration_s))


class Stream(Part):
    """Another program's LSL outlet, which is named after its signal."""

    def __init__(self, ledger, track, unit):
        super().__init__(ledger)
        self._stream, self._tape, self._unit = track.stream, Tape(track, loop=True), unit
        self._origin_s, self._count, self._outlet = time.monotonic(), 0, None

    def step(self, now_s, kinds):
        name, rate_hz = self._stream.signal, self._stream.rate_hz
        if "unplug" in kinds:
            self._outlet = None
        elif not self._outlet:
            channels = [(label, name, self._unit) for label in self._stream.channels]
            self._outlet = outlet(name, name, rate_hz, channels)
        rows = np.arange(self._count, int((now_s - self._origin_s) * rate_hz))
        if "burst" in kinds or not len(rows):
            return
        values, times_s = self._tape.read(self._count, len(rows), rate_hz), rows / rate_hz
        self._count += len(rows)
        times_s += self._origin_s
        self.ledger.note_sent(name, times_s, values.sum(axis=1))
        if kinds.isdisjoint(("unplug", "silence", "lost-samples")):
            self._send(values, times_s, kinds)

    def _send(self, values, times_s, kinds):
        for kind, value in (("electrodes-off", 0.0), ("all-nan", np.nan)):
            if kind in kinds:
                values[:] = value
        for kind, value in (("nan", np.nan), ("infinite", -np.inf), ("huge", 1e300)):
            if kind in kinds:
                values.flat[self.random.randrange(values.size)] = value
        jitter_s = self.random.uniform(-0.05, 0.05)
        for kind, by_s in (
            ("jittered-times", jitter_s),
            ("clock-jump", 3e3),
            ("nan-times", np.nan),
        ):
            times_s = times_s + (by_s if kind in kinds else 0)
        for _ in range(1 + ("doubled-samples" in kinds)):
            self._outlet.push_chunk(values, times_s.tolist())


class Strap(Part):
    """A simulated heart behind the emulated BlueZ, which tells of its beats each second."""

    def __init__(self, ledger):
        super().__init__(ledger)
        self._service = self.enter_context(contextlib.ExitStack())
        self._bluez, self._held = None, []
        self._beat_s = self._due_s = time.monotonic()

    def begin(self, strike):
        if strike.is_brief:
            is_cut = strike.kind == "cut-short"
            self._held.append(measurement(900)[:-1] if is_cut else self.random.randbytes(6))

    def step(self, now_s, kinds):
        if "bluez-off" in kinds:
            self._service.close()
            self._bluez = None
        elif not self._bluez:
            self._strap = Peripheral()
            self._bluez = self._service.enter_context(Bluez(self._strap))
        elif "unplug" not in kinds:
            self._strap.is_in_range = True
        elif self._strap.is_in_range:
            self._bluez.walk_off(self._strap)
        if now_s >= self._due_s:
            self._due_s += 1
            ticks = [*self._beats(now_s)]
            is_off = "electrodes-off" in kinds
            self._held.append(measurement(*([] if is_off else ticks), contact=not is_off))
        while self._held and "burst" not in kinds:
            data = self._held.pop(0)
            if self._bluez and self._strap.is_notifying and "silence" not in kinds:
                self._bluez.notify(self._strap, data)

    def _beats(self, now_s):
        while self._beat_s + (ticks := round(870 + 40 * np.sin(1.6 * self._beat_s))) / 1024 < now_s:
            self._beat_s += ticks / 1024
            self.ledger.note_sent("ppg", [self._beat_s], [ticks / 1.024])
            yield ticks


class Page(Part):
    """The participant's page, whose microphone hears hiss and now and then a synthetic voice."""

    def __init__(self, ledger):
        super().__init__(ledger)
        # It often falls on the agent's words, over which only clear speech is believed.
        (said,) = Synthesiser(Voice()).say("We went to the lake every summer.")
        self._sentence, self._unsaid = resample_poly(said.sound, HZ, SPEECH_HZ), np.zeros(0)
        self._noise = np.random.default_rng(ledger.seed)
        self._socket, self._sent_s, self.answered_s = None, time.monotonic(), 0.0
        self.callback(self._hang_up)

    def speak(self):
        self._unsaid = self._sentence

    def step(self, now_s, kinds):
        if "burst" in kinds:
            return None
        sound = self._noise.normal(0, 3e-4, round((now_s - self._sent_s) * HZ))
        said, self._unsaid, self._sent_s = *np.split(self._unsaid, [len(sound)]), now_s
        sound[: len(said)] += said
        if "unplug" in kinds or "reconnect" in kinds:
            return self._hang_up()
        try:
            path = str(socket_path(Config(device_id="test")))
            self._socket = self._socket or unix_connect(path, close_timeout=0.1, max_queue=None)
            if "bad-frame" in kinds:
                self._socket.send(self.random.choice(["[", "{}", b"\0", b"\x7f" * 999]))
            for first in range(0, 0 if "lost-sound" in kinds else len(sound), 1600):
                self._socket.send(to_pcm(sound[first : first + 1600]))
            with contextlib.suppress(TimeoutError):
                while True:
                    if isinstance(self._socket.recv(0), bytes):
                        self.answered_s = now_s
        except (OSError, WebSocketException):
            self._hang_up()

    def _hang_up(self):
        if self._socket:
            self._socket.close()
        self._socket = None


class Requests(Part):
    """A lab's program, which sends marks and turns, each again until it has been acknowledged."""

    def __init__(self, ledger, listener):
        super().__init__(ledger)
        self._listener, self._numbers, self._n_read = listener, itertools.count(), 0
        self._due_s, self._last = 0.0, ("mark", "{}")
        self.waiting, self.spoken = {}, set()

    def ask(self, verb, **fields):
        name = f"good-{next(self._numbers)}"
        self.waiting[name] = 0.0, verb, json.dumps({"id": name, **fields})

    def begin(self, strike):
        def mark(**fields):
            return json.dumps({"id": f"bad-{next(self._numbers)}", "label": "x"} | fields)

        if strike.kind == "reconnect":
            with contextlib.suppress(OSError, AttributeError):  # The broker may be away.
                self._listener.client.socket().shutdown(socket.SHUT_RDWR)
        elif strike.kind == "flood":
            for _ in range(500):
                self._listener.send("mark", mark(id=f"flood-{next(self._numbers)}"))
        else:
            bad = {
                "not-json": ("turn_end", b"{" + self.random.randbytes(40)),
                "wrong-type": ("mark", mark(time=self.random.choice(["soon", [], float("nan")]))),
                "too-large": ("mark", mark(value="x" * 20_000)),
                "too-deep": ("rating", '{"fields":' * 1500),
                "unknown-verb": ("marc", mark()),
                "misspelt": ("turn_end", mark(Text="Hello.")),
                "wrong-session": ("mark", mark(for_session="over")),
                "sent-again": self._last,
            }
            self._listener.send(*bad[strike.kind])

    def step(self, now_s, kinds):
        for _, topic, body in (news := self._listener.heard[self._n_read :]):
            if topic.startswith("reply/") and (body["ok"] or body["code"] == "duplicate"):
                if answered := self.waiting.pop(body["id"], None):
                    self._last = answered[1:]
                elif topic == "reply/turn_end" and not body["id"].startswith("good"):
                    self.spoken.add(body["id"])
        self._n_read += len(news)
        if now_s >= self._due_s and self._listener.client.is_connected():
            self._due_s = now_s + self.random.uniform(0.1, 0.4)
            if self.random.random() < 0.04:
                self.ask("turn_end", text="It has been a long day.")
            else:
                self.ask("mark", label="picture")
        for name, (due_s, *request) in list(self.waiting.items()):
            if now_s >= due_s and self._listener.client.is_connected():
                self.waiting[name] = now_s + 2, *request
                self._listener.send(*request)
