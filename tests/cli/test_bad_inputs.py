"""Slips and broken files, as the commands meet them."""

import csv
import os
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest

from livefaces import Archive, Exports, Gallery, LivefacesError, MediaError, Recognizer, Video
from livefaces.archive import plan
from livefaces.archive.segments import Segment
from livefaces.archive.worker import work_in_silence
from livefaces.media.planes import Converter
from tests.archive.command import livefaces  # noqa: F401
from tests.archive.films import ADA, BEA, RATE, film, photos
from tests.forms import ffmpeg

# ruff: noqa: F811


@pytest.fixture(scope="module")
def clip(tmp_path_factory, program):
    program("ffmpeg")
    return film(tmp_path_factory.mktemp("clips") / "clip.mp4", (1, ADA))


@pytest.fixture
def ada():
    with Recognizer() as recognizer:
        recognizer.enrol("Ada", *photos(ADA)[:3])


def errors(messages):
    return [line for line in messages.splitlines() if line.startswith("error: ")]


def shows_a_name(copy, boxes):
    """For each row of the table, whether the copy has a green tag above that box."""
    with Video(copy) as video, Path(boxes).open() as table:
        frames = {round(frame.time * RATE): frame.picture.rgb().astype(int) for frame in video.frames()}
        places = [[float(row[key]) for key in ("time", "x", "y")] for row in csv.DictReader(table)]
    colours = [frames[round(time * RATE)][int(y) - 2, int(x) + 8] for time, x, y in places]
    return [green > red + 40 for red, green, _ in colours]


