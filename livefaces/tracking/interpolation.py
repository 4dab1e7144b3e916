"""Boxes for the frames that were skipped, from those on both sides."""

from array import array
from bisect import bisect_left

import numpy as np

from livefaces.media.picture import Frame


class SkippedFrames:
    def __init__(self) -> None:
        self._rows = array("d")  # of each: its index and time, and the indices of the frames that flank it
        self._indices = array("q")

    def note(self, frame: Frame) -> None:
        first = frame.index - len(frame.skipped)
        for index, time in enumerate(frame.skipped, first):
            self._rows.extend((index, time, first - 1, frame.index))
            self._indices.append(index)

    def filled(self, path: np.ndarray) -> np.ndarray:
        """(frames, 6) rows of index, time, x, y, w, h. A gap with a frame in it that was looked at stays a gap."""
        first, last = (4 * bisect_left(self._indices, index) for index in path[[0, -1], 0])
        skipped = np.array(self._rows[first:last]).reshape(-1, 4)
        moments = skipped[np.isin(skipped[:, 2:], path[:, 0]).all(axis=1), :2]
        boxes = [np.interp(moments[:, 1], path[:, 1], column) for column in path[:, 2:].T]
        rows = np.concatenate([path, np.column_stack([moments, *boxes])])
        return rows[rows[:, 0].argsort()]
