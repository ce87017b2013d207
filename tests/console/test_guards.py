"""Other sites, other people on the network, and pages that misbehave."""

import contextlib
import functools
import http.client
import http.server
import itertools
import json
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from edge.console.peer import MOST_CALLS
from edge.console.server import MOST_MESSAGE_BYTES, MOST_PAGES, REFUSED
from edge.study.protocol import EXAMPLE, load_protocol
from edge.study.state import Study
from tests import live
from tests.conftest import require
from tests.console.kit import Socket, serve, tab

ATTEMPTS = """async ([address, key]) => {
  const loads = (tag, src) => new Promise((resolve) => {
    const element = Object.assign(document.createElement(tag), { src });
    element.onload = () => resolve(true);
    element.onerror = () => resolve(false);
    document.body.append(element);
  });
  const hears = (role) => new Promise((resolve) => {
    const socket = new WebSocket(`${address.replace("http", "ws")}/socket/${role}`);
    socket.onopen = () => socket.send(JSON.stringify({ key }));
    socket.onmessage = () => resolve(true);
    socket.onclose = () => resolve(false);
  });
  return {
    operator: await hears("operator"),
    participant: await hears("participant"),
    fetch: await fetch(address).then(() => true, () => false),
    image: await loads("img", `${address}/icon.svg`),
    script: await loads("script", `${address}/link.js`),
  };
}"""


def get(address, path, context=None, **headers):
    place = urlsplit(address).netloc
    secure = functools.partial(http.client.HTTPSConnection, context=context)
    with contextlib.closing((secure if context else http.client.HTTPConnection)(place)) as client:
        client.request("GET", path, headers=headers)
        response = client.getresponse()
        return response.status, response.headers, response.read()


@pytest.fixture
def other_site(tmp_path):
    (tmp_path / "index.html").write_text("<body>Another site")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_site_on_another_local_port_can_neither_read_nor_command(browser, other_site):
    with serve() as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(server.address + "/avatar")
        with Socket(server.operator_address, "operator") as operator:
            known = [server.address, operator.wait("hello")["key"]]
        assert all(page.evaluate(ATTEMPTS, known).values())
        page.goto(other_site)
        assert not any(page.evaluate(ATTEMPTS, known).values())
        link = f"<a href='{server.operator_address}'>go"
        page.set_content(f"<iframe src='{server.address}/'></iframe>{link}")
        assert page.frames[1].locator("#app").count() == 0
        page.click("a")
        expect(page.locator("#app")).to_be_visible()


def test_a_name_that_was_pointed_at_this_computer_gets_nothing(browser):
    with serve() as server, browser.new_context() as context:
        rebound = server.address.replace("127.0.0.1", "rebound.test")
        page = context.new_page()
        assert page.goto(rebound).status == 403
        port = urlsplit(server.address).port
        with (
            socket.create_connection(("127.0.0.1", port)) as sock,
            pytest.raises(InvalidStatus, match="403"),
        ):
            Socket(rebound, "operator", sock=sock).__enter__()
        assert get(server.address, "/", Host=f"localhost:{port}")[0] == 200


def test_only_the_pages_and_the_listed_pictures_are_served(tmp_path):
    folder = shutil.copytree(EXAMPLE.parent, tmp_path / "protocol")
    large = bytes(range(256)) * 30_000
    (folder / "storm.svg").write_bytes(large)
    study = Study(load_protocol(folder / "protocol.toml"), "P01")
    with serve(study=study) as server:
        status, headers, content = get(
            server.address, server._pages.address_of[folder / "storm.svg"]
        )
        assert (status, content == large) == (200, True)
        assert "sandbox" in headers["Content-Security-Policy"]
        for path in ("/../server.py", "/%2e%2e/hub.py", "/picture/storm.svg", "/protocol.toml"):
            assert get(server.address, path)[0] == 404
        headers = get(server.address, "/")[1]
        assert (headers["Server"], headers["Connection"]) == (None, "close")
        policy = headers["Content-Security-Policy"]
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_each_role_needs_its_own_key_and_guesses_run_out():
    with serve(password="sésame") as server:
        with Socket(server.address, "operator", "sésame") as operator:
            key = operator.wait("hello")["avatar"].removeprefix("/avatar#")
        with Socket(server.address, "participant", key) as participant:
            assert participant.wait("hello").keys() == {"mouths", "vrm"}
        wrong = [("participant", ""), ("participant", "sésame"), ("operator", "")]
        for role, given in [*wrong, *[("operator", key)] * 10, ("operator", "sésame")]:
            with Socket(server.address, role, given) as refused:
                assert (refused.heard, refused.closed.rcvd.code) == ([], REFUSED)
        assert "Too many" in refused.closed.rcvd.reason
    with serve(password="sésame") as same, serve(password="changed") as other:
        assert same.avatar_address.endswith(key)
        assert not other.avatar_address.endswith(key)


