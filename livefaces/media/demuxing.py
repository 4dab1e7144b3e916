"""A stored video's packets, read on past damage, and where some are missing."""

import os
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from livefaces.media.containers import promised_size
from livefaces.media.ffmpeg import av
from livefaces.media.fragments import broken_stretches
from livefaces.media.framing import FRAMINGS

SHORTEST_HOLE = 0.4  # seconds; a shorter gap is over before a face could come and go
RESYNC_BYTES = 65_536  # how far FFmpeg looks for the next packet of MPEG-TS before it fails
AVI_CHUNK_HEADER = 8


def read_on(container: av.container.InputContainer, stream: av.stream.Stream) -> Iterator[av.Packet | None]:
    """A stream's packets, less the empty ones, with None wherever reading failed."""
    for _ in range(2 + (container.size or 0) // RESYNC_BYTES):
        try:
            yield from (packet for packet in container.demux(stream) if packet.size)
            return
        except av.FFmpegError as error:
            yield None
            if not isinstance(error, av.InvalidDataError | BlockingIOError):
                return


class Demuxer:
    """Notes the holes as its packets are read. It looks at the file's bytes only where the stamps jump."""

    def __init__(self, path: str | os.PathLike[str], container: av.container.InputContainer, video: av.VideoStream):
        self._path, self._container, self._video = Path(path), container, video
        self._framing = FRAMINGS.get(container.format.name)
        self._after_holes: dict[int, av.Packet] = {}  # by identity, as not every packet has a position
        self.ends_in_a_hole = False

    def follows_a_hole(self, packet: av.Packet) -> bool:
        return id(packet) in self._after_holes

    def packets(self) -> Iterator[av.Packet]:
        packets, jump = read_on(self._container, self._video), SHORTEST_HOLE / float(self._video.time_base or 1)
        if self._container.format.name == "avi":
            # AVI has no stamps, so without its index any packet may follow a hole.
            packets, jump = (self._timed_by_index(packets), jump) if self._has_index() else (packets, -1)
        position = stamp = None
        failed = jumped = False
        for packet in packets:
            if packet is None:
                failed = True
                continue
            if (now := packet.dts if packet.pts is None else packet.pts) is not None:
                jumped, stamp = jumped or stamp is None or abs(now - stamp) > jump, now
            if packet.pos is not None:
                failed |= jumped and self._is_broken(position, packet.pos)
                position, jumped = packet.pos, False
            if failed:
                self._after_holes[id(packet)], failed = packet, False
            yield packet
        self.ends_in_a_hole = failed or self._is_broken(position, None)

    def _is_broken(self, first: int | None, last: int | None) -> bool:
        size = self._path.stat().st_size
        if not self._framing:
            return any((first or 0) < each.stop and each.start < (last or size) for each in self._broken_boxes)
        stated = promised_size(self._path)  # what lies past that is none of the video
        exact = 0 < stated <= size and "matroska" in self._container.format.name
        with self._path.open("rb") as file:
            return self._framing.is_broken(file, first, last, min(size, stated or size), exact)

    @cached_property
    def _broken_boxes(self) -> list[range]:
        return broken_stretches(self._path)

    def _has_index(self) -> bool:
        """FFmpeg makes one of what it has read, which stops short of the header's count."""
        index = self._video.index_entries
        return len(index) > 0 and 0 < self._video.frames <= 2 * (index[len(index) - 1].timestamp + 1)

    def _timed_by_index(self, packets: Iterator[av.Packet | None]) -> Iterator[av.Packet | None]:
        """FFmpeg times AVI's frames by counting them, so all that follows a hole would come too early."""
        index, expected, shift = self._video.index_entries, 0, 0
        count = len(index)
        for packet in packets:
            if packet is not None and packet.pos is not None and packet.dts is not None:
                chunk, place = packet.pos - AVI_CHUNK_HEADER, expected
                if place < count and index[place].pos < chunk:
                    place = bisect_left(range(count), chunk, place, key=lambda each: index[each].pos)
                if place < count and (entry := index[place]).pos == chunk:
                    if place > expected and entry.timestamp > packet.dts + shift:
                        shift = entry.timestamp - packet.dts
                        yield None
                    expected = place + 1
                if shift:
                    packet.pts, packet.dts = None if packet.pts is None else packet.pts + shift, packet.dts + shift
            yield packet
