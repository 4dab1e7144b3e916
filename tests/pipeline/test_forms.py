"""Every form of a file gives the same name, and the same times, as the clean one."""

import cv2
import pytest

from livefaces import Recognizer
from livefaces.demo.film import write_film
from tests.forms import PHOTO_FORMS, VIDEO_FORMS, litter
from tests.scenes import ORL, photo, scene

FEWER_FRAMES = {"variable rate": 0.13, "interlaced": 0.09}  # the seconds from one of their frames to the next


@pytest.fixture(scope="module")
def recognizer(three_people):
    with Recognizer(three_people) as recognizer:
        yield recognizer


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    write_film(folder / "clean.mp4", [(0.24, []), (0.8, [ORL["s5"][7:8]]), (0.8, [ORL["s6"][7:8]])], (256, 192))
    cv2.imwrite(str(folder / "clean.png"), scene((photo("s5"), 200, 160, 130)))
    return folder


@pytest.mark.parametrize("form", VIDEO_FORMS)
def test_a_video_gives_the_same_names_and_times(form, clean, recognizer, program, tmp_path):
    program("ffmpeg")
    found = recognizer.process(VIDEO_FORMS[form](clean / "clean.mp4", tmp_path))
    assert [each.name for each in found] == ["s5", "s6"]
    times = [time for each in found for time in (each.start, each.end)]
    assert times == pytest.approx([0.24, 1.0, 1.04, 1.8], abs=FEWER_FRAMES.get(form, 0.041))  # a frame may be skipped
    assert form in FEWER_FRAMES or times[1] <= 1.0 < times[2]


@pytest.mark.parametrize("form", PHOTO_FORMS)
def test_a_photo_gives_the_same_name(form, clean, recognizer, tmp_path):
    assert recognizer.identify(PHOTO_FORMS[form](clean / "clean.png", tmp_path)).name == "s5"


def test_a_face_cropped_tight_among_litter_gives_the_same_name(recognizer, tmp_path):
    cv2.imwrite(str(tmp_path / "TIGHT.PNG"), photo("s5")[22:110, 8:84])
    litter(tmp_path)
    assert recognizer.identify(tmp_path).name == "s5"
