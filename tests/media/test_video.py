import socket
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from livefaces.errors import MediaError
from livefaces.media.ahead import ReadAhead
from livefaces.media.clock import Clock
from livefaces.media.decoding import Decoding
from livefaces.media.video import Video
from tests.forms import H264, VIDEO_FORMS, encoded, ffmpeg
from tests.servers import wait_until

SCENES_KEPT = {"variable rate": [*range(10), *range(12, 50, 3)], "interlaced": range(0, 50, 2)}
SIZES = {"odd size": (127, 95)}


def read(path, *span, threads=None):
    """The frames, and the error that followed them."""
    frames = []
    try:
        with Video(path, threads=threads) as video:
            frames.extend(video.frames(*span))
    except MediaError as error:
        return frames, str(error)
    return frames, None


def stamps(frames):
    return [(frame.index, frame.time) for frame in frames]


@pytest.mark.parametrize("form", VIDEO_FORMS)
def test_every_form_gives_the_clean_pictures_at_their_times(form, clean_clip, scenes, tmp_path, capfd):
    path = VIDEO_FORMS[form](clean_clip, tmp_path)
    capfd.readouterr()
    frames, error = read(path)
    kept = SCENES_KEPT.get(form, range(50))
    assert error is None
    assert stamps(frames) == [(index, scene / 25) for index, scene in enumerate(kept)]
    width, height = SIZES.get(form, (128, 96))
    for frame, scene in zip(frames, kept, strict=True):
        expected = scenes[scene][:height, :width]
        if "grey" in form:
            expected = cv2.cvtColor(expected, cv2.COLOR_RGB2GRAY)[..., None]
        assert (frame.picture.width, frame.picture.height) == (width, height)
        assert np.abs(frame.picture.rgb() - expected.astype(int)).mean() < (7 if form == "GIF" else 5)

    for start, end in [(0.02, 0.1), (0.44, 1.0), (0.96, 9), (1.5, 1.9), (5, 9)]:
        wanted = [frame for frame in frames if start <= frame.time < end]
        found, error = read(path, start, end)
        assert (stamps(found), error) == (stamps(wanted), None)
        assert all(np.array_equal(a.picture.luma, b.picture.luma) for a, b in zip(found, wanted, strict=True))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("form", "duration"),
    [("MP4", 2), ("late first timestamp", 2), ("cover art and longer sound", 2), ("WebM with no duration", None)],
)
def test_duration_and_rate(form, duration, clean_clip, tmp_path):
    with Video(VIDEO_FORMS[form](clean_clip, tmp_path)) as video:
        assert (video.duration, video.rate) == (duration, 25)


def test_a_late_start_decodes_only_from_the_keyframe_before_it(clean_clip, monkeypatch):
    decode, decoded = Decoding._decode, []
    monkeypatch.setattr(Decoding, "_decode", lambda *given: (decoded.append(1) or frame for frame in decode(*given)))
    assert read(clean_clip, 1.8)[0][0].index == 45
    assert len(decoded) <= 11


