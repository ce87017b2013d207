"""How soon a real daemon reports a fault and gets over it: python -m bench.recovery."""

import contextlib
import json
import signal
import tempfile
import time
from pathlib import Path

import numpy as np

from bench import workload
from tests import live
from tests.lab import Lab

_OUTAGE_S = 6


def seconds_until(client, topic, test=lambda _: True):
    began_s = time.monotonic()
    client.next(topic, test)
    return time.monotonic() - began_s


def devices(lab, client):
    def all_are(usable):
        def test(health):
            reasons = [
                q["reason"] for d in health["devices"].values() for q in d["quality"].values()
            ]
            return all((reason != "absent") == usable for reason in reasons)

        return test

    for kind in ("silence", "board-off", "rename"):
        lab.inject(*(f"{device}:{kind}@0+{_OUTAGE_S}" for device in ("cyton", "shimmer3")))
        reported_s = seconds_until(client, "health", all_are(usable=False))
        time.sleep(_OUTAGE_S - reported_s)
        back_s = seconds_until(client, "health", all_are(usable=True))
        print(f"{kind}: in health after {reported_s:.1f} s; streaming {back_s:.1f} s after its end")


def flood(client):
    def intervals_ms(since_s):
        times_s = [at_s for at_s, topic, _ in client.heard if topic == "affect" and at_s > since_s]
        return np.diff(times_s) * 1000

    began_s, sent = time.monotonic(), 0
    while time.monotonic() < began_s + 5:
        for _ in range(10):
            client.send("mark", json.dumps({"id": (sent := sent + 1), "label": "x"}))
        time.sleep(0.01)
    worst_ms = np.abs(intervals_ms(began_s) - 500).max()
    print(
        f"a flood of {sent / 5:.0f} requests a second: hops up to {worst_ms:.0f} ms off their beat"
    )


def brokers(lab, client, broker):
    for stall_s in (4, 15):
        broker.popen.send_signal(signal.SIGSTOP)
        time.sleep(stall_s)
        broker.popen.send_signal(signal.SIGCONT)
        print(
            f"broker stalled {stall_s} s: publishing after {seconds_until(client, 'affect'):.1f} s"
        )
    broker.stop()
    time.sleep(_OUTAGE_S)
    lab.mosquitto()
    print(f"broker restarted: publishing after {seconds_until(client, 'affect'):.1f} s")


if __name__ == "__main__":
    print(f"{workload.machine()}; emulated devices")
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        the_lab = Lab(Path(folder), stack)
        mosquitto = the_lab.mosquitto()
        the_lab.devices()
        the_lab.record()
        the_lab.daemon()
        listener = the_lab.listener()
        listener.wait("affect", lambda affect: affect["state"], live.START_S)
        flood(listener)
        devices(the_lab, listener)
        brokers(the_lab, listener, mosquitto)
