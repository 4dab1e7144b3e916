"""One number for a kept stranger, and what the user's corrections do to a watch."""

import sqlite3
import time
from contextlib import closing, contextmanager
from datetime import datetime

import numpy as np
import pytest

from livefaces import Recognizer, Watch
from livefaces.live.days import days_of
from livefaces.live.hooks import Hooks
from tests.live.hooks.receivers import receiver
from tests.scenes import frames, photo, scene
from tests.servers import wait_until
from tests.visits import keep_visitor


@pytest.fixture
def watch(knows_three, monkeypatch):
    """One run of a watch that keeps everything, in which somebody is there for a second. Gives the hook's messages.

    `during` is called while they are in view, and `after` before their visit has ended.
    """
    monkeypatch.setattr("livefaces.identity.visitors.REFRESH_SECONDS", 0)

    def watch(person, during=lambda: None, after=lambda: None, **settings):
        with Recognizer(knows_three.gallery.path, **settings) as recognizer, receiver() as server:
            source, troubles = Watch(recognizer), []
            pipeline = source.pipeline("camera 0")
            with Hooks(
                source, troubles.append, webhooks=[f"http://{server.host}"], keep_faces=1, keep_sightings=1
            ) as hooks:
                for frame in frames(lambda time: scene((photo(person, 5 + int(3 * time)), 240, 180, 90)), 1.2):
                    hooks.take(pipeline.step(frame))
                    if frame.index == 20:
                        during()
                hooks.take(pipeline.finish())
                after()
        assert troubles == []
        return [(body["event"], body["label"]) for body in server.bodies]

    return watch


def kept(recognizer):
    return {each.number: len(each.appearances) for each in recognizer.visitors.all()}


def seen(recognizer):
    return [sighting.name for sighting in recognizer.gallery.sightings()]


def test_a_number_outlasts_restarts_and_naming_names_every_visit(watch, knows_three):
    assert [watch(person)[0][1] for person in ("s11", "s16", "s16", "s11")] == [f"stranger {n}" for n in (1, 2, 2, 1)]
    assert kept(knows_three) == {1: 2, 2: 2}
    knows_three.name_stranger(2, "Bea")
    assert (kept(knows_three), seen(knows_three), watch("s16")[0]) == ({1: 2}, ["Bea", "Bea"], ("identified", "Bea"))


def test_an_ignored_face_raises_no_alert_and_does_not_expire(watch, knows_three, monkeypatch):
    watch("s11")
    knows_three.visitors.ignore(1)
    with monkeypatch.context() as later:
        later.setattr("time.time", datetime(2200, 1, 1).timestamp)
        knows_three.gallery.purge_expired()
    assert (watch("s11"), watch("s16")[0], kept(knows_three)) == ([], ("stranger", "stranger 2"), {1: 1, 2: 1})
    knows_three.visitors.ignore(1, False)
    assert watch("s11")[0] == ("stranger", "stranger 1")


@pytest.mark.parametrize("when", ["during", "after"])
@pytest.mark.parametrize("change", ["rename", "merge"])
def test_a_rename_or_a_merge_loses_no_visit(change, when, watch, knows_three):
    name = {"rename": "Ada", "merge": "s6"}[change]
    told = watch("s5", **{when: lambda: getattr(knows_three.gallery, change)("s5", name)})
    assert ([kind for kind, _ in told], seen(knows_three)) == (["identified", "left"], [name])


@pytest.mark.parametrize(
    ("correct", "left", "logged"),
    [
        (lambda recognizer: recognizer.visitors.merge(1, 2), {2: 3}, []),
        (lambda recognizer: recognizer.visitors.forget(1), {2: 1}, []),
        (lambda recognizer: recognizer.name_stranger(1, "Bea"), {2: 1}, ["Bea", "Bea"]),
    ],
)
def test_a_correction_reaches_a_visit_that_is_still_open(correct, left, logged, watch, knows_three):
    watch("s11")
    watch("s16")
    watch("s11", after=lambda: correct(knows_three))
    assert (kept(knows_three), seen(knows_three)) == (left, logged)


