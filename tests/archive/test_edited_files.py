"""Corrections and kept faces belong to a file's appearances, and to no other face."""

import os
import shutil
import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest

from livefaces import Archive, Gallery
from tests.archive.command import livefaces  # noqa: F401
from tests.archive.editing import reencode, set_title, truncate
from tests.archive.films import ADA, BEA, CY, film, labels, sightings
from tests.scenes import photo, scene

# ruff: noqa: F811


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def corrected_video(tmp_path, results, process):
    """Return a function that scans a video of three strangers, forgets the second and ignores the third."""

    def create(keep_faces):
        video = film(tmp_path / "library/party.mp4", (1.5, ADA), (1.5, BEA), (1.5, CY))
        set_title(video, "original")
        process(video, out=results, keep_faces=keep_faces)
        with Archive(results) as archive:
            archive.kept.forget(2)
            archive.kept.ignore(3)
        return video

    return create


def list_ignored_flags(results):
    with Archive(results) as archive:
        return {stranger.number: stranger.ignored for stranger in archive.kept.all()}


def count_kept_faces(results):
    with closing(sqlite3.connect(results / "results.db")) as db:
        return db.execute("SELECT count(*) FROM faces").fetchone()[0]


def write_portrait(path, person, size_wh=(320, 240)):
    cv2.imwrite(path, scene((photo(person), size_wh[0] / 2, size_wh[1] / 2, 75), size_wh=size_wh))


@pytest.mark.parametrize("keep_faces", [False, True])
@pytest.mark.parametrize("edit", [lambda video: set_title(video, "Party"), reencode], ids=["title", "re-encoding"])
def test_corrections_survive_an_edit(corrected_video, results, process, keep_faces, edit):
    edit(video := corrected_video(keep_faces))
    assert labels(process(video, out=results)[0]) == [["stranger 1", "stranger 2", "stranger 3"]]
    assert list_ignored_flags(results) == {1: False, 3: True}
    assert count_kept_faces(results) == 2 * keep_faces


@pytest.mark.parametrize("options", [{"start_seconds": 0.9}, {"scale": 1.5}], ids=str)
def test_corrections_survive_an_edit_that_moves_the_faces(corrected_video, results, process, options):
    reencode(video := corrected_video(keep_faces=True), **options)
    process(video, out=results)
    assert list_ignored_flags(results) == {1: False, 3: True}
    assert count_kept_faces(results) == 2


@pytest.mark.parametrize("fraction", [0.01, 0.5], ids=["unreadable", "half"])
def test_a_half_copied_file_loses_no_result(corrected_video, results, process, fraction):
    content = truncate(video := corrected_video(keep_faces=True), fraction)
    (result,), _ = process(video, out=results)
    assert result.error
    assert list_ignored_flags(results) == {1: False, 3: True}
    video.write_bytes(content)
    assert labels(process(video, out=results)[0]) == [["stranger 1", "stranger 2", "stranger 3"]]
    assert list_ignored_flags(results) == {1: False, 3: True}
    assert count_kept_faces(results) == 2


def test_corrections_return_with_content_that_was_replaced(corrected_video, results, process):
    content = (video := corrected_video(keep_faces=True)).read_bytes()
    process(film(video, (1,)), out=results)
    assert list_ignored_flags(results) == {}
    assert count_kept_faces(results) == 0
    video.write_bytes(content)
    process(video, out=results)
    assert list_ignored_flags(results) == {1: False, 3: True}
    assert count_kept_faces(results) == 2


@pytest.mark.parametrize("keep_faces", [False, True])
def test_a_later_copy_has_the_strangers_of_its_original(corrected_video, results, process, keep_faces):
    video = corrected_video(keep_faces)
    copy = shutil.copy(video, video.with_stem("copy"))
    assert labels(process(copy, out=results, keep_faces=keep_faces)[0]) == [["stranger 1", "stranger 2", "stranger 3"]]
    assert count_kept_faces(results) == 4 * keep_faces


def test_a_copy_that_is_scanned_in_other_segments_has_the_same_strangers(
    corrected_video, results, process, monkeypatch
):
    video = corrected_video(keep_faces=True)
    monkeypatch.setattr("livefaces.archive.plan.SEGMENT_SECONDS", 1)
    copy = shutil.copy(video, video.with_stem("copy"))
    assert labels(process(copy, out=results, keep_faces=True)[0]) == [["stranger 1", "stranger 2", "stranger 3"]]
    assert list_ignored_flags(results) == {1: False, 3: True}


