"""HTTP for streams, as files that FFmpeg reads.

FFmpeg's own client drops the trusted certificates on the way to a playlist's pieces, ignores them on Windows, obeys
`http_proxy`, and follows redirects from https to http.
"""

import io
import os
from base64 import b64encode
from email.message import Message
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, IncompleteRead
from threading import Event
from urllib import request
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urljoin, urlsplit

from livefaces.errors import MediaError
from livefaces.media.certificates import tls_context
from livefaces.media.ffmpeg import av
from livefaces.media.source import Source

_FAILURES = (OSError, HTTPException, ValueError, MediaError)


class Client(request.BaseHandler):
    """Fetches one source's address, and all that it leads to. A login goes only to the host that it was written for.

    PyAV prints what its callbacks raise, addresses included. So a failure reads as the end of the data, and is kept in
    `failure`.
    """

    handler_order = 0  # `http_request` must come before the Host header is made

    def __init__(self, source: Source, timeout: float, stopping: Event) -> None:
        self.failure: Exception | None = None
        self._name, self._timeout, self._stopping = source.name, timeout, stopping
        self._secure = source.scheme == "https"
        self._moved: dict[str, str] = {}
        self._logins = request.HTTPPasswordMgrWithDefaultRealm()
        self._opener = request.OpenerDirector()  # `build_opener` would add proxies, FTP and local files
        self._opener.addheaders = [("User-Agent", "livefaces"), ("Accept", "*/*")]
        for handler in (
            self,
            request.HTTPHandler(),
            request.HTTPSHandler(context=tls_context(source)),
            request.HTTPCookieProcessor(),
            request.HTTPRedirectHandler(),
            request.HTTPDigestAuthHandler(self._logins),
            request.HTTPBasicAuthHandler(self._logins),
            request.HTTPErrorProcessor(),
            request.HTTPDefaultErrorHandler(),
            request.UnknownHandler(),
        ):
            self._opener.add_handler(handler)

    @property
    def over(self) -> bool:
        return bool(self.failure) or self._stopping.is_set()

    def get(self, url: str, offset: int = 0, end: int | None = None) -> HTTPResponse:
        headers = {"Range": f"bytes={offset}-{end - 1 if end else ''}"}
        response = self._opener.open(request.Request(url, headers=headers), timeout=self._timeout)
        if offset and response.status != HTTPStatus.PARTIAL_CONTENT:
            response.close()
            raise MediaError(f"{self._name}: the server cannot send part of a file. Download the video first.")
        return response

    def open_piece(self, url: str, flags: int, options: dict[str, str]) -> Download | io.BytesIO:
        """What a playlist names. This is PyAV's `io_open`."""
        try:
            if self.over:
                return io.BytesIO()
            address = url.removeprefix("crypto+")
            # FFmpeg does not learn that a playlist was redirected, and looks for its pieces at the old place.
            folder = urljoin(address, ".")
            if not urlsplit(address).path.endswith(".m3u8"):
                address = address.replace(folder, self._moved.get(folder, folder), 1)
            piece = Download(self, address, int(options.get("offset", 0)), int(options.get("end_offset", 0)))
            if piece.is_playlist:
                self._moved[folder] = urljoin(piece.name, ".")
            return _decrypted(piece, options) if url.startswith("crypto+") else piece
        except (*_FAILURES, av.FFmpegError) as error:
            if not (isinstance(error, HTTPError) and error.code == HTTPStatus.NOT_FOUND):  # live pieces expire
                self.failure = error
            return io.BytesIO()

    def http_request(self, asked: request.Request) -> request.Request:
        """The opener calls this before each request, redirects included."""
        url = urlsplit(asked.full_url)
        if self._secure and url.scheme != "https":
            raise MediaError(f"{self._name}: it leads from https to http, which is not followed. Check the server.")
        host = url.netloc.rpartition("@")[2]
        if url.username is not None:
            self._logins.add_password(
                None, f"{url.scheme}://{host}", unquote(url.username), unquote(url.password or "")
            )
        path, query = (quote(part, safe="%/?:@!$&'()*+,;=[]") for part in (url.path, url.query))
        asked.full_url = url._replace(netloc=host, path=path, query=query).geturl()
        return asked

    https_request = http_request

    def http_error_401(self, asked: object, answer: object, code: int, reason: str, headers: Message) -> None:
        """Puts the MD5 digest first. urllib looks no further for one, and Basic would send the password itself."""
        offers = headers.get_all("WWW-Authenticate", [])
        del headers["WWW-Authenticate"]
        for offer in sorted(offers, key=lambda offer: (not offer.lower().startswith("digest"), "SHA-" in offer)):
            headers["WWW-Authenticate"] = offer


class Download(io.RawIOBase):
    """One answer, as a file. `size` is None if the server gives none, as for a live stream."""

    def __init__(self, client: Client, url: str, offset: int = 0, end: int | None = None) -> None:
        self._client, self._position = client, 0
        self._response: HTTPResponse | None = None
        self._response = response = client.get(url, offset, end)
        self._url, self.size = response.url, response.length
        ranges = response.status == HTTPStatus.PARTIAL_CONTENT or response.headers["Accept-Ranges"] == "bytes"
        self._seekable = ranges and self.size is not None and not (offset or end)
        kind = response.headers.get_content_type()
        self.is_playlist = "mpegurl" in kind or response.peek().startswith(b"#EXTM3U")
        # A playlist's pieces are found from its name. Any other name would make FFmpeg go by the suffix.
        self.name = self._url if self.is_playlist else ""

    def read(self, size: int = -1) -> bytes:
        try:
            if self._client.over or (self.size is not None and self._position >= self.size):
                return b""
            self._response = self._response or self._client.get(self._url, self._position)
            data = self._response.read1(size)
            if not data and self._response.length:
                raise IncompleteRead(data)
        except _FAILURES as error:
            self._client.failure = error
            return b""
        self._position += len(data)
        return data

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seekable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size or 0)[whence]
        if position != self._position:
            self._position = position
            self._hang_up()
        return position

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _hang_up(self) -> None:
        if self._response:
            self._response.close()
        self._response = None


def _decrypted(piece: Download, options: dict[str, str]) -> io.BytesIO:
    """A piece that HLS encrypted with AES-128. FFmpeg has the cipher, and Python does not."""
    with piece:
        url = f"crypto:data:application/octet-stream;base64,{b64encode(piece.readall()).decode()}"
    with av.open(url, format="data", options={"key": options["key"], "iv": options["iv"]}) as plain:
        return io.BytesIO(b"".join(bytes(packet) for packet in plain.demux()))
