"""Write visits into the gallery, and erase them when they expire."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from livefaces.errors import GalleryError
from livefaces.gallery import Gallery
from livefaces.gallery.rows import LoggedVisit
from livefaces.gallery.visits import expiry, steady_time
from livefaces.identity.visitors import StrangerIdAllocator, Visitors
from livefaces.live.hooks.outbox import Outbox, Report, Undelivered
from livefaces.live.visits import Announcement, Visit
from livefaces.results import Status


class VisitLog(Outbox):
    """Each write opens the gallery for itself, so that the video's connection never queues behind it."""

    def __init__(
        self,
        path: Path,
        sighting_days: float | None,
        face_days: float | None,
        allocator: StrangerIdAllocator,
        report: Report,
    ) -> None:
        super().__init__("the log of visits", report)
        self._allocator = allocator
        self._path, self._sighting_days, self._face_days = path, sighting_days, face_days

    def announce(self, news: Announcement) -> None:
        if not (visit := news.visit) or not self._days(visit):
            return
        if news.kind == "left":
            self._write(partial(self._log, visit, _get_clock_origin()))
        elif news.kind == "corrected":
            self._write(lambda gallery: gallery.drop_open_visit(visit.id))
        else:
            self.save([visit])

    def save(self, visits: Iterable[Visit]) -> None:
        """Writes down open visits as they stand now."""
        rows = []
        origin = _get_clock_origin()
        for visit in visits:
            event, days = visit.latest, self._days(visit)
            start, end = origin + visit.began, origin + visit.seen
            if days and event.status != Status.UNCLEAR:
                number, person = (None, event.candidates[0].person) if event.name else (event.number, None)
                facts = LoggedVisit(event.name, number, event.source, start, end, event.confidence, here=True)
                rows.append((visit, person, facts, expiry(end, days)))

        def write(gallery: Gallery) -> None:
            self._allocator.confirm(gallery)
            with gallery.transaction():
                for visit, person, facts, expires in rows:
                    number = facts.number and self._allocator.get_stored_id(facts.number, visit.began)
                    gallery.save_open_visit(visit.id, person, replace(facts, number=number), expires=expires)

        if rows:
            self._write(write)

    def purge(self) -> None:
        self._write(Gallery.purge_expired)

    def _days(self, visit: Visit) -> float | None:
        return self._sighting_days if visit.latest.name else self._face_days

    def _log(self, visit: Visit, origin: float, gallery: Gallery) -> None:
        """Store an ended visit. `origin` is the time, in seconds since 1970, at which the visit's clock was 0."""
        event = visit.latest
        self._allocator.confirm(gallery)
        with gallery.transaction():  # so that the visit is never there twice, or not at all
            gallery.drop_open_visit(visit.id)
            for interval in visit.intervals:
                face = interval.face
                start, end = origin + interval.start, origin + interval.end
                if event.name and self._sighting_days and not face.motionless:
                    person, expires = event.candidates[0].person, expiry(end, self._sighting_days)
                    gallery.log_sighting(person, event.source, start, end, face.confidence, expires=expires)
                elif face.number and self._face_days and len(face.crops):
                    number = self._allocator.get_stored_id(face.number, interval.start)
                    Visitors(gallery).keep(
                        replace(face, number=number, start=start, end=end), keep_days=self._face_days
                    )

    def _write(self, change: Callable[[Gallery], None]) -> None:
        def deliver() -> None:
            try:
                with Gallery(self._path) as gallery:
                    change(gallery)
            except GalleryError as error:  # it has already waited a minute for a busy file
                raise Undelivered(str(error), retry=False) from None

        self.put(deliver)


def _get_clock_origin() -> float:
    """Return the seconds since 1970 at which `steady_time` was 0, by the system clock as it is set now."""
    return time.time() - steady_time()
