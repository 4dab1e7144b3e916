"""The stretches of a hidden copy that deserve a look."""

from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

import numpy as np

from livefaces.faces.boxes import Box
from livefaces.hiding.covers import COVER_SCORE, CoveredFrame
from livefaces.results import Appearance

LONGEST_PAUSE = 0.5  # seconds within one stretch
DOUBTFUL_FRAMES = 5  # in a video, almost anything looks a little like a face once or twice


class Concern(StrEnum):
    DOUBTFUL = "doubtful"  # a cover rests on low scores alone, so it may hide something that is no face
    LOST = "lost"  # a face's cover begins or ends in the open, so the face may show just before or after
    SPARED = "spared"  # the person named is left visible
    UNSURE = "unsure"  # probably the person named, but covered, since these frames do not bear it out
    NO_FACE = "no_face"  # nothing at all was found to cover


@dataclass(frozen=True)
class Stretch:
    """`start` and `end` are the times of its first and last frames, and `box` is the place at its start."""

    start: float
    end: float
    reason: Concern
    name: str | None
    box: Box


class Stretches:
    """Collects them. Frames must be reviewed in order."""

    def __init__(self, *, photo: bool) -> None:
        self._least_doubts = 1 if photo else DOUBTFUL_FRAMES
        self._done: list[Stretch] = []
        self._open: list[tuple[Stretch, Box, int]] = []  # each with its latest box, and its count of frames

    def review(self, covered: CoveredFrame) -> None:
        time = covered.frame.time
        for cover in (cover for cover in covered.covers if cover.is_doubtful):
            is_detected = any(
                face.score >= COVER_SCORE and face.box.is_same_face(cover.box) for face in covered.detections
            )
            if is_detected and _count_covers(covered, cover.box) <= 1:
                self._add(time, Concern.DOUBTFUL, cover.box)
        whole = Box(0, 0, covered.frame.picture.width, covered.frame.picture.height)
        for box in covered.lost:
            if _holds(whole, box) and _count_covers(covered, box) <= 1:  # at the edge, it has left the picture
                self._add(time, Concern.LOST, box)

    def add_track(self, track: Appearance, spared: np.ndarray) -> None:
        """`spared` says for each of its boxes whether it is."""
        gaps = np.diff(track.boxes[:, 0]) > 1  # whoever shows there meanwhile is covered
        edges = 0, *(np.flatnonzero(np.diff(spared) | gaps) + 1), len(spared)
        for first, last in pairwise(edges):
            (_, start, *box), end = track.boxes[first].tolist(), track.boxes[last - 1, 1].item()
            self.add(start, end, Concern.SPARED if spared[first] else Concern.UNSURE, Box(*box), track.name)

    def add(self, start: float, end: float, reason: Concern, box: Box, name: str | None = None) -> None:
        self._done.append(Stretch(start, end, reason, name, box.rounded()))

    def _add(self, time: float, reason: Concern, box: Box) -> None:
        self._close([each for each in self._open if time - each[0].end > LONGEST_PAUSE])
        for place, (stretch, latest, frames) in enumerate(self._open):
            if stretch.reason == reason and latest.is_same_face(box):
                self._open[place] = replace(stretch, end=time), box, frames + (time > stretch.end)
                return
        self._open.append((Stretch(time, time, reason, None, box.rounded()), box, 1))

    def finish(self) -> list[Stretch]:
        self._close(self._open)
        return sorted(self._done, key=lambda stretch: (stretch.start, stretch.box))

    def _close(self, ended: list[tuple[Stretch, Box, int]]) -> None:
        self._open = [each for each in self._open if each not in ended]
        self._done += [it for it, _, frames in ended if it.reason != Concern.DOUBTFUL or frames >= self._least_doubts]


def _count_covers(covered: CoveredFrame, box: Box) -> int:
    return sum(cover.padded_box.is_same_face(box) for cover in covered.covers)


def _holds(outer: Box, box: Box) -> bool:
    return outer.intersection(box).area > 0.9 * box.area
