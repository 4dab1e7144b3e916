import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from livefaces.errors import LivefacesError
from livefaces.outputs.files import check_writable, remove_drafts, replacing

KILLED = """
import os, pathlib, sys
from livefaces.outputs.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(9)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs files with modes")


def write(path, text):
    with replacing(path) as draft:
        draft.write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_killed_runs_draft_goes_with_the_next_try_or_a_sweep(tmp_path):
    for name in ("a.mp4", "b.mp4"):
        subprocess.run([sys.executable, "-c", KILLED, tmp_path / name])
    assert list(contents(tmp_path).values()) == ["half", "half"]
    write(tmp_path / "a.mp4", "whole")
    assert sorted(contents(tmp_path).values()) == ["half", "whole"]
    remove_drafts(tmp_path)
    assert contents(tmp_path) == {"a.mp4": "whole"}


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_replaced_file_keeps_its_mode_and_owner_and_the_draft_is_private(tmp_path, mode):
    write(path := tmp_path / "boxes.csv", "old")
    owner = (12, 34) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    path.chmod(mode)
    with replacing(path) as draft:
        draft.write_text("new")
        assert mode_of(draft) == 0o600
    assert (path.read_text(), mode_of(path), (path.stat().st_uid, path.stat().st_gid)) == ("new", mode, owner)


def refuse(*arguments):
    raise PermissionError(13, "Access is denied")


@posix
def test_a_group_that_cannot_be_kept_lets_no_other_in(tmp_path, monkeypatch):
    (path := tmp_path / "boxes.csv").touch(0o640)
    monkeypatch.setattr(os, "chown", refuse)
    write(path, "new")
    assert (path.read_text(), mode_of(path)) == ("new", 0o600)


def test_a_file_that_is_open_in_excel_stays_and_the_new_one_is_saved_beside_it(tmp_path, monkeypatch):
    write(path := tmp_path / "boxes.csv", "old")
    monkeypatch.setattr(Path, "replace", refuse)
    for number, text in enumerate(("newer", "newest"), 1):
        with pytest.raises(LivefacesError, match=f"open in another program.*new-{number}-boxes.csv") as refusal:
            write(path, text)
        assert refusal.value.reason == "in_use"
    assert contents(tmp_path) == {"boxes.csv": "old", "new-1-boxes.csv": "newer", "new-2-boxes.csv": "newest"}


@pytest.mark.parametrize("locked", ["a.csv", "."], ids=["the file", "its folder, which takes the draft"])
def test_what_cannot_be_replaced_is_refused_before_any_work(locked, tmp_path, monkeypatch):
    (tmp_path / "a.csv").touch()
    check_writable(tmp_path / "a.csv", pipe=True)
    monkeypatch.setattr(os, "access", lambda path, mode: not Path(path).samefile(tmp_path / locked))  # root may do all
    with pytest.raises(LivefacesError, match="permissions"):
        check_writable(tmp_path / "a.csv", pipe=True)
