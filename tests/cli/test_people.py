import io
import json
import sys
from datetime import datetime, timedelta

import numpy as np
import pytest

from livefaces.cli import main, people
from livefaces.gallery import Gallery
from tests.visits import log_sighting


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["livefaces", "people", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def records(run):
    def records(*arguments):
        status, out, _ = run(*arguments, "--format", "jsonl")
        assert status == 0
        return [json.loads(line) for line in out.splitlines()]

    return records


@pytest.fixture
def gallery():
    crops, now = np.zeros((2, 112, 92), np.uint8), datetime.now()
    with Gallery() as gallery:
        for name, source in [("Ada", "a.mp4"), ("Ada", "b.mp4"), ("Bea", "c.mp4")]:
            gallery.add(name, crops, source=source)
        gallery.add_lookalike("Ada", crops[:1])
        log_sighting(gallery, "Ada", "door", now - timedelta(3), now - timedelta(3), 0.75, keep_days=9)
        log_sighting(gallery, "Bea", "hall", now, now, 0.5, keep_days=9)
        yield gallery


def samples(gallery):
    return {person.name: person.samples for person in gallery.people()}


@pytest.mark.parametrize("command", [c.name or c.callback.__name__ for c in people.app.registered_commands])
def test_help(run, command):
    status, out, _ = run(command, "--help")
    assert status == 0
    assert all(text in out for text in (f"Example: livefaces people {command}", "--gallery", "--format"))


def test_an_empty_gallery_says_how_to_enrol(run, tmp_path):
    status, out, err = run("list", "--gallery", tmp_path / "new.db")
    assert (status, out, list(tmp_path.iterdir())) == (0, "", [])
    assert "livefaces enrol" in err


def test_list_and_show(gallery, records):
    assert records("list") == [
        {"name": "Ada", "samples": 4, "enrolments": 2},
        {"name": "Bea", "samples": 2, "enrolments": 1},
    ]
    assert [(r["name"], r["kind"], r["id"], r["samples"], r["source"]) for r in records("show", " ADA")] == [
        ("Ada", "enrolment", 1, 2, "a.mp4"),
        ("Ada", "enrolment", 2, 2, "b.mp4"),
        ("Ada", "lookalike", 1, 1, None),
    ]


def test_seen(gallery, records):
    assert [(r["name"], r["source"]) for r in records("seen")] == [("Ada", "door"), ("Bea", "hall")]
    (visit,) = records("seen", "ada")
    assert datetime.fromisoformat(visit["start"]) == gallery.sightings("Ada")[0].start.replace(microsecond=0)
    assert [r["name"] for r in records("seen", "--since", (datetime.now() - timedelta(1)).date())] == ["Bea"]
    assert [r["name"] for r in records("seen", "--until", (datetime.now() - timedelta(1)).date())] == ["Ada"]
    assert [(r["name"], r["visits"], r["here"]) for r in records("seen", "ADA", "--summary")] == [("Ada", 1, False)]


@pytest.mark.parametrize(
    ("arguments", "typed", "after"),
    [
        (["rename", "ada", "Cy"], "", {"Cy": 4, "Bea": 2}),
        (["rename", "ada", "ADA"], "", {"ADA": 4, "Bea": 2}),
        (["merge", "Ada", "bea"], "", {"Bea": 6}),
        (["remove", "Ada", "--yes"], "", {"Bea": 2}),
        (["remove", "Ada"], "y\n", {"Bea": 2}),
        (["remove", "Ada", "--enrolment", "2", "-y"], "", {"Ada": 2, "Bea": 2}),
        (["remove", "Bea", "--enrolment", "3", "-y"], "", {"Ada": 4}),
    ],
)
def test_changes(gallery, run, arguments, typed, after):
    status, _, err = run(*arguments, typed=typed)
    assert (status, samples(gallery)) == (0, after)
    assert ("backups, saved results" in err) == (arguments[0] == "remove")


def test_a_lookalike_is_taken_back(gallery, records):
    assert records("remove", "Ada", "--lookalike", 1, "--yes") == [{"name": "Ada", "removed": 1}]
    assert (gallery.lookalikes("Ada"), samples(gallery)) == ([], {"Ada": 4, "Bea": 2})


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["show", "Cy"], 1, 'nobody called "Cy"'),
        (["seen", "\x1b[2J"], 1, 'nobody called "\\x1b[2J"'),
        (["seen", "--since", "0001-01-01"], 2, "no date after 1970"),
        (["seen", "--since", "today", "--until", "yesterday"], 2, "swap them"),
        (["show", "Ada", "--gallery", "~no-such-user/g.db"], 1, "nobody called"),
        (["rename", "Ada", "BEA"], 1, "people merge"),
        (["rename", "Ada", "a\tb"], 2, "control character"),
        (["merge", "Ada", "ada"], 2, "already one person"),
        (["merge", "Ada", "Cy"], 1, 'nobody called "Cy"'),
        (["remove", "Ada", "--enrolment", "3", "-y"], 1, '"Ada" has no enrolment 3'),
        (["remove", "Ada", "--enrolment", "0", "-y"], 1, '"Ada" has no enrolment 0'),
        (["remove", "Bea", "--lookalike", "1", "-y"], 1, '"Bea" has no look-alike 1'),
        (["remove", "Ada", "--enrolment", "1", "--lookalike", "1"], 2, "not both"),
    ],
)
def test_refusals(gallery, run, arguments, status, cause):
    before = gallery.revision()
    code, out, err = run(*arguments)
    assert (code, out, err.count("\n"), gallery.revision()) == (status, "", 1, before)
    assert cause in err


@pytest.mark.parametrize("typed", ["", "\n", "n\n"])
def test_removal_needs_a_yes(gallery, run, typed):
    status, _, err = run("remove", "Ada", typed=typed)
    assert (status, samples(gallery)) == (1, {"Ada": 4, "Bea": 2})
    assert 'Erase "Ada" (4 samples)' in err
    assert "--yes" in err


def test_removal_is_of_what_was_asked_about(gallery, run, monkeypatch):
    monkeypatch.setattr("typer.confirm", lambda *_, **__: gallery.merge("Bea", "Ada") or True)
    assert (run("remove", "Ada")[0], samples(gallery)) == (1, {"Ada": 6})


@pytest.mark.parametrize(("name", "format", "shown"), [("[red]x", "table", "[red]x "), ("=1+1", "csv", "\n'=1+1,")])
def test_names_stay_text(gallery, run, name, format, shown):
    assert shown in run("rename", "Ada", name, "--format", format)[1]


@pytest.mark.parametrize("command", ["backup", "purge"])
def test_expired_sightings_leave_the_file_and_reach_no_backup(gallery, run, records, tmp_path, command):
    long_ago, file = datetime(2020, 1, 1), gallery.path
    log_sighting(gallery, "Ada", "garden-camera", long_ago, long_ago, 0.5, keep_days=1)
    assert b"garden-camera" in file.read_bytes()
    if command == "backup":
        file = tmp_path / "copy.db"
        assert records("backup", file) == [{"file": str(file), "people": 2}]
    else:
        assert run("purge")[0] == 0
    assert b"garden-camera" not in file.read_bytes()
    assert len(records("seen", "--gallery", file)) == 2
