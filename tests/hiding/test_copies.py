"""What else a copy holds, and what `hide` refuses."""

import shutil
import subprocess

import cv2
import pytest
from PIL import ExifTags, Image

from livefaces import MediaError, UsageError, hide
from livefaces.cli.hide import FIELDS
from tests.archive.command import livefaces  # noqa: F401
from tests.hiding.films import black_share, film, pictures
from tests.outputs.made_up import ffprobe, make_video
from tests.scenes import photo, scene

# ruff: noqa: F811

FACE = scene((photo("s5"), 100, 120, 80), size_wh=(320, 240))
SECRET = "Elm Street"


@pytest.fixture
def files(tmp_path, three_people):
    cv2.imwrite(tmp_path / "a.jpg", FACE)
    for name in "a.mp4", "other.mp4":
        film(tmp_path / name, lambda time: FACE, 0.2)
    (tmp_path / "link.mp4").hardlink_to(tmp_path / "a.mp4")
    (tmp_path / "folder.mp4").mkdir()
    (tmp_path / "text.mp4").write_text("no video")
    for name in "default-gallery.db", "gallery.png":
        shutil.copy(three_people, tmp_path / name)
    return lambda: {file.name: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}


def test_a_videos_copy_has_its_picture_and_sound_and_nothing_else(tmp_path, program):
    plain, video, copy = make_video(program, tmp_path / "plain.mp4", "-t", "1"), tmp_path / "a.mp4", tmp_path / "b.mp4"
    cv2.imwrite(tmp_path / "cover.jpg", FACE)
    (tmp_path / "a.srt").write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{SECRET}\n")
    (tmp_path / "a.txt").write_text(f";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=1\ntitle={SECRET}\n")
    inputs = [each for name in (plain, "cover.jpg", "a.srt", "a.txt") for each in ("-i", tmp_path / name)]
    tracks = "-map 0 -map 0:v -map 1 -map 2 -c copy -c:s mov_text -disposition:v:2 attached_pic -timecode 01:00:00:00"
    tags = [
        "-metadata",
        "location=+48.85+002.29/",
        "-metadata",
        f"title={SECRET}",
        "-metadata:s",
        f"handler_name={SECRET}",
    ]
    subprocess.run([program("ffmpeg"), "-v", "error", *inputs, *tracks.split(), *tags, video], check=True)
    assert len(ffprobe(program, video, "stream=codec_type")["streams"]) > 5
    assert [each.reason for each in hide(video, copy)] == ["no_face"]
    facts = ffprobe(program, copy, "stream=codec_type,duration:format_tags:chapters")
    assert [(each["codec_type"], round(float(each["duration"]), 1)) for each in facts["streams"]] == [
        ("video", 1),
        ("audio", 1),
    ]
    assert set(facts["format"]["tags"]) == {"major_brand", "minor_version", "compatible_brands", "encoder"}
    assert not facts["chapters"] and SECRET.encode() not in copy.read_bytes()


@pytest.mark.parametrize("name", ["b.jpg", "b.png"])
def test_a_photos_copy_is_upright_and_holds_only_its_pixels(tmp_path, name):
    exif, image = Image.Exif(), Image.fromarray(FACE).rotate(90, expand=True)
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = SECRET.encode()
    extras = {"exif": exif, "xmp": SECRET.encode(), "comment": SECRET, "save_all": True, "append_images": [image]}
    image.save(tmp_path / "a.jpg", "MPO", **extras)
    with (tmp_path / "a.jpg").open("ab") as file:  # as a phone appends a motion photo's clip
        file.write(film(tmp_path / "clip.mp4", lambda time: FACE, 0.1).read_bytes())
    hide(tmp_path / "a.jpg", tmp_path / name, style="solid")
    content = (tmp_path / name).read_bytes()
    assert not any(each in content for each in (SECRET.encode(), b"Exif", b"eXIf", b"ftyp", b"MPF\0"))
    assert name == "b.png" or content.count(b"\xff\xd8") == 1
    assert black_share(cv2.imread(tmp_path / name), 100, 120, 80) == 1


