"""Follow a box from one frame to the next by its pixels, for a twentieth of the cost of the mesh."""

import cv2
import numpy as np

from livefaces.faces.boxes import Box
from livefaces.media.picture import Picture

TEMPLATE_SIDE = 20  # the box, in the pixels that are matched
REACH = 8  # how far from the expected place the face is sought, in those pixels
FIRST_REACH = 18  # while its speed is not known
LEAST_INSIDE = 7  # of those pixels; a thinner strip matches almost anything
INNER = 0.9  # of the box: its corners are background, which does not move with the face


class Follower:
    def __init__(self, picture: Picture, box: Box) -> None:
        self.box = box
        self._template = _window(picture, box, 0)

    def follow(self, picture: Picture, shift: tuple[float, float] | None) -> float:
        """Move the box to the best match near where the expected `shift` leads. Returns the match's correlation."""
        expected, reach = self.box.moved(*shift or (0, 0)), REACH if shift else FIRST_REACH
        window = _window(picture, expected, reach)
        # What lies outside the picture is only its edge repeated, which does not move with the face.
        left, right = _inside(self.box.x, expected.x, expected.w, picture.width)
        top, bottom = _inside(self.box.y, expected.y, expected.w, picture.height)
        searched = window[top : bottom + 2 * reach, left : right + 2 * reach]
        scores = cv2.matchTemplate(searched, self._template[top:bottom, left:right], cv2.TM_CCOEFF_NORMED)
        _, best, _, (column, row) = cv2.minMaxLoc(scores)
        x, y = _peak(scores[row], column), _peak(scores[:, column], row)
        pixel = INNER * expected.w / TEMPLATE_SIDE
        self.box = expected.moved((x - reach) * pixel, (y - reach) * pixel)
        middle = (TEMPLATE_SIDE - 1) / 2
        self._template = cv2.getRectSubPix(window, (TEMPLATE_SIDE, TEMPLATE_SIDE), (x + middle, y + middle))
        return best


def _inside(before: float, after: float, side: float, length: int) -> tuple[int, int]:
    """The template's columns or rows that are in the picture at both places of the box; all, if those are too few."""
    pixel, margin = INNER * side / TEMPLATE_SIDE, (1 - INNER) * side / 2
    first = max(0, round(-(min(before, after) + margin) / pixel))
    last = min(TEMPLATE_SIDE, round((length - max(before, after) - margin) / pixel))
    return (first, last) if last - first >= LEAST_INSIDE else (0, TEMPLATE_SIDE)


def _window(picture: Picture, box: Box, reach: int) -> np.ndarray:
    pixel, (x, y), side = INNER * box.w / TEMPLATE_SIDE, box.centre, TEMPLATE_SIDE + 2 * reach
    view = np.array([[pixel, 0, x - pixel * side / 2], [0, pixel, y - pixel * side / 2]])
    return picture.grey_patch(view, (side, side))


def _peak(scores: np.ndarray, index: int) -> float:
    """The top of the parabola through a maximum and its neighbours."""
    if not 0 < index < len(scores) - 1:
        return index
    before, top, after = scores[index - 1 : index + 2].tolist()
    return index + (after - before) / (2 * (2 * top - before - after) + 1e-9)
