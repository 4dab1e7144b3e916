import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from livefaces.errors import GalleryError, UsageError
from livefaces.gallery import Gallery, Sighting
from livefaces.identity.visitors import Visitors
from tests.visits import keep_visitor, log_sighting


@pytest.fixture
def ada(gallery, crops):
    gallery.add("Ada", crops(0), source="ada.mp4")
    return gallery.person("Ada")


@pytest.mark.parametrize(
    "bad",
    [np.zeros((0, 112, 92), "u1"), np.zeros((112, 92), "u1"), np.zeros((1, 92, 112), "u1"), np.zeros((1, 112, 92))],
)
def test_other_arrays_are_refused(gallery, bad):
    with pytest.raises(UsageError, match="uint8 of shape"):
        gallery.add("Ada", bad, source="")


def test_strided_crops_and_a_source_that_is_not_utf8(gallery, crops):
    gallery.add("Ada", crops(0)[:, :, ::-1], source="\udcff.mp4")
    assert np.array_equal(gallery.crops("Ada"), crops(0)[:, :, ::-1])
    assert gallery.enrolments("Ada")[0].source == "\\udcff.mp4"


def test_a_transaction_is_stored_wholly_or_not_at_all(gallery, ada, crops):
    before = gallery.revision()
    with pytest.raises(KeyboardInterrupt), gallery.transaction():
        with gallery.transaction():
            gallery.add("Bea", crops(1), source="")
        gallery.remove("Ada")
        raise KeyboardInterrupt
    assert (gallery.people(), gallery.revision()) == ([ada], before)


def test_a_refusal_that_is_caught_leaves_the_transaction_usable(gallery, ada, crops):
    with gallery.transaction():
        gallery.add("Bea", crops(1), source="")
        with pytest.raises(GalleryError, match="already in"):
            gallery.rename("Bea", "ADA")
        gallery.add("Cy", crops(2), source="")
    assert len(gallery.people()) == 3


def test_a_snapshot_takes_no_change_but_defers_the_cache(gallery, ada):
    with gallery.snapshot():
        gallery.store_cached("k", [(ada, b"x")])
        with pytest.raises(RuntimeError):
            gallery.remove("Ada")
    assert gallery.cached("k") == {ada.id: b"x"}


def test_readers_go_on_during_a_large_change(gallery, ada, crops, monkeypatch):
    monkeypatch.setattr("livefaces.gallery.database.PATIENCE_SECONDS", 0.01)
    with Gallery(gallery.path) as reader, gallery.transaction():
        gallery.add("Bea", crops(1, 500), source="")
        assert reader.people() == [ada]


def test_threads_share_a_gallery(gallery, crops):
    def check_and_add(number):
        with gallery.transaction():
            if not gallery.person(f"P{number % 5}"):
                gallery.add(f"P{number % 5}", crops(number), source="")
        return gallery.revision()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(check_and_add, range(40)))
    assert [person.enrolments for person in gallery.people()] == [1] * 5


def test_cache_by_key_and_person(gallery, ada, crops):
    gallery.add("Bea", crops(1), source="")
    bea = gallery.person("Bea")
    gallery.store_cached("k", [(ada, b"a"), (bea, b"b")])
    gallery.store_cached("other", [(ada, b"c")])
    assert gallery.cached("k", np.array([bea.id, 99])) == {bea.id: b"b"}
    assert gallery.cached("k", []) == {}
    assert gallery.cached("other") == {ada.id: b"c"}


def test_a_busy_gallery_drops_the_cache_and_refuses_a_change(gallery, ada, crops, monkeypatch):
    monkeypatch.setattr("livefaces.gallery.database.PATIENCE_SECONDS", 0.01)
    with Gallery(gallery.path) as other, other.transaction():
        gallery.store_cached("k", [(ada, b"x")])
        with pytest.raises(GalleryError, match="busy"):
            gallery.add("Bea", crops(1), source="")
    assert (gallery.people(), gallery.cached("k")) == ([ada], {})


def test_sightings_and_visitors_expire_each_in_its_own_time(gallery, ada, crops, monkeypatch):
    now, hour = datetime.now(UTC), timedelta(hours=1)
    before = gallery.revision()
    log_sighting(gallery, "ADA", "door", now - hour, now, np.float32(0.5), keep_days=1)
    log_sighting(gallery, "Ada", "hall", now - 3 * hour, now - 2 * hour, 0.9, keep_days=3)
    brief, long = (keep_visitor(gallery, crops(days), "door", now, keep_days=days) for days in (1, 3))
    assert [sighting.source for sighting in gallery.sightings()] == ["hall", "door"]
    assert gallery.sightings("Ada", since=now - hour) == [Sighting("Ada", "door", now - hour, now, 0.5)]
    assert gallery.revision() == before

    monkeypatch.setattr(time, "time", (now + 48 * hour).timestamp)
    assert [sighting.source for sighting in gallery.sightings()] == ["hall"]
    assert [(each.number, each.expires) for each in Visitors(gallery).all()] == [
        (long, pytest.approx((now + 72 * hour).timestamp(), abs=1e-3))
    ]
    for gone in (brief, 10**30):
        with pytest.raises(GalleryError, match="has no stranger"):
            Visitors(gallery).get(gone)
    gallery.purge_expired()
    assert np.array_equal(Visitors(gallery).crops(long), crops(3))
    assert len(gallery.sightings()) == 1


@pytest.mark.parametrize("days", [0, -1, float("nan"), float("inf")])
def test_senseless_retention(gallery, crops, days):
    with pytest.raises(UsageError, match="days to keep"):
        keep_visitor(gallery, crops(0), "door", datetime.now(), keep_days=days)
