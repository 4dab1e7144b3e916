"""One pass through a video file."""

import os
from collections.abc import Iterator
from itertools import chain, dropwhile, takewhile
from math import inf

from livefaces.errors import MediaError
from livefaces.media.clock import Clock
from livefaces.media.containers import is_cut_short, open_container
from livefaces.media.damage import Damage
from livefaces.media.demuxing import Demuxer
from livefaces.media.ffmpeg import av, choose_video
from livefaces.media.picture import Frame
from livefaces.media.planes import Converter
from livefaces.media.skimming import Skimmer, Timed
from livefaces.media.skipping import skip_to

USUAL_RATE = 25.0  # FFmpeg's assumption too, where a file gives none
LONGEST_PAUSE = 10.0  # in formats that are joined end to end, a longer jump is a joint; the ffmpeg command's figure
ONE_THREAD_PIXELS = 1280 * 720  # up to this, one thread outruns the recogniser, and more cost a sixth more work
LATENCY = 1.0  # seconds by which the packets may be ahead of the frames

Decoded = tuple[av.VideoFrame, bool, list[float]]  # whether it is the first after a hole, and the stamps skipped


class Decoding:
    """An open file, whose frames can be read once, on one thread. `stop` may be called from another."""

    def __init__(self, path: str | os.PathLike[str], threads: int) -> None:
        self._path = path
        self.container = open_container(path)
        try:
            self.stream = choose_video(self.container, path, threads)
            if self.stream.cctx.width * self.stream.cctx.height <= ONE_THREAD_PIXELS:
                self.stream.cctx.thread_count = 1
        except Exception:
            self.container.close()
            raise
        self.rate = float(self.stream.guessed_rate or self.stream.average_rate or USUAL_RATE)
        self._tick = float(self.stream.time_base or 1)
        joinable = av.format.Flags.ts_discont in av.format.Flags(self.container.format.flags)
        self._longest_pause = max(LONGEST_PAUSE, 2 / self.rate) if joinable else inf
        # AVI stores only the order of decoding, and FFmpeg's guess at the order of showing is unsound.
        self._stamps_unsound = self.container.format.name == "avi" and self.stream.codec_context.has_b_frames
        self._demuxer, self._stopped = Demuxer(path, self.container, self.stream), False
        self._skimmer, self._sparing = Skimmer(1 / self.rate), False

    def stop(self) -> None:
        self._stopped = True

    def frames(self, start: float, end: float, rotate: int, skim: bool) -> Iterator[Frame]:
        convert, timed = Converter(self.stream), self._timed(start, end, skim)
        for each in self._skimmer.thinned(timed) if skim else timed:
            yield Frame(convert(each.pixels).rotated(rotate), each.time, each.number, each.after_hole, each.skipped)

    def _timed(self, start: float, end: float, skim: bool) -> Iterator[Timed]:
        clock = Clock(1 / self.rate, self._longest_pause)
        decoded, first_index = self._decode_near(start, clock)
        time, index = None, first_index - 1
        damaged: list[tuple[float, float]] = []  # the first and the latest such stretch
        for frame, after_hole, stamps in decoded:
            skipped, index = tuple(map(clock.tick, stamps)), index + len(stamps) + 1
            before, time = time or 0.0, clock.tick(self._seconds(frame), after_hole=after_hole)
            self._sparing = skim and start <= time < end - LATENCY and self._has_a_packet_a_frame(frame)
            if (after_hole or self._damage.spoilt) and time >= start:
                damaged[1:] = [(before, time)]
            if time >= end:
                break
            if time >= start:
                yield Timed(frame, time, index, after_hole, skipped)
        else:
            if is_cut_short(self._path, self.stream) and time is not None:
                message = f"{self._path}: the file is cut short at {time:.1f} s. Copy the whole file again."
                raise MediaError(message, "damaged")
            if time is None and not first_index:
                raise MediaError(f"{self._path}: no picture in it can be decoded. Copy or export it again.")
            if self._demuxer.ends_in_a_hole or self._damage.ends_in_a_hole():
                damaged[1:] = [(time or start, inf)]
        if damaged:
            since, until = f"{damaged[0][0]:.1f} s", "its end" if damaged[-1][1] == inf else f"{damaged[-1][1]:.1f} s"
            place = f"at {since}" if since == until else f"between {since} and {until}"
            message = f"{self._path}: the video is damaged {place}, so faces there may be missed. Copy it again."
            raise MediaError(message, "damaged")

    def _decode_near(self, start: float, clock: Clock) -> tuple[Iterator[Decoded], int]:
        """The frames from some point at or before `start`, and the first one's index. The clock is set to it."""
        packets = takewhile(lambda _: not self._stopped, self._demuxer.packets())
        if start <= 0:
            return self._decode(packets), 0
        # Only decoding tells which frame is the first: a recording may begin between keyframes.
        opening: list[av.Packet] = []
        first, after_hole, _ = next(self._decode(_noted(packets, opening)), (None, False, []))
        self.stream.codec_context.flush_buffers()
        if first is None or first.pts is None or after_hole or not self._has_a_packet_a_frame(first):
            return self._decode(chain(opening, packets)), 0
        rest = chain(opening, packets)
        key = skip_to(rest, first.pts, first.pts + start / self._tick, self._longest_pause / self._tick)
        clock.resume(first.pts * self._tick, key.stamp * self._tick)
        decoded = self._decode(chain(key.packets, rest))
        return dropwhile(lambda each: each[0].pts is not None and each[0].pts < key.stamp, decoded), key.index

    def can_skip(self) -> bool:
        """Whether a later start is reached without decoding up to it. Asking uses up this pass."""
        first, after_hole, _ = next(self._decode(self._demuxer.packets()), (None, False, []))
        return first is not None and first.pts is not None and not after_hole and self._has_a_packet_a_frame(first)

    def _has_a_packet_a_frame(self, frame: av.VideoFrame) -> bool:
        """VP8 has unseen frames, and interlaced H.264 may have a packet for each field."""
        codec = self.stream.codec_context.name
        return not (self._stamps_unsound or codec == "vp8" or (frame.interlaced_frame and codec == "h264"))

    def _seconds(self, timed: av.VideoFrame | av.Packet) -> float | None:
        stamp = timed.dts if self._stamps_unsound else timed.pts
        return None if stamp is None else stamp * self._tick

    def _decode(self, packets: Iterator[av.Packet]) -> Iterator[Decoded]:
        damage = self._damage = Damage(1 / self.rate, self._longest_pause)
        for packet in packets:
            if self._demuxer.follows_a_hole(packet):
                yield from self._admitted(None)  # what the decoder holds back belongs before the hole
                self.stream.codec_context.flush_buffers()
                damage.in_hole = True
            if (stamp := self._seconds(packet)) is not None:
                damage.send(packet, stamp)
            spare = self._sparing and stamp is not None and not packet.is_discard and self._skimmer.can_spare(stamp)
            self.stream.codec_context.skip_frame = "NONREF" if spare else "DEFAULT"
            yield from self._admitted(packet)
        yield from self._admitted(None)

    def _admitted(self, packet: av.Packet | None) -> Iterator[Decoded]:
        try:
            frames = self.stream.codec_context.decode(packet)
        except av.FFmpegError as error:
            if isinstance(error, MemoryError):
                raise
            self._damage.fail()
            return
        for frame in frames:
            stamp = self._seconds(frame)
            skipped = [] if stamp is None else self._skimmer.skipped_before(stamp)
            if self._damage.admits(frame, stamp, len(skipped)):
                after_hole, self._damage.in_hole = self._damage.in_hole, False
                yield frame, after_hole, [] if after_hole else skipped


def _noted(packets: Iterator[av.Packet], seen: list[av.Packet]) -> Iterator[av.Packet]:
    for packet in packets:
        seen.append(packet)
        yield packet
