import os
import signal
import sqlite3
import traceback
from contextlib import closing

import numpy as np
import pytest

from livefaces.gallery import Gallery


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "faces" / "gallery.db") as gallery:
        yield gallery


@pytest.fixture(scope="session")
def crops():
    """Seeded noise, so that any 16 bytes of it tell which crops they came from."""
    return lambda seed, count=2: np.random.default_rng(seed).integers(0, 256, (count, 112, 92), np.uint8)


@pytest.fixture(scope="session")
def assert_sound():
    def check(path):
        with closing(sqlite3.connect(path)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert connection.execute("PRAGMA foreign_key_check").fetchall() == []

    return check


class Child:
    """A function running in a forked process, which spares it Python's start-up."""

    def __init__(self, function, *arguments):
        self.status, self.pid = None, os.fork()
        if not self.pid:
            try:
                function(*arguments)
            except BaseException:
                os.write(2, traceback.format_exc().encode())
                os._exit(1)
            os._exit(0)

    def wait(self):
        if self.status is None:
            self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.status

    def kill(self):
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)
        return self.wait()


@pytest.fixture
def fork():
    """Close galleries before calling it: SQLite's locks do not survive a fork."""
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    children = []

    def start(function, *arguments):
        children.append(Child(function, *arguments))
        return children[-1]

    yield start
    for child in children:
        child.kill()
