"""Network streams, decoded as they come."""

import os
import ssl
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from errno import EIO
from http.client import HTTPException, IncompleteRead
from itertools import chain, takewhile
from threading import Event
from time import monotonic
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from livefaces.errors import MediaError
from livefaces.media.certificates import ffmpeg_tls_options, refused_by_ffmpeg, tls_context, untrusted
from livefaces.media.clock import Clock
from livefaces.media.decoding import LONGEST_PAUSE, USUAL_RATE
from livefaces.media.downloads import Client, Download
from livefaces.media.ffmpeg import DECODER_OPTIONS, av, choose_video
from livefaces.media.picture import Picture
from livefaces.media.planes import Converter
from livefaces.media.playback import Pacer
from livefaces.media.source import Source

OPEN_SECONDS = 8.0  # a camera that starts its encoder on demand takes a few
SILENCE_SECONDS = 5.0  # above a Wi-Fi hiccup and the slowest cameras' one frame a second
PLAYLIST_SILENCE_SECONDS = 20.0  # HLS comes in pieces of up to 10 s
KEYFRAME_SECONDS = 30.0  # above the keyframe interval of cameras' "smart" codecs
BACKLOG_SECONDS = 1.0  # decoding for this long with never a wait for the network means that it cannot keep up
_A_WAIT = 0.002  # a packet that has already arrived is read in a tenth of this
SNAPSHOT_RATE = 5.0  # requests a second: enough to follow a face, and little for a camera

_NO_ANSWER = "no answer in time. Check the camera and the network."
_STOPPED = "the stream stopped. Check the camera and the network."
_OPTIONS = {
    **DECODER_OPTIONS,
    "protocol_whitelist": "rtsp,rtsps,rtp,rtmp,rtmps,tcp,tls",  # no files and no proxies
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "http_persistent": "0",  # with it, the HLS reader takes a Download for a connection of its own
    # By default FFmpeg studies 5 s of the stream first, and holds packets back to fill in their timestamps.
    "analyzeduration": "500000",
    "fpsprobesize": "0",
    "fflags": "-genpts",
}
_FAILURES = (av.FFmpegError, OSError, HTTPException, ValueError)


def prepare_stream(source: Source) -> None:
    """Refuses a faulty address or certificate file, and keeps FFmpeg from going to the stream through a proxy."""
    url = source.url()
    if source.certificate:
        tls_context(source)
    # FFmpeg takes its TLS through `http_proxy`, and its RTSP reader has no option against that.
    if source.scheme in ("rtsps", "rtmps") and "http_proxy" in os.environ:
        hosts = os.environ.get("no_proxy", os.environ.get("NO_PROXY", "")).split(",")
        with suppress(ValueError):  # opening it will tell
            os.environ["no_proxy"] = ",".join(filter(None, dict.fromkeys([*hosts, urlsplit(url).hostname])))


