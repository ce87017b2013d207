"""The face's modules in a page of their own, under a strict Content-Security-Policy."""

from edge.dialog import faces
from tests.conftest import ROOT

STATIC = ROOT / "edge" / "console" / "static"
_ADDRESS = "http://localhost/"


def open_stage(page, html):
    """Playwright answers every request itself, so there is no server and no network."""

    def answer(route):
        if name := route.request.url.removeprefix(_ADDRESS):
            route.fulfill(path=STATIC / name, content_type="text/javascript")
        else:
            policy = {"Content-Security-Policy": "default-src 'none'; script-src 'self'"}
            route.fulfill(body=f"<!doctype html>{html}", content_type="text/html", headers=policy)

    page.route("**/*", answer)
    page.goto(_ADDRESS)


def expression(face_id="neutral", intensity=1.0, **fields):
    return {
        "blendshapes": faces.FACES[face_id].blendshapes(intensity),
        "head_tilt_deg": faces.FACES[face_id].head_tilt_deg * intensity,
        "transition_s": 0,
        "valid_for_s": 600,
        **fields,
    }
