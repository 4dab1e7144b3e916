"""The gallery as a file: where it is, how it is opened, and what to tell the user when that fails."""

import os
import shutil
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import platformdirs

from livefaces.errors import GalleryError
from livefaces.gallery.schema import APPLICATION_ID, FORMAT

OWNER_ONLY = 0o600  # SQLite gives the journal the mode of its database
# A change stays in memory up to 266 MB (about 25,000 crops). Once it spills, readers wait for its end.
SPILL_PAGES = 65_000  # not a multiple of 256, which SQLite reads as "never spill"
DRAFT = "draft.db"

NOT_A_GALLERY = "is not a livefaces gallery; give another path"
DAMAGED = "is damaged; put a backup in its place"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "is kept busy by another program; try again when that has finished",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check the permissions of the file and its folder",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_FULL: "cannot be written, as the disk is full; free some space and try again",
    sqlite3.SQLITE_IOERR: "met a disk error; check the disk, its free space and your quota",
    sqlite3.SQLITE_NOTADB: NOT_A_GALLERY,
    sqlite3.SQLITE_READONLY: "is read-only; make the file and its folder writable",
}
_REASONS = {sqlite3.SQLITE_BUSY: "busy", sqlite3.SQLITE_NOTADB: "not_a_gallery"}


def default_path() -> Path:
    return Path(os.environ.get("LIVEFACES_GALLERY") or platformdirs.user_data_path("livefaces", False) / "gallery.db")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns SQLite's and the system's errors into one line about `path`."""
    try:
        yield
    except sqlite3.Error as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        cause = _CAUSES.get(primary_code, f"cannot be used ({error}); check that it is a sound gallery")
        raise GalleryError(f"{path} {cause}", _REASONS.get(primary_code)) from error
    except OSError as error:
        raise GalleryError(f"{path} cannot be used ({error.strerror}); check the path and its disk") from error


def identity(path: Path) -> tuple[int, int] | None:
    """Tells the file from another that is moved into its place. None if there is no file."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise GalleryError(f"{path} {NOT_A_GALLERY}", "not_a_gallery")
    return status.st_dev, status.st_ino


def create_empty(path: Path) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.touch(OWNER_ONLY)


def connect(path: Path) -> sqlite3.Connection:
    """Opens an existing file, for reading only if it cannot be written.

    It keeps SQLite's rollback journal. A write-ahead log would hold removed faces for as long as anybody reads,
    could not be opened in a read-only folder, and would make the gallery three files.
    """
    # Not `as_uri`, which makes a network share's server the URI's host, and SQLite refuses one.
    uri = f"file:{quote(os.fsencode(path), safe='')}?mode=rw"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def configure(connection: sqlite3.Connection) -> None:
    # EXTRA also syncs the journal's deletion, which is the commit, so that a power cut cannot undo it.
    # On macOS, only fullfsync gets a sync past the drive's cache.
    durable = "synchronous = EXTRA", "fullfsync = ON"
    for setting in ("foreign_keys = ON", "secure_delete = ON", *durable, f"cache_spill = {SPILL_PAGES}"):
        connection.execute(f"PRAGMA {setting}")


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file, which is what a first write leaves if it is cut short. Refuses anything else."""
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        if path.stat().st_size:
            raise GalleryError(f"{path} {NOT_A_GALLERY}", "not_a_gallery")
        return 0
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise GalleryError(f"{path} is from a newer release (format {version}, not {FORMAT}); upgrade livefaces")
    return version


@contextmanager
def drafting(target: Path) -> Iterator[sqlite3.Connection]:
    """A new database, which becomes `target` if the block ends well. Its lock shows that its program still runs."""
    with explained(target), tempfile.TemporaryDirectory(".partial", "backup-", target.parent) as scratch:
        for folder in target.parent.glob("backup-*.partial"):
            _remove_if_abandoned(folder)
        create_empty(draft := Path(scratch, DRAFT))
        with closing(connect(draft)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
            configure(connection)
            yield connection
        draft.rename(target)


def _remove_if_abandoned(folder: Path) -> None:
    """The draft of a killed backup holds faces, which no removal would reach."""
    with suppress(OSError, sqlite3.Error):  # it is in use, or somebody else's
        with closing(connect(folder / DRAFT)) as connection:
            connection.executescript("PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; ROLLBACK")
        shutil.rmtree(folder)
