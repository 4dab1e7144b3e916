"""Recordings played at their own speed."""

from collections.abc import Generator
from threading import Event
from time import monotonic

from livefaces.media.picture import Picture
from livefaces.media.source import Source
from livefaces.media.video import Video


class Pacer:
    """Holds each frame back until its time has come, counted from the first frame."""

    def __init__(self, stopping: Event) -> None:
        self._stopping = stopping
        self._began: float | None = None

    def wait_until(self, time: float) -> None:
        if self._began is None:
            self._began = monotonic() - time
        self._stopping.wait(self._began + time - monotonic())


class Playback:
    """A video file as a live source."""

    def __init__(self, source: Source) -> None:
        assert not isinstance(source.address, int)
        self._video = Video(source.address)

    def pictures(self, stopping: Event) -> Generator[tuple[Picture, float | None]]:
        pacer = Pacer(stopping)
        for frame in self._video.frames():
            pacer.wait_until(frame.time)
            yield frame.picture, frame.time

    def close(self) -> None:
        self._video.close()
