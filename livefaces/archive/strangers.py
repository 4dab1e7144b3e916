"""The strangers whom a results directory keeps, from all the runs that wrote to it."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from livefaces.archive.database import Database
from livefaces.archive.inheritance import AppearanceState
from livefaces.errors import UsageError
from livefaces.gallery import Enrolment, Person
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.kept import KeptStrangers
from livefaces.identity.resolver import judge
from livefaces.identity.set_model import SetModel
from livefaces.recognizer import Recognizer
from livefaces.results import Reason, Status, Verdict


class ArchiveStrangers(KeptStrangers):
    """`get_recognizer` is called only by the operations that need the gallery."""

    missing = UsageError
    _db: Database

    def __init__(self, db: Database, directory: Path | None, get_recognizer: Callable[[], Recognizer]) -> None:
        super().__init__(db, directory)
        self._get_recognizer = get_recognizer

    def name(self, number: int, appearances: Sequence[int], person: Person, enrolment: Enrolment) -> None:
        """Naming a whole stranger also names their appearances that a truncated or edited file no longer shows."""
        with self._db.whole():
            super().name(number, appearances, person, enrolment)
            if number in self.corrected("named"):
                select = "SELECT id FROM appearances WHERE stranger = ? AND state = ? AND status != 'known'"
                for (appearance_id,) in self._db.query(select, number, AppearanceState.ABSENT):
                    self._give(appearance_id, person, enrolment)

    def classify_kept_face(self, appearance_id: int, quality_issue: Reason | None) -> Verdict | None:
        """Return the decision on an appearance's kept face with the gallery as last loaded, or None if it has none."""
        recognizer = self._get_recognizer()
        people = recognizer.people
        if not (serialized_template := self.signature(appearance_id, people.observer)):
            return None
        if people.descriptor is LEARNED:
            template = SetModel.unpack(serialized_template)
        else:
            template = people.descriptor.model(people.observer.samples_of(self.crops(appearance_id)))
        return judge(people.matcher.match(template), template.clarity, quality_issue, recognizer.bar)

    def erase_forgotten_faces(self) -> None:
        """Erase the appearances that a run has grouped with a forgotten stranger."""
        select = "SELECT DISTINCT stranger FROM corrections CROSS JOIN appearances USING (stranger)"
        for (number,) in self._db.query(f"{select} WHERE kind = 'forgotten' AND NOT erased"):
            self._erase(number)

    def _listed(self) -> str:
        return f"""SELECT seen.id, stranger, status, place AS source, seen.start, seen.end, motionless, NULL AS expires
            FROM appearances seen JOIN segments ON segment = segments.id JOIN videos ON video = videos.id
            WHERE finished AND status != 'known' AND state = '{AppearanceState.CURRENT}' AND NOT erased"""

    def _erase(self, number: int) -> None:
        self._erase_appearances("stranger = ?1", number)
        # An identical copy of the file holds the same crops, also where the user has split it off.
        self._erase_appearances("digest IN (SELECT digest FROM appearances WHERE stranger = ?1)", number)

    def _erase_unlisted(self) -> None:
        select = "SELECT id, status, flaw, enrolment, enrolled_at FROM appearances WHERE NOT erased"
        rows = self._db.query(select)
        if any(status == Status.KNOWN for _, status, *_ in rows):
            self._get_recognizer().people.refresh()
        for appearance_id, *fields in rows:
            if not self._is_enrolled(appearance_id, *fields):
                self._erase_appearances("id = ?1", appearance_id)

    def _is_enrolled(
        self, appearance_id: int, status: str, quality_issue: str | None, enrolment_id: int | None, enrolled_at: float
    ) -> bool:
        """Return whether an appearance still has a name. The stored one may be that of a person who was removed."""
        if enrolment_id and self._get_recognizer().gallery.owner_of(enrolment_id, enrolled_at):
            return True
        if status != Status.KNOWN:
            return False
        decision = self.classify_kept_face(appearance_id, Reason(quality_issue) if quality_issue else None)
        return decision is None or decision.status == Status.KNOWN

    def _erase_appearances(self, condition: str, value: object) -> None:
        """The times, boxes and digests stay, so that a later scan knows which faces not to store."""
        self._db.change(f"UPDATE appearances SET erased = 1 WHERE {condition}", value)
        self._db.change(f"DELETE FROM faces WHERE appearance IN (SELECT id FROM appearances WHERE {condition})", value)
        self._db.scrub_afterwards()

    def _reassign(self, appearance_id: int, number: int) -> None:
        values = number, time.time(), appearance_id
        self._db.change("UPDATE appearances SET (stranger, correction_time) = (?, ?) WHERE id = ?", *values)

    def _give(self, appearance: int, person: Person, enrolment: Enrolment) -> None:
        """By the enrolment, so that the name follows a rename or a merge, and goes if the enrolment is taken back."""
        values = enrolment.id, enrolment.at.timestamp(), time.time(), appearance
        columns = "stranger, enrolment, enrolled_at, correction_time"
        self._db.change(f"UPDATE appearances SET ({columns}) = (NULL, ?, ?, ?) WHERE id = ?", *values)
