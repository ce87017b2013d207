import queue
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import affectd
from edge.engine.events import Request
from edge.sessions.reader import Session
from edge.wire.requests import Mark
from tests import live


@pytest.fixture
def client(running):
    with affectd.Client(device_id="test", port=running.port) as client:
        yield client


def test_a_request_returns_its_reply_and_takes_nothing_from_an_iterator(client):
    heard = client.messages("response", seconds=20)
    reply = client.request("turn_end", text="I passed my exam", id=np.int64(7))

    assert (reply["ok"], reply["id"]) == (True, 7)
    assert next(heard) == ("response", reply["response"])


@pytest.mark.parametrize(
    ("verb", "fields", "code"),
    [
        ("acknowledge", {"alert": "none"}, "unknown_alert"),
        ("mark", {"label": "a", "for_session": "over"}, "wrong_session"),
        ("mark", {"lable": "a"}, "invalid"),
        ("mark", {"label": {1}}, "invalid"),
        ("mark", {"label": "a" * 20_000}, "too_large"),
        ("mark/#", {}, "unknown_verb"),
    ],
)
def test_a_refusal_is_raised_with_its_code(client, verb, fields, code):
    with pytest.raises(affectd.Refused) as raised:
        client.request(verb, **fields)
    assert raised.value.code == code


def test_each_thread_gets_its_own_reply(client):
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda n: client.request("mark", label="a", id=f"t{n}"), range(12))
    assert [reply["id"] for reply in replies] == [f"t{n}" for n in range(12)]


def test_a_callback_may_ask_and_may_fail(client, caplog):
    replies = queue.Queue()

    def mark_and_fail(_):
        replies.put((client.mark("hop")["ok"], client.latest("health")["schema"]))
        raise ZeroDivisionError

    client.on("affect", mark_and_fail)

    assert [replies.get(timeout=20) for _ in range(2)] == [(True, 1)] * 2
    assert "ZeroDivisionError" in caplog.text


def test_what_is_retained_reaches_those_who_ask_late(client):
    info, called = client.latest("info"), queue.Queue()
    client.on("info", called.put)

    assert called.get(timeout=20) == info
    assert next(client.messages("info")) == ("info", info)


def test_an_iterator_ends_with_its_time_or_with_the_client(client):
    assert list(client.messages("alert", seconds=0.05)) == []
    endless = client.messages("alert")
    client.close()

    assert list(endless) == []
    with pytest.raises(affectd.AffectdError, match="closed"):
        client.mark("late")


def test_mistakes_name_their_fix(running, client):
    with pytest.raises(affectd.InputError, match="Did you mean affect"):
        client.on("afect", print)
    with pytest.raises(affectd.NoAnswer, match="device_id"):
        affectd.Client(device_id="other", port=running.port)
    with pytest.raises(affectd.AffectdError, match="Start affectd run"):
        affectd.Client(port=live.free_port())


def test_every_name_is_there_and_a_client_loads_no_kernels():
    code = "import sys, affectd; a = 'edge' in sys.modules; affectd.Client; "
    code += "print(a, {'numba', 'pandas'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False set()\n"
    assert [getattr(affectd, name).__name__ for name in dir(affectd)] == sorted(affectd.__all__)


@pytest.mark.parametrize("ahead_s", [0, 3600])
def test_a_mark_is_stamped_on_the_daemons_clock(running, client, monkeypatch, ahead_s):
    monkeypatch.setattr("edge.api.client._now", lambda: time.time() + ahead_s)
    label, shown = f"ahead {ahead_s}", time.time() - 0.25

    assert "warning" not in client.mark(label, time=shown + ahead_s, trial=np.int64(3))
    before, _, after = time.time(), client.mark(f"{label} now"), time.time()

    def stored():
        events = (event for path in running.sessions() for event in Session(path).events())
        asked = (event.body for event in events if isinstance(event, Request))
        marks = {body.label: body for body in asked if isinstance(body, Mark)}
        return f"{label} now" in marks and marks

    marks, error_s = live.wait_until(stored), 0.05 if ahead_s else 1e-6
    assert marks[label].time == pytest.approx(shown, abs=error_s)
    assert marks[label].fields == {"trial": 3}
    assert before - error_s <= marks[f"{label} now"].time <= after + error_s
