"""What each release stored opens whole. It wrote these files once, from ORL's photos. Never write them anew.

Format 1: the gallery has Ada (s10), with a look-alike and a sighting, and visitors 1 (s11) and 2 (s12); visitor 3
was forgotten. The results are those of party.mp4, with kept faces: Ada, stranger 1 (s6) twice, and stranger 2
(s22).

Format 2: the results are those of pair.jpg and party.mp4, with kept faces. In pair.jpg, s11 was named Ada, which made
the gallery, and s16 is stranger 2 and ignored. In party.mp4, s10 is stranger 3 and forgotten, and s6 was merged into
stranger 5 (s22).
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from livefaces import Archive, Recognizer
from tests.archive.films import film, labels
from tests.scenes import ORL, photo, scene

HERE = Path(__file__).parent


def rows(path, sql):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()


@pytest.fixture
def gallery(tmp_path):
    return Path(shutil.copy(HERE / "gallery-1.db", tmp_path))


@pytest.fixture
def results(tmp_path):
    (tmp_path / "results").mkdir()
    return Path(shutil.copy(HERE / "results-1.db", tmp_path / "results/results.db")).parent


def test_the_gallery_is_the_same_before_and_after_it_is_migrated(gallery):
    def everything(recognizer):
        store, visitors = recognizer.gallery, recognizer.visitors
        faces = {each.number: visitors.crops(*visitors.chosen(each.number)).tobytes() for each in visitors.all()}
        return (
            store.people(),
            store.crops("Ada").tobytes(),
            store.marks("Ada"),
            store.sightings(),
            visitors.all(),
            faces,
        )

    with Recognizer(gallery) as recognizer:
        before = everything(recognizer)
        assert gallery.read_bytes() == (HERE / "gallery-1.db").read_bytes()  # reading changes nothing
        assert before[-1] == dict(rows(HERE / "gallery-1.db", "SELECT id, crops FROM visitors"))
        assert [len(part) for part in before[2:]] == [1, 1, 2, 2]
        assert recognizer.identify(ORL["s10"][6]).name == "Ada"
        assert (rows(gallery, "PRAGMA user_version"), rows(gallery, "PRAGMA foreign_key_check")) == ([(2,)], [])
        assert everything(recognizer) == before


def test_its_visitors_keep_their_numbers_and_no_number_comes_twice(gallery):
    with Recognizer(gallery) as recognizer:
        pipeline, image = recognizer.pipeline(), scene((photo("s12", 3), 130, 180, 90), (photo("s18"), 350, 180, 90))
        faces = [pipeline.feed(image, index / 25).faces for index in range(20)][-1]
        assert [face.label for face in sorted(faces, key=lambda face: face.box.x)] == ["stranger 2", "stranger 4"]
        recognizer.name_stranger(1, "Bea")
        assert recognizer.identify(ORL["s11"][4]).name == "Bea"


def test_the_results_open_whole_without_their_video(results, gallery):
    with Archive(results, gallery=gallery) as archive:
        facts = [
            (each.number, each.seconds, each.videos, Path(each.source).name, each.time) for each in archive.strangers()
        ]
        assert facts == [(1, 2.25, 1, "party.mp4", 2.0), (2, 0.875, 1, "party.mp4", 1.0)]
        archive.name_stranger(2, "Cy")
        assert archive.recognizer.identify(ORL["s22"][6]).name == "Cy"
    old, new = HERE / "results-1.db", results / "results.db"
    assert sorted(rows(new, "SELECT crops FROM faces")) == sorted(rows(old, "SELECT crops FROM faces"))
    assert rows(new, "SELECT sum(length(boxes)) FROM appearances") == rows(old, "SELECT length(rows) FROM boxes")
    assert (rows(new, "SELECT name FROM appearances WHERE name NOT NULL"), rows(new, "PRAGMA foreign_key_check")) == (
        [("Ada",)],
        [],
    )


def test_their_video_is_scanned_again_and_keeps_its_numbers(results, gallery, tmp_path):
    stages = {}
    with Archive(results, gallery=gallery) as archive:
        archive.kept.merge(1, 2)  # so that a fresh numbering would differ
        video = shutil.copy(HERE / "party.mp4", tmp_path)
        (found,) = archive.process(video, jobs=1, progress=lambda stage, _, total: stages.update({stage: total}))
        assert (sorted(each.label for each in found.sightings), stages["Scanning"]) == (
            ["Ada", *["stranger 2"] * 3],
            3.5,
        )
        assert [(each.number, len(each.appearances), each.samples > 0) for each in archive.strangers()] == [
            (2, 3, True)
        ]


def test_another_video_of_the_same_size_does_not_take_the_results_of_format_1(results, gallery, tmp_path):
    (library := tmp_path / "library").mkdir()
    video = Path(shutil.copy(HERE / "party.mp4", library))
    with closing(sqlite3.connect(results / "results.db")) as db, db:
        for table in "videos", "segments":
            db.execute(f"UPDATE {table} SET place = ?", [bytes(video)])
    other = film(library / "another.mp4", (1, "s16"))
    other.write_bytes(other.read_bytes().ljust(video.stat().st_size, b"\0"))
    assert other.stat().st_size == video.stat().st_size
    with Archive(results, gallery=gallery) as archive:
        assert labels(archive.process(library, jobs=1)) == [
            ["stranger 3"],
            ["Ada", "stranger 1", "stranger 2", "stranger 1"],
        ]


@pytest.fixture
def format_2_archive(tmp_path):
    shutil.copy(HERE / "results-2.db", tmp_path / "results.db")
    with Archive(tmp_path, gallery=shutil.copy(HERE / "gallery-2.db", tmp_path)) as archive:
        yield archive


def test_results_of_format_2_open_whole(format_2_archive, tmp_path):
    assert {stranger.number: stranger.ignored for stranger in format_2_archive.kept.all()} == {5: False, 2: True}
    format_2_archive.close()
    for sql in "SELECT * FROM faces", "SELECT * FROM corrections", "SELECT id, stranger, name, boxes FROM appearances":
        assert rows(tmp_path / "results.db", sql) == rows(HERE / "results-2.db", sql)


def test_corrections_of_format_2_survive_a_move_and_a_rescan(format_2_archive, tmp_path):
    paths = [shutil.copy(HERE / name, tmp_path) for name in ("pair.jpg", "party.mp4")]
    photo_result, video_result = format_2_archive.process(*paths, jobs=1)
    assert labels([photo_result, video_result]) == [["Ada", "stranger 2"], ["stranger 3", *["stranger 5"] * 3]]
    assert photo_result.sightings[0].confidence == 1
    assert photo_result.sightings[1].ignored
    format_2_archive.close()
    assert rows(tmp_path / "results.db", "SELECT count(*) FROM faces") == [(5,)]
