"""Which servers are trusted: those that an authority vouches for, or the one with a source's own certificate."""

import os
import socket
import ssl
import sys
from pathlib import Path
from urllib.parse import urlsplit

import certifi

from livefaces.errors import MediaError
from livefaces.media.source import Source

_PORTS = {"rtsps": 322, "rtmps": 443}
_NO_CHECK_TIME = 0x200000  # OpenSSL's X509_V_FLAG_NO_CHECK_TIME, which `ssl` does not name


def authorities_context() -> ssl.SSLContext:
    context = ssl.create_default_context()  # on Windows, this loads the system's store
    if not ssl.get_default_verify_paths().cafile:
        context.load_verify_locations(certifi.where())
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # a home-made authority seldom states its key's usage
    return context


def tls_context(source: Source) -> ssl.SSLContext:
    if source.certificate is None:
        return authorities_context()
    own = _read_certificate(source.name, source.certificate)

    class OwnCertificateOnly(ssl.SSLSocket):
        def do_handshake(self, block: bool = False) -> None:
            super().do_handshake(block)
            if self.getpeercert(binary_form=True) != own:  # or an authority's file would let in all that it signed
                raise ssl.SSLCertVerificationError

    # A camera's certificate seldom holds its address or the right dates, and its key may be short.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.sslsocket_class, context.check_hostname = OwnCertificateOnly, False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _NO_CHECK_TIME
    context.set_ciphers("DEFAULT:@SECLEVEL=1")
    context.load_verify_locations(cadata=own)
    return context


def ffmpeg_tls_options(source: Source, timeout: float) -> dict[str, str]:
    """The options by which FFmpeg checks the same. Raises OSError if the server fails a handshake of our own.

    That handshake sends nothing. It is there because FFmpeg gives no cause for a refusal.
    """
    # The wheels' GnuTLS looks for authorities only where Red Hat keeps them.
    trusted = source.certificate or ssl.get_default_verify_paths().cafile or certifi.where()
    options = {"tls_verify": "1", "ca_file": os.fspath(trusted)}
    if source.scheme in _PORTS:
        url = urlsplit(source.url())
        with (
            socket.create_connection((url.hostname, url.port or _PORTS[source.scheme]), timeout) as plain,
            tls_context(source).wrap_socket(plain, server_hostname=url.hostname) as secure,
        ):
            if source.certificate:  # FFmpeg always compares a name, so it is given the certificate's own
                options["verifyhost"] = _first_name(secure.getpeercert() or {})
    return options


def untrusted(source: Source, error: ssl.SSLCertVerificationError) -> MediaError:
    if source.certificate:
        cause = f"the server's certificate is not the one in {source.certificate}. If it was renewed, save it again."
    else:
        cause = (
            f"the server's certificate is not trusted ({error.verify_message.removesuffix('.')}). "
            "If the camera signed its own, save it as a PEM file, and name that as the source's certificate."
        )
    return MediaError(f"{source.name}: {cause}", "untrusted")


def refused_by_ffmpeg(source: Source) -> MediaError:
    """For a certificate that passed our own handshake."""
    advice = "Have the camera make a new one, in date and with a host name in it, and save that."
    if sys.platform == "win32":  # Schannel reads no file
        advice = "On Windows, it must also be in the system's store: certutil -user -addstore Root FILE"
    return MediaError(f"{source.name}: FFmpeg refused the server's certificate. {advice}", "untrusted")


def _read_certificate(name: str, path: str | os.PathLike[str]) -> bytes:
    try:
        with Path(path).open(encoding="ascii", errors="ignore") as file:
            _, content = file.read(100_000).split(ssl.PEM_HEADER)
        own = ssl.PEM_cert_to_DER_cert(ssl.PEM_HEADER + content.partition(ssl.PEM_FOOTER)[0] + ssl.PEM_FOOTER)
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=own)
    except ValueError, ssl.SSLError:
        raise MediaError(f"{name}: {path} must hold one certificate, as PEM. Save only the camera's own.") from None
    except OSError as error:
        raise MediaError(f"{name}: the certificate {path} cannot be read ({error.strerror}). Check its path.") from None
    return own


def _first_name(certificate: dict) -> str:
    names = [name for kind, name in certificate.get("subjectAltName", ()) if kind in ("DNS", "IP Address")]
    names += [name for part in certificate["subject"] for kind, name in part if kind == "commonName"]
    return names[0] if names else ""
