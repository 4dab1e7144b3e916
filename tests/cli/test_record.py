import signal
from itertools import islice

import numpy as np
import pytest

from livefaces import EnrolmentError, Gallery, MediaError, Recognizer, UsageError
from livefaces.cli.record import record_and_enrol
from livefaces.dashboard import guide
from livefaces.demo.film import write_film
from tests.camera import StandInCamera
from tests.scenes import ORL
from tests.terminal import Terminal

WITH_CAMERA = """
import sys, pytest, livefaces.cli, tests.camera
tests.camera.StandInCamera(pytest.MonkeyPatch(), sys.argv.pop(1))
livefaces.cli.main()
"""


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "s5.mp4"
    write_film(path, [(2, [ORL["s5"][:5]])], (320, 240))
    return path


@pytest.fixture
def recognizer(monkeypatch):
    monkeypatch.setattr(guide, "TOTAL_SECONDS", 1.5)
    with Recognizer() as recognizer:
        yield recognizer


def test_with_no_terminal_prompts_are_lines_and_a_frontal_view_is_enough(recognizer, film, monkeypatch, capsys):
    camera = StandInCamera(monkeypatch, film)
    enrolled = record_and_enrol(recognizer, "Ada", camera="0", stream=None, force=False)
    assert (enrolled.name, recognizer.identify(ORL["s5"][7]).name, camera.in_use) == ("Ada", "Ada", False)
    out, err = capsys.readouterr()
    assert not out and err.startswith("Look straight at the camera.\nTurn your head")


def test_a_camera_on_its_side_enrols_once_it_is_rotated(recognizer, film, monkeypatch):
    upright = islice(StandInCamera(monkeypatch, film).play(), 45)
    StandInCamera(monkeypatch, [np.rot90(image).copy() for image in upright])
    record_and_enrol(recognizer, "Ada", camera="0", stream=None, force=False, rotate=90)
    assert recognizer.identify(ORL["s5"][7]).name == "Ada"


@pytest.mark.parametrize(
    ("name", "camera", "error", "message"),
    [
        ("Ada", "0", EnrolmentError, "nothing was stored. Too dark"),
        ("Ada", "3", MediaError, "camera 3"),
        (" ", "3", UsageError, "name is empty"),
    ],
)
def test_a_failure_stores_nothing(recognizer, monkeypatch, name, camera, error, message):
    StandInCamera(monkeypatch, [np.full((120, 160, 3), 12, np.uint8)])
    with pytest.raises(error, match=message):
        record_and_enrol(recognizer, name, camera=camera, stream=None, force=False)
    assert recognizer.gallery.people() == []


@pytest.mark.parametrize(
    ("ending", "status", "people"), [("\r", 0, 1), ("\x03", 130, 0), ("\x1b", 1, 0), (signal.SIGTERM, 143, 0)]
)
def test_on_a_terminal(film, pytestconfig, ending, status, people):
    command = "-c", WITH_CAMERA, film, "enrol", "Ada", "--camera", "0"
    with Terminal(*command, PYTHONPATH=str(pytestconfig.rootpath)) as terminal, Gallery() as gallery:
        terminal.wait_for("✓ straight")
        (terminal.type if isinstance(ending, str) else terminal.process.send_signal)(ending)
        assert (terminal.wait(), terminal.restored, len(gallery.people())) == (status, True, people)
        assert b"Traceback" not in terminal.output
