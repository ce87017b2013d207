"""affectd voice with a real daemon and broker."""

import contextlib
import json
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import unix_connect

from edge.config.settings import Config
from edge.voice.sound import HZ, to_pcm
from edge.wire.page_audio import socket_path
from tests import live
from tests.conftest import ROOT, require
from tests.voice.kit import Requests, clips, hiss, sound_of, word_errors

pytestmark = pytest.mark.slow(seconds=60)
_APART = ("unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc")


@pytest.mark.sounds
def test_a_talk_through_a_sound_card_with_no_network(voice_models, data, tmp_path):
    require(all(map(shutil.which, ("pulseaudio", "pactl", "ip"))), "PulseAudio and iproute2")
    inside = 'ip link set lo up && exec "$0" -m tests.voice.offline_talk "$1"'
    command = [*_APART, "sh", "-c", inside, sys.executable, tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


class FakePage:
    """Sends what it is given, and hiss between."""

    def __init__(self, connection):
        self.connection, self.notes, self.sound, self._blocks = connection, [], bytearray(), []
        threading.Thread(target=self._run, daemon=True).start()

    def say(self, sound):
        """All at once, as after a break in the Wi-Fi."""
        self._blocks += np.array_split(sound, len(sound) // 1500)
        live.wait_until(lambda: not self._blocks)

    def _run(self):
        with contextlib.suppress(ConnectionClosed):
            while True:
                while self._blocks:
                    self.connection.send(to_pcm(self._blocks[0]))
                    del self._blocks[0]
                try:
                    frame = self.connection.recv(0.1)
                except TimeoutError:
                    self.connection.send(to_pcm(hiss(0.1)))
                    continue
                if isinstance(frame, str):
                    self.notes.append(json.loads(frame))
                else:
                    self.sound += frame


def test_a_talk_through_the_page(voice_models, data, lab):
    kids = sound_of(clips("ravdess")["03-01-05-01-01-01-01"])[HZ // 2 : 3 * HZ]
    lobsters = sound_of(clips()["367-130732-0000"])
    broker = lab.mosquitto()
    lab.devices()
    lab.daemon()
    ear = lab.listener()
    asked = Requests(ear)
    ear.wait_online()
    ear.ask("session_start", pseudonym="P1")
    settings = {"voice__input": "browser", "voice__audio_dir": lab.folder / "audio"}
    voice = lab.enter(live.start("voice", **lab.settings | settings))
    assert "Open the page" in asked.wait("microphone", state="absent")["problem"]

    path = str(socket_path(Config(device_id="test")))
    with unix_connect(path) as refusing:
        for frame in ("[", "[]", '{"microphone": []}', b"\0", '{"microphone": "refused"}'):
            refusing.send(frame)
        asked.wait("microphone", state="refused")
    page = FakePage(lab.enter(unix_connect(path)))
    asked.wait("microphone", state="listening", speaks=True)

    # Nothing is heard while it is closed.
    ear.ask("listen", open=False)
    live.wait_until(lambda: page.notes[-1] == {"listening": False})
    page.say(lobsters)
    time.sleep(0.5)
    ear.ask("listen", open=True)
    live.wait_until(lambda: page.notes[-1] == {"listening": True})

    # A long opening is spoken, and the person cuts in.
    opening = ear.ask("topic", topic=ear.wait("info")["topics"][0])
    assert opening["ok"]
    assert ear.wait("visemes")["turn_id"] == 0
    live.wait_until(lambda: len(page.sound) > 20_000)
    page.say(kids)
    first = asked.wait("turn_end")
    assert word_errors(first["text"], "kids are talking by the door") <= 1
    assert first["tone"]["pitch_hz"] == pytest.approx(152, rel=0.05)
    assert {"stop": True} in page.notes
    assert asked.verbs.index("turn_start") < asked.verbs.index("speech_end")
    ear.wait("visemes", lambda visemes: visemes["turn_id"] == 1)

    # The button holds a turn open, and that turn outlasts the broker.
    ear.ask("push_to_talk", pressed=True)
    time.sleep(1)
    page.say(np.concatenate([kids, hiss(3), lobsters]))
    live.wait_until(lambda: "obsters and" in asked.all("turn_partial")[-1]["text"])
    ear.ask("push_to_talk", pressed=False)
    second = asked.wait("turn_end", lambda turn: turn["id"] != first["id"])
    assert word_errors(second["text"], "kids are talking by the door lobsters and lobsters") <= 1
    ear.wait("response", lambda response: response["turn_id"] == 2)
    broker.stop()
    page.say(np.concatenate([kids, hiss(3)]))
    stored = lambda: list((lab.folder / "audio" / "P1").glob("*.flac"))  # noqa: E731
    live.wait_until(lambda: len(stored()) == 3)
    lab.mosquitto()
    ear.wait("response", lambda response: response["turn_id"] == 3)

    assert asked.most_bytes < 4000  # No sound passed the broker.
    assert voice.stop() == 0
    assert "door" not in voice.output
