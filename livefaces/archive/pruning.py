"""Drop the results of deleted files, but not those of files on a disk that is not mounted."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from livefaces.archive.catalogue import is_deleted
from livefaces.archive.database import Database
from livefaces.archive.plan import place_of
from livefaces.errors import MediaError
from livefaces.media.folders import MEDIA_SUFFIXES, files_in
from livefaces.text import counted

MIN_WHOLE_DISK_FILE_COUNT = 3  # fewer files than this are plausibly all deleted at once


class PruneResult(NamedTuple):
    """The paths whose results were dropped, and an error message for each directory that seems to be missing."""

    dropped_paths: list[str]
    errors: dict[str, str]


class _StoredFile(NamedTuple):
    path: Path
    mount_point: Path | None
    is_deleted: bool


class Pruner:
    """Prunes the files at or under `paths`. Create it before a run adds its files, which show nothing about a disk."""

    def __init__(self, db: Database, paths: Iterable[str | os.PathLike[str]]) -> None:
        self._db = db
        self._roots = {Path(os.fsdecode(place_of(os.fspath(path)))) for path in paths}
        self._earlier_paths: dict[int, bytes] = dict(db.query("SELECT id, place FROM videos"))

    def prune(self, *, force: bool) -> PruneResult:
        """Drop the results of the files that no longer exist. Without `force`, those of a missing disk stay."""
        files = self._list_stored_files()
        detector = _MissingDiskDetector(self._roots, files)
        dropped_paths: list[str] = []
        kept_counts: Counter[tuple[Path, str]] = Counter()
        with self._db.whole():
            for file in (file for file in files if file.is_deleted):
                if not force and (evidence := detector.find_evidence(file)):
                    kept_counts[evidence] += 1
                    continue
                self._db.change("DELETE FROM videos WHERE place = ?", os.fsencode(file.path))
                self._db.scrub_afterwards()
                dropped_paths.append(str(file.path))
        errors = {
            str(directory): f"{directory}: {cause}, so its disk may be missing, and the results of "
            f"{counted(file_count, 'file')} were not pruned. Mount the disk, or prune with the force option."
            for (directory, cause), file_count in kept_counts.items()
        }
        return PruneResult(dropped_paths, errors)

    def _list_stored_files(self) -> list[_StoredFile]:
        """Return the files under the roots that were stored before this run, at their present paths."""
        earlier_paths = set(self._earlier_paths.values())
        files = []
        for video_id, raw_path, mount_point in self._db.query(
            "SELECT id, place, mount_point FROM videos ORDER BY place"
        ):
            path = Path(os.fsdecode(raw_path))
            was_stored = video_id in self._earlier_paths or raw_path in earlier_paths
            if was_stored and not self._roots.isdisjoint(_list_ancestors(path)):
                files.append(_StoredFile(path, mount_point and Path(os.fsdecode(mount_point)), is_deleted(path)))
        return files


class _MissingDiskDetector:
    """`files` are all the stored files at or under `roots`."""

    def __init__(self, roots: set[Path], files: list[_StoredFile]) -> None:
        self._roots = roots
        self._file_counts = Counter(ancestor for file in files for ancestor in _list_ancestors(file.path))
        self._occupied_directories = {parent for file in files if not file.is_deleted for parent in file.path.parents}
        self._has_media = cache(_has_media)

    def find_evidence(self, file: _StoredFile) -> tuple[Path, str] | None:
        """Return the directory and the cause that suggest that the disk of a deleted `file` is missing, or None."""
        mount_point = file.mount_point
        if mount_point and mount_point not in self._occupied_directories and not os.path.ismount(mount_point):
            return mount_point, "nothing is mounted here any more"
        for directory in file.path.parents:
            if is_deleted(directory):
                if self._roots.isdisjoint(directory.parents):
                    return directory, "this directory does not exist"
            elif directory in self._occupied_directories or self._has_media(directory):
                break
            else:
                return directory, "this directory holds no photo or video"
        for root in self._roots.intersection(file.path.parents):
            if root not in self._occupied_directories and self._file_counts[root] >= MIN_WHOLE_DISK_FILE_COUNT:
                return root, "none of the files that were stored for this directory is in it"
        return None


def _list_ancestors(path: Path) -> list[Path]:
    return [path, *path.parents]


def _has_media(directory: Path) -> bool:
    with suppress(MediaError):  # such as a link to a disk that is not mounted
        return bool(files_in(directory, MEDIA_SUFFIXES))
    return False
