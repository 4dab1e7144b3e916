"""Where live frames come from, and what to call it without giving away a password."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import quote

from livefaces.errors import MediaError, UsageError
from livefaces.media.picture import check_rotation
from livefaces.media.region import Region, Zone

SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp", "rtmps")

# People paste passwords unescaped, so the login runs to the last @. Slashes and the scheme itself may be mistyped.
_ADDRESS = re.compile(
    rf"(?P<scheme>[a-z][a-z0-9+.-]+://|(?:{'|'.join(SCHEMES)}):/*|[a-z]+//)?"
    r"(?:(?P<user>[^/?#:\[]*):(?P<password>.*)@|(?P<token>[^/?#]*)@)?(?P<place>.*)",
    re.IGNORECASE | re.DOTALL,
)
# What was taken for a password may be a port and a path, or hold a query: host:80/a@b, or pw@host/path?mail=a@b.
_DOUBTFUL_PASSWORD = re.compile(r"\d+[/?].*|.*[@/].*\?.*=.*", re.DOTALL)
# Some cameras take their login in the path, as /user=admin_password=x&channel=1.
_SECRET_VALUE = re.compile(r"((?:pas|pw|token|key|secret|auth|sig|cred|code|session|jwt|\bp\b)[\w-]*=)[^&]+", re.I)
_WINDOWS_PATH = re.compile(r"[a-z]:[\\/]|\\\\", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Source:
    """A camera by its index or device path, a stream by its address, or a video file.

    `size_wh` and `rate` are asked of a camera, which gives the nearest that it has. A snapshot address is polled at
    `rate`. `rotate` turns each picture clockwise, in degrees. `certificate` is a PEM file with a stream server's own
    certificate, which is then the only one trusted. `zones` and `min_face` say which faces count: see `Region`.
    """

    address: int | str | os.PathLike[str]
    label: str | None = None
    size_wh: tuple[int, int] | None = None
    rate: float | None = None
    rotate: int = 0
    certificate: str | os.PathLike[str] | None = None
    zones: tuple[Zone, ...] = ()
    min_face: float = 0

    def __post_init__(self) -> None:
        check_rotation(self.rotate)
        object.__setattr__(self, "zones", Region(self.zones, self.min_face).zones)
        if self.certificate is not None and not self.secure:
            raise UsageError(f"{self.name}: only an https://, rtsps:// or rtmps:// stream has a certificate.")

    @property
    def scheme(self) -> str:
        """In lower case, and empty for a camera or a file."""
        return (self._parts["scheme"] or "").lower().rstrip(":/")

    @property
    def secure(self) -> bool:
        return self.scheme in ("rtsps", "https", "rtmps")

    @cached_property
    def kind(self) -> Literal["camera", "stream", "file"]:
        if isinstance(self.address, int) or self._text.startswith(("/dev/video", "/dev/v4l/")):
            return "camera"
        parts = self._parts
        if parts["scheme"]:
            return "stream"
        has_login = parts["password"] is not None and not _WINDOWS_PATH.match(self._text)
        if has_login and not os.path.lexists(self._text):  # an address whose scheme was left out
            return "stream"
        return "camera" if os.path.realpath(self._text).startswith("/dev/video") else "file"  # udev's links

    @cached_property
    def name(self) -> str:
        """The label, or else the address in a form that is safe to show."""
        if self.label:
            return self.label
        if isinstance(self.address, int):
            return f"camera {self.address}"
        if self.kind != "stream":
            return self._text
        parts = self._parts
        place = "…" if self._doubtful else _SECRET_VALUE.sub(r"\1***", parts["place"])
        return (parts["scheme"] or "") + place

    def url(self) -> str:
        """A stream's address for FFmpeg, with the login escaped. Never show it."""
        parts = self._parts
        scheme = (parts["scheme"] or "").lower()
        if scheme not in (f"{known}://" for known in SCHEMES):
            raise MediaError(f"{self.name}: a stream's address starts with one of {':// '.join(SCHEMES)}://")
        if self._doubtful:  # a wrong guess would send the password to another host
            raise MediaError(
                f"{self.name}: it is unclear where the password ends. Write / in it as %2F, and @ in the path as %40."
            )
        login = ":".join(quote(part, safe="%") for part in parts.group("user", "password", "token") if part is not None)
        return scheme + (f"{login}@" if login else "") + parts["place"]

    def __repr__(self) -> str:
        return f"Source({self.name!r})"

    @property
    def _text(self) -> str:
        return str(self.address) if isinstance(self.address, int) else os.fspath(self.address)

    @property
    def _parts(self) -> re.Match[str]:
        parts = _ADDRESS.fullmatch(self._text.strip())
        assert parts  # every part is optional
        return parts

    @property
    def _doubtful(self) -> bool:
        return bool(_DOUBTFUL_PASSWORD.fullmatch(self._parts["password"] or ""))
