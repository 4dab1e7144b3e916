"""Saved results and the user's corrections outlast whatever else is run."""

import shutil
from dataclasses import replace

import pytest

from livefaces import Archive, Exports, Gallery, GalleryError, UsageError
from livefaces.archive import segments
from livefaces.outputs.videos import ranking
from tests.archive.films import ADA, BEA, CY, film, labels, sightings


@pytest.fixture
def saved(videos, tmp_path, process):
    """Copies of the videos, and their results with faces: Ada is stranger 1, Bea 2 and Cy 3."""
    folder, out = tmp_path / "videos", tmp_path / "out"
    folder.mkdir()
    film(folder / "a.mp4", (1.5, ADA), (1.5, BEA), (1.5, ADA))
    shutil.copy(videos / "b/clip.mp4", folder / "b.mp4")
    assert numbers(process(folder, out=out, keep_faces=True)[0]) == [[1, 2, 1], [3, 1]]
    return folder, out


@pytest.fixture(params=["the same release", "a new release"])
def rerun(request, saved, process, monkeypatch):
    def rerun():
        if new := request.param == "a new release":
            monkeypatch.setattr(segments, "_code_digest", lambda: "another")
        found, scanned = process(saved[0], out=saved[1])
        assert scanned == 7.5 * new
        return found

    return rerun


def numbers(found):
    return [[each.name or each.number for each in video.sightings] for video in found]


def listed(out):
    with Archive(out) as archive:
        return {each.number: (len(each.appearances), each.samples > 0) for each in archive.strangers()}


EVERYBODY = {1: (3, True), 2: (1, True), 3: (1, True)}


def test_a_merge_and_a_split_survive(saved, rerun):
    with Archive(saved[1]) as archive:
        archive.kept.merge(3, 2)
        (last,) = (each.track for each in archive.kept.get(1).appearances if each.source.endswith("b.mp4"))
        assert archive.kept.split(1, [last]) == 4
    assert numbers(rerun()) == [[1, 2, 1], [2, 4]]
    assert listed(saved[1]) == {1: (2, True), 2: (2, True), 4: (1, True)}


def test_an_ignored_stranger_is_in_no_ranking_in_new_videos_either(saved, rerun, process):
    with Archive(saved[1]) as archive:
        archive.kept.ignore(2)
    rerun()
    film(saved[0] / "c.mp4", (1.5, BEA))
    found, _ = process(saved[0], out=saved[1])
    assert [each.label for each in sightings(found) if each.ignored] == ["stranger 2"] * 2
    assert ([each.label for each in ranking(sightings(found))], set(listed(saved[1]))) == (
        ["stranger 1", "stranger 3"],
        {1, 3},
    )


def test_a_forgotten_face_leaves_no_byte_and_is_not_kept_again(saved, rerun):
    with Archive(saved[1]) as archive:
        trace = archive.kept.crops(*archive.kept.chosen(3))[0][56].tobytes()
        assert trace in (saved[1] / "results.db").read_bytes()
        archive.kept.forget(3)
    assert trace not in (saved[1] / "results.db").read_bytes()
    rerun()
    assert (trace in (saved[1] / "results.db").read_bytes(), set(listed(saved[1]))) == (False, {1, 2})


def test_one_appearance_can_be_named_and_the_name_follows_its_person(saved, rerun):
    with Archive(saved[1]) as archive:
        archive.kept.merge(3, 2)
        (cy,) = (each.track for each in archive.kept.get(2).appearances if each.source.endswith("b.mp4"))
        archive.name_stranger(2, "Cy", appearances=[cy])
        archive.recognizer.gallery.rename("Cy", "Cyrus")
    assert numbers(rerun()) == [[1, 2, 1], ["Cyrus", 1]]


def test_naming_names_every_appearance_of_the_group_until_it_is_taken_back(saved, process):
    with Archive(saved[1]) as archive:
        enrolled = archive.name_stranger(1, "Ada")
    strict = {"strictness": 1 - 1e-15}
    assert numbers(process(saved[0], out=saved[1], settings=strict)[0]) == [["Ada", 2, "Ada"], [3, "Ada"]]
    with Gallery() as gallery:
        gallery.remove_enrolment(enrolled.id)
    assert numbers(process(saved[0], out=saved[1])[0]) == [[4, 2, 4], [3, 4]]


