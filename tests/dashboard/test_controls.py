from unittest.mock import Mock

import pytest

from livefaces.errors import GalleryError
from livefaces.results import Enrolled
from tests.dashboard.scenes import CROPS, Desk, face


@pytest.fixture
def desk():
    desk = Desk(Mock(**{"enrol_crops.return_value": Enrolled(1, "Eq", 3, ())}))
    desk.see(face(1, "Ada"), face(2))
    return desk


def enrolled(desk):
    """The name and the track of each enrolment."""
    calls = desk.recognizer.enrol_crops.call_args_list
    return [(name, int((crops - CROPS)[0, 0, 0])) for (name, crops), _ in calls]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["e", "E", "q", "enter"], [("Eq", 1)]),
        (["right", "e", "x", "backspace", "李", "left", "enter"], [("李", 2)]),
        (["e", "x", "y", "clear", " ", "B", " ", "enter"], [("B", 1)]),
        (["e", "B", "escape", "enter"], []),
        (["e", " ", "enter"], []),
        (["s", "e", "B", "enter"], []),
    ],
)
def test_enrolling(desk, keys, expected):
    desk.press(*keys)
    assert (enrolled(desk), desk.stopped) == (expected, False)


def test_the_face_may_leave_while_its_name_is_typed(desk):
    desk.press("e")
    desk.see(face(3))
    desk.press("B", "enter")
    assert enrolled(desk) == [("B", 1)]


def test_a_paused_face_can_be_enrolled_after_it_has_left(desk):
    desk.press("p")
    desk.see(face(3))
    desk.press("down", "e", "B", "enter", "p")
    assert enrolled(desk) == [("B", 2)]
    assert desk.controls.chosen.track == 3


def test_the_choice_stays_with_its_face(desk):
    desk.see(face(0), face(1, "Ada"))
    assert desk.controls.chosen.track == 1


def test_a_face_with_no_good_crop_is_not_stored(desk):
    desk.crops = {}
    desk.press("e")
    assert "No clear view" in desk.controls.question.problem
    desk.press("q", "enter")
    assert (enrolled(desk), desk.stopped) == ([], False)


@pytest.mark.parametrize(
    ("keys", "marks"), [(["w", "y"], 1), (["w", "enter"], 0), (["w", "n", "y"], 0), (["down", "w", "y"], 0)]
)
def test_marking_wrong_needs_a_name_and_a_yes(desk, keys, marks):
    desk.press(*keys)
    assert desk.recognizer.gallery.add_lookalike.call_count == marks


def test_a_failure_to_store_is_told(desk):
    desk.recognizer.gallery.add_lookalike.side_effect = GalleryError("the disk is full")
    desk.press("w", "y")
    assert desk.controls.notice == "Nothing was stored: the disk is full"
