"""Tracks joined into visits, so that somebody who turns away and back is announced once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import uuid4

from livefaces.media.picture import Picture
from livefaces.results import Appearance, Event, EventKind, Face, FrameResult, Status

VISIT_GAP_SECONDS = 30.0  # longer than a look for the keys, or a stream's reconnection
UNCLEAR_SECONDS = 5.0  # in view with no verdict; a usable face has had one long before
GLIMPSE_SECONDS = 1.0  # an unclear track that ends sooner is a passer-by, or no face at all

ARRIVALS = {Status.KNOWN: "identified", Status.STRANGER: "stranger", Status.UNCLEAR: "unclear"}
KINDS = (*ARRIVALS.values(), "corrected", "left", "source_lost", "source_back")


@dataclass
class _Sight:
    """When an open track began, and when and in which picture its face last showed."""

    began: float
    seen: float | None = None
    picture: Picture | None = None


@dataclass
class FaceInterval:
    """The time during which one face was part of a visit, and its ended track with the most crops."""

    face: Appearance
    start: float
    end: float


@dataclass(eq=False)
class Visit:
    """One person's stay at one source. All the unclear faces there share a visit.

    `intervals` has the ended tracks, joined by stranger number. All times but `start` are on the book's clock.
    """

    latest: Event
    start: datetime
    began: float = 0.0
    seen: float = 0.0
    id: str = field(default_factory=lambda: uuid4().hex)
    tracks: set[int | None] = field(default_factory=set)  # the open ones
    intervals: list[FaceInterval] = field(default_factory=list)
    last_left: float | None = None


@dataclass(frozen=True)
class Announcement:
    """`kind` is one of KINDS. A source's event has no visit. Only an arrival has a picture and its moment, `now`."""

    kind: str
    event: Event
    visit: Visit | None = None
    picture: Picture | None = None
    now: float = 0.0


