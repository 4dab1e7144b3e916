"""The one video writer: an H.264 copy in MP4, with its audio, timing and display metadata, and no other tag."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain
from math import inf
from pathlib import Path

import cv2
import numpy as np

from livefaces.errors import MediaError
from livefaces.media.containers import open_container
from livefaces.media.ffmpeg import av, choose_video
from livefaces.media.picture import Frame
from livefaces.media.video import Video
from livefaces.outputs.delay import picture_delay
from livefaces.outputs.display_boxes import insert_display_boxes, make_display_boxes
from livefaces.outputs.files import replacing
from livefaces.outputs.sound import Sound

# Draws on the (height, width, 3) RGB image of a frame. That is stretched to the size of the copy's first frame.
Paint = Callable[[np.ndarray, Frame], None]

TICK = Fraction(1, 90_000)
# The motion search of x264's "superfast" saves 40% of the time for a file under 10% larger. That whole preset adds 60%.
QUICK_MOTION = "subme=1:me=dia:partitions=i8x8,i4x4"


def write_video(
    path: Path,
    source: str,
    *,
    start: float = 0.0,
    end: float = inf,
    frames: Iterator[Frame] | None = None,
    paint: Paint | None = None,
    rotate: int = 0,
    damaged: bool = False,
    mark: str = "",
    report: Callable[[float], object] = lambda seconds: None,
) -> None:
    """Copies the frames with start ≤ time < end, in order. If there are none, it writes no file.

    Damage is an error and leaves no file, unless the source is known to be `damaged`: then its good frames are copied.
    `frames` are those frames, if the caller is decoding the source already.
    `mark` names the picture track, near the file's start. `report` is told the seconds done.
    """
    with Video(source, rotate=rotate) as video, open_container(source) as original:
        frames = frames or video.frames(start, end)
        frames = _good_frames(frames) if damaged else frames
        if (first := next(frames, None)) is None:
            return
        picture, origin = choose_video(original, source, 1), start or -picture_delay(source)
        size_wh = max(2, first.picture.width // 2 * 2), max(2, first.picture.height // 2 * 2)  # as H.264 needs
        display_boxes = make_display_boxes(picture.codec_context.coded_side_data, rotate)
        with replacing(path) as draft, _create_mp4(draft, display_boxes) as copy:
            stream = _add_picture(copy, picture, size_wh, video.rate)
            if mark:
                stream.metadata["handler_name"] = mark
            sound, stamp = Sound(original, picture, copy, origin), -1

            def mux(packets: list[av.Packet]) -> None:
                for packet in packets:
                    packet.duration = round(1 / video.rate / packet.time_base)  # it counts only for the last
                    copy.mux(packet)

            for frame in chain([first], frames):
                image, time = frame.picture.rgb(size_wh), frame.time - origin
                if paint:
                    paint(image, frame)
                painted = av.VideoFrame.from_ndarray(cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420), format="yuv420p")
                stamp = max(stamp + 1, round(time / TICK))
                painted.pts, painted.time_base = stamp, TICK
                mux(stream.encode(painted))
                sound.write_until(time)
                report(time)
            mux(stream.encode())
            sound.finish(end - origin)


@contextmanager
def _create_mp4(path: Path, display_boxes: bytes) -> Iterator[av.container.OutputContainer]:
    with av.open(f"file:{path}", "w", "mp4", options={"movflags": "faststart"}) as container:
        yield container
    if display_boxes:
        insert_display_boxes(path, display_boxes)


def _add_picture(
    copy: av.container.OutputContainer, original: av.VideoStream, size_wh: tuple[int, int], rate: float
) -> av.VideoStream:
    # Without B-frames, the order of decoding is that of showing, so a variable rate keeps its exact duration.
    options = {"preset": "veryfast", "crf": "21", "bf": "0", "x264-params": QUICK_MOTION}
    stream = copy.add_stream("libx264", Fraction(rate).limit_denominator(1001), options, time_base=TICK)
    stream.cctx.width, stream.cctx.height = size_wh
    ours, theirs = stream.codec_context, original.codec_context
    ours.time_base, ours.thread_type = TICK, "AUTO"
    # The way to RGB and back uses one matrix, so the numbers keep the meaning that the source gave them.
    if theirs.format and not theirs.format.is_rgb and not theirs.format.has_palette:
        ours.colorspace, ours.color_primaries = theirs.colorspace, theirs.color_primaries
        ours.color_trc = theirs.color_trc
    return stream


def _good_frames(frames: Iterator[Frame]) -> Iterator[Frame]:
    with suppress(MediaError):
        yield from frames
