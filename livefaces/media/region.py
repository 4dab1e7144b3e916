"""The part of a source's picture that is watched."""

from dataclasses import dataclass

from livefaces.errors import UsageError

Zone = tuple[float, float, float, float]

ROUNDING = 1e-3  # so that 0.667 and 0.334 fit side by side
LARGEST_MIN_FACE = 10_000


@dataclass(frozen=True)
class Region:
    """A face counts if its centre is in a zone, and it is at least `min_face` pixels wide.

    A zone is x, y, width and height, as shares of the upright picture from its top left. With none, all of it counts.
    """

    zones: tuple[Zone, ...] = ()
    min_face: float = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "zones", tuple(map(_checked, self.zones)))
        if not 0 <= self.min_face <= LARGEST_MIN_FACE:
            raise UsageError(f"the least face size is from 0 to {LARGEST_MIN_FACE} pixels, not {self.min_face}")

    def boxes(self, width: int, height: int) -> list[Zone]:
        """The zones in pixels, or else the whole picture."""
        return [(x * width, y * height, w * width, h * height) for x, y, w, h in self.zones or [(0, 0, 1, 1)]]

    def holds(self, face: Zone, width: int, height: int, slack: float = 0.0) -> bool:
        """Whether a face's box counts, in a picture of that size. It may miss by `slack` times its own width."""
        left, top, w, h = face
        x, y = min(max(left + w / 2, 0), width), min(max(top + h / 2, 0), height)  # the picture's edge may cut it
        return (1 + slack) * w >= self.min_face and any(
            max(zone_x - x, x - zone_x - zone_w, zone_y - y, y - zone_y - zone_h) <= slack * w
            for zone_x, zone_y, zone_w, zone_h in self.boxes(width, height)
        )


def _checked(zone: Zone) -> Zone:
    try:
        x, y, w, h = map(float, zone)
        if min(x, y) >= 0 and min(w, h) > ROUNDING and x + w <= 1 + ROUNDING and y + h <= 1 + ROUNDING:
            return x, y, w, h
    except TypeError, ValueError, OverflowError:
        pass
    shown = ",".join(map(str, zone)) if isinstance(zone, list | tuple) else zone
    raise UsageError(
        f"a zone is x, y, width and height, as shares that lie within the picture, not {shown}. "
        "The right half is 0.5,0,0.5,1."
    )


EVERYWHERE = Region()
