"""Where the server listens, which host names it answers to, and its token."""

import os
import re
import secrets
import socket
import ssl
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

from livefaces.errors import LivefacesError, UsageError

LOOPBACK = "127.0.0.1"
TOKEN_VARIABLE = "LIVEFACES_TOKEN"
_HOST_AND_PORT = re.compile(r"(?:(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[\w.-]+)):)?(?P<port>[0-9]{1,5})", re.I)
_HOST_HEADER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?")


@dataclass(frozen=True)
class Listener:
    """Port 0 is any free one. Beyond loopback, the token and the faces would cross a network, so TLS is needed."""

    host: str
    port: int
    certificate: str | Path | None = None
    key: str | Path | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise UsageError(f"a port is from 0 to 65535, not {self.port}.")
        if bool(self.certificate) != bool(self.key):
            raise UsageError("a certificate and its key go together. Give both.", "no_certificate")
        if not (self.certificate or _is_loopback(self.host)):
            message = f'"{self.host}" can be reached from other machines. Give a certificate and its key, for HTTPS.'
            raise UsageError(message, "no_certificate")
        if self.certificate:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, password="")
            except OSError as error:
                cause = "they are no matching pair" if isinstance(error, ssl.SSLError) else error.strerror
                advice = "Give PEM files, and a key without a passphrase."
                raise UsageError(f"{self.certificate} and {self.key} cannot be used ({cause}). {advice}") from None

    @classmethod
    def parse(cls, address: str | int, certificate: str | Path | None, key: str | Path | None) -> Listener:
        if not (parts := _HOST_AND_PORT.fullmatch(str(address))):
            raise UsageError("the page's address is PORT or HOST:PORT, such as 8765 or localhost:8765.")
        return cls(parts["six"] or parts["name"] or LOOPBACK, int(parts["port"]), certificate, key)

    def bind(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            bound = socket.create_server((self.host, self.port), family=family)
        except (OSError, TypeError) as error:  # the second is for a name that cannot be encoded
            cause = str(getattr(error, "strerror", error)).partition(" (")[0]
            raise LivefacesError(f"{self.host}:{self.port} cannot be listened on ({cause}). Choose another.") from None
        # asyncio leaves this off for such a socket, and each answer's body would wait 40 ms behind its headers.
        bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return bound

    def url(self, port: int) -> str:
        host = socket.gethostname() if (ip := _ip(self.host)) and ip.is_unspecified else self.host
        return f"{'https' if self.certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"

    def answers_to(self, host_header: str) -> bool:
        """Another site can point a name of its own here, but not an IP address. A tunnel may change the port."""
        if not (parts := _HOST_HEADER.fullmatch(host_header.lower())):
            return False
        host, machine = parts[1] or parts[2], socket.gethostname().lower()
        if _is_loopback(self.host):
            return _is_loopback(host)
        return bool(_ip(host)) or host in ("localhost", self.host.lower(), machine, f"{machine.split('.')[0]}.local")


def choose_token() -> str:
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(16)
    if not re.fullmatch(r"[A-Za-z0-9._~+/=-]{16,512}", token):
        raise UsageError(f"{TOKEN_VARIABLE} takes 16 to 512 letters, digits or any of . _ ~ + / = -. Set another.")
    return token


def _is_loopback(host: str) -> bool:
    return ip.is_loopback if (ip := _ip(host)) else host.lower() == "localhost"


def _ip(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
