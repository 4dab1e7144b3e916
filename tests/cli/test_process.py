import shutil
import subprocess
import sys

import pytest

from livefaces.cli import stored
from tests.archive.command import livefaces  # noqa: F401
from tests.archive.films import ADA, film
from tests.terminal import Terminal

# ruff: noqa: F811


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return film(tmp_path_factory.mktemp("clips") / "clip.mp4", (1.5, ADA))


def test_a_broken_file_is_reported_and_the_rest_done(livefaces, clip):
    typed = f"{clip.parent}/./{clip.name}"
    status, (record,), messages = livefaces("process", "absent.mp4", typed, "--start", "0:00.5", jsonl=True)
    assert (status, list(record)) == (1, list(stored.FIELDS))
    assert (record["source"], record["name"], record["label"], record["start"]) == (typed, None, "stranger 1", 0.5)
    assert [line.split()[0] for line in messages.splitlines()] == ["Nobody", "error:"]


@pytest.mark.parametrize(("most_rows", "listed"), [(1, True), (0, False)])
def test_the_table_gives_way_to_the_summary(livefaces, clip, monkeypatch, most_rows, listed):
    monkeypatch.setattr(stored, "MOST_TABLE_ROWS", most_rows)
    status, out, messages = livefaces("process", clip)
    assert (status, "confidence" in out, "--format csv" not in messages) == (0, listed, listed)
    assert "timeline" in out


@pytest.mark.parametrize(("options", "told"), [([], True), (["--out", "out"], False), (["--end", "0.5"], False)])
def test_a_long_run_says_how_to_resume(livefaces, clip, monkeypatch, options, told):
    monkeypatch.setattr(stored, "LONG_RUN", 1)
    assert ("resumed" in livefaces("process", clip, *options)[2]) == told


def test_a_start_after_the_end_is_mentioned(livefaces, clip):
    status, out, messages = livefaces("process", clip, "--start", "1:00:00")
    assert (status, out, "ends before --start" in messages) == (0, "", True)


@pytest.mark.parametrize(
    "options", [["--start", "soon"], ["--end", "nan"], ["--jobs", "0"], ["--scheduler", "tcp://ada:secret@127.0.0.1:1"]]
)
def test_wrong_usage(livefaces, clip, monkeypatch, options):
    monkeypatch.setattr("logging.disable", lambda level: None)  # it would outlast this test
    status, out, messages = livefaces("process", clip, *options)
    assert (status, out, messages.count("error: "), "secret" in messages) == (2, "", 1, False)


def test_on_a_terminal_records_stand_above_the_bar_which_then_goes(clip, tmp_path):
    other = shutil.copy(clip, tmp_path)
    with Terminal("-m", "livefaces", "process", clip, other, "--jobs", 1, "--format", "csv", size=(250, 9)) as terminal:
        assert (terminal.wait(), b"Scanning" in terminal.output) == (0, True)
    assert [line.split(",")[0] for line in terminal.text.strip().splitlines()[1:]] == ["source", str(clip), other]


def test_one_short_video_starts_light(clip, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "livefaces", "process", clip, "--boxes", tmp_path / "b.csv"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "livefaces.archive.run" in imported
    assert not imported & {"livefaces.archive.pool", "distributed", "jinja2", "scipy", "rich.console"}
