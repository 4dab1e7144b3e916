"""What is known of a track, with no name in it."""

from dataclasses import dataclass

import numpy as np

from livefaces.faces.boxes import Box
from livefaces.faces.samples import Sample

Spans = tuple[tuple[float, float], ...]  # the first and last time of each stretch in view, in order

NO_BOXES = np.empty((0, 6))


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """One track as it stands. A photo is a track of one frame."""

    track: int
    box: Box  # the latest
    visible: bool
    ended: bool
    spans: Spans
    boxes: np.ndarray  # rows of frame, time, x, y, w, h, once it has ended
    samples: tuple[Sample, ...]  # its sliding set
    looks: int  # the good samples so far, repeats too
    news: int  # those of them that changed the set
    latest: Sample | None  # good or not
    motionless: bool

    @property
    def start(self) -> float:
        return self.spans[0][0]

    @property
    def end(self) -> float:
        return self.spans[-1][1]


def share_a_frame(one: Spans, other: Spans) -> bool:
    """Whether two faces were ever in view together. A gap in a track is no time in view."""
    mine = theirs = 0
    while mine < len(one) and theirs < len(other):
        if one[mine][1] < other[theirs][0]:
            mine += 1
        elif other[theirs][1] < one[mine][0]:
            theirs += 1
        else:
            return True
    return False