class VisitBook:
    """Each visit gets one of ARRIVALS, and later either "left" or, if its verdict was taken back, "corrected".

    An ignored face has no visit, and a motionless one leaves its visit once that is known.
    `now` is in seconds, on any clock that never goes back. `merged` tells who the people are who were merged away.
    """

    def __init__(self, gap: float = VISIT_GAP_SECONDS, merged: Callable[[], dict[int, int]] = dict) -> None:
        self._gap, self._merged = gap, merged
        self._visits: list[Visit] = []
        self._entered: dict[tuple[str, int | None], Event] = {}
        self._visit_of: dict[tuple[str, int | None], Visit] = {}
        self._sights: dict[tuple[str, int | None], _Sight] = {}

    @property
    def open(self) -> list[Visit]:
        return list(self._visits)

    def take(self, result: FrameResult, now: float) -> list[Announcement]:
        picture = result.frame.picture if result.frame else None
        for face in result.faces:
            sight = self._sights.setdefault((result.source, face.track), _Sight(now))
            sight.seen, sight.picture = now, picture
            if visit := self._visit_of.get((result.source, face.track)):
                visit.seen = now
        news = []
        for event in result.events:
            if event.track is None:
                news.append(Announcement(event.event.value, event))
            elif event.event == EventKind.ENTERED:
                self._entered[event.source, event.track] = event
                self._sights.setdefault((event.source, event.track), _Sight(now))
            elif event.event == EventKind.LEFT:
                news += self._leave(event, next(each for each in result.ended if each.track == event.track), now)
                del self._entered[event.source, event.track], self._sights[event.source, event.track]
            else:
                news += self._review(event, now)
        for face in result.faces if result.frame else ():
            news += self._see(face, result.source, result.frame.time if result.frame else 0, now)
        return news

    def overdue(self, now: float) -> list[Announcement]:
        """Ends the visits of those who have been out of view for the whole gap."""
        over = [
            it for it in self._visits if not it.tracks and it.last_left is not None and now - it.last_left >= self._gap
        ]
        self._visits = [visit for visit in self._visits if visit not in over]
        return [Announcement("left", visit.latest, visit) for visit in over]

    def _see(self, face: Face, source: str, moment: float, now: float) -> Iterator[Announcement]:
        """What no event tells: a face stays unclear, proves motionless, comes alive or is ignored."""
        entered, visiting = self._entered[source, face.track], (source, face.track) in self._visit_of
        due = face.status != Status.UNCLEAR or moment - entered.time >= UNCLEAR_SECONDS
        leaves, joins = visiting and _is_quiet(face), due and not (visiting or _is_quiet(face))
        if leaves or joins:
            facts = face.verdict_fields(motionless=face.motionless)
            event = replace(entered, **facts, time=moment, at=datetime.now().astimezone())
            if joins:
                yield from self._join(event, now)
                return
            seen = Appearance(**facts, source=source, track=face.track, start=entered.time, end=moment)
            yield from self._leave(event, seen if face.crop is None else replace(seen, crops=face.crop[None]), now)

    def _join(self, event: Event, now: float) -> Iterator[Announcement]:
        track = event.source, event.track
        if _is_quiet(event):
            return
        sight = self._sights[track]
        if not (visit := next((each for each in self._visits if self._is_same(each.latest, event)), None)):
            self._visits.append(visit := Visit(event, self._entered[track].at, sight.began, sight.began))
            yield Announcement(ARRIVALS[event.status], event, visit, sight.picture, now)
        visit.seen = max(visit.seen, sight.seen or now)
        self._visit_of[track] = visit
        visit.tracks.add(event.track)

    def _review(self, event: Event, now: float) -> Iterator[Announcement]:
        """A visit stands for as long as any other track bears it out. A new name for its person changes nothing."""
        if visit := self._visit_of.pop((event.source, event.track), None):
            visit.tracks.remove(event.track)
            if self._is_same(visit.latest, event):
                visit.latest = event
            elif not visit.tracks and visit.last_left is None:
                self._visits.remove(visit)
                yield Announcement("corrected", event, visit)
            else:  # the time of this track was somebody else's
                last_seen_times = (self._sights[event.source, track_id].seen for track_id in visit.tracks)
                visit.seen = max(filter(None, [visit.last_left, *last_seen_times]), default=visit.began)
        if event.status != Status.UNCLEAR:
            yield from self._join(event, now)

    def _leave(self, event: Event, seen: Appearance, now: float) -> Iterator[Announcement]:
        track = event.source, event.track
        if track not in self._visit_of and (seen.end - seen.start >= GLIMPSE_SECONDS or seen.number):
            yield from self._join(event, now)
        if visit := self._visit_of.pop(track, None):
            visit.tracks.remove(event.track)
            visit.last_left = visit.seen = max(visit.seen, self._sights[track].seen or now)
            same = self._is_same(visit.latest, event)  # or a stranger whose track ended in doubt
            visit.latest = replace(event if same else visit.latest, time=event.time, at=event.at)
            self._add_interval(visit, seen, self._sights[track].began, self._sights[track].seen or now)

    def _add_interval(self, visit: Visit, face: Appearance, start: float, end: float) -> None:
        """Add an ended track to `visit`. It extends the interval of its number unless the visit gap lies between."""
        interval = next(
            (interval for interval in reversed(visit.intervals) if interval.face.number == face.number), None
        )
        is_shared = visit.latest.status == Status.UNCLEAR  # others may have kept the visit open meanwhile
        if interval is None or (is_shared and face.number and start - interval.end >= self._gap):
            visit.intervals.append(FaceInterval(face, start, end))
            return
        interval.start = min(interval.start, start)
        interval.end = max(interval.end, end)
        if (not face.motionless, len(face.crops)) > (not interval.face.motionless, len(interval.face.crops)):
            interval.face = face

    def _is_same(self, one: Event, other: Event) -> bool:
        def who(event: Event) -> object:
            person = event.candidates[0].person if event.name else None
            return event.source, event.status, self._merged().get(person, person) if person else event.label

        return who(one) == who(other)


def _is_quiet(face: Face | Event) -> bool:
    return face.ignored or face.motionless
