"""MediaPipe's full-range face detector, on one square of a picture."""

import struct
from dataclasses import dataclass
from functools import lru_cache
from math import atan2, ceil, log, radians

import cv2
import numpy as np

from livefaces.assets import MODELS
from livefaces.faces.boxes import Box
from livefaces.faces.exposure import brighten, lit_level
from livefaces.litert import LiteModel, read_model
from livefaces.media.picture import Picture, square_view

INPUT_SIDE = 192
ANCHOR_STEP = 4
COARSEST_STEP = 32  # of the network's maps, so each side of its input is a multiple of this
UPSAMPLED_STEPS = 16, 8, 4
LOADED_SIZES = 16  # of input. Each takes 10 ms to load, and 3 to 20 MB.
BLANK_SCORE, MIN_SCORE = 0.25, 0.32  # of a wall, and the least that counts: low, since each detection is checked
SURE_SCORE = 0.7
AFAR = 2.0  # times the picture's shorter side: a larger square is for a close-up
SAME_FACE_IOU = 0.3  # MediaPipe's own bound for merging anchors


@dataclass(frozen=True)
class Detection:
    """A square box from brow to chin, the clockwise tilt of the eyes in radians, and a score in 0..1."""

    box: Box
    roll: float
    score: float

    def map_to_original(self, rotation: int, size_wh: tuple[int, int], scale: float = 1.0) -> Detection:
        """Return a detection from a downscaled and rotated copy of an image in the image's own coordinates.

        The copy has `size_wh`, was rotated clockwise by `rotation` degrees, and is smaller by the factor `scale`.
        """
        return Detection(self.box.rotated(-rotation, size_wh).scaled(scale), self.roll - radians(rotation), self.score)


class Detector:
    def __init__(self) -> None:
        self._content = read_model(MODELS / "mediapipe/face_detection_full_range_sparse.tflite")
        self._model = lru_cache(LOADED_SIZES)(self._load)

    def detect(self, picture: Picture, square: Box, roll: float = 0.0, share: float = 1.0) -> list[Detection]:
        """The faces in a square, which may reach outside the picture, best first.

        It finds those that are tilted by up to about 45° from `roll`, which is clockwise in radians. The square's
        side sets the scale. `share` of that side is searched, as far as it is in the picture.
        """
        afar = square.w > AFAR * min(picture.width, picture.height)  # a close-up profile needs all the room around it
        shown = square if afar else square.grown(share)
        shown = shown if afar or roll else shown.intersection(Box(0, 0, picture.width, picture.height))
        view, size_wh = _view_of(shown, square.w, roll)
        patch = picture.rgb_patch(view, size_wh)
        patch = brighten(patch, lit_level(patch) if afar else None)
        rows, logits = self._model(size_wh)(cv2.addWeighted(patch, 2 / 255, patch, 0, -1, dtype=cv2.CV_32F))
        anchors = np.flatnonzero(logits > log(MIN_SCORE / (1 - MIN_SCORE)))
        if not anchors.size:
            return []
        # A row holds the centre, the size and two eyes (then four more points), as offsets from its anchor.
        rows = rows[anchors, :8].reshape(-1, 4, 2)
        cells = np.stack(np.divmod(anchors, size_wh[0] // ANCHOR_STEP)[::-1], axis=1) + 0.5
        rows[:, 0] = (rows[:, 0] + cells * ANCHOR_STEP) @ view[:, :2].T + view[:, 2]
        rows[:, 1] *= square.w / INPUT_SIDE
        rows[:, 2:] = rows[:, 2:] @ view[:, :2].T
        return _merge(rows.reshape(-1, 8), 1 / (1 + np.exp(-logits[anchors, 0])))

    def _load(self, size_wh: tuple[int, int]) -> LiteModel:
        """The network is all convolutions, so it takes any size once its three upsamplings are told theirs."""
        (width, height), resized = size_wh, bytearray(self._content)
        for step in UPSAMPLED_STEPS:
            # Each size is a buffer of eight bytes that occurs once in the file, which the build pins by its checksum.
            place = self._content.index(struct.pack("<3i", 8, INPUT_SIDE // step, INPUT_SIDE // step))
            struct.pack_into("<3i", resized, place, 8, height // step, width // step)
        return LiteModel(bytes(resized), (height, width, 3))


def _view_of(area: Box, side: float, roll: float) -> tuple[np.ndarray, tuple[int, int]]:
    """The view and the size of the smallest input that shows an area, at the scale of a square of that side."""
    steps = (round(length / side * INPUT_SIDE) / COARSEST_STEP for length in area[2:])
    width, height = (COARSEST_STEP * max(2, ceil(count)) for count in steps)
    view = square_view(*area.centre, side, INPUT_SIDE, roll)
    view[:, 2] += view[:, :2] @ [(INPUT_SIDE - width) / 2, (INPUT_SIDE - height) / 2]
    return view, (width, height)


def distinct(detections: list[Detection]) -> list[Detection]:
    """The best detection of each face, best first."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda detection: -detection.score):
        if not any(detection.box.is_same_face(other.box) for other in kept):
            kept.append(detection)
    return kept


def _merge(rows: np.ndarray, scores: np.ndarray) -> list[Detection]:
    """Average the anchors that fire on one face, by their scores."""
    boxes = [Box.around(*row) for row in rows[:, :4].tolist()]
    waiting = [index for index in np.argsort(-scores).tolist() if min(boxes[index][2:]) > 0]
    faces = []
    while waiting:
        group = [index for index in waiting if boxes[waiting[0]].iou(boxes[index]) > SAME_FACE_IOU]
        x, y, w, h, left_x, left_y, right_x, right_y = (scores[group] @ rows[group] / scores[group].sum()).tolist()
        faces.append(
            Detection(Box.around(x, y, w, h), atan2(right_y - left_y, right_x - left_x), scores[group[0]].item())
        )
        waiting = [index for index in waiting if index not in group]
    return faces
