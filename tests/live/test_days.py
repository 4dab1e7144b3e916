"""The day's table, from visits that are put into a gallery."""

import time
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from livefaces.gallery import Gallery
from livefaces.gallery.rows import LoggedVisit
from livefaces.identity.visitors import Visitors
from livefaces.live.days import day_record, days_of
from tests.visits import keep_visitor, log_sighting

CROPS = np.zeros((1, 112, 92), np.uint8)


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "gallery.db") as gallery:
        gallery.add("Ada", CROPS, source="")
        yield gallery


@pytest.fixture
def in_berlin(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("needs tzset")
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def visit(gallery, start, end, source="door"):
    log_sighting(gallery, "Ada", source, *map(datetime.fromisoformat, (start, end)), 1, keep_days=36_500)


def table(gallery, *fields, **period):
    return [tuple(day_record(day)[field] for field in fields) for day in days_of(gallery, **period)]


def test_two_cameras_at_once_count_once(gallery):
    visit(gallery, "2031-05-17 09:00", "2031-05-17 09:10")
    visit(gallery, "2031-05-17 09:05", "2031-05-17 09:06", "hall")
    visit(gallery, "2031-05-17 09:08", "2031-05-17 09:20", "hall")
    visit(gallery, "2031-05-17 17:00", "2031-05-17 17:01")
    assert table(gallery, "name", "day", "first", "last", "seconds", "visits", "here") == [
        ("Ada", "2031-05-17", "2031-05-17 09:00:00", "2031-05-17 17:01:00", 21 * 60, 2, False)
    ]


@pytest.mark.parametrize(("day", "hours"), [(date(2031, 3, 30), 23), (date(2031, 10, 26), 25)])
def test_midnight_and_a_change_of_the_clocks(day, hours, gallery, in_berlin):
    visit(gallery, f"{day - timedelta(1)} 23:00", f"{day + timedelta(1)} 00:30")
    assert table(gallery, "seconds", "visits") == [(3600, 1), (hours * 3600, 1), (1800, 1)]
    assert table(gallery, "day", "seconds", since=day, until=day) == [(str(day), hours * 3600)]
    assert table(gallery, "seconds", since=datetime(day.year, day.month, day.day, 23, 50)) == [(600,), (1800,)]


def test_kept_strangers_count_unless_ignored(gallery):
    now = datetime.now(UTC)
    for _ in range(2):
        keep_visitor(gallery, CROPS, "door", now, keep_days=1)
    Visitors(gallery).ignore(1)
    assert table(gallery, "name", "number") == [("stranger 2", 2)]


def test_an_open_visit_follows_corrections_and_outlasts_its_watch(gallery, monkeypatch):
    now, visitors = time.time(), Visitors(gallery)
    for _ in range(2):
        keep_visitor(gallery, CROPS, "door", datetime.now() - timedelta(2), keep_days=9)
    gallery.save_open_visit("a", None, LoggedVisit(None, 1, "door", now, now, 0.9, True), expires=now + 100)

    def here():
        return table(gallery, "name", "here", since=datetime.fromtimestamp(now - 1))

    assert here() == [("stranger 1", True)]
    visitors.merge(1, 2)
    assert here() == [("stranger 2", True)]
    gallery.add("Bea", CROPS, source="")
    visitors.name(2, visitors.chosen(2), gallery.require("Bea"), gallery.enrolments("Bea")[0])
    gallery.merge("Bea", "Ada")
    monkeypatch.setattr(time, "time", lambda: now + 60)
    assert here() == [("Ada", False)]
    gallery.remove("Ada")
    assert here() == []
