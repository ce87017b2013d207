"""Keys and certificates that are made on first use, and kept in the state folder."""

import datetime
import fcntl
import hashlib
import ipaddress
import os
import re
import socket
import ssl
from collections.abc import Callable
from pathlib import Path

from edge.common.errors import AffectdError, InputError
from edge.common.folders import state_dir, write_privately

# A Pi has no battery for its clock. The end is RFC 5280's value for none.
_VALID = datetime.datetime(1970, 1, 1), datetime.datetime(9999, 12, 31, 23, 59, 59)


def made_once(path: Path, make: Callable[[], bytes]) -> bytes:
    """Commands that start together get the same content."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if not (path.exists() and path.stat().st_size):
                write_privately(path, make())
            return path.read_bytes()
        finally:
            os.close(folder)
    except OSError as error:
        raise AffectdError(
            f"Cannot keep a key in {path} ({error.strerror}). Set STATE_DIRECTORY to a folder "
            "that this user may write to."
        ) from None


class OwnCertificate:
    """A server's self-signed certificate. It never changes, so a client trusts it once."""

    def __init__(self, server: str) -> None:
        self._server = server
        self.path = state_dir() / f"{server}-certificate.pem"
        self._key_path = state_dir() / f"{server}-key.pem"

    def load_into(self, context: ssl.SSLContext) -> None:
        both = made_once(self._key_path, lambda: _key_and_certificate(self._server))
        try:
            context.load_cert_chain(self._key_path, password="")
        except ssl.SSLError:
            raise InputError(f"{self._key_path} is damaged. Delete it to get a new one.") from None
        public = both[both.index(b"-----BEGIN CERTIFICATE") :]
        if made_once(self.path, lambda: public) != public:
            write_privately(self.path, public)

    @property
    def fingerprint(self) -> str:
        """SHA-256, as browsers show it."""
        der = ssl.PEM_cert_to_DER_cert(self.path.read_text())
        return hashlib.sha256(der).digest().hex(":").upper()


def _key_and_certificate(server: str) -> bytes:
    """It names no network address, as those change, and can vouch for no other certificate."""
    from cryptography import x509  # Late: it costs time and memory, and is needed once.
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    host = re.sub(r"[^a-z0-9.-]", "-", socket.gethostname().lower())
    title = f"affectd {server} on {host}"[:64]
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, title)])
    names = [
        *map(x509.DNSName, (host, f"{host}.local", "localhost")),
        *(x509.IPAddress(ipaddress.ip_address(address)) for address in ("127.0.0.1", "::1")),
    ]
    certificate = (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), *_VALID
        )
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
