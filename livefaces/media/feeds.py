"""Several live sources at once, each giving its newest frame."""

from collections.abc import Iterable
from threading import Event
from time import monotonic
from typing import Self

from livefaces.media.arrivals import Arrival, Health, Mailbox
from livefaces.media.feed import Feed
from livefaces.media.source import Source

__all__ = ["Arrival", "Feeds", "Health", "Source"]

# A thread that waits on a frozen source cannot be broken off. It is left to clean up when its own time limit passes.
CLOSE_SECONDS = {"stream": 0.5, "file": 2.0, "camera": 2.0}  # a camera stays busy until it is released


class Feeds:
    """Reads each source on its own thread, from entering the `with` block to leaving it.

    Entering raises MediaError for a camera or a file that cannot be opened. So does a stream, if it is the only source
    and `patient` is false. Any other stream that cannot be reached arrives as "lost", and is retried.
    """

    def __init__(self, sources: Iterable[Source], *, patient: bool = False) -> None:
        self._mailbox = Mailbox()
        self._stopping = Event()
        self._feeds = [Feed(source, self._mailbox, self._stopping) for source in sources]
        self._patient = patient
        self._ended = 0

    @property
    def finished(self) -> bool:
        """Whether `poll` has returned every source's "ended". Cameras and live streams never end."""
        return self._ended == len(self._feeds)

    def poll(self, timeout: float) -> list[Arrival]:
        """What came since the last call, in order, after waiting up to `timeout` seconds for anything at all."""
        for feed in self._feeds:
            feed.notice_silence()
        arrivals = self._mailbox.take(0 if self.finished else timeout)
        self._ended += sum(arrival.kind == "ended" for arrival in arrivals)
        for feed in self._feeds:
            if feed.crash:
                raise feed.crash
        return arrivals

    def health(self) -> list[Health]:
        """One for each source, in the order given. Any thread may ask."""
        return [feed.health() for feed in self._feeds]

    def close(self) -> None:
        self._stopping.set()
        began = monotonic()
        for feed in self._feeds:
            feed.discard()
            if feed.thread.is_alive():
                feed.thread.join(began + CLOSE_SECONDS[feed.source.kind] - monotonic())

    def __enter__(self) -> Self:
        try:
            for feed in self._feeds:
                feed.prepare()
            for feed in self._feeds:
                feed.start()
            if not self._patient and [feed.source.kind for feed in self._feeds] == ["stream"]:
                self._await_first_frame(self._feeds[0])
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _await_first_frame(self, feed: Feed) -> None:
        with self._mailbox.changed:
            while feed.state == "opening":
                self._mailbox.changed.wait(0.2)  # on Windows, Ctrl-C cannot break an endless wait
            if feed.failure:
                raise feed.failure
