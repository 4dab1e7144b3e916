import pytest

from livefaces.assets import reference_photos
from livefaces.demo.film import write_film
from livefaces.media.video import Video


def test_shots_have_their_lengths_and_their_people(tmp_path):
    photos = reference_photos()
    write_film(tmp_path / "film.mp4", [(0.4, [photos["s5"]]), (0.2, []), (0.4, [photos["s6"]] * 4)], (320, 180), 10)
    with Video(tmp_path / "film.mp4") as video:
        frames = list(video.frames())
    assert [frame.time for frame in frames] == pytest.approx([index / 10 for index in range(10)])
    assert [bool(frame.picture.luma.std() > 5) for frame in frames] == [True] * 4 + [False] * 2 + [True] * 4
    assert frames[0].picture.luma.shape == (180, 320)
