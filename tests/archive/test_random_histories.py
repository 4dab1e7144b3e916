"""Random edits, moves, corrections and runs on a small library, compared with a model of what the user has said."""

import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import cv2
import pytest

from livefaces import Archive
from livefaces.archive import segments
from tests.archive.editing import reencode, set_title, truncate
from tests.archive.films import ADA, BEA, CY, film
from tests.scenes import photo, scene

STEP_COUNT = 30
MAX_FILE_COUNT = 5
# Each file has one person a second, so the start of an appearance identifies it.
PEOPLE_BY_FILE = {"a.mp4": (ADA, BEA, CY), "b.mp4": ("s16", ADA), "c.jpg": ("s11",)}


@dataclass(frozen=True)
class Expectation:
    """What the user has said about one appearance."""

    person: str
    number: int | None
    is_named: bool = False
    is_erased: bool = False


@dataclass
class LibraryFile:
    path: Path
    origin: str
    expectations: dict[int, Expectation] = field(default_factory=dict)  # by start
    complete_content: bytes | None = None  # while it is truncated
    is_scanned: bool = False  # at its present path


class History:
    def __init__(self, directory, seed, keep_faces, monkeypatch):
        self.random = random.Random(seed)
        self.library = directory / "library"
        self.results = directory / "results"
        self.keep_faces = keep_faces
        self.monkeypatch = monkeypatch
        self.serial_numbers = count()
        self.files = [LibraryFile(self.library / name, name) for name in PEOPLE_BY_FILE]
        self.origins = {file.path: file.origin for file in self.files}  # of every path that a file has had
        self.ignored_numbers = set()
        self.enrolled_people = set()
        self.erased_people = set()
        self.erased_rows = set()  # one row of pixels of each erased crop
        # A split or a name of one appearance, by origin and start. Any copy of the same frames may inherit it.
        self.single_corrections = {}

    def edit(self):
        if file := self.choose_file(is_truncated=False):
            set_title(file.path, f"title {next(self.serial_numbers)}")

    def encode(self):
        """A re-encoded file is known only by its path, so it is scanned there before and after."""
        if (file := self.choose_file(is_truncated=False)) and file.path.suffix == ".mp4":
            self.run()
            reencode(file.path)
            self.run()

    def truncate(self):
        if file := self.choose_file(is_truncated=False):
            file.complete_content = truncate(file.path, self.random.uniform(0.02, 0.9))

    def restore(self):
        if file := self.choose_file(is_truncated=True):
            file.path.write_bytes(file.complete_content)
            file.complete_content = None

    def move(self):
        file = self.random.choice(self.files)
        file.path = file.path.rename(self.make_path(file))
        file.is_scanned = False

    def copy(self):
        if len(self.files) < MAX_FILE_COUNT:
            file = self.random.choice(self.files)
            path = Path(shutil.copy(file.path, self.make_path(file)))
            self.files.append(replace(file, path=path, expectations=dict(file.expectations), is_scanned=False))

    def upgrade(self):
        version = f"version {next(self.serial_numbers)}"
        self.monkeypatch.setattr(segments, "_code_digest", lambda: version)

    def correct(self):
        with Archive(self.results) as archive:
            if not (strangers := archive.kept.all()):
                return
            stranger = self.random.choice(strangers)
            verb = self.random.choice(["ignore", "merge", "split", "forget", "name" if self.keep_faces else "ignore"])
            getattr(self, verb)(archive, stranger)

    def ignore(self, archive, stranger):
        archive.kept.ignore(stranger.number)
        self.ignored_numbers.add(stranger.number)

    def merge(self, archive, stranger):
        target = self.random.choice(archive.kept.all())
        if target.number != stranger.number:
            archive.kept.merge(stranger.number, target.number)
            self.update_stranger(stranger.number, number=target.number)

    def split(self, archive, stranger):
        if len(stranger.appearances) > 1 and (choice := self.choose_appearance(stranger)):
            appearance, file, start = choice
            self.update_appearance(file, start, number=archive.kept.split(stranger.number, [appearance.track]))

    def name(self, archive, stranger):
        if choice := self.choose_appearance(stranger):
            appearance, file, start = choice
            person = file.expectations[start].person
            people = {state.person for state in self.list_expectations() if state.number == stranger.number}
            if len(stranger.appearances) > 1 or people == {person}:  # naming the only one names the whole stranger
                archive.name_stranger(stranger.number, person, appearances=[appearance.track], force=True)
                self.enrolled_people.add(person)
                self.update_appearance(file, start, is_named=True, number=None)

    def forget(self, archive, stranger):
        crops = archive.kept.crops(*archive.kept.chosen(stranger.number))
        self.erased_rows |= {crop[56].tobytes() for crop in crops}
        archive.kept.forget(stranger.number)
        self.update_stranger(stranger.number, is_erased=True)
        self.erased_people |= {state.person for state in self.list_expectations() if state.is_erased}
        for appearance in stranger.appearances:
            self.erased_people.add(PEOPLE_BY_FILE[self.origins[Path(appearance.source)]][round(appearance.start)])

    def run(self):
        with Archive(self.results) as archive:
            videos = {Path(video.source): video for video in archive.process(self.library, jobs=1, **self.options)}
        for file in self.files:
            appearances = {round(appearance.start): appearance for appearance in videos[file.path].sightings}
            if file.complete_content is None:
                assert sorted(appearances) == list(range(len(PEOPLE_BY_FILE[file.origin])))
            for start, appearance in appearances.items():
                if file.complete_content is None or appearance.reason != "brief":  # the cut may leave a single frame
                    self.check_appearance(file, start, appearance)
            file.is_scanned = file.is_scanned or file.complete_content is None
        self.check_faces()

    @property
    def options(self):
        """The option is given once, and must then persist for the files that it covered."""
        return {"keep_faces": self.keep_faces and (not self.files[0].expectations or self.random.random() < 0.5)}

    def check_appearance(self, file, start, appearance):
        person = PEOPLE_BY_FILE[file.origin][start]
        expectation = file.expectations.setdefault(start, Expectation(person, appearance.number))
        assert appearance.name in (None, person)
        has_copy = list(self.origins.values()).count(file.origin) > 1
        inherited = self.single_corrections.get((file.origin, start), []) if has_copy else []
        matches = [state for state in (expectation, *inherited) if self.is_consistent(state, appearance)]
        assert matches, f"{file.path.name} at {start} s: expected {expectation}, got {appearance}"
        file.expectations[start] = matches[0]

    def is_consistent(self, expectation, appearance):
        if expectation.is_named:
            return appearance.name == expectation.person and appearance.confidence == 1
        if appearance.name:
            return appearance.name in self.enrolled_people
        is_ignored = expectation.number in self.ignored_numbers and not expectation.is_erased
        return appearance.number == expectation.number and appearance.ignored == is_ignored

    def check_faces(self):
        content = (self.results / "results.db").read_bytes()
        assert not any(row in content for row in self.erased_rows)
        with closing(sqlite3.connect(self.results / "results.db")) as db:
            kept_faces = db.execute(
                """SELECT place, round(appearances.start) FROM faces JOIN appearances ON appearance = appearances.id
                   JOIN segments ON segment = segments.id JOIN videos ON video = videos.id"""
            ).fetchall()
        for file in self.files:
            for start, expectation in file.expectations.items():
                has_face = (bytes(file.path), start) in kept_faces
                if expectation.is_erased:
                    assert not has_face, f"{file.path.name} at {start} s has an erased face"
                elif self.keep_faces and file.complete_content is None and expectation.person not in self.erased_people:
                    assert has_face, f"{file.path.name} at {start} s has lost its kept face"

    def list_expectations(self):
        states = [state for file in self.files for state in file.expectations.values()]
        return states + [state for corrections in self.single_corrections.values() for state in corrections]

    def update_stranger(self, old_number, **changes):
        def update(state):
            return replace(state, **changes) if state.number == old_number else state

        for file in self.files:
            file.expectations = {start: update(state) for start, state in file.expectations.items()}
        self.single_corrections = {key: list(map(update, states)) for key, states in self.single_corrections.items()}

    def update_appearance(self, file, start, **changes):
        file.expectations[start] = replace(file.expectations[start], **changes)
        self.single_corrections.setdefault((file.origin, start), []).append(file.expectations[start])

    def choose_file(self, *, is_truncated):
        files = [file for file in self.files if (file.complete_content is not None) == is_truncated]
        return self.random.choice(files) if files else None

    def choose_appearance(self, stranger):
        """Return an appearance of the stranger in a file that is still at its path, with that file and its start."""
        files = {str(file.path): file for file in self.files if file.is_scanned}
        appearances = [appearance for appearance in stranger.appearances if appearance.source in files]
        if not appearances:
            return None
        appearance = self.random.choice(appearances)
        return appearance, files[appearance.source], round(appearance.start)

    def make_path(self, file):
        path = file.path.with_stem(f"{self.random.choice('0z')}{next(self.serial_numbers)}")
        self.origins[path] = file.origin
        return path


@pytest.fixture(scope="session")
def original_library(tmp_path_factory):
    directory = tmp_path_factory.mktemp("originals")
    for name, people in PEOPLE_BY_FILE.items():
        if name.endswith(".mp4"):
            set_title(film(directory / name, *((1, person) for person in people)), "original")
        else:
            cv2.imwrite(directory / name, scene((photo(people[0]), 160, 120, 90), size_wh=(320, 240)))
    return directory


@pytest.mark.parametrize("seed", [*range(5), 21, 60, 138, 151])
def test_no_correction_is_lost_and_no_erased_face_returns(seed, original_library, tmp_path, monkeypatch):
    history = History(tmp_path, seed, keep_faces=seed % 4 > 0, monkeypatch=monkeypatch)
    shutil.copytree(original_library, history.library)
    history.run()
    weights = {"edit": 3, "encode": 1, "truncate": 3, "restore": 3, "move": 2, "copy": 2, "upgrade": 1}
    weights |= {"correct": 6, "run": 6}
    for step in history.random.choices(list(weights), list(weights.values()), k=STEP_COUNT):
        print(step)
        getattr(history, step)()
    for _ in history.files:
        history.restore()
    history.run()
