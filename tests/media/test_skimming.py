"""Skimming leaves out pictures, but never a frame's number or time."""

import numpy as np
import pytest

from livefaces import Video
from livefaces.media.decoding import Decoding
from tests.forms import VIDEO_FORMS, encoded

FORMS = VIDEO_FORMS | {
    "three B-frames": encoded("clip.mp4", "-c:v libx264 -x264-params bframes=3:b-adapt=0"),
    "eight B-frames that nothing needs": encoded(
        "clip.mp4", "-c:v libx264 -x264-params bframes=8:b-adapt=0:b-pyramid=0"
    ),
}


def moments(frames):
    """The index and time of each frame, and of those that it says were skipped."""
    return [
        each for frame in frames for each in enumerate((*frame.skipped, frame.time), frame.index - len(frame.skipped))
    ]


@pytest.mark.parametrize("form", FORMS)
def test_the_frames_that_stay_are_the_same_and_account_for_the_rest(form, clean_clip, tmp_path):
    with Video(FORMS[form](clean_clip, tmp_path)) as video:
        for span in (), (0.3, 1.7):
            every, kept = list(video.frames(*span)), list(video.frames(*span, skim=True))
            assert moments(kept) == moments(every)
            assert not kept[0].skipped
            assert max(len(frame.skipped) for frame in kept) <= 1
            pictures = {frame.index: frame.picture.luma for frame in every}
            assert all(np.array_equal(frame.picture.luma, pictures[frame.index]) for frame in kept)


@pytest.mark.parametrize(("rate", "most_skipped"), [(10, 0), (20, 0), (24, 1), (30, 1), (60, 2), (240, 2)])
def test_how_many_are_skipped_in_a_row(rate, most_skipped, clean_clip, tmp_path):
    with Video(encoded("clip.mp4", f"-vf setpts=N/{rate}/TB -r {rate} -c:v libx264")(clean_clip, tmp_path)) as video:
        assert max(len(frame.skipped) for frame in video.frames(skim=True)) == most_skipped


def test_frames_that_no_other_needs_are_not_decoded(clean_clip, tmp_path, monkeypatch):
    decode, decoded = Decoding._decode, []
    monkeypatch.setattr(Decoding, "_decode", lambda *given: (decoded.append(1) or frame for frame in decode(*given)))
    with Video(FORMS["three B-frames"](clean_clip, tmp_path)) as video:
        assert len(moments(video.frames(skim=True))) == 50
    assert len(decoded) <= 32
