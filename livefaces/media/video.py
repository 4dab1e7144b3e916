"""Video files as upright, timed frames."""

import os
from collections.abc import Generator
from contextlib import ExitStack
from math import inf
from typing import Self

from livefaces.media.ahead import ReadAhead
from livefaces.media.decoding import Decoding
from livefaces.media.ffmpeg import av
from livefaces.media.files import reading
from livefaces.media.picture import Frame, check_rotation

READ_AHEAD_PIXELS = 24_000_000  # a dozen 1080p frames, or 36 MB: enough to decode on through a detector's pass
MAX_THREADS = 4  # each holds frames of its own, and four outrun the recogniser


class Video:
    """A video file. Times count from its first frame, and `duration` is None if the file does not state it.

    `rotate` turns every picture clockwise by 90, 180 or 270 degrees more than the file's own tag does.
    `threads` is how many may decode. Give 1 where other processes fill the other cores.
    """

    def __init__(self, path: str | os.PathLike[str], *, rotate: int = 0, threads: int | None = None) -> None:
        check_rotation(rotate)
        self.path, self._rotate = path, rotate
        self._threads = threads or min(MAX_THREADS, os.process_cpu_count() or 1)
        self._cleanup = ExitStack()
        self._unread: Decoding | None = self._open()
        self.rate = self._unread.rate
        self.duration = _duration(self._unread.container, self._unread.stream)

    def frames(self, start: float = 0.0, end: float = inf, *, skim: bool = False) -> Generator[Frame]:
        """The frames with start ≤ time < end, decoded ahead on their own thread. A new call ends the last one.

        A file that is cut short or damaged gives its good frames, and then raises MediaError.
        `skim` leaves out one or two frames at a time, where those that stay are at most 0.09 s apart.
        """
        decoding, self._unread = self._unread or self._open(), None
        frames = decoding.frames(start, end, self._rotate, skim)
        ahead = ReadAhead(frames, lambda frame: frame.picture.luma.size, READ_AHEAD_PIXELS)
        self._cleanup.callback(ahead.close)
        self._cleanup.callback(decoding.stop)
        try:
            with reading(self.path):
                while frame := next(ahead, None):
                    yield frame
        finally:
            decoding.stop()
            ahead.close()

    def can_skip(self) -> bool:
        """Whether `frames` reaches a later start without decoding up to it."""
        decoding, self._unread = self._unread or self._open(), None
        with reading(self.path):
            return decoding.can_skip()

    def close(self) -> None:
        self._unread = None
        self._cleanup.close()

    def _open(self) -> Decoding:
        self.close()
        with reading(self.path):
            decoding = Decoding(self.path, self._threads)
        self._cleanup.enter_context(decoding.container)
        return decoding

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _duration(container: av.container.InputContainer, stream: av.VideoStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if not container.duration:
        return None
    # Matroska states when it ends, not how long it lasts.
    late_start = container.start_time or 0 if "matroska" in container.format.name else 0
    return (container.duration - late_start if container.duration > late_start else container.duration) / av.time_base
