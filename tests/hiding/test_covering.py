"""No face shows in the copy."""

import cv2
import numpy as np
import pytest

from livefaces import Box, hide
from livefaces.faces.detector import Detection, Detector
from livefaces.faces.samples import Observer
from livefaces.hiding import covers
from livefaces.hiding.orientations import RotationSelector
from livefaces.hiding.search import search_video
from livefaces.hiding.stretches import Stretches
from tests.hiding.films import black_share, film, pictures
from tests.scenes import ENROLLED, frames, photo, scene

FIVE, SIX = photo("s5"), photo("s6")
SMALL = 320, 240


def test_a_face_is_covered_from_edge_to_edge_and_so_is_one_in_a_single_frame(tmp_path):
    def faces(time):
        return [(FIVE, -5 + 345 * time, 80, 70)] + [(SIX, 60, 190, 48)] * (round(time, 2) == 0.52)

    video = film(tmp_path / "a.mp4", lambda time: scene(*faces(time), size_wh=SMALL), 1)
    hide(video, tmp_path / "b.mp4", style="solid")
    copied = pictures(tmp_path / "b.mp4")
    shares = [black_share(image, *face[1:]) for time, image in copied for face in faces(time)]
    assert len(shares) == 26 and min(shares) > 0.99
    assert max(np.mean(image < 10) for _, image in copied) < 0.45


@pytest.mark.parametrize(("width", "turns"), [(20, 0), (420, 0), (60, 1), (60, 2), (60, 3)])
def test_a_photos_face_is_covered_at_any_size_and_on_any_side(tmp_path, width, turns):
    cv2.imwrite(tmp_path / "a.png", np.rot90(scene((FIVE, 240, 180, width)), turns))
    hide(tmp_path / "a.png", tmp_path / "b.png", style="solid")
    assert black_share(np.rot90(cv2.imread(tmp_path / "b.png"), -turns), 240, 180, width) > 0.99


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
@pytest.mark.parametrize("has_upright_face", [False, True], ids=["alone", "beside an upright face"])
def test_a_rotated_face_is_covered_even_in_a_single_frame(tmp_path, quarter_turns, has_upright_face):
    def draw(time):
        rotated_half = scene(*[(SIX, 80, 80, 60)] * (round(time, 2) == 0.68), size_wh=(160, 160))
        upright_half = scene(*[(FIVE, 80, 80, 60)] * has_upright_face, size_wh=(160, 160))
        return np.hstack([np.rot90(rotated_half, quarter_turns), upright_half])

    hide(film(tmp_path / "a.mp4", draw, 0.8), tmp_path / "b.mp4", style="solid")
    assert black_share(pictures(tmp_path / "b.mp4")[17][1], 80, 80, 60) > 0.99


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_rotated_video_gets_the_detections_of_the_upright_one(quarter_turns):
    def draw(time):
        return scene((FIVE, 60 + 100 * time, 70, 70), (SIX, 250, 180 - 50 * time, 26), size_wh=SMALL)

    upright_frames = frames(draw, 0.8, rate=10)
    rotated_frames = frames(lambda time: np.rot90(draw(time), -quarter_turns), 0.8, rate=10)
    results = (search_video(video_frames, 10, Observer()) for video_frames in (upright_frames, rotated_frames))
    for (_, upright_faces), (_, rotated_faces) in zip(*results, strict=True):
        assert len(upright_faces) >= 2
        for face in upright_faces:
            box = face.box.rotated(90 * quarter_turns, SMALL)
            assert any(other.box.iou(box) > 0.3 and other.score > face.score - 0.03 for other in rotated_faces)


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ("....", {90: 0.6, 180: 0.6, 270: 0.6}),  # no face has ruled anything out
        ("u.....", {90: 0.6, 180: 0.6, 270: 0.6}),
        ("uuuu", {}),
        ("uuuu......", {}),
        ("rrrr......", {90: 0}),
        ("uuuur", {90: 0}),
        ("rrrruuuuu", {}),
    ],
)
def test_a_rotation_is_searched_until_other_faces_rule_it_out(evidence, expected):
    selector = RotationSelector(frame_seconds=0.25)
    for index, letter in enumerate(evidence):
        selector.record_frame(0.25 * index, {".": [], "u": [0], "r": [90]}[letter])
    assert selector.select_rotations(0.25 * index) == expected


@pytest.mark.parametrize("quarter_turns", range(4))
def test_the_padding_of_a_rotated_face_is_the_rotated_padding(quarter_turns):
    box, size_wh = Box(100, 60, 40, 40), (320, 240)
    cover = covers.Cover(box.rotated(90 * quarter_turns, size_wh), True, quarter_turns)
    assert cover.padded_box == pytest.approx(covers.Cover(box, True).padded_box.rotated(90 * quarter_turns, size_wh))


def test_a_doubtful_face_in_a_photo_is_covered(tmp_path, monkeypatch):
    detection = Detection(Box.around(240, 180, 61, 61), 0.0, 0.41)
    monkeypatch.setattr("livefaces.hiding.copies.search_photo", lambda *arguments: [detection])
    cv2.imwrite(tmp_path / "a.png", scene())
    assert [record.reason for record in hide(tmp_path / "a.png", tmp_path / "b.png", style="solid")] == ["doubtful"]
    assert black_share(cv2.imread(tmp_path / "b.png"), 240, 180, 61) == 1


