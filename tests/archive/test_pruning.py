"""`--prune` drops the results of deleted files, says which, and keeps those of a missing disk."""

import os
import shutil

import cv2
import pytest

from livefaces import Archive
from tests.archive.command import livefaces  # noqa: F401
from tests.scenes import STRANGERS, photo, scene

# ruff: noqa: F811


@pytest.fixture
def library(tmp_path):
    """Return a directory with one photo of a stranger, and three more in its subdirectory `disk`."""
    (directory := tmp_path / "library/disk").mkdir(parents=True)
    for index, person in enumerate(STRANGERS):
        image = scene((photo(person), 120, 90, 70), size_wh=(240, 180))
        cv2.imwrite((directory if index else directory.parent) / f"{index}.png", image)
    return directory.parent


@pytest.fixture
def run_process(livefaces):
    return lambda *arguments: livefaces("process", *arguments, "--out", "results", "--jobs", 1)


def count_strangers():
    with Archive("results") as archive:
        return len(archive.strangers())


def test_each_dropped_file_is_reported(library, run_process):
    run_process(library)
    assert "Pruned 0 files." in run_process(library, "--prune")[2]
    shutil.rmtree(library / "disk")
    status, _, messages = run_process(library, "--prune")
    assert status == 0
    assert all(f"Pruned the results of {library / 'disk' / name}" in messages for name in ("1.png", "2.png", "3.png"))
    assert count_strangers() == 1


@pytest.mark.parametrize(
    ("replace_disk", "path", "cause"),
    [
        (lambda disk: disk.mkdir(), "library", "holds no photo or video"),
        (lambda disk: disk.mkdir(), "library/disk", "holds no photo or video"),
        (lambda disk: disk.mkdir() or (disk / "README.txt").touch(), "library", "holds no photo or video"),
        (lambda disk: disk.symlink_to("unmounted"), "library", "holds no photo or video"),
        (lambda disk: None, "library/disk", "does not exist"),
        (lambda disk: None, "library/disk/1.png", "does not exist"),
        (lambda disk: disk.mkdir() or cv2.imwrite(disk / "other.png", scene()), "library/disk", "none of the files"),
    ],
)
def test_a_missing_disk_keeps_its_results(library, run_process, replace_disk, path, cause):
    run_process(library)
    shutil.rmtree(library / "disk")
    replace_disk(library / "disk")
    status, _, messages = run_process(path, "--prune")
    assert status == 1
    assert cause in messages
    assert "its disk may be missing" in messages
    assert count_strangers() == 4


def test_a_mount_point_that_vanished_keeps_its_results_until_pruning_is_forced(library, run_process, monkeypatch):
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda path: path in (library / "disk", library.parents[-1]))
        run_process(library)
    shutil.rmtree(library / "disk")
    assert "nothing is mounted here" in run_process(library, "--prune")[2]
    assert count_strangers() == 4
    assert run_process(library, "--prune", "--force")[0] == 0
    assert count_strangers() == 1


def test_force_without_prune_is_refused(library, run_process):
    assert run_process(library, "--force")[0] == 2
