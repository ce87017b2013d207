"""The command itself, between a real broker and UDP on loopback."""

import json
import math
import signal
import subprocess

import pytest

from tests import live
from tests.bridges.receivers import Receiver, livelink_frames, vmc_frames
from tests.conftest import ROOT, require

SMILE = {
    "blendshapes": [0.5] * 52,
    "vrm": {"happy": 0.5, "angry": 0, "sad": 0, "relaxed": 0, "surprised": 0},
    "head_tilt_deg": 0,
    "transition_s": 0.1,
    "valid_for_s": 600,
}


def start_bridge(lab, protocol, port, *flags, **settings):
    arguments = ("bridge", protocol, "--port", port, "--fps", 30, *flags)
    return lab.enter(live.start(*arguments, **lab.settings | settings))


def wait_said(bridge, words, times=1):
    live.wait_until(lambda: bridge.output.count(words) >= times, 60)


def publish(listener, topic, payload):
    text = payload if isinstance(payload, bytes) else json.dumps(payload)
    listener.client.publish(listener.prefix + topic, text, qos=1).wait_for_publish(20)


@pytest.mark.slow
def test_a_daemons_faces_reach_both_renderers_through_the_avatar_account(lab):
    require(live.MOSQUITTO, "Mosquitto")
    accounts = lab.folder / "accounts"
    accounts.touch(0o600)
    for name in ("avatar", "operator"):
        subprocess.run(["mosquitto_passwd", "-b", accounts, name, "secret"], check=True)
    lab.mosquitto(f"password_file {accounts}\nacl_file {ROOT}/systemd/mosquitto/affectd.acl")
    lab.settings |= {"mqtt__username": "avatar", "mqtt__password": "secret"}
    daemon = lab.daemon(mqtt__username="operator")
    vrm, unreal = lab.enter(Receiver(vmc_frames)), lab.enter(Receiver(livelink_frames))
    to_vrm = start_bridge(lab, "vmc", vrm.port)
    to_unreal = start_bridge(lab, "livelink", unreal.port, "--subject", "Ada")
    operator = lab.listener(prepare=lambda client: client.username_pw_set("operator", "secret"))
    operator.wait_online()

    def override(state, face_id):
        assert operator.ask("override", state=state)["ok"]
        return operator.next("expression", lambda expression: expression["id"] == face_id)

    happy = override("HAHV", "happy_strong")
    assert happy["vrm"]["happy"] > 0.5
    vrm.wait("Joy", happy["vrm"]["happy"])
    unreal.wait("MouthSmileLeft", happy["blendshapes"][23])

    concern = override("LALV", "compassionate")
    assert vrm.wait("Joy", 0)["Sorrow"] == pytest.approx(concern["vrm"]["sad"])
    face = unreal.wait("MouthSmileLeft", 0)
    assert face["BrowInnerUp"] == pytest.approx(concern["blendshapes"][43])
    assert face["HeadRoll"] == pytest.approx(math.radians(concern["head_tilt_deg"]))
    assert face["subject"] == "Ada"

    assert to_unreal.stop(signal.SIGINT) == 0
    frames = unreal.finish()
    assert {name for name, value in frames[-1].items() if value} == {"subject", "fps", "number"}
    numbers = [frame["number"] for frame in frames]
    assert numbers == sorted(set(numbers))

    daemon.stop()
    wait_said(to_vrm, "The daemon is offline.")
    vrm.wait("Sorrow", 0)


@pytest.mark.slow
def test_a_bridge_outlasts_a_late_broker_a_late_renderer_rubbish_and_a_restart(lab):
    with Receiver(vmc_frames) as gone:
        port = gone.port
    bridge = start_bridge(lab, "vmc", port, "--names", "vrm1")
    wait_said(bridge, "No broker answers")
    wait_said(bridge, f"Nothing takes UDP at 127.0.0.1:{port}")
    vrm = lab.enter(Receiver(vmc_frames, port))
    vrm.wait("happy", 0)

    broker = lab.mosquitto()
    wait_said(bridge, "No daemon is under affectd/v1/test/")
    sender = lab.listener()
    sender.client.on_message = None
    publish(sender, "expression", SMILE)
    vrm.wait("happy", 0.5)
    for rubbish in (b"\xff", b"[" * 9999, [], {}, {"state": []}, SMILE | {"vrm": None}):
        publish(sender, "expression", rubbish)
        publish(sender, "status", rubbish)
    publish(sender, "status", {"state": "lost"})
    vrm.wait("happy", 0)  # The smile had ten minutes left.

    sender.subscribed.clear()
    broker.stop()
    wait_said(bridge, "Lost the broker")
    lab.mosquitto()
    wait_said(bridge, "Connected to the broker", times=2)
    assert sender.subscribed.wait(20)
    publish(sender, "expression", SMILE)
    vrm.wait("happy", 0.5)
    publish(sender, "expression", SMILE | {"valid_for_s": 0.1})
    vrm.wait("happy", 0)

    assert bridge.stop() == 0
    assert bridge.output.count("Skipping expressions") == 1
    assert "Traceback" not in bridge.output


def test_it_stops_by_itself_and_loads_no_kernels(lab, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    vrm = lab.enter(Receiver(vmc_frames))
    bridge = start_bridge(lab, "vmc", vrm.port, "--seconds", 0.1, "--head-position", 0, 0.25, -1)
    assert bridge.popen.wait(60) == 0
    assert vrm.finish()[-1]["Bone/Pos"] == ["Head", 0, 0.25, -1, 0, 0, 0, 1]
    assert "pythonosc" in bridge.output
    assert "numba" not in bridge.output


@pytest.mark.parametrize(
    ("flags", "advice"),
    [(("--subject", "Zoë"), "ASCII"), (("--host", "a..b"), "Give --host the name or address")],
)
def test_a_bad_flag_is_explained(lab, flags, advice):
    result = live.affectd("bridge", "livelink", *flags, **lab.settings)
    assert (result.returncode, advice in result.stderr) == (2, True)
