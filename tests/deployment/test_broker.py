"""The shipped Mosquitto settings, with real Mosquitto and the real daemon."""

import contextlib
import getpass
import json
import os
import queue
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from edge.wire.messages import BODIES
from edge.wire.requests import MOST_BYTES, VERBS
from tests.deployment.files import SYSTEMD, call, rewritten, run, tool
from tests.live import AFFECTD

pytestmark = pytest.mark.xdist_group("deployment")

ACCOUNTS = ("pi-1", "pi-2", "avatar", "voice", "operator")
PUBLISHED = {topic for topic in BODIES if not topic.startswith("reply")}
REQUESTS, REPLIES = ({f"{kind}/{verb}" for verb in VERBS} for kind in ("request", "reply"))
TALK_VERBS = ("turn_start", "turn_partial", "turn_end", "speech_start", "speech_end")
AVATAR_VERBS, VOICE_VERBS = (*TALK_VERBS, "push_to_talk"), (*TALK_VERBS, "visemes", "microphone")


class Peer:
    def __init__(self, client):
        self.client, self.inbox = client, queue.SimpleQueue()
        self.answers = queue.SimpleQueue()
        client.on_connect = lambda _c, _u, _f, reason, _p: self.answers.put(str(reason))
        client.on_subscribe = client.on_unsubscribe = lambda *_: self.answers.put("done")
        client.on_message = lambda _c, _u, message: self.inbox.put(message)

    def listen(self):
        self.client.subscribe("#")
        self.answers.get(timeout=10)
        return self

    def send(self, topic, payload="{}"):
        sent = self.client.publish(f"affectd/v1/{topic}", payload, qos=1)
        sent.wait_for_publish(10)
        assert sent.is_published()

    def heard(self):
        """The topics so far. The broker answers in order, so nothing is still on its way."""
        self.client.unsubscribe("nothing")
        self.answers.get(timeout=10)
        messages = [self.inbox.get() for _ in range(self.inbox.qsize())]
        return {message.topic.removeprefix("affectd/v1/") for message in messages}

    def next(self, topic):
        deadline_s = time.monotonic() + 20
        while True:
            message = self.inbox.get(timeout=max(0, deadline_s - time.monotonic()))
            if message.topic == f"affectd/v1/{topic}":
                return json.loads(message.payload)


@dataclass
class Broker:
    folder: Path
    ports: dict[int, int]
    """The port that stands in for each shipped one."""
    pid: int
    cleanup: contextlib.ExitStack

    def connect(self, account, port=1883, password=None, expect="Success"):
        transport = "websockets" if port in (9001, 8884) else "tcp"
        client = Client(CallbackAPIVersion.VERSION2, transport=transport)
        if account:
            stored = (self.folder / "passwords" / account).read_text().strip()
            client.username_pw_set(account, password or stored)
        if port in (8883, 8884):
            client.tls_set(str(self.folder / "affectd.pem"))
        peer = Peer(client)
        client.connect("127.0.0.1", self.ports[port])
        client.loop_start()
        self.cleanup.callback(client.loop_stop)
        self.cleanup.callback(client.disconnect)
        assert peer.answers.get(timeout=10) == expect
        return peer

    def start(self, *command, **options):
        process = self.cleanup.enter_context(subprocess.Popen(command, **options))
        self.cleanup.callback(process.kill)
        return process


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        return [stack.enter_context(server).getsockname()[1] for server in servers]


def listening(pid):
    sockets = psutil.Process(pid).net_connections()
    return {tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN}


@pytest.fixture
def broker(tmp_path):
    tool("mosquitto_passwd")
    (tmp_path / "passwords").mkdir()
    for account in ACCOUNTS:
        call("make_password", tmp_path / "passwords" / account)
        call("hash_password", tmp_path / "passwords" / account, tmp_path / "affectd.passwd")
    (tmp_path / "affectd.acl").write_bytes((SYSTEMD / "mosquitto/affectd.acl").read_bytes())
    run(
        *(tool("openssl"), "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=pi"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "affectd.key"),
        *("-out", "affectd.pem"),
        cwd=tmp_path,
        check=True,
    )
    ports = dict(zip((1883, 9001, 8883, 8884), free_ports(4), strict=True))
    local = {f"listener {port}": f"listener {ports[port]}" for port in (1883, 9001)}
    network = {
        f"listener {port}\n": f"listener {ports[port]} 127.0.0.1\nsocket_domain ipv4\n"
        for port in (8883, 8884)
    }
    (tmp_path / "mosquitto.conf").write_text(
        f"user {getpass.getuser()}\nlog_dest file {tmp_path}/log\n"
        + rewritten("mosquitto/affectd.conf", {"/etc/mosquitto": tmp_path} | local)
        + rewritten(
            "mosquitto/affectd-network.conf.example", {"/etc/mosquitto/certs": tmp_path} | network
        )
    )
    with contextlib.ExitStack() as cleanup:
        broker = Broker(tmp_path, ports, 0, cleanup)
        process = broker.start(tool("mosquitto"), "-c", tmp_path / "mosquitto.conf")
        broker.pid = process.pid
        while len(listening(process.pid)) < len(ports):
            assert process.poll() is None, (tmp_path / "log").read_text()
            time.sleep(0.02)
        yield broker


def test_it_listens_on_loopback_only(broker):
    assert listening(broker.pid) == {("127.0.0.1", port) for port in broker.ports.values()}


