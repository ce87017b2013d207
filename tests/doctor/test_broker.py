"""The broker, with a real Mosquitto, and a daemon that is already running."""

import contextlib
import json
import shutil
import socket
import subprocess

import pytest
from paho.mqtt.publish import single

from edge.doctor.computer import BrokerCheck
from edge.doctor.examination import Examination
from edge.doctor.findings import attempt
from edge.wire.client import TIMEOUTS_S
from tests.conftest import require
from tests.doctor.kit import SITES, by_check, config_with, host_in, rig
from tests.live import MOSQUITTO, Listener, free_port, mosquitto, start, wait_until

PASSWORD = "correct-horse"


def check(**mqtt):
    return attempt("broker", BrokerCheck(config_with(mqtt=mqtt)).run)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """The settings that a Mosquitto with TLS and a password accepts."""
    require(MOSQUITTO and shutil.which("openssl"), "mosquitto and openssl")
    folder, port = tmp_path_factory.mktemp("broker"), free_port()
    for command in (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
        " -subj /CN=lab -addext subjectAltName=IP:127.0.0.1",
        f"mosquitto_passwd -b -c accounts lab {PASSWORD}",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    lines = f"certfile {folder}/cert\nkeyfile {folder}/key\npassword_file {folder}/accounts"
    with mosquitto(port, lines):
        account = {"username": "lab", "password": PASSWORD}
        yield {"host": "127.0.0.1", "port": port, "tls": True, "ca_file": folder / "cert"} | account


# paho leaves its socket to the collector when a TLS handshake fails.
@pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")
@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({}, "ok", "accepts the account lab, over TLS"),
        ({"password": f"not-{PASSWORD}"}, "fault", "mqtt.username and its password"),
        ({"ca_file": None}, "fault", "is not trusted"),
    ],
)
def test_credentials_and_tls_are_tried_and_the_password_never_shown(
    guarded, changes, status, words
):
    found = check(**guarded | changes)

    assert found.status == status
    assert words in found.message
    assert PASSWORD not in found.message


def test_an_absent_broker_is_a_fault_unless_it_is_the_embedded_one():
    assert "No broker answers" in check(host="127.0.0.1").message
    assert check().status == "ok"


@pytest.mark.parametrize("key", ["port", "ws_port"])
def test_the_embedded_broker_needs_its_ports_free(key):
    with socket.socket() as squatter:
        squatter.bind(("127.0.0.1", 0))
        found = check(**{key: squatter.getsockname()[1]})

    assert found.status == "fault"
    assert f"mqtt.{key}." in found.message


def test_a_running_daemon_is_overheard_and_keeps_its_ports(tmp_path):
    eeg = {"port": str(tmp_path / "cyton"), "channels": ",".join(SITES)}
    config = config_with(eeg=eeg)
    settings = {f"eeg__{key}": value for key, value in eeg.items()}
    with contextlib.ExitStack() as stack:
        stack.enter_context(rig(tmp_path, "cyton:loose-electrode=3"))
        stack.enter_context(start("run", device_id="test", mqtt__port=config.mqtt.port, **settings))
        stack.enter_context(Listener(config.mqtt.port)).wait_online()
        examination = stack.enter_context(Examination(config, host_in(tmp_path)))
        wait_until(lambda: any(c.verdict == "railed" for c in examination.report().channels))
        report = examination.report()

    found = by_check(report.checks)
    assert "holds the ports" in found["daemon"].message
    assert (found["broker"].status, found["eeg link"].status) == ("ok", "ok")
    assert found["eeg firmware"].message == "3.1.2."
    assert [(c.pin, c.site) for c in report.channels if c.status == "fault"] == [("N3P", "C3")]


def test_a_daemon_whose_health_is_unreadable_still_keeps_its_ports(tmp_path, monkeypatch):
    require(MOSQUITTO, "mosquitto")
    monkeypatch.setitem(TIMEOUTS_S, "health", 0.5)
    config = config_with(mqtt={"host": "127.0.0.1"}, eeg={"port": str(tmp_path / "cyton")})
    retained = {"status": {"state": "online"}, "health": {"devices": {"eeg": 1}}, "info": {}}
    with mosquitto(config.mqtt.port):
        for topic, body in retained.items():
            topic, payload = config.topic_prefix + topic, json.dumps(body)
            single(topic, payload, qos=1, retain=True, hostname="127.0.0.1", port=config.mqtt.port)
        with Examination(config, host_in(tmp_path)) as examination:
            wait_until(lambda: examination.report().is_complete)
            found = by_check(examination.report().checks)

    assert found["daemon"].status == "warning"
    assert "lets the account read health" in found["daemon"].message
    assert "eeg link" not in found
