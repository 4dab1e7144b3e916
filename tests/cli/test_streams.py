import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from livefaces.cli import main
from livefaces.demo.film import write_film
from livefaces.gallery import Gallery
from tests.scenes import ORL

FULL = "error: standard output cannot be written (No space left on device). Check where it is sent.\n"
needs_a_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@pytest.fixture(autouse=True)
def lukasz():
    with Gallery() as gallery:
        gallery.add("Łukasz", np.zeros((1, 112, 92), np.uint8), source="")


def livefaces(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "livefaces", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment)


@needs_a_full_disk
@pytest.mark.parametrize(("arguments", "unbuffered"), [("--version", ""), ("--help", "1"), ("people list", "")])
def test_a_full_output_is_one_line_up_to_the_exit(arguments, unbuffered):
    with Path("/dev/full").open("w") as full:
        done = livefaces(*arguments.split(), stdout=full, PYTHONUNBUFFERED=unbuffered)
    assert (done.returncode, done.stderr.decode()) == (1, FULL)


@needs_a_full_disk
@pytest.mark.parametrize(
    "arguments",
    [
        "people show s5 --format jsonl",
        "people seen --format csv",  # which is only a header
        "enrol s5 film.mp4",
        "identify film.mp4 --format csv",
        "process film.mp4 --jobs 1",
        "watch film.mp4 --format csv",
    ],
)
def test_a_full_output_is_an_error_for_every_command(arguments, knows_three, tmp_path, capsys):
    write_film(tmp_path / "film.mp4", [(0.5, [ORL["s5"][:3]])])
    with Path("/dev/full").open("w") as full, pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        patch.setattr(sys, "argv", ["livefaces", *arguments.split(), "--gallery", str(knows_three.gallery.path)])
        patch.setattr(sys, "stdout", full)
        with pytest.raises(SystemExit) as exit:
            main()
    assert exit.value.code == 1 and "cannot be written (No space left on device)" in capsys.readouterr().err


def test_another_failure_is_not_blamed_on_the_output(monkeypatch):
    def fail(self):
        raise OSError(errno.ENOSPC, "elsewhere")

    monkeypatch.setattr(Gallery, "people", fail)
    monkeypatch.setattr(sys, "argv", ["livefaces", "people", "list"])
    with pytest.raises(OSError, match="elsewhere"):
        main()


def test_a_reader_that_has_left_gets_no_message():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = livefaces("people", "list", "--format", "csv", stdout=pipe)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_reader_that_has_left_costs_no_export(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = livefaces("process", ORL["s5"][0], "--boxes", tmp_path / "boxes.csv", "--format", "jsonl", stdout=pipe)
    assert (done.returncode, done.stderr, (tmp_path / "boxes.csv").read_text().count("\n")) == (1, b"", 2)


@pytest.mark.parametrize("format", ["csv", "jsonl", "table"])
def test_redirected_output_keeps_a_name_that_the_code_page_lacks(format, monkeypatch):
    monkeypatch.setattr(sys, "stdout", redirected := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    monkeypatch.setattr(sys, "argv", ["livefaces", "people", "list", "--format", format])
    with pytest.raises(SystemExit):
        main()
    text = redirected.buffer.getvalue().decode("utf-8")
    assert "Łukasz" in (json.loads(text)["name"] if format == "jsonl" else text)


def test_so_do_redirected_messages():
    assert "Łucja" in livefaces("people", "show", "Łucja", PYTHONIOENCODING="cp1252").stderr.decode("utf-8")
