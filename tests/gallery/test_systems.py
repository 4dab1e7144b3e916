"""What the gallery's file needs on Windows and macOS."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from livefaces.gallery import file


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a file with backslashes in its name")
@pytest.mark.parametrize("path", [r"\\nas\faces\gallery.db", r"C:\Łukasz\50%41 #1?.db"])
def test_sqlite_is_given_a_windows_path_unchanged(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(path).touch()
    with closing(file.connect(PureWindowsPath(path))) as connection:
        assert connection.execute("PRAGMA database_list").fetchone()[2] == str(Path(path).resolve())


def test_commits_and_backups_are_synced_past_the_drives_cache(gallery, crops, tmp_path, monkeypatch):
    settings = []

    class Telling(sqlite3.Connection):
        def close(self):
            settings.append(self.execute("PRAGMA fullfsync").fetchone()[0])
            super().close()

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **options: connect(*given, **options, factory=Telling))
    gallery.add("Ada", crops(0), source="")
    gallery.backup(tmp_path / "copy.db")
    gallery.close()
    assert settings == [1, 1]
