"""Decide in which orientations a video's frames get the full search.

Searching all four takes three times as long, so the rotated ones get only a cheap probe while the faces are upright.
"""

from collections.abc import Collection, Mapping
from heapq import nlargest
from math import inf

from livefaces.faces.detector import SAME_FACE_IOU, Detection
from livefaces.faces.samples import Observer
from livefaces.media.picture import Picture

ROTATIONS = 90, 180, 270  # clockwise degrees; the upright frame always gets the full search
UPRIGHT_EVIDENCE_SCORE = 0.8  # a detector seldom gives this to a face in the wrong orientation
MAX_VERIFIED_COUNT = 3  # of one rotation's detections in a frame
# What a detection needs in a rotation that has no evidence. Lower scores there cover a third of a video without faces.
UNCONFIRMED_MIN_SCORE = 0.6
# How long a rotation is still searched after its last face, and for how long faces of other orientations must show
# before it is ruled out.
HOLD_SECONDS = 0.5

DetectionsByRotation = Mapping[int, list[Detection]]  # all boxes are in the unrotated frame


def suppress_across_rotations(detections: DetectionsByRotation, rotation: int) -> list[Detection]:
    """Return the detections of `rotation`, without the faces that score higher in another rotation."""
    competitors = [face for other_rotation, faces in detections.items() if other_rotation != rotation for face in faces]
    return [
        face
        for face in detections[rotation]
        if not any(other.score > face.score and other.box.iou(face.box) > SAME_FACE_IOU for other in competitors)
    ]


def find_evident_rotations(picture: Picture, detections: DetectionsByRotation, observer: Observer) -> set[int]:
    """Return the rotations, 0 included, that make some face in `picture` upright.

    Hands, ears and shoulders often score high when they are rotated, so a second model must verify a rotated face.
    """
    rotations = set()
    if any(face.score > UPRIGHT_EVIDENCE_SCORE for face in suppress_across_rotations(detections, 0)):
        rotations.add(0)
    for rotation in ROTATIONS:
        candidates = nlargest(
            MAX_VERIFIED_COUNT, suppress_across_rotations(detections, rotation), lambda face: face.score
        )
        if any(observer.verify_detection(picture, face) for face in candidates):
            rotations.add(rotation)
    return rotations


class RotationSelector:
    """Every rotation is searched until faces in other orientations rule it out, and again once it has a face."""

    def __init__(self, frame_seconds: float) -> None:
        self._frame_seconds = frame_seconds
        self._last_evidence_times = dict.fromkeys(ROTATIONS, -inf)
        self._contradicted_seconds = dict.fromkeys(ROTATIONS, 0.0)

    def record_frame(self, time: float, evident_rotations: Collection[int]) -> None:
        """Add the result of `find_evident_rotations` for the frame at `time`. Frames must come in order."""
        for rotation in ROTATIONS:
            if rotation in evident_rotations:
                self._last_evidence_times[rotation] = time
                self._contradicted_seconds[rotation] = 0.0
            elif evident_rotations:
                self._contradicted_seconds[rotation] += self._frame_seconds

    def select_rotations(self, time: float) -> dict[int, float]:
        """Return the rotations to search in the frame at `time`, each with the minimum score of its detections.

        `time` may precede the last recorded frame.
        """
        return {
            rotation: UNCONFIRMED_MIN_SCORE if evidence_time == -inf else 0.0
            for rotation, evidence_time in self._last_evidence_times.items()
            if self._contradicted_seconds[rotation] < HOLD_SECONDS or time - evidence_time <= HOLD_SECONDS
        }
