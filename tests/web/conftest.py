import shutil

import pytest

from livefaces import Archive
from livefaces.demo.film import repeat_film, write_film
from tests.scenes import ORL
from tests.web.serving import TOKEN, client_of, served


@pytest.fixture(autouse=True)
def known_token(monkeypatch):
    monkeypatch.setenv("LIVEFACES_TOKEN", TOKEN)


@pytest.fixture
def server(knows_three):
    with served(knows_three.gallery.path) as server:
        yield server


@pytest.fixture
def client(server):
    with client_of(server.url) as client:
        yield client


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """A minute of s5 beside the stranger s16."""
    write_film(path := tmp_path_factory.mktemp("film") / "door.mp4", [(2, [ORL["s5"][7:9], ORL["s16"][:2]])], rate=10)
    return repeat_film(path, 30)


@pytest.fixture(scope="session")
def processed(tmp_path_factory, three_people):
    folder = tmp_path_factory.mktemp("processed")
    write_film(folder / "party.mp4", [(1.5, [ORL["s16"][:3], ORL["s18"][:3]])], rate=10)
    with Archive(folder / "results", gallery=three_people) as archive:
        archive.process(folder / "party.mp4", keep_faces=True, jobs=1)
    return folder / "results"


@pytest.fixture
def results(processed, tmp_path):
    """A results folder with two strangers."""
    return shutil.copytree(processed, tmp_path / "results")
