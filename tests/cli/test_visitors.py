from datetime import datetime

import numpy as np
import pytest
from PIL import Image

from livefaces import Gallery, Recognizer
from livefaces.identity.visitors import Visitors
from tests.live.command import records, run
from tests.scenes import ORL
from tests.terminal import Terminal
from tests.visits import keep_visitor


@pytest.fixture
def gallery(three_people):
    """Nobody is enrolled, and visitors 1 to 3 are s5, s6 and s5 again."""
    with Gallery(three_people) as known, Gallery() as gallery:
        for person in "s5", "s6", "s5":
            keep_visitor(gallery, known.crops(person), "Door", datetime.now(), keep_days=1)
        yield gallery


def kept(capsys):
    return [record["id"] for record in records(run(capsys, "visitors", "list", "--format", "jsonl")[1])]


def test_a_named_visitor_is_recognised_and_no_longer_kept(gallery, capsys):
    assert run(capsys, "visitors", "name", 1, "Ada")[0] == 0
    with Recognizer() as recognizer:
        assert recognizer.identify(ORL["s5"][7]).name == "Ada"
    status, _, err = run(capsys, "visitors", "name", 3, "Bea")
    assert status == 1 and 'already enrolled as "Ada"' in err and kept(capsys) == [2, 3]


@pytest.mark.parametrize(
    ("arguments", "status", "left"),
    [("1 3 1", 0, [2]), ("--all", 0, []), ("1 9", 1, [1, 2, 3]), ("", 2, [1, 2, 3]), ("1 --all", 2, [1, 2, 3])],
)
def test_forget(gallery, capsys, arguments, status, left):
    assert run(capsys, "visitors", "forget", *arguments.split())[0] == status
    assert kept(capsys) == left


def test_a_saved_face_is_private_and_replaces_nothing(gallery, capsys, tmp_path):
    path = tmp_path / "face.png"
    assert run(capsys, "visitors", "show", 2, "--save", path)[0] == 0
    assert run(capsys, "visitors", "show", 1, "--save", path)[0] == 1
    first = np.array(Image.open(path), float)[::2, :184:2]
    assert path.stat().st_mode & 0o077 == 0
    assert np.corrcoef(first.ravel(), Visitors(gallery).crops(2)[0].ravel())[0, 1] > 0.98
    (visit,) = records(run(capsys, "visitors", "show", 1, "--format", "jsonl")[1])
    assert (visit["appearance"], visit["source"]) == (1, "Door")


def test_a_face_is_drawn_in_a_terminal(gallery):
    with Terminal("-m", "livefaces", "visitors", "show", 2) as terminal:
        assert terminal.wait() == 0
        drawn = [[int(terminal.screen.buffer[y][x].fg[:2], 16) for x in range(31)] for y in range(19)]
    face = Image.fromarray(Visitors(gallery).crops(2)[0]).resize((31, 19))
    assert np.corrcoef(np.ravel(drawn), np.ravel(face))[0, 1] > 0.9
