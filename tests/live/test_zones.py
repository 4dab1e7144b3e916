"""Only faces in a source's zones, and of its least size, count."""

import pytest

from livefaces import Source, UsageError, Watch
from livefaces.cli.watch_settings import make_source, read_settings
from livefaces.faces.detector import Detector
from tests.scenes import frames, photo, scene

FIVE, SIX, RIGHT = photo("s5"), photo("s6"), (0.5, 0, 0.5, 1)


def ended(recognizer, draw, seconds=1, **region):
    pipeline = Watch(recognizer, Source(0, **region)).pipeline("camera 0")
    return [each for result in (*map(pipeline.step, frames(draw, seconds)), pipeline.finish()) for each in result.ended]


@pytest.mark.parametrize(
    ("region", "names"),
    [
        ({"zones": [RIGHT]}, {"s6"}),
        ({"zones": [RIGHT, (0.2, 0.42, 0.1, 0.16)]}, {"s5", "s6"}),
        ({"min_face": 100}, {"s5"}),
        ({"zones": [RIGHT], "min_face": 100}, set()),
    ],
)
def test_which_faces_count(region, names, knows_three):
    found = ended(knows_three, lambda time: scene((FIVE, 120, 180, 140), (SIX, 370, 180, 70)), **region)
    assert sorted(each.name for each in found) == sorted(names)


def test_a_track_lasts_while_its_face_is_in_the_zone(knows_three):
    zones = [(0.3, 0, 0.4, 1)]
    (found,) = ended(knows_three, lambda time: scene((FIVE, 60 + 120 * time, 180, 80)), 3, zones=zones)
    assert found.name == "s5" and 0.65 < found.start < 1.1 and 2.3 < found.end < 2.6


def test_what_moves_outside_costs_no_detection(knows_three, monkeypatch):
    squares = []
    monkeypatch.setattr(Detector, "detect", lambda self, picture, square: squares.append(square) or [])

    def looks(speed, **region):
        squares.clear()
        ended(knows_three, lambda time: scene((FIVE, 100 + speed * time, 300, 90), size_wh=(1280, 720)), **region)
        return len(squares)

    assert looks(200, zones=[RIGHT]) == looks(0, zones=[RIGHT]) < looks(0) < looks(200)
    assert looks(0, min_face=160) < looks(0, zones=[RIGHT])


@pytest.mark.parametrize(
    "zone", ["0.5,0,0.6,1", "0,0,640,480", "0,0,1", "0,0,0,1", "0,nan,1,1", "-0.1,0,1,1", "left", ""]
)
def test_a_bad_zone_is_refused(zone):
    with pytest.raises(UsageError, match="a zone is x, y, width and height"):
        make_source(0, zone=[zone])


@pytest.mark.parametrize(("text", "count"), [("[0.5, 0, 0.5, 1]", 1), ("[[0.5, 0, 0.5, 1], [0.5, 0, 0.5, 1]]", 2)])
def test_zones_in_the_settings(text, count, tmp_path):
    (tmp_path / "door.toml").write_text(f"[[source]]\naddress = 0\nmin_face = 60\nzone = {text}")
    assert read_settings(tmp_path / "door.toml")["source"] == [Source(0, zones=(RIGHT,) * count, min_face=60)]
