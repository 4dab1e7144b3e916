import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from livefaces.errors import LivefacesError, MediaError
from livefaces.media.decoding import Decoding
from livefaces.media.video import Video
from livefaces.outputs.clips import move_clips, write_clips
from tests.outputs.made_up import AWKWARD, ffprobe, make_video, photo, result

NTSC = 30_000 / 1001


@pytest.fixture(scope="module")
def source(tmp_path_factory, program):
    return make_video(program, tmp_path_factory.mktemp("clips") / "a.mp4", "-s", "64x48")


def counting(program, path, seconds, *options):
    """Each frame's grey level is 5 times its number, modulo 40. The tone sounds from 4 s on."""
    picture = f"color=s=64x48:r=30000/1001:d={seconds},format=yuv420p,geq=16+5*mod(N\\,40):128:128"
    inputs = "-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", f"aevalsrc=gte(t\\,4)*sin(2000*t):d={seconds}"
    subprocess.run([program("ffmpeg"), "-v", "error", *inputs, "-g", "30", *options, path], check=True)
    return path


def listed(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(("name", "flags"), [("a.mp4", "-ildct"), ("a.mkv", "-ildct"), ("interlaced.mp4", "+ildct")])
def test_a_clip_has_the_shots_frames_and_its_sound_in_step(tmp_path, program, name, flags):
    source = counting(program, tmp_path / name, 6, "-qp", "5", "-flags", flags)
    video = replace(result(source, ("Ada", 100 / NTSC, 130 / NTSC), end=6), rate=NTSC)
    (clip,) = write_clips(tmp_path / "clips", "a", video)
    assert listed(tmp_path / "clips") == ["Ada/a_00h00m02s.clip.mp4"]
    with Video(clip) as cut:
        numbers = [round((frame.picture.luma.mean() - 16) / 5) for frame in cut.frames()]
    assert numbers == [number % 40 for number in range(85, 146)]
    command = program("ffmpeg"), "-i", clip, "-af", "silencedetect=d=0.2", "-f", "null", "-"
    heard = subprocess.run(command, capture_output=True, text=True, check=True).stderr.partition("silence_end: ")[2]
    assert float(heard.split()[0]) == pytest.approx(4 - 85 / NTSC, abs=0.04)


@pytest.mark.parametrize(("options", "passes"), [((), 0.5), (("-flags", "+ildct"), 1.1)], ids=["plain", "interlaced"])
def test_many_shots_cost_one_pass_at_most(tmp_path, program, monkeypatch, options, passes):
    source, decoded, admitted = counting(program, tmp_path / "a.mp4", 60, *options), [], Decoding._admitted
    monkeypatch.setattr(Decoding, "_admitted", lambda self, packet: decoded.append(1) or admitted(self, packet))
    video = replace(result(source, *(("Ada", time, time) for time in range(10, 60, 10)), end=60), rate=NTSC)
    assert len(write_clips(tmp_path / "clips", "a", video)) == 5
    assert 5 * 31 <= len(decoded) < 60 * NTSC * passes


def test_any_name_gets_a_safe_folder_of_its_own(tmp_path, source):
    names = (
        "Zoë O'Neil",
        AWKWARD,
        "../..",
        "..",
        "a/b",
        "a\\b",
        "a_b",
        "-rf",
        "CON",
        "Jr.",
        "李" * 254 + "a",
        "李" * 255,
    )
    video = result(source, *((name, 0, 0) for name in names), ("stranger 2", 0, 0), end=0.1)
    namesake = replace(video.sightings[0], name="stranger 2", label="stranger 2")
    clips = write_clips(tmp_path, "a", replace(video, sightings=(*video.sightings, namesake)))
    folders = [clip.parent.name for clip in clips]
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(folders)
    assert [name.partition("~")[0] for name in folders] == [
        *("Zoë O'Neil", "_b_Zoë & _李___b_", "_._._", "__", "a_b", "a_b", "a_b", "_rf", "_CON", "Jr_"),
        *("李" * 33, "李" * 33, "stranger 2", "_stranger 2"),
    ]


def test_a_run_replaces_its_own_stale_clips_and_nothing_else(tmp_path, source):
    write_clips(tmp_path, "[a]", result(source, ("stranger 1", 0, 0), ("A/B", 0, 0), ("Bea", 0, 0)))
    write_clips(tmp_path, "other", result(source, ("Bea", 0, 0)))
    (tmp_path / "Bea/my edit.mp4").touch()
    write_clips(tmp_path, "[a]", result(source, ("Bea", 3, 3)), only=["BEA", "a/b"])
    others = ["Bea/my edit.mp4", "Bea/other_00h00m00s.clip.mp4"]
    assert listed(tmp_path) == ["Bea/[a]_00h00m02s.clip.mp4", *others, "stranger 1/[a]_00h00m00s.clip.mp4"]
    write_clips(tmp_path, "[a]", result(source, ("Ada", 0, 0)))
    move_clips(tmp_path, "[a]", "b")
    assert listed(tmp_path) == ["Ada/b_00h00m00s.clip.mp4", *others]
    move_clips(tmp_path, "b", None)
    assert ([path.name for path in tmp_path.iterdir()], listed(tmp_path)) == (["Bea"], others)


def test_a_clip_is_cut_again_only_if_it_would_differ(tmp_path, source, program):
    def is_cut(video):
        told = []
        write_clips(tmp_path / "clips", "a", video, report=told.append)
        return bool(told)

    source = shutil.copy(source, tmp_path)
    video, longer = result(source, ("Ada", 1, 2)), result(source, ("Ada", 1, 2.1))
    turned = replace(longer, rotate=90)
    assert [is_cut(each) for each in (video, video, longer, turned, turned)] == [True, False, True, True, False]
    os.utime(source, (0, 0))
    assert is_cut(turned)
    (clip,) = tmp_path.glob("clips/*/*")
    assert ffprobe(program, clip, "stream=width,height")["streams"][0] == {"width": 48, "height": 64}


def test_a_photo_gives_no_clip(tmp_path):
    assert (write_clips(tmp_path, "a", photo("a.jpg", "Ada")), listed(tmp_path)) == ([], [])


def test_failures_name_the_file(tmp_path, source):
    with pytest.raises(MediaError, match=r"gone\.mp4"):
        write_clips(tmp_path, "a", result(tmp_path / "gone.mp4", ("Ada", 1, 2)))
    (tmp_path / "Ada").touch()
    with pytest.raises(LivefacesError, match="Ada cannot be written"):
        write_clips(tmp_path, "a", result(source, ("Ada", 1, 2)))
