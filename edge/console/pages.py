"""The files that are served, with the headers that keep other sites away from them."""

import secrets
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path

from aiohttp.web import Response

from edge.study.protocol import PICTURE_TYPES

_STATIC = Path(__file__).with_name("static")
_TYPES = PICTURE_TYPES | {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
}
_CLOSED = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
# The textures inside a VRM file are read as blobs.
_PAGE_POLICY = (
    f"{_CLOSED}; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self' blob:"
)
# A lab's SVG may style itself, but not run a script as one of our pages.
_PICTURE_POLICY = f"{_CLOSED}; style-src 'unsafe-inline'; img-src data:; sandbox"


class Pages:
    """Addresses are looked up, never joined to a folder, so no other file can be named."""

    def __init__(self, pictures: Iterable[Path], vrm: Path | None = None) -> None:
        # A picture's name could give away what it is meant to stir.
        self.address_of = {path: f"/picture/{secrets.token_hex(16)}" for path in pictures}
        self._files = {f"/{path.name}": path for path in _STATIC.iterdir() if path.suffix in _TYPES}
        self._files |= {"/": _STATIC / "console.html", "/avatar": _STATIC / "avatar.html"}
        self._files |= {address: path for path, address in self.address_of.items()}
        # A character's licence may forbid handing it to whoever reaches the port.
        self.vrm, self.vrm_address = vrm, vrm and f"/character/{secrets.token_hex(16)}"
        if vrm:
            self._files[str(self.vrm_address)] = vrm

    def get(self, address: str) -> Response:
        if not (path := self._files.get(address)):
            return plain(HTTPStatus.NOT_FOUND, "There is no such page. Try / or /avatar.")
        try:
            content = path.read_bytes()
        except OSError as error:
            return plain(HTTPStatus.NOT_FOUND, f"Cannot read the file: {error.strerror}.")
        if address == self.vrm_address:
            return _response(HTTPStatus.OK, content, "model/gltf-binary", _CLOSED)
        policy = _PICTURE_POLICY if path in self.address_of else _PAGE_POLICY
        return _response(HTTPStatus.OK, content, _TYPES[path.suffix.lower()], policy)


def plain(status: HTTPStatus, text: str) -> Response:
    return _response(status, f"{text}\n".encode(), "text/plain; charset=utf-8", _CLOSED)


def _response(status: HTTPStatus, content: bytes, content_type: str, policy: str) -> Response:
    headers = {
        "Content-Type": content_type,
        "Cache-Control": "no-store",
        "Content-Security-Policy": policy,
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "DENY",
    }
    return Response(status=status, body=content, headers=headers)
