"""All the hooks of one watch."""

from collections.abc import Iterable, Sequence
from math import inf
from threading import Event, Lock, Thread
from time import monotonic
from typing import Self

from livefaces.errors import GalleryError, UsageError
from livefaces.gallery.visits import MAX_KEEP_DAYS, SAVE_SECONDS, steady_time
from livefaces.live import Watch
from livefaces.live.hooks.alerts import Hook, as_hook
from livefaces.live.hooks.mqtt import Mqtt
from livefaces.live.hooks.outbox import Report
from livefaces.live.hooks.visit_log import VisitLog
from livefaces.live.hooks.webhook import Webhook
from livefaces.live.visits import VISIT_GAP_SECONDS, Announcement, VisitBook
from livefaces.results import FrameResult

TICK_SECONDS = 0.25
PURGE_SECONDS = 3600.0  # each erasure rewrites the file
FLUSH_SECONDS = 5.0  # with the closing of the sources, still within the 10 s that Docker gives
LONGEST_GAP_SECONDS = 86_400


class Hooks:
    """Announces visits. Inside its `with` block, give `take` every result of the watch: it never waits for a receiver.

    `keep_sightings` and `keep_faces` are in days. `report` is given one line for each trouble, from any thread.
    Even with no hook, it erases what has expired in the gallery, at the start and every hour.
    """

    def __init__(
        self,
        watch: Watch,
        report: Report,
        *,
        webhooks: Sequence[str | Hook] = (),
        mqtt: str | Hook | None = None,
        keep_sightings: float | None = None,
        keep_faces: float | None = None,
        visit_gap: float = VISIT_GAP_SECONDS,
    ) -> None:
        for what, days in ("sightings", keep_sightings), ("faces", keep_faces):
            if days is not None and not 0 < days <= MAX_KEEP_DAYS:
                raise UsageError(f"the days to keep {what} must be above 0 and at most {MAX_KEEP_DAYS}, not {days:g}")
        if not 0 <= visit_gap <= LONGEST_GAP_SECONDS:
            raise UsageError(f"the visit gap is from 0 to {LONGEST_GAP_SECONDS} seconds, not {visit_gap:g}")
        gallery = watch.recognizer.gallery
        self._log = VisitLog(gallery.path, keep_sightings, keep_faces, watch.recognizer.live.allocator, report)
        self._mqtt = None if mqtt is None else Mqtt(mqtt, [source.name for source in watch.sources], report)
        self._hooks: list[VisitLog | Mqtt | Webhook] = [self._log, *filter(None, [self._mqtt])]
        for number, hook in enumerate(webhooks, 1):
            self._hooks.append(Webhook(hook, f"webhook {number}" if webhooks[1:] else "the webhook", report))
        if (webhooks or mqtt or keep_sightings) and not gallery.exists:  # the family would be announced as strangers
            raise GalleryError(f"{gallery.path} holds no gallery. Enrol somebody, or name the right one.", "no_gallery")
        wanted = {name for hook in (*webhooks, *filter(None, [mqtt])) for name in as_hook(hook).people}
        # Not an error: a service must still start after somebody was removed.
        if unknown := sum(not gallery.person(name) for name in wanted):
            report(f"Of the people to alert about, the gallery lacks {unknown}. Check the spelling.")
        if keep_faces:
            watch.recognizer.live.keep_numbers()
        self._book = VisitBook(visit_gap, lambda: watch.recognizer.people.merged)
        self._lock, self._closing = Lock(), Event()
        self._clock = Thread(target=self._keep_time, name="visits", daemon=True)

    def take(self, result: FrameResult) -> None:
        with self._lock:
            if self._mqtt:
                self._mqtt.set_live(result.source, result.frame is not None)
            self._announce(self._book.take(result, steady_time()))

    def __enter__(self) -> Self:
        for hook in self._hooks:
            hook.start()
        self._log.purge()
        self._clock.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._clock.join()
        self._announce(self._book.overdue(inf))
        deadline = monotonic() + FLUSH_SECONDS
        for hook in self._hooks:
            hook.close(deadline)

    def _keep_time(self) -> None:
        """Visits must end and be saved, and old ones be erased, also while no frames come."""
        purged = saved = monotonic()
        while not self._closing.wait(TICK_SECONDS):
            with self._lock:
                self._announce(self._book.overdue(steady_time()))
                if monotonic() - saved >= SAVE_SECONDS:
                    self._log.save(self._book.open)
                    saved = monotonic()
            if monotonic() - purged >= PURGE_SECONDS:
                self._log.purge()
                purged = monotonic()

    def _announce(self, announcements: Iterable[Announcement]) -> None:
        for news in announcements:
            for hook in self._hooks:
                hook.announce(news)
