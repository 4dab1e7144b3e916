"""What live sources deliver, and the mailbox in which it waits."""

from dataclasses import dataclass
from threading import Condition
from typing import Literal

from livefaces.media.picture import Frame
from livefaces.media.source import Source

Kind = Literal["frame", "lost", "back", "ended"]
State = Literal["opening", "live", "lost", "ended"]


@dataclass(frozen=True)
class Arrival:
    """A frame, or a change in a source's state.

    `time` is seconds into the source, and rises across reconnections. `received` is `time.monotonic()` when it came in.
    `reason` is one line, safe to show and naming the source: why it was lost, or why it ended early.
    """

    source: Source
    kind: Kind
    frame: Frame | None
    time: float
    received: float
    reason: str = ""


@dataclass(frozen=True)
class Health:
    """`rate` is the frames a second now coming in, and `dropped` counts those that a newer one replaced unread."""

    source: Source
    state: State
    rate: float
    dropped: int
    reason: str = ""


class Mailbox:
    """Arrivals in their order: every change of state, but only each sender's newest frame."""

    def __init__(self) -> None:
        self.changed = Condition()
        self._waiting: dict[object, Arrival] = {}

    def put(self, sender: object, arrival: Arrival) -> bool:
        """Whether it replaced a frame."""
        slot = sender if arrival.kind == "frame" else object()
        with self.changed:
            replaced = self._waiting.pop(slot, None) is not None
            self._waiting[slot] = arrival
            self.changed.notify_all()
        return replaced

    def take(self, timeout: float | None) -> list[Arrival]:
        with self.changed:
            self.changed.wait_for(lambda: self._waiting, timeout)
            arrivals, self._waiting = list(self._waiting.values()), {}
        return arrivals