class Stream:
    """A stream, from connecting to its end or its loss."""

    def __init__(self, source: Source, stopping: Event) -> None:
        self._source = source
        self._client = Client(source, OPEN_SECONDS, stopping) if source.scheme in ("http", "https") else None
        self._opened = ExitStack()
        self._recorded = False

    def pictures(self, stopping: Event) -> Generator[tuple[Picture, float | None]]:
        """Ends only if the address is a recording. A live stream that stops raises MediaError."""
        while not stopping.is_set():
            asked, count = monotonic(), 0
            failure: Exception | None = None
            try:
                with self._opened:
                    for picture in self._play(stopping):
                        count += 1
                        yield picture, None
            except _FAILURES as error:
                # RTSP reports a silent server as invalid data.
                silent = isinstance(error, av.InvalidDataError) and not count and monotonic() - asked > OPEN_SECONDS
                failure = TimeoutError() if silent else error
            except MediaError as error:
                failure = error
            if failure := (self._client.failure if self._client else None) or failure:
                raise _explain(self._source, failure)  # out here, so that an error with the password is not chained
            if self._client and count == 1:  # a snapshot
                stopping.wait(asked + 1 / (self._source.rate or SNAPSHOT_RATE) - monotonic())
            elif count and self._recorded:
                return
            else:
                raise MediaError(f"{self._source.name}: {_STOPPED if count else 'no picture came. Check the address.'}")

    def close(self) -> None:
        self._opened.close()

    def _play(self, stopping: Event) -> Iterator[Picture]:
        container = self._opened.enter_context(self._open())
        video = choose_video(container, self._source.name, threads=1)  # each further one would delay by a frame
        convert, clock, pacer = Converter(video), Clock(1 / USUAL_RATE, LONGEST_PAUSE), Pacer(stopping)
        coming = takewhile(lambda _: not stopping.is_set(), container.demux(video))
        packets = (packet for packet in coming if packet.size)  # a decoder would take an empty one for the end
        paced = self._recorded or container.format.name == "hls"
        for frame in self._decode(video, packets if paced else keeping_up(packets)):
            if paced:
                pacer.wait_until(clock.tick(frame.time))
            yield convert(frame)

    def _open(self) -> av.container.InputContainer:
        url = self._source.url()
        if not self._client:
            options = _OPTIONS | ffmpeg_tls_options(self._source, OPEN_SECONDS)
            try:
                return av.open(url, "r", options=options, timeout=(OPEN_SECONDS, SILENCE_SECONDS))
            except av.FFmpegError as error:
                if self._source.secure and (error.errno == EIO or isinstance(error, av.error.UnknownError)):
                    raise refused_by_ffmpeg(self._source) from None
                raise
        file = self._opened.enter_context(Download(self._client, url))
        container = av.open(
            file,
            "r",
            format="hls" if file.is_playlist else None,
            options=_OPTIONS | {"protocol_whitelist": "none"},
            buffer_size=1 << 20,  # each read waits for Python's lock, so a frame should take few
            timeout=(OPEN_SECONDS, PLAYLIST_SILENCE_SECONDS),
            io_open=self._client.open_piece,
        )
        # A live fragmented MP4 has a duration too: that of its first fragments.
        self._recorded = bool(container.duration if file.is_playlist else file.size)
        return container

    def _decode(self, video: av.VideoStream, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
        last_picture = monotonic()
        for packet in chain(packets, [None]):  # None drains the decoder
            with suppress(av.FFmpegError):  # the next keyframe mends it
                for frame in video.codec_context.decode(packet):
                    yield frame
                    last_picture = monotonic()
            if monotonic() - last_picture > KEYFRAME_SECONDS:
                raise MediaError(
                    f"{self._source.name}: no picture in the stream can be decoded. Set the camera to H.264."
                )


def keeping_up(packets: Iterable[av.Packet]) -> Iterator[av.Packet]:
    """The packets, less those from when a backlog builds up until the first keyframe after it has gone."""
    asked = last_wait = last_given = monotonic()
    skipping = False
    for packet in packets:
        if (now := monotonic()) - asked > _A_WAIT:
            last_wait = now
        behind = now - last_wait > BACKLOG_SECONDS
        skipping = behind or (skipping and not packet.is_keyframe)
        if not skipping or now - last_given > KEYFRAME_SECONDS:  # a stream need not mark its keyframes
            skipping, last_given = False, now
            yield packet
        asked = monotonic()


def _explain(source: Source, error: Exception) -> MediaError:
    """The error in words of our own: theirs may quote the address."""
    if isinstance(error, URLError) and isinstance(error.reason, Exception):
        error = error.reason
    match error:
        case MediaError():
            return error
        case ssl.SSLCertVerificationError():
            return untrusted(source, error)
        case av.error.HTTPUnauthorizedError() | av.error.HTTPForbiddenError() | HTTPError(code=401 | 403):
            cause = "the login was refused. Check the user name and the password."
        case av.error.HTTPNotFoundError() | HTTPError(code=404):
            cause = "the server has no stream at this path. Check the address."
        case HTTPError():
            cause = f"the server answered with status {error.code}. Check the address, and the camera."
        case av.error.ExitError() | TimeoutError():
            cause = _NO_ANSWER
        case av.error.InvalidDataError():
            cause = "what came back is not video. Check the address."
        case IncompleteRead():
            cause = _STOPPED
        case ssl.SSLError():
            cause = f"no TLS connection came about ({error.reason}). Check the port, and that it offers TLS 1.2."
        case _:
            detail = getattr(error, "strerror", None) or "no proper answer"
            cause = f"cannot be reached ({detail}). Check the address, and that the camera is on."
    return MediaError(f"{source.name}: {cause}")
