import pytest

from livefaces import Video
from livefaces.outputs.annotated import COLOURS, write_annotated
from livefaces.results import Status
from tests.outputs.made_up import AWKWARD, BOX, ffprobe, make_video, result


def timing(program, path):
    """The frames' times on a player's clock, and the span of the sound."""
    facts = ffprobe(program, path, "format=start_time:stream=codec_type:packet=codec_type,pts_time,duration_time")
    origin, times = float(facts["format"]["start_time"]), {"video": [], "audio": []}
    for packet in facts["packets"]:
        times[packet["codec_type"]].append(float(packet["pts_time"]) - origin)
    return sorted(times["video"]), times["audio"][:1] + times["audio"][-1:]


@pytest.mark.parametrize(
    ("name", "options", "delay"),
    [
        ("variable.mp4", ["-vf", "select='lt(n,10)+not(mod(n,3))'"], 0),
        ("late.mp4", [], 0.5),
        ("silent.mp4", ["-an"], 0),
        ("odd.mkv", ["-vf", "scale=321:241,setsar=1", "-c:v", "mjpeg", "-c:a", "pcm_s16le"], 0),
        ("camcorder.mts", ["-c:v", "libx264", "-c:a", "ac3", "-ac", "6"], 0),
        ("stream.ts", ["-c:v", "libx264", "-c:a", "aac"], 0),
    ],
)
def test_the_copy_keeps_sound_and_timing(tmp_path, program, name, options, delay):
    video, copy = make_video(program, tmp_path / name, *options, picture_delay=delay), tmp_path / "copy.mp4"
    write_annotated(copy, result(video))
    (frames, sound), (copied_frames, copied_sound) = timing(program, video), timing(program, copy)
    assert copied_frames == pytest.approx(frames, abs=0.002)
    assert copied_sound == pytest.approx(sound, abs=0.06)
    facts = ffprobe(program, copy, "stream=codec_name:format=duration")
    assert [stream["codec_name"] for stream in facts["streams"]] == ["h264"] + ["aac"] * bool(sound)
    assert float(facts["format"]["duration"]) == pytest.approx(4 + delay, abs=0.1)


def test_a_part_is_drawn_on_the_right_frames(tmp_path, program):
    video, copy = make_video(program, tmp_path / "video.mp4"), tmp_path / "copy.mp4"
    write_annotated(copy, result(video, (AWKWARD, 1.5, 1.9), start=1.0), end=3)
    frames, sound = timing(program, copy)
    assert (len(frames), sound) == (20, pytest.approx([0, 2], abs=0.06))
    with Video(copy) as read:
        in_tag = [frame.picture.rgb()[BOX[1] - 2, BOX[0] + 20].astype(int) for frame in read.frames()]
    tagged = [number for number, colour in enumerate(in_tag) if colour[1] > COLOURS[Status.KNOWN][1] / 2]
    assert tagged == [5, 6, 7, 8, 9]
