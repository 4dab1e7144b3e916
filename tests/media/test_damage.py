"""Damaged videos give their good frames at their own times and then an error, and healthy ones give no error."""

import av
import numpy as np
import pytest

from livefaces import MediaError, Video
from tests.forms import VP8, ffmpeg

H264 = "-c:v libx264 -preset ultrafast -bf 2 -g 10 -qp 20"
FRAMES = 150
CONTAINERS = {
    "a.mkv": f"{H264} -cluster_time_limit 300",
    "a.webm": f"{VP8} -cluster_time_limit 300",
    "a.flv": H264,
    "a.mpg": "-c:v mpeg2video -q:v 2 -bf 2 -g 10",
    "a.avi": "-c:v mpeg4 -q:v 2 -g 10",
    "mjpeg.avi": "-c:v mjpeg -q:v 5",
    "a.ts": H264,
    "a.m2ts": H264,
    "a.mp4": f"{H264} -movflags faststart",
    "fragmented.mp4": f"{H264} -movflags frag_keyframe+empty_moov",
    "a.mov": "-c:v mjpeg -q:v 5 -movflags faststart",
}


@pytest.fixture(scope="module")
def make(tmp_path_factory, program):
    """Six seconds with a tone, whose grey level counts the frames. The noise gives every frame about one size."""
    program("ffmpeg")
    folder = tmp_path_factory.mktemp("whole")
    noise = np.random.default_rng(0).integers(-12, 13, (FRAMES, 48, 64))
    (noise + np.arange(50, 50 + FRAMES)[:, None, None]).astype(np.uint8).tofile(folder / "grey")
    inputs = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "64x48", "-i", folder / "grey", "-f", "lavfi"]

    def make(name, options, sound="sine=d=6"):
        if not (folder / name).exists():
            ffmpeg(*inputs, "-i", sound, "-b:a", "64k", "-pix_fmt", "yuv420p", *options.split(), folder / name)
        return folder / name

    return make


def read(path, *span, threads=1, skim=False):
    """Each frame's number by its time and by its picture, the numbers that follow a hole, and the error."""
    seen, holes = [], []
    try:
        with Video(path, threads=threads) as video:
            for frame in video.frames(*span, skim=skim):
                seen.append((round(frame.time * 25), round(frame.picture.rgb().mean()) - 50))
                holes += [seen[-1][0]] * frame.after_hole
    except MediaError as error:
        return seen, holes, error
    return seen, holes, None


def spoil(path, target, first, last, random=None):
    content = np.fromfile(path, np.uint8)
    stretch = content[int(first * len(content)) : int(last * len(content))]
    stretch[:] = random.integers(0, 256, len(stretch)) if random else 0
    content.tofile(target)
    return target


def misplaced(seen):
    return sum(abs(by_time - by_picture) > 4 for by_time, by_picture in seen)


@pytest.mark.parametrize("name", CONTAINERS)
def test_what_follows_a_hole_is_read_at_its_own_time(name, make, tmp_path):
    path = spoil(make(name, CONTAINERS[name]), tmp_path / name, 0.25, 0.65)
    seen, (resumed,), error = read(path, threads=3)
    assert 90 < resumed < 115
    assert [by_time for by_time, _ in seen if by_time >= resumed][-35:] == list(
        range(seen[-1][0] - 34, seen[-1][0] + 1)
    )
    assert seen[-1][0] >= FRAMES - 1
    assert misplaced(seen) <= 3  # those that the hole begins in
    assert (error.reason, f"and {resumed / 25:.1f} s" in str(error)) == ("damaged", True)

    assert read(path, 0, 0.6)[2] is None
    assert read(path, 5) == ([each for each in seen if each[0] >= 125], [], None)
    inside, _, error = read(path, 2.5, 3)
    assert (inside, error.reason) == ([], "damaged")


@pytest.mark.parametrize("name", CONTAINERS)
def test_skimming_stops_at_both_sides_of_a_hole_and_reports_it(name, make, tmp_path):
    path = spoil(make(name, CONTAINERS[name]), tmp_path / name, 0.25, 0.65)
    (every, holes, _), (seen, skimmed_holes, error) = read(path), read(path, skim=True)
    assert (skimmed_holes, seen[-1], error.reason) == (holes, every[-1], "damaged")
    assert set(seen) < set(every)


@pytest.mark.parametrize("name", CONTAINERS)
def test_random_damage_gives_the_right_frames_or_an_error(name, make, tmp_path):
    whole, random = make(name, CONTAINERS[name]), np.random.default_rng(list(name.encode()))
    for _ in range(15):
        first, length = random.random(), 10 ** random.uniform(-3, -0.3)
        path = spoil(whole, tmp_path / name, first, first + length, random if random.random() < 0.5 else None)
        seen, _, error = read(path)
        if error:
            assert error.__cause__ is None, "only a failure that nobody foresaw has a cause"
        else:  # what is over within 0.4 s may pass, and a keyframe ends a smear in as long again
            assert len(seen) - misplaced(seen) >= FRAMES - 21, (first, length)


