"""The file's format, and the way from each older one."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"LvFc")

# AUTOINCREMENT, so that the id of something removed never comes to mean something else.
# Blobs come last in their rows, so that the other columns are read without them.
FORMAT_1 = """
CREATE TABLE state (revision INTEGER NOT NULL, needs_scrub INTEGER NOT NULL);
INSERT INTO state VALUES (0, 0);

CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, name_key TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL);

CREATE TABLE enrolments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    samples INTEGER NOT NULL, source TEXT NOT NULL, at REAL NOT NULL, crops BLOB NOT NULL);
CREATE INDEX enrolments_by_person ON enrolments (person_id, samples);

CREATE TABLE lookalikes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    samples INTEGER NOT NULL, at REAL NOT NULL, crops BLOB NOT NULL);
CREATE INDEX lookalikes_by_person ON lookalikes (person_id);

CREATE TABLE cache (
    key TEXT NOT NULL, person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, data BLOB NOT NULL,
    PRIMARY KEY (key, person_id));
CREATE INDEX cache_by_person ON cache (person_id);

CREATE TABLE sightings (
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    source TEXT NOT NULL, started REAL NOT NULL, ended REAL NOT NULL, confidence REAL NOT NULL, expires REAL NOT NULL);
CREATE INDEX sightings_by_person ON sightings (person_id);
CREATE INDEX sightings_by_expiry ON sightings (expires);

CREATE TABLE visitors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    samples INTEGER NOT NULL, source TEXT NOT NULL, at REAL NOT NULL, expires REAL NOT NULL, crops BLOB NOT NULL);
CREATE INDEX visitors_by_expiry ON visitors (expires)
"""
FORMAT = 2

# A results folder has these too. A correction's kind is ignored, forgotten, merged (into the stranger `target`) or
# named (as the person `target`).
STRANGER_TABLES = """
CREATE INDEX appearances_by_stranger ON appearances (stranger);
CREATE TABLE faces (
    appearance INTEGER PRIMARY KEY REFERENCES appearances ON DELETE CASCADE,
    samples INTEGER NOT NULL, model TEXT NOT NULL, signature BLOB, crops BLOB NOT NULL);
CREATE TABLE corrections (stranger INTEGER PRIMARY KEY, kind TEXT NOT NULL, target INTEGER);
CREATE TABLE numbering (highest INTEGER NOT NULL, revision INTEGER NOT NULL)
"""

FORMAT_2 = f"""
CREATE TABLE merges (giver INTEGER PRIMARY KEY, taker INTEGER NOT NULL REFERENCES people ON DELETE CASCADE);
CREATE TABLE appearances (
    id INTEGER PRIMARY KEY AUTOINCREMENT, stranger INTEGER NOT NULL, status TEXT NOT NULL, source TEXT NOT NULL,
    start REAL NOT NULL, end REAL NOT NULL, motionless INTEGER NOT NULL, expires REAL NOT NULL);
CREATE TABLE open_visits (
    visit TEXT PRIMARY KEY, person_id INTEGER REFERENCES people ON DELETE CASCADE, stranger INTEGER,
    source TEXT NOT NULL, started REAL NOT NULL, ended REAL NOT NULL, confidence REAL NOT NULL, expires REAL NOT NULL,
    saved REAL NOT NULL);
{STRANGER_TABLES}
"""

# What each new table holds for a gallery of format 1, in which a visitor was one visit, numbered by its id.
FROM_FORMAT_1 = {
    "merges": "SELECT 0 AS giver, 0 AS taker WHERE 0",
    "appearances": """SELECT id, id AS stranger, 'stranger' AS status, source, at AS start, at AS end, 0 AS motionless,
        expires FROM visitors""",
    "open_visits": """SELECT '' AS visit, 0 AS person_id, 0 AS stranger, '' AS source, 0 AS started, 0 AS ended,
        0 AS confidence, 0 AS expires, 0 AS saved WHERE 0""",
    "faces": "SELECT id AS appearance, samples, '' AS model, NULL AS signature, crops FROM visitors",
    "corrections": "SELECT 0 AS stranger, '' AS kind, 0 AS target WHERE 0",
    "numbering": "SELECT coalesce(max(seq), 0) AS highest, 1 AS revision FROM sqlite_sequence WHERE name = 'visitors'",
}


def create_tables(connection: sqlite3.Connection) -> None:
    """A new gallery takes the same way as an old one, so the two never differ."""
    run_each(connection, FORMAT_1)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    bring_up_to_date(connection, 1, writes=True)


def bring_up_to_date(connection: sqlite3.Connection, version: int, *, writes: bool) -> None:
    """A transaction that writes migrates the file. One that reads sees it through views, as it may be read-only."""
    if version == 1 and not writes:
        for table, rows in FROM_FORMAT_1.items():
            connection.execute(f"CREATE TEMP VIEW IF NOT EXISTS {table} AS {rows}")
        return
    for (view,) in connection.execute("SELECT name FROM sqlite_temp_master WHERE type = 'view'").fetchall():
        connection.execute(f"DROP VIEW temp.{view}")
    if version == 1:
        run_each(connection, FORMAT_2)
        for table, rows in FROM_FORMAT_1.items():
            connection.execute(f"INSERT INTO {table} {rows}")
        run_each(connection, f"DROP TABLE visitors; DELETE FROM cache; PRAGMA user_version = {FORMAT}")


def run_each(connection: sqlite3.Connection, statements: str) -> None:
    # One at a time, since executescript would commit the caller's transaction.
    for statement in statements.split(";"):
        connection.execute(statement)
