"""The strangers whom a gallery keeps, and how a live source stays up to date with them and with its people."""

from contextlib import ExitStack, suppress
from functools import partial
from math import inf
from threading import Lock
from time import monotonic

from livefaces.errors import GalleryError
from livefaces.gallery import Enrolment, Gallery, Person
from livefaces.gallery.database import BRIEF_PATIENCE_SECONDS, Database
from livefaces.gallery.visits import expiry, steady_time, still_kept
from livefaces.identity.kept import KeptStrangers
from livefaces.identity.people import People
from livefaces.identity.refreshing import Refresher
from livefaces.identity.strangers import REMEMBERED, StrangerBook
from livefaces.results import Appearance
from livefaces.text import printable

MOST_VISITS = REMEMBERED  # 0.8 GB, which each erasure rewrites; a camera on a busy street must not fill the disk
CROPS_A_VISIT = 16  # half of what an enrolment keeps; 165 KB
REFRESH_SECONDS = 0.5  # how often the gallery is asked whether it has changed
STEP_SECONDS = 0.02  # of rebuilding for each frame


class Visitors(KeptStrangers):
    missing = GalleryError
    _db: Database

    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery.database, gallery.path)
        self._gallery = gallery

    @property
    def needs_scrub(self) -> bool:
        return self._gallery.needs_scrub

    def keep(self, face: Appearance, *, keep_days: float) -> None:
        """Keeps a numbered face's visit, whose times are seconds since 1970, for `keep_days` after its end.

        The user may have corrected that stranger while the visit lasted.
        """
        number, facts = face.number, (printable(face.source), face.start, face.end)
        with self._correcting():
            correction = "SELECT kind, target FROM corrections WHERE stranger = ?"
            while (found := dict(self._db.query(correction, number))).get("merged"):
                number = found["merged"]
            if "named" in found:
                self._gallery.log_sighting(found["named"], *facts, 1.0, expires=expiry(face.end, keep_days))
            elif not found:
                if self._db.query("SELECT count(*) FROM appearances") >= [(MOST_VISITS,)]:
                    raise GalleryError(
                        f"{self.place} keeps {MOST_VISITS} visits, which is the most; forget some", "full"
                    )
                values = number, face.status, *facts, face.motionless, expiry(face.end, keep_days)
                id = self._db.change("INSERT INTO appearances VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *values)
                self._db.change("UPDATE numbering SET highest = max(highest, ?)", number)
                self.keep_face(id, face.crops[:CROPS_A_VISIT], face.signature)

    def _listed(self) -> str:
        return f"SELECT * FROM appearances WHERE {still_kept()}"

    def _cache(self, sql: str, *values: object) -> None:
        with suppress(GalleryError), self._db.unless_busy():
            self._db.change(sql, *values)

    def _erase(self, number: int) -> None:
        self._db.change("DELETE FROM appearances WHERE stranger = ?", number)
        self._db.scrub_afterwards()

    def _erase_unlisted(self) -> None:
        self._db.change("DELETE FROM appearances")
        self._db.scrub_afterwards()

    def _give(self, appearance: int, person: Person, enrolment: Enrolment) -> None:
        """The visit becomes a sighting, which is kept for as long as the face would have been."""
        for source, start, end, expires in self._db.query(
            "SELECT source, start, end, expires FROM appearances WHERE id = ?", appearance
        ):
            self._gallery.log_sighting(person.id, source, start, end, 1.0, expires=expires)
        self._db.change("DELETE FROM appearances WHERE id = ?", appearance)
        self._db.scrub_afterwards()


class StrangerIdAllocator:
    """Gives a watch consecutive stranger ids from a gallery, without waiting for another program's write lock.

    While the gallery is locked, the next ids are used provisionally. `confirm` records them later, and replaces those
    that the other program has allocated meanwhile, so that two people never share a stored id.
    """

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._lock = Lock()  # for `confirm`, which the video's thread and the visit log's thread both call
        self._provisional_ids: list[int] = []
        self._replacements: dict[int, tuple[int, float]] = {}  # the new id, and the `steady_time` of the replacement
        self._revoked_ids: list[int] = []

    @property
    def has_provisional_ids(self) -> bool:
        return bool(self._provisional_ids)

    def allocate(self, highest_id: int) -> int:
        """Return an id above `highest_id`, which is the highest that the watch has seen."""
        visitors = Visitors(self._gallery)
        with suppress(GalleryError):
            self.confirm(self._gallery, BRIEF_PATIENCE_SECONDS)
            with self._gallery.database.unless_busy():
                return visitors.reserve(highest_id)
        with suppress(GalleryError), self._gallery.database.transaction(writes=False, patience=0):
            highest_id = max(highest_id, visitors.highest())
        self._provisional_ids.append(highest_id + 1)
        return highest_id + 1

    def confirm(self, gallery: Gallery, timeout_seconds: float | None = None) -> None:
        """Record the provisional ids through this thread's `gallery`. Raise `GalleryError` if it stays locked."""
        if not self._provisional_ids:
            return
        visitors = Visitors(gallery)
        with ExitStack() as lock_release:
            with gallery.database.transaction(writes=True, patience=timeout_seconds):
                lock_release.enter_context(self._lock)  # held until the commit is known to have succeeded
                pending_ids = list(self._provisional_ids)
                highest_id = visitors.highest()
                gallery.database.change("UPDATE numbering SET highest = max(highest, ?)", max(pending_ids, default=0))
                new_ids = {old_id: visitors.reserve() for old_id in pending_ids if old_id <= highest_id}
            self._replacements |= {old_id: (new_id, steady_time()) for old_id, new_id in new_ids.items()}
            self._revoked_ids += new_ids
            del self._provisional_ids[: len(pending_ids)]

    def get_stored_id(self, stranger_id: int, start_time: float) -> int:
        """Return the id under which to store a face that had `stranger_id` from the `steady_time` `start_time` on."""
        new_id, replacement_time = self._replacements.get(stranger_id, (stranger_id, inf))
        return new_id if start_time < replacement_time else stranger_id

    def pop_revoked_ids(self) -> list[int]:
        """Return the ids that were replaced since the last call. They now belong to another program's strangers."""
        revoked_ids = []
        while self._revoked_ids:
            revoked_ids.append(self._revoked_ids.pop())
        return revoked_ids


class GalleryFollower:
    """What all the live pipelines of one recogniser share: its people, and one book of strangers."""

    def __init__(self, people: People) -> None:
        self._people, self.visitors, self.strangers = people, Visitors(people.gallery), StrangerBook()
        self.allocator = StrangerIdAllocator(people.gallery)
        known: dict[int, list[int]] = {}
        load = partial(self.visitors.load, self.strangers, people.observer, known)
        refresh = Refresher(self.visitors.revision, load, people.lock)
        self._refreshers, self._asked = (refresh, people.refresh), -inf

    def keep_numbers(self) -> None:
        """From now on, strangers get numbers that the gallery can keep them under."""
        self.strangers.reserve = self.allocator.allocate

    def catch_up(self, seconds: float = inf) -> None:
        """Strangers come first: until the people are there, no verdict is given, and so no second number."""
        self._asked = monotonic()
        with suppress(GalleryError):
            self.allocator.confirm(self._people.gallery, timeout_seconds=0)
        # A stored stranger could have the same id as a provisional one, so only the people are loaded meanwhile.
        refreshers = (self._people.refresh,) if self.allocator.has_provisional_ids else self._refreshers
        for stranger_id in self.allocator.pop_revoked_ids():
            self.strangers.forget(stranger_id)
        for refresh in refreshers:
            refresh(seconds)
            if refresh.unfinished:
                return

    def follow(self) -> tuple[int | None, ...]:
        """To be called for each frame. Its result changes when a verdict might."""
        due = monotonic() - self._asked > REFRESH_SECONDS or any(each.unfinished for each in self._refreshers)
        if due and not self._people.gallery.busy:
            self.catch_up(STEP_SECONDS)
        return tuple(each.revision for each in self._refreshers)
