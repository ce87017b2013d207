import contextlib
import http.server
import json
import select
import subprocess
import sys
import threading

import pytest

from edge.config.settings import Config, Llm
from edge.daemon.llm import LanguageModel
from edge.doctor.computer import check_llm
from edge.engine.jobs import Reword
from edge.sessions.reader import Session
from tests import live
from tests.daemon.test_recording import essence, replayed
from tests.support import validate

KEY = "key-that-must-not-be-recorded"
JOB = Reword(1.0, ({"role": "user", "content": "Hello"},))


def completion(text, finish_reason="stop", **more):
    message = {"role": "assistant", "content": text, **more}
    return json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}]}).encode()


def refusal(message):
    return 400, json.dumps(
        {"error": {"message": message, "type": "invalid_request_error"}}
    ).encode()


class Endpoint(http.server.ThreadingHTTPServer):
    """Answers with `status` and `body`, or as `answer` is told to, once `may_answer` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.status, self.body, self.asked = 200, completion("That is a hard loss."), []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def on_ready(self, handler):
        pass

    def answer(self, request):
        return self.status, self.body


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, self.headers["Authorization"], body))
        self.server.may_answer.wait()
        self.server.on_ready(self)
        with contextlib.suppress(OSError):
            status, content = self.server.answer(body)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(content)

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


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (400, {"error": {"message": "No such model.", "code": "model_not_found"}}),
        (404, {"error": "No such model."}),
        (400, {"object": "error", "message": "No such model."}),
        (422, {"detail": [{"msg": "No such model.", "input": "Hello"}]}),
        (400, [{"error": {"message": "No such\nmodel.\x1b"}}]),
        (200, {"error": {"message": "No such model."}}),
        (200, json.loads(completion(None, refusal="No such model."))),
        (503, "No such model.\n"),
    ],
)
def test_a_servers_explanation_is_passed_on_however_it_is_wrapped(endpoint, caplog, status, body):
    endpoint.status = status
    endpoint.body = (body if isinstance(body, str) else json.dumps(body)).encode()
    result = LanguageModel(Llm(url=endpoint.url, deadline_s=30)).reword(JOB)
    assert result.error.endswith('It said: "No such model."')
    assert "No such model" not in caplog.text  # It could have quoted the person.


@pytest.mark.parametrize("shown", [KEY, f"'{KEY}'.", f"{KEY[:5]}****{KEY[-4:]}.", f"...{KEY[-4:]}"])
def test_an_explanation_shows_no_part_of_the_key(endpoint, shown):
    endpoint.status, endpoint.body = refusal(f"Wrong key: {shown} Get another.")
    result = LanguageModel(Llm(url=endpoint.url, api_key=KEY, deadline_s=30)).reword(JOB)
    assert result.error.endswith('"Wrong key: [key] Get another."')


def openai(efforts, at_the_limit=None):
    """A reasoning model, which thinks for 500 tokens unless its effort is none."""

    def answer(request):
        if "max_tokens" in request:
            return refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if (effort := request.get("reasoning_effort")) not in (None, *efforts):
            return refusal(f"Unsupported value: 'reasoning_effort' does not support '{effort}'.")
        if effort != "none" and request["max_completion_tokens"] < 500:
            return at_the_limit or (200, completion("", "length"))
        return 200, completion("I see.")

    return answer


def ollama(request):
    if request.get("reasoning_effort") == "none" and request["max_tokens"]:
        return 200, completion("I see.")
    return 200, completion("", "length", reasoning="The user greets me, so")


def thinks_aloud(request):
    text = "<think>" + "Hmm. " * 900 + "</think>I see."
    return 200, completion(text[: 4 * request["max_tokens"]])


@pytest.mark.parametrize(
    ("server", "effort"),
    [
        (openai(["none", "low"]), "none"),
        (openai(["minimal", "low"]), "minimal"),
        (openai(["low"], refusal("The max_tokens or model output limit was reached.")), "low"),
        (openai([]), None),
        (ollama, "none"),
        (thinks_aloud, "none"),
    ],
)
def test_a_thinking_model_is_asked_in_the_way_that_gets_its_text(endpoint, server, effort):
    endpoint.answer = server
    model = LanguageModel(Llm(url=endpoint.url, deadline_s=30))
    assert model.reword(JOB).text == "I see."
    endpoint.asked.clear()
    assert model.reword(JOB).text == "I see."
    assert [body.get("reasoning_effort") for _, _, body in endpoint.asked] == [effort]


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (completion("Hello there."), "ok", "answers in time"),
        (completion([{"type": "thinking"}, {"type": "text", "text": "Hi."}]), "ok", "in time"),
        (completion("", "length", reasoning_content="Hmm"), "warning", "tokens on thinking"),
        (completion("<think>Hmm. So"), "warning", "tokens on thinking"),
        (completion(" "), "warning", "no text"),
        (completion("and so and so", "length"), "warning", "no whole sentence"),
    ],
    ids=["plain", "parts", "thought", "thought aloud", "blank", "cut"],
)
def test_doctor_passes_only_a_model_that_says_something(endpoint, body, status, said):
    endpoint.body = body
    found, message = check_llm(Config(llm={"url": endpoint.url, "deadline_s": 30}))
    assert (found, said in message) == (status, True)


def test_a_model_that_misses_the_deadline_is_left_to_load_by_one_greeting(endpoint):
    endpoint.may_answer.clear()
    loaded = threading.Event()

    def load(handler):
        """As Ollama does, it loads the model only for a client that has stayed."""
        if not select.select([handler.connection], [], [], 0)[0]:
            loaded.set()

    endpoint.on_ready = load
    model = LanguageModel(Llm(url=endpoint.url, deadline_s=0.3))
    for _ in range(2):
        assert "did not answer" in model.reword(JOB).error
    live.wait_until(lambda: any("greet me" in json.dumps(body) for _, _, body in endpoint.asked))
    endpoint.may_answer.set()

    assert loaded.wait(30)
    model.keep_warm()  # It is warm, so this asks nothing.
    assert json.dumps(endpoint.asked).count("greet me") == 1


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
    live.wait_until(lambda: endpoint.asked)  # It is greeted before any turn, so that it loads.
    assert "greet me" in json.dumps(endpoint.asked.pop())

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
    assert answer("I can make myself a cup of tea.")["source"] == "script"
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
