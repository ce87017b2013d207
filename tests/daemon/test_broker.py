import json
import shutil
import signal
import socket
import subprocess
import time

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from edge.config.settings import Config, Mqtt
from edge.doctor.computer import BrokerCheck
from edge.sessions.reader import Session
from edge.wire.client import DaemonClient
from tests import live
from tests.conftest import require

PASSWORD = "correct-horse-9"


@pytest.mark.parametrize("broker", ["embedded", "mosquitto"])
def test_requests_are_answered_once_and_bad_ones_get_an_error(lab, broker):
    if broker == "mosquitto":
        lab.mosquitto()
        lab.listener().send("turn_end", "{}", retain=True).wait_for_publish()
    lab.daemon()
    client = lab.listener()
    client.wait_online()
    assert len(client.wait("info")["blendshapes"]) == 52
    assert client.wait("session")["recording"] == "off"

    assert client.ask("turn_end", id="once")["ok"]
    assert client.ask("turn_end", id="once")["code"] == "duplicate"
    assert client.ask("mark", id="late", label="x", for_session="over")["code"] == "wrong_session"
    assert client.ask("mark", id="late", label="x")["ok"]
    assert [client.ask("model_load", id=1, name=its)["ok"] for its in ("no", None)] == [False, True]
    assert "Did you mean turn_end" in client.ask("turnend")["error"]
    for payload, said in ((b"\xff{", "not a JSON object"), (b" " * 500_000, "limit")):
        since_s = time.monotonic()
        client.send("turn_end", payload)
        assert said in client.wait("reply/turn_end", since_s=since_s)["error"]
    assert client.ask("session_start", pseudonym="P07")["ok"]
    assert lab.listener().wait("session")["pseudonym"] == "P07"
    assert len(client.all("response")) == 1


def test_a_client_of_the_embedded_broker_gets_only_the_topic_that_it_asked_for(lab):
    require(shutil.which("mosquitto_sub"), "Mosquitto's clients")
    lab.daemon()
    lab.listener().wait_online()
    command = ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(lab.port), "-F", "%t", "-C", "2"]
    heard = subprocess.check_output([*command, "-t", "affectd/v1/test/affect"], text=True)
    assert heard.split() == ["affectd/v1/test/affect"] * 2


def test_a_flood_is_refused_and_no_hop_is_missed(lab):
    lab.mosquitto()
    lab.devices()
    lab.daemon()
    client = lab.listener()
    first = client.wait("affect", lambda affect: affect["end_s"] > 1, live.START_S)
    for n in range(900):
        client.send("mark", json.dumps({"id": n, "label": "x"}))
    assert client.wait("reply/mark", lambda reply: not reply["ok"])["code"] == "rate_limited"
    assert client.ask("turn_end")["ok"]
    last = client.next("affect")
    live.wait_until(lambda: len(client.all("reply/mark")) == 900)
    ends_s = [a["end_s"] for a in client.all("affect") if first["seq"] <= a["seq"] <= last["seq"]]
    assert ends_s == [first["end_s"] + n / 2 for n in range(len(ends_s))]


@pytest.mark.slow
@pytest.mark.parametrize("broker", ["Mosquitto", "embedded"])
def test_a_backlog_of_long_turns_does_not_hold_up_the_clock(lab, broker):
    if broker == "Mosquitto":
        lab.mosquitto()
    lab.record()
    daemon = lab.daemon()
    client = lab.listener()
    client.wait("health", timeout_s=live.START_S)
    for n in range(200):
        client.send("turn_end", json.dumps({"id": n, "text": "a," * 2000}))
    client.wait("reply/turn_end", lambda reply: reply["id"] == 199, 120)
    assert daemon.stop() == 0
    due_s, overdue = None, []
    said = [(topic, body["time"]) for topic, body in Session(*lab.sessions()).messages()]
    for topic, time_s in said:
        if topic == "health":
            due_s, overdue = time_s + 1, []
        elif topic == "response" and due_s and time_s > due_s:
            overdue.append(time_s)
            assert len(overdue) <= 2, "turns were answered while health was due"
    assert sum(topic == "response" for topic, _ in said) == 200


@pytest.mark.slow
def test_a_broker_that_is_absent_or_restarted_costs_no_recording_and_replays_nothing(lab):
    require(live.MOSQUITTO, "Mosquitto")
    lab.devices()
    lab.record()
    daemon = lab.daemon(mqtt__host="127.0.0.1")
    live.wait_until(lambda: daemon.output.count("streaming") == 2, live.START_S)
    for _ in range(2):
        time.sleep(3)
        back = time.time()
        with live.mosquitto(lab.port), live.Listener(lab.port) as client:
            client.wait_online()
            assert client.wait("session")["recording"] == "on"
            client.next("affect")
            assert min(affect["time"] for affect in client.all("affect")) > back - 1
            last_s = client.all("affect")[-1]["end_s"]
    assert daemon.stop() == 0
    assert "No broker answers" in daemon.output
    replay = live.affectd("replay", *lab.sessions()).stdout
    assert len(replay.splitlines()) >= 2 * last_s > 10


