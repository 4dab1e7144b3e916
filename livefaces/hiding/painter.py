"""Paint covers over faces."""

from collections.abc import Sequence
from math import ceil, floor

import cv2
import numpy as np

from livefaces.faces.boxes import Box
from livefaces.hiding.covers import Cover
from livefaces.hiding.style import Style

# Across a padded box, so under 3 across the face. Of 79 people, the recogniser then ranks 1 first, as by chance.
# At 8 it ranks 9 first, and at 12 it names 5.
CELLS = 4
OWN_COVER_IOU = 0.4  # the least that an exempt face shares with its own cover
BOX_ERROR_FACTOR = 1.15  # by which another face may extend beyond its box


def paint_covers(image: np.ndarray, covers: Sequence[Cover], exempt_boxes: Sequence[Box], style: Style) -> None:
    """Redact a (height, width, 3) `image`. An exempt face shows through other covers' padding, never their boxes."""
    covers = sorted(list_foreign_covers(covers, exempt_boxes), key=lambda cover: cover.box.area)  # coarsest blur last
    original = image.copy() if covers and exempt_boxes else None
    for box in (cover.padded_box for cover in covers):
        if (region := image[_slices(box)]).size:
            region[:] = 0 if style == Style.SOLID else _blurred(region, min(box.w, box.h) / CELLS)
    if original is not None:
        mask = np.zeros(image.shape[:2], np.uint8)
        for face in exempt_boxes:
            cv2.ellipse(mask, (face.centre, (0.9 * face.w, face.h), 0), 1, cv2.FILLED)
        for cover in covers:
            mask[_slices(cover.box.grown(BOX_ERROR_FACTOR))] = 0
        cv2.copyTo(original, mask, image)


def list_foreign_covers(covers: Sequence[Cover], exempt_boxes: Sequence[Box]) -> list[Cover]:
    """Return `covers` without the one that best fits each exempt face. Any other may be somebody in front of it."""
    foreign_covers = list(covers)
    for face in exempt_boxes:
        own_cover = max(foreign_covers, key=lambda cover: cover.box.iou(face), default=None)
        if own_cover and own_cover.box.iou(face) > OWN_COVER_IOU:
            foreign_covers.remove(own_cover)
    return foreign_covers


def _slices(box: Box) -> tuple[slice, slice]:
    x, y, w, h = box
    return slice(max(0, floor(y)), max(0, ceil(y + h))), slice(max(0, floor(x)), max(0, ceil(x + w)))


def _blurred(region: np.ndarray, cell: float) -> np.ndarray:
    """Only the cells' means are left. A Gaussian blur would keep the detail, weakened, for a deconvolution to find."""
    size_wh = region.shape[1::-1]
    cells = cv2.resize(region, [max(1, round(side / cell)) for side in size_wh], interpolation=cv2.INTER_AREA)
    return cv2.resize(cells, size_wh, interpolation=cv2.INTER_CUBIC)
