"""What each hook asks to be told, and the choosing of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from livefaces.errors import UsageError
from livefaces.gallery.names import name_key
from livefaces.live.visits import ARRIVALS, KINDS, Announcement

LONGEST_QUIET_SECONDS = 86_400


@dataclass(frozen=True)
class Hook:
    """A receiver's address, and its wishes. By default it gets every message, as JSON, with no picture.

    `events` are the kinds that it wants. `people` adds the arrivals of these people, and leaves out everybody else who
    is enrolled. For `quiet_time` seconds after an arrival, it hears of no other like it at that source.
    """

    url: str = field(repr=False)
    events: Sequence[str] = ()
    people: Sequence[str] = ()
    quiet_time: float = 0
    snapshot: bool = False
    sentence: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.events, str) or isinstance(self.people, str):
            raise UsageError("a hook's events and people are lists, also when there is one")
        if unknown := [kind for kind in self.events if kind not in KINDS]:
            raise UsageError(f'there is no event "{unknown[0]}". The events are {", ".join(KINDS)}.')
        if not 0 <= self.quiet_time <= LONGEST_QUIET_SECONDS:
            raise UsageError(f"a quiet time is from 0 to {LONGEST_QUIET_SECONDS} seconds, not {self.quiet_time:g}")


def as_hook(hook: str | Hook) -> Hook:
    return Hook(hook) if isinstance(hook, str) else hook


class Chooser:
    """Must see every announcement. The end of a visit is chosen only if its beginning was not held back."""

    def __init__(self, hook: Hook) -> None:
        self._people, self._quiet_time = set(map(name_key, hook.people)), hook.quiet_time
        self._kinds = {*hook.events, *(["identified"] if hook.people else [])} or set(KINDS)
        self._arrivals = self._kinds & set(ARRIVALS.values()) or set(ARRIVALS.values())
        self._followed: set[str] = set()
        self._alerted: dict[tuple[str, str, str | None], float] = {}

    def wants(self, news: Announcement) -> bool:
        if news.visit and news.kind in ARRIVALS.values():
            if not self._follows(news):
                return False
            self._followed.add(news.visit.id)
        elif news.visit:
            if news.visit.id not in self._followed:
                return False
            self._followed.remove(news.visit.id)
        return news.kind in self._kinds

    def _follows(self, news: Announcement) -> bool:
        name = news.event.name
        if news.kind not in self._arrivals or (name and self._people and name_key(name) not in self._people):
            return False
        alike = news.event.source, news.kind, name  # so that somebody enrolled never hides a stranger behind them
        if news.now - self._alerted.get(alike, -inf) < self._quiet_time:
            return False
        self._alerted[alike] = news.now
        return True