@pytest.mark.slow
def test_a_stalled_broker_delivers_nothing_stale(lab):
    broker = lab.mosquitto()
    lab.daemon()
    client = lab.listener()
    client.wait("affect", timeout_s=live.START_S)
    client.next("affect")
    time.sleep(0.1)  # Between two hops.
    broker.popen.send_signal(signal.SIGSTOP)
    time.sleep(4)
    back, back_s = time.time(), time.monotonic()
    broker.popen.send_signal(signal.SIGCONT)
    client.wait("affect", lambda affect: affect["time"] > back)
    assert min(affect["time"] for affect in client.all("affect", back_s)) > back - 1


@pytest.mark.slow
def test_subscribers_see_lost_after_a_kill_and_offline_after_a_stop(lab):
    lab.mosquitto()
    client = lab.listener()
    for number, state in ((signal.SIGKILL, "lost"), (signal.SIGTERM, "offline")):
        daemon = lab.daemon()
        client.next("affect", timeout_s=live.START_S)
        daemon.stop(number)
        client.wait("status", lambda status, state=state: status["state"] == state)
        assert lab.listener().wait("status")["state"] == state
    assert [s["state"] for s in client.all("status")] == ["online", "lost", "online", "offline"]


@pytest.mark.slow
def test_a_late_will_is_corrected(lab):
    lab.mosquitto()
    lab.daemon()
    client = lab.listener()
    client.wait_online()
    client.client.publish(client.prefix + "status", '{"state": "lost"}', retain=True)
    live.wait_until(lambda: [s["state"] for s in client.all("status")][-2:] == ["lost", "online"])


