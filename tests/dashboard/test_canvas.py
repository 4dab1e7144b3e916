import numpy as np
import pytest

from livefaces.dashboard.canvas import Canvas
from livefaces.dashboard.inks import GREEN, nearest_of_256
from tests.dashboard.scenes import emulated
from tests.terminal import lines_of


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Ada", "Ada   |"),
        ("Ada Lo", "Ada Lo|"),
        ("Ada Lov", "Ada L…|"),
        ("李四", "李四  |"),
        ("李四李", "李四李|"),
        ("李四李四", "李四… |"),
        ("a李四李", "a李四…|"),
        ("Jose\u0301", "José  |"),
        ("[red]", "[red] |"),
        ("\x1b[2J", "\\x1b[…|"),
    ],
)
def test_text_stays_text_and_keeps_to_its_area(text, shown):
    canvas = Canvas(7, 1)
    canvas.whole.write(6, 0, "|")
    canvas.whole.part(width=6).write(0, 0, (text, GREEN))
    assert lines_of(emulated(canvas)) == [shown]


@pytest.mark.parametrize(("x", "shown"), [(0, "x 四"), (1, " x四"), (2, "李x "), (3, "李 x")])
def test_half_a_wide_character_is_never_left(x, shown):
    before, after = Canvas(4, 1), Canvas(4, 1)
    for canvas in before, after:
        canvas.whole.write(0, 0, "李四")
    after.whole.write(x, 0, "x")
    assert lines_of(emulated(before, after)) == [shown]


def test_only_changes_are_sent():
    before, after = Canvas(80, 24), Canvas(80, 24)
    after.whole.write(10, 4, "A")
    assert after.changes_since(before) == "\x1b[5;11H\x1b[0mA"
    assert after.changes_since(after) == ""


@pytest.mark.parametrize("depth", ["truecolor", "256"])
def test_a_cell_holds_two_pixels(depth):
    canvas = Canvas(1, 1, depth)
    canvas.whole.paint(lambda size_wh: np.array([[[255, 135, 0]], [[68, 68, 68]]], np.uint8))
    assert emulated(canvas).buffer[0][0][:3] == ("▀", "ff8700", "444444")


def test_without_colour_a_picture_is_dots():
    canvas = Canvas(3, 1, coloured=False)
    canvas.whole.paint(lambda size_wh: np.tile(np.array([0, 0, 255, 0, 255, 255], np.uint8)[:, None], (4, 1, 3)))
    assert lines_of(emulated(canvas)) == [" ⡇⣿"]


@pytest.mark.parametrize(
    ("rgb", "number"), [((0, 0, 0), 16), ((255, 0, 0), 196), ((95, 135, 215), 68), ((108, 108, 108), 242)]
)
def test_xterm_s_own_colours_keep_their_numbers(rgb, number):
    assert nearest_of_256(np.array(rgb, np.uint8)) == number
