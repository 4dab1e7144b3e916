"""What stored video leaves out to be quick, it makes up for afterwards."""

import av
import cv2
import numpy as np
import pytest

from livefaces.media.picture import Frame
from livefaces.tracking.interpolation import SkippedFrames
from tests.scenes import photo, scene

FIVE, SIX, STRANGER = photo("s5"), photo("s6"), photo("s11")


def filmed(path, draw, count):
    """25 frames a second, with B-frames in a fixed pattern that takes no notice of cuts."""
    with av.open(path, "w") as container:
        height, width = draw(0).shape
        options = {"crf": "18", "preset": "veryfast", "x264-params": "bframes=3:b-adapt=0:scenecut=0"}
        stream = container.add_stream("libx264", 25, options, width=width, height=height)
        for index in range(count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(draw(index), "gray")))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("speed", [4, 22])
def test_a_skipped_frame_gets_its_box(speed, knows_three, tmp_path):
    """At the higher speed, the face crosses more than half its width between the frames that are looked at."""
    path = filmed(tmp_path / "a.mp4", lambda n: scene((FIVE, 80 + speed * n, 180, 76), size_wh=(1000, 360)), 40)
    (found,) = knows_three.process(path)
    frame, time, x, _, w, _ = found.boxes.T
    assert (found.name, frame.tolist()) == ("s5", list(range(40)))
    assert np.allclose(time, frame / 25)
    assert np.abs(x + w / 2 - (80 + speed * frame)).max() < 12


@pytest.mark.parametrize("backdrop", [70, 160], ids=["with no cut", "at a cut"])
@pytest.mark.parametrize("change", [49, 50, 55, 64])
def test_no_name_passes_to_the_next_face_in_its_place(change, backdrop, knows_three, tmp_path):
    def draw(n):
        return scene((FIVE if n < change else STRANGER, 200 + n, 180, 110), backdrop=70 if n < change else backdrop)

    first, second = knows_three.process(filmed(tmp_path / "a.mp4", draw, 90))
    assert (first.name, second.name) == ("s5", None)
    assert change - 2 <= first.boxes[-1, 0] < change <= second.boxes[0, 0] <= change + 1


@pytest.mark.parametrize("between", [STRANGER, SIX], ids=["a stranger", "somebody enrolled"])
@pytest.mark.parametrize("first", [50, 57, 63])
def test_a_face_that_takes_anothers_place_between_two_looks_does_not_get_their_name(
    first, between, knows_three, tmp_path
):
    other = range(first, first + 8)
    path = filmed(tmp_path / "a.mp4", lambda n: scene((between if n in other else FIVE, 200 + n, 180, 110)), 100)
    named = {frame for each in knows_three.process(path) if each.name == "s5" for frame in each.boxes[:, 0]}
    assert len(named) > 85
    assert not named & set(other)


@pytest.mark.parametrize("other", [range(3, 5), range(50, 53), range(57, 61), range(63, 68)], ids=str)
def test_nor_does_one_with_much_the_same_pixels_however_briefly(other, knows_three, tmp_path):
    """The follower matches these two at 0.88, which is no jump."""
    five, stranger = photo("s5", 0), photo("s26", 0)
    path = filmed(tmp_path / "a.mp4", lambda n: scene((stranger if n in other else five, 200 + n, 180, 110)), 100)
    named = {frame for each in knows_three.process(path) if each.name == "s5" for frame in each.boxes[:, 0]}
    assert len(named) > 85
    assert not named & set(other)


@pytest.mark.parametrize("first", [130, 140, 150, 160])
@pytest.mark.parametrize("more", [26, 70], ids=["just before the end", "long before it"])
def test_no_name_outlasts_a_dissolve_into_another_face(first, more, knows_three, tmp_path):
    def draw(n):
        share = min(1, max(0, (n - first) / 12))
        one, other = (scene((face, 120 + n, 180, 110)) for face in (FIVE, STRANGER))
        return cv2.addWeighted(one, 1 - share, other, share, 0)

    (named,) = (each for each in knows_three.process(filmed(tmp_path / "a.mp4", draw, first + more)) if each.name)
    assert first - 36 <= named.boxes[-1, 0] < first + 12


def test_a_gap_is_filled_only_if_all_of_it_was_skipped():
    skipped = SkippedFrames()
    for index, times in (0, ()), (3, (0.1, 0.2)), (5, (0.4,)), (7, (0.6,)), (9, (0.8,)):
        skipped.note(Frame(None, index / 10, index, skipped=times))
    path = np.array([(index, index / 10, 10 * index, 0, 50, 50) for index in (0, 3, 7, 9)], float)
    filled = skipped.filled(path)
    assert filled[:, 0].tolist() == [0, 1, 2, 3, 7, 8, 9]
    assert np.allclose(filled[:, 2], 10 * filled[:, 0])