@pytest.mark.parametrize("damage", ["cut", "hole"])
def test_a_damaged_video_gives_no_copy(tmp_path, program, damage):
    options = "-t", "2", "-vf", "scale=96:72,noise=alls=30:allf=t", "-g", "5", "-an", "-movflags", "faststart"
    video = make_video(program, tmp_path / "a.mp4", *options)
    content, third = video.read_bytes(), video.stat().st_size // 3
    video.write_bytes(
        content[: 2 * third] if damage == "cut" else content[:third] + bytes(third) + content[2 * third :]
    )
    with pytest.raises(MediaError, match=r"a\.mp4: .*(cut short|damaged)"):
        hide(video, tmp_path / "b.mp4")
    assert list(tmp_path.iterdir()) == [video]


def test_frames_that_were_never_searched_are_never_copied(tmp_path):
    video, longer = film(tmp_path / "a.mp4", lambda time: FACE, 0.2), film(tmp_path / "c.mp4", lambda time: FACE, 0.4)
    with pytest.raises(MediaError, match="changed while"):
        hide(video, tmp_path / "b.mp4", progress=lambda *told: longer.exists() and longer.replace(video))
    assert list(tmp_path.iterdir()) == [video]


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("a.mp4 --to ./a.mp4", 2, "is the input"),
        ("a.mp4 --to link.mp4", 2, "is the input"),
        ("a.jpg --to gallery.png --gallery gallery.png", 2, "is the gallery"),
        ("a.mp4 --to other.mp4", 2, "is not a copy"),
        ("a.mp4 --to folder.mp4", 2, "cannot be written"),
        ("a.mp4 --to absent/b.mp4", 2, "cannot be written"),
        ("a.mp4 --to b.jpg", 2, "End it in .mp4"),
        ("a.jpg --to b.mp4", 2, "End it in .jpg"),
        ("a.mp4 --to b.mp4 --rotate 45", 2, "not 45"),
        ("a.mp4 --to b.mp4 --except s5 --except Zed", 1, 'nobody called "Zed"'),
        ("absent.mp4 --to b.mp4", 1, "no such file"),
        ("folder.mp4 --to b.mp4", 1, "is a folder"),
        ("text.mp4 --to b.mp4", 1, "text.mp4"),
    ],
)
def test_bad_input_is_refused_before_any_work(livefaces, files, monkeypatch, line, status, words):
    before = files()
    monkeypatch.setattr("livefaces.faces.detector.Detector.detect", lambda *arguments: pytest.fail("it searched"))
    got, out, messages = livefaces("hide", *line.split())
    assert (got, out, messages.count("\n"), words in messages) == (status, "", 1, True), messages
    assert files() == before


def test_an_unknown_style_is_refused():
    with pytest.raises(UsageError, match="blur"):
        hide("a.mp4", "b.mp4", style="black")


@pytest.mark.parametrize(("source", "copy"), [("a.mp4", "b.mp4"), ("a.jpg", "b.jpg"), ("a.jpg", "b.png")])
def test_the_command_replaces_its_own_copy_and_says_whom_it_spared(livefaces, files, tmp_path, source, copy):
    assert livefaces("hide", source, "--to", copy, "--style", "solid", "--rotate", 90)[0] == 0
    image = pictures(tmp_path / copy)[0][1] if copy == "b.mp4" else cv2.imread(tmp_path / copy)
    assert (image.shape, black_share(image, 120, 100, 80)) == ((320, 240, 3), 1)
    status, (record,), messages = livefaces(
        "hide", source, "--to", copy, "--except", "s5", "--except", "s6", jsonl=True
    )
    assert (status, tuple(record), record["reason"], record["name"]) == (0, FIELDS, "spared", "s5")
    assert "s6 was not recognised" in messages and "s5 was" not in messages


@pytest.mark.parametrize(("strictness", "expected_reason"), [("0.9", "spared"), ("0.999999999999999", "unsure")])
def test_strictness_is_the_confidence_that_leaves_a_face_visible(livefaces, files, strictness, expected_reason):
    options = "--to", "b.jpg", "--except", "s5", "--strictness", strictness
    _, records, _ = livefaces("hide", "a.jpg", *options, jsonl=True)
    assert [record["reason"] for record in records] == [expected_reason]