def test_a_face_that_is_like_somebody_but_not_enough_can_be_found_and_named(watch, knows_three):
    assert watch("s5", strictness=1 - 1e-15) == [("unclear", "unclear"), ("left", "unclear")]
    assert [(each.number, each.status) for each in knows_three.visitors.all()] == [(1, "unclear")]
    knows_three.name_stranger(1, "s5")
    assert (kept(knows_three), seen(knows_three)) == ({}, ["s5"])


@pytest.mark.parametrize(("person", "name"), [("s5", "s5"), ("s11", "stranger 1")])
def test_an_open_visit_is_on_disk_and_counts_once_when_the_clock_is_set(person, name, watch, knows_three, monkeypatch):
    monkeypatch.setattr("livefaces.live.hooks.hooks.SAVE_SECONDS", 0)

    def days():
        return [(day.name, day.visits, day.here, day.seconds < 600) for day in days_of(knows_three.gallery)]

    def set_the_clock():
        wait_until(lambda: days() == [(name, 1, True, True)])
        monkeypatch.setattr(time, "time", lambda real=time.time: real() + 3600)

    watch(person, during=set_the_clock)
    assert days() == [(name, 1, False, True)]


@contextmanager
def hold_lock(gallery, mode):
    with closing(sqlite3.connect(gallery.path)) as connection:
        connection.execute(f"BEGIN {mode}")
        yield connection


@pytest.mark.parametrize("mode", ["IMMEDIATE", "EXCLUSIVE"])
def test_stranger_ids_stay_consecutive_while_the_gallery_is_locked(knows_three, mode):
    allocator = knows_three.live.allocator
    assert allocator.allocate(0) == 1
    with hold_lock(knows_three.gallery, mode):
        assert allocator.allocate(1) == 2
        assert allocator.allocate(2) == 3
    assert allocator.allocate(3) == 4
    assert allocator.pop_revoked_ids() == []
    assert knows_three.visitors.reserve() == 5


def test_a_provisional_id_that_another_program_took_is_stored_under_a_new_one(knows_three, monkeypatch):
    monkeypatch.setattr("livefaces.identity.visitors.REFRESH_SECONDS", 0)
    source, errors = Watch(knows_three), []
    pipeline = source.pipeline("camera 0")
    with Hooks(source, errors.append, keep_faces=1) as hooks:
        with hold_lock(knows_three.gallery, "IMMEDIATE") as connection:
            for frame in frames(lambda time: scene((photo("s11", 5 + int(3 * time)), 240, 180, 90)), 1.2):
                hooks.take(result := pipeline.step(frame))
            hooks.take(pipeline.finish())
            connection.execute("UPDATE numbering SET highest = 1")
            connection.commit()
        keep_visitor(
            knows_three.gallery, knows_three.gallery.crops("s5"), "door", datetime.now(), keep_days=1, number=1
        )
    assert errors == []
    assert [face.label for face in result.faces] == ["stranger 1"]
    assert kept(knows_three) == {1: 1, 2: 1}
    knows_three.live.catch_up()
    results = [pipeline.feed(scene((photo("s11", 6), 240, 180, 90)), 2 + index / 25) for index in range(20)]
    assert [face.label for face in results[-1].faces] == ["stranger 2"]


def test_forgetting_all_visitors_includes_the_expired(knows_three):
    crops = np.random.default_rng(0).integers(0, 256, (1, 112, 92), np.uint8)
    keep_visitor(knows_three.gallery, crops, "door", datetime(2020, 1, 1), keep_days=1)
    assert crops[0, 56].tobytes() in knows_three.gallery.path.read_bytes()
    knows_three.visitors.forget_all()
    assert crops[0, 56].tobytes() not in knows_three.gallery.path.read_bytes()
