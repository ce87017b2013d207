"""Many daemons on one Mosquitto: python -m bench.fleet [DAEMONS [TURNS_EACH]].

Each is a real `affectd run` that reads its own emulated Cyton+Daisy and Shimmer3 in real time.
Every participant stops speaking at the same moment, which is the hardest case for the broker.
"""

import contextlib
import json
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import psutil

from bench import workload
from edge.modalities.table import MODALITIES
from tests import live

_SPEAKING_S = 1.5
_LISTENING_S = 0.8
_STRAGGLERS_S = 3.0


def _join(stack, port, folder, n):
    """Starts one participant's devices and daemon, and returns a client of that daemon."""
    device_id = f"booth-{n}"
    links = folder / device_id
    stack.enter_context(live.start("emulate", "--link-dir", links, "--seed", n))
    daemon = live.start(
        "run",
        device_id=device_id,
        mqtt__host="127.0.0.1",
        mqtt__port=port,
        eeg__port=links / "cyton",
        shimmer__port=links / "shimmer3",
        baseline__seconds=20,
    )
    stack.enter_context(daemon)
    client = stack.enter_context(live.Listener(port, device_id))
    client.wait_online()
    return client


def _has_every_signal(affect):
    return all(affect["modalities"][signal]["arousal"] is not None for signal in MODALITIES)


def _converse(clients, n_turns):
    """When each client ended each turn. All use the same ids, as unrelated avatars might."""
    ended_s = {client: {} for client in clients}
    for turn in range(1, n_turns + 1):
        for client in clients:
            client.send("turn_start", json.dumps({"id": turn}))
        time.sleep(_SPEAKING_S)
        for client in clients:
            ended_s[client][turn] = time.monotonic()
            client.send("turn_end", json.dumps({"id": turn}))
        time.sleep(_LISTENING_S)
    time.sleep(_STRAGGLERS_S)
    return ended_s


def match(ended_s, heard):
    """Counts of what went wrong, and each answered turn's latency in ms, for one daemon."""
    arrivals_s = defaultdict(list)
    for at_s, topic, message in heard:
        if topic == "response":
            arrivals_s["response", message["turn_id"]].append(at_s)
        elif topic == "reply/turn_end" and message["ok"]:
            arrivals_s["reply", message["id"]].append(at_s)
    wrong, latencies_ms = Counter(), []
    for turn, sent_s in ended_s.items():
        latencies_ms += [1000 * (at_s - sent_s) for at_s in arrivals_s["response", turn][:1]]
        for kind in ("response", "reply"):
            n_heard = len(arrivals_s.pop((kind, turn), []))
            wrong[f"lost {kind}"] += n_heard == 0
            wrong[f"doubled {kind}"] += n_heard > 1
    wrong["unasked"] = len(arrivals_s)
    return wrong, latencies_ms


def main(n_daemons=20, n_turns=25):
    port = live.free_port()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(live.mosquitto(port))
        clients = [_join(stack, port, folder, n) for n in range(n_daemons)]
        for client in clients:
            client.wait("affect", _has_every_signal, live.START_S)
        began_s = time.monotonic()
        psutil.cpu_percent()
        ended_s = _converse(clients, n_turns)
        busy_percent = psutil.cpu_percent()
        estimates = [affect for client in clients for affect in client.all("affect", began_s)]
        matches = [match(ended_s[client], list(client.heard)) for client in clients]

    wrong = {what: sum(counts[what] for counts, _ in matches) for what in matches[0][0]}
    latencies_ms = [ms for _, of_one in matches for ms in of_one] or [np.inf]
    p50_ms, p99_ms, most_ms = np.percentile(latencies_ms, [50, 99, 100])
    print(
        f"{workload.machine()}, {busy_percent:.0f}% busy in all\n"
        f"{n_daemons} daemons with emulated devices, {n_daemons * n_turns} turns; "
        f"{sum(map(_has_every_signal, estimates))} of {len(estimates)} estimates meanwhile had "
        f"all three signals\n"
        f"{', '.join(f'{what} {count}' for what, count in wrong.items())} (target 0)\n"
        f"turn_end to response: p50 {p50_ms:.1f} ms, p99 {p99_ms:.1f} ms, slowest {most_ms:.1f} ms"
    )
    return any(wrong.values())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
