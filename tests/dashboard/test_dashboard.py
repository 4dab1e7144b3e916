"""`livefaces watch` in a real pseudo-terminal."""

import re
import signal

import pytest

from livefaces import Gallery
from livefaces.demo.film import write_film
from tests.scenes import ORL
from tests.terminal import Terminal

BROKEN_DRAWING = """
import livefaces.cli, livefaces.dashboard.dashboard as dashboard
dashboard.draw_dashboard = lambda *arguments: 1 / 0
livefaces.cli.main()
"""


@pytest.fixture(scope="module")
def watch(tmp_path_factory):
    film = tmp_path_factory.mktemp("film") / "s5.mp4"
    write_film(film, [(60, [ORL["s5"][:5] * 30])], (256, 192), 10)
    return lambda run=("-m", "livefaces"), **options: Terminal(*run, "watch", "--source", film, **options)


def test_enrolling_and_marking_wrong(watch):
    with watch() as terminal, Gallery() as gallery:
        terminal.wait_for("Nobody is enrolled")
        terminal.wait_for("stranger 1")
        terminal.type("e李 Quex\x7f")
        terminal.wait_for("Name: 李 Que█")
        terminal.type("\r")
        terminal.wait_for("identified  李 Que")
        terminal.wait_for("1 enrolled")
        assert [person.name for person in gallery.people()] == ["李 Que"]

        terminal.type("eBea\r")
        terminal.wait_for('This face is already enrolled as "李 Que".')
        terminal.type("nw")
        terminal.wait_for("This stores the face")
        assert (len(gallery.people()), gallery.marks("李 Que")) == (1, [])
        terminal.type("yq")
        assert (terminal.wait(), terminal.restored, len(gallery.marks("李 Que"))) == (0, True, 1)


def test_a_name_marked_wrong_is_taken_back_and_a_lookalike_can_be_enrolled(watch, knows_three):
    with watch(LIVEFACES_GALLERY=str(knows_three.gallery.path)) as terminal:
        terminal.wait_for("identified  s5")
        terminal.wait_for(re.compile(r"set +([4-9]|\d\d)"))
        terminal.type("eTwin\r")
        terminal.wait_for('"Twin" anyway?')
        terminal.type("y")
        terminal.wait_for('Enrolled "Twin"')
        terminal.wait_for("→ s5", gone=True)  # or the name might go just as it is marked wrong
        knows_three.gallery.remove("Twin")
        terminal.wait_for("3 enrolled")
        terminal.wait_for("→ s5")
        terminal.type("wy")
        terminal.wait_for("→ stranger")


def test_ctrl_c_in_a_dialogue_stores_nothing_and_restores_the_terminal(watch):
    with watch(NO_COLOR="1") as terminal, Gallery() as gallery:
        terminal.wait_for("stranger 1")
        terminal.resize(50, 12)
        terminal.type("\x1a\x13eAda")  # Ctrl-Z and Ctrl-S do nothing
        terminal.wait_for("Name: Ada")
        assert not terminal.restored
        terminal.type("\x03")
        assert (terminal.wait(), terminal.restored, gallery.people()) == (0, True, [])
        assert not re.search(rb"\x1b\[[\d;]*\b[34]\d\b[\d;]*m", terminal.output)


def test_sigterm_restores_the_terminal(watch):
    with watch() as terminal:
        terminal.wait_for("quit")
        terminal.process.send_signal(signal.SIGTERM)
        assert (terminal.wait(), terminal.restored) == (0, True)


def test_a_fault_in_drawing_ends_the_watch_and_restores_the_terminal(watch):
    with watch(("-c", BROKEN_DRAWING)) as terminal:
        assert (terminal.wait(), terminal.restored) == (1, True)
        assert b"ZeroDivisionError" in terminal.output.partition(b"\x1b[?1049l")[2]