def test_the_embedded_broker_is_on_loopback_and_closed_to_other_sites(lab):
    ws_port = live.free_port()
    daemon = lab.daemon(mqtt__ws_port=ws_port, mqtt__ws_origins="http://localhost:8080/")
    lab.listener().wait_online()
    sockets = psutil.Process(daemon.popen.pid).net_connections()
    listening = {tuple(sock.laddr) for sock in sockets if sock.status == "LISTEN"}
    assert listening == {("127.0.0.1", lab.port), ("127.0.0.1", ws_port)}

    def from_a_local_page(client):
        client.ws_set_options(headers={"Origin": "http://localhost:8080"})

    with live.Listener(ws_port, prepare=from_a_local_page, transport="websockets") as page:
        assert page.ask("turn_end")["ok"]
    address = f"ws://127.0.0.1:{ws_port}"
    for origin in ("http://localhost.example", "http://localhost:8081", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(address, origin=origin, subprotocols=["mqtt"], proxy=None)


@pytest.mark.slow
def test_a_port_in_use_is_explained(lab):
    with socket.create_server(("127.0.0.1", lab.port)):
        result = live.affectd("run", **lab.settings)
    assert (result.returncode, "mqtt.host" in result.stderr) == (1, True)


@pytest.fixture
def certificate(tmp_path):
    require(shutil.which("openssl"), "openssl")
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -addext"
    arguments = [*command.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run(arguments, check=True, capture_output=True)
    return cert, key


@pytest.mark.slow
@pytest.mark.parametrize("broker", ["embedded", "mosquitto"])
def test_tls_and_passwords_work_and_the_password_is_written_nowhere(lab, certificate, broker):
    cert, key = certificate
    lab.settings |= {"mqtt__tls": "true", "mqtt__username": "lab", "mqtt__password": PASSWORD}
    if broker == "embedded":
        lab.settings |= {"mqtt__cert_file": cert, "mqtt__key_file": key}
    else:
        require(live.MOSQUITTO, "Mosquitto")
        accounts = lab.folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", accounts, "lab", PASSWORD], check=True)
        lab.mosquitto(f"certfile {cert}\nkeyfile {key}\npassword_file {accounts}")
        lab.settings["mqtt__ca_file"] = cert
    lab.record()
    daemon = lab.daemon()

    def prepare(client):
        client.tls_set(cert)
        client.username_pw_set("lab", PASSWORD)

    client = lab.listener(prepare=prepare)
    client.wait_online()
    assert live.affectd("ctl", "turn_end", **lab.settings).returncode == 0
    for wrong in ({"mqtt__password": "wrong"}, {"mqtt__password": "", "mqtt__username": ""}):
        refused = live.affectd("ctl", "turn_end", **lab.settings | wrong)
        assert (refused.returncode, "mqtt.username" in refused.stderr) == (1, True)
    assert daemon.stop() == 0
    assert len(client.all("response")) == 1
    for text in (
        daemon.output.encode(),
        repr(client.heard).encode(),
        lab.sessions()[0].read_bytes(),
    ):
        assert PASSWORD.encode() not in text


def test_a_broker_with_an_untrusted_certificate_is_not_used(lab, certificate):
    lab.mosquitto("certfile {}\nkeyfile {}\nallow_anonymous true".format(*certificate))
    result = live.affectd("ctl", "baseline", mqtt__tls="true", **lab.settings)
    assert (result.returncode, "not trusted" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("settings", "uses_tls"),
    [
        ({}, False),
        ({"bind": "::1"}, False),
        ({"bind": "0.0.0.0"}, True),
        ({"bind": "0.0.0.0", "tls": False}, False),
        ({"host": "127.0.0.1"}, False),
        ({"host": "LocalHost"}, False),
        ({"host": "127.0.0.1", "tls": True}, True),
        ({"host": "192.0.2.7"}, True),
        ({"host": "localhost.example"}, True),
        ({"host": "broker.example", "ca_file": "ca.pem"}, True),
        ({"host": "broker.example", "tls": False}, False),
    ],
)
def test_what_leaves_the_computer_is_encrypted_unless_that_is_turned_off(settings, uses_tls):
    assert Mqtt(username="lab", password=PASSWORD, **settings).uses_tls is uses_tls


@pytest.mark.slow
def test_off_loopback_the_embedded_broker_makes_a_certificate_that_our_clients_trust(
    lab, monkeypatch
):
    monkeypatch.setenv("STATE_DIRECTORY", str(lab.folder / "state"))
    account = {"mqtt__username": "lab", "mqtt__password": PASSWORD}
    lab.settings |= account | {"mqtt__bind": "0.0.0.0"}
    mqtt = {"bind": "0.0.0.0", "port": lab.port, "username": "lab", "password": PASSWORD}
    config = Config(device_id="test", mqtt=mqtt)
    assert BrokerCheck(config).run()[1].endswith("over TLS.")
    early = lab.enter(DaemonClient(config, "status", lasting=True))
    daemon = lab.daemon()
    assert early.receive(live.START_S)[1]["state"] == "online"
    assert BrokerCheck(config).run() == (
        "ok",
        f"The daemon's broker answers at 127.0.0.1:{lab.port}, over TLS.",
    )
    path = lab.folder / "state" / "broker-certificate.pem"
    assert str(path) in daemon.output

    def prepare(client):
        client.tls_set(path)
        client.username_pw_set("lab", PASSWORD)

    assert lab.listener(prepare=prepare).ask("baseline")["ok"]
    assert live.affectd("ctl", "baseline", **lab.settings).returncode == 0
    assert live.affectd("ctl", "baseline", mqtt__tls="false", **lab.settings).returncode == 1

    # As from another computer: another state folder, and an address that the certificate lacks.
    monkeypatch.setenv("STATE_DIRECTORY", str(lab.folder / "elsewhere"))
    far = lab.settings | {"mqtt__host": "127.1", "mqtt__bind": "127.0.0.1"}
    for settings in (lab.settings, far):
        assert "not trusted" in live.affectd("ctl", "baseline", **settings).stderr
        assert live.affectd("ctl", "baseline", mqtt__ca_file=path, **settings).returncode == 0


def test_an_authority_vouches_only_for_the_names_in_a_certificate(lab, certificate):
    lab.mosquitto("certfile {}\nkeyfile {}\nallow_anonymous true".format(*certificate))
    far = lab.settings | {"mqtt__host": "127.1", "mqtt__ca_file": certificate[0]}
    assert "not trusted" in live.affectd("ctl", "baseline", **far).stderr


@pytest.mark.slow
@pytest.mark.parametrize("broker", ["embedded", "mosquitto"])
def test_a_far_broker_without_tls_is_sent_nothing_and_the_way_out_is_named(lab, broker):
    if broker == "mosquitto":
        lab.mosquitto()
    lab.daemon()
    lab.listener().wait_online()
    far = lab.settings | {"mqtt__host": "127.1"}  # 127.0.0.1, spelt so that it passes for a name.
    result = live.affectd("ctl", "baseline", **far)
    assert result.returncode == 1
    assert "does not seem to speak TLS" in result.stderr
    assert "mqtt.tls = false" in result.stderr
    assert live.affectd("ctl", "baseline", mqtt__tls="false", **far).returncode == 0
