from edge.config.settings import Config
from edge.wire.client import Subscriber
from tests import live
from tests.conftest import require


def test_a_lasting_subscriber_waits_for_its_broker_and_outlives_it():
    require(live.MOSQUITTO, "Mosquitto")
    port = live.free_port()
    config = Config(device_id="test", mqtt={"host": "127.0.0.1", "port": port})
    with Subscriber(config, "request/mark", lasting=True) as client:
        for label in ("first", "second"):
            live.wait_until(lambda: not client.is_connected)
            client.request("mark", {"label": "too late"})
            with live.mosquitto(port):
                live.wait_until(lambda: client.is_connected)
                client.request("mark", {"label": label})
                assert client.receive(10) == ("request/mark", {"label": label})
                assert client.receive(0.2) is None
