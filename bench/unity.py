"""Compile the C# example, and run it against a daemon on Mosquitto: python -m bench.unity

It needs Debian's mono-mcs, libmono-system-web-extensions4.0-cil and mosquitto. Unity and M2Mqtt are
stand-ins, so this checks the example's own code. The account is the shipped one of an avatar.
"""

import contextlib
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests import live
from tests.conftest import ROOT
from tests.lab import Lab

SOURCES = (ROOT / "examples" / "AffectdFace.cs", Path(__file__).with_name("unity_stand_ins.cs"))
SHAPES = ("mouthSmileRight", "noSuchShape", "browInnerUp", "mouthSmileLeft")
WORDS = 'I passed my "café" exam!'


def printed(player, key):
    lines = player.output.split("\n")[:-1]
    return [found[key] for found in map(json.loads, lines) if key in found]


def shows(player, weights):
    return np.allclose((printed(player, "weights") or [np.nan])[-1], weights, atol=0.01)


def follows_a_turn(player, operator):
    names = operator.wait("info")["blendshapes"]
    operator.ask("override", state="HAHV")
    face = operator.next("expression", lambda face: face["overridden"])
    weights = dict(zip(names, face["blendshapes"], strict=True))
    assert weights["mouthSmileLeft"] > 0
    live.wait_until(lambda: shows(player, [100 * weights.get(name, 0) for name in SHAPES]))

    player.popen.stdin.write(f"{WORDS}\n".encode())
    response = operator.next("response")
    assert operator.all("explanation")[-1]["why"]["words"]["valence"]["level"] == "high"
    live.wait_until(lambda: printed(player, "say")[-1:] == [response["text"]])


def check(lab):
    program, passwords = lab.folder / "player.exe", lab.folder / "passwords"
    flags = "-warnaserror", "-r:System.Web.Extensions", f"-out:{program}"
    subprocess.run(["mcs", *flags, *SOURCES], check=True)
    passwords.write_text("operator:secret\navatar:secret\n")
    subprocess.run(["mosquitto_passwd", "-U", passwords], check=True)
    accounts = f"password_file {passwords}\nacl_file {ROOT}/systemd/mosquitto/affectd.acl"

    def play(password):
        command = "mono", program, lab.port, "avatar", password, *SHAPES
        return lab.enter(live.Process(command, stdin=subprocess.PIPE, bufsize=0))

    player = play("secret")
    live.wait_until(lambda: printed(player, "warning"))
    print("It waits for a broker.")
    broker = lab.mosquitto(accounts)
    daemon = lab.daemon(mqtt__username="operator", mqtt__password="secret")
    operator = lab.listener(prepare=lambda client: client.username_pw_set("operator", "secret"))
    operator.wait_online()
    follows_a_turn(player, operator)
    print("It shows the face, sends a turn's words and says the response.")

    broker.stop()
    live.wait_until(lambda: shows(player, 0))
    print("It relaxes the face when affectd is away.")
    lab.mosquitto(accounts)
    operator.next("health")
    follows_a_turn(player, operator)
    print("It comes back after the broker.")

    stranger = play("wrong")
    live.wait_until(lambda: "Check the username" in stranger.output)
    print("It names a wrong password.")
    assert daemon.stop() == 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        check(Lab(Path(folder), stack))