def test_corrections_follow_a_file_that_was_moved_and_edited_when_it_is_pruned(corrected_video, results, process):
    video = corrected_video(keep_faces=True)
    set_title(video.rename(video.with_stem("renamed")), "Party")
    process(video.parent, out=results, prune=True)
    assert list_ignored_flags(results) == {1: False, 3: True}
    assert count_kept_faces(results) == 2


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_corrections_survive_another_rotation(tmp_path, results, process, rotation):
    path = tmp_path / "pair.png"
    cv2.imwrite(path, np.rot90(scene((photo(ADA), 120, 150, 90), (photo(BEA), 360, 150, 90)), rotation // 90))
    process(path, out=results, rotate=rotation)
    with Archive(results) as archive:
        archive.kept.ignore(1)
    process(path, out=results)
    upright_faces = sightings(process(path, out=results, rotate=rotation)[0])
    assert [(face.number, face.ignored) for face in upright_faces] == [(1, True), (2, False)]


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_replacement_of_equal_size_and_time_is_scanned(tmp_path, results, process, enrol, monkeypatch, is_renamed):
    monkeypatch.setattr("livefaces.archive.catalogue.DIGEST_BLOCK_COUNT", 2)  # so that the samples miss the face
    enrol("Ada", ADA)
    write_portrait(path := tmp_path / "first.bmp", ADA, (640, 480))
    assert labels(process(path, out=results, keep_faces=True)[0]) == [["Ada"]]
    status = path.stat()
    path = path.rename(path.with_stem("second")) if is_renamed else path
    write_portrait(path, BEA, (640, 480))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with Archive(results) as archive:
        assert labels(archive.find(cv2.cvtColor(photo(ADA, 0), cv2.COLOR_GRAY2BGR), path, jobs=1)) == [[]]
    assert labels(process(path, out=results)[0]) == [["stranger 1"]]


@pytest.mark.parametrize("correction", ["name", "ignore"])
def test_another_person_at_the_same_position_inherits_nothing(tmp_path, results, process, correction):
    write_portrait(path := tmp_path / "portrait.png", ADA)
    process(path, out=results, keep_faces=True)
    with Archive(results) as archive:
        archive.name_stranger(1, "Ada") if correction == "name" else archive.kept.ignore(1)
    write_portrait(path, BEA)
    (face,) = sightings(process(path, out=results)[0])
    assert face.label == "stranger 2"
    assert not face.ignored


def test_forgetting_all_keeps_only_the_faces_of_enrolled_people(tmp_path, results, process, enrol, livefaces):
    enrol("Ada", ADA)
    enrol("Bea", BEA)
    for person in ADA, BEA, CY:
        write_portrait(tmp_path / f"{person}.png", person)
    cv2.imwrite(tmp_path / "blurred.png", cv2.GaussianBlur(scene((photo("s16"), 240, 180, 75)), (0, 0), 4))
    paths = sorted(tmp_path.glob("*.png"))
    faces = sightings(process(*paths, out=results, keep_faces=True)[0])
    assert [face.number for face in faces if face.label == "unclear"] == [None]
    assert count_kept_faces(results) == 4
    with Gallery() as gallery:
        gallery.remove("Bea")
        gallery.rename("Ada", "Ada King")
    assert livefaces("strangers", "forget", results, "--all")[0] == 0
    assert count_kept_faces(results) == 1
    rescanned_faces = sightings(process(*paths, out=results, keep_faces=True, rotate=180)[0])
    assert [face.name for face in rescanned_faces if face.name] == ["Ada King"]
    assert count_kept_faces(results) == 1
    assert list_ignored_flags(results) == {}


def test_a_name_follows_a_rename_after_its_face_was_erased(tmp_path, results, process, enrol):
    enrol("Ada", ADA)
    write_portrait(path := tmp_path / "portrait.png", ADA)
    process(path, out=results, keep_faces=True)
    with Archive(results, gallery=tmp_path / "another.db") as archive:
        archive.kept.forget_all()
    with Gallery() as gallery:
        gallery.rename("Ada", "Ada King")
    assert labels(process(path, out=results)[0]) == [["Ada King"]]
    assert count_kept_faces(results) == 0


def test_an_interrupted_rescan_writes_no_erased_face(corrected_video, results, process, monkeypatch):
    def commit_and_interrupt(store, *arguments):
        store._db._db.commit()  # as when another worker's segment ends
        raise KeyboardInterrupt

    set_title(video := corrected_video(keep_faces=True), "Party")
    monkeypatch.setattr("livefaces.archive.store.Store.finish", commit_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        process(video, out=results)
    assert count_kept_faces(results) == 2
