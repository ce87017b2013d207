import contextlib
import http.server
import json
import subprocess
import sys
import threading

import pytest

from edge.config.settings import Llm
from edge.daemon.llm import LanguageModel
from edge.engine.jobs import Reword
from edge.sessions.reader import Session
from tests import live
from tests.daemon.test_recording import essence, replayed
from tests.support import validate

KEY = "key-that-must-not-be-recorded"
JOB = Reword(1.0, ({"role": "user", "content": "Hello"},))


def completion(text):
    return json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]}).encode()


class Endpoint(http.server.ThreadingHTTPServer):
    """Answers with `status` and `body`, once `may_answer` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.status, self.body, self.asked = 200, completion("That is a hard loss."), []
        self.may_answer = threading.Event()
        self.may_answer.set()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, self.headers["Authorization"], body))
        self.server.may_answer.wait()
        with contextlib.suppress(OSError):
            self.send_response(self.server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.mark.parametrize("ending", ["", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_address_may_be_given_in_any_usual_way(endpoint, ending):
    llm = Llm(url=endpoint.url.removesuffix("/v1") + ending, model="small", deadline_s=30)
    assert LanguageModel(llm).reword(JOB).text == "That is a hard loss."
    ((path, key, body),) = endpoint.asked
    assert (path, key, body["model"]) == ("/v1/chat/completions", None, "small")


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (401, b"", "status 401"),
        (307, b"", "status 307"),
        (200, b"<html>", "chat completion"),
        (200, b'{"choices": []}', "chat completion"),
        (200, completion(None), "chat completion"),
        (200, b"[" * 50_000, "chat completion"),
        (200, completion("long " * 20_000), "chat completion"),
    ],
    ids=["refused", "redirected", "html", "empty", "null", "nested", "huge"],
)
def test_a_bad_answer_is_an_error_with_its_cause(endpoint, status, body, said):
    endpoint.status, endpoint.body = status, body
    result = LanguageModel(Llm(url=endpoint.url, deadline_s=30)).reword(JOB)
    assert (result.text, len(endpoint.asked)) == (None, 1)
    assert said in result.error


def test_a_server_that_is_slow_or_gone_is_an_error_with_its_cause(endpoint):
    endpoint.may_answer.clear()
    slow = LanguageModel(Llm(url=endpoint.url, deadline_s=0.1)).reword(JOB)
    assert "did not answer in 0.1 s" in slow.error
    gone = Llm(url=f"http://127.0.0.1:{live.free_port()}", deadline_s=30)
    assert "cannot be reached (Connection refused)" in LanguageModel(gone).reword(JOB).error


def test_the_words_go_through_no_proxy(endpoint, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{live.free_port()}")
    monkeypatch.setenv("no_proxy", "")
    assert LanguageModel(Llm(url=endpoint.url, deadline_s=30)).reword(JOB).error is None


def test_a_daemon_without_a_model_does_not_load_its_client():
    code = (
        "import sys, edge.cli.run, edge.daemon.llm as m; m.LanguageModel(m.Llm());"
        "sys.exit('httpx' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_the_models_words_are_said_recorded_and_replayed_without_it(lab, endpoint):
    lab.record()
    daemon = lab.daemon(llm__url=endpoint.url, llm__api_key=KEY, llm__deadline_s=30)
    client = lab.listener()
    client.wait_online()

    def answer(text):
        assert client.ask("turn_end", text=text)["ok"]
        validate("response", client.all("response")[-1])
        return client.all("response")[-1]

    worded = answer("I am so sad because my dog died.")
    assert (worded["source"], worded["text"]) == ("llm", "That is a hard loss.")
    assert worded["expression"] == "compassionate"
    _, key, body = endpoint.asked[0]
    assert key == f"Bearer {KEY}"
    for told in ("sadness", "comfort", "my dog died", "console"):
        assert told in body["messages"][0]["content"]

    endpoint.status = 500
    failed = answer("I miss him terribly.")
    assert failed["source"] == "bank"
    assert "status 500" in failed["why"]["fallback"]
    assert [turn["content"] for turn in endpoint.asked[1][2]["messages"][1:3]] == [
        "I am so sad because my dog died.",
        "That is a hard loss.",
    ]

    assert answer("I want to kill myself.")["source"] == "safety"
    assert answer("I mean it, by myself.")["source"] == "script"
    client.ask("topic", topic="after the operator's visit")
    endpoint.may_answer.clear()
    client.send("turn_end", '{"text": "The house is so empty."}')
    live.wait_until(lambda: len(endpoint.asked) == 3)
    assert "myself" not in json.dumps(endpoint.asked)
    client.next("affect")  # The hops go on while the model thinks.
    assert len(client.all("response")) == 4
    client.ask("turn_start")
    assert "moved on" in client.all("response")[4]["why"]["fallback"]

    assert daemon.stop() == 0
    (path,) = lab.sessions()
    assert replayed(path) == essence(Session(path).messages())
    assert len(endpoint.asked) == 3
    assert KEY.encode() not in path.read_bytes()
    assert KEY not in daemon.output
