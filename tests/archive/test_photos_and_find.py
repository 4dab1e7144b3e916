"""A folder of photos and videos, and the search in it for somebody who is not enrolled."""

import csv
import shutil

import cv2
import pytest

from livefaces import Archive, Exports
from livefaces.archive import assembly, segments
from tests.archive.command import livefaces  # noqa: F401
from tests.archive.films import ADA, BEA, CY, photos
from tests.scenes import scene


def portrait(person, number=-1):
    return cv2.imread(str(photos(person)[number]), cv2.IMREAD_GRAYSCALE)


@pytest.fixture
def family(videos, tmp_path):
    """Ada and Bea in a video and in a photo, Cy in a photo, and a photo of nobody."""
    (folder := tmp_path / "family").mkdir()
    shutil.copy(videos / "a/clip.mp4", folder)
    cv2.imwrite(str(folder / "both.jpg"), scene((portrait(BEA), 120, 180, 90), (portrait(ADA), 360, 180, 90)))
    cv2.imwrite(str(folder / "cy.png"), scene((portrait(CY), 240, 180, 120)))
    cv2.imwrite(str(folder / "wall.jpg"), scene())
    return folder


def labels(found):
    return {video.source.rpartition("/")[2]: [each.label for each in video.sightings] for video in found}


@pytest.mark.parametrize("jobs", [1, 2])
def test_strangers_are_grouped_across_photos_and_videos(family, enrol, process, tmp_path, jobs):
    enrol("Ada", ADA)
    found, _ = process(family, jobs=jobs, exports=Exports(boxes=tmp_path / "boxes.csv"))
    assert {file: sorted(each) for file, each in labels(found).items()} == {
        "both.jpg": ["Ada", "stranger 1"],
        "clip.mp4": ["Ada", "stranger 1"],
        "cy.png": ["stranger 2"],
        "wall.jpg": [],
    }
    assert [(each.start, each.end, each.motionless) for each in found[0].sightings] == [(0, 0, False)] * 2
    with (tmp_path / "boxes.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["source"].endswith("both.jpg")]
    assert [(row["frame"], row["name"], int(row["x"]) // 240) for row in rows] == [("0", "", 0), ("0", "Ada", 1)]


def test_a_stranger_from_a_photo_is_named_without_reading_anything_again(family, process, tmp_path):
    out = tmp_path / "results"
    number = labels(process(family, out=out, keep_faces=True)[0])["cy.png"][0].split()[1]
    with Archive(out) as archive:
        archive.name_stranger(int(number), "Cy")
    found, scanned = process(family, out=out)
    assert (labels(found)["cy.png"], scanned) == (["Cy"], 0)


def test_a_killed_runs_photos_are_grouped_as_in_an_unbroken_one(family, process, tmp_path, monkeypatch):
    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):
        killed.setattr(assembly, "resolve", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        process(family, out=tmp_path / "results")
    assert labels(process(family, out=tmp_path / "results")[0]) == labels(process(family)[0])


def test_a_damaged_photo_stops_no_other(family, livefaces):  # noqa: F811
    (family / "cut.jpg").write_bytes((family / "both.jpg").read_bytes()[:900])
    status, records, messages = livefaces("process", family, "--summary", "--jobs", 1, jsonl=True)
    assert status == 1 and "cut.jpg: the photo is damaged" in messages
    assert [(each["name"], each["appearances"], each["files"]) for each in records] == [(None, 2, 2)] * 2 + [
        (None, 1, 1)
    ]


def test_the_table_counts_photos(family, livefaces):  # noqa: F811
    _, table, _ = livefaces("process", family, "--jobs", 1)
    assert "0:03 + 1 photo" in table and "5 appearances in 0:03 of 1 video and 3 photos." in table


def test_find_stores_nothing_and_reads_no_gallery(family, livefaces, tmp_path, monkeypatch):  # noqa: F811
    (tmp_path / "broken.db").write_text("no gallery")
    monkeypatch.setenv("LIVEFACES_GALLERY", str(tmp_path / "broken.db"))
    shutil.copy(photos(BEA)[0], "bea.pgm")
    before = sorted(tmp_path.rglob("*"))
    status, records, _ = livefaces("find", "bea.pgm", "family", "--jobs", 1, jsonl=True)
    found = [(each["source"], each["name"]) for each in records]
    assert (status, found) == (0, [("family/both.jpg", "bea"), ("family/clip.mp4", "bea")])
    assert sorted(tmp_path.rglob("*")) == before


def test_find_decodes_only_what_has_no_kept_faces_and_leaves_the_results_alone(
    family, videos, enrol, process, tmp_path, monkeypatch
):
    enrol("Ada", ADA)
    process(family, out=(out := tmp_path / "results"), keep_faces=True)
    family = family.rename(tmp_path / "moved")
    shutil.copy(videos / "b/clip.mp4", family / "new.mp4")
    opened, video, saved = [], segments.Video, (out / "results.db").read_bytes()
    monkeypatch.setattr(segments, "Video", lambda source, **options: opened.append(source) or video(source, **options))
    with Archive(out) as archive:
        found = archive.find(photos(ADA)[0].read_bytes(), family, jobs=1)
        assert next(found[0].box_rows())[3] > 240
    assert {file for file, each in labels(found).items() if each == ["sample"]} == {"both.jpg", "clip.mp4", "new.mp4"}
    assert opened == [str(family / "new.mp4")]
    assert (out / "results.db").read_bytes() == saved


@pytest.mark.parametrize(("sample", "cause"), [("wall.jpg", "no face"), ("both.jpg", "two or more people")])
def test_a_sample_must_show_one_person(family, livefaces, sample, cause):  # noqa: F811
    status, records, messages = livefaces("find", family / sample, family, jsonl=True)
    assert (status, records) == (1, []) and f"{sample}: {cause}" in messages


def test_identify_on_a_group_points_to_process(family, livefaces):  # noqa: F811
    assert "livefaces process" in livefaces("identify", family / "both.jpg")[2]


def test_every_export_of_a_family_folder(family, enrol, livefaces, otio):  # noqa: F811
    enrol("Ada", ADA)
    exports = "--clips", "--annotate", "--subtitles", "--timeline", "ada.otio", "--report", "who.html"
    for _ in range(2):  # the second run must not take the first one's files for input
        status, records, _ = livefaces(
            "process", ".", "--out", "results", "--only", "Ada", *exports, "--jobs", 1, jsonl=True
        )
        assert (status, [each["source"] for each in records]) == (0, ["./family/both.jpg", "./family/clip.mp4"])
    results = family.parent / "results"
    assert [path.parent.name for path in results.glob("clips/*/*.mp4")] == ["Ada"]
    assert [clip.name for clip in otio.adapters.read_from_file("ada.otio").find_clips()] == ["clip.mp4"]
    named = cv2.imread(str(next(results.glob("both-*.named.jpg")))).astype(int)
    green = named[..., 1] - named[..., 2] > 60
    assert green[:, 240:].any() and not green[:, :240].any()


def test_the_reports_command_holds_no_password(family, livefaces):  # noqa: F811
    livefaces("process", family / "cy.png", "rtsp://door:s3cret@127.0.0.1/main", "--report", "who.html")
    page = (family.parent / "who.html").read_text()
    assert "livefaces process" in page and "s3cret" not in page
