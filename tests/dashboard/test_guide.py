from collections import Counter
from itertools import count, product

import numpy as np
import pytest

from livefaces.dashboard.canvas import Canvas
from livefaces.dashboard.guide import Guide, fault_of
from livefaces.dashboard.guide_view import draw_guide
from livefaces.faces.boxes import Box
from livefaces.identity.enrolment import POSES
from livefaces.identity.recording import Glimpse
from livefaces.media.picture import Frame, Picture
from tests.dashboard.scenes import emulated
from tests.terminal import lines_of

NEAR, FAR = Box(20, 60, 100, 100), Box(20, 60, 30, 30)


def frame(time=0.0, grey=120):
    return Frame(Picture.from_array(np.full((240, 320), grey, np.uint8)), time, 0)


class Sitter:
    """A stand-in for a recording, of somebody who holds the pose that `act(time)` gives."""

    def __init__(self, act):
        self.act, self.poses = act, Counter()

    def add(self, frame):
        if pose := self.act(frame.time):
            self.poses[pose] += 1
            return Glimpse(NEAR, pose, 120)


@pytest.mark.parametrize(
    ("act", "asked", "seconds", "enough"),
    [
        (lambda time: POSES[int(time)], POSES, 4.2, True),
        (lambda time: "straight", POSES, 8.5, True),
        (lambda time: "down", POSES[:4], 8.4, True),
        (lambda time: "straight" if time > 7 else None, POSES[:3], 10, True),
        (lambda time: None, POSES[:1], 10, False),
    ],
)
def test_it_asks_for_each_pose_and_ends_by_itself(act, asked, seconds, enough):
    guide, poses, times = Guide(Sitter(act)), [], count()
    while guide.pose:
        poses.append(guide.pose)
        guide.add(frame(next(times) / 10))
    assert (tuple(dict.fromkeys(poses)), guide.enough) == (asked, enough)
    assert guide.elapsed == pytest.approx(seconds, abs=0.25)


@pytest.mark.parametrize(
    ("glimpse", "grey", "advice"),
    [
        (Glimpse(NEAR, "left", 120), 10, ""),
        (Glimpse(NEAR, "left", 30), 200, "Too dark"),
        (Glimpse(NEAR, "left", 240), 120, "Too bright"),
        (Glimpse(FAR, "left", 120), 120, "Come closer"),
        (Glimpse(NEAR, None, None), 120, "Hold still"),
        (None, 10, "Too dark"),
        (None, 120, "No face"),
    ],
)
def test_advice(glimpse, grey, advice):
    fault = fault_of(glimpse, frame(grey=grey))
    assert fault.startswith(advice) if advice else not fault


def test_the_picture_and_its_box_are_mirrored_at_any_size():
    guide, image = Guide(Sitter(lambda time: "straight")), np.zeros((240, 320), np.uint8)
    image[:, :160] = 255
    for _ in range(3):
        guide.add(frame())
    for size in *product((1, 9, 61), (1, 9, 10)), (80, 24):
        canvas = Canvas(*size)
        draw_guide(canvas.whole, guide, Picture.from_array(image), "Ada")
    screen = emulated(canvas)
    text = "\n".join(lines := lines_of(screen))
    assert (screen.buffer[2][20].bg, screen.buffer[2][60].bg) == ("000000", "ffffff")
    assert next(line.index("╭") for line in lines if "╭" in line) > 40
    assert "to your left" in text and "✓ straight" in text and "○ left" in text
