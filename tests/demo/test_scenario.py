from livefaces import Recognizer, Video
from livefaces.demo.scenario import SHOTS, STRANGER, prepare_demo


def test_everybody_in_the_film_is_named_and_the_stranger_is_remembered(tmp_path):
    with Recognizer() as recognizer:
        appearances = recognizer.process(prepare_demo(recognizer, tmp_path).address)
    found = [each.label for each in sorted(appearances, key=lambda each: (round(each.start), each.boxes[0, 2]))]
    assert found == ["stranger 1" if each == STRANGER else f"ORL {each}" for _, people in SHOTS for each in people]


def test_the_film_ends_on_a_set_of_several_patches(tmp_path):
    with Recognizer() as recognizer, Video(prepare_demo(recognizer, tmp_path).address) as film:
        *_, last = map(recognizer.pipeline().step, film.frames(start=9.5))
    assert max(len(face.patches) for face in last.faces) > 1
