"""The gallery's people in a matcher, kept up to date with what any program changes."""

import json
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import accumulate, batched, pairwise

import numpy as np

from livefaces.faces.samples import Observer, Sample
from livefaces.gallery import Gallery, Person
from livefaces.identity.descriptors import Descriptor
from livefaces.identity.matcher import Matcher
from livefaces.identity.refreshing import Refresher
from livefaces.tracking.sliding_set import varied

MOST_SAMPLES = 64  # in a person's manifold, however often they were enrolled
STORED_AT_ONCE = 25  # people: an interrupted rebuild loses little, and other writers wait for no more


class People:
    """A person's cache entry is a line of JSON with the lengths of their packed set and look-alikes, then those.

    `progress` is told how many of how many people have been rebuilt from their crops.
    """

    def __init__(self, gallery: Gallery, descriptor: Descriptor, observer: Observer) -> None:
        self.gallery, self.descriptor, self.observer = gallery, descriptor, observer
        self.matcher = Matcher(descriptor.calibration)
        self.by_id: dict[int, Person] = {}
        self.merged: dict[int, int] = {}  # whom each person who was merged away is now
        self.progress: Callable[[int, int], None] = lambda done, total: None
        self.lock = gallery.database.lock  # held to use the matcher. With a second lock, two threads could deadlock.
        self.refresh = Refresher(gallery.revision, self._load, self.lock)

    def add(self, name: str, samples: Sequence[Sample], source: str) -> tuple[int, Person]:
        """Enrols, and returns the enrolment's id. A new person joins without a new reading of everybody else."""
        with self.gallery.transaction():
            up_to_date = self.by_id and self.gallery.revision() == self.refresh.revision
            enrolment = self.gallery.add(name, np.stack([sample.crop for sample in samples]), source=source)
            person, revision = self.gallery.require(name), self.gallery.revision()
            if person.enrolments == 1:
                self.gallery.store_cached(self.descriptor.key, [(person, entry := self._entry(samples))])
                if up_to_date:
                    self._put(person, entry)
                    self.refresh.revision = revision
        return enrolment, person

    def _load(self) -> Iterator[None]:
        """The matcher changes only at the end: with somebody missing, their sister might get a name unopposed."""
        with self.gallery.snapshot():
            people, merged = self.gallery.people(), self.gallery.merges()
            changed = [each for each in people if each.stamp != getattr(self.by_id.get(each.id), "stamp", None)]
            entries = self.gallery.cached(self.descriptor.key, [person.id for person in changed])
        missing = [person for person in changed if person.id not in entries]
        for batch in batched(enumerate(missing), STORED_AT_ONCE, strict=False):
            built = []
            for done, person in batch:
                self.progress(done, len(missing))
                if entry := (yield from self._build(person)):
                    built.append((person, entries.setdefault(person.id, entry)))
            self.gallery.store_cached(self.descriptor.key, built)
        if missing:
            self.progress(len(missing), len(missing))
        for gone in self.by_id.keys() - {person.id for person in people}:
            self.matcher.remove(gone)
        for person in changed:
            if person.id in entries:
                self._put(person, entries.pop(person.id))
        self.by_id, self.merged = {person.id: person for person in people if person.id in self.matcher}, merged
        self.matcher.names = {id: person.name for id, person in self.by_id.items()}

    def _build(self, person: Person) -> Generator[None, None, bytes | None]:
        """None if they have just been removed."""
        sets: list[list[Sample]] = []
        for crops in self.gallery.faces_of(person.id):
            sets.append([])
            for place in range(len(crops)):
                sets[-1] += self.observer.samples_of(crops[place : place + 1])
                yield
        return self._entry(*sets) if sets else None

    def _entry(self, *sets: Sequence[Sample]) -> bytes:
        packed = [self.descriptor.model(varied(samples, MOST_SAMPLES)).pack() for samples in sets]
        return json.dumps(list(map(len, packed))).encode() + b"\n" + b"".join(packed)

    def _put(self, person: Person, entry: bytes) -> None:
        lengths, _, sets = entry.partition(b"\n")
        edges = accumulate(json.loads(lengths), initial=0)
        self.matcher.put(person.id, *(sets[start:end] for start, end in pairwise(edges)))
        self.by_id[person.id], self.matcher.names[person.id] = person, person.name
