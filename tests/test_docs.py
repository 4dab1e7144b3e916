"""The manual's examples run, its links lead somewhere, and every command explains itself."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from livefaces import Watch
from livefaces.cli.app import app
from livefaces.demo.film import write_film
from tests.camera import StandInCamera
from tests.scenes import ORL

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture
def examples_folder(tmp_path, monkeypatch):
    """The files and the camera that the examples name. A watch ends after a second and a half of frames."""
    write_film(tmp_path / "ada.mp4", [(1, [ORL["s5"][:3]])])
    write_film(tmp_path / "party.mp4", [(1, [ORL["s5"][7:8], ORL["s16"][:1]])])
    shutil.copy(ORL["s5"][8], tmp_path / "visitor.jpg")
    (tmp_path / "videos").mkdir()
    shutil.copy(tmp_path / "party.mp4", tmp_path / "videos")
    for number, photos in enumerate(islice(ORL.values(), 3), 1):
        shutil.copytree(photos[0].parent, tmp_path / f"orl/s{number}")
    StandInCamera(monkeypatch, tmp_path / "party.mp4")
    endless = Watch.__iter__
    monkeypatch.setattr(Watch, "__iter__", lambda watch: islice(endless(watch), 45))
    monkeypatch.chdir(tmp_path)


def test_the_readmes_commands_name_ada(examples_folder):
    lines = [shlex.split(line, comments=True) for block in blocks(PAGES[0], "sh") for line in block.splitlines()]
    commands = [line[1:] for line in lines if line[:1] == ["livefaces"]]
    assert [command[0] for command in commands] == ["enrol", "watch", "process"]
    for command in commands:
        done = CliRunner().invoke(app, command, catch_exceptions=False)
        assert (done.exit_code, "Ada" in done.stdout) == (0, True), done.output


def test_the_family_walk_through_ends_with_a_reel_and_a_hidden_copy(examples_folder, otio):
    Path("videos").rename("family")
    page = ROOT / "docs/family-footage.md"
    for line in "".join(blocks(page, "sh")).splitlines():
        done = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
        assert done.exit_code == 0, (line, done.output)
    assert list(Path("results/clips/Ada").glob("*.mp4")) and Path("ada.otio").exists() and Path("public.mp4").exists()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, examples_folder, capsys):
    CliRunner().invoke(app, ["enrol", "Ada", "ada.mp4"])
    for example in blocks(page, "python"):
        exec(example, {"__name__": "__main__"})
        assert ("s1" if page.name == "methods.md" else "Ada") in capsys.readouterr().out, example


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def commands_under(command, *words):
    if not getattr(command, "commands", None):
        yield words
    for name, child in getattr(command, "commands", {}).items():
        yield from commands_under(child, *words, name)


@pytest.mark.parametrize("words", list(commands_under(typer.main.get_command(app))), ids=" ".join)
def test_help_has_an_example_and_the_shared_options(words):
    text = CliRunner().invoke(app, [*words, "--help"]).stdout
    assert re.search(r"Examples?:\s+livefaces ", text)
    assert "--gallery" in text or words in [("demo",), ("find",)]  # one has its own, and the other needs none
    assert "--format" in text


def test_the_shell_completes_commands():
    asking = {"_LIVEFACES_COMPLETE": "complete_bash", "COMP_WORDS": "livefaces people re", "COMP_CWORD": "2"}
    script = shutil.which("livefaces", path=Path(sys.executable).parent)
    done = subprocess.run([script], env=os.environ | asking, capture_output=True, text=True)
    assert sorted(done.stdout.split()) == ["remove", "rename"]
