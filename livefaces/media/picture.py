"""A picture as decoders hold it, from which small patches are cut without converting the rest."""

from dataclasses import dataclass, replace
from math import ceil, floor, hypot

import cv2
import numpy as np

from livefaces.errors import MediaError, UsageError

MAX_PIXELS = 260_000_000  # above the 200-megapixel phone cameras
# Bilinear sampling aliases when it shrinks by more than this, so the source is halved first.
MAX_BILINEAR_SHRINK = 1.8
MONOCHROME_RANGE = 10  # levels of chroma, which compression alone may span

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
# The gain and offset that take video's levels to the full range.
_FULL_LUMA, _FULL_CHROMA = (255 / 219, -16 * 255 / 219), (255 / 224, 128 - 128 * 255 / 224)


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright picture with square pixels, as uint8 YCrCb planes. The chroma planes may be smaller.

    Coordinates are continuous: the first pixel covers 0..1. A *view* is a 2×3 similarity transform
    from a patch's coordinates to the picture's.
    """

    luma: np.ndarray
    cr: np.ndarray
    cb: np.ndarray
    full_range: bool = True  # video usually keeps luma within 16..235
    scale: float = 1.0  # a large photo is read smaller: this many of its own pixels to one of the picture's

    @classmethod
    def from_array(cls, image: np.ndarray, *, rgb: bool = False) -> Picture:
        """A copy of a uint8 image: (height, width) grey, or (height, width, 3 or 4) in BGR order unless `rgb`."""
        image = np.asarray(image)
        channels = image.shape[2] if image.ndim == 3 else 1
        if image.dtype != np.uint8 or image.ndim not in (2, 3) or channels not in (1, 3, 4) or not image.size:
            raise MediaError(
                f"a frame must be a uint8 array of height × width × 1, 3 or 4, not {image.dtype} {image.shape}"
            )
        check_size("a frame", image.shape[1], image.shape[0])
        if channels == 1:
            return cls.grey(image.reshape(image.shape[:2]).copy())
        return cls(*cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb if rgb else cv2.COLOR_BGR2YCrCb)))

    @classmethod
    def grey(cls, luma: np.ndarray) -> Picture:
        neutral = np.full((1, 1), 128, np.uint8)
        return cls(luma, neutral, neutral)

    @property
    def width(self) -> int:
        return self.luma.shape[1]

    @property
    def height(self) -> int:
        return self.luma.shape[0]

    @property
    def is_monochrome(self) -> bool:
        """Grey, or of one tint."""
        return all(np.ptp(plane) <= MONOCHROME_RANGE for plane in (self.cr, self.cb))

    def rotated(self, degrees: int) -> Picture:
        """Turned clockwise by an angle that `check_rotation` accepts."""
        if not degrees:
            return self
        luma, cr, cb = (cv2.rotate(plane, _TURNS[degrees]) for plane in (self.luma, self.cr, self.cb))
        return replace(self, luma=luma, cr=cr, cb=cb)

    def mirrored(self) -> Picture:
        luma, cr, cb = (cv2.flip(plane, 1) for plane in (self.luma, self.cr, self.cb))
        return replace(self, luma=luma, cr=cr, cb=cb)

    def shrunk(self, factor: float) -> Picture:
        size_wh = max(1, round(self.width / factor)), max(1, round(self.height / factor))
        cr, cb = (cv2.resize(plane, size_wh) for plane in (self.cr, self.cb))  # too smooth to alias
        return Picture(_stretch(self.luma, size_wh), cr, cb, self.full_range, factor * self.scale)

    def rgb(self, size_wh: tuple[int, int] | None = None) -> np.ndarray:
        """The whole picture as (height, width, 3) RGB, stretched to `size_wh` if that is given."""
        size_wh = size_wh or (self.width, self.height)
        planes = self.luma, self.cr, self.cb
        return self._to_rgb(*(_stretch(plane, size_wh) for plane in planes))

    def grey_patch(self, view: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
        """The (height, width) grey patch under a view. The picture's edge is repeated outwards."""
        patch = _sample(self.luma, view, size_wh, outside=None)
        return patch if self.full_range else _levelled(patch, *_FULL_LUMA)

    def rgb_patch(self, view: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
        """The (height, width, 3) RGB patch under a view, black outside the picture."""
        to_chroma = view * [[self.cr.shape[1] / self.width], [self.cr.shape[0] / self.height]]
        cr, cb = (_sample(plane, to_chroma, size_wh, outside=128) for plane in (self.cr, self.cb))
        return self._to_rgb(_sample(self.luma, view, size_wh, outside=0), cr, cb)

    def _to_rgb(self, luma: np.ndarray, cr: np.ndarray, cb: np.ndarray) -> np.ndarray:
        if not self.full_range:
            luma, cr, cb = _levelled(luma, *_FULL_LUMA), _levelled(cr, *_FULL_CHROMA), _levelled(cb, *_FULL_CHROMA)
        return cv2.cvtColor(cv2.merge((luma, cr, cb)), cv2.COLOR_YCrCb2RGB)


@dataclass(frozen=True)
class Frame:
    """A picture at its moment: `time` is seconds into the source, and `index` counts its frames from 0.

    `after_hole` says that the frames before it were lost to damage. `skipped` has the times of those just before it
    that were left out on purpose.
    """

    picture: Picture
    time: float
    index: int
    after_hole: bool = False
    skipped: tuple[float, ...] = ()


def check_size(source: object, width: int, height: int, limit: int = MAX_PIXELS) -> None:
    if width * height > limit:
        raise MediaError(
            f"{source}: {width}×{height} is over the limit of {limit // 1_000_000} megapixels. Scale it down first."
        )


def check_rotation(degrees: int) -> None:
    if degrees not in (0, *_TURNS):
        raise UsageError(f"a picture is rotated clockwise by 0, 90, 180 or 270 degrees, not {degrees!r}.")


def square_view(x: float, y: float, side: float, patch_side: int, angle: float = 0.0) -> np.ndarray:
    """The view of a square of `side` pixels centred on x, y and turned clockwise by `angle` radians."""
    scale, half = side / patch_side, patch_side / 2
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    return np.array([[cos, -sin, x - half * (cos - sin)], [sin, cos, y - half * (sin + cos)]])


def _levelled(plane: np.ndarray, gain: float, offset: float) -> np.ndarray:
    """Rounded and clipped, in a quarter of the time of a look-up table."""
    return cv2.addWeighted(plane, gain, plane, 0, offset)


def halve(plane: np.ndarray) -> np.ndarray:
    height, width = plane.shape[0] // 2, plane.shape[1] // 2
    # An exact factor of two takes OpenCV's fast path.
    return cv2.resize(plane[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def _stretch(plane: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    while min(plane.shape[1] / size_wh[0], plane.shape[0] / size_wh[1]) > MAX_BILINEAR_SHRINK:
        plane = halve(plane)
    return cv2.resize(plane, size_wh)


def _sample(plane: np.ndarray, view: np.ndarray, size_wh: tuple[int, int], outside: int | None) -> np.ndarray:
    (a, b, x), (c, d, y) = view.tolist()
    shrink = hypot(a, c)
    if shrink > MAX_BILINEAR_SHRINK:
        width, height = size_wh
        left = max(0, floor(x + min(0, a * width) + min(0, b * height) - 2 * shrink))
        top = max(0, floor(y + min(0, c * width) + min(0, d * height) - 2 * shrink))
        right = max(0, ceil(x + max(0, a * width) + max(0, b * height) + 2 * shrink))
        bottom = max(0, ceil(y + max(0, c * width) + max(0, d * height) + 2 * shrink))
        if (region := plane[top:bottom, left:right]).size:
            plane, x, y = region, x - left, y - top
        while shrink > MAX_BILINEAR_SHRINK and min(plane.shape) > 1:
            plane = halve(plane)
            a, b, c, d, x, y, shrink = a / 2, b / 2, c / 2, d / 2, x / 2, y / 2, shrink / 2
    # OpenCV counts from the first pixel's centre.
    matrix = np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, matrix, size_wh, flags=flags, borderMode=border, borderValue=outside or 0)