def test_an_appearance_ends_at_a_hole_and_only_there(livefaces, ada, tmp_path, program, monkeypatch):
    program("ffmpeg")
    monkeypatch.setattr(plan, "SEGMENT_SECONDS", 3)
    ffmpeg("-i", film(tmp_path / "whole.mp4", (5, ADA)), "-threads", 1, "-g", 3, "-cluster_time_limit", 200, "a.mkv")
    content = np.fromfile("a.mkv", np.uint8)
    content[len(content) * 2 // 10 : len(content) * 4 // 10] = 0
    content.tofile("a.mkv")
    options = "--jobs", 1, "--out", "out", "--annotate", "--boxes", "b.csv"
    status, (before, after), messages = livefaces("process", "a.mkv", *options, jsonl=True)
    assert (status, [(each["name"], each["partial"]) for each in (before, after)]) == (1, [("Ada", True)] * 2)
    assert (before["end"], after["start"], after["end"]) == pytest.approx((0.9, 2, 4.9), abs=0.4)
    assert "a.mkv: the video is damaged between" in messages
    assert all(shows_a_name(next(Path("out").glob("*.mp4")), "b.csv"))


@pytest.mark.parametrize("matrix", [0, 8, 14, 15])
def test_an_unusual_colour_tag_is_annotated(livefaces, ada, clip, matrix):
    ffmpeg(
        "-i",
        clip,
        "-t",
        0.5,
        "-pix_fmt",
        "yuv420p10le",
        "-bsf:v",
        f"h264_metadata=matrix_coefficients={matrix}",
        "a.mp4",
    )
    status, (record,), _ = livefaces("process", "a.mp4", "--out", "out", "--annotate", "--boxes", "b.csv", jsonl=True)
    assert (status, record["name"]) == (0, "Ada")
    assert all(shows_a_name(next(Path("out").glob("*.mp4")), "b.csv"))


@pytest.fixture
def troubled(clip, tmp_path, monkeypatch):
    """A person's folder with a good clip, one that trips the reader, a dead link and a folder that is locked."""
    folder = tmp_path / "people/Ada"
    (folder / "locked").mkdir(parents=True)
    shutil.copy(clip, folder / "z.mp4")
    ffmpeg("-i", clip, "-s", "64x48", folder / "bad.mp4")
    (folder / "dead.mp4").symlink_to("nowhere")
    convert = Converter.__call__
    monkeypatch.setattr(Converter, "__call__", lambda self, frame: 1 / 0 if frame.width == 64 else convert(self, frame))

    def locking(function):  # permissions do not bind root
        def locked(path="."):
            if str(path).endswith("locked"):
                raise PermissionError(13, "Permission denied")
            return function(path)

        return locked

    for name in ("listdir", "scandir"):
        monkeypatch.setattr(os, name, locking(getattr(os, name)))
    return folder


@pytest.mark.parametrize("command", ["process --jobs 1 people", "identify people/Ada", "enrol --folder people"])
def test_no_file_stops_another_and_each_gets_its_cause(livefaces, troubled, command):
    status, records, messages = livefaces(*command.split(), jsonl=True)
    assert (status, len(records), "left out" in messages) == (1, 1, False)
    causes = (
        "bad.mp4: working on it failed (ZeroDivisionError",
        "dead.mp4: this link leads",
        "locked: Permission denied",
    )
    assert [[cause in line for cause in causes].count(True) for line in errors(messages)] == [1, 1, 1]


def test_a_worker_gives_a_failure_as_its_files_error(troubled, monkeypatch):
    monkeypatch.setattr("cv2.setNumThreads", lambda count: None)  # it would outlast this test
    scan, _ = work_in_silence({"gallery": troubled / "none.db"}, Segment(str(troubled / "bad.mp4"), 0, 1, 1))
    assert "bad.mp4: working on it failed" in scan.error


def test_the_api_raises_unless_it_is_told_what_to_do(troubled):
    with Recognizer() as recognizer:
        with pytest.raises(MediaError, match=r"bad\.mp4"):
            recognizer.enrol("Ada", troubled)
        with pytest.raises(MediaError, match=r"dead\.mp4"):  # and not for want of a face
            recognizer.enrol("Ada", troubled / "dead.mp4", on_error=print)
        assert recognizer.gallery.people() == []


def test_a_failed_export_keeps_the_records_and_the_other_exports(livefaces, clip, monkeypatch):
    monkeypatch.setattr("livefaces.archive.exports.write_boxes", lambda path, videos: 1 / 0)
    status, (record,), messages = livefaces("process", clip, "--boxes", "b.csv", "--report", "r.html", jsonl=True)
    assert (status, record["label"], Path("r.html").exists()) == (1, "stranger 1", True)
    assert "b.csv cannot be written" in errors(messages)[0]
    with Archive() as archive, pytest.raises(LivefacesError) as failure:
        archive.process(clip, exports=Exports(boxes="b.csv"))
    assert (failure.value.reason, failure.value.videos[0].sightings[0].label) == ("not_exported", "stranger 1")


def test_an_output_replaces_only_its_own_kind(livefaces, ada, clip):
    own = "process", clip, "--end", 0.5, "--boxes", "b.csv", "--report", "r.html"
    assert [livefaces(*own)[0] for _ in range(2)] == [0, 0]
    with Gallery() as gallery:
        gallery.backup("copy.db")
    Path("enrol").mkdir()
    Path("probe").mkdir()
    shutil.copy(photos(ADA)[0], "photo.png")
    for *command, victim in [
        ("process", clip, "--report", "copy.db"),
        ("process", clip, "--boxes", "copy.db"),
        ("process", clip, "--boxes", "r.html"),
        ("process", clip, "--report", "b.csv"),
        ("evaluate", ".", "--plot", "photo.png"),
    ]:
        content = Path(victim).read_bytes()
        status, _, messages = livefaces(*command, victim)
        assert (status, f"{victim} exists, and is not" in messages, Path(victim).read_bytes()) == (2, True, content)


@pytest.mark.parametrize("output", [("--boxes", "b.csv"), ("--report", "r.html"), ("--out", "out")])
def test_a_missing_gallery_replaces_no_names(livefaces, clip, output):
    run = "process", clip, "--end", 0.5, *output
    assert [livefaces(*run)[0] for _ in range(2)] == [0, 0]  # nobody need be enrolled at first
    livefaces("enrol", "Ada", photos(ADA)[0])
    livefaces(*run)
    status, _, messages = livefaces(*run, "--gallery", "mistyped.db")
    assert (status, "saved names would be lost" in messages) == (1, True)


def test_a_missing_gallery_loses_no_name_that_was_just_given(livefaces, tmp_path):
    video = film(tmp_path / "two.mp4", (1, ADA, BEA))
    livefaces("process", video, "--out", "out", "--keep-faces")
    assert livefaces("strangers", "name", "out", 1, "Ada")[0] == 0
    status, _, messages = livefaces("process", video, "--out", "out", "--gallery", "mistyped.db")
    assert (status, "saved names would be lost" in messages) == (1, True)
    with Archive("out", gallery="mistyped.db") as archive, pytest.raises(LivefacesError, match="would be lost"):
        archive.name_stranger(2, "Bea")


@pytest.mark.parametrize(
    "command",
    [
        "process {} --out out --report r.html --boxes b.csv",
        "process clip.mp4 --report {}",
        "identify {}",
        "enrol Ada clip.mp4 {}",
        "enrol {} clip.mp4",
        "enrol --folder {}",
        "evaluate {}",
    ],
)
def test_an_address_is_neither_opened_nor_shown(livefaces, clip, tmp_path, command):
    shutil.copy(clip, "clip.mp4")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        address = f"http://door:s3cret@127.0.0.1:{listener.getsockname()[1]}/a.mp4?token=s3cret"
        status, out, messages = livefaces(*command.format(address).split())
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (status > 0, "an address" in messages, "s3cret" in out + messages) == (True, True, False)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]


def test_rotation_reaches_every_reader_and_output(livefaces, clip):
    ffmpeg("-i", clip, "-vf", "hflip,vflip", "turned.mp4")
    assert livefaces("enrol", "Ada", "turned.mp4", "--rotate", 180)[0] == 0
    assert livefaces("identify", "turned.mp4", "--rotate", 180, jsonl=True)[1][0]["name"] == "Ada"
    assert "stranger" not in [each["status"] for each in livefaces("process", "turned.mp4", jsonl=True)[1]]

    ffmpeg("-i", clip, "-vf", "transpose=cclock", "side.mp4")
    run = "process", "side.mp4", "--out", "out", "--annotate", "--boxes", "b.csv"
    livefaces(*run, "--rotate", 270)
    assert [each["name"] for each in livefaces(*run, "--rotate", 90, jsonl=True)[1]] == ["Ada"]
    with Video(copy := next(Path("out").glob("*.mp4"))) as video:
        assert next(video.frames()).picture.luma.shape == (192, 320)
    assert shows_a_name(copy, "b.csv") == [True] * RATE
    assert livefaces(*run, "--rotate", 45)[0] == 2
