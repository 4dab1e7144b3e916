"""results.db: one SQLite file that only its owner can read, and one run at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from livefaces.archive import schema
from livefaces.errors import LivefacesError
from livefaces.gallery.file import create_empty
from livefaces.gallery.schema import run_each

FILE_NAME = "results.db"


class Database:
    """With no folder, it is SQLite's own temporary database, which is gone however the program ends."""

    def __init__(self, folder: Path | None) -> None:
        self._name = folder / FILE_NAME if folder else "the temporary folder"
        self._depth, self._scrub_owed = 0, False
        self.is_persistent = folder is not None
        with self._explained():
            if folder:
                create_empty(folder / FILE_NAME)
            self._db = sqlite3.connect(self._name if folder else "", timeout=1)
        try:
            self._prepare()
        except LivefacesError:
            self.close()
            raise

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    def change(self, sql: str, *values: object) -> int:
        """Returns the id of the row that it inserted."""
        with self._explained():
            return self._db.execute(sql, values).lastrowid or 0

    @contextmanager
    def whole(self) -> Iterator[None]:
        """The end of the outermost saves every change so far."""
        self._depth += 1
        try:
            with self._explained(), self._db if self._depth == 1 else nullcontext():
                yield
        finally:
            self._depth -= 1
        if self._scrub_owed and not self._depth:
            self._scrub_owed = False
            self.query("VACUUM")

    def scrub_afterwards(self) -> None:
        """Has the file rewritten, since SQLite leaves stale copies of the rows that it has moved."""
        self._scrub_owed = True

    def note(self, key: str) -> str:
        return next((value for (value,) in self.query("SELECT value FROM notes WHERE key = ?", key)), "")

    def set_note(self, key: str, value: str) -> None:
        with self.whole():
            self.change("REPLACE INTO notes VALUES (?, ?)", key, value)

    def close(self) -> None:
        self._db.close()

    def _prepare(self) -> None:
        for setting in ("locking_mode = EXCLUSIVE", "foreign_keys = ON", "secure_delete = ON", "fullfsync = ON"):
            self.query(f"PRAGMA {setting}")
        with self.whole():
            self.query("BEGIN EXCLUSIVE")  # the lock is then held until the file is closed
            if not self.query("SELECT 1 FROM sqlite_master"):
                run_each(self._db, schema.FORMAT_2_TABLES)  # a new file is migrated like an old one
            if self.query("PRAGMA application_id") == [(schema.FORMAT_1,)]:
                schema.migrate_format_1(self._db)
                self.scrub_afterwards()
            if self.query("PRAGMA application_id") == [(schema.FORMAT_2,)]:
                run_each(self._db, schema.FORMAT_3_CHANGES)
            if self.query("PRAGMA application_id") != [(schema.FORMAT_3,)]:
                message = f"{self._name} holds no results of this or an earlier release. Give another folder."
                raise LivefacesError(message, "bad_results")
            self.change("DELETE FROM segments WHERE NOT finished")
            self.change(schema.PENDING_FACES_TABLE)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise LivefacesError(f"{self._name} is in use by another run. Wait for that to end.", "busy") from None
            message = (
                f"{self._name} cannot be used ({getattr(error, 'strerror', error)}). Check it, or give another folder."
            )
            raise LivefacesError(message, "bad_results") from None
