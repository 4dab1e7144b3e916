"""A video's sound, carried over into an MP4."""

from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO

from livefaces.media.demuxing import read_on
from livefaces.media.ffmpeg import av
from livefaces.outputs.delay import first_stamp

PLAYS_EVERYWHERE = "aac", "mp3", "mp3float"  # other codecs, and what the MP4 muxer refuses, are converted to AAC
CONVERTED_RATE = 48_000
LEAD_IN = 0.05  # seconds before the start, which a decoder needs to warm up
MAX_DISORDER = 0.25  # seconds; a longer step back is the joint of two recordings


class Sound:
    """Copies the first sound track, from `start` seconds after the first picture. Without one, it does nothing."""

    def __init__(
        self,
        source: av.container.InputContainer,
        picture: av.VideoStream,
        target: av.container.OutputContainer,
        start: float,
    ) -> None:
        self._source, self._target = source, target
        self._origin = first_stamp(picture) + start
        self._packets: Iterator[tuple[float, av.Packet]] = iter(())
        self._encoder: av.AudioStream | None = None
        if stream := next((stream for stream in source.streams.audio if stream.codec_context), None):
            stream.discard, picture.discard = av.stream.Discard.default, av.stream.Discard.all
            if stream.codec_context.name in PLAYS_EVERYWHERE and _can_mux(stream):
                self._copy = target.add_stream_from_template(stream)
            else:
                layout = "mono" if stream.codec_context.channels == 1 else "stereo"
                self._encoder = target.add_stream("aac", CONVERTED_RATE, layout=layout)
            self._packets = self._timed(stream)
        self._next = next(self._packets, None)

    def write_until(self, time: float) -> None:
        while self._next and self._next[0] < time:
            self._write(*self._next)
            self._next = next(self._packets, None)

    def finish(self, time: float) -> None:
        self.write_until(time)
        if self._encoder:
            self._target.mux(self._encoder.encode())

    def _timed(self, stream: av.AudioStream) -> Iterator[tuple[float, av.Packet]]:
        """The packets with their times in the copy, which only ever rise."""
        tick, last, following = float(stream.time_base or 1), -LEAD_IN, -self._origin
        for packet in filter(None, read_on(self._source, stream)):  # the scan has reported any damage
            time = following if packet.pts is None else packet.pts * tick - self._origin
            if time < following - MAX_DISORDER and last > 0:
                self._origin, time = self._origin + time - following, following
            following = time + (packet.duration or 0) * tick
            if time > last:
                yield (last := time), packet

    def _write(self, time: float, packet: av.Packet) -> None:
        if not self._encoder:
            packet.pts = packet.dts = round(time / packet.time_base)
            packet.stream = self._copy
            self._target.mux(packet)
            return
        try:
            for frame in packet.decode():
                assert isinstance(frame, av.AudioFrame)
                frame.pts, frame.time_base = round(time * frame.sample_rate), Fraction(1, frame.sample_rate)
                time += frame.samples / frame.sample_rate
                self._target.mux(self._encoder.encode(frame))
        except av.InvalidDataError, ValueError:
            return  # one damaged packet is a short silence


def _can_mux(stream: av.AudioStream) -> bool:
    """Return whether the MP4 muxer accepts the parameters of `stream`. It refuses MP3 under 16 kHz, for example."""
    try:
        with av.open(BytesIO(), "w", "mp4") as container:
            container.add_stream_from_template(stream)
            container.start_encoding()
    except av.FFmpegError, ValueError:
        return False
    return True
