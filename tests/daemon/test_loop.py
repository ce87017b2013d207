"""The daemon with a clock of our own, and with no thread, broker or device."""

import json

from edge.daemon.checkpoint import Checkpoint
from edge.daemon.link import Link
from edge.daemon.loop import Daemon
from tests.support import engine_with


def test_a_backlog_of_requests_is_served_in_order_and_does_not_starve_the_clock(tmp_path):
    now_s, engine = 0.0, engine_with()
    link = Link(engine.config, lambda: now_s)
    daemon = Daemon(engine, [], link, None, Checkpoint(tmp_path), lambda: now_s)
    daemon.dispatcher.open()
    for number in range(50):
        assert daemon.requests.receive("mark", b'{"id": %d, "label": "x"}' % number)
        daemon.requests.read_next()

    sent = []
    while daemon.requests.ready:
        now_s += 0.25  # A computer so slow that each request takes this long.
        daemon.step()
        sent += link.outbox.take(now_s)

    replies = [json.loads(queued.payload) for queued in sent if queued.topic == "reply/mark"]
    assert [(reply["id"], reply["code"]) for reply in replies] == [(n, None) for n in range(50)]
    assert sum(queued.topic == "health" for queued in sent) == 12
