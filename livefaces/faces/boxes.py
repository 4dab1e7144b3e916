"""Rectangles in the pixels of the upright picture."""

from typing import NamedTuple


class Box(NamedTuple):
    """Left, top, width and height."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, x: float, y: float, w: float, h: float) -> Box:
        return cls(x - w / 2, y - h / 2, w, h)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def area(self) -> float:
        return self.w * self.h

    def moved(self, dx: float, dy: float) -> Box:
        return Box(self.x + dx, self.y + dy, self.w, self.h)

    def grown(self, factor: float) -> Box:
        return Box.around(*self.centre, self.w * factor, self.h * factor)

    def scaled(self, factor: float) -> Box:
        """The same box in a picture that many times as large."""
        return Box(*(factor * value for value in self))

    def rotated(self, degrees: int, size_wh: tuple[int, int]) -> Box:
        """The same box once its picture, of that size, has been turned clockwise by quarter turns."""
        box, (width, height) = self, size_wh
        for _ in range(degrees // 90 % 4):
            box, width, height = Box(height - box.y - box.h, box.x, box.h, box.w), height, width
        return box

    def rounded(self) -> Box:
        """In whole pixels, as OpenCV's drawing calls want them."""
        return Box(*map(round, self))

    def towards(self, other: Box, share: float) -> Box:
        return Box(*(mine + share * (theirs - mine) for mine, theirs in zip(self, other, strict=True)))

    def intersection(self, other: Box) -> Box:
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.x + self.w, other.x + other.w), min(self.y + self.h, other.y + other.h)
        return Box(x, y, max(0.0, right - x), max(0.0, bottom - y))

    def iou(self, other: Box) -> float:
        (x, y, w, h), (other_x, other_y, other_w, other_h) = self, other
        if x >= other_x + other_w or other_x >= x + w or y >= other_y + other_h or other_y >= y + h:
            return 0.0  # as most pairs are apart, and it is asked of all
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared)

    def is_same_face(self, other: Box) -> bool:
        """Whether the boxes share too much to hold two faces: one may be only the part that a tile showed."""
        return self.intersection(other).area > 0.55 * min(self.area, other.area)
