"""YuNet, which finds the faces of a whole large picture in one pass. models/README.md is its model card."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import exp, sqrt

import cv2
import numpy as np

from livefaces.assets import MODELS
from livefaces.faces.boxes import Box
from livefaces.faces.detector import Detection
from livefaces.litert import LiteModel, read_model
from livefaces.media.picture import Picture

WEIGHTS = MODELS / "yunet.tflite"
CELLS = 8, 16, 32  # pixels, for each of its outputs
USUAL_WH = 640, 480  # at which it sees a face of 60 px in a 12-megapixel photo
MIN_SCORE = 0.4
LIKELY_SCORE = 0.55  # OpenCV's users ask for 0.7, and resizing and 8 bits move a score by less than the difference
DROP = 0.04  # its box begins at the hair and ours at the brow, which lowers the middle by this much of a side
SAME_FACE_IOU = 0.3
LOADED_SIZES = 16  # of input
# It relies on colour for small faces. In a grey picture, it misses a third fewer once all has the tint of skin.
_SKIN_CR, _SKIN_CB = np.full((1, 1), 154, np.uint8), np.full((1, 1), 108, np.uint8)


def reduced(picture: Picture, zoom: float = 1.0) -> Picture:
    """To the usual width, but a wide picture to the usual area. `zoom` multiplies that size. It is never enlarged."""
    width, height = USUAL_WH
    factor = min(picture.width / width, sqrt(picture.luma.size / width / height)) / zoom
    return picture.shrunk(factor) if factor > 1 else picture


def detect(picture: Picture) -> list[Detection]:
    """The upright faces from 10 to about 400 px wide, best first."""
    image = (replace(picture, cr=_SKIN_CR, cb=_SKIN_CB) if picture.is_monochrome else picture).rgb()
    height, width, _ = image.shape
    image = cv2.copyMakeBorder(image, 0, -height % CELLS[-1], 0, -width % CELLS[-1], cv2.BORDER_CONSTANT)
    outputs = _model(image.shape)((image ^ 128).view(np.int8))
    found = [face for cell, cells in zip(CELLS, outputs, strict=True) for face in _faces(cells, cell)]
    kept = cv2.dnn.NMSBoxes([face.box for face in found], [face.score for face in found], 0, SAME_FACE_IOU)
    return [found[index] for index in kept]


def _faces(cells: np.ndarray, cell: int) -> Iterator[Detection]:
    """A cell holds two logits, then in cells the way to the centre and the logs of the width and height."""
    scores = 1 / np.sqrt((1 + np.exp(-cells[..., 0])) * (1 + np.exp(-cells[..., 1])))
    for row, column in np.argwhere(scores > MIN_SCORE).tolist():
        right, down, log_w, log_h = cells[row, column, 2:].tolist()
        side = cell * exp((log_w + log_h) / 2)
        box = Box.around((column + right) * cell, (row + down) * cell + DROP * side, side, side)
        yield Detection(box, 0.0, scores[row, column].item())


@lru_cache(LOADED_SIZES)
def _model(shape: tuple[int, ...]) -> LiteModel:
    return LiteModel(read_model(WEIGHTS), shape)
