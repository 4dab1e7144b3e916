"""A hook's address. Any part of it may be a secret, so no message quotes it."""

import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote, urlsplit

from livefaces.errors import UsageError


@dataclass(frozen=True, repr=False)
class Address:
    secure: bool
    host: str
    port: int
    user: str | None
    password: str
    path: str
    query: str

    @classmethod
    def parse(cls, url: str, whose: str, ports: Mapping[str, int]) -> Self:
        """`ports` has the usual port of each scheme that is allowed."""
        try:
            parts = urlsplit(url.strip())
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
            url.encode()
        except ValueError:
            host = ""
        if not host or " " in host or not host.isprintable() or parts.scheme not in ports:
            form = f"{' or '.join(f'{scheme}://' for scheme in ports)}, then [USER:PASSWORD@]HOST[:PORT][/PATH]"
            raise UsageError(f"the address of {whose} must be {form}. In a password, write / ? # as %2F %3F %23.")
        # With user:12/34@host, a wrong guess would send the rest of the password to a host called "user".
        if "@" in parts.path + parts.query + parts.fragment and ":" in parts.netloc:
            raise UsageError(
                f"it is unclear where the password of {whose} ends. Write / in it as %2F, and @ in the path as %40."
            )
        user = None if parts.username is None else unquote(parts.username)
        password, secure = unquote(parts.password or ""), parts.scheme.endswith("s")
        return cls(secure, host, port or ports[parts.scheme], user, password, parts.path, parts.query)


def why_unreachable(error: BaseException | None) -> str:
    """The cause of a failed connection, in words that hold no part of the address."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return "its certificate is not trusted. Name your own authority in SSL_CERT_FILE"
    cause = "no TLS" if isinstance(error, ssl.SSLError) else getattr(error, "strerror", None) or "no proper answer"
    return f"cannot be reached ({cause}). Check its address, and that it is running"
