import csv
import os
import shutil
import sqlite3
import stat
import subprocess

import pytest

from livefaces import EnrolmentError, Gallery, LivefacesError, Recognizer, UsageError, Video
from livefaces.archive.archive import Archive
from livefaces.archive.exports import Exports
from tests.archive.films import ADA, BEA, RATE, film, labels, photos, sightings


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_strangers_keep_one_label_across_videos(videos, process, enrol):
    enrol("Ada", ADA)
    found, _ = process(videos, videos / "c.mp4")
    assert [video.source for video in found] == [str(videos / name) for name in ("a/clip.mp4", "b/clip.mp4", "c.mp4")]
    assert list(map(sorted, labels(found))) == [["Ada", "stranger 1"], ["Ada", "stranger 2"], ["stranger 1"]]


def test_an_appearance_is_joined_across_segments(tmp_path, process, enrol, short_segments):
    enrol("Ada", ADA)
    video = film(tmp_path / "long.mp4", (3 + 1 / RATE, ADA, BEA), (1.5 - 1 / RATE, BEA))
    (found,), _ = process(video, exports=Exports(boxes=tmp_path / "boxes.csv"))
    spans = [(each.label, round(each.start * RATE), round(each.end * RATE)) for each in found.sightings]
    assert sorted(spans) == [("Ada", 0, 36), ("stranger 1", 0, 36), ("stranger 1", 37, 53)]
    rows = rows_of(tmp_path / "boxes.csv")
    assert [int(row["frame"]) for row in rows] == sorted([*range(37), *range(54)])
    assert {(int(row["track"]), row["name"]) for row in rows} == {(it.track, it.name or "") for it in found.sightings}


def test_a_run_removes_the_draft_that_a_killed_one_left(videos, tmp_path, process):
    (out := tmp_path / "out").mkdir()
    (out / ".livefaces-0123456789ab.part").touch()
    process(videos / "c.mp4", out=out)
    assert [path.name for path in out.iterdir()] == ["results.db"]


def test_a_range_and_a_filter(videos, tmp_path, process, enrol):
    enrol("Ada", ADA)
    exports = Exports(boxes=tmp_path / "boxes.csv")
    found, scanned = process(videos / "a/clip.mp4", start=1, end=2, only=["ADA"], exports=exports)
    assert [(each.name, each.start, round(each.end * RATE)) for each in sightings(found)] == [("Ada", 1, 23)]
    assert [(int(row["frame"]), row["name"]) for row in rows_of(exports.boxes)] == [(n, "Ada") for n in range(12, 24)]
    assert scanned == 1


def test_times_are_right_at_a_variable_rate(videos, tmp_path, process, program, short_segments):
    video, slowed = tmp_path / "variable.mp4", "setpts='if(lt(N,9),N,3*N-18)/12/TB'"
    ffmpeg = [program("ffmpeg"), "-v", "error", "-i", videos / "b/clip.mp4", "-vf", slowed, "-fps_mode", "vfr", video]
    subprocess.run(ffmpeg, check=True)
    found, _ = process(video)
    times = [time for each in sightings(found) for time in (each.start, each.end)]
    assert times == pytest.approx([0, (3 * 17 - 18) / 12, (3 * 18 - 18) / 12, (3 * 35 - 18) / 12], abs=0.001)


