"""From a decoder's frames to pictures."""

import cv2
import numpy as np

from livefaces.media.ffmpeg import av
from livefaces.media.picture import Picture

_EIGHT_BIT_YUV = frozenset(f"yuv{j}{layout}p" for j in ("", "j") for layout in (410, 411, 420, 422, 440, 444))
_LIMITED_RANGE, _FULL_RANGE = 1, 2  # FFmpeg's AVColorRange
_UNSPECIFIED = 2  # its matrix, primaries and transfer curve alike
MAX_PIXEL_ASPECT = 4  # the widest that H.264 names is 32:11, so a tag past this is a mistake


class Converter:
    """Makes one stream's frames upright and progressive, with square pixels. Ordinary frames are not copied."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._stream = stream
        self._reformatter = av.video.reformatter.VideoReformatter()
        self._size_wh = (0, 0)

    def __call__(self, frame: av.VideoFrame) -> Picture:
        if (frame.width, frame.height) != self._size_wh:
            self._read_geometry(frame)
        (luma, cb, cr), full_range = self._planes(frame)
        if frame.interlaced_frame:
            luma, cb, cr = _top_field(luma), _top_field(cb), _top_field(cr)
        if self._square_width != frame.width:
            luma = cv2.resize(luma, (self._square_width, frame.height))
        if self._transposed or self._flip is not None:
            luma, cb, cr = self._turn(luma), self._turn(cb), self._turn(cr)
        return Picture(luma, cr, cb, full_range)

    def _read_geometry(self, frame: av.VideoFrame) -> None:
        """Not done for each frame: reading side data ties the frame into a cycle that only the collector frees."""
        # A container's tag overrules the codec's, but it speaks only for the size that the video began with.
        tagged = self._stream.sample_aspect_ratio if self._size_wh == (0, 0) else None
        aspect = float(tagged or self._stream.codec_context.sample_aspect_ratio or 1)
        plausible = 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT
        self._square_width = max(1, round(frame.width * aspect)) if plausible else frame.width
        self._size_wh = frame.width, frame.height

        # The display matrix takes x, y to a·x + c·y, b·x + d·y.
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        mirror_xy = (c < 0, b < 0) if self._transposed else (a < 0, d < 0)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get(mirror_xy)  # cv2.flip's codes

    def _planes(self, frame: av.VideoFrame) -> tuple[list[np.ndarray], bool]:
        """The Y, Cb and Cr planes, and whether they use the full range."""
        layout = frame.format
        full_range = frame.color_range == _FULL_RANGE or layout.name.startswith("yuvj")
        if layout.name not in _EIGHT_BIT_YUV:
            if layout.is_rgb or layout.has_palette:
                full_range = True
            elif len(layout.components) < 3:  # grey is full-range unless it says otherwise
                full_range = frame.color_range != _LIMITED_RANGE
            # Only the depth and the layout change. FFmpeg would still refuse a tag that it cannot convert from.
            frame.colorspace = frame.color_primaries = frame.color_trc = _UNSPECIFIED
            levels = _FULL_RANGE if full_range else _LIMITED_RANGE
            frame = self._reformatter.reformat(
                frame,
                format="yuv420p",
                dst_colorspace=av.video.reformatter.Colorspace.ITU601 if layout.is_rgb or layout.has_palette else None,
                src_color_range=levels,
                dst_color_range=levels,
                threads=1,
            )
        return [_view(plane) for plane in frame.planes], full_range

    def _turn(self, plane: np.ndarray) -> np.ndarray:
        plane = cv2.transpose(plane) if self._transposed else plane
        return plane if self._flip is None else cv2.flip(plane, self._flip)


def _view(plane: av.video.plane.VideoPlane) -> np.ndarray:
    view = np.asarray(plane).reshape(plane.height, -1)[:, : plane.width]
    view.flags.writeable = False  # the decoder predicts later frames from this memory
    return view if plane.line_size > 0 else view[::-1].copy()


def _top_field(plane: np.ndarray) -> np.ndarray:
    """The even rows, with each odd row the mean of its neighbours: the odd rows show another moment."""
    if len(plane) < 3:
        return plane
    even = plane[::2]
    whole = np.repeat(even, 2, axis=0)[: len(plane)]
    whole[1:-1:2] = cv2.addWeighted(even[:-1], 0.5, even[1:], 0.5, 0)
    return whole
