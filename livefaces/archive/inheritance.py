"""Carry stranger ids, corrections and kept faces from a file's stored appearances to those of a new scan.

A new appearance inherits from the first kind of predecessor that it has:

1. An appearance with the same digest; or one with the same trajectory, if the frames or the templates show that it is
   the same face. It passes on everything.
2. An appearance whose template matches, as after trimming or resizing. It passes on its stranger id.
3. An appearance with the same trajectory and no template to compare. It passes on its erasure, or its stranger id if
   the boxes are nearly identical.

Predecessors are the file's own earlier appearances and, under rules 1 and 3, those of the files that it is a copy of.
A name passes only under rule 1, because a replaced file may show another person at the same position.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from livefaces.archive.database import Database
from livefaces.archive.joining import SAME_PATH_IOU, compute_mean_iou
from livefaces.archive.segments import Scan, Segment
from livefaces.errors import MediaError
from livefaces.faces.boxes import Box
from livefaces.identity.calibration import STRICTNESS, log_odds, naming_bar
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.matcher import Matcher, log_ratios
from livefaces.identity.set_model import SetModel
from livefaces.media.folders import is_photo
from livefaces.media.photos import read_photo
from livefaces.media.video import Video
from livefaces.outputs.videos import BOX_ROW

REENCODED_IOU = 0.85  # between the boxes of one face in a file and in its re-encoded copy
MIN_SHARED_FRACTION = 0.5  # of the shorter trajectory's frames
TIME_TOLERANCE_SECONDS = 0.02  # a new container or frame rate changes the timestamps


class AppearanceState(StrEnum):
    """The values of `appearances.state`. Only current appearances are listed."""

    CURRENT = "current"
    SUPERSEDED = "superseded"  # a later appearance of the file has inherited from it
    ABSENT = "absent"  # the file no longer shows it; the row holds its corrections in case the content returns


class _Row(NamedTuple):
    id: int
    video_id: int
    release: str
    state: str
    start: float
    end: float
    status: str
    digest: bytes | None
    stranger_id: int | None
    enrolment_id: int | None
    is_erased: bool
    correction_time: float | None
    is_outdated: bool
    checksum: str | None  # of its file

    def overlaps(self, other: _Row) -> bool:
        return self.start <= other.end and other.start <= self.end


@dataclass(frozen=True)
class ScannedSegment:
    """A segment whose scan has ended. `replaced_id` is the stored segment of the same frames, if there is one."""

    id: int
    video_id: int
    segment: Segment
    replaced_id: int | None


class AppearanceLinker:
    """Links the appearances of one scanned segment to their predecessors.

    `load_boxes` returns an appearance's rows of BOX_ROW, and `load_template` its serialized template or None.
    """

    def __init__(
        self,
        db: Database,
        scanned: ScannedSegment,
        load_boxes: Callable[[int], np.ndarray],
        load_template: Callable[[int], bytes | None],
    ) -> None:
        self._db = db
        self._scanned = scanned
        self._load_boxes = cache(load_boxes)
        self._load_template = cache(load_template)
        ((self._file_digest, self._checksum),) = db.query(
            "SELECT digest, checksum FROM videos WHERE id = ?", scanned.video_id
        )
        self._appearances = self._fetch_rows("segment = ?", scanned.id)
        self._predecessors = self._fetch_rows(
            "segment IN (SELECT +id FROM segments WHERE video = ? AND finished AND (outdated OR id = ?))",
            scanned.video_id,
            scanned.replaced_id,
        )
        self._linked: dict[int, _Row] = {}  # the predecessors that have a successor, by id
        self._stranger_ids: dict[_Row, int | None] = {}

    def link(self) -> None:
        """Copy to each new appearance what it inherits."""
        unverified = [appearance for appearance in self._appearances if not self._link_verified(appearance)]
        unlinked = [appearance for appearance in unverified if not self._link_unverified(appearance)]
        is_misaligned = any(self._is_in_segment(row.start) and row.id not in self._linked for row in self._predecessors)
        if is_misaligned and any(row.is_erased for row in self._predecessors):
            # An erased face has no template, so any face that cannot be identified may be that one.
            for appearance in unlinked:
                if appearance.status != "known":
                    self._db.change("UPDATE appearances SET erased = 1 WHERE id = ?", appearance.id)

    def supersede_predecessors(self) -> None:
        """Unlist the predecessors that have a successor. One that extends into another segment keeps its face."""
        digests = {appearance.digest for appearance in self._appearances}
        for row in self._linked.values():
            self._db.change("UPDATE appearances SET state = ? WHERE id = ?", AppearanceState.SUPERSEDED, row.id)
            if row.digest and row.digest not in digests:
                self._db.change("INSERT OR IGNORE INTO former_digests VALUES (?, ?)", row.video_id, row.digest)
            if self._is_in_segment(row.start) and self._is_in_segment(row.end):
                self._db.change("DELETE FROM faces WHERE appearance = ?", row.id)

    def _link_verified(self, appearance: _Row) -> bool:
        """Apply rule 1, and return whether it applied."""
        matches = [row for row in self._predecessors if self._is_same_appearance(appearance, row)]
        self._linked |= {row.id: row for row in matches}
        matches = matches or self._fetch_rows(
            "seen.digest = ? AND finished AND state != ?", appearance.digest, AppearanceState.SUPERSEDED
        )
        matches = matches or [row for row in self._copies if self._is_same_appearance(appearance, row)]
        if not matches:
            return False
        predecessor = max(matches, key=_rank_predecessor)
        self._stranger_ids[appearance] = predecessor.stranger_id
        columns = "stranger, enrolment, enrolled_at, erased, correction_time"
        select = f"SELECT {columns} FROM appearances WHERE id = ?"
        self._db.change(f"UPDATE appearances SET ({columns}) = ({select}) WHERE id = ?", predecessor.id, appearance.id)
        if appearance.digest is None:  # such as the first frames of an appearance, at the end of a truncated file
            self._db.change("UPDATE appearances SET digest = ? WHERE id = ?", predecessor.digest, appearance.id)
        copy_face = """INSERT OR IGNORE INTO pending_faces
            SELECT ?, samples, model, signature, crops FROM faces WHERE appearance = ?"""
        for row in matches:
            self._db.change(copy_face, appearance.id, row.id)
        return True

    def _link_unverified(self, appearance: _Row) -> bool:
        """Apply rules 2 and 3, and return whether either applied."""
        predecessor = self._find_by_template(appearance) or self._find_by_trajectory(appearance)
        if predecessor is None:
            return False
        if predecessor.video_id == self._scanned.video_id:
            self._linked[predecessor.id] = predecessor
        is_taken = any(
            stranger_id == predecessor.stranger_id and other.overlaps(appearance)
            for other, stranger_id in self._stranger_ids.items()
        )
        stranger_id = self._stranger_ids[appearance] = None if is_taken else predecessor.stranger_id
        values = stranger_id, predecessor.is_erased, appearance.id
        self._db.change("UPDATE appearances SET (stranger, erased) = (?, ?) WHERE id = ?", *values)
        return True

    def _is_same_appearance(self, appearance: _Row, predecessor: _Row) -> bool:
        if appearance.digest and appearance.digest == predecessor.digest:
            return True
        if self._compute_iou(appearance, predecessor) < SAME_PATH_IOU:
            return False
        has_same_checksum = self._checksum is not None and predecessor.checksum == self._checksum
        has_same_frames = not predecessor.is_outdated and (
            predecessor.video_id == self._scanned.video_id or has_same_checksum
        )
        return has_same_frames or self._is_same_person(appearance, predecessor.id)

    def _find_by_template(self, appearance: _Row) -> _Row | None:
        if not self._predecessors or not (template := self._load_template(appearance.id)):
            return None
        candidates = self._matcher.match(SetModel.unpack(template)).candidates
        if not candidates or not self._is_same_person(appearance, candidates[0].person):
            return None
        return next(row for row in self._predecessors if row.id == candidates[0].person)

    def _find_by_trajectory(self, appearance: _Row) -> _Row | None:
        matches = [
            row
            for row in self._predecessors + self._copies
            if self._compute_iou(appearance, row) >= (SAME_PATH_IOU if row.is_erased else REENCODED_IOU)
            and not (self._load_template(row.id) and self._load_template(appearance.id))
        ]
        own_matches = [row for row in matches if row.video_id == self._scanned.video_id]
        return max(own_matches or matches, key=_rank_predecessor, default=None)

    def _is_same_person(self, appearance: _Row, predecessor_id: int) -> bool:
        """Return whether both have templates that match as closely as a name in a gallery of one requires."""
        template = self._load_template(appearance.id)
        predecessor_template = self._load_template(predecessor_id)
        if not (template and predecessor_template):
            return False
        ratios = log_ratios(SetModel.unpack(template), [SetModel.unpack(predecessor_template)], LEARNED.calibration)
        candidate_log_odds, _ = log_odds(ratios, people=1)
        return bool(candidate_log_odds[0] >= naming_bar(STRICTNESS))

    @cached_property
    def _copies(self) -> list[_Row]:
        """The numbered, named or erased appearances of the files that share their bytes or an appearance with this one.

        Their digests differ from this file's if they were scanned by another release or in other segments.
        """
        digests = "SELECT digest FROM appearances WHERE segment IN (SELECT +id FROM segments WHERE video = ?1)"
        video_ids = f"""SELECT +id FROM videos WHERE digest = ?2 AND coalesce(checksum = ?3, 1)
            UNION SELECT video FROM appearances CROSS JOIN segments ON segment = segments.id WHERE digest IN ({digests})
            UNION SELECT +video FROM former_digests WHERE digest IN ({digests})"""
        return self._fetch_rows(
            f"""segment IN (SELECT +id FROM segments WHERE video IN ({video_ids}) AND video != ?1 AND finished)
                AND state != '{AppearanceState.SUPERSEDED}' AND (stranger OR enrolment OR erased)""",
            self._scanned.video_id,
            self._file_digest,
            self._checksum,
        )

    @cached_property
    def _matcher(self) -> Matcher:
        """The predecessors' templates, by appearance id."""
        matcher = Matcher(LEARNED.calibration)
        for row in self._predecessors:
            if template := self._load_template(row.id):
                matcher.put(row.id, template)
        return matcher

    def _compute_iou(self, appearance: _Row, predecessor: _Row) -> float:
        if not appearance.overlaps(predecessor):
            return 0.0
        boxes = self._rotate_boxes(self._load_boxes(predecessor.id), Scan(predecessor.release).rotate)
        return compute_mean_iou(self._load_boxes(appearance.id), boxes, MIN_SHARED_FRACTION, TIME_TOLERANCE_SECONDS)

    def _rotate_boxes(self, boxes: np.ndarray, stored_rotation: int) -> np.ndarray:
        """Return `boxes`, which were scanned with `stored_rotation`, in the coordinates of the new scan."""
        rotation = self._scanned.segment.rotate
        if rotation == stored_rotation:
            return boxes
        if self._frame_size is None:
            return np.empty(0, BOX_ROW)
        size_wh = self._frame_size[::-1] if stored_rotation % 180 else self._frame_size
        rotated_boxes = boxes.copy()
        rotated_boxes[list("xywh")] = [
            tuple(Box(*box).rotated(rotation - stored_rotation, size_wh)) for box in boxes[list("xywh")].tolist()
        ]
        return rotated_boxes

    @cached_property
    def _frame_size(self) -> tuple[int, int] | None:
        """The width and height of the file's frames before `rotate`, or None if it cannot be read."""
        source = self._scanned.segment.source
        with suppress(MediaError, StopIteration):
            if is_photo(source):
                image = read_photo(source)
            else:
                with Video(source, threads=1) as video:
                    image = next(video.frames()).picture
            return round(image.width * image.scale), round(image.height * image.scale)
        return None

    def _is_in_segment(self, time: float) -> bool:
        return self._scanned.segment.start <= time < self._scanned.segment.end

    def _fetch_rows(self, condition: str, *values: object) -> list[_Row]:
        select = """SELECT seen.id, video, release, state, seen.start, seen.end, status, seen.digest, stranger,
            enrolment, erased, correction_time, outdated, checksum
            FROM appearances seen CROSS JOIN segments ON segment = segments.id CROSS JOIN videos ON video = videos.id"""
        return sorted(_Row(*row) for row in self._db.query(f"{select} WHERE {condition}", *values))


def _rank_predecessor(row: _Row) -> tuple[bool, float, bool, bool, int]:
    """Return a sort key under which the row with the user's latest correction is the greatest."""
    has_identity = bool(row.stranger_id or row.enrolment_id)
    return row.state != AppearanceState.SUPERSEDED, row.correction_time or 0.0, row.is_erased, has_identity, row.id