def test_a_broken_file_stops_no_other(videos, tmp_path, process, program):
    whole, cut_short = tmp_path / "whole.mkv", tmp_path / "cut.mkv"
    subprocess.run([program("ffmpeg"), "-v", "error", "-i", videos / "a/clip.mp4", "-c", "copy", whole], check=True)
    cut_short.write_bytes(whole.read_bytes()[: whole.stat().st_size * 2 // 3])
    (tmp_path / "junk.mp4").write_text("junk")
    (tmp_path / "empty").mkdir()
    paths = tmp_path / "junk.mp4", tmp_path / "empty", cut_short, videos / "c.mp4"
    for _ in range(2):  # a second run does not take the failure for a success
        found, _ = process(*paths, out=tmp_path / "out")
        assert [video.error is not None and video.source in video.error for video in found] == [True] * 3 + [False]
        assert [[each.partial for each in video.sightings] for video in found] == [[], [], [True, True], [False]]


def test_only_what_changed_is_done_again(videos, tmp_path, process, enrol):
    folder, out = shutil.copytree(videos, tmp_path / "videos", ignore=lambda *_: ["a"]), tmp_path / "out"
    first, scanned = process(folder, out=out)
    assert scanned == 4.5
    assert process(folder, out=out) == (first, 0)
    shutil.copy(videos / "b/clip.mp4", folder / "c.mp4")
    assert process(folder, out=out)[1] == 3
    assert process(folder, out=out, end=1)[1] == 0
    assert process(folder, out=out, settings={"descriptor": "pixels"})[1] == 6
    enrol("Ada", ADA)
    assert process(folder, out=out)[1] == 6
    assert process(folder, out=out, keep_faces=True)[1] == 6


def test_no_face_is_stored_unless_asked(videos, tmp_path, process):
    out = tmp_path / "out"
    process(videos / "c.mp4", out=out, exports=Exports(report=tmp_path / "report.html"))
    assert "base64" not in (tmp_path / "report.html").read_text()
    with Recognizer() as recognizer:
        (seen,) = recognizer.process(videos / "c.mp4")
    traces = seen.crops[0][56].tobytes(), seen.signature[60:120]
    assert not any(trace in (out / "results.db").read_bytes() for trace in traces)
    with Archive(out) as archive, pytest.raises(EnrolmentError, match="keeping faces"):
        archive.name_stranger(1, "Bea")

    process(videos / "c.mp4", out=out, keep_faces=True)
    assert all(trace in (out / "results.db").read_bytes() for trace in traces)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (out, *out.iterdir())] == [0o700, 0o600]


def test_naming_a_stranger_needs_no_second_scan(videos, tmp_path, process):
    out = tmp_path / "out"
    before, _ = process(videos, out=out, keep_faces=True)
    bea, cy, ada = labels(before)[2][0], *labels(before)[1]
    with Archive(out) as archive:
        ranked = archive.strangers()
        assert [(each.videos, round(each.seconds)) for each in ranked] == [(2, 4), (2, 4), (1, 1)]
        archive.name_stranger(int(bea.split()[1]), "Bea")
        assert {each.label for each in archive.strangers()} == {ada, cy}
    after, scanned = process(videos, out=out)
    assert (labels(after), scanned) == ([["Bea" if it == bea else it for it in each] for each in labels(before)], 0)

    with Gallery() as gallery:
        gallery.remove("Bea")
    after, scanned = process(videos, out=out)
    assert (labels(after)[1:], scanned) == ([[cy, ada], ["stranger 4"]], 0)


def test_twins_share_neither_a_label_nor_a_name(tmp_path, process, enrol):
    video, out = film(tmp_path / "twins.mp4", (1.5, ADA, ADA)), tmp_path / "out"
    assert labels(process(video, out=out, keep_faces=True)[0]) == [["stranger 1", "stranger 2"]]
    enrol("Ada", ADA)
    found, scanned = process(video, out=out)
    assert (sorted(labels(found)[0]), scanned) == (["Ada", "unclear"], 0)


def test_a_poster_is_marked_and_not_ranked(tmp_path, process, program):
    video = tmp_path / "poster.mp4"
    still = ["-loop", "1", "-r", "10", "-i", photos(ADA)[0], "-t", "3", "-vf", "pad=240:180:70:30:gray"]
    subprocess.run([program("ffmpeg"), "-v", "error", *still, video], check=True)
    found, _ = process(video, out=tmp_path / "out")
    assert [(each.label, each.motionless) for each in sightings(found)] == [("stranger 1", True)]
    with Archive(tmp_path / "out") as archive:
        assert archive.strangers() == []


def test_copies_do_not_collide_and_are_made_once(videos, tmp_path, process):
    folder = shutil.copytree(videos, tmp_path / "videos")
    options = {"out": folder / "out", "end": 0.5, "exports": Exports(subtitles=True, annotate=True)}
    process(folder, **options)
    made = {path: path.stat().st_mtime_ns for path in (folder / "out").glob("*.named.mp4")}
    assert len(made) == len(list((folder / "out").glob("*.srt"))) == len(list((folder / "out").glob("*.vtt"))) == 3
    assert len(process(folder, **options)[0]) == 3  # the copies are not taken for videos
    assert {path: path.stat().st_mtime_ns for path in made} == made
    with Video(next(iter(made))) as copy:
        assert len(list(copy.frames())) == RATE / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": 2, "end": 1}, "before the end"),
        ({"start": float("nan")}, "before the end"),
        ({"jobs": 0}, "jobs"),
        ({"keep_faces": True}, "in a folder|to a folder"),
        ({"only": ["Nobody"]}, "nobody is enrolled"),
        ({"exports": Exports(annotate=True)}, "in a folder|to a folder"),
        ({"exports": Exports(boxes="input")}, "overwritten"),
        ({"exports": Exports(boxes="link.csv")}, "overwritten"),
        ({"exports": Exports(report="default-gallery.db")}, "overwritten"),
        ({"exports": Exports(boxes="both", report="./both")}, "overwritten"),
        ({"exports": Exports(boxes="first.MP4")}, "name of a video"),
        ({"exports": Exports(boxes="absent/boxes.csv")}, "folder that exists"),
    ],
)
def test_refusals_change_nothing(videos, tmp_path, monkeypatch, process, options, message):
    monkeypatch.chdir(tmp_path)
    shutil.copy(videos / "c.mp4", "input")
    (tmp_path / "link.csv").symlink_to("input")
    with pytest.raises(UsageError, match=message):
        process("input", **options)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["input", "link.csv"]
    assert (tmp_path / "input").read_bytes() == (videos / "c.mp4").read_bytes()


def test_a_file_name_that_is_not_text(videos, tmp_path, process):
    video = shutil.copy(videos / "c.mp4", tmp_path / os.fsdecode(b"=caf\xe9\n.mp4"))
    exports = Exports(tmp_path / "boxes.csv", tmp_path / "report.html", subtitles=True, annotate=True)
    found, _ = process(video, out=tmp_path / "out", exports=exports)
    assert (labels(found), found[0].error) == ([["stranger 1"]], None)


def test_a_folder_in_use_is_refused(tmp_path):
    with Archive(tmp_path), pytest.raises(LivefacesError, match="in use by another run"):
        Archive(tmp_path)


def test_somebody_elses_file_is_left_alone(tmp_path):
    theirs = sqlite3.connect(tmp_path / "results.db")
    theirs.executescript("CREATE TABLE scores (points)")
    theirs.close()
    for content in (tmp_path / "results.db").read_bytes(), b"no database, but long enough to tell" * 9:
        (tmp_path / "results.db").write_bytes(content)
        with pytest.raises(LivefacesError, match="another folder"):
            Archive(tmp_path)
        assert (tmp_path / "results.db").read_bytes() == content
