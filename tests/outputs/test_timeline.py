import os
import sys
from dataclasses import replace

import pytest

from livefaces.errors import UsageError
from livefaces.outputs.timeline import TIMELINE, check_timeline, write_timeline
from tests.outputs.made_up import AWKWARD, make_video, photo, result

NTSC = 30_000 / 1001


@pytest.fixture
def read_back(tmp_path, otio):
    def read(*videos):
        write_timeline(tmp_path / "reel.otio", videos)
        return otio.adapters.read_from_file(str(tmp_path / "reel.otio"))

    return read


def frames(span):
    return span.start_time.value, span.duration.value, span.duration.rate


@pytest.mark.parametrize(("rate", "room"), [(25.0, 12), (NTSC, 15), (24_000 / 1001, 12), (60_000 / 1001, 30)])
@pytest.mark.parametrize("digits", [6, 3], ids=["MP4's times", "Matroska's"])
def test_the_frames_are_right_after_hours(read_back, rate, room, digits):
    first, last = 300_001, 300_100
    video = result("gone.mp4", ("Ada", round(first / rate, digits), round(last / rate, digits)), end=20_000)
    (clip,) = read_back(replace(video, rate=rate)).find_clips()
    assert frames(clip.source_range) == (first - room, 100 + 2 * room, rate)


def test_sound_keeps_in_step_past_a_silent_video(read_back, tmp_path, program, monkeypatch):
    monkeypatch.chdir(tmp_path)
    silent, loud = make_video(program, "silent.mp4", "-an"), make_video(program, "Zoë's day.mp4")
    videos = result(silent, (AWKWARD, 1, 2)), photo("a.jpg", AWKWARD), result(loud, (AWKWARD, 2, 2.9), end=3)
    timeline = read_back(*videos)
    pictures, sound = timeline.tracks
    assert (pictures.kind, sound.kind) == ("Video", "Audio")
    assert [clip.media_reference.target_url for clip in pictures] == [str(tmp_path / silent), str(tmp_path / loud)]
    assert [(clip.name, clip.markers[0].name) for clip in pictures] == [(silent, AWKWARD), (loud, AWKWARD)]
    (heard,) = sound.find_clips()
    assert frames(heard.range_in_parent()) == frames(pictures[1].range_in_parent()) == (21, 15, 10)
    assert (frames(heard.source_range), frames(heard.available_range())) == ((15, 15, 10), (0, 40, 10))
    assert read_back(videos[0]).audio_tracks() == []


@pytest.mark.parametrize(("timecode", "origin"), [("01:00:00:00", 108_000), ("01:00:00;00", 107_892)])
def test_frames_count_from_the_cameras_timecode(read_back, tmp_path, program, timecode, origin):
    source = make_video(program, tmp_path / "a.mov", "-vf", "fps=30000/1001", "-timecode", timecode)
    clip = read_back(replace(result(source, ("Ada", 1.001, 2.002)), rate=NTSC)).find_clips()[0]
    assert (frames(clip.available_range()), frames(clip.source_range)) == ((origin, 120, NTSC), (origin + 15, 61, NTSC))


@pytest.mark.parametrize("name", ["take #2?.mp4", "50%25.mp4", os.fsdecode(b"caf\xe9.mp4")], ids=ascii)
def test_a_path_that_would_be_misread_is_a_url(read_back, tmp_path, name):
    (clip,) = read_back(result(tmp_path / name, ("Ada", 1, 2))).find_clips()
    assert clip.media_reference.target_url == (tmp_path / name).as_uri()


def test_nobody_gives_an_empty_timeline(read_back):
    assert list(read_back(result("a.mp4")).find_clips()) == []


@pytest.mark.parametrize("label", ["Ada", "stranger 1"])
def test_only_our_own_timeline_is_replaced(otio, tmp_path, label):
    write_timeline(path := tmp_path / "reel.otio", [result("a.mp4", (label, 1, 2))])
    check_timeline(path)
    assert TIMELINE.holds_names(path) == (label == "Ada")
    otio.adapters.write_to_file(otio.schema.Timeline("a week of editing"), str(path))
    with pytest.raises(UsageError, match="exists"):
        check_timeline(path)


def test_refusals(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match=r"reel\.xml.*ends in \.otio"):
        check_timeline(tmp_path / "reel.xml")
    monkeypatch.setitem(sys.modules, "opentimelineio", None)
    with pytest.raises(UsageError, match='install "opentimelineio'):
        check_timeline(tmp_path / "reel.otio")
