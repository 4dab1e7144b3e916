"""The two grey crops. Galleries store the larger for ever, so this geometry never changes."""

import cv2
import numpy as np

from livefaces.faces.mesh import Landmarks
from livefaces.media.picture import Picture

CROP_SHAPE = (112, 92)
SMALL_SIDE = 32
# The eyes, the nose and the corners of the mouth: pairs of mesh points whose midpoints go to the template.
MESH_POINTS = np.array([[33, 133], [362, 263], [4, 4], [61, 61], [291, 291]])
# ArcFace's template less 10 columns a side, as x + iy. The half moves pixel indices to continuous coordinates.
TEMPLATE = np.array([28.3 + 51.7j, 63.5 + 51.5j, 46.0 + 71.7j, 31.5 + 92.4j, 60.7 + 92.2j]) + (0.5 + 0.5j)
_CENTRED = TEMPLATE - TEMPLATE.mean()


def crop_view(landmarks: Landmarks) -> np.ndarray:
    """The 2×3 view of the crop: the inverse of the least-squares similarity from the five points to the template."""
    points = landmarks.points[MESH_POINTS, :2].mean(axis=1) @ np.array([1, 1j])
    centred = points - points.mean()
    turn = np.vdot(centred, centred) / np.vdot(centred, _CENTRED)
    shift = points.mean() - turn * TEMPLATE.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def cut_crop(picture: Picture, view: np.ndarray) -> np.ndarray:
    """The (112, 92) uint8 crop."""
    return picture.grey_patch(view, CROP_SHAPE[::-1])


def small_crop(crop: np.ndarray) -> np.ndarray:
    """The (32, 32) uint8 crop of the inner face."""
    return cv2.resize(crop[28:108, 6:86], (SMALL_SIDE, SMALL_SIDE), interpolation=cv2.INTER_AREA)
