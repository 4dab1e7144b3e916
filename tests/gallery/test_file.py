import os
import shutil
import sqlite3
import stat
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from livefaces.errors import GalleryError
from livefaces.gallery import Gallery
from livefaces.identity.visitors import Visitors
from tests.visits import log_sighting

FORMAT_1 = Path(__file__).with_name("format-1.db")
NOBODY = 65534


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def test_default_path(tmp_path, monkeypatch):
    assert Gallery().path == tmp_path / "default-gallery.db"
    monkeypatch.delenv("LIVEFACES_GALLERY")
    assert Gallery().path.parts[-2:] == ("livefaces", "gallery.db")


def test_only_a_real_write_makes_the_file(gallery):
    now = datetime.now()
    with gallery.transaction():
        assert (gallery.people(), gallery.person("Ada"), gallery.cached("k")) == ([], None, {})
        assert Visitors(gallery).all() == gallery.sightings() == []
    gallery.purge_expired()
    log_sighting(gallery, "Ada", "door", now, now, 0.9, keep_days=1)
    with pytest.raises(GalleryError, match="nobody called"):
        gallery.remove("Ada")
    assert not gallery.exists
    assert not gallery.path.parent.exists()


@pytest.mark.parametrize("name", ["a b?mode=ro#%41.db", "脸.db", ":memory:"])
def test_odd_file_names(tmp_path, crops, name):
    with Gallery(tmp_path / name) as gallery:
        gallery.add("Ada", crops(0), source="")
    assert names_in(tmp_path) == [name]


def test_file_and_journal_are_the_owners_alone(gallery, crops):
    gallery.add("Ada", crops(0), source="")
    with gallery.transaction():
        gallery.add("Ada", crops(1), source="")
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in gallery.path.parent.iterdir()}
    assert modes == {"gallery.db": 0o600, "gallery.db-journal": 0o600}


def test_an_empty_file_becomes_a_private_gallery(tmp_path, crops):
    (tmp_path / "empty").touch(0o644)
    with Gallery(tmp_path / "empty") as gallery:
        assert not gallery.exists
        gallery.add("Ada", crops(0), source="")
        assert gallery.exists
    assert stat.S_IMODE(gallery.path.stat().st_mode) == 0o600


def test_a_file_that_appears_is_replaced_or_goes_is_noticed(gallery, crops, tmp_path):
    revisions = {gallery.revision()}
    for name in ("Ada", "Bea"):
        with Gallery(tmp_path / "other.db") as other:
            other.add(name, crops(0), source="")
        gallery.path.parent.mkdir(exist_ok=True)
        other.path.replace(gallery.path)
        assert [person.name for person in gallery.people()] == [name]
        revisions.add(gallery.revision())
    gallery.path.unlink()
    assert (gallery.people(), len(revisions)) == ([], 3)


def test_a_check_on_a_missing_gallery_is_not_trusted_once_another_fills_it(gallery, crops):
    with Gallery(gallery.path) as other, pytest.raises(GalleryError, match="just been made"), gallery.transaction():
        assert gallery.person("Ada") is None
        other.add("Ada", crops(0), source="")
        gallery.add("Ada", crops(1), source="")
    assert gallery.person("Ada").enrolments == 1


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("notes\n" * 200), "not a livefaces gallery"),
        (lambda path: path.write_text("\n"), "not a livefaces gallery"),
        (lambda path: run_sql(path, "CREATE TABLE people (name)"), "not a livefaces gallery"),
        (Path.mkdir, "not a livefaces gallery"),
        (lambda path: run_sql(shutil.copy(FORMAT_1, path), "PRAGMA user_version = 3"), "newer release"),
        (lambda path: path.write_bytes(FORMAT_1.read_bytes()[:30_000]), "damaged"),
    ],
)
def test_other_things_are_refused_and_left_alone(tmp_path, crops, make, cause):
    path = tmp_path / "thing"
    make(path)
    before = path.is_file() and path.read_bytes()
    with Gallery(path) as gallery:
        for use in (gallery.people, lambda: gallery.add("Ada", crops(0), source="")):
            with pytest.raises(GalleryError, match=f"thing .*{cause}"):
                use()
    assert (path.is_file() and path.read_bytes()) == before
    assert names_in(tmp_path) == ["thing"]


def test_a_read_only_gallery_is_read_and_not_written(fork, crops):
    new_crops = crops(0)

    def use(path):
        if os.getuid() == 0:  # root may write anything
            os.setuid(NOBODY)
        with Gallery(path) as gallery:
            gallery.store_cached("new", [(gallery.person("Ada"), b"x")])
            assert (gallery.cached("new"), len(gallery.crops("Ada"))) == ({}, 2)
            with pytest.raises(GalleryError, match="read-only"):
                gallery.add("Bea", new_crops, source="")

    with tempfile.TemporaryDirectory() as folder:  # unlike tmp_path, another user can be let into it
        path = Path(shutil.copy(FORMAT_1, folder))
        path.chmod(0o444)
        path.parent.chmod(0o555)
        assert fork(use, path).wait() == 0


def test_format_1_opens(tmp_path, monkeypatch, assert_sound):
    """The file was written once by the first release, with ramps for faces. Never write it anew."""
    ramp = (np.arange(112 * 92) % 251).astype(np.uint8).reshape(112, 92)
    at = datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC)
    monkeypatch.setattr("time.time", at.timestamp)
    with Gallery(shutil.copy(FORMAT_1, tmp_path)) as gallery:
        assert [(p.name, p.samples, p.enrolments) for p in gallery.people()] == [("Ada", 2, 2), ("Zoë", 1, 1)]
        assert np.array_equal(gallery.crops("ada"), [ramp, ramp + 1])
        assert [(e.source, e.at) for e in gallery.enrolments("ZOË")] == [("zoe.jpg", at)]
        assert np.array_equal(gallery.lookalikes("Ada"), [[ramp + 3]])
        assert np.array_equal(Visitors(gallery).crops(1), [ramp + 4])
        assert [(s.name, s.source, s.start, s.confidence) for s in gallery.sightings()] == [("Ada", "door", at, 0.5)]
        assert gallery.cached("example") == {1: b"\1\2"}
        gallery.merge("Zoë", "Ada")
    assert_sound(gallery.path)


def test_backup_is_private_whole_and_overwrites_nothing(gallery, crops, tmp_path):
    target = tmp_path / "copy.db"
    with pytest.raises(GalleryError, match="no gallery to back up"):
        gallery.backup(target)
    gallery.add("Ada", crops(0), source="")
    gallery.backup(target)
    for taken in (target, gallery.path):
        with pytest.raises(GalleryError, match="already exists"):
            gallery.backup(taken)
    with pytest.raises(GalleryError, match="No such file"):
        gallery.backup(tmp_path / "absent" / "copy.db")
    with Gallery(target) as copy:
        assert np.array_equal(copy.crops("Ada"), crops(0))
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert names_in(tmp_path) == ["copy.db", "faces"]
