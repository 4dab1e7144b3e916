import pytest

from livefaces.faces.boxes import Box
from livefaces.faces.detector import Detector
from livefaces.media.picture import Picture
from tests.scenes import photo, scene


@pytest.fixture(scope="module")
def detector():
    return Detector()


@pytest.mark.parametrize("size_wh", [(600, 600), (600, 330), (330, 600), (420, 200), (130, 150)])
@pytest.mark.parametrize("share", [1, 0.5])
def test_a_smaller_input_finds_the_face_where_the_whole_square_does(size_wh, share, detector):
    x, y = size_wh[0] / 2 + 9, size_wh[1] / 2 - 6
    whole = Picture.from_array(scene((photo("s5"), 309, 294, 90), size_wh=(600, 600)))
    expected = detector.detect(whole, Box(0, 0, 600, 600))[0].box.moved(x - 309, y - 294)
    picture = Picture.from_array(scene((photo("s5"), x, y, 90), size_wh=size_wh))
    found = detector.detect(picture, Box.around(x - 9, y + 6, 600, 600), share=share)[0]
    assert found.score > 0.7
    assert found.box.iou(expected) > 0.8


def test_a_square_outside_the_picture_holds_no_face(detector):
    assert detector.detect(Picture.from_array(scene((photo("s5"), 240, 180, 90))), Box(900, 900, 400, 400)) == []
