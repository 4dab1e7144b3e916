"""Segments and their appearances, a row each."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from livefaces.archive.database import Database
from livefaces.archive.inheritance import AppearanceLinker, AppearanceState, ScannedSegment
from livefaces.archive.segments import Scan, ScannedAppearance, Segment
from livefaces.archive.strangers import ArchiveStrangers
from livefaces.identity.resolver import claims_a_name
from livefaces.outputs.videos import BOX_ROW
from livefaces.results import Appearance, Candidate, Reason, Status, Verdict
from livefaces.text import printable

VERDICT = "status, reason, confidence, name, person, odds"


@dataclass(frozen=True)
class Stored:
    """A segment in the store."""

    id: int
    start: float
    end: float
    has_faces: bool
    scan: Scan


class Store:
    """An appearance that it gives has its row's id as `track`, and no pictures."""

    def __init__(self, db: Database, strangers: ArchiveStrangers) -> None:
        self._db, self._strangers = db, strangers

    def segments(self, video: int) -> list[Stored]:
        return self._fetch_segments(video, is_outdated=False)

    def list_outdated_segments(self, video_id: int) -> list[Stored]:
        return self._fetch_segments(video_id, is_outdated=True)

    def begin(self, video: int, segment: Segment) -> int:
        """An id for a segment's results, which count only once it is finished."""
        values = video, segment.start, segment.end, segment.keep_faces
        return self._db.change("INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, '', '', NULL, 0, 0)", *values)

    def add(self, segment: int, until: float, scanned: ScannedAppearance) -> int:
        """Store an appearance up to the time `until`, and return its id. Its crops are pending until `finish`."""
        seen = scanned.appearance
        boxes = np.zeros(len(seen.boxes), BOX_ROW)
        boxes["time"] = seen.boxes[:, 1]
        boxes["frame"], boxes["x"], boxes["y"], boxes["w"], boxes["h"] = np.rint(seen.boxes[:, [0, 2, 3, 4, 5]]).T
        end = float(boxes["time"][boxes["time"] < until][-1])
        spans = np.array([(first, min(last, end)) for first, last in seen.spans if first <= end], "<f8")
        views = b"" if len(seen.crops) else seen.views.astype("<f8").tobytes()  # places, and nothing of the face
        facts = seen.start, end, seen.motionless, seen.width, seen.flaw, spans.tobytes(), views, boxes.tobytes()
        columns = f"segment, start, end, motionless, width, flaw, spans, views, boxes, digest, {VERDICT}"
        insert = f"INSERT INTO appearances ({columns}) VALUES ({', '.join('?' * 16)})"
        id = self._db.change(insert, segment, *facts, scanned.digest, *_verdict_values(seen))
        if len(seen.crops):
            self._strangers.keep_face(id, seen.crops, seen.signature, table="pending_faces")
        return id

    def finish(
        self, scanned: ScannedSegment, scan: Scan, older: Stored | None, load_template: Callable[[int], bytes | None]
    ) -> None:
        """Let a segment's appearances inherit from their predecessors, and store the faces that were not erased.

        The segment replaces an `older` one of the same frames, unless its scan failed and holds less.
        `load_template` returns the serialized template of an appearance whose face is not pending, or None.
        """

        def load_any_template(appearance_id: int) -> bytes | None:
            rows = self._db.query("SELECT signature FROM pending_faces WHERE appearance = ?", appearance_id)
            return rows[0][0] if rows else load_template(appearance_id)

        linker = AppearanceLinker(self._db, scanned, self.boxes, load_any_template)
        linker.link()
        # Without a digest, a track that damage has cut short may be the start of one that the user erased in a copy.
        is_storable = "NOT erased AND digest NOT NULL" if scan.error else "NOT erased"
        appearance_ids = f"SELECT id FROM appearances WHERE segment = ? AND {is_storable}"
        self._db.change(
            f"INSERT INTO faces SELECT * FROM pending_faces WHERE appearance IN ({appearance_ids})", scanned.id
        )
        self._drop_pending_faces(scanned.id)
        if older:
            has_fewer_appearances = self._count_appearances(scanned.id) < self._count_appearances(older.id)
            if scan.error and (not older.scan.error or has_fewer_appearances):
                return
            self._db.change("UPDATE segments SET outdated = 1 WHERE id = ?", older.id)
        linker.supersede_predecessors()
        values = scan.release, scan.judged, scan.error and printable(scan.error), scanned.id
        self._db.change("UPDATE segments SET release = ?, judged = ?, error = ?, finished = 1 WHERE id = ?", *values)

    def compact_outdated_segments(self, video_id: int, start: float, end: float, *, is_complete: bool) -> None:
        """Delete the superseded appearances from `start` to `end`, a range that has just been scanned.

        If that scan `is_complete`, the outdated appearances that it did not find are absent. Only those with a
        stranger id or a correction stay, and their faces go if a scan of the same content would keep them again.
        """
        segment_ids = "SELECT +id FROM segments WHERE video = ?1 AND outdated"
        in_range = f"segment IN ({segment_ids}) AND start >= ?2 AND end < ?3"
        statements = [f"DELETE FROM appearances WHERE {in_range} AND state = '{AppearanceState.SUPERSEDED}'"]
        if is_complete:
            statements += [
                f"DELETE FROM appearances WHERE {in_range} AND stranger IS NULL AND enrolment IS NULL AND NOT erased",
                f"UPDATE appearances SET state = '{AppearanceState.ABSENT}' WHERE {in_range}",
                f"""DELETE FROM faces WHERE appearance IN
                    (SELECT id FROM appearances WHERE {in_range} AND segment IN ({segment_ids} AND has_faces))""",
            ]
        statements.append(
            f"""DELETE FROM segments WHERE id IN ({segment_ids}) AND start >= ?2 AND end <= ?3
                AND NOT EXISTS (SELECT 1 FROM appearances WHERE segment = +segments.id)"""
        )
        for statement in statements:
            self._db.change(statement, video_id, start, end)

    def drop(self, segment: int) -> None:
        self._drop_pending_faces(segment)
        self._db.change("DELETE FROM segments WHERE id = ?", segment)

    def has_named_erased_face(self, segment_id: int) -> bool:
        """Return whether a segment holds a name that only a scan can verify, because its face was erased."""
        select = "SELECT 1 FROM appearances WHERE segment = ? AND erased AND status = 'known' LIMIT 1"
        return bool(self._db.query(select, segment_id))

    def flaws(self, segment: int) -> list[tuple[int, Reason | None]]:
        rows = self._db.query("SELECT id, flaw FROM appearances WHERE segment = ?", segment)
        return [(id, flaw and Reason(flaw)) for id, flaw in rows]

    def appearances(self, segment: int, source: str, only: Collection[int] | None = None) -> list[Appearance]:
        columns = f"id, start, end, motionless, width, flaw, spans, views, stranger, {VERDICT}"
        return [
            Appearance(
                **_verdict(*verdict).verdict_fields(number=number),
                source=source,
                track=id,
                start=start,
                end=end,
                motionless=bool(motionless),
                width=width,
                flaw=flaw and Reason(flaw),
                spans=tuple(map(tuple, np.frombuffer(spans, "<f8").reshape(-1, 2).tolist())),
                views=np.frombuffer(views, "<f8").reshape(-1, 7),
            )
            for id, start, end, motionless, width, flaw, spans, views, number, *verdict in self._db.query(
                f"SELECT {columns} FROM appearances WHERE segment = ? ORDER BY start, id", segment
            )
            if only is None or id in only
        ]

    def set_verdict(self, id: int, verdict: Verdict) -> None:
        """A number stays on a face that gets a name, for the day that it loses it."""
        self._db.change(
            f"UPDATE appearances SET ({VERDICT}) = (?, ?, ?, ?, ?, ?), stranger = coalesce(?, stranger) WHERE id = ?",
            *_verdict_values(verdict),
            verdict.number,
            id,
        )

    def set_judged(self, segment: int, judged: str) -> None:
        self._db.change("UPDATE segments SET judged = ? WHERE id = ?", judged, segment)

    def named_by_user(self, segment: int) -> dict[int, tuple[int, float]]:
        """For each such appearance, the id and the time of the enrolment that was made from it."""
        select = "SELECT id, enrolment, enrolled_at FROM appearances WHERE segment = ? AND enrolment"
        return {id: (enrolment, at) for id, enrolment, at in self._db.query(select, segment)}

    def names(self) -> set[str]:
        return {name for (name,) in self._db.query("SELECT DISTINCT name FROM appearances WHERE name NOT NULL")}

    def holds_names(self) -> bool:
        return bool(self._db.query("SELECT 1 FROM appearances WHERE name NOT NULL OR enrolment LIMIT 1"))

    def erase_names(self, names: Collection[str]) -> None:
        with self._db.whole():
            for name in names:
                theirs = "SELECT segment FROM appearances WHERE name = ?"
                self._db.change(f"UPDATE segments SET judged = '' WHERE id IN ({theirs})", name)
                # After a rename, only a scan can name an erased face again.
                self._db.change(f"UPDATE segments SET release = '?' || release WHERE id IN ({theirs} AND erased)", name)
                nothing = _verdict_values(Verdict())
                self._db.change(
                    f"UPDATE appearances SET ({VERDICT}) = (?, ?, ?, ?, ?, ?) WHERE name = ?", *nothing, name
                )
                self._db.scrub_afterwards()

    def boxes(self, id: int) -> np.ndarray:
        """Rows of BOX_ROW, those past the segment's end too."""
        return np.frombuffer(self._db.query("SELECT boxes FROM appearances WHERE id = ?", id)[0][0], BOX_ROW)

    def _fetch_segments(self, video_id: int, *, is_outdated: bool) -> list[Stored]:
        select = """SELECT id, start, end, has_faces, release, judged, error FROM segments
            WHERE video = ? AND finished AND outdated = ? ORDER BY start"""
        rows = self._db.query(select, video_id, is_outdated)
        return [Stored(id, start, end, has_faces, Scan(*scan)) for id, start, end, has_faces, *scan in rows]

    def _count_appearances(self, segment_id: int) -> int:
        return self._db.query("SELECT count(*) FROM appearances WHERE segment = ?", segment_id)[0][0]

    def _drop_pending_faces(self, segment_id: int) -> None:
        appearance_ids = "SELECT id FROM appearances WHERE segment = ?"
        self._db.change(f"DELETE FROM pending_faces WHERE appearance IN ({appearance_ids})", segment_id)


def _verdict_values(verdict: Verdict) -> tuple[object, ...]:
    """A duplicate keeps its claim, as its rival may be another in the next run."""
    if claims_a_name(verdict):
        claim = verdict.candidates[0]
        return verdict.status, verdict.reason, claim.probability, claim.name, claim.person, claim.odds
    return verdict.status, verdict.reason, verdict.confidence, None, None, None


def _verdict(status: str, reason: str | None, confidence: float, name: str | None, person: int, odds: float) -> Verdict:
    claims = (Candidate(name, 0.0, confidence, person, odds),) if name else ()
    if status == Status.UNCLEAR:
        return Verdict(reason=Reason(reason) if reason else None, candidates=claims)
    return Verdict(status=Status(status), name=name, label=name or status, confidence=confidence, candidates=claims)
