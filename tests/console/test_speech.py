"""The participant's page as microphone, loudspeaker and mouth."""

import contextlib
import json
import subprocess
import sys
import threading

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import unix_serve

from edge.config.settings import Config
from edge.voice.sound import HZ
from edge.wire.page_audio import socket_path
from tests import live
from tests.conftest import ROOT
from tests.console.kit import Socket, serve, tab
from tests.engine.test_voice import REPORT
from tests.voice import kit

CLIPS = ("1688-142285-0008", "3005-163389-0002")
ALONE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


@pytest.mark.sounds
@pytest.mark.slow(seconds=70)
def test_real_speech_gets_spoken_replies_with_moving_lips_and_no_network(
    data, voice_models, tmp_path
):
    clips = [kit.clips()[name] for name in CLIPS]
    sounds = [part for clip in clips for part in (kit.hiss(2), kit.sound_of(clip), kit.hiss(5))]
    soundfile.write(tmp_path / "speech.wav", np.concatenate([*sounds, kit.hiss(120)]), HZ)
    command = [
        *ALONE,
        sys.executable,
        "-m",
        "tests.console.spoken_room",
        tmp_path / "speech.wav",
        "2",
    ]
    environment = live.environment(voice__models_dir=voice_models)
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)

    assert seen["interfaces"] == ["lo"]
    text = " ".join(turn["text"] for turn in seen["heard"])
    assert kit.word_errors(text, " ".join(clip["text"] for clip in clips)) <= 3, text
    assert all(turn["tone"] for turn in seen["heard"])
    assert [response["why"]["valence"] for response in seen["response"]] == ["low", "low"]
    assert {affect["model"]["id"] for affect in seen["affect"]} == {"starter"}
    assert {affect["state"] for affect in seen["affect"]} & {"HALV", "LALV"}

    assert seen["caption"] == seen["response"][-1]["text"]
    assert sum(frame["seconds"] for frame in seen["played"] if frame["peak"] > 0.05) > 2
    assert seen["spokenByBrowser"] == 0
    assert {stretch["turn_id"] for stretch in seen["visemes"]} == {1, 2}
    assert len(set(seen["openings"])) >= 5
    assert seen["largest_request"] < 4000  # No sound went to the broker.
    assert (seen["status"], seen["left"], "Traceback" in seen["output"]) == (0, [], False)


class FarEnd:
    """Where the voice would be."""

    def __init__(self):
        self.frames, self.connections = [], []

    def __enter__(self):
        self._server = unix_serve(self._serve, str(socket_path(Config(device_id="test"))))
        self._thread = threading.Thread(target=self._server.serve_forever)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._thread.join()

    def _serve(self, connection):
        self.connections.append(connection)
        with contextlib.suppress(ConnectionClosed):
            for frame in connection:
                self.frames.append(frame)
        self.connections.remove(connection)


@pytest.fixture
def far_end(lab, puppet):
    puppet.messages["health"]["microphone"] = REPORT | {"input": "browser"}
    return lab.enter(FarEnd())


def test_only_the_page_with_the_floor_is_heard_and_only_while_the_microphone_is_open(
    lab, puppet, far_end
):
    presses = []
    lab.ear.client.message_callback_add(
        lab.ear.prefix + "request/push_to_talk",
        lambda _c, _u, message: presses.append(json.loads(message.payload)["pressed"]),
    )
    address = lab.enter(serve(lab.port)).address
    other = lab.enter(Socket(address, "participant"))
    with Socket(address, "participant") as page:

        def say(sound, sender=page):
            sender.connection.send(sound)
            sender.call("floor")  # Its answer shows that the sound has been dealt with.

        page.wait("voice", is_open=True)
        page.call("floor")
        live.wait_until(lambda: far_end.connections)[0].send(b"reply!")
        live.wait_until(lambda: page.sound == b"reply!")
        say(b"not mine", other)
        say(b"mine")
        puppet.say("session", listening=False)
        page.wait("voice", is_open=False)
        say(b"an aside")
        puppet.say("session", listening=True)
        page.wait("voice", is_open=True)
        say(b"more")
        live.wait_until(lambda: b"more" in far_end.frames)
        assert (far_end.frames, other.sound) == ([b"mine", b"more"], b"")
        page.call("push_to_talk", pressed=True)
    live.wait_until(lambda: presses == [True, False] and not far_end.connections)


# Each call fails as window.fault says, or gives a hum.
MICROPHONE = """
window.fault = "NotFoundError";
navigator.mediaDevices.getUserMedia = async () => {
  if (fault) throw new DOMException("", fault);
  const context = new AudioContext(), hum = new OscillatorNode(context, { frequency: 400 });
  const { stream } = hum.connect(context.createMediaStreamDestination());
  hum.start();
  window.track = stream.getAudioTracks()[0];
  return stream;
};
"""


def test_a_missing_microphone_is_shown_and_picked_up_again(browser, lab, puppet, far_end):
    server = lab.enter(serve(lab.port))
    page = lab.enter(tab(browser, server.avatar_address, MICROPHONE))
    page.click("#voice")
    expect(page.locator("#listening")).to_contain_text("No microphone is working")
    live.wait_until(lambda: far_end.frames == ['{"microphone": "absent"}'])

    page.evaluate("fault = null")
    live.wait_until(lambda: len(far_end.frames) > 30)
    sound = np.frombuffer(b"".join(far_end.frames[5:30]), "<i2")
    assert np.abs(np.fft.rfft(sound)).argmax() * HZ / len(sound) == pytest.approx(400, abs=5)
    far_end.connections[0].send('{"listening": true}')
    expect(page.locator("#listening")).to_have_text("● Listening")

    page.evaluate("fault = 'NotAllowedError'; track.stop(); track.onended()")
    expect(page.locator("#listening")).to_contain_text("may not use the microphone")
    live.wait_until(lambda: far_end.frames[-1] == '{"microphone": "refused"}')

    console = lab.enter(tab(browser, server.operator_address))
    expect(console.locator("#microphone-level")).to_have_js_property("value", -31)
    puppet.messages["health"]["microphone"] |= {"state": "muted", "problem": "Unmute it."}
    expect(console.locator("#banners")).to_contain_text("Microphone muted Unmute it.")
