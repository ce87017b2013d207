"""What a participant at the operator's browser, or someone on the network, can get at."""

import datetime
import hashlib
import re
import socket
import ssl
import stat

import pytest
from cryptography import x509
from playwright.sync_api import expect

from edge.console.server import REFUSED
from tests import live
from tests.console.kit import Socket, operator_address, serve, tab

PASSWORD = "sesame"


def enter(page, password):
    if password:
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")
    expect(page.locator("#device-id")).to_have_text("test")
    expect(page.locator("#app")).to_be_visible()


def assert_locked(page):
    expect(page.locator("#login-error")).to_have_text(re.compile("password|newest address"))
    expect(page.locator("#app")).to_be_hidden()
    expect(page.locator("#device-id")).to_be_empty()


@pytest.mark.slow
@pytest.mark.parametrize("password", [None, PASSWORD])
def test_no_way_leads_from_the_participants_page_to_the_console(browser, password):
    with serve(password=password) as server:
        printed = server.operator_address
        with tab(browser, printed) as page:
            enter(page, password)
            page.click("#avatar-link")
            expect(page.locator("#talk")).to_be_visible()
            assert page.context.pages == [page]  # No console is left open behind it.
            assert page.evaluate("sessionStorage.length + localStorage.length") == 0
            page.go_back()
            assert_locked(page)
            page.reload()
            assert_locked(page)
            for address in (server.address, printed):  # Trimmed, and from the history.
                for window in (page, page.context.new_page()):
                    window.goto(server.avatar_address)
                    window.goto(address)
                    assert_locked(window)
            page.goto(server.operator_address)
            enter(page, password)


def test_back_from_any_other_page_finds_the_console_locked(browser):
    with serve() as server, tab(browser, server.operator_address) as page:
        enter(page, None)
        page.goto("about:blank")
        page.go_back()
        assert_locked(page)


def test_a_page_that_the_browser_kept_alive_comes_back_locked(browser):
    with serve() as server, tab(browser, server.operator_address) as page:
        enter(page, None)
        # Chromium keeps no page that has a socket, but other browsers do.
        event = "name => dispatchEvent(new PageTransitionEvent(name, { persisted: true }))"
        page.evaluate(event, "pagehide")
        expect(page.locator("#app")).to_be_hidden()
        page.evaluate(event, "pageshow")
        assert_locked(page)


def test_a_tab_that_is_brought_back_later_as_a_reload_is_locked(browser):
    with serve() as server, tab(browser, server.operator_address) as page:
        enter(page, None)
        page.add_init_script("{ const now = Date.now; Date.now = () => now() + 11_000; }")
        page.reload()
        assert_locked(page)


@pytest.mark.parametrize("password", [None, PASSWORD])
def test_the_operator_stays_in_through_a_reload_and_a_restart(browser, lab, password):
    settings = {"port": live.free_port(), "password": password}
    with serve(**settings) as server:
        page = lab.enter(tab(browser, server.operator_address))
        enter(page, password)
        page.reload()
        enter(page, None)
    expect(page.locator("#banners")).to_contain_text("No connection")
    with serve(**settings):
        expect(page.locator("#banners")).to_contain_text("Broker lost")
        page.reload()
        enter(page, None)


def test_an_address_that_is_pasted_into_an_open_console_is_used_up_too(browser):
    with serve() as server, tab(browser, server.operator_address) as page:
        enter(page, None)
        page.goto(second := server.operator_address)
        live.wait_until(lambda: server.operator_address != second)
        page.goto(second)
        expect(page.locator("#banners")).to_contain_text("Broker lost")
        page.reload()
        enter(page, None)


def test_each_printed_address_works_once_and_is_followed_by_another(lab):
    console = lab.enter(live.start("console", console__port=live.free_port(), **lab.settings))
    first = operator_address(console)
    assert lab.enter(Socket(first, "operator")).wait("hello")
    for used in (first, first.partition("#")[0]):
        assert lab.enter(Socket(used, "operator")).closed.rcvd.code == REFUSED
    assert lab.enter(Socket(operator_address(console), "operator")).wait("hello")


@pytest.mark.slow
def test_off_loopback_it_serves_https_with_a_certificate_that_it_keeps(browser, lab, tmp_path):
    port = live.free_port()
    settings = {"console__bind": "0.0.0.0", "console__password": PASSWORD, "console__port": port}
    path, seen = tmp_path / "state" / "console-certificate.pem", set()
    for _ in range(2):
        with live.start("console", **settings, **lab.settings) as console:
            assert operator_address(console).startswith("https://")
            trusting = ssl.create_default_context(cafile=path)
            plain = socket.create_connection(("127.0.0.1", port))
            with trusting.wrap_socket(plain, server_hostname=socket.gethostname()) as secure:
                seen.add(der := secure.getpeercert(binary_form=True))
            assert hashlib.sha256(der).digest().hex(":").upper() in console.output
            with tab(browser, f"http://127.0.0.1:{port}/", ignore_https_errors=True) as page:
                enter(page, PASSWORD)
                assert page.url == f"https://127.0.0.1:{port}/"
        assert "Traceback" not in console.output
    assert len(seen) == 1
    assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}
    assert b"PRIVATE" not in path.read_bytes()
    certificate = x509.load_der_x509_certificate(der)  # Whatever date the computer has.
    assert certificate.not_valid_before_utc.timestamp() == 0
    assert certificate.not_valid_after_utc.year == datetime.MAXYEAR

    path.with_name("console-key.pem").write_text("half a file")
    result = live.affectd("console", **settings, **lab.settings)
    assert (result.returncode, "console-key.pem is damaged" in result.stderr) == (2, True)
