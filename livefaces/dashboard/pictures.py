"""Frames, face boxes and thumbnails in terminal cells."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from livefaces.dashboard.canvas import Area, width_of
from livefaces.dashboard.inks import CYAN, DIM, OF_STATUS, Ink
from livefaces.faces.boxes import Box
from livefaces.faces.exposure import brighten
from livefaces.media.picture import Picture
from livefaces.media.region import Zone
from livefaces.results import Face, Status

BOX_GROWTH = 1.1  # a line of cells is thick, and would hide the face's edge
LEAST_LABEL = 6  # cells


def draw_frame(area: Area, picture: Picture, retouch: Callable[[np.ndarray], np.ndarray]) -> Area:
    """Draws the picture in proportion, and returns the part of the area that it covers. `retouch` gets it as RGB."""
    scale = min(area.width / picture.width, 2 * area.height / picture.height)
    covered = area.middle(round(scale * picture.width), round(scale * picture.height / 2))
    covered.paint(lambda size_wh: retouch(picture.rgb(size_wh)))
    return covered


def draw_watched(area: Area, picture: Picture, zones: Sequence[Zone]) -> Area:
    """Like `draw_frame`, with the shadows lifted and the zones marked."""
    covered = draw_frame(area, picture, lambda rgb: _dimmed_outside(zones, brighten(rgb)))
    for zone in zones:
        rows, columns = _span(zone, covered.height, covered.width)
        size = columns.stop - columns.start, rows.stop - rows.start
        covered.part(columns.start, rows.start, *size).outline(CYAN, "┌╌┐╎└┘")
    return covered


def _dimmed_outside(zones: Sequence[Zone], rgb: np.ndarray) -> np.ndarray:
    shown = rgb // 2 if zones else rgb
    for zone in zones:
        inside = _span(zone, *rgb.shape[:2])
        shown[inside] = rgb[inside]
    return shown


def _span(zone: Zone, height: int, width: int) -> tuple[slice, slice]:
    x, y, w, h = zone
    return slice(round(y * height), round((y + h) * height)), slice(round(x * width), round((x + w) * width))


def draw_box(covered: Area, picture: Picture, box: Box, ink: Ink, *, heavy: bool = False) -> Area:
    """Outlines a box of the picture, and returns its cells."""
    x, y, w, h = box.grown(BOX_GROWTH)
    across, down = covered.width / picture.width, covered.height / picture.height
    left, top = max(0, int(x * across)), max(0, int(y * down))
    outlined = covered.part(left, top, int((x + w) * across) + 1 - left, int((y + h) * down) + 1 - top)
    outlined.outline(ink, "┏━┓┃┗┛" if heavy else "╭─╮│╰╯")
    return outlined


def draw_faces(covered: Area, picture: Picture, faces: tuple[Face, ...], chosen: Face | None) -> None:
    boxes = [draw_box(covered, picture, face.box, OF_STATUS[face.status], heavy=face is chosen) for face in faces]
    labels: list[Area] = []
    for face, box in sorted(zip(faces, boxes, strict=True), key=lambda pair: list(Status).index(pair[0].status)):
        if face.status == Status.UNCLEAR and not face.guess:
            continue
        text = f" {label_of(face)} "
        if face.status == Status.STRANGER and face.number and len(text) > box.width + 2:
            text = f"#{face.number}"
        # No name may run over another face, which it would seem to name. A number is too short for that.
        others = [each for each in boxes if each is not box and face.status != Status.STRANGER]
        places = _places(covered, box, width_of(text))
        if place := next((it for it in places if not any(_overlap(it, each) for each in labels + others)), None):
            place.write(0, 0, (text, DIM if face.status == Status.UNCLEAR else OF_STATUS[face.status].chip))
            labels.append(place)


def _places(covered: Area, box: Area, width: int) -> Iterator[Area]:
    """For a box's label, the best first: above it, on its top line, below it, and then the same cut short."""
    left, top = box.x - covered.x, box.y - covered.y
    for room in range(width, min(width, LEAST_LABEL) - 1, -1):
        for row in top - 1, top, top + box.height:
            for column in left, left + box.width - room:
                if 0 <= row < covered.height:
                    yield covered.part(min(column, covered.width - room), row, room, 1)


def _overlap(line: Area, other: Area) -> bool:
    """Side by side counts too, since two labels would read as one."""
    return other.y <= line.y < other.y + other.height and other.x - line.width <= line.x <= other.x + other.width


def label_of(face: Face) -> str:
    return f"{face.guess}?" if face.guess and face.status == Status.UNCLEAR else face.label


def draw_thumbnail(area: Area, crop: np.ndarray | None) -> Area:
    """Draws a (112, 92) grey crop at the left of the area, as high as the area. Returns the rest."""
    width = round(2 * area.height * 92 / 112)
    if crop is not None:

        def render(size_wh: tuple[int, int]) -> np.ndarray:
            small = cv2.resize(crop, size_wh, interpolation=cv2.INTER_AREA)
            # A bright corner of the background must not leave the face dark.
            small = np.minimum(small, np.sort(small, axis=None)[small.size * 9 // 10])
            return cv2.cvtColor(cv2.normalize(small, None, 16, 225, cv2.NORM_MINMAX), cv2.COLOR_GRAY2RGB)

        area.part(width=width).paint(render)
    return area.part(width + (2 if area.height > 4 else 1))
