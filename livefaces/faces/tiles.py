"""The squares in which the detector looks, so that it sees faces of every size."""

from math import ceil

import numpy as np

from livefaces.faces.boxes import Box

# The detector sees faces from 13 to about 110 of its 192 pixels wide.
FINEST_SIDE = 430  # so this shows a face of 30 px,
ROOM = 1.77  # and this many times the picture's shorter side shows a face that fills it
FAR_ROOM = 3.5  # but it sees a profile only up to about 50 of them, and best at 35
CLOSE_UP = 0.35  # of the shorter side; from so far, a smaller box is rough, and most often no face
FINEST_UP_TO = 1920  # in a larger picture the smallest face grows in proportion
WIDEST_STEP = 3.2  # past this ratio of sides, a face on a seam is too large for one size and too small for the other
OVERLAP = 0.12  # of a side: enough to hold most of a face that is too small for the next size up


def squares(width: int, height: int) -> list[Box]:
    """One square for the whole picture, then the fewest overlapping ones that show the smaller faces."""
    longest = max(width, height)
    whole, finest = max(longest, ROOM * min(width, height)), FINEST_SIDE * max(1, longest / FINEST_UP_TO)
    found = [Box.around(width / 2, height / 2, whole, whole)]
    if whole > WIDEST_STEP * finest:
        found += grid(width, height, 0.6 * whole)
    return found + grid(width, height, finest) if whole > finest else found


def far_square(width: int, height: int) -> Box:
    """The picture from afar, for a close-up that is turned or cut off by the edge."""
    side = max(width, height, FAR_ROOM * min(width, height))
    return Box.around(width / 2, height / 2, side, side)


def grid(width: int, height: int, limit: float) -> list[Box]:
    """The fewest overlapping squares, of at most `limit` a side, that cover the picture."""
    counts = [max(1, ceil((length / limit - OVERLAP) / (1 - OVERLAP))) for length in (width, height)]
    side = max(length / (count - OVERLAP * (count - 1)) for length, count in zip((width, height), counts, strict=True))
    lefts, tops = (
        np.linspace(0, length - side, count).tolist() if count > 1 else [(length - side) / 2]
        for length, count in zip((width, height), counts, strict=True)
    )
    return [Box(left, top, side, side) for top in tops for left in lefts]
