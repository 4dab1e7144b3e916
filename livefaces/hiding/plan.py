"""What is to be painted on each frame of a video, kept between the search and the writing."""

from array import array

import numpy as np

from livefaces.errors import MediaError
from livefaces.faces.boxes import Box
from livefaces.hiding.covers import Cover, CoveredFrame
from livefaces.hiding.painter import paint_covers
from livefaces.hiding.style import Style
from livefaces.media.picture import Frame


class Plan:
    """It holds 24 bytes a cover."""

    def __init__(self, source: str, style: Style) -> None:
        self._source, self._style = source, style
        self.times = array("d")  # of each frame
        self._covers, self._starts = array("f"), array("q", [0])  # rows of x, y, w, h, sure, quarter turns; row offsets
        self._spared = np.empty((0, 6))

    @property
    def is_empty(self) -> bool:
        return not self._covers

    def add(self, covered: CoveredFrame) -> None:
        self.times.append(covered.frame.time)
        self._covers.extend(
            value for cover in covered.covers for value in (*cover.box, cover.sure, cover.quarter_turns)
        )
        self._starts.append(len(self._covers))

    def spare(self, tracks: list[np.ndarray]) -> None:
        """Each has rows of frame, time, x, y, w, h."""
        rows = np.concatenate([self._spared, *tracks])
        self._spared = np.asfortranarray(rows[np.argsort(rows[:, 0])])  # so that a search copies no column

    def paint(self, image: np.ndarray, frame: Frame) -> None:
        index = frame.index
        if index >= len(self.times) or self.times[index] != frame.time:  # it was never searched
            raise MediaError(f"{self._source}: the file changed while it was read. Wait until it is complete.")
        scale = np.tile(np.divide(image.shape[1::-1], (frame.picture.width, frame.picture.height)), 2)
        rows = np.reshape(self._covers[self._starts[index] : self._starts[index + 1]], (-1, 6))
        covers = [Cover(Box(*(row[:4] * scale).tolist()), bool(row[4]), int(row[5])) for row in rows]
        first, last = np.searchsorted(self._spared[:, 0], (index, index + 1))
        paint_covers(image, covers, [Box(*row) for row in (self._spared[first:last, 2:] * scale).tolist()], self._style)
