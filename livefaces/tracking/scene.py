"""What changed in a video, judged on a thumbnail."""

from enum import Enum, auto
from math import inf

import cv2
import numpy as np

from livefaces.media.picture import Picture

THUMBNAIL_SIDE = 128
# A cut changes the picture by this many grey levels on average, and several times more than the motion before it.
CUT_LEVELS, CUT_OVER_MOTION = 9.0, 4.0
SECOND_CUT = 0.5  # of the change at a cut, for another that follows at once
SAME_SCENE_CORRELATION = 0.85  # a flash or a lamp changes every level, but not the layout
FLASH_SECONDS = 0.3  # a scene that comes back within this was never left
SPARSE_SECONDS = 0.25  # between frames further apart, motion looks like a cut


class Scene(Enum):
    SAME = auto()
    CUT = auto()
    BACK = auto()  # the one before the last cut, which was only a flash


def thumbnail(picture: Picture) -> np.ndarray:
    scale = min(1, THUMBNAIL_SIDE / max(picture.width, picture.height))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return cv2.blur(cv2.resize(picture.luma, size), (3, 3))


class CutDetector:
    def __init__(self) -> None:
        self._previous = self._before_cut = np.empty(0, np.uint8)
        self._motion, self._time, self._cut_at, self._cut_change = 0.0, -inf, -inf, 0.0

    def judge(self, thumbnail: np.ndarray, time: float) -> Scene:
        """The first thumbnail is a cut."""
        previous, sparse = self._previous, time - self._time > SPARSE_SECONDS
        self._previous, self._time = thumbnail, time
        if previous.shape != thumbnail.shape:
            self._cut_at = -inf
            return Scene.CUT
        if time - self._cut_at <= FLASH_SECONDS and _is_same_layout(self._before_cut, thumbnail):
            self._cut_at = -inf
            return Scene.BACK
        change = cv2.norm(previous, thumbnail, cv2.NORM_L1) / thumbnail.size
        # Just after a cut, the motion of the new scene is not known yet, and may be much more than the old one's.
        settling = SECOND_CUT * self._cut_change if time - self._cut_at <= FLASH_SECONDS else 0
        sudden = change > max(CUT_LEVELS, CUT_OVER_MOTION * self._motion, settling)
        if sudden and not sparse and not _is_same_layout(previous, thumbnail):
            if time - self._cut_at > FLASH_SECONDS:  # a flash may take several steps
                self._before_cut, self._cut_at, self._cut_change = previous, time, change
            return Scene.CUT
        self._motion += 0.3 * (change - self._motion)
        return Scene.SAME


def _is_same_layout(one: np.ndarray, other: np.ndarray) -> bool:
    # OpenCV gives a blank template a correlation of 1 with anything.
    correlations = (cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED).item() for pair in ((one, other), (other, one)))
    return min(correlations) >= SAME_SCENE_CORRELATION
