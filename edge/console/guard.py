"""Who may load the pages and open their sockets.

The pages hold no data, and a socket's key is its first message. So no cookie or other credential
exists that a browser would add to another site's request.

The operator gets in by the password or, without one, by an invitation in the printed address. That
works once, because a browser's history keeps it. Either is answered with the operator's key.
"""

import base64
import hmac
import ipaddress
import re
import secrets
import time
from collections.abc import Callable
from typing import Literal

from aiohttp.web import BaseRequest

from edge.common.folders import state_dir
from edge.common.keys import made_once
from edge.common.rate_limit import TokenBucket
from edge.common.text_file import read_secret
from edge.config.settings import Console

Role = Literal["operator", "participant"]

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
_WRONG_GUESSES = (10, 1 / 60)  # At once, and then per second.
_MOST_ADDRESSES = 1000
_UNINVITED = "Open the newest address that the command has printed. Each works once."


class Guard:
    def __init__(self, console: Console) -> None:
        self.scheme = "https" if console.uses_tls else "http"
        password = read_secret(console.password, console.password_file, "console.password")
        secret = made_once(state_dir() / "console.key", lambda: secrets.token_bytes(32))
        # Both keys outlast a restart, change with the password, and are no help in guessing that.
        digest = hmac.digest(secret, (password or "").encode(), "sha256")
        self.participant_key = password and base64.b32encode(digest[:10]).decode().lower()
        self.operator_key = digest[10:].hex()
        self.invitation = None if password else secrets.token_hex(12)
        self.on_invitation: Callable[[], None] = lambda: None
        self._keys = {"operator": password, "participant": self.participant_key}
        self._guesses: dict[tuple[str, Role], TokenBucket] = {}

    def refusal(self, request: BaseRequest, *, is_socket: bool) -> str | None:
        headers = request.headers
        host = ",".join(headers.getall("Host", [])).lower()
        if not self._is_ours(host):
            return "The console does not answer to this name. Use its IP address."
        if is_socket and headers.getall("Origin", []) != [f"{self.scheme}://{host}"]:
            return "Only the console's own pages may connect."
        is_foreign = {"cross-site", "same-site"} & {*headers.getall("Sec-Fetch-Site", [])}
        if is_foreign and headers.getall("Sec-Fetch-Dest", []) != ["document"]:
            return "Other sites may link to the console, but not include it."
        return None

    def key_refusal(self, role: Role, key: str, address: str) -> str | None:
        if role == "operator" and _is_same(key, self.operator_key):
            return None
        if role == "operator" and self.invitation:
            if not _is_same(key, self.invitation):
                return _UNINVITED
            self.invitation = secrets.token_hex(12)
            self.on_invitation()
            return None
        if (wanted := self._keys[role]) is None:
            return None
        if not key:
            return "Enter the password." if role == "operator" else "Use the link on the console."
        if len(self._guesses) > _MOST_ADDRESSES:
            del self._guesses[next(iter(self._guesses))]
        guesses = self._guesses.setdefault((address, role), TokenBucket(*_WRONG_GUESSES))
        if not guesses.has_one(time.monotonic()):
            return "Too many wrong tries. Wait a minute."
        if _is_same(key, wanted):
            return None
        guesses.take(time.monotonic())
        return "Wrong password." if role == "operator" else "This link is not valid."

    def _is_ours(self, host: str) -> bool:
        """Any site can point a name of its own at this computer, but not get it a certificate."""
        if not (found := _HOST.fullmatch(host)):
            return False
        name = found[1] or found[2]
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return name == "localhost" or (self.scheme == "https" and bool(self.participant_key))
        return True


def _is_same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(), wanted.encode())
