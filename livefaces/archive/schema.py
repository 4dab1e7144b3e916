"""The format of results.db, and the way from each older one."""

import json
import sqlite3

import numpy as np

from livefaces.gallery.schema import STRANGER_TABLES, run_each
from livefaces.outputs.videos import BOX_ROW

FORMAT_1, FORMAT_2, FORMAT_3 = (int.from_bytes(b"LFr" + number) for number in (b"1", b"2", b"3"))  # as application ids

# The columns `video` and `segment` have no type, so SQLite uses their indexes only against a value without one: `+id`.
# `enrolment` and `enrolled_at` say that the user named an appearance. `boxes` go on into the next segment.
FORMAT_2_TABLES = f"""
CREATE TABLE videos (id INTEGER PRIMARY KEY, place BLOB UNIQUE, stamp, digest, duration, rate);
CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, video REFERENCES videos ON DELETE CASCADE,
    start, end, has_faces, release, judged, error, finished);
CREATE INDEX segments_by_video ON segments (video);
CREATE TABLE appearances (
    id INTEGER PRIMARY KEY AUTOINCREMENT, segment REFERENCES segments ON DELETE CASCADE, start, end, motionless, width,
    flaw, stranger INTEGER, status, reason, confidence, name, person, odds, enrolment, enrolled_at,
    spans, views, boxes);
CREATE INDEX appearances_by_segment ON appearances (segment);
CREATE TABLE IF NOT EXISTS notes (key PRIMARY KEY, value);
{STRANGER_TABLES};
INSERT INTO numbering VALUES (0, 0);
PRAGMA application_id = {FORMAT_2}
"""
_RENAMED = "faces", "segments", "videos"

# videos: `digest` samples the file, and `checksum` covers every byte. `change_time` is the file's st_ctime_ns.
# segments: an `outdated` one was replaced by a later scan, or is of content that the file no longer has.
# appearances: `digest` is a hash of the first crop and box, which identifies the appearance in any copy of the frames.
# An `erased` one never gets a kept face again. `state` is an `AppearanceState`. `correction_time` is when the user
# last split or named it, in seconds since 1970.
# former_digests: those of a file's appearances before it was re-encoded, which relate it to its older copies.
FORMAT_3_CHANGES = f"""
ALTER TABLE videos ADD COLUMN checksum;
ALTER TABLE videos ADD COLUMN change_time;
ALTER TABLE videos ADD COLUMN mount_point;
CREATE INDEX videos_by_digest ON videos (digest);
ALTER TABLE segments ADD COLUMN outdated DEFAULT 0;
ALTER TABLE appearances ADD COLUMN digest;
ALTER TABLE appearances ADD COLUMN erased DEFAULT 0;
ALTER TABLE appearances ADD COLUMN state DEFAULT 'current';
ALTER TABLE appearances ADD COLUMN correction_time;
CREATE INDEX appearances_by_digest ON appearances (digest);
CREATE TABLE former_digests (
    video INTEGER REFERENCES videos ON DELETE CASCADE, digest BLOB, PRIMARY KEY (video, digest)) WITHOUT ROWID;
CREATE INDEX former_digests_by_digest ON former_digests (digest);
UPDATE appearances SET erased = 1 WHERE stranger IN (SELECT stranger FROM corrections WHERE kind = 'forgotten');
DELETE FROM faces WHERE appearance IN (SELECT id FROM appearances WHERE erased);
PRAGMA application_id = {FORMAT_3}
"""

# A scan's faces wait here until its end shows which of them the user has erased. SQLite deletes a temporary table
# however the program ends.
PENDING_FACES_TABLE = """
CREATE TEMP TABLE pending_faces (appearance INTEGER PRIMARY KEY, samples, model, signature, crops)
"""


def migrate_format_1(db: sqlite3.Connection) -> None:
    """Inside a transaction. Format 1 had a segment's appearances as JSON in its row, and their boxes in one blob."""
    run_each(db, ";".join(f"ALTER TABLE {table} RENAME TO old_{table}" for table in _RENAMED))
    run_each(db, FORMAT_2_TABLES)
    run_each(
        db,
        """INSERT INTO videos SELECT NULL, place, stamp, NULL, duration, rate FROM old_videos;
        INSERT INTO segments SELECT old.id, videos.id, start, end, has_faces, '', '', error, 1
            FROM old_segments old JOIN videos USING (place) WHERE error IS NOT 'unfinished';
        UPDATE numbering SET highest = coalesce((SELECT 0 + value FROM notes WHERE key = 'highest stranger'), 0);
        DELETE FROM notes WHERE key = 'highest stranger'""",
    )
    for segment, pieces, blob in db.execute("SELECT id, pieces, rows FROM old_segments JOIN boxes ON segment = id"):
        boxes = np.frombuffer(blob, BOX_ROW)
        for piece in json.loads(pieces):
            facts = [piece[key] for key in ("start", "end", "motionless", "status", "confidence", "name")]
            number = piece["number"] if piece["status"] == "stranger" and piece["number"] else None
            id = db.execute(
                """INSERT INTO appearances (segment, start, end, motionless, status, confidence, name, stranger, boxes)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                (segment, *facts, number, boxes[boxes["track"] == piece["track"]].tobytes()),
            ).lastrowid
            db.execute(
                """INSERT INTO faces SELECT ?, length(crops) / (112 * 92), '', NULL, crops
                   FROM old_faces WHERE segment = ? AND track = ?""",
                (id, segment, piece["track"]),
            )
    run_each(db, ";".join(f"DROP TABLE {table}" for table in ("boxes", "views", *(f"old_{it}" for it in _RENAMED))))