def test_the_console_asks_for_its_password_over_https(browser, tmp_path):
    require(shutil.which("openssl"), "openssl")
    files = {"cert_file": tmp_path / "cert.pem", "key_file": tmp_path / "key.pem"}
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab"
    paths = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files["cert_file"]]
    subprocess.run([*command.split(), *paths, "-keyout", files["key_file"]], check=True)
    with (
        serve(password="sesame", **files) as server,
        tab(browser, server.address, ignore_https_errors=True) as page,
    ):
        trusting = ssl.create_default_context(cafile=files["cert_file"])
        assert get(server.address, "/avatar", trusting)[0] == 200
        for password, outcome in (("wrong", "#login-error"), ("sesame", "#banners")):
            page.get_by_label("Password").fill(password)
            page.keyboard.press("Enter")
            expect(page.locator(outcome)).to_contain_text(["Wrong", "Broker"][password != "wrong"])
        page.reload()
        expect(page.locator("#avatar-link")).to_have_text(server.avatar_address)
        assert page.context.cookies() == []


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (["x" * (MOST_MESSAGE_BYTES + 1)], 1009),
        (["[" * 10_000], 1007),
        (['{"verb": "mark", "fields": 3}'], 1007),
        (itertools.repeat('{"verb": "floor"}', 100 * MOST_CALLS), 1008),
    ],
)
def test_a_page_that_sends_too_much_or_nonsense_is_closed_alone(messages, code):
    with (
        serve() as server,
        Socket(server.operator_address, "operator") as operator,
        Socket(server.address, "participant") as page,
    ):
        with contextlib.suppress(ConnectionClosed):
            for message in messages:
                page.connection.send(message)
        assert live.wait_until(lambda: page.closed).rcvd.code == code
        assert "broker cannot be reached" in operator.call("mark", label="x")["error"]


def test_participants_pages_cannot_crowd_the_operator_out():
    with serve() as server, contextlib.ExitStack() as stack:
        pages = [
            stack.enter_context(Socket(server.address, "participant"))
            for _ in range(MOST_PAGES + 1)
        ]
        assert [bool(page.closed) for page in pages] == [False] * MOST_PAGES + [True]
        assert stack.enter_context(Socket(server.operator_address, "operator")).wait("hello")


def test_a_page_that_stops_reading_is_cut_off_and_holds_nobody_up(lab, puppet):
    server = lab.enter(serve(lab.port))
    reading = lab.enter(Socket(server.operator_address, "operator"))
    reading.wait("link", daemon="online")
    address = server.address.replace("http", "ws") + "/socket/operator"
    with connect(address, origin=server.address, max_queue=1, proxy=None) as stalled:
        stalled.send(json.dumps({"key": reading.wait("hello")["key"]}))
        stalled.recv()
        for turn in range(1, 61):
            puppet.say("response", text="x" * 400_000, turn_id=turn)
            reading.wait("response", turn_id=turn)
        heard = []
        with pytest.raises(ConnectionClosed):
            heard.extend(iter(lambda: stalled.recv(20), None))
    assert sum('"response"' in message for message in heard) < 60


@pytest.mark.slow
def test_a_port_in_use_or_a_bad_certificate_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = {"console__port": taken.getsockname()[1], "mqtt__port": live.free_port()}
        result = live.affectd("console", **settings)
    assert (result.returncode, "change console.port" in result.stderr) == (1, True)
    files = {"console__cert_file": tmp_path / "none", "console__key_file": tmp_path / "none"}
    result = live.affectd("console", **settings, **files)
    assert (result.returncode, "PEM" in result.stderr) == (2, True)


def test_neither_command_loads_the_kernels():
    code = "import sys, edge.cli.console, edge.cli.study; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
