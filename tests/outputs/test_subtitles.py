import subprocess

import pytest

from livefaces.outputs.subtitles import cues, write_subtitles
from tests.outputs.made_up import AWKWARD, ffprobe, make_video, result


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([], []),
        ([("unclear", 0, 1)], []),
        ([("Ada", 1, 1)], [(1000, 1100, "Ada")]),
        ([("Ada", 0, 2.9, True)], [(0, 3000, "Ada (motionless)")]),
        (
            [("Ada", 0, 1.9), ("stranger 1", 1, 2.9), ("Ada", 3.5, 3.9)],
            [(0, 1000, "Ada"), (1000, 2000, "Ada, stranger 1"), (2000, 3000, "stranger 1"), (3500, 4000, "Ada")],
        ),
    ],
)
def test_cues(spans, expected):
    assert list(cues(result("video", *spans))) == expected


@pytest.mark.parametrize(("suffix", "shown"), [(".srt", '＜b＞Zoë & "李"＜/b＞'), (".vtt", AWKWARD)])
def test_ffmpeg_reads_the_players_times_and_plain_text(tmp_path, program, suffix, shown):
    video, path = make_video(program, tmp_path / "late.mp4", picture_delay=0.5), tmp_path / f"names{suffix}"
    write_subtitles(path, result(video, (AWKWARD, 1, 1.9), ("Ada", 3700, 3701.4)))
    packets = ffprobe(program, path, "packet=pts_time,duration_time")["packets"]
    assert [(float(each["pts_time"]), float(each["duration_time"])) for each in packets] == [(1.5, 1), (3700.5, 1.5)]
    styled = subprocess.check_output([program("ffmpeg"), "-v", "error", "-i", path, "-f", "ass", "-"]).decode()
    assert f",,{shown}" in styled
