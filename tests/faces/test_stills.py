import cv2
import numpy as np
import pytest

from livefaces.errors import MediaError
from livefaces.faces import search
from livefaces.faces.samples import Observer
from livefaces.faces.stills import faces_in, subject_of
from livefaces.media.picture import Picture
from tests.scenes import photo, scene

FACE = photo("s5")
USUAL = scene((FACE, 240, 180, 120))


@pytest.fixture(scope="module")
def observer():
    return Observer()


def sample_of(image, observer):
    return subject_of(Picture.from_array(image), observer)


@pytest.mark.parametrize(
    "image",
    [
        pytest.param(scene((FACE, 1700, 900, 30), size_wh=(1920, 1080)), id="30 px in 1080p"),
        pytest.param(scene((FACE, 640, 360, 600), size_wh=(1280, 720)), id="filling the frame"),
        pytest.param(FACE[22:110, 8:84], id="cropped tight"),
        pytest.param(scene((FACE, 45, 180, 120)), id="at the edge"),
        pytest.param(USUAL // 6, id="dark"),
        pytest.param(scene((FACE // 4, 240, 180, 120), backdrop=250), id="back-lit"),
        pytest.param(cv2.warpAffine(USUAL, cv2.getRotationMatrix2D((240, 180), 35, 1), (480, 360)), id="tilted"),
    ],
)
def test_a_hard_face_is_found_and_is_still_the_same_person(image, observer):
    sample = sample_of(image, observer)
    assert sample.good
    assert sample.vector @ sample_of(USUAL, observer).vector > 0.55


def covered(image):
    return cv2.ellipse(image.copy(), (250, 215), (50, 40), 0, 0, 360, 160, -1)


@pytest.mark.parametrize("spoil", [lambda image: cv2.GaussianBlur(image, (0, 0), 5), covered], ids=["blur", "cover"])
def test_clarity_falls_when_a_face_is_spoilt(spoil, observer):
    spoilt = sample_of(spoil(USUAL), observer)
    assert spoilt is None or spoilt.clarity < sample_of(USUAL, observer).clarity - 0.05


def test_half_a_face_is_no_evidence(observer):
    sample = sample_of(scene((FACE, 5, 180, 120)), observer)
    assert sample is None or not sample.good


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (360, 480)])
def test_noise_holds_no_face(shape, observer):
    assert sample_of(np.random.default_rng(0).integers(0, 256, shape, np.uint8), observer) is None


def test_the_large_central_face_comes_first(observer):
    picture = Picture.from_array(scene((photo("s6"), 60, 100, 70), (FACE, 250, 180, 110)))
    assert [round(face.box.centre[0], -2) for face in faces_in(picture, observer)] in ([200, 100], [300, 100])


def test_too_many_faces_are_refused_before_any_is_meshed(observer, monkeypatch):
    monkeypatch.setattr(search, "MAX_FACES", 1)
    monkeypatch.setattr(observer, "examine", None)
    with pytest.raises(MediaError, match="more than 1 faces"):
        faces_in(Picture.from_array(scene((FACE, 120, 180, 90), (FACE, 360, 180, 90))), observer)
