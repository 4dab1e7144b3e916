"""Transactions on a file that may not be there yet."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from livefaces.errors import GalleryError
from livefaces.gallery import file, schema

PATIENCE_SECONDS = 60.0  # outlasts the rewriting of a gallery of several gigabytes
BRIEF_PATIENCE_SECONDS = 0.25  # outlasts another program's poll or small commit, and hardly holds up a video


class Database:
    """One connection, which threads use in turn. With no gallery in the file, every query finds no rows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._identity: tuple[int, int] | None = None
        # These describe the outermost open transaction.
        self._open = self._writes = self._has_tables = self._read_as_empty = False
        self._patience = PATIENCE_SECONDS
        self._afterwards: list[Callable[[], None]] = []

    def close(self) -> None:
        with self.lock:
            if self._connection:
                self._connection.close()
            self._connection = self._identity = None

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.transaction(writes=False), file.explained(self.path):
            if self._has_tables:
                return self.connection.execute(sql, values).fetchall()
            self._read_as_empty = True
            return []

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.query(sql, *values)), None)

    def change(self, sql: str, *values: object) -> int:
        """Runs a statement, making the gallery if need be. Returns the id of the row that it inserted."""
        with self.transaction(writes=True), file.explained(self.path):
            return self._create().execute(sql, values).lastrowid or 0

    @contextmanager
    def transaction(self, *, writes: bool, patience: float | None = None) -> Iterator[None]:
        """Re-entrant. `patience` is how many seconds the outermost one waits for other programs."""
        with self.lock:
            if self._open:
                if writes and not self._writes:
                    raise RuntimeError("the gallery cannot be changed inside snapshot(); use transaction()")
                self._check_not_undone()
                yield
                return
            self._open, self._writes, self._has_tables, self._read_as_empty = True, writes, False, False
            self._patience = PATIENCE_SECONDS if patience is None else patience
            try:
                with file.explained(self.path):
                    self._begin()
                yield
                self._check_not_undone()
                if self._has_tables:
                    with file.explained(self.path):
                        self.connection.commit()
            finally:
                self._open, jobs, self._afterwards = False, self._afterwards, []
                if self._connection:
                    with file.explained(self.path):
                        self._connection.rollback()
            for job in jobs:
                job()

    @contextmanager
    def whole(self) -> Iterator[None]:
        """One change of several statements. If it fails midway, it takes the caller's transaction with it."""
        with self.transaction(writes=True):
            before = self._changes()
            try:
                yield
            except BaseException:
                if self._changes() != before:
                    self.connection.rollback()
                raise

    def unless_busy(self) -> AbstractContextManager[None]:
        """A write transaction that hardly waits for other programs."""
        return self.transaction(writes=True, patience=BRIEF_PATIENCE_SECONDS)

    def afterwards(self, job: Callable[[], None]) -> None:
        """Runs `job` once, when this thread's transaction has succeeded, or now if there is none."""
        with self.lock:
            if not self._open:
                job()
            elif job not in self._afterwards:
                self._afterwards.append(job)

    def vacuum(self) -> None:
        with self.lock, file.explained(self.path):
            self.connection.execute("VACUUM")

    def scrub_afterwards(self) -> None:
        """Has the file rewritten once this transaction has succeeded."""
        self.change("UPDATE state SET needs_scrub = needs_scrub + 1")
        self.afterwards(self._scrub)

    @property
    def connection(self) -> sqlite3.Connection:
        assert self._connection, "only a transaction that found a gallery has a connection"
        return self._connection

    def _scrub(self) -> None:
        # secure_delete zeroes a deleted row, but not the stale copies that SQLite left when it moved that row
        # between pages. Only rewriting the file reaches those.
        with suppress(GalleryError):  # the removal stands, and `needs_scrub` tells of this
            if owed := self.value("SELECT needs_scrub FROM state"):
                self.vacuum()
                self.change("UPDATE state SET needs_scrub = 0 WHERE needs_scrub = ?", owed)

    def _create(self) -> sqlite3.Connection:
        """Makes sure, inside a write transaction, that the file and its tables are there."""
        if not self._has_tables and not self._connection:
            file.create_empty(self.path)
            self._begin()
            if self._has_tables and self._read_as_empty:
                self.connection.rollback()
                raise GalleryError(f"{self.path} has just been made by another program; try again")
        if not self._has_tables:
            self.path.chmod(file.OWNER_ONLY)
            self._has_tables = True
            schema.create_tables(self.connection)
        return self.connection

    def _begin(self) -> None:
        identity = file.identity(self.path)
        if identity is None or identity != self._identity:
            self.close()
        if identity is None:
            return
        self._connection = self._connection or file.connect(self.path)
        try:
            self._connection.execute(f"PRAGMA busy_timeout = {round(self._patience * 1000)}")
            if identity != self._identity:
                file.configure(self._connection)
                self._identity = identity
            self._connection.execute("BEGIN IMMEDIATE" if self._writes else "BEGIN")
            if version := file.format_of(self._connection, self.path):
                schema.bring_up_to_date(self._connection, version, writes=self._writes)
            self._has_tables = bool(version)
        except BaseException:
            self.close()  # so that a file that was refused is never taken for an empty one
            raise

    def _changes(self) -> int:
        return self._connection.total_changes if self._connection else 0

    def _check_not_undone(self) -> None:
        # A caller who catches a full disk and goes on would otherwise store the second half of a change.
        if self._has_tables and not self.connection.in_transaction:
            raise GalleryError(f"{self.path} is unchanged, as an earlier step of this change failed; try again")
