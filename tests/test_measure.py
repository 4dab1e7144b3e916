"""The measuring command scores boxes rightly, and its quick forms run. No time is checked."""

import re

import pytest
from typer.testing import CliRunner

from livefaces import Box
from scripts.measure import inputs
from scripts.measure.__main__ import PARTS, app
from scripts.measure.boxes import Mark, share_found

FACE, BESIDE, SMALL = Box(0, 0, 50, 50), Box(10, 0, 50, 50), Box(200, 0, 20, 20)


@pytest.fixture
def measure(tmp_path, monkeypatch):
    """Gives the cells of each row that a part prints."""
    monkeypatch.setattr(inputs, "KEPT", tmp_path)

    def rows(*arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("|")][2:]

    return rows


@pytest.mark.parametrize(
    ("theirs", "ours", "found"),
    [
        ([FACE], [BESIDE], "1 of 1"),
        ([FACE], [FACE.moved(40, 0)], "0 of 1"),
        ([FACE], [], "0 of 1"),
        ([FACE, BESIDE], [FACE], "1 of 2"),
        ([FACE, SMALL], [SMALL, FACE], "1 of 1"),
    ],
)
def test_one_box_finds_one_face_that_is_wide_enough(theirs, ours, found):
    marks = {"0": list(map(Mark, theirs))}, {"0": list(map(Mark, ours)), "1": [Mark(FACE)]}
    assert share_found(*marks).startswith(found)


def test_the_quick_race_needs_no_data(measure):
    rows = measure("race", "--seconds", 1)
    assert len(rows) == 4 and all(float(multiple) > 0 for _, _, multiple in rows)


def test_the_loop_and_we_box_the_same_face(measure, shared, program):
    program("ffmpeg")
    (row,) = measure("race", shared / "clips/talker.mpg", "--models", shared / "models", "--seconds", 4)
    ours, theirs = map(int, re.match(r"(\d+) of (\d+)", row[-1]).groups())
    assert theirs >= 100 and ours >= 0.95 * theirs  # the clip has 75 frames, so it was looped


def test_the_quick_accuracy_run_needs_no_data(measure):
    ((_, right, false),) = measure("accuracy")
    assert int(right.split()[0]) >= 34 and false == "0 of 72"


def test_the_manual_has_every_part():
    page = (inputs.CLONE / "docs/measuring.md").read_text(encoding="utf-8")
    assert [part.__name__ for part in PARTS if not re.search(rf"`{part.__name__}[ `]", page)] == []
