"""Only the people named show in the copy."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from livefaces import Appearance, Box, Candidate, Status, hide
from livefaces.hiding.covers import Cover
from livefaces.hiding.painter import paint_covers
from livefaces.hiding.sparing import TrackCheck
from livefaces.hiding.style import Style
from livefaces.identity.matcher import Match, Matcher
from tests.hiding.films import black_share, film, pictures
from tests.scenes import frames, photo, scene

FIVE, SIX, STRANGER = photo("s5"), photo("s6"), photo("s11")
SMALL = 320, 240


@pytest.mark.parametrize("scale", [1, 9])  # the larger is read at half its size
def test_one_of_a_group_is_spared_and_only_once(tmp_path, knows_three, scale):
    faces = [(FIVE, 70, 80, 80), (SIX, 190, 80, 80), (STRANGER, 310, 80, 80), (FIVE, 430, 80, 50)]
    cv2.imwrite(tmp_path / "a.jpg", cv2.resize(scene(*faces, size_wh=(480, 160)), None, fx=scale, fy=scale))
    stretches = hide(tmp_path / "a.jpg", tmp_path / "b.png", spare=["S5"], style="solid", recognizer=knows_three)
    copy = cv2.resize(cv2.imread(tmp_path / "b.png"), (480, 160))
    assert [round(black_share(copy, *face[1:]), 1) for face in faces] == [0, 1, 1, 1]
    assert [each.name for each in stretches if each.reason == "spared"] == ["s5"]


def test_somebody_who_takes_the_spared_place_for_a_moment_is_covered(tmp_path, knows_three):
    def draw(time):
        return scene((STRANGER if 0.5 < time < 0.6 else FIVE, 90, 120, 80), (SIX, 240, 120, 70), size_wh=SMALL)

    video = film(tmp_path / "a.mp4", draw, 1.2)
    stretches = hide(video, tmp_path / "b.mp4", spare="s5", style="solid", recognizer=knows_three)
    shares = [[black_share(image, x, 120, 70) for x in (90, 240)] for _, image in pictures(tmp_path / "b.mp4")]
    assert np.round(shares, 1).tolist() == [[0, 1]] * 13 + [[1, 1]] * 2 + [[0, 1]] * 15
    assert [(each.start, each.end) for each in stretches if each.reason == "spared"] == [(0, 0.48), (0.6, 1.16)]


@pytest.mark.parametrize(
    ("shown", "spans", "spared"),
    [
        ("555xx5", [(0, 1)], "+++--+"),  # another person
        ("555665", [(0, 1)], "+++--+"),  # who is enrolled
        ("55..55", [(0, 1)], "++++++"),  # a passing hand
        ("55..55", [(0, 0.1), (0.4, 1)], "++--++"),  # while the tracker had lost the face
        ("5.......5", [(0, 1)], "+-------+"),
        ("5.x.5", [(0, 1)], "+---+"),
        ("..55..", [(0, 1)], "--++--"),
    ],
)
def test_a_track_that_was_named_wrongly_in_part_is_spared_only_where_it_is_right(knows_three, shown, spans, spared):
    faces = {"5": FIVE, "6": SIX, "x": STRANGER, ".": np.full_like(FIVE, 150)}
    shots = frames(lambda time: scene((faces[shown[round(10 * time)]], 160, 120, 80)), len(shown) / 10, rate=10)
    boxes = np.array([(frame.index, frame.time, *Box.around(160, 120, 80, 80)) for frame in shots])
    track = Appearance(source="", track=1, start=0, end=1, status=Status.KNOWN, name="s5", boxes=boxes)
    check = TrackCheck([replace(track, spans=spans)], knows_three)
    for frame in shots:
        check.look(frame, [])
    ((_, found),) = check.finish()
    assert "".join("-+"[each] for each in found.tolist()) == spared


@pytest.mark.parametrize(
    ("other", "sure", "hidden"),
    [
        (Box(165, 100, 100, 100), True, True),  # cheek to cheek
        (Box(170, 110, 25, 25), True, True),  # far behind
        (Box(20, 20, 280, 280), True, True),  # much nearer
        (Box(130, 160, 40, 40), False, True),  # a small face in front, or else the spared mouth
        (Box(95, 105, 110, 110), True, False),  # the spared face
    ],
)
def test_a_spared_face_uncovers_no_other(other, sure, hidden):
    image = np.full((320, 320, 3), 200, np.uint8)
    paint_covers(image, [Cover(other, sure)], [Box(100, 100, 100, 100)], Style.SOLID)
    x, y, w, h = other
    assert np.mean(image[y : y + h, x : x + w] == 0) == hidden
    assert image[150, 150].any() == (other.w < 200)


def test_a_face_of_the_same_size_half_in_front_of_an_exempt_face_is_covered():
    image = np.full((320, 320, 3), 200, np.uint8)
    exempt_box, other_box = Box(100, 100, 100, 100), Box(135, 100, 100, 100)
    paint_covers(image, [Cover(other_box, True), Cover(exempt_box, True)], [exempt_box], Style.SOLID)
    assert not image[100:200, 135:235].any()


@pytest.mark.parametrize("face_width", [36, 110])
def test_a_face_that_passes_in_front_of_an_exempt_face_is_covered_on_every_frame(tmp_path, knows_three, face_width):
    def get_x(time):
        return 60 + 300 * max(0, time - 0.6)

    video = film(
        tmp_path / "a.mp4",
        lambda time: scene((FIVE, 220, 110, 120), (STRANGER, get_x(time), 120, face_width), size_wh=(440, 220)),
        1.6,
    )
    records = hide(video, tmp_path / "b.mp4", spare="s5", style="solid", recognizer=knows_three)
    copies = pictures(tmp_path / "b.mp4")
    assert min(black_share(image, get_x(time), 120, face_width) for time, image in copies) > 0.95
    assert black_share(copies[0][1], 220, 110, 100) < 0.05
    crossing_time = 0.6 + 160 / 300
    assert [record.reason for record in records if record.name and record.start < crossing_time < record.end] != [
        "spared"
    ]


@pytest.mark.parametrize(
    ("confidence", "expected_reason"), [(0.979, "unsure"), (0.9997, "unsure"), (0.99995, "spared")]
)
def test_an_exemption_needs_far_more_confidence_than_a_name(
    tmp_path, knows_three, monkeypatch, confidence, expected_reason
):
    log_odds = math.log(confidence / (1 - confidence))
    match = Match((Candidate("s5", 0.5, confidence, 1, log_odds),), -log_odds)
    monkeypatch.setattr(Matcher, "match", lambda *arguments: match)
    cv2.imwrite(tmp_path / "a.png", scene((FIVE, 160, 120, 80), size_wh=SMALL))
    assert [face.name for face in knows_three.faces(tmp_path / "a.png")] == ["s5"]
    records = hide(tmp_path / "a.png", tmp_path / "b.png", spare="s5", style="solid", recognizer=knows_three)
    assert [record.reason for record in records if record.name] == [expected_reason]
    assert black_share(cv2.imread(tmp_path / "b.png"), 160, 120, 60) == (1 if expected_reason == "unsure" else 0)
