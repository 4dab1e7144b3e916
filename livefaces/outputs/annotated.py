"""A copy of a video or a photo with boxes and names drawn in."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from math import inf
from pathlib import Path

import cv2
import numpy as np

from livefaces.faces.boxes import Box
from livefaces.media.photos import read_photo
from livefaces.media.picture import Frame
from livefaces.outputs.lettering import lettering
from livefaces.outputs.photo_writer import write_photo
from livefaces.outputs.videos import VideoResult
from livefaces.outputs.writer import write_video
from livefaces.results import Status

Colour = tuple[int, int, int]

COLOURS = {Status.KNOWN: (86, 214, 140), Status.STRANGER: (255, 190, 80), Status.UNCLEAR: (190, 190, 190)}
INK = 20, 20, 20
LONGEST_LABEL = 40  # letters
JPEG_QUALITY = 90


def write_annotated(
    path: Path, result: VideoResult, end: float = inf, report: Callable[[float], object] = lambda seconds: None
) -> None:
    """Covers the source from `result.start` to `end`. `report` is told the seconds done."""
    if result.is_photo:
        _write_photo(path, result)
        return
    write_video(
        path,
        result.source,
        start=result.start,
        end=end,
        paint=NamePainter(result).paint,
        rotate=result.rotate,
        damaged=bool(result.error),
        report=report,
    )


def _write_photo(path: Path, result: VideoResult) -> None:
    picture = read_photo(result.source).rotated(result.rotate)
    NamePainter(result).paint(image := picture.rgb(), Frame(picture, 0.0, 0))
    write_photo(path, image, result.source, rotate=result.rotate, jpeg_quality=JPEG_QUALITY)


class NamePainter:
    """Draws on one video's frames, which must come in order. It goes by time, as a hole upsets their count."""

    def __init__(self, result: VideoResult) -> None:
        self._sightings = {sighting.track: sighting for sighting in result.sightings}
        self._frames = ((time, list(rows)) for time, rows in groupby(result.box_rows(), lambda row: row[1]))
        self._next = next(self._frames, None)

    def paint(self, image: np.ndarray, frame: Frame) -> None:
        size_wh = image.shape[1::-1]
        text_size, line = max(11, min(size_wh) // 30), max(1, round(min(size_wh) / 300))
        scale = np.tile(np.divide(size_wh, (frame.picture.width, frame.picture.height)), 2) / frame.picture.scale
        while self._next and self._next[0] < frame.time:
            self._next = next(self._frames, None)
        rows = self._next[1] if self._next and self._next[0] == frame.time else []
        faces = [(self._sightings[row[2]], np.rint(row[3:] * scale).astype(int).tolist()) for row in rows]
        for sighting, (x, y, w, h) in faces:
            cv2.rectangle(image, (x, y), (x + w, y + h), COLOURS[sighting.status], line)
        taken: list[Box] = []
        # Tags go over all the boxes, and names over strangers' tags.
        for sighting, (x, y, w, h) in sorted(faces, key=lambda face: face[0].status == Status.KNOWN):
            if sighting.status != Status.UNCLEAR:
                size = text_size if w > 4 * text_size else max(11, text_size * 2 // 3)
                tag = _tag(sighting.label + " (motionless)" * sighting.motionless, COLOURS[sighting.status], size)
                _paste(image, tag, x - line // 2, (y - len(tag), y + h), taken)


@lru_cache(256)
def _tag(label: str, colour: Colour, size: int) -> np.ndarray:
    text = label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"
    ink = lettering(text, size)[..., None] / 255
    return np.rint(ink * INK + (1 - ink) * colour).astype(np.uint8)


def _paste(image: np.ndarray, tag: np.ndarray, x: int, tops: tuple[int, ...], taken: list[Box]) -> None:
    """Takes the first of the `tops` at which the least of the tag is outside the picture or on an earlier tag."""
    tag, picture = tag[: image.shape[0], : image.shape[1]], Box(0, 0, image.shape[1], image.shape[0])
    height, width = tag.shape[:2]
    x = max(0, min(x, image.shape[1] - width))

    def clear_area(top: int) -> float:
        place = Box(x, top, width, height)
        return place.intersection(picture).area - sum(place.intersection(other).area for other in taken)

    y = max(0, min(max(tops, key=clear_area), image.shape[0] - height))
    image[y : y + height, x : x + width] = tag
    taken.append(Box(x, y, width, height))
