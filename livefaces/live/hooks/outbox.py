"""A bounded queue with a thread of its own, so that a slow or dead receiver never holds up the video."""

from collections import deque
from collections.abc import Callable
from threading import Condition, Thread
from time import monotonic

from livefaces.text import counted

Report = Callable[[str], None]
Delivery = Callable[[], None]

CAPACITY = 1000  # a busy door's announcements in far more than STALE_SECONDS
STALE_SECONDS = 300.0  # outlasts a receiver's restart; after that, a doorbell would ring for nobody
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.5, 10.0
REPORT_SECONDS = 60.0  # between reports of drops, so that a long outage does not fill a log


class Undelivered(Exception):
    """The message is the cause. It is shown, so it must hold no secret and no name."""

    def __init__(self, cause: str, *, retry: bool) -> None:
        super().__init__(cause)
        self.retry = retry


class Outbox:
    """Makes deliveries in order, and tries one again while it raises `Undelivered` with `retry`.

    When it is full, the oldest that waits is dropped. `report` is told of trouble, from any thread.
    """

    def __init__(self, name: str, report: Report) -> None:
        self._name, self._report = name, report
        self._changed = Condition()
        self._waiting: deque[tuple[float, Delivery]] = deque(maxlen=CAPACITY)
        self._busy = self._closed = False
        self._trouble = ""
        self._dropped, self._next_report = 0, 0.0
        self._thread = Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def put(self, delivery: Delivery) -> None:
        with self._changed:
            self._dropped += len(self._waiting) == self._waiting.maxlen
            self._waiting.append((monotonic() + STALE_SECONDS, delivery))
            self._changed.notify_all()

    def note(self, trouble: str) -> None:
        """Reports a cause once for as long as it lasts. An empty one says that the receiver works."""
        with self._changed:
            before, self._trouble = self._trouble, trouble
        if trouble != before and not self._closed:
            self._report(f"{self._name}: {trouble or 'working again'}.")

    def close(self, deadline: float) -> None:
        """Delivers what it can until `deadline` on the monotonic clock, and reports the rest as dropped."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._waiting or self._busy), deadline - monotonic())
            self._dropped += len(self._waiting) + self._busy
            self._closed = True
            self._changed.notify_all()
        self._report_drops()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed, REPORT_SECONDS)
                if self._closed:
                    return
                job = self._waiting.popleft() if self._waiting else None
                self._busy = job is not None
            if job:
                delivered = self._attempt(*job)
                with self._changed:
                    self._busy = False
                    self._dropped += not (delivered or self._closed)
                    self._changed.notify_all()
            if monotonic() >= self._next_report:
                self._report_drops()

    def _attempt(self, stale_at: float, delivery: Delivery) -> bool:
        pause = FIRST_RETRY_SECONDS
        while monotonic() < stale_at and not self._closed:
            try:
                delivery()
            except Undelivered as failure:
                self.note(str(failure))
                if not failure.retry:
                    break
            else:
                self.note("")
                return True
            with self._changed:
                self._changed.wait_for(lambda: self._closed, pause)
            pause = min(2 * pause, LONGEST_RETRY_SECONDS)
        return False

    def _report_drops(self) -> None:
        with self._changed:
            dropped, self._dropped = self._dropped, 0
        if dropped:
            self._next_report = monotonic() + REPORT_SECONDS
            self._report(f"{self._name}: dropped {counted(dropped, 'event')}.")
