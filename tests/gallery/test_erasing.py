import random
import threading
from datetime import datetime, timedelta

import pytest

from livefaces.errors import GalleryError
from livefaces.gallery import Gallery
from livefaces.identity.visitors import Visitors
from tests.visits import keep_visitor, log_sighting


def traces(gallery, secret):
    """Whether any 16-byte piece of `secret` is in the gallery's folder, sampled every 400 bytes."""
    stored = b"".join(path.read_bytes() for path in gallery.path.parent.iterdir())
    return any(secret[start : start + 16] in stored for start in range(0, max(len(secret) - 16, 1), 400))


def test_removal_leaves_no_byte(gallery, crops):
    now = datetime.now()
    gallery.add("Bea", crops(9), source="")
    gallery.add("Oldname", crops(0), source="holiday.mp4")
    gallery.rename("Oldname", "Adalovelace")
    gallery.add("Othername", crops(1), source="")
    gallery.add_lookalike("Othername", crops(2))
    log_sighting(gallery, "Othername", "garden-camera", now, now, 0.9, keep_days=1)
    gallery.merge("Othername", "Adalovelace")
    gallery.store_cached("k", [(gallery.person("Adalovelace"), crops(3).tobytes())])
    secrets = [b"Adalovelace", b"adalovelace", b"holiday", b"garden-camera", *(crops(n).tobytes() for n in range(4))]
    assert all(traces(gallery, secret) for secret in secrets)
    with Gallery(gallery.path) as reader:
        reader.people()
        gallery.remove("Adalovelace")
        assert not any(traces(gallery, secret) for secret in [*secrets, b"Oldname", b"Othername"])
        assert [person.name for person in reader.people()] == ["Bea"]


def test_removal_reaches_rows_that_moved_between_pages(gallery, crops):
    """With secure_delete alone, two of these names stay in the file (SQLite 3.40)."""
    rng = random.Random(3)
    names = [rng.randbytes(rng.randint(8, 60)).hex() for _ in range(1000)]
    face = crops(0, 1) * 0
    with gallery.transaction():
        for name in names:
            gallery.add(name, face, source="")
    rng.shuffle(names)
    with gallery.transaction():
        for name in names[:500]:
            gallery.remove(name)
    stored = gallery.path.read_bytes().replace(bytes(256), b"")  # blank faces and padding only slow the search
    assert [name for name in names if name.encode()[:16] in stored] == names[500:]


def test_removal_waits_for_a_reader_in_mid_read(gallery, crops):
    gallery.add("Adalovelace", crops(0), source="")
    removal = threading.Thread(target=gallery.remove, args=["Adalovelace"])
    with Gallery(gallery.path) as reader:
        with reader.snapshot():
            removal.start()
            removal.join(0.2)
            assert len(reader.crops("Adalovelace")) == 2
        removal.join()
        assert not traces(gallery, b"Adalovelace")
        assert not traces(gallery, crops(0).tobytes())


@pytest.mark.parametrize(
    ("keep", "erase"),
    [
        (lambda g, faces: g.add("Ada", faces, source=""), Gallery.remove_enrolment),
        (lambda g, faces: g.add_lookalike("Ada", faces), Gallery.remove_lookalike),
        (
            lambda g, faces: keep_visitor(g, faces, "", datetime.now(), keep_days=1),
            lambda g, number: Visitors(g).forget(number),
        ),
        (
            lambda g, faces: keep_visitor(g, faces, "", datetime.now() - timedelta(2), keep_days=1),
            lambda g, _: g.purge_expired(),
        ),
    ],
)
def test_what_is_taken_back_leaves_no_byte(gallery, crops, keep, erase):
    gallery.add("Ada", crops(0), source="")
    id = keep(gallery, crops(1))
    assert traces(gallery, crops(1).tobytes())
    erase(gallery, id)
    assert not traces(gallery, crops(1).tobytes())
    assert gallery.person("Ada").samples == 2


def test_a_rewrite_that_fails_stays_owed(gallery, crops, monkeypatch):
    def no_space(_):
        raise GalleryError("full")

    gallery.add("Ada", crops(0, 20), source="")
    with monkeypatch.context() as patch:
        patch.setattr("livefaces.gallery.database.Database.vacuum", no_space)
        gallery.remove("Ada")
    assert (gallery.people(), gallery.needs_scrub) == ([], True)
    size = gallery.path.stat().st_size
    gallery.purge_expired()
    assert not gallery.needs_scrub
    assert gallery.path.stat().st_size < size
