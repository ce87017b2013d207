import signal
import threading
import time

import pytest

from edge.common.errors import AffectdError
from edge.config.settings import Config
from edge.wire.client import DaemonClient, NoAnswer
from tests import live
from tests.conftest import require


def test_a_lasting_subscriber_waits_for_its_broker_and_outlives_it():
    require(live.MOSQUITTO, "Mosquitto")
    port = live.free_port()
    config = Config(device_id="test", mqtt={"host": "127.0.0.1", "port": port})
    with DaemonClient(config, "request/mark", lasting=True) as client:
        for label in ("first", "second"):
            live.wait_until(lambda: not client.is_connected)
            client.request("mark", {"label": "too late"})
            with live.mosquitto(port):
                live.wait_until(lambda: client.is_connected)
                client.request("mark", {"label": label})
                assert client.receive(10) == ("request/mark", {"label": label})
                assert client.receive(0.2) is None


def test_a_client_finds_the_daemon_and_tells_a_refusal_from_silence(lab):
    lab.mosquitto()
    other = lab.listener()
    other.client.publish(f"{other.prefix}status", '{"state": "online"}', 1, True).wait_for_publish()
    config = Config(device_id="test", mqtt={"host": "127.0.0.1", "port": lab.port})
    with DaemonClient(config, "status", "reply/+") as client:
        assert client.wait("status", state="online") == {"state": "online"}
        assert client.is_online()
        for reply in ('{"id": 1, "ok": true}', '{"id": 2, "ok": false, "error": "Not now."}'):
            other.client.publish(f"{other.prefix}reply/mark", reply, 1)
        with pytest.raises(AffectdError, match="Not now"):
            client.call("mark", id=2)
        with pytest.raises(NoAnswer, match="affectd/v1/test/"):
            client.wait("status", 0.05)


@pytest.mark.parametrize(
    ("text", "code"), [("ж" * 40_000, "too_large"), ("\ud83d", "invalid")], ids=["long", "cut"]
)
def test_a_request_that_no_daemon_could_read_is_refused_instead_of_unanswered(text, code):
    assert DaemonClient(Config()).ask("turn_end", {"text": text})["code"] == code


def test_slow_requests_are_given_longer():
    client = DaemonClient(Config(llm={"url": "http://127.0.0.1:1", "deadline_s": 20}))
    assert [*map(client.reply_timeout_s, ("mark", "turn_end", "calibrate"))] == [8, 28, 130]


def test_a_wait_ends_even_if_a_signal_holds_it_up_past_its_time():
    before = signal.signal(signal.SIGUSR1, lambda *_: time.sleep(0.4))
    timer = threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR1))
    timer.start()
    try:
        assert DaemonClient(Config()).receive(0.3) is None
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, before)