def test_a_doubtful_face_in_a_video_is_covered():
    assert all(frame.hides(box_at(frame.frame.time)) for frame in covered(drifting, 1, box_at, score=0.41))


def test_a_face_that_only_yunet_sees_is_covered_on_every_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(Detector, "detect", lambda *arguments: [])
    video = film(tmp_path / "a.mp4", lambda time: scene((SIX, 100 + 100 * time, 120, 70), size_wh=SMALL), 1)
    hide(video, tmp_path / "b.mp4", style="solid")
    shares = [black_share(image, 100 + 100 * time, 120, 70) for time, image in pictures(tmp_path / "b.mp4")]
    assert len(shares) == 25 and min(shares) > 0.99


@pytest.mark.parametrize(
    ("size_wh", "width"), [((1280, 720), 30), ((1920, 1080), 30), ((1080, 1920), 30), ((640, 480), 400)]
)
def test_a_face_of_any_size_is_seen_on_every_frame(size_wh, width):
    shown = frames(lambda time: scene((SIX, 310, 240, width), size_wh=size_wh), 0.2)
    for _, found in search_video(shown, 25, Observer()):
        assert any(
            face.score >= covers.COVER_SCORE and face.box.iou(Box.around(310, 240, width, width)) > 0.4
            for face in found
        )


@pytest.mark.parametrize("too_many", [False, True], ids=["only process finds it", "process refuses the crowd"])
def test_a_photos_face_is_covered_whichever_search_fails(too_many, tmp_path, monkeypatch):
    monkeypatch.setattr("livefaces.hiding.search._detect_in_passes", lambda *arguments: [])
    if too_many:
        monkeypatch.setattr("livefaces.faces.search.MAX_FACES", 0)
    else:
        monkeypatch.setattr("livefaces.hiding.search._detect_with_yunet", lambda *arguments: [])
    cv2.imwrite(tmp_path / "a.png", scene((SIX, 240, 180, 90)))
    hide(tmp_path / "a.png", tmp_path / "b.png", style="solid")
    assert black_share(cv2.imread(tmp_path / "b.png"), 240, 180, 90) > 0.99


def test_the_blur_defeats_the_recogniser(tmp_path, knows_three):
    """Even given the faces' places: the crops are cut from the copy where the original had them."""
    faces = [(photo(person, 0), 130 + 260 * place, 180, 60 + 50 * place) for place, person in enumerate(ENROLLED)]
    cv2.imwrite(tmp_path / "a.png", scene(*faces, size_wh=(800, 360)))
    hide(tmp_path / "a.png", tmp_path / "b.png")
    before, copy = knows_three.process(tmp_path / "a.png"), cv2.imread(tmp_path / "b.png", cv2.IMREAD_GRAYSCALE)
    assert tuple(face.name for face in before) == ENROLLED
    assert not any(face.name for face in knows_three.process(tmp_path / "b.png"))
    for face in before:
        crop = cv2.warpAffine(copy, face.views[0, 1:].reshape(2, 3), (92, 112), flags=cv2.WARP_INVERSE_MAP)
        assert knows_three.identify_crops(crop[None]).name != face.name


class Blind(Detector):
    def detect(self, picture, square, roll=0.0):
        return []


def covered(draw, seconds, seen, score=0.9):
    """The frames, if the detector sees the face only where `seen(time)` gives its box."""
    shown = frames(draw, seconds)
    searched = [(frame, [Detection(box, 0.0, score)] if (box := seen(frame.time)) else []) for frame in shown]
    return list(covers.cover_video(searched, Blind()))


def drifting(time):
    return scene((FIVE, 80 + 40 * time, 120, 60), size_wh=SMALL)


def box_at(time):
    return Box.around(80 + 40 * time, 120, 60, 60)


@pytest.mark.parametrize(("score", "carry"), [(0.9, covers.LONG_CARRY), (0.5, covers.SHORT_CARRY)])
def test_a_cover_is_carried_both_ways_from_one_sighting(score, carry):
    found = covered(drifting, 4, lambda time: time == 2 and box_at(time), score)
    times = [each.frame.time for each in found if each.covers]
    assert (times[0], times[-1]) == pytest.approx((2 - carry, 2 + carry), abs=0.05)
    assert all(each.hides(box_at(each.frame.time)) for each in found if times[0] <= each.frame.time <= times[-1])


def test_a_cover_ends_at_a_cut_but_not_at_a_flash():
    def draw(time):
        return cv2.add(drifting(time), 90 * (time == 0.4)) if time < 0.8 else scene((SIX, 260, 60, 200), size_wh=SMALL)

    found = covered(draw, 1.2, lambda time: time == 0 and box_at(time))
    assert [bool(each.covers) for each in found] == [True] * 20 + [False] * 10


@pytest.mark.parametrize(
    ("score", "until", "expected"),
    [(0.42, 1, [("doubtful", 0, 0.96)]), (0.42, 0.1, []), (0.9, 0.1, [("lost", 1.56, 1.56)]), (0.9, 2, [])],
)
def test_the_stretches_that_deserve_a_look(score, until, expected):
    stretches = Stretches(photo=False)
    for each in covered(drifting, 2, lambda time: time < until and box_at(time), score):
        stretches.review(each)
    assert [(each.reason, each.start, each.end) for each in stretches.finish()] == expected