@pytest.mark.parametrize(
    ("verb", "arguments", "reason"),
    [
        ("merge", (1, 1), "usage"),
        ("merge", (1, 9), "no_stranger"),
        ("split", (1, [99]), "no_appearance"),
        ("split", (1, []), "usage"),
        ("forget", (1, 9), "no_stranger"),
    ],
)
def test_a_senseless_correction_changes_nothing(saved, verb, arguments, reason):
    with Archive(saved[1]) as archive, pytest.raises(UsageError) as refusal:
        getattr(archive.kept, verb)(*arguments)
    assert (refusal.value.reason, listed(saved[1])) == (reason, EVERYBODY)


def test_a_part_leaves_the_rest_alone(saved, process):
    found, scanned = process(saved[0] / "a.mp4", out=saved[1], start=1, end=2)
    assert [(each.number, round(each.start, 1), round(each.end, 1)) for each in sightings(found)] == [
        (1, 1, 1.4),
        (2, 1.5, 1.9),
    ]
    assert (scanned, listed(saved[1])) == (0, EVERYBODY)


def test_parts_that_overlap_add_up_to_the_whole_once(videos, tmp_path, process):
    video, out = videos / "a/clip.mp4", tmp_path / "out"
    ranges = {"end": 1}, {"start": 0.5, "end": 2}, {}
    runs = [process(video, out=out, keep_faces=True, **each) for each in ranges]
    assert [scanned for _, scanned in runs] == [1, 1, 1]
    whole, expected = ([(each.start, each.end) for each in sightings(run)] for run in (runs[-1][0], process(video)[0]))
    assert (whole, len(listed(out))) == (expected, 2)


def test_videos_that_are_moved_or_swap_names_are_known_again(saved, process):
    (folder, out), exports = saved, Exports(subtitles=True)
    before, _ = process(folder, out=out, exports=exports)
    moved = folder.rename(folder.with_name("moved"))
    after, scanned = process(moved, out=out, exports=exports)
    assert (labels(after), scanned, len(list(out.glob("*.srt")))) == (labels(before), 0, 2)
    for old, new in ("a", "x"), ("b", "a"), ("x", "b"):
        (moved / f"{old}.mp4").rename(moved / f"{new}.mp4")
    after, scanned = process(moved, out=out)
    assert (labels(after)[::-1], scanned, listed(out)) == (labels(before), 0, EVERYBODY)


def test_a_copy_is_another_video_and_a_touched_file_keeps_its_numbers(saved, process):
    shutil.copy(saved[0] / "b.mp4", saved[0] / "copy.mp4")
    (saved[0] / "a.mp4").touch()
    found, scanned = process(saved[0], out=saved[1])
    assert (numbers(found), scanned) == ([[1, 2, 1], [3, 1], [3, 1]], 3)


def test_a_deleted_video_stays_until_it_is_pruned(saved, tmp_path, process):
    (folder, out), elsewhere = saved, film(tmp_path / "elsewhere.mp4", (1.5, CY))
    process(folder, elsewhere, out=out, keep_faces=True, exports=Exports(subtitles=True))
    (folder / "b.mp4").unlink()
    elsewhere.unlink()
    process(folder, out=out)
    assert listed(out)[3] == (2, True)
    process(folder, out=out, prune=True)
    assert (listed(out), len(list(out.glob("*.srt")))) == ({1: (2, True), 2: (1, True), 3: (1, True)}, 2)


def test_a_scan_that_breaks_replaces_no_sound_result(saved, process, monkeypatch):
    monkeypatch.setattr(segments, "_code_digest", lambda: "another")
    broken = replace(segments.Scan(), error="the disk failed")
    monkeypatch.setattr("livefaces.archive.run.scan_segment", lambda *_: broken)
    assert [video.error for video in process(saved[0], out=saved[1])[0]] == ["the disk failed"] * 2
    assert listed(saved[1]) == EVERYBODY


@pytest.mark.parametrize("keep_faces", [False, True])
def test_a_removed_name_leaves_the_file_even_for_videos_outside_the_run(keep_faces, videos, tmp_path, process, enrol):
    enrol("Adalovelace", ADA)
    process(videos, out=tmp_path, keep_faces=keep_faces)
    with pytest.raises(GalleryError, match="saved names would be lost"):
        process(videos, out=tmp_path, settings={"gallery": tmp_path / "mistyped.db"})
    assert b"Adalovelace" in (tmp_path / "results.db").read_bytes()
    with Gallery() as gallery:
        gallery.remove("Adalovelace")
    process(videos / "c.mp4", out=tmp_path)
    assert b"Adalovelace" not in (tmp_path / "results.db").read_bytes()