def test_a_hole_in_a_transport_stream_may_outlast_any_pause(make, tmp_path):
    slow = make("slow.ts", f"{H264} -vf setpts=8*PTS -r 25/8 -an")
    seen, holes, error = read(spoil(slow, tmp_path / "a.ts", 0.25, 0.65))
    assert (len(holes), seen[-1][0], error.reason) == (1, 8 * (FRAMES - 1), "damaged")


@pytest.mark.parametrize("name", ["a.mkv", "a.flv", "a.mpg", "a.ts", "fragmented.mp4"])
def test_a_zeroed_end_is_damage(name, make, tmp_path):
    assert "and its end" in str(read(spoil(make(name, CONTAINERS[name]), tmp_path / name, 0.7, 1))[2])


@pytest.mark.parametrize(("name", "options"), [("a.h264", f"{H264} -an"), ("piped.avi", "-c:v mjpeg -seekable 0")])
def test_a_hole_is_found_where_its_length_is_unknown(name, options, make, tmp_path):
    path = spoil(make(name, options), tmp_path / name, 0.25, 0.65)
    if name == "piped.avi":  # as a recorder that died leaves it
        content = path.read_bytes()
        path.write_bytes(b"RIFF\xff\xff\xff\xff" + content[8:].partition(b"idx1")[0])
    seen, holes, error = read(path)
    assert (len(holes), seen[-1][1], error.reason) == (1, pytest.approx(FRAMES - 1, abs=3), "damaged")


def test_a_picture_that_is_refreshed_bit_by_bit_comes_back(make, tmp_path):
    whole = make("refreshed.ts", f"{H264} -bf 0 -x264-params intra-refresh=1")
    seen, holes, _ = read(spoil(whole, tmp_path / "a.ts", 0.25, 0.65))
    assert (len(holes), seen[-1][0]) == (1, FRAMES - 1)


def test_a_long_smear_is_damage(make, tmp_path):
    whole = make("long.mp4", f"{H264} -g 100 -bf 0")
    content = bytearray(whole.read_bytes())
    with av.open(whole) as container:
        lost = list(container.demux(video=0))[20]
    content[lost.pos : lost.pos + lost.size] = bytes(lost.size)
    (tmp_path / "a.mp4").write_bytes(content)
    seen, holes, error = read(tmp_path / "a.mp4")
    assert (len(seen), holes, error.reason) == (FRAMES - 1, [], "damaged")


STILL = r"-vf select=lt(n\,20)+eq(n\,60)+gt(n\,120) -fps_mode vfr"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, options) for name, options in CONTAINERS.items() if name != "a.m2ts"),
        ("pcm.mkv", f"{H264} -c:a pcm_s16le"),
        ("live.webm", f"{VP8} -live 1"),
        ("padded.ts", f"{H264} -muxrate 2M"),
        ("disc.vob", "-c:v mpeg2video -f dvd"),
        ("a.wmv", "-c:v wmv2"),
    ],
)
def test_a_still_stretch_is_no_hole(name, options, make):
    seen, holes, error = read(make(f"still-{name}", f"{options} {STILL}", sound="anullsrc=r=44100:d=6"))
    assert (len(seen), holes, error) == (50, [], None)


@pytest.mark.parametrize("offset", [0, 9])
@pytest.mark.parametrize(("name", "options"), [("a.ts", f"{H264} -x264-params open-gop=1"), ("a.mpg", "-bf 2")])
def test_recordings_that_begin_between_keyframes_may_be_joined(name, options, offset, make, tmp_path):
    first, second = (make(f"{at}-{name}", f"{options} -output_ts_offset {at}").read_bytes() for at in (0, offset))
    unit = 188 if name == "a.ts" else 2048
    (tmp_path / name).write_bytes(b"".join(each[len(each) // 3 // unit * unit :] for each in (first, second)))
    seen, holes, error = read(tmp_path / name)
    assert (len(seen) > FRAMES, holes, error) == (True, [], None)


@pytest.mark.parametrize(
    "tags", [f"matrix_coefficients={n}" for n in (0, 8, 10, 11, 14, 15)] + ["transfer_characteristics=9"]
)
def test_ten_bits_are_read_whatever_their_colour_tag(tags, make, tmp_path):
    plain = make("ten.mp4", f"{H264} -pix_fmt yuv420p10le -frames:v 3 -an")
    ffmpeg("-i", plain, "-c", "copy", "-bsf:v", f"h264_metadata={tags}", tmp_path / "a.mp4")
    assert read(tmp_path / "a.mp4") == ([(0, 0), (1, 1), (2, 2)], [], None)
