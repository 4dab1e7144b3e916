import os
import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
SKIPPED = "livefaces/skipped"  # a key in pytest's cache


def missing(what):
    """CI installs everything, so a skip there would hide a gap."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def pytest_addoption(parser):
    parser.addoption("--last-skipped", action="store_true", help="run only the tests that the last run skipped")


def pytest_collection_modifyitems(config, items):
    if config.getoption("last_skipped"):
        skipped = set(config.cache.get(SKIPPED, []))
        items[:] = [item for item in items if item.nodeid in skipped]
        if lost := skipped - {item.nodeid for item in items}:
            raise pytest.UsageError(f"skipped last time, and not collected now: {sorted(lost)}")


def pytest_terminal_summary(terminalreporter, config):
    if hasattr(config, "cache"):
        config.cache.set(SKIPPED, [report.nodeid for report in terminalreporter.stats.get("skipped", [])])


@pytest.fixture(scope="session")
def shared():
    """The folder of measuring data beside the clone."""
    if not (SHARED / "data").is_dir():
        missing("the measuring data in ../shared")
    return SHARED / "data"


@pytest.fixture(scope="session")
def program():
    """Finds a program on PATH by its name."""
    return lambda name: shutil.which(name) or missing(f"the program {name}")


@pytest.fixture(scope="session")
def font():
    """Finds one of the system's fonts by its file's name."""
    from livefaces.outputs.lettering import font_files

    return lambda name: next((file for file in font_files() if file.name == name), None) or missing(f"the font {name}")


@pytest.fixture(scope="session")
def otio():
    """OpenTimelineIO, which the tests do not install, since pip has to compile it."""
    return import_module("opentimelineio") if find_spec("opentimelineio") else missing("the extra `timeline`")


@pytest.fixture(autouse=True)
def no_real_gallery(tmp_path, monkeypatch):
    monkeypatch.setenv("LIVEFACES_GALLERY", str(tmp_path / "default-gallery.db"))


@pytest.fixture(scope="session")
def three_people(tmp_path_factory):
    """The path of a gallery of `scenes.ENROLLED`, from their first five photos. Copy it before changing it."""
    from livefaces import Recognizer
    from tests.scenes import ENROLLED, ORL

    with Recognizer(tmp_path_factory.mktemp("three") / "gallery.db") as recognizer:
        for person in ENROLLED:
            recognizer.enrol(person, *ORL[person][:5])
    return recognizer.gallery.path


@pytest.fixture
def knows_three(three_people, tmp_path):
    """A recognizer on its own copy of that gallery."""
    from livefaces import Recognizer

    with Recognizer(shutil.copy(three_people, tmp_path / "three.db")) as recognizer:
        yield recognizer
