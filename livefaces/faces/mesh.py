"""MediaPipe's face mesh: 468 points on one face."""

from dataclasses import dataclass
from functools import cached_property
from math import atan2, degrees

import cv2
import numpy as np

from livefaces.assets import MODELS
from livefaces.faces.boxes import Box
from livefaces.faces.exposure import brighten
from livefaces.litert import LiteModel, read_model
from livefaces.media.picture import Picture, square_view

INPUT_SIDE = 192
MARGIN = 1.5  # the model expects the face's box grown by this much
LEVEL_PITCH = 5.0  # degrees by which the chin lies behind the forehead in the median portrait
OUTER_EYES, CHEEKS, FOREHEAD, CHIN = (33, 263), (234, 454), 10, 152


@dataclass(frozen=True, eq=False)
class Landmarks:
    """(468, 3) points in the picture's pixels, z away from the camera, and the logit that a face is there."""

    points: np.ndarray
    presence: float

    @cached_property
    def box(self) -> Box:
        """The square around the points, from which the mesh finds this face again."""
        x, y, w, h = cv2.boundingRect(np.ascontiguousarray(self.points[:, :2]) * 16)
        return Box.around((x + w / 2) / 16, (y + h / 2) / 16, max(w, h) / 16, max(w, h) / 16)

    @property
    def roll(self) -> float:
        """The clockwise tilt of the eyes, in radians."""
        x, y, _ = self.points[OUTER_EYES[1]] - self.points[OUTER_EYES[0]]
        return atan2(y, x)

    @cached_property
    def yaw(self) -> float:
        """Degrees by which the face turns towards the picture's right."""
        return self._slope(*CHEEKS)

    @cached_property
    def pitch(self) -> float:
        """Degrees by which the face looks down."""
        return self._slope(FOREHEAD, CHIN) - LEVEL_PITCH

    def _slope(self, first: int, second: int) -> float:
        x, y, z = self.points[second] - self.points[first]
        return degrees(atan2(z, np.hypot(x, y)))


class Mesh:
    def __init__(self) -> None:
        self._model = LiteModel(read_model(MODELS / "mediapipe/face_landmark.tflite"))

    def fit(self, picture: Picture, box: Box, roll: float) -> Landmarks:
        """The points of the face in a detector's box, or in the box of an earlier fit."""
        side = MARGIN * max(box.w, box.h)
        view = square_view(*box.centre, side, INPUT_SIDE, roll)
        patch = brighten(picture.rgb_patch(view, (INPUT_SIDE, INPUT_SIDE)))
        raw, presence = self._model(cv2.addWeighted(patch, 1 / 255, patch, 0, 0, dtype=cv2.CV_32F))
        points = raw.reshape(-1, 3)
        points[:, :2] = points[:, :2] @ view[:, :2].T + view[:, 2]
        points[:, 2] *= side / INPUT_SIDE
        return Landmarks(points, presence.item())