@pytest.mark.parametrize("port", [1883, 9001, 8883, 8884])
def test_every_listener_needs_a_password_and_applies_the_permissions(broker, port):
    broker.connect(None, port, expect="Not authorized")
    broker.connect("avatar", port, password="wrong", expect="Not authorized")
    avatar, daemon = broker.connect("avatar", port).listen(), broker.connect("pi-1")
    daemon.send("pi-1/affect")
    daemon.send("pi-1/expression")
    assert avatar.heard() == {"pi-1/expression"}


def test_each_account_reads_and_writes_exactly_its_topics(broker):
    def under(devices, topics):
        return {f"{device}/{topic}" for device in devices for topic in topics}

    devices = ("pi-1", "pi-2")
    everything = under((*devices, "avatar", "voice"), PUBLISHED | REQUESTS | REPLIES)
    shown = {"status", "info", "expression", "response", *(f"reply/{v}" for v in AVATAR_VERBS)}
    shown |= {"cue", "cancel", "visemes"}
    heard = {"status", "session", "response", "cancel", "request/push_to_talk", "reply/turn_end"}
    reads = {name: under([name], REQUESTS | {"status", "info", "health"}) for name in devices}
    reads |= {
        "avatar": under(devices, shown),
        "voice": under(devices, heard),
        "operator": everything,
    }
    writes = {name: under([name], PUBLISHED | REPLIES) for name in devices}
    writes |= {"avatar": under(devices, [f"request/{verb}" for verb in AVATAR_VERBS])}
    writes |= {"voice": under(devices, [f"request/{verb}" for verb in VOICE_VERBS])}
    writes |= {"operator": everything}

    peers = {account: broker.connect(account).listen() for account in ACCOUNTS}
    for topic in everything:
        peers["operator"].send(topic)
    assert {account: peer.heard() for account, peer in peers.items()} == reads
    for account, peer in peers.items():
        for topic in everything:
            peer.send(topic)
        assert peers["operator"].heard() == writes[account], account


def test_a_huge_request_ends_the_connection_and_reaches_no_daemon(broker):
    daemon, avatar = broker.connect("pi-1").listen(), broker.connect("avatar")
    avatar.client.on_disconnect = lambda *_: avatar.answers.put("dropped")
    avatar.client.publish("affectd/v1/pi-1/request/turn_end", "x" * 70_000)
    assert avatar.answers.get(timeout=10) == "dropped"
    assert daemon.heard() == set()


@pytest.mark.slow
def test_the_daemon_serves_with_the_installed_settings(broker):
    folder = broker.folder
    ours = {"@DEVICE_ID@": "pi-1", "1883": broker.ports[1883]}
    ports = {"/dev/cyton": "cyton", "/dev/rfcomm0": "shimmer3"}
    (folder / "affectd.toml").write_text(rewritten("affectd.toml", ours | ports))
    (folder / "operator.toml").write_text(rewritten("operator.toml", ours))
    prepared = run(*AFFECTD, "run", "--prepare", "--config", folder / "affectd.toml")
    assert (prepared.returncode, prepared.stderr) == (0, "")
    operator, avatar = broker.connect("operator").listen(), broker.connect("avatar", 9001).listen()
    systemd = broker.cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind(f"\0affectd-test-{os.getpid()}")
    systemd.settimeout(60)

    affectd = (sys.executable, "-m", "edge")
    env = os.environ | {"NOTIFY_SOCKET": f"@affectd-test-{os.getpid()}"}
    daemon = broker.start(*affectd, "run", "--config", folder / "affectd.toml", env=env)
    assert [systemd.recv(64), systemd.recv(64)] == [b"READY=1", b"WATCHDOG=1"]
    assert avatar.next("pi-1/status")["state"] == "online"
    operator.next("pi-1/health")
    log = (folder / "log").read_text()
    operator.next("pi-1/health")
    assert (folder / "log").read_text() == log  # The liveness probes leave no trace.

    avatar.send("pi-1/request/turn_start")
    avatar.send("pi-1/request/turn_end")
    assert avatar.next("pi-1/response")["text"]
    assert avatar.next("pi-1/reply/turn_end")["ok"]
    avatar.send("pi-1/request/turn_end", json.dumps({"text": "I am so sad that my dog died."}))
    shown, why = avatar.next("pi-1/response"), {"valence": None}
    assert (shown["state"], shown["why"], shown["dialog"]["intent"]) == (None, None, None)
    assert avatar.next("pi-1/reply/turn_end")["ok"]
    while why["valence"] is None:
        why = operator.next("pi-1/explanation")["why"]
    assert why["words"]["emotion"] == "sadness"
    ctl = run(*affectd, "ctl", "--config", folder / "operator.toml", "turn_end", "text=I won!")
    assert json.loads(ctl.stdout)["response"]["why"]["valence"] == "high"
    assert avatar.next("pi-1/reply/turn_end")["ok"]
    avatar.send("pi-1/request/turn_end", " " * (MOST_BYTES + 1))
    assert "over the limit" in avatar.next("pi-1/reply/turn_end")["error"]
    ctl = run(*affectd, "ctl", "--config", folder / "operator.toml", "mark", "label=x")
    assert json.loads(ctl.stdout)["ok"]
    daemon.kill()
    assert avatar.next("pi-1/status")["state"] == "lost"
