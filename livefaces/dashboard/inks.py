"""How text looks, and how a pixel's colour is spelt, as the parameters of ANSI's SGR sequence."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

import cv2
import numpy as np

from livefaces.results import Status

Depth = Literal["truecolor", "256", "none"]  # of pictures
INK, PAPER = 38, 48


class Ink(NamedTuple):
    """The colour is one of the terminal's own, to suit its theme. NO_COLOR leaves only the emphasis."""

    emphasis: str = ""
    colour: str = ""

    @property
    def bold(self) -> Ink:
        return self._replace(emphasis=";1")

    @property
    def chip(self) -> Ink:
        """As the background of the text."""
        return self._replace(emphasis=";1;7")


PLAIN, BOLD, DIM = Ink(), Ink(";1"), Ink(";2")
RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = (Ink(colour=f";{code}") for code in range(31, 37))
OF_STATUS = {Status.KNOWN: GREEN, Status.STRANGER: YELLOW, Status.UNCLEAR: PLAIN}

_NUMBERS = np.array([f";{number}" for number in range(256)], object)
_CUBE_LEVELS, _GREYS = (0, 95, 135, 175, 215, 255), range(8, 248, 10)  # xterm's colours 16 to 231, and 232 to 255
_STEP = 8  # of the table of nearest colours; finer than the greys
LIGHTNESS_WEIGHT = 1.5  # chosen by eye: a face's shape is in its shading


def spell(rgb: np.ndarray, layer: int, depth: Depth) -> np.ndarray:
    """(rows, columns, 3) uint8 colours as (rows, columns) strings that set the INK or the PAPER."""
    if depth == "256":
        return (f";{layer};5" + _NUMBERS)[nearest_of_256(rgb)]
    return (f";{layer};2" + _NUMBERS)[rgb[..., 0]] + _NUMBERS[rgb[..., 1]] + _NUMBERS[rgb[..., 2]]


def nearest_of_256(rgb: np.ndarray) -> np.ndarray:
    """For (..., 3) uint8 colours, the number of xterm's nearest colour or grey."""
    return _nearest_table()[tuple(np.moveaxis(rgb // _STEP, -1, 0))]


@cache
def _nearest_table() -> np.ndarray:
    """Nearest in CIELAB, since the nearest in RGB puts green blotches on skin. |c − p|² = |p|² − 2 c·p + constant."""
    palette = _lab([*product(_CUBE_LEVELS, repeat=3), *([grey] * 3 for grey in _GREYS)])
    levels = range(_STEP // 2, 256, _STEP)
    planes = _lab(list(product(levels, repeat=3))).reshape(len(levels), len(levels), len(levels), 3)
    return np.array([16 + ((palette**2).sum(axis=1) - 2 * plane @ palette.T).argmin(axis=-1) for plane in planes])


def _lab(colours: list[Sequence[int]]) -> np.ndarray:
    return cv2.cvtColor(np.array([colours], np.float32) / 255, cv2.COLOR_RGB2Lab)[0] * (LIGHTNESS_WEIGHT, 1, 1)
