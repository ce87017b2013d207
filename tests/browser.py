"""A real browser for the tests of the pages."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright

from tests.conftest import require

_OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
)


@contextlib.contextmanager
def chromium(*flags):
    """The system's Chromium, as a Playwright Browser. With no windows, a page costs a third."""
    program = shutil.which("chromium-headless-shell")
    require(program, "chromium-headless-shell")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=[*_OFFLINE, *flags]) as browser,
    ):
        yield browser
