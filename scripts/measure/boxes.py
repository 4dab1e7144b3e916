"""Compare the faces that two sides mark in the same pictures."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scipy.optimize import linear_sum_assignment

from livefaces import Box
from scripts.measure.report import share

LEAST_OVERLAP = 0.3  # intersection over union; no two detectors draw a face's box alike
LEAST_WIDTH = 30  # what livefaces promises to find


class Mark(NamedTuple):
    box: Box
    who: str = ""


Marks = dict[str, list[Mark]]  # by picture


def read_marks(path: Path, picture: str = "frame") -> Marks:
    """From a CSV file with x, y, w, h, the column that tells the pictures apart, and perhaps `person`."""
    marks: Marks = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            marks[row[picture]].append(Mark(Box(*(float(row[key]) for key in "xywh")), row.get("person", "")))
    return marks


def matched(theirs: Marks, ours: Marks) -> Iterator[tuple[Mark, Mark]]:
    """One to one within each picture."""
    for picture in filter(lambda each: theirs[each] and ours[each], theirs.keys() & ours.keys()):
        left, right = theirs[picture], ours[picture]
        overlaps = [[one.box.iou(other.box) for other in right] for one in left]
        for row, column in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True):
            if overlaps[row][column] >= LEAST_OVERLAP:
                yield left[row], right[column]


def share_found(theirs: Marks, ours: Marks) -> str:
    wide = sum(mark.box.w >= LEAST_WIDTH for marks in theirs.values() for mark in marks)
    return share(sum(mark.box.w >= LEAST_WIDTH for mark, _ in matched(theirs, ours)), wide)
