import pytest

from livefaces import Recognizer
from livefaces.archive import plan
from livefaces.archive.archive import Archive
from tests.archive.films import ADA, BEA, CY, film, photos


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    """Ada and Bea together for 3 s; Cy and then Ada, in a file of the same name; Bea alone."""
    folder = tmp_path_factory.mktemp("videos")
    film(folder / "a/clip.mp4", (3, ADA, BEA))
    film(folder / "b/clip.mp4", (1.5, CY), (1.5, ADA))
    film(folder / "c.mp4", (1.5, BEA))
    (folder / "notes.txt").write_text("not a video")
    return folder


@pytest.fixture
def enrol():
    def enrol(name, person):
        with Recognizer() as recognizer:
            recognizer.enrol(name, *photos(person))

    return enrol


@pytest.fixture
def short_segments(monkeypatch):
    monkeypatch.setattr(plan, "SEGMENT_SECONDS", 1.5)


@pytest.fixture
def process():
    """One whole run. Gives its result, and the seconds of video that it had to scan."""

    def process(*paths, out=None, jobs=1, settings=None, **options):
        totals = {}
        with Archive(out, **settings or {}) as archive:
            found = archive.process(
                *paths, jobs=jobs, progress=lambda stage, _, total: totals.update({stage: total}), **options
            )
        return found, round(totals["Scanning"], 1)

    return process
