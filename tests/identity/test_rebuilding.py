"""A gallery whose cache is another release's."""

import sqlite3
from contextlib import closing

import pytest

from livefaces import Gallery, Recognizer
from livefaces.cli import recognition
from tests.live.command import run
from tests.scenes import ORL, photo, scene


@pytest.fixture
def stale(knows_three):
    with closing(sqlite3.connect(knows_three.gallery.path)) as db, db:
        db.execute("UPDATE cache SET key = 'an older model'")
    return knows_three.gallery.path


def test_it_is_rebuilt_once_with_progress_while_others_write(stale, monkeypatch):
    monkeypatch.setattr("livefaces.gallery.database.PATIENCE_SECONDS", 0)  # so that any wait is an error
    told = []

    def write_meanwhile(done, total):
        told.append((done, total))
        with Gallery(stale) as other:
            other.rename("s6", "S6")

    for _ in range(2):
        with Recognizer(stale, rebuilding=write_meanwhile) as recognizer:
            assert recognizer.identify(ORL["s5"][7]).name == "s5"
    assert told == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_frames_are_taken_meanwhile_and_nobody_is_a_stranger_for_it(stale, monkeypatch):
    monkeypatch.setattr("livefaces.identity.visitors.STEP_SECONDS", 0)  # one crop for each frame
    with Recognizer(stale) as recognizer:
        pipeline, image = recognizer.pipeline(wait=0), scene((photo("s5"), 240, 180, 90))
        faces = [face for index in range(40) for face in pipeline.feed(image, index / 25).faces]
    assert list(dict.fromkeys(face.reason or face.label for face in faces)) == ["loading", "s5"]


def test_the_command_says_what_takes_the_time(stale, monkeypatch, capsys):
    monkeypatch.setattr(recognition, "REPORT_SECONDS", 0)
    assert "cache, which happens once: 3 of 3 people" in run(capsys, "identify", ORL["s5"][7], "--gallery", stale)[2]
