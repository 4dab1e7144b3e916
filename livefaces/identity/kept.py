"""Kept strangers, and the user's corrections to them. A gallery and a results folder keep them in the same way."""

import os
import secrets
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, Protocol

import numpy as np

from livefaces.errors import LivefacesError, UsageError
from livefaces.faces.align import CROP_SHAPE
from livefaces.faces.samples import Observer
from livefaces.gallery import Enrolment, Person
from livefaces.gallery.rows import MAX_ROW_ID, pack_crops, unpack_crops
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.strangers import SETS_A_STRANGER, StrangerBook
from livefaces.results import Appearance, Reason, Status

MOST_CROPS = 160  # offered to an enrolment, which keeps the most varied


class Tables(Protocol):
    """A database with the tables of `gallery.schema.STRANGER_TABLES`, and one of `appearances`."""

    def query(self, sql: str, *values: object) -> list[Any]: ...

    def change(self, sql: str, *values: object) -> int: ...

    def whole(self) -> AbstractContextManager[None]: ...


@dataclass(frozen=True)
class Stranger:
    """Somebody with a number and no name. Their appearances are the longest first, each with its id as `track`.

    In a gallery, an appearance is a visit, and times are seconds since 1970.
    """

    number: int
    appearances: tuple[Appearance, ...]
    samples: int  # the crops that are kept
    ignored: bool
    expires: float | None

    @property
    def label(self) -> str:
        return f"stranger {self.number}"

    @property
    def status(self) -> Status:
        """Unclear if they always resembled somebody who is enrolled."""
        return Status.STRANGER if any(each.status == Status.STRANGER for each in self.appearances) else Status.UNCLEAR

    @property
    def motionless(self) -> bool:
        return all(each.motionless for each in self.appearances)

    @property
    def seconds(self) -> float:
        """Their time on screen, alive."""
        return round(sum(each.end - each.start for each in self.appearances if not each.motionless), 3)

    @property
    def videos(self) -> int:
        return len({each.source for each in self.appearances if self.motionless or not each.motionless})

    @property
    def source(self) -> str:
        """With `time`, where the longest appearance begins."""
        return self.appearances[0].source

    @property
    def time(self) -> float:
        return self.appearances[0].start


