from dataclasses import replace

import pytest

from livefaces.outputs.shots import shots_of
from tests.outputs.made_up import photo, result


@pytest.mark.parametrize(
    ("spans", "facts", "expected"),
    [
        ([("Ada", 5, 6)], {}, [("Ada", 45, 66)]),
        ([("Ada", 5, 6), ("Ada", 8, 9)], {}, [("Ada", 45, 96)]),
        ([("Ada", 5, 6), ("Ada", 8.1, 9)], {}, [("Ada", 45, 66), ("Ada", 76, 96)]),
        ([("Ada", 5, 9), ("Ada", 6, 7)], {}, [("Ada", 45, 96)]),
        ([("Ada", 0.2, 19.8)], {}, [("Ada", 0, 200)]),
        ([("Ada", 5, 6)], {"start": 4.75, "end": 6.3}, [("Ada", 48, 63)]),
        ([("Ada", 5, 6)], {"end": 6}, [("Ada", 45, 61)]),
        ([("Ada", 5, 6), ("stranger 1", 5, 8)], {}, [("stranger 1", 45, 86), ("Ada", 45, 66)]),
        ([("Ada", 5, 6, True), ("unclear", 5, 8)], {}, []),
    ],
    ids=["room", "near", "far", "within", "video's ends", "range", "understated end", "two people", "nobody"],
)
def test_appearances_become_shots(spans, facts, expected):
    shots = shots_of([result("a.mp4", *spans, **{"end": 20} | facts)])
    assert [(shot.who.label, shot.frames.start, shot.frames.stop) for shot in shots] == expected


def test_photos_and_ignored_faces_give_none_and_videos_are_not_joined():
    poster = result("poster.mp4", ("stranger 1", 1, 2))
    poster = replace(poster, sightings=(replace(poster.sightings[0], ignored=True),))
    videos = [result("a.mp4", ("Ada", 1, 2)), photo("b.jpg", "Ada"), poster, result("c.mp4", ("Ada", 1, 2))]
    assert [shot.video.source for shot in shots_of(videos)] == ["a.mp4", "c.mp4"]
