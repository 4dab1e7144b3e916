"""What the dashboard remembers of a watch: each source's newest frame, and the latest events and stays."""

import threading
import time
from collections import deque
from dataclasses import dataclass, replace

from livefaces.results import Event, FrameResult, Status

MOST_EVENTS = 50
MOST_STAYS = 300


@dataclass(frozen=True)
class Stay:
    """A track under its latest verdict. Times are `time.time()`, and `guess` is the last first guess that it had."""

    label: str
    status: Status
    start: float
    end: float
    guess: str | None = None


@dataclass(frozen=True)
class Moment:
    """The history as it stood at `time`. Events are oldest first, and stays are keyed by source and track."""

    time: float
    frames: dict[str, FrameResult]
    events: tuple[Event, ...]
    stays: dict[tuple[str, int], Stay]


class History:
    """One thread adds to it while another looks."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._frames: dict[str, FrameResult] = {}
        self._events: deque[Event] = deque(maxlen=MOST_EVENTS)
        self._visits: dict[tuple[str, int], Stay] = {}

    def add(self, result: FrameResult, now: float) -> None:
        with self._lock:
            self._frames[result.source] = result
            self._events.extend(result.events)
            for face in result.faces:
                before = self._visits.pop((result.source, face.track), None)  # so that the stalest stay is first
                start, guess = (before.start, face.guess or before.guess) if before else (now, face.guess)
                self._visits[result.source, face.track] = Stay(face.label, face.status, start, now, guess)
            for ended in result.ended:
                if stay := self._visits.get((result.source, ended.track)):
                    self._visits[result.source, ended.track] = replace(stay, label=ended.label, status=ended.status)
            while len(self._visits) > MOST_STAYS:
                del self._visits[next(iter(self._visits))]

    def moment(self) -> Moment:
        with self._lock:
            return Moment(time.time(), dict(self._frames), tuple(self._events), dict(self._visits))
