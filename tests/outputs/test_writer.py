import numpy as np
import pytest

from livefaces import MediaError
from livefaces.media.ffmpeg import av
from livefaces.outputs.display_boxes import insert_display_boxes
from livefaces.outputs.writer import write_video
from tests.outputs.made_up import ffprobe, make_video


def test_a_stretch_is_copied_with_its_sound(tmp_path, program):
    write_video(tmp_path / "copy.mp4", str(make_video(program, tmp_path / "video.mp4")), start=1, end=2.5)
    streams = ffprobe(program, tmp_path / "copy.mp4", "stream=codec_name,duration")["streams"]
    durations = {stream["codec_name"]: float(stream["duration"]) for stream in streams}
    assert durations == pytest.approx({"h264": 1.5, "aac": 1.5}, abs=0.06)


def test_damage_leaves_no_copy_unless_it_is_expected(tmp_path, program):
    video, copy = make_video(program, tmp_path / "video.mp4", "-movflags", "faststart"), tmp_path / "copy.mp4"
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    with pytest.raises(MediaError, match="cut short"):
        write_video(copy, str(video))
    assert list(tmp_path.iterdir()) == [video]
    write_video(copy, str(video), damaged=True)
    assert 0.5 < float(ffprobe(program, copy, "stream=duration")["streams"][0]["duration"]) < 3


@pytest.mark.parametrize(
    ("suffix", "encoder", "sample_rate", "expected_codec"),
    [
        ("avi", "libmp3lame", 8000, "aac"),
        ("avi", "libmp3lame", 11025, "aac"),
        ("mkv", "libmp3lame", 12000, "aac"),
        ("avi", "libmp3lame", 22050, "mp3"),
        ("ts", "aac", 8000, "aac"),
        ("avi", "pcm_mulaw", 8000, "aac"),
    ],
)
def test_audio_that_mp4_cannot_hold_is_transcoded(tmp_path, program, suffix, encoder, sample_rate, expected_codec):
    video = make_video(program, tmp_path / f"video.{suffix}", "-t", "1", "-c:a", encoder, "-ar", str(sample_rate))
    write_video(copy := tmp_path / "copy.mp4", str(video))
    assert ffprobe(program, copy, "stream=codec_name")["streams"][1]["codec_name"] == expected_codec
    with av.open(str(copy)) as container:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
        output_rate = container.streams.audio[0].cctx.rate
    assert len(samples) / output_rate == pytest.approx(1, abs=0.25)
    assert np.abs(np.fft.rfft(samples, output_rate)).argmax() == pytest.approx(440, abs=5)


def add_spherical_v1_box(path):
    """Tag an MP4 whose `moov` box is last as a top-bottom panorama, in the older form that 360° cameras write."""
    properties = {"Spherical": "true", "Stitched": "true", "StitchingSoftware": "Elm Street"}
    properties |= {"ProjectionType": "equirectangular", "StereoMode": "top-bottom"}
    xml = "".join(f"<GSpherical:{name}>{value}</GSpherical:{name}>" for name, value in properties.items())
    box = (24 + len(xml)).to_bytes(4) + b"uuid" + bytes.fromhex("ffcc8263f8554a938814587a02521fdd") + xml.encode()
    content = bytearray(path.read_bytes())
    movie_offset = content.rindex(b"moov") - 4
    track_offset = content.index(b"trak", movie_offset) - 4
    track_end = track_offset + int.from_bytes(content[track_offset:][:4])
    for offset in movie_offset, track_offset:
        content[offset : offset + 4] = (int.from_bytes(content[offset:][:4]) + len(box)).to_bytes(4)
    path.write_bytes(content[:track_end] + box + content[track_end:])


def test_a_panorama_keeps_its_projection(tmp_path, program):
    video = make_video(program, tmp_path / "video.mp4", "-t", "1")
    add_spherical_v1_box(video)
    write_video(copy := tmp_path / "copy.mp4", str(video))
    side_data = ffprobe(program, copy, "stream_side_data", "-count_frames")["streams"][0]["side_data_list"]
    assert {entry.get("projection") or entry["type"] for entry in side_data} == {"equirectangular", "top and bottom"}
    assert b"Elm Street" not in copy.read_bytes()


def test_inserting_display_boxes_changes_no_packet(tmp_path, program, monkeypatch):
    def read_packets():
        with av.open(str(copy)) as container:
            return [(packet.pts, bytes(packet)) for packet in container.demux()]

    monkeypatch.setattr("livefaces.outputs.display_boxes.COPY_BLOCK_BYTES", 1000)
    write_video(copy := tmp_path / "copy.mp4", str(make_video(program, tmp_path / "video.mp4", "-t", "1")))
    expected_packets = read_packets()
    insert_display_boxes(copy, box := b"\0\0\0\x0cfreetest")
    assert box in copy.read_bytes()
    assert read_packets() == expected_packets