def test_ordinary_frames_are_not_copied(clean_clip):
    luma = read(clean_clip)[0][0].picture.luma
    assert not luma.flags.owndata and not luma.flags.writeable


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", "-c copy -movflags faststart"),
        ("a.mp4", "-c copy -movflags frag_keyframe+empty_moov"),
        ("a.mkv", "-c copy"),
        ("a.avi", "-c:v mjpeg"),
    ],
)
def test_a_file_cut_short_gives_its_frames_and_then_an_error(name, options, threads, clean_clip, tmp_path):
    path = encoded(name, options)(clean_clip, tmp_path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 7 // 10])
    frames, error = read(path, threads=threads)
    assert 25 < len(frames) < 40
    assert f"{name}: the file is cut short at 1." in error


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("lost", "complaint"),
    [(range(25, 26), False), (range(49, 50), False), (range(20, 40), True), (range(30, 50), True)],
)
def test_only_long_damage_is_an_error(lost, complaint, threads, clean_clip, tmp_path, which_scene):
    content = bytearray(clean_clip.read_bytes())
    with av.open(clean_clip) as container:
        for packet in islice(container.demux(), lost.start, lost.stop):
            content[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    (tmp_path / "a.mp4").write_bytes(content)
    frames, error = read(tmp_path / "a.mp4", threads=threads)
    assert [round(frame.time * 25) for frame in frames] == [scene for scene in range(50) if scene not in lost]
    assert [which_scene(frame.picture) for frame in frames[: lost.start]] == list(range(lost.start))
    assert "damaged" in error if complaint else error is None
    if lost == range(20, 40):  # also when reading stops before the file's end
        with Video(tmp_path / "a.mp4") as video, pytest.raises(MediaError, match="damaged"):
            list(video.frames(end=1.8))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_clip_trimmed_between_keyframes_is_whole(name, clean_clip, tmp_path, which_scene):
    ffmpeg("-ss", 0.52, "-i", clean_clip, "-t", 1, "-c", "copy", tmp_path / name)
    frames, error = read(tmp_path / name)
    first = 13 if name == "a.mp4" else 10  # only MP4 can hide the frames back to the keyframe
    assert error is None
    assert [(which_scene(frame.picture), frame.time) for frame in frames] == [
        (scene, (scene - first) / 25) for scene in range(first, 38)
    ]
    assert stamps(read(tmp_path / name, 0.8)[0]) == stamps(frames[20:])


def test_a_recording_may_begin_between_keyframes_and_change_size(clean_clip, tmp_path):
    small = encoded("a.ts", H264)(clean_clip, tmp_path).read_bytes()
    large = encoded("b.ts", f"-s 256x192 {H264} -output_ts_offset 500")(clean_clip, tmp_path).read_bytes()
    (tmp_path / "c.ts").write_bytes(small[188 * 15 :] + large)
    frames, error = read(tmp_path / "c.ts")
    assert (stamps(frames), error) == ([(index, index / 25) for index in range(88)], None)
    assert [frame.picture.width for frame in frames] == [128] * 38 + [256] * 50
    assert stamps(read(tmp_path / "c.ts", 1.2)[0]) == stamps(frames[30:])


def sound(name, *more):
    return lambda clean, folder: ffmpeg("-f", "lavfi", "-i", "sine=d=0.2", *more, folder / name) or folder / name


def written(name, content):
    return lambda clean, folder: (folder / name).write_bytes(content(clean)) * 0 or folder / name


def song_with_cover(clean, folder):
    cover = encoded("cover.png", "-frames 1")(clean, folder)
    return sound("a.mp3", "-i", cover, "-map", 0, "-map", 1, "-c:v", "copy")(clean, folder)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (written("a.mp4", lambda clean: b""), "is empty"),
        (written("a.txt", lambda clean: b"Dear diary\n" * 500), "not a video"),
        (written("a.mp4", lambda clean: clean.read_bytes()[:5000]), "index is missing"),
        (written("a.y4m", lambda clean: b"YUV4MPEG2 W9000 H9000 F25:1\nFRAME\n"), "over the limit of 70 megapixels"),
        (sound("a.wav"), "sound but no video"),
        (sound("a.m4a"), "sound but no video"),
        (song_with_cover, "sound but no video"),
        (encoded("a.jpg", "-frames 1"), "is a photo"),
    ],
)
def test_refusals_name_the_file_and_the_cause(make, cause, clean_clip, tmp_path, capfd, held):
    path, before = make(clean_clip, tmp_path), held()
    with pytest.raises(MediaError, match=f"{path.name}: .*{cause}") as refusal:
        Video(path)
    assert "\n" not in str(refusal.value)
    assert (capfd.readouterr(), held()) == (("", ""), before)


PLAYLIST = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", PLAYLIST.format("http://127.0.0.1:{port}/clip.ts")),
        ("a.m3u8", PLAYLIST.format("clip.ts")),
        ("a.mp4", "ffconcat version 1.0\nfile clip.ts\n"),
    ],
)
def test_a_file_opens_nothing_else(name, text, clean_clip, tmp_path):
    VIDEO_FORMS["MPEG-TS"](clean_clip, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        (tmp_path / name).write_text(text.format(port=listener.getsockname()[1]))
        assert "not a video" in read(tmp_path / name)[1]
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_leaving_midway_frees_everything(clean_clip, monkeypatch, held):
    monkeypatch.setattr("livefaces.media.video.READ_AHEAD_PIXELS", 1)
    before = held()
    with Video(clean_clip) as video:
        earlier = video.frames()
        assert next(earlier).index == 0
        later = video.frames(1)
        assert next(later).index == 25
    assert held() == before
    assert list(earlier) == list(later) == []


def test_reading_ahead_stops_at_its_budget():
    source = iter(range(100))
    ahead = ReadAhead(source, weigh=lambda item: 10, budget=50)
    wait_until(lambda: source.__length_hint__() <= 95)
    ahead.close()
    assert source.__length_hint__() >= 94


@pytest.mark.parametrize(
    ("given", "times"),
    [
        ([7, 7.1, 9], [0, 0.1, 2]),
        ([None, None, 5, None, 5.5], [0, 0.1, 0.2, 0.3, 0.7]),
        ([0, 0.2, 0.1, 0.3], [0, 0.2, 0.2, 0.3]),
        ([5, 6, 0, 1], [0, 1, 1.1, 2.1]),
        ([0, 1, 900, 2, 3], [0, 1, 1.1, 1.2, 2.2]),
    ],
)
def test_the_clock_never_falls(given, times):
    assert list(map(Clock(step=0.1, longest_pause=10).tick, given)) == times
