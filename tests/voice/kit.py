"""Speech, rooms, noises and a virtual sound card, for the voice's tests and benchmarks."""

import contextlib
import csv
import itertools
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import soundfile

from edge.voice.ending import words_of
from edge.voice.sound import HZ
from edge.voice.tone import contour_of, summary_of
from edge.voice.turns import Ended
from tests import live
from tests.conftest import DATA


def clips(name="librispeech"):
    """Each row of the set's table, by the stem of its file."""
    folder = DATA / "speech" / name
    with (folder / "clips.csv").open() as table:
        rows = list(csv.DictReader(table))
    return {Path(row["file"]).stem: row | {"path": folder / row["file"]} for row in rows}


def tone_of(sound):
    return summary_of(contour_of(sound))


def sound_of(clip):
    return soundfile.read(clip["path"], dtype="float32")[0]


def hiss(seconds, level=3e-4, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(seconds * HZ)).astype(np.float32)


def turns_in(listener, *sounds):
    listener.reset()
    heard = listener.feed(np.concatenate(sounds), hurries=True) + listener.finish()
    return [turn for turn in heard if isinstance(turn, Ended)]


def word_errors(heard, said):
    """The fewest words to add, drop or change."""
    said = words_of(said)
    costs = range(len(said) + 1)
    for count, word in enumerate(words_of(heard or ""), 1):
        before, costs = costs, [count]
        for place, true in enumerate(said):
            costs.append(min(before[place] + (word != true), before[place + 1] + 1, costs[-1] + 1))
    return costs[-1]


def in_a_room(sound, reverberation_s=0.4, seed=0):
    """A simulated room, whose reverberation is about as strong as the direct sound."""
    response = np.random.default_rng(seed).normal(0, 0.04, HZ // 2)
    response *= 1000 ** (-np.arange(HZ // 2) / HZ / reverberation_s)
    response[0], size = 1, 2 ** int(np.log2(len(sound) + HZ) + 1)
    spectrum = np.fft.rfft(sound, size) * np.fft.rfft(response / np.linalg.norm(response), size)
    return np.fft.irfft(spectrum)[: len(sound)].astype(np.float32)


def noises(seconds=4):
    """Simulated, and as loud as speech."""
    time_s, white = np.arange(seconds * HZ) / HZ, hiss(seconds, 1.0)
    dull = np.convolve(white, 0.95 ** np.arange(100), "same") / 3
    note_hz = 220 * 2 ** (np.array([0, 4, 7, 9, 7, 4, 2, 0])[(time_s * 3).astype(int) % 8] / 12)
    phase = 2 * np.pi * np.cumsum(note_hz * (1 + 0.01 * np.sin(35 * time_s))) / HZ
    rasp = np.convolve(white, np.cos(np.arange(60) / 4) * 0.93 ** np.arange(60), "same") / 2
    made = {
        "silence": 0 * white,
        "fan": dull + 0.3 * np.sin(2 * np.pi * 100 * time_s),
        "typing": 3 * white * np.exp(-300 * ((time_s + 0.03 * np.sin(9 * time_s)) % 0.17)),
        "music": sum(np.sin(k * phase) / k for k in range(1, 9)) * np.exp(-3 * (time_s % (1 / 3))),
        "cough": 4 * rasp * np.exp(-12 * (time_s % 0.45)) * (time_s % 2 < 0.9),
    }
    return {name: (0.05 * sound).astype(np.float32) for name, sound in made.items()}


class VirtualCard:
    """PulseAudio with a room and a headset. What is played into the room is the microphone's."""

    def __init__(self, folder):
        self._socket = Path(os.environ.get("RUNTIME_DIRECTORY", folder)) / "card.sock"
        self._home, self._stack = folder, contextlib.ExitStack()
        self.environment = {"PULSE_SERVER": f"unix:{self._socket}", "PULSE_SOURCE": "room.monitor"}

    def __enter__(self):
        modules = [
            f"module-null-sink sink_name={n} rate=48000 norewinds=1" for n in ("room", "headset")
        ]
        modules.append(f"module-native-protocol-unix socket={self._socket} auth-anonymous=1")
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        command += [f"--load={module}" for module in modules]
        own = {
            "PATH": os.environ["PATH"],
            "HOME": str(self._home),
            "XDG_RUNTIME_DIR": str(self._home),
        }
        self._stack.enter_context(live.Process(command, own))
        live.wait_until(self._socket.exists)
        return self

    def __exit__(self, *_):
        self._stack.close()
        self._socket.unlink(missing_ok=True)

    def play(self, path):
        """Returns once it has been played."""
        command = ["paplay", "--device=room", "--latency-msec=200", path]
        subprocess.run(command, env=os.environ | self.environment, check=True)

    def record(self, sink, path):
        """Raw 16-bit samples at the rate of hearing, while it is entered."""
        command = ["parec", f"--device={sink}.monitor", f"--rate={HZ}", "--channels=1"]
        return live.Process(
            [*command, "--raw", "--latency-msec=50", path], os.environ | self.environment
        )


class Requests:
    """What other clients ask of the daemon that a live.Listener hears."""

    def __init__(self, listener):
        self.heard, self.most_bytes = [], 0
        listener.client.message_callback_add(f"{listener.prefix}request/#", self._hear)

    def _hear(self, _client, _userdata, message):
        self.most_bytes = max(self.most_bytes, len(message.payload))
        verb = message.topic.rpartition("/")[2]
        self.heard.append((time.monotonic(), verb, json.loads(message.payload)))

    @property
    def verbs(self):
        return [verb for _, verb, _ in self.heard]

    def summary(self):
        """For a failed test's output."""
        lines = [
            (f"{verb} {body.get('text') or body.get('state', '')}", at_s)
            for at_s, verb, body in self.heard
        ]
        return [
            f"{next(same)[1]:.1f} {line}"
            for line, same in itertools.groupby(lines, lambda its: its[0])
        ]

    def all(self, verb, since_s=0.0):
        return [body for at_s, its, body in list(self.heard) if its == verb and at_s >= since_s]

    def wait(self, verb, test=lambda _: True, since_s=0.0, **wanted):
        def found():
            fitting = (body for body in self.all(verb, since_s) if wanted.items() <= body.items())
            return next(filter(test, fitting), None)

        return live.wait_until(found, 60)

    def next(self, verb, **wanted):
        return self.wait(verb, since_s=time.monotonic(), **wanted)
