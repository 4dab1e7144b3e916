"""Which videos there are, and how each is cut into segments. A photo counts as a video of no length."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from math import ceil
from pathlib import Path

from livefaces.archive.segments import Segment
from livefaces.errors import MediaError
from livefaces.media.decoding import Decoding
from livefaces.media.demuxing import read_on
from livefaces.media.files import check_file, reading, refuse_address, safe_name
from livefaces.media.folders import MEDIA_SUFFIXES, files_in, is_photo
from livefaces.media.video import Video
from livefaces.outputs.clips import CLIP_SUFFIX

SEGMENT_SECONDS = 600.0  # the most work that a crash can lose
MOST_SEGMENTS = 1000  # a week of video; a damaged header may claim years
SHORTEST_SHARE = 45.0  # seconds; a worker takes about as long to start as to scan half as much of a webcam's video
FEWEST_SHARERS = 4  # jobs; the threads of one scan already fill two cores
ANNOTATED_SUFFIX, ANNOTATED_PHOTO = ".named.mp4", ".named.jpg"
CLIPS = "clips"  # a folder in the results


def find_videos(paths: Iterable[str | os.PathLike[str]], out: Path | None) -> dict[str, str | None]:
    """Each video once, as typed, with None; and each address or folder that gave none, with the reason."""
    found: dict[bytes, tuple[str, str | None]] = {}
    for path in (os.fspath(path) for path in paths):
        try:
            refuse_address(path)
            sources = _videos_in(path, out) if path and os.path.isdir(path) else [path]  # noqa: PTH112 never raises
        except MediaError as error:
            found.setdefault(place_of(path), (safe_name(path), str(error)))
            continue
        for source in sources:
            found.setdefault(place_of(source), (source, None))
    return dict(found.values())


def place_of(source: str) -> bytes:
    """What tells a video from others of the same name, wherever the command is run."""
    return os.fsencode(os.path.abspath(source))  # noqa: PTH100 links to one file are separate videos


def stamp_of(source: str) -> str:
    check_file(source)
    status = Path(source).stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def measure(source: str) -> tuple[float, float]:
    """A video's seconds, and its frames a second."""
    if is_photo(source):
        return 0.0, 0.0
    with reading(source), Video(source, threads=1) as video:
        return video.duration or _count_packets(source) / video.rate, video.rate


def cut(
    duration: float, start: float, end: float, stored: Sequence[tuple[float, float]] = ()
) -> list[tuple[float, float, float]]:
    """The start, end and expected seconds of the segments that cover a range. Durations can be wrong: the end stays.

    The `stored` segments that reach into it stay as they are, so that no frame is ever in two. Gaps are cut evenly.
    """
    spans, reached = list[tuple[float, float]](), start
    for first, last in [*(span for span in sorted(stored) if span[0] < end and span[1] > start), (end, end)]:
        if reached < first:
            seconds = max(0.0, min(first, duration) - reached)
            count = min(max(1, ceil(seconds / SEGMENT_SECONDS)), MOST_SEGMENTS)
            spans += _evenly(reached, first, seconds, count)
        spans += [(first, last)] * (first < last)
        reached = last
    return [(first, last, max(0.0, min(last, duration) - first)) for first, last in spans]


def shares_of(segment: Segment, total: float, jobs: int) -> list[Segment]:
    """A segment, cut again if it is so much of a run's `total` seconds that workers would stand idle."""
    count = min(round(jobs * segment.seconds / total) if total else 0, int(segment.seconds / SHORTEST_SHARE))
    if jobs < FEWEST_SHARERS or count < 2 or not _can_skip(segment.source):
        return [segment]
    spans = _evenly(segment.start, segment.end, segment.seconds, count)
    return [replace(segment, start=start, end=end, seconds=segment.seconds / count) for start, end in spans]


def _evenly(start: float, end: float, seconds: float, count: int) -> Iterable[tuple[float, float]]:
    return pairwise([*(start + seconds * place / count for place in range(count)), end])


def _can_skip(source: str) -> bool:
    with suppress(MediaError), Video(source, threads=1) as video:  # the scan will tell of the error
        return video.can_skip()
    return False


def _videos_in(folder: str, out: Path | None) -> list[str]:
    def is_ours(file: Path) -> bool:
        if file.name.endswith(CLIP_SUFFIX) and file.parent.parent.name == CLIPS:
            return out is not None and file.parents[2].samefile(out)
        return out is not None and file.name.endswith((ANNOTATED_SUFFIX, ANNOTATED_PHOTO)) and file.parent.samefile(out)

    files = [file for file in files_in(folder, MEDIA_SUFFIXES) if not is_ours(file)]
    if not files:
        raise MediaError(f"{folder}: this folder holds no photo or video.")
    return [os.path.join(folder, file.relative_to(folder)) for file in files]  # noqa: PTH118 keeps "./" as typed


def _count_packets(source: str) -> int:
    decoding = Decoding(source, threads=1)
    with decoding.container:
        return sum(packet is not None for packet in read_on(decoding.container, decoding.stream))