class KeptStrangers(ABC):
    """The verbs. A subclass says which appearances count, and what erasing and naming one does."""

    missing: type[LivefacesError]  # raised for a number that is not kept

    def __init__(self, tables: Tables, place: object) -> None:
        self._db, self.place = tables, place

    @property
    def needs_scrub(self) -> bool:
        """Whether fragments of an erased face may still be in the file."""
        return False

    def all(self) -> list[Stranger]:
        """By screen time and then by photos, the ignored and the motionless too."""
        everybody = self._select("stranger NOT NULL")
        return sorted(everybody, key=lambda each: (-each.seconds, -len(each.appearances), each.number))

    def get(self, number: int) -> Stranger:
        if not (found := 0 < number <= MAX_ROW_ID and self._select("stranger = ?", number)):
            raise self.missing(f"{self.place} has no stranger {number}. List the strangers there.", "no_stranger")
        return found[0]

    def crops(self, *appearances: int) -> np.ndarray:
        """(n, 112, 92): the clearest crop of each appearance, then the second clearest, and so on."""
        rows = (row for id in appearances for row in self._db.query("SELECT crops FROM faces WHERE appearance = ?", id))
        rounds = zip_longest(*(unpack_crops(*row) for row in islice(rows, MOST_CROPS)))
        crops = islice((crop for each in rounds for crop in each if crop is not None), MOST_CROPS)
        return np.array(list(crops), np.uint8).reshape(-1, *CROP_SHAPE)

    def chosen(self, number: int, appearances: Sequence[int] = ()) -> list[int]:
        """The ids of those appearances, which must be the stranger's; or of all theirs."""
        own = [each.track for each in self.get(number).appearances]
        if others := sorted(set(appearances) - set(own)):
            raise UsageError(
                f"stranger {number} has no appearance {others[0]}. Show them for the ids.", "no_appearance"
            )
        return list(dict.fromkeys(appearances)) or own

    def merge(self, number: int, into: int) -> None:
        with self._correcting():
            if self.get(number).number == self.get(into).number:
                raise UsageError(f"stranger {number} cannot be merged into itself. Give two numbers.")
            self._db.change("UPDATE appearances SET stranger = ? WHERE stranger = ?", into, number)
            self._db.change("UPDATE corrections SET target = ? WHERE kind = 'merged' AND target = ?", into, number)
            self._note(number, "merged", into)

    def split(self, number: int, appearances: Sequence[int]) -> int:
        """Gives some of a stranger's appearances a new number, and returns that."""
        with self._correcting():
            if len(moved := self.chosen(number, appearances)) == len(self.chosen(number)):
                raise UsageError(f"give some of the appearances of stranger {number}, and leave at least one.")
            new = self.reserve()
            for id in moved:
                self._reassign(id, new)
        return new

    def ignore(self, number: int, ignored: bool = True) -> None:
        with self._correcting():
            self._db.change("DELETE FROM corrections WHERE stranger = ?", self.get(number).number)
            if ignored:
                self._note(number, "ignored")

    def forget(self, *numbers: int) -> None:
        """Erases their faces for good: all, or none."""
        with self._correcting():
            for number in dict.fromkeys(numbers):
                self._note(self.get(number).number, "forgotten")
                self._erase(number)

    def forget_all(self) -> list[int]:
        """Erase every kept face of anybody who is not enrolled, and return the numbers of the listed strangers.

        It includes the faces that `all` omits: unclear ones, expired ones, and those of removed people.
        """
        if not self._db.query("SELECT 1 FROM appearances LIMIT 1"):  # a write would create a missing gallery
            return []
        with self._correcting():
            numbers = [stranger.number for stranger in self.all()]
            self.forget(*numbers)
            self._erase_unlisted()
        return numbers

    def name(self, number: int, appearances: Sequence[int], person: Person, enrolment: Enrolment) -> None:
        """These appearances of a stranger are a person's, who has just been enrolled from them."""
        with self._correcting():
            if len(appearances) == len(self.chosen(number)):
                self._note(number, "named", person.id)
            for id in appearances:
                self._give(id, person, enrolment)

    def corrected(self, kind: str) -> set[int]:
        return {number for (number,) in self._db.query("SELECT stranger FROM corrections WHERE kind = ?", kind)}

    def highest(self) -> int:
        return max((number for (number,) in self._db.query("SELECT highest FROM numbering")), default=0)

    def revision(self) -> int:
        """Changes with every correction and every kept face. Cheap enough to poll."""
        return sum(revision for (revision,) in self._db.query("SELECT revision FROM numbering"))

    def reserve(self, above: int = 0) -> int:
        """A number that was never given before."""
        with self._db.whole():
            self._db.change("UPDATE numbering SET highest = max(highest, ?) + 1", above)
            return self.highest()

    def keep_face(self, appearance: int, crops: np.ndarray, signature: bytes | None, table: str = "faces") -> None:
        values = appearance, len(crops), LEARNED.key if signature else "", signature, pack_crops(crops)
        self._db.change(f"REPLACE INTO {table} VALUES (?, ?, ?, ?, ?)", *values)

    def load(self, book: StrangerBook, observer: Observer, known: dict[int, list[int]]) -> Iterator[None]:
        """Brings a book up to date, step by step. `known` has the appearances that it has learnt each stranger from."""
        strangers = {stranger.number: stranger for stranger in reversed(self.all())}  # a full book drops the first
        for number in (known.keys() | self.corrected("merged") | self.corrected("named")) - strangers.keys():
            known.pop(number, None)
            book.forget(number)
        book.highest, book.ignored = max(book.highest, self.highest()), self.corrected("ignored")
        for number, stranger in strangers.items():
            if known.get(number) != (longest := [each.track for each in stranger.appearances[:SETS_A_STRANGER]]):
                signatures = [self.signature(id, observer) for id in longest]
                book.forget(number)
                for signature in signatures:
                    book.learn(number, signature, stranger.seconds / len(longest))
                known[number] = longest
                yield

    def signature(self, appearance: int, observer: Observer) -> bytes | None:
        """None if its face was not kept. It is made again from the crops, if it is another release's."""
        rows = self._db.query("SELECT model, signature FROM faces WHERE appearance = ?", appearance)
        if not rows or rows[0][0] == LEARNED.key:
            return rows[0][1] if rows else None
        if not len(crops := self.crops(appearance)):
            return None
        signature = LEARNED.model(observer.samples_of(crops)).pack()
        self._cache(
            "UPDATE faces SET model = ?, signature = ? WHERE appearance = ?", LEARNED.key, signature, appearance
        )
        return signature

    def _select(self, condition: str, *values: object) -> list[Stranger]:
        rows = self._db.query(
            f"""SELECT stranger, kind IS 'ignored', coalesce(samples, 0), expires, id, status, source, start, end,
                motionless FROM ({self._listed()}) LEFT JOIN faces ON appearance = id
                LEFT JOIN corrections USING (stranger)
                WHERE {condition} AND kind IS NOT 'forgotten' ORDER BY motionless, start - end, id""",
            *values,
        )
        groups = defaultdict(list)
        for number, *row in rows:
            groups[number].append(row)
        return [self._stranger(number, group) for number, group in groups.items()]

    def _stranger(self, number: int, rows: list[list[Any]]) -> Stranger:
        ignored, appearances = bool(rows[0][0]), []
        for *_, id, status, source, start, end, motionless in rows:
            verdict: dict[str, Any] = {"reason": Reason.LOOKALIKE}
            if status == Status.STRANGER:
                verdict = {"status": Status.STRANGER, "label": f"stranger {number}"}
            place = {"source": os.fsdecode(source), "track": id, "start": start, "end": end}
            appearances.append(
                Appearance(**verdict | place, number=number, ignored=ignored, motionless=bool(motionless))
            )
        expires = None if ignored else max((row[2] for row in rows if row[2]), default=None)
        return Stranger(number, tuple(appearances), sum(row[1] for row in rows), ignored, expires)

    @contextmanager
    def _correcting(self) -> Iterator[None]:
        with self._db.whole():
            yield
            self._db.change("UPDATE numbering SET revision = ?", secrets.randbits(62))

    def _note(self, number: int, kind: str, target: int | None = None) -> None:
        self._db.change("REPLACE INTO corrections VALUES (?, ?, ?)", number, kind, target)

    def _reassign(self, appearance_id: int, number: int) -> None:
        self._db.change("UPDATE appearances SET stranger = ? WHERE id = ?", number, appearance_id)

    def _cache(self, sql: str, *values: object) -> None:
        with self._db.whole():
            self._db.change(sql, *values)

    @abstractmethod
    def _listed(self) -> str:
        """SQL that selects id, stranger, status, source, start, end, motionless and expires."""

    @abstractmethod
    def _erase(self, number: int) -> None: ...

    @abstractmethod
    def _erase_unlisted(self) -> None:
        """Erase the faces that no listed stranger has, except those of enrolled people."""

    @abstractmethod
    def _give(self, appearance: int, person: Person, enrolment: Enrolment) -> None: ...
