"""Lift dark patches to the light that MediaPipe's models were trained in."""

from functools import cache

import cv2
import numpy as np

DARK_MEAN = 90  # grey levels; a brighter patch is left alone
LIT_SHARE = 0.1  # of the picture: about what a close-up takes


def brighten(patch: np.ndarray, level: float | None = None) -> np.ndarray:
    """A gamma curve, so that a face against a window gains without the window burning out its edges.

    `level` is the grey that is lifted; by default, the patch's mean.
    """
    mean = round(cv2.mean(patch[::4, ::4, 1])[0] if level is None else level)
    return patch if mean >= DARK_MEAN else cv2.LUT(patch, _curve(max(mean, 12)))


def lit_level(patch: np.ndarray) -> float:
    """The grey of a close-up's face, if that is what is lit, in a patch that is black outside the picture.

    By the mean, a face on a dark stage would be lifted until it is flat.
    """
    green = patch[::4, ::4, 1]
    inside = np.sort(green[green > 0])
    return float(inside[int((1 - LIT_SHARE) * inside.size)]) if inside.size else 0.0


@cache
def _curve(mean: int) -> np.ndarray:
    gamma = np.log(DARK_MEAN / 255) / np.log(mean / 255)
    return np.rint(255 * (np.arange(256) / 255) ** gamma).astype(np.uint8)
