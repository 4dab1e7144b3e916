import itertools
import os
import random
import signal
import time

import pytest

from livefaces.errors import GalleryError
from livefaces.gallery import Gallery, file

NAMES = ["Ada", "Bea", "Cy", "Di"]


def contents(gallery):
    """{name: (seeds, crops)}, where each enrolment's source is the seed of its crops."""
    with gallery.snapshot():
        return {
            person.name: (
                [int(e.source) for e in gallery.enrolments(person.name)],
                gallery.crops(person.name).tobytes(),
            )
            for person in gallery.people()
        }


def plan(state, first_seed):
    """Endless changes, each with the {name: seeds} that it leads to."""
    rng = random.Random(first_seed)
    for seed in itertools.count(first_seed):
        a, b = rng.sample(NAMES, 2)
        state = dict(state)
        if a in state and (len(state[a]) > 3 or rng.random() < 0.25):
            del state[a]
            yield ("remove", a), state
        elif a in state and b in state and rng.random() < 0.6:
            state[b] = sorted(state[b] + state.pop(a))
            yield ("merge", a, b), state
        else:
            state[a] = [*state.get(a, []), seed]
            yield ("add", a, seed), state


def test_200_kills_lose_nothing(tmp_path, crops, fork, assert_sound):
    path, rng = tmp_path / "gallery.db", random.Random(0)

    def write(changes, pipe):
        with Gallery(path) as gallery:
            for (verb, *arguments), _ in changes:
                if verb == "add":
                    gallery.add(arguments[0], crops(arguments[1], 4), source=str(arguments[1]))
                else:
                    getattr(gallery, verb)(*arguments)
                os.write(pipe, b".")

    state, kills_in_mid_write, verbs_hit = {}, 0, set()
    for round in range(200):
        if round % 20 == 0:  # so that some kills meet the making of the file
            state = {}
            path.unlink(missing_ok=True)
        reading, writing = os.pipe()
        writer = fork(write, plan(state, round * 10_000), writing)
        os.close(writing)
        with os.fdopen(reading, "rb", buffering=0) as reports:
            done = len(reports.read(1)) if round % 20 else 0
            time.sleep(rng.uniform(0, 0.02))
            assert writer.kill() == -signal.SIGKILL
            done += len(reports.read())
        kills_in_mid_write += (tmp_path / "gallery.db-journal").exists()

        steps = [(None, state), *itertools.islice(plan(state, round * 10_000), done + 1)]
        (_, reported), ((verb, *_), under_way) = steps[-2:]
        verbs_hit.add(verb)
        with Gallery(path) as gallery:
            found = contents(gallery)
        state = {name: seeds for name, (seeds, _) in found.items()}
        assert state in (reported, under_way)
        assert all(stored == b"".join(crops(s, 4).tobytes() for s in seeds) for seeds, stored in found.values())
        assert_sound(path)
    assert verbs_hit == {"add", "merge", "remove"}
    assert kills_in_mid_write >= 20


@pytest.mark.parametrize("room", [0, 20_000, 150_000])
def test_no_room_on_the_disk_changes_nothing(gallery, crops, fork, assert_sound, room):
    """The kernel's limit on file size fails writes as a full disk does, and needs no mount."""
    resource = pytest.importorskip("resource")
    gallery.add("Ada", crops(0), source="0")
    before = contents(gallery)
    gallery.close()

    def write():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        gallery.store_cached("k", [(gallery.person("Ada"), bytes(300_000))])
        with pytest.raises(GalleryError, match="disk"):
            gallery.add("Bea", crops(1, 30), source="1")
        if room < gallery.path.stat().st_size:
            with pytest.raises(GalleryError, match="disk"):
                gallery.backup(gallery.path.with_name("copy.db"))

    assert fork(write).wait() == 0
    assert (contents(gallery), gallery.cached("k")) == (before, {})
    assert not list(gallery.path.parent.glob("[cb]*"))  # neither copy.db nor a backup-*.partial
    assert_sound(gallery.path)


def test_a_backup_removes_the_draft_of_a_killed_one_but_not_of_a_running_one(gallery, crops, fork, tmp_path):
    def back_up_half(ready):
        with file.drafting(tmp_path / "killed.db") as copy:
            copy.executescript("CREATE TABLE faces (crops); PRAGMA cache_spill = 1; BEGIN")
            copy.execute("INSERT INTO faces VALUES (?)", [crops(0, 300).tobytes()])
            os.write(ready, b".")
            signal.pause()

    reading, writing = os.pipe()
    other = fork(back_up_half, writing)
    os.close(writing)
    with os.fdopen(reading, "rb") as ready:
        assert ready.read(1)
    gallery.add("Ada", crops(0), source="0")
    gallery.backup(tmp_path / "first.db")
    assert len(list(tmp_path.glob("*.partial/draft.db"))) == 1
    other.kill()
    gallery.backup(tmp_path / "second.db")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["faces", "first.db", "second.db"]


def test_going_on_after_a_full_disk_stores_no_half(gallery, crops):
    gallery.add("Ada", crops(0), source="0")
    before = contents(gallery)
    gallery._db.query("PRAGMA max_page_count = 50")
    with pytest.raises(GalleryError, match="earlier step"), gallery.transaction():
        gallery.rename("Ada", "Bea")
        with pytest.raises(GalleryError, match="disk is full"):
            gallery.add("Cy", crops(1, 30), source="1")
        gallery.add("Di", crops(2, 1), source="2")
    assert contents(gallery) == before


def test_two_writers_make_a_gallery_beside_a_reader_and_its_backups(gallery, crops, fork, assert_sound, tmp_path):
    def write(name):
        for seed in range(20):
            with gallery.transaction():
                gallery.add(name, crops(seed), source="")
                gallery.add("Both", crops(seed), source="")

    def balance(gallery):
        counts = {person.name: person.enrolments for person in gallery.people()}
        assert counts.get("Ada", 0) + counts.get("Bea", 0) == counts.get("Both", 0)
        return counts.get("Both", 0)

    writers = [fork(write, name) for name in ("Ada", "Bea")]
    for poll in range(30):
        time.sleep(0.01)
        if balance(gallery):
            gallery.backup(tmp_path / f"{poll}.db")
            with Gallery(tmp_path / f"{poll}.db") as copy:
                assert balance(copy)
    assert [writer.wait() for writer in writers] == [0, 0]
    assert balance(gallery) == 40
    assert_sound(gallery.path)
