"""The server's side of TLS, which sends a browser that asks in plain HTTP on to HTTPS."""

import ssl
from typing import Any, cast

from edge.common.errors import InputError
from edge.common.keys import OwnCertificate
from edge.config.settings import Console

# OpenSSL has eaten the request, so only the browser still knows the address.
_PAGE = b'<script>location.replace(location.href.replace("http", "https"))</script>Use https://'
_USE_HTTPS = (
    b"HTTP/1.1 400 Bad Request\r\nContent-Type: text/html\r\nConnection: close\r\n"
    b"Content-Length: %d\r\n\r\n%s" % (len(_PAGE), _PAGE)
)


class _Handshake(ssl.SSLObject):
    outgoing: ssl.MemoryBIO

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLError as error:
            if error.reason != "HTTP_REQUEST":
                raise
            self.outgoing.read()
            self.outgoing.write(_USE_HTTPS)
            raise ssl.SSLWantReadError from None  # On any other, asyncio sends nothing.


class _Context(ssl.SSLContext):
    sslobject_class = _Handshake

    def wrap_bio(
        self, incoming: ssl.MemoryBIO, outgoing: ssl.MemoryBIO, *arguments: Any, **options: Any
    ) -> ssl.SSLObject:
        handshake = cast(_Handshake, super().wrap_bio(incoming, outgoing, *arguments, **options))
        handshake.outgoing = outgoing
        return handshake


def https_context(console: Console) -> tuple[ssl.SSLContext | None, str | None]:
    """With the certificate's fingerprint, if no authority vouches for it."""
    if not console.uses_tls:
        return None, None
    context = _Context(ssl.PROTOCOL_TLS_SERVER)
    if not console.cert_file:
        certificate = OwnCertificate("console")
        certificate.load_into(context)
        return context, certificate.fingerprint
    try:
        context.load_cert_chain(console.cert_file, console.key_file, password="")
    except OSError as error:
        raise InputError(
            f"Cannot use console.cert_file or key_file ({error.strerror}). Each must be a PEM file "
            "that this user may read, and the key must have no passphrase."
        ) from None
    return context, None
