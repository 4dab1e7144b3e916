"""One live source, read on its own thread and opened again when it is lost."""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from threading import Event, Thread
from time import monotonic
from typing import Protocol

from livefaces.errors import MediaError
from livefaces.media.arrivals import Arrival, Health, Kind, Mailbox, State
from livefaces.media.cameras import Camera, device_of
from livefaces.media.devices import Device
from livefaces.media.picture import Frame, Picture
from livefaces.media.source import Source

FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 5.0  # a camera that has rebooted is picked up before a visitor has given up
CAMERA_SILENCE_SECONDS = 5.0  # in the dark, a webcam slows to about two frames a second
_RATE_WINDOW = 30  # frames


class Connection(Protocol):
    def pictures(self, stopping: Event) -> Generator[tuple[Picture, float | None]]:
        """Each picture when it is due, with its time if that is not simply the time of its arrival."""

    def close(self) -> None: ...


class Feed:
    def __init__(self, source: Source, mailbox: Mailbox, stopping: Event) -> None:
        self.source = source
        self.state: State = "opening"
        self.failure: MediaError | None = None
        self.crash: Exception | None = None
        self.thread = Thread(target=self._run, name=f"feed {source.name}", daemon=True)
        self._mailbox, self._stopping = mailbox, stopping
        self._connection: Connection | None = None
        self._device: Device | None = None
        self._began = monotonic()
        self._time = 0.0
        self._frames = self._dropped = 0
        self._recent: deque[float] = deque(maxlen=_RATE_WINDOW)

    def prepare(self) -> None:
        """Do on the calling thread what can fail for good."""
        if self.source.kind == "stream":
            from livefaces.media.streams import prepare_stream

            prepare_stream(self.source)
            return
        if self.source.kind == "camera":
            self._device = device_of(self.source)  # after an unplug, its number may go to another camera
        self._connection = self._connect()

    def start(self) -> None:
        self._began = monotonic()
        self.thread.start()

    def discard(self) -> None:
        """Close what `prepare` opened, if the thread never took it."""
        if self._connection and self.thread.ident is None:
            self._connection.close()
            self._connection = None

    def health(self) -> Health:
        with self._mailbox.changed:
            steady = self.state == "live" and len(self._recent) > 1
            rate = (len(self._recent) - 1) / max(monotonic() - self._recent[0], 1e-3) if steady else 0.0
            return Health(self.source, self.state, rate, self._dropped, str(self.failure or ""))

    def notice_silence(self) -> None:
        """OpenCV's read takes no time limit, so a frozen camera has to be noticed from outside its thread."""
        with self._mailbox.changed:
            watched = self.source.kind == "camera" and self.state == "live"
            if watched and monotonic() - self._recent[-1] > CAMERA_SILENCE_SECONDS:
                self._change("lost", MediaError(f"{self.source.name}: the camera has frozen. Check its cable."))

    def _connect(self) -> Connection:
        if self.source.kind == "camera":
            return Camera(self.source, self._device)
        # Imported here, so that watching a camera does not load FFmpeg.
        from livefaces.media.playback import Playback
        from livefaces.media.streams import Stream

        return Playback(self.source) if self.source.kind == "file" else Stream(self.source, self._stopping)

    def _run(self) -> None:
        pause = FIRST_RETRY_SECONDS
        while True:
            frames_before = self._frames
            try:
                self._read()
                return self._change("ended")
            except MediaError as error:
                if self.source.kind == "file":
                    return self._change("ended", error)
                self._change("lost", error)
            except Exception as error:
                self.crash = error
                return self._change("ended")
            pause = FIRST_RETRY_SECONDS if self._frames > frames_before else pause
            if self._stopping.wait(pause):
                return
            pause = min(2 * pause, LONGEST_RETRY_SECONDS)

    def _read(self) -> None:
        connection, self._connection = self._connection or self._connect(), None
        with closing(connection), closing(connection.pictures(self._stopping)) as pictures:
            for picture, time in pictures:
                if self._stopping.is_set():
                    return
                self._deliver(picture.rotated(self.source.rotate), time)

    def _deliver(self, picture: Picture, time: float | None) -> None:
        with self._mailbox.changed:
            if self.state == "lost":
                self._recent.clear()
                self._change("back")
            now = monotonic()
            self.state, self._time = "live", now - self._began if time is None else time
            arrival = Arrival(self.source, "frame", Frame(picture, self._time, self._frames), self._time, now)
            self._dropped += self._mailbox.put(self, arrival)
            self._frames += 1
            self._recent.append(now)

    def _change(self, kind: Kind, failure: MediaError | None = None) -> None:
        with self._mailbox.changed:
            if self._stopping.is_set():
                return
            self.failure = failure
            if kind != self.state:
                now = monotonic()
                self.state = "lost" if kind == "lost" else "ended" if kind == "ended" else "live"
                time = self._time if self.source.kind == "file" else now - self._began
                self._mailbox.put(self, Arrival(self.source, kind, None, time, now, str(failure or "")))
