"""Large photos, in which YuNet finds the faces."""

import cv2
import numpy as np
import pytest

from livefaces.errors import MediaError
from livefaces.faces import search, yunet
from livefaces.faces.align import cut_crop
from livefaces.faces.boxes import Box
from livefaces.faces.detector import Detection
from livefaces.faces.samples import Observation, Observer
from livefaces.faces.stills import faces_in, faces_of
from livefaces.media.photos import read_photo
from livefaces.media.picture import Picture
from tests.scenes import ORL, photo, scene

FACE, LARGE = photo("s5"), (2016, 1512)
PLACES = [(300 + 280 * column, 500 + 400 * row) for row in range(2) for column in range(6)]


@pytest.fixture(scope="module")
def observer():
    return Observer()


def group(width, spoil=lambda face: face):
    return scene(*((spoil(photo(who)), *at, width) for who, at in zip(ORL, PLACES, strict=True)), size_wh=LARGE)


def masked(face):
    return cv2.ellipse(face.copy(), (46, 88), (34, 22), 0, 0, 360, 215, -1)


def tilted(face):
    return cv2.warpAffine(face, cv2.getRotationMatrix2D((46, 64), 35, 1), (92, 112), borderValue=70)


@pytest.mark.parametrize("width", [28, 50, 90, 160, 300])
def test_yunets_best_box_is_the_face_at_any_size(width):
    pictures = (Picture.from_array(scene((photo(who), 310, 230, width), size_wh=(630, 470))) for who in ORL)
    best = [face for picture in pictures for face in yunet.detect(picture)[:1]]
    assert [face.box.iou(Box.around(310, 230, width, width)) > 0.5 for face in best] == [True] * len(ORL)


@pytest.mark.parametrize(
    ("size_wh", "expected"),
    [((2016, 1512), (640, 480)), ((1512, 2016), (640, 853)), ((4000, 750), (1280, 240)), ((500, 900), (500, 900))],
)
def test_yunet_sees_at_least_what_the_usual_loop_does(size_wh, expected):
    small = yunet.reduced(Picture.from_array(np.zeros(size_wh[::-1], np.uint8)))
    assert (small.width, small.height) == expected


def coloured(image):
    sky = np.linspace(-25, 25, len(image))[:, None, None] * [1, 0, -1]
    return (image[..., None] * [0.7, 0.85, 1.1] + sky).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("widths", "colour", "looks"),
    [
        pytest.param([90, 90, 40], True, [640], id="a family with a passer-by"),
        pytest.param([90, 90, 40], False, [640, 1920], id="the same in grey"),
        pytest.param([], True, [640, 1280], id="nobody"),
        pytest.param([40], True, [640, 1280], id="somebody far away"),
        pytest.param([90] * 7 + [40] * 5, True, [640, 1280], id="a crowd"),
        pytest.param([120, 120], False, [640, 1280], id="a portrait in grey"),
    ],
)
def test_yunet_looks_closer_only_where_it_may_have_missed_faces(widths, colour, looks, observer, monkeypatch):
    def detect(picture):
        seen.append(picture.width)
        boxes = (Box.around(*at, width, width) for at, width in zip(PLACES, widths, strict=False))
        return [Detection(box.scaled(1 / picture.scale), 0.0, 0.6) for box in boxes]

    seen, image = [], scene(size_wh=LARGE)
    monkeypatch.setattr(yunet, "detect", detect)
    faces = search.Search(Picture.from_array(coloured(image) if colour else image), observer)()
    assert (seen, len(faces)) == (looks, len(widths))


def test_a_look_from_afar_keeps_the_faces_that_it_does_not_see(observer):
    look = search.Search(Picture.from_array(scene((FACE, 700, 750, 900), size_wh=LARGE)), observer)
    part, other = Observation(Box(600, 700, 200, 200), 0.0, 0.6), Observation(Box(1800, 100, 60, 60), 0.0, 0.6)
    kept, close_up = look.from_afar(2.1, [part, other])
    assert kept is other and close_up.good_sample


@pytest.mark.parametrize(
    "image",
    [
        pytest.param(group(33), id="a sixtieth of the photo wide"),
        pytest.param(group(70, masked), id="masked"),
        pytest.param(group(70, tilted), id="tilted"),
        pytest.param(group(70) // 6, id="dark"),
    ],
)
def test_everybody_is_found_once(image, observer):
    centres = np.array([face.box.centre for face in faces_in(Picture.from_array(image), observer)])
    assert len(centres) == len(PLACES)
    assert all(np.hypot(*(centres - place).T).min() < 25 for place in PLACES)


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_small_faces_are_found_on_their_side_once_one_shows_which_way_is_up(turn, observer):
    image = scene((FACE, 500, 700, 150), (photo("s6"), 1400, 600, 40), size_wh=LARGE)
    faces = faces_in(Picture.from_array(image).rotated(turn), observer)
    expected = [Box.around(*at, width, width).rotated(turn, LARGE) for *at, width in ((500, 700, 150), (1400, 600, 40))]
    assert [face.box.iou(box) > 0.6 for face, box in zip(faces, expected, strict=True)] == [True, True]


@pytest.mark.parametrize("size_wh", [(3000, 90), (3000, 1), (1, 3000)])
def test_a_strip_is_searched_too(size_wh, observer):
    faces = [(FACE, 2000, 45, 50)] * (min(size_wh) > 1)
    assert len(faces_in(Picture.from_array(scene(*faces, size_wh=size_wh)), observer)) == len(faces)


@pytest.mark.parametrize(("large", "sharp"), [(0, True), (1, True), (2, False)])
def test_small_faces_are_cut_from_all_the_photos_pixels_unless_they_are_the_fewer(large, sharp, observer, tmp_path):
    others = [(photo("s6"), 500 + 800 * place, 900, 300) for place in range(large)]
    image = scene((FACE, 3000, 2000, 80), *others, size_wh=(4032, 3024))
    cv2.imwrite(tmp_path / "a.jpg", cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
    (*_, face), _ = faces_of(tmp_path / "a.jpg", observer)
    assert face.box.iou(Box.around(3000, 2000, 80, 80)) > 0.6
    finest = cut_crop(read_photo(tmp_path / "a.jpg"), np.reshape(face.sample.view, (2, 3)))
    assert np.array_equal(face.sample.crop, finest) == sharp


def test_too_many_faces_are_refused_before_any_is_looked_at(observer, monkeypatch):
    monkeypatch.setattr(search, "MAX_FACES", len(PLACES) - 1)
    monkeypatch.setattr(observer, "sample", None)
    with pytest.raises(MediaError, match="more than 11 faces"):
        faces_in(Picture.from_array(group(70)), observer)
