"""The file index of `results.db`: which stored video a file is, after it was moved, edited or replaced."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from livefaces.archive.database import Database
from livefaces.archive.plan import measure, place_of, stamp_of
from livefaces.errors import MediaError

DIGEST_BLOCK_COUNT = 16
DIGEST_BLOCK_BYTES = 16_384


@dataclass(frozen=True)
class VideoRecord:
    """A row of `videos`. `moved_from` is the path that the file had before this run, if that differs."""

    id: int
    duration: float
    rate: float
    moved_from: str | None = None


class _VideoRow(NamedTuple):
    id: int
    duration: float
    rate: float
    path: bytes | None
    fingerprint: str
    change_time: int | None
    digest: str | None
    checksum: str | None


class _SourceFile:
    """The properties that identify an input file, from the cheapest to the most exact."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.path = place_of(source)
        self.fingerprint = stamp_of(source)
        # An editor may preserve the size and the modification time, but it cannot preserve this.
        self.change_time = Path(source).stat().st_ctime_ns

    @cached_property
    def digest(self) -> str:
        """A hash of the size and of evenly spaced blocks. It selects the rows that `checksum` then verifies."""
        with _open_for_hashing(self.source) as file:
            size = file.seek(0, os.SEEK_END)
            digest = hashlib.sha256(str(size).encode())
            for index in range(DIGEST_BLOCK_COUNT):
                file.seek(max(0, size - DIGEST_BLOCK_BYTES) * index // (DIGEST_BLOCK_COUNT - 1))
                digest.update(file.read(DIGEST_BLOCK_BYTES))
        return digest.hexdigest()[:32]

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of every byte."""
        with _open_for_hashing(self.source) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def is_unmodified_since(self, row: _VideoRow) -> bool:
        return (row.fingerprint, row.change_time) == (self.fingerprint, self.change_time)

    def has_content(self, row: _VideoRow) -> bool:
        """Return whether the file is known to have the bytes that the results of `row` were computed from."""
        return row.checksum == self.checksum if row.checksum else row.fingerprint == self.fingerprint


class FileIndex:
    """Maps the files of one run to rows of `videos`."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._displaced: list[tuple[int, bytes]] = []  # the id and former path of each row whose path was taken
        self._find_mount_point = cache(_find_mount_point)

    def register(self, source: str) -> VideoRecord:
        """Return the record of `source`, and add or update its row. Call `merge_displaced` after the last file.

        A file that cannot be opened raises `MediaError` and changes no row.
        """
        file = _SourceFile(source)
        occupant = self._fetch_occupant(file)
        if occupant and file.is_unmodified_since(occupant):
            return VideoRecord(occupant.id, occupant.duration, occupant.rate)
        row = self._find_original(file, occupant)
        is_same_content = row is not None and file.has_content(row)
        duration, rate = (row.duration, row.rate) if row and is_same_content else measure(source)
        mount_point = os.fsencode(self._find_mount_point(Path(source).absolute().parent))
        values = file.path, file.fingerprint, file.change_time, file.digest, duration, rate, mount_point
        columns = "place, stamp, change_time, digest, duration, rate, mount_point"
        if occupant and occupant != row:  # its content may still be found under another path in this run
            self._db.change("UPDATE videos SET place = NULL WHERE id = ?", occupant.id)
            self._displaced.append((occupant.id, file.path))
        if row is None:
            video_id = self._db.change(f"INSERT INTO videos ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", *values)
            return VideoRecord(video_id, duration, rate)
        self._db.change(f"UPDATE videos SET ({columns}) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?", *values, row.id)
        if not is_same_content:
            self._db.change("UPDATE segments SET outdated = 1 WHERE video = ?", row.id)
        is_moved = row.path not in (file.path, None)
        return VideoRecord(row.id, duration, rate, os.fsdecode(row.path) if row.path and is_moved else None)

    def merge_displaced(self) -> None:
        """Give the history of each replaced content to the row that now has its path.

        That row is scanned again even if it has results, because the history may hold later corrections.
        """
        for video_id, path in self._displaced:
            if self._db.query("SELECT 1 FROM videos WHERE id = ? AND place IS NULL", video_id):
                ((successor_id,),) = self._db.query("SELECT id FROM videos WHERE place = ?", path)
                video_ids = successor_id, video_id
                self._db.change("UPDATE segments SET outdated = 1, video = ?1 WHERE video IN (?1, ?2)", *video_ids)
                self._db.change("UPDATE OR IGNORE former_digests SET video = ?1 WHERE video = ?2", *video_ids)
                self._db.change("DELETE FROM videos WHERE id = ?", video_id)

    def find(self, source: str) -> VideoRecord | None:
        """Return the record of any row with the content of `source`, or None. It changes no row."""
        file = _SourceFile(source)
        row = self._fetch_occupant(file)
        if not (row and file.is_unmodified_since(row)):
            row = next(filter(file.has_content, self._fetch_rows("digest = ?", file.digest)), None)
        return VideoRecord(row.id, row.duration, row.rate) if row else None

    def store_checksum(self, video_id: int, source: str) -> None:
        """Hash a file that has just been scanned, unless its row has a checksum or the file has changed since.

        Hashing in `register` would read a whole new library before the first result.
        """
        for row in self._fetch_rows("id = ? AND checksum IS NULL", video_id):
            with suppress(MediaError):  # without a checksum, any change of the fingerprint causes a rescan
                checksum = _SourceFile(source).checksum
                if _SourceFile(source).is_unmodified_since(row):
                    self._db.change("UPDATE videos SET checksum = ? WHERE id = ?", checksum, video_id)

    def _find_original(self, file: _SourceFile, occupant: _VideoRow | None) -> _VideoRow | None:
        """Return the row that `file` continues: the one at its path, or one whose file has left its own path."""
        candidates = self._fetch_rows("digest = ?", file.digest)
        # Format 1 stored no digest, so a moved file is known by its size, and by its modification time or its name.
        size = file.fingerprint.split()[0]
        for row in self._fetch_rows("digest IS NULL AND stamp GLOB ?", f"{size} *"):
            has_same_name = Path(os.fsdecode(row.path or b"")).name == Path(file.source).name
            if has_same_name or row.fingerprint == file.fingerprint:
                candidates.append(row)
        matches = [
            row
            for row in candidates
            if (row == occupant or not _is_at_stored_path(row)) and (not row.checksum or file.has_content(row))
        ]
        # Identical copies may have moved together. A move preserves the modification time.
        return max(
            matches,
            key=lambda row: (row == occupant, row.fingerprint == file.fingerprint, self._fetch_correction_time(row.id)),
            default=None,
        )

    def _fetch_correction_time(self, video_id: int) -> float:
        """Return when the user last split or named an appearance of a video, in seconds since 1970, or 0."""
        segment_ids = "SELECT +id FROM segments WHERE video = ?"
        select = f"SELECT coalesce(max(correction_time), 0) FROM appearances WHERE segment IN ({segment_ids})"
        return self._db.query(select, video_id)[0][0]

    def _fetch_occupant(self, file: _SourceFile) -> _VideoRow | None:
        return next(iter(self._fetch_rows("place = ?", file.path)), None)

    def _fetch_rows(self, condition: str, *values: object) -> list[_VideoRow]:
        select = "SELECT id, duration, rate, place, stamp, change_time, digest, checksum FROM videos"
        return [_VideoRow(*row) for row in self._db.query(f"{select} WHERE {condition}", *values)]


def is_deleted(path: str | Path) -> bool:
    """Return whether `path` is known not to exist. A file in an unreadable directory is not."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _is_at_stored_path(row: _VideoRow) -> bool:
    """Return whether the file of `row` may still be at its path, so that a file like it is a copy."""
    if row.path is None or is_deleted(path := os.fsdecode(row.path)):
        return False
    try:
        file = _SourceFile(path)
        return file.fingerprint == row.fingerprint or row.digest in (None, file.digest)
    except MediaError:
        return True


def _find_mount_point(directory: Path) -> Path:
    directory = Path(os.path.realpath(directory))
    return next(filter(os.path.ismount, (directory, *directory.parents)), directory)


@contextmanager
def _open_for_hashing(source: str) -> Iterator[BufferedReader]:
    try:
        with Path(source).open("rb") as file:
            yield file
    except OSError as error:
        raise MediaError(f"{source}: it cannot be read ({error.strerror}). Check the file and its disk.") from None
