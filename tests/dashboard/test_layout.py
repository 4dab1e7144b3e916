from itertools import product

import numpy as np
import pytest

from livefaces.dashboard.canvas import Canvas
from livefaces.dashboard.history import MOST_EVENTS, MOST_STAYS, History, Stay
from livefaces.dashboard.panels import draw_seen
from livefaces.dashboard.pictures import draw_watched
from livefaces.faces.boxes import Box
from livefaces.media.picture import Picture
from livefaces.results import Reason, Status
from tests.dashboard.scenes import Desk, emulated, face, result
from tests.terminal import lines_of


def text_of(canvas):
    return "\n".join(lines_of(emulated(canvas)))


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
def test_a_guess_turns_into_a_verdict(size):
    desk = Desk()
    desk.see(face(1, guess="Ada"))
    assert "Ada? → …" in text_of(desk.canvas(*size))
    desk.see(face(1, "Ada"))
    text = text_of(desk.canvas(*size))
    for part in (
        "Ada? → Ada",
        "98.7%",
        "set     12",
        "■■■■■■■ ■■■■■",
        "0.31",
        "Cy",
        "entered",
        "25 fps",
        "12 ms",
        "lost",
    ):
        assert part in text


@pytest.mark.parametrize("count", [3, 4, 6])
def test_a_crowd_keeps_its_numbers_reasons_and_sets_in_a_small_window(count):
    desk, numbers = Desk(), range(11, 10 + count)
    verdicts = ({"status": Status.STRANGER, "label": f"stranger {n}", "number": n, "confidence": 1} for n in numbers)
    strangers = (face(n, box=Box(30 * n - 200, 60, 25, 25), **it) for n, it in zip(numbers, verdicts, strict=True))
    desk.see(face(1, reason=Reason.DARK, box=Box(10, 150, 40, 40)), *strangers)
    text = text_of(desk.canvas(80, 24))
    assert all(f"#{number}" in text for number in numbers) and "too dark" in text and "99.9%" not in text
    assert (text.count("not enrolled"), text.count("guess "), text.count("set ")) == (count - 1, count, count)


def test_a_dark_picture_is_lifted_inside_its_zone():
    canvas = Canvas(20, 5)
    draw_watched(canvas.whole, Picture.from_array(np.full((50, 100), 30, np.uint8)), [(0.5, 0, 0.5, 1)])
    row = emulated(canvas).buffer[2]
    assert int(row[15].bg[:2], 16) > 70 > int(row[5].bg[:2], 16) and row[10].data == row[19].data == "╎"


def test_a_lost_source_says_why():
    desk = Desk()
    desk.press("s")
    assert "the cable is out." in text_of(desk.canvas(160, 48))


@pytest.mark.parametrize(("people", "invited"), [(0, True), (1, False), (None, False)])
def test_an_empty_gallery_invites_an_enrolment(people, invited):
    assert ("Nobody is enrolled" in text_of(Desk().canvas(80, 24, people))) == invited


@pytest.mark.parametrize("keys", ["", "?", "w", "e李四"])
def test_it_fits_any_size(keys):
    desk = Desk()
    desk.see(
        face(1, "山田 花子 " * 30), face(2, portrait=None, patches=()), *(face(track, "Ada") for track in range(3, 7))
    )
    desk.press(*keys)
    for width, height in product((1, 2, 5, 13, 40, 61, 130), (1, 2, 5, 6, 10, 21)):
        text = text_of(desk.canvas(width, height, depth="256"))
        assert text.strip() or width < 6, (width, height)


def test_the_chosen_face_is_scrolled_into_a_tiny_window():
    desk = Desk()
    desk.see(face(1, "Ada"), face(2, "Bea"), face(3, "Cy"))
    desk.press("up")
    assert lines_of(emulated(desk.canvas(20, 1))) == ["▶ Cy           98.7%"]


def test_changes_add_up_to_the_whole_screen_and_wide_names_keep_the_borders_straight():
    desk, canvases = Desk(), []
    for faces, keys in ([face(1, "山田 花子")], ""), ([face(1, "a李四"), face(2, "Ada")], "w"), ([face(2, "李")], "n"):
        desk.see(*faces)
        desk.press(*keys)
        canvases.append(desk.canvas(80, 24))
        screen = emulated(*canvases)
        assert screen.buffer == emulated(canvases[-1]).buffer
        assert all(screen.buffer[y][79].data in "╮│╯" for y in range(1, 23))


def test_no_colour_means_none():
    desk = Desk()
    desk.see(face(1, "Ada"))
    screen = emulated(desk.canvas(80, 24, coloured=False))
    assert {(cell.fg, cell.bg) for line in screen.buffer.values() for cell in line.values()} == {("default", "default")}


def test_a_lane_shows_when_somebody_was_seen():
    canvas = Canvas(37, 4)
    visits = [Stay("Ada", Status.KNOWN, 85.5, 89.5), Stay("Ada", Status.KNOWN, 98.5, 100)]
    draw_seen(canvas.whole, [*visits, Stay("unclear", Status.UNCLEAR, 90, 95)], now=100)
    assert lines_of(emulated(canvas))[1:3] == ["│ Ada ·····■■■■■········■■      now │", f"│{'':35}│"]


def test_history_is_bounded_and_keeps_whoever_stays():
    history = History()
    for track in range(1, 2 * MOST_STAYS):
        history.add(result(face(0, "Ada"), face(track)), now=track)
    moment = history.moment()
    assert (len(moment.stays), len(moment.events), moment.stays["door", 0].start) == (MOST_STAYS, MOST_EVENTS, 1)
