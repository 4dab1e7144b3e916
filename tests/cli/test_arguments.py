"""Arguments as Windows hands them over: with nothing expanded."""

import os
import shutil
from types import SimpleNamespace

import pytest

from livefaces.gallery import Gallery
from tests.live.command import records, run
from tests.scenes import ORL


@pytest.fixture(autouse=True)
def windows(monkeypatch, tmp_path):
    monkeypatch.setattr("livefaces.cli.arguments.WINDOWS", True)
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    for variable in ("HOME", "USERPROFILE", "word"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for name, photo in zip(("a1.jpg", "a2.jpg", "a[1].jpg"), ORL["s5"], strict=False):
        shutil.copy(photo, name)


def test_a_password_arrives_as_typed(capsys, monkeypatch):
    given = []
    monkeypatch.setattr("livefaces.live.Watch", lambda *sources, **options: None)
    monkeypatch.setattr("livefaces.cli.watch_settings.labelled_sources", lambda typed, *rest: given.extend(typed) or [])
    monkeypatch.setattr("livefaces.cli.watch_loop.run_watch", lambda *_, mqtt, **options: given.append(mqtt))
    stream, broker = "rtsp://ada:pa$word%word%$$@127.0.0.1/a?b=*", "mqtt://ada:${word}%%@127.0.0.1"
    assert run(capsys, "watch", stream, "--mqtt", broker)[0] == 0
    assert given == [stream, broker]


@pytest.mark.parametrize("name", ["*", "~", "$word"])
def test_so_does_a_name(capsys, name):
    assert run(capsys, "enrol", name, "a?.jpg")[0] == 0
    with Gallery() as gallery:
        assert [enrolment.source for enrolment in gallery.enrolments(name)] == ["a1.jpg and 1 more"]


def test_files_may_have_wildcards_brackets_and_a_home(capsys, tmp_path):
    status, out, err = run(capsys, "identify", "a?.jpg", "a[1].jpg", "~/a2.*", "b*.jpg", "--format", "jsonl")
    assert [record["source"] for record in records(out)] == ["a1.jpg", "a2.jpg", "a[1].jpg", f"{tmp_path}/a2.jpg"]
    assert status == 1 and "b*.jpg: no such file" in err
