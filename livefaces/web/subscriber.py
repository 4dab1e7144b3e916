"""What the server remembers of a watch: each source's newest frame, and the latest events."""

from collections import deque
from itertools import count

from livefaces.live import Watch
from livefaces.results import Event, FrameResult

MOST_EVENTS = 1000  # a client that falls further behind loses the oldest


class Subscriber:
    """`take` only keeps references. All else happens when a client asks, so a slow one holds up no camera."""

    def __init__(self, watch: Watch, *, keeps_sightings: bool = False, keeps_faces: bool = False) -> None:
        self.watch, self.keeps_sightings, self.keeps_faces = watch, keeps_sightings, keeps_faces
        self.newest: dict[str, FrameResult] = {}
        self.closed = False
        self._events: deque[tuple[int, Event]] = deque(maxlen=MOST_EVENTS)
        self._numbers = count(1)

    def take(self, result: FrameResult) -> None:
        self.newest[result.source] = result
        for event in result.events:
            self._events.append((next(self._numbers), event))

    @property
    def latest_number(self) -> int:
        return self._events[-1][0] if self._events else 0

    def events_after(self, number: int) -> list[tuple[int, Event]]:
        return [each for each in self._events.copy() if each[0] > number] if self.latest_number > number else []
