"""Photos through the Python API: everybody in one, two compared, and one person taken out of a group."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from livefaces import EnrolmentError, MediaError, Recognizer, UsageError
from livefaces.faces.boxes import Box
from tests.scenes import ORL, photo, scene

PLACES = (110, 180), (330, 170), (550, 190)
GROUP = scene(*((photo(who), *at, 90) for who, at in zip(("s5", "s11", "s6"), PLACES, strict=True)), size_wh=(660, 360))
LABELS = ["Ada", "stranger 1", "Bea"]
PAIR = scene((photo("s5"), 120, 180, 90), (photo("s6"), 360, 180, 90))
BLANK = np.full((200, 200), 90, np.uint8)


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    with Recognizer(tmp_path_factory.mktemp("photos") / "gallery.db") as recognizer:
        recognizer.enrol("Ada", *ORL["s5"][:5])
        recognizer.enrol("Bea", *ORL["s6"][:5])
        yield recognizer


@pytest.fixture
def group(tmp_path):
    cv2.imwrite(str(tmp_path / "group.jpg"), GROUP)
    return tmp_path / "group.jpg"


@pytest.mark.parametrize("form", ["path", "text", "bytes", "array"])
def test_everybody_is_named_from_left_to_right(recognizer, group, form):
    faces = recognizer.faces({"path": group, "text": str(group), "bytes": group.read_bytes(), "array": GROUP}[form])
    assert [(face.track, face.label) for face in faces] == list(enumerate(LABELS, 1))
    assert np.allclose([face.box.centre for face in faces], PLACES, atol=15)


def test_boxes_go_straight_into_opencv(recognizer):
    canvas = np.zeros_like(GROUP)
    for face in recognizer.faces(GROUP):
        cv2.rectangle(canvas, face.box, 255, -1)
    assert all(canvas[y, x] for x, y in PLACES)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_photo_on_its_side_is_turned_and_its_boxes_are_in_its_own_pixels(recognizer, turns):
    found = {face.name: face.box for face in recognizer.faces(np.rot90(GROUP, -turns))}
    assert len(found) == 3
    for face in recognizer.faces(GROUP):
        assert found[face.name].iou(face.box.rotated(90 * turns, GROUP.shape[::-1])) > 0.7


@pytest.mark.parametrize("size_wh", [(4032, 3024), (6000, 4000)])
def test_a_large_photos_boxes_are_in_its_own_pixels(recognizer, tmp_path, size_wh):
    beside = photo("s11"), 3200, 2000, size_wh[0] / 38
    large = scene((photo("s5"), 900, 1000, 600), (photo("s6"), 3000, 2000, 90), beside, size_wh=size_wh)
    cv2.imwrite(str(tmp_path / "large.jpg"), large)
    faces = recognizer.faces(tmp_path / "large.jpg")
    assert [face.name for face in faces] == ["Ada", "Bea", None]
    assert faces[0].box.iou(Box.around(900, 1000, 600, 600)) > 0.6
    assert faces[1].box.iou(Box.around(3000, 2000, 90, 90)) > 0.6


@pytest.mark.parametrize("width", [45, 110, 220])
def test_a_face_is_found_once_wherever_tiles_meet(recognizer, width):
    places = np.random.default_rng(width).uniform((300, 300), (520, 420), (6, 2))
    counts = [len(recognizer.faces(scene((photo("s5"), *at, width), size_wh=(1200, 760)))) for at in places]
    assert counts == [1] * len(places)


def test_one_person_twice_in_a_photo_is_named_once(recognizer):
    twice = scene((photo("s5", 7), 120, 180, 120), (photo("s5", 8), 360, 180, 60))
    assert [(face.name, face.reason) for face in recognizer.faces(twice)] == [("Ada", None), (None, "duplicate")]


@pytest.mark.parametrize(
    ("other", "same", "reason"),
    [(ORL["s5"][8], True, None), (ORL["s12"][0], False, None), (BLANK, None, "no_face"), (PAIR, None, "several")],
    ids=["same", "other", "blank", "group"],
)
def test_comparing_needs_no_gallery_and_no_order(tmp_path, other, same, reason):
    with Recognizer(tmp_path / "none.db") as recognizer:
        likeness = recognizer.compare(ORL["s5"][0].read_bytes(), other)
        assert likeness == recognizer.compare(other, ORL["s5"][0])
    assert (likeness.same, bool(likeness), likeness.reason) == (same, bool(same), reason)
    assert likeness.probability is None if reason else (likeness.probability >= 0.95) == same
    assert not list(tmp_path.iterdir())


def test_threads_share_a_recognizer_while_it_enrols(tmp_path):
    with Recognizer(tmp_path / "gallery.db") as recognizer, ThreadPoolExecutor(8) as pool:
        recognizer.enrol("Ada", *ORL["s5"][:5])
        jobs = {
            "faces": (lambda: recognizer.faces(GROUP)[0].name, "Ada"),
            "identify": (lambda: recognizer.identify(ORL["s5"][8]).name, "Ada"),
            "compare": (lambda: recognizer.compare(*ORL["s6"][:2]).same, True),
        }
        running = []
        for person in ("s10", "s12", "s16", "s18", "s22"):
            running.append((pool.submit(lambda who: recognizer.enrol(who, ORL[who][0]).name, person), person))
            running += [(pool.submit(job), right) for job, right in jobs.values()]
        assert [future.result() for future, _ in running] == [right for _, right in running]


@pytest.mark.parametrize("single", [GROUP, np.dstack([GROUP] * 3), "group.jpg", b"\xff\xd8"], ids=type)
def test_one_image_in_place_of_a_list_is_an_error(recognizer, single):
    with pytest.raises(UsageError, match=r"\[image\]"):
        recognizer.identify_images(single)


@pytest.mark.parametrize(("picture", "error"), [(b"no picture", MediaError), (b"", MediaError), ([GROUP], UsageError)])
def test_what_is_no_picture_is_refused(recognizer, picture, error):
    with pytest.raises(error):
        recognizer.faces(picture)


def test_one_person_is_enrolled_out_of_a_group(tmp_path):
    pair = tmp_path / "pair.png"
    cv2.imwrite(str(pair), PAIR)
    with Recognizer() as recognizer:
        recognizer.enrol("Ada", ORL["s5"][0])
        with pytest.raises(EnrolmentError, match=r'1 at x=1\d\d, y=1\d\d \("Ada"\); 2 at x=3\d\d') as refusal:
            recognizer.enrol("Bea", pair)
        assert refusal.value.reason == "group"
        with pytest.raises(UsageError, match="no face 3"):
            recognizer.enrol("Bea", pair, face=3)
        recognizer.enrol("Bea", pair, face=2)
        assert recognizer.identify(ORL["s6"][1]).name == "Bea"
