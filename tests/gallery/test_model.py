"""Any run of changes leaves the gallery as it leaves a plain Python model of it."""

import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from livefaces.errors import LivefacesError
from livefaces.gallery import Gallery
from tests.visits import log_sighting

KEYS = {"Ada": "a", "ADA": "a", "Zoë": "z", "Cy": "c"}
names, shades = st.sampled_from(list(KEYS)), st.lists(st.integers(0, 255), min_size=1, max_size=2)


def flat_crops(shades):
    return np.broadcast_to(np.uint8(shades)[:, None, None], (len(shades), 112, 92))


@dataclass
class Model:
    name: str
    enrolments: dict = field(default_factory=dict)
    lookalikes: dict = field(default_factory=dict)
    sightings: int = 0
    cached: bytes | None = None


class GalleryMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.gallery, self.observer = (Gallery(Path(self.folder.name, "gallery.db")) for _ in range(2))
        self.people, self.stale, self.faces_by_stamp = {}, [], {}

    def teardown(self):
        self.gallery.close()
        self.observer.close()
        self.folder.cleanup()

    def attempt(self, allowed, change, *arguments):
        before = self.observer.revision()
        if allowed:
            result = change(*arguments)
            assert self.observer.revision() != before
            return result or True
        with pytest.raises(LivefacesError):
            change(*arguments)
        assert self.observer.revision() == before
        return False

    @initialize()
    def start(self):
        self.add("Ada", [1])
        self.add("Cy", [2])

    @rule(name=names, shades=shades)
    def add(self, name, shades):
        id = self.attempt(True, lambda: self.gallery.add(name, flat_crops(shades), source=""))
        person = self.people.setdefault(KEYS[name], Model(name))
        person.enrolments[id], person.cached = shades, None

    @rule(name=names, shades=shades)
    def mark(self, name, shades):
        person = self.people.get(KEYS[name])
        if id := self.attempt(person, self.gallery.add_lookalike, name, flat_crops(shades)):
            person.lookalikes[id], person.cached = shades, None

    @rule(name=names, new=names)
    def rename(self, name, new):
        free = KEYS[new] == KEYS[name] or KEYS[new] not in self.people
        if self.attempt(KEYS[name] in self.people and free, self.gallery.rename, name, new):
            self.people[KEYS[new]] = self.people.pop(KEYS[name])
            self.people[KEYS[new]].name = new

    @rule(name=names, into=names)
    def merge(self, name, into):
        giver, taker = self.people.get(KEYS[name]), self.people.get(KEYS[into])
        if self.attempt(giver and taker and giver is not taker, self.gallery.merge, name, into):
            taker.enrolments |= giver.enrolments
            taker.lookalikes |= giver.lookalikes
            taker.sightings, taker.cached = taker.sightings + giver.sightings, None
            del self.people[KEYS[name]]

    @rule(name=names)
    def remove(self, name):
        self.attempt(self.people.pop(KEYS[name], None), self.gallery.remove, name)

    @rule(kind=st.sampled_from(["enrolment", "lookalike"]), id=st.integers(1, 4))
    def take_back(self, kind, id):
        owner = next((person for person in self.people.values() if id in getattr(person, f"{kind}s")), None)
        if self.attempt(owner, getattr(self.gallery, f"remove_{kind}"), id):
            del getattr(owner, f"{kind}s")[id]
            owner.cached = None
            self.people = {key: person for key, person in self.people.items() if person.enrolments}

    @rule(name=names, data=st.binary(max_size=3))
    def cache_and_sight(self, name, data):
        before, now = self.observer.revision(), datetime.now()
        log_sighting(self.gallery, name, "door", now, now, 0.9, keep_days=1)
        if person := self.gallery.person(name):
            self.gallery.store_cached("k", [(person, data)])
            self.stale.append(person)
            self.people[KEYS[name]].cached = data
            self.people[KEYS[name]].sightings += 1
        assert self.observer.revision() == before

    @invariant()
    def agrees(self):
        people = self.observer.people()
        stamps = {person.stamp for person in people}
        self.gallery.store_cached("k", [(old, b"stale") for old in self.stale if old.stamp not in stamps])
        cached = self.observer.cached("k")
        assert [KEYS[person.name] for person in people] == sorted(self.people)
        for person in people:
            model = self.people[KEYS[person.name]]
            shades = [shade for id in sorted(model.enrolments) for shade in model.enrolments[id]]
            assert (person.name, person.samples, person.enrolments) == (model.name, len(shades), len(model.enrolments))
            assert np.array_equal(self.observer.crops(person.name), flat_crops(shades))
            marks = [crops[:, 0, 0].tolist() for crops in self.observer.lookalikes(person.name)]
            assert marks == [model.lookalikes[id] for id in sorted(model.lookalikes)]
            assert len(self.observer.sightings(person.name)) == model.sightings
            assert cached.pop(person.id, None) == model.cached
            faces = sorted(model.enrolments), sorted(model.lookalikes)
            assert self.faces_by_stamp.setdefault(person.stamp, faces) == faces
        assert not cached


TestGallery = GalleryMachine.TestCase
TestGallery.settings = settings(max_examples=25, stateful_step_count=20, deadline=None, derandomize=True, database=None)
