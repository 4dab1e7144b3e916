"""The gallery: its people with their faces, the arrays made from those, and the visits that are kept for a while."""

from __future__ import annotations  # so that `inspect.signature` works, although NumPy is not loaded

import json
import os
import secrets
import time
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Self

from livefaces.errors import GalleryError, UsageError
from livefaces.gallery import file
from livefaces.gallery.database import Database
from livefaces.gallery.names import clean_name, name_key
from livefaces.gallery.rows import (
    MAX_ROW_ID,
    Enrolment,
    LoggedVisit,
    Mark,
    Person,
    Sighting,
    local_time,
    pack_crops,
    unpack_crops,
)
from livefaces.gallery.visits import ALL_VISITS, still_kept
from livefaces.text import printable

if TYPE_CHECKING:
    from numpy import ndarray

_PEOPLE = """SELECT people.id, name, sum(samples), count(*), stamp
             FROM people JOIN enrolments ON person_id = people.id"""


class Gallery:
    """The gallery at `path`, else at LIVEFACES_GALLERY, else in the user's data folder.

    A missing file reads as empty, and the first write makes it. Threads may share one Gallery; they take turns.
    Crops are uint8 arrays of shape (n, 112, 92). A name is found whatever its Unicode form, case or spacing.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(os.path.realpath(os.path.expanduser(path or file.default_path())))  # noqa: PTH111 (Path's raises)
        self._db = self.database = Database(self.path)

    @property
    def exists(self) -> bool:
        return bool(self._db.query("SELECT 1 FROM state"))

    @property
    def busy(self) -> bool:
        """Whether a read would now have to wait for another program."""
        try:
            with self._db.transaction(writes=False, patience=0):
                return False
        except GalleryError as error:
            return error.reason == "busy"

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Everything inside is stored together or not at all, and nobody else writes meanwhile. Re-entrant."""
        return self._db.transaction(writes=True)

    def snapshot(self) -> AbstractContextManager[None]:
        """Every read inside sees the same gallery. Re-entrant. Writers wait for its end, so keep it short."""
        return self._db.transaction(writes=False)

    @property
    def needs_scrub(self) -> bool:
        """Whether a removal's rewriting of the file is still owed, after a crash or for want of space."""
        return bool(self._db.query("SELECT 1 FROM state WHERE needs_scrub"))

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Copies the gallery to a new owner-only file, which appears only once it is whole and checked."""
        target = Path(path).absolute()
        if os.path.lexists(target):
            raise GalleryError(f"{target} already exists; give a new file name for the backup")
        if not self.exists:
            raise GalleryError(f"{self.path} holds no gallery to back up; give the right one", "no_gallery")
        with file.drafting(target) as copy:
            with self.snapshot():
                self._db.connection.backup(copy)
            if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise GalleryError(f"{self.path} {file.DAMAGED}")

    # People

    def revision(self) -> int:
        """Changes when any program changes people, names, crops or look-alikes. Cheap enough to poll."""
        return self._db.value("SELECT revision FROM state") or 0

    def people(self) -> list[Person]:
        """Everybody, by name."""
        return [Person(*row) for row in self._db.query(f"{_PEOPLE} GROUP BY name_key ORDER BY name_key")]

    def person(self, name: str) -> Person | None:
        rows = self._db.query(f"{_PEOPLE} WHERE name_key = ? GROUP BY name_key", name_key(name))
        return Person(*rows[0]) if rows else None

    def require(self, name: str) -> Person:
        """Like `person`, but an unknown name is an error."""
        with self.snapshot():
            return Person(*self._db.query(f"{_PEOPLE} WHERE people.id = ?", self._id_of(name))[0])

    def crops(self, name: str) -> ndarray:
        """All the person's crops, (n, 112, 92), oldest first."""
        return unpack_crops(*(blob for (blob,) in self._rows_of(name, "enrolments", "crops")))

    def enrolments(self, name: str) -> list[Enrolment]:
        rows = self._rows_of(name, "enrolments", "id, samples, source, at")
        return [Enrolment(id, samples, source, local_time(at)) for id, samples, source, at in rows]

    def lookalikes(self, name: str) -> list[ndarray]:
        """The (n, 112, 92) crops of each mark, oldest first."""
        return [unpack_crops(blob) for (blob,) in self._rows_of(name, "lookalikes", "crops")]

    def marks(self, name: str) -> list[Mark]:
        """What `lookalikes` returns, described."""
        rows = self._rows_of(name, "lookalikes", "id, samples, at")
        return [Mark(id, samples, local_time(at)) for id, samples, at in rows]

    def faces_of(self, person_id: int) -> list[ndarray]:
        """The person's `crops`, then their `lookalikes`; nothing if they are gone."""
        with self.snapshot():
            name = self._db.value("SELECT name FROM people WHERE id = ?", person_id)
            return [self.crops(name), *self.lookalikes(name)] if name else []

    def holders_of(self, person_id: int, crops: Sequence[ndarray]) -> list[int]:
        """For each crop, the id of an enrolment of the person's that has these very pixels, or 0."""
        rows = self._db.query("SELECT id, crops FROM enrolments WHERE person_id = ?", person_id)
        stored = {crop.tobytes(): id for id, blob in rows for crop in unpack_crops(blob)}
        return [stored.get(crop.tobytes(), 0) for crop in crops]

    def owner_of(self, enrolment: int, at: float) -> Person | None:
        """Whose an enrolment is now. Its time tells it from one of the same id in another gallery."""
        owner = "SELECT name FROM enrolments JOIN people ON person_id = people.id WHERE enrolments.id = ?"
        with self.snapshot():
            name = self._db.value(f"{owner} AND abs(at - ?) < 1e-5", enrolment, at)
            return self.person(name) if name else None

    def merges(self) -> dict[int, int]:
        """For the id of each person who was merged away, that of the person who they are now."""
        return dict(self._db.query("SELECT giver, taker FROM merges"))

    def add(self, name: str, crops: ndarray, *, source: str) -> int:
        """Enrols a new person, or adds to the one of that name. Returns the enrolment's id."""
        name, blob = clean_name(name), pack_crops(crops)
        with self._db.whole():
            # Writing before any read lets two programs make the same new gallery at once.
            self._db.change("INSERT OR IGNORE INTO people VALUES (NULL, ?, ?, 0)", name, name_key(name))
            person_id = self._id_of(name)
            self._faces_changed(person_id)
            values = person_id, len(crops), printable(source), time.time(), blob
            return self._db.change("INSERT INTO enrolments VALUES (NULL, ?, ?, ?, ?, ?)", *values)

    def add_lookalike(self, name: str, crops: ndarray) -> int:
        """Stores faces that are not this person's. Returns the mark's id."""
        blob = pack_crops(crops)
        with self._db.whole():
            person_id = self._id_of(name)
            self._faces_changed(person_id)
            values = person_id, len(crops), time.time(), blob
            return self._db.change("INSERT INTO lookalikes VALUES (NULL, ?, ?, ?, ?)", *values)

    def rename(self, name: str, new_name: str) -> None:
        new_name = clean_name(new_name)
        with self._db.whole():
            person_id = self._id_of(name)
            if self._find(new_name) not in (None, person_id):
                raise GalleryError(
                    f'"{new_name}" is already in {self.path}; merge the two, if they are one', "name_taken"
                )
            self._db.change(
                "UPDATE people SET name = ?, name_key = ? WHERE id = ?", new_name, name_key(new_name), person_id
            )
            self._revise()

    def merge(self, name: str, into: str) -> None:
        """Gives all that `name` has to `into`, whose name stays."""
        with self._db.whole():
            giver, taker = self._id_of(name), self._id_of(into)
            if giver == taker:
                raise UsageError(f'"{name}" and "{into}" are already one person; name two')
            for table in ("enrolments", "lookalikes", "sightings", "open_visits"):
                self._db.change(f"UPDATE {table} SET person_id = ? WHERE person_id = ?", taker, giver)
            self._db.change("UPDATE merges SET taker = ? WHERE taker = ?", taker, giver)
            self._db.change("INSERT INTO merges VALUES (?, ?)", giver, taker)
            self._db.change("DELETE FROM people WHERE id = ?", giver)
            self._faces_changed(taker)

    def remove(self, name: str) -> None:
        """Erases the name with its crops, look-alikes, cached arrays and sightings, then rewrites the file."""
        with self._db.whole():
            self._db.change("DELETE FROM people WHERE id = ?", self._id_of(name))
            self._revise()
            self._db.scrub_afterwards()

    def remove_enrolment(self, id: int) -> None:
        """Erases one enrolment. A person's last one takes the person with it."""
        with self._db.whole():
            person_id = self._erase("enrolments", id, "enrolment")
            if not self._db.query("SELECT 1 FROM enrolments WHERE person_id = ? LIMIT 1", person_id):
                self._db.change("DELETE FROM people WHERE id = ?", person_id)

    def remove_lookalike(self, id: int) -> None:
        with self._db.whole():
            self._erase("lookalikes", id, "look-alike")

    # Arrays made from people's crops. A change to a person's faces deletes theirs.

    def cached(self, key: str, person_ids: Iterable[int] | None = None) -> dict[int, bytes]:
        """The up-to-date entries under `key`, by person id."""
        select = "SELECT person_id, data FROM cache WHERE key = ?"
        if person_ids is None:
            return dict(self._db.query(select, key))
        ids = json.dumps([int(id) for id in person_ids])
        return dict(self._db.query(f"{select} AND person_id IN (SELECT value FROM json_each(?))", key, ids))

    def store_cached(self, key: str, entries: Iterable[tuple[Person, bytes]]) -> None:
        """Keeps the entries of people who have not changed since, if the gallery can be written just now.

        Inside a transaction or a snapshot, they are written after its end.
        """
        rows = [(key, data, person.id, person.stamp) for person, data in entries]
        insert = "INSERT OR REPLACE INTO cache SELECT ?, id, ? FROM people WHERE id = ? AND stamp = ?"

        def store() -> None:
            with suppress(GalleryError), self._db.unless_busy():
                if self.exists:
                    for row in rows:
                        self._db.change(insert, *row)

        if rows:
            self._db.afterwards(store)

    # Visits

    def log_sighting(
        self, person_id: int, source: str, start: float, end: float, confidence: float, *, expires: float
    ) -> None:
        """Times are seconds since 1970. The person may since have been renamed or merged; if removed, it is dropped."""
        with self.transaction():
            values = printable(source), start, end, float(confidence), expires, self.merges().get(person_id, person_id)
            if self.exists:
                self._db.change("INSERT INTO sightings SELECT id, ?, ?, ?, ?, ? FROM people WHERE id = ?", *values)

    def save_open_visit(self, id: str, person_id: int | None, visit: LoggedVisit, *, expires: float) -> None:
        """Writes down how far a visit has come. If its watch dies, this row stays as the record of the visit."""
        with self.transaction():
            person_id = person_id and self.merges().get(person_id, person_id)
            if self.exists and (visit.number or self._db.query("SELECT 1 FROM people WHERE id = ?", person_id)):
                facts = printable(visit.source), visit.start, visit.end, float(visit.confidence)
                values = id, person_id, visit.number, *facts, expires, time.time()
                self._db.change("REPLACE INTO open_visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def drop_open_visit(self, id: str) -> None:
        if self._db.query("SELECT 1 FROM open_visits WHERE visit = ?", id):
            self._db.change("DELETE FROM open_visits WHERE visit = ?", id)

    def visits(self, since: float = -inf, until: float = inf) -> list[LoggedVisit]:
        """Everybody's visits that reach into a period, the open ones too. Oldest first."""
        rows = self._db.query(
            f"""SELECT name, CASE WHEN name IS NULL THEN stranger END, source, started, ended, confidence, here
                FROM ({ALL_VISITS}) LEFT JOIN people ON person_id = id
                WHERE expires > ?1 AND (ended > ?2 OR started >= ?2) AND started < ?3
                    AND (name NOT NULL OR (stranger NOT NULL AND stranger NOT IN (SELECT stranger FROM corrections)))
                ORDER BY started""",
            time.time(),
            since,
            until,
        )
        return [
            LoggedVisit(name, number, source, start, end, sure, bool(here))
            for name, number, source, start, end, sure, here in rows
        ]

    def sightings(
        self, name: str | None = None, since: datetime | None = None, until: datetime | None = None
    ) -> list[Sighting]:
        """The visits, of one enrolled person or of all, that reach from `since` to before `until`. Oldest first."""
        with self.snapshot():
            name = name if name is None else self.require(name).name
            visits = self.visits(since.timestamp() if since else -inf, until.timestamp() if until else inf)
        return [
            Sighting(each.name, each.source, local_time(each.start), local_time(each.end), each.confidence)
            for each in visits
            if each.name and name in (None, each.name)
        ]

    def purge_expired(self) -> None:
        """Erases what has expired, and rewrites the file if that or an earlier removal calls for it."""
        expired = [f"{table} WHERE expires <= {time.time()}" for table in ("sightings", "open_visits")]
        expired.append(f"appearances WHERE NOT {still_kept()}")
        overdue = [rows for rows in expired if self._db.query(f"SELECT 1 FROM {rows} LIMIT 1")]
        if overdue or self.needs_scrub:
            with self._db.whole():
                for rows in overdue:
                    self._db.change(f"DELETE FROM {rows}")
                self._db.change("UPDATE numbering SET revision = revision + 1")
                self._db.scrub_afterwards()

    def _find(self, name: str) -> int | None:
        return self._db.value("SELECT id FROM people WHERE name_key = ?", name_key(name))

    def _id_of(self, name: str) -> int:
        if (person_id := self._find(name)) is None:
            raise GalleryError(f'nobody called "{name}" is in {self.path}; list the people to see who is', "no_person")
        return person_id

    def _rows_of(self, name: str, table: str, columns: str) -> list[tuple]:
        with self.snapshot():
            # Sorting the ids alone keeps the blobs out of the sorter, which spills to temporary files.
            ids = f"SELECT id FROM {table} WHERE person_id = ?"
            return self._db.query(f"SELECT {columns} FROM {table} WHERE id IN ({ids}) ORDER BY id", self._id_of(name))

    def _erase(self, table: str, id: int, noun: str) -> int:
        """Returns the id of the row's person."""
        person_id = 0 < id <= MAX_ROW_ID and self._db.value(f"SELECT person_id FROM {table} WHERE id = ?", id)
        if not person_id:
            raise GalleryError(f"{self.path} has no {noun} {id}; show the person to see their ids", "no_row")
        self._db.change(f"DELETE FROM {table} WHERE id = ?", id)
        self._faces_changed(person_id)
        self._db.scrub_afterwards()
        return person_id

    def _faces_changed(self, person_id: int) -> None:
        self._db.change("UPDATE people SET stamp = ? WHERE id = ?", _token(), person_id)
        self._db.change("DELETE FROM cache WHERE person_id = ?", person_id)
        self._revise()

    def _revise(self) -> None:
        self._db.change("UPDATE state SET revision = ?", _token())


def _token() -> int:
    # Random, since a counter would repeat after a rollback or a restored backup.
    return secrets.randbits(63)
