"""What was found in stored videos, as every output reads it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from livefaces.media.folders import is_photo
from livefaces.results import Appearance, Status
from livefaces.text import counted

BOX_ROW = np.dtype([("frame", "<i4"), ("time", "<f8"), *((name, "<i4") for name in ("track", "x", "y", "w", "h"))])
PHOTO_SECONDS = 1.0  # of video, which a photo counts as in a ranking, on a timeline and in a run's progress
ROWS_AT_ONCE = 4096  # as Python objects, rows take eight times the memory


@dataclass(frozen=True, kw_only=True)
class VideoResult:
    """One video from `start` to `end`, with its appearances in order as `sightings`.

    `error` says why some or all of it is missing. The boxes are in the picture turned clockwise by `rotate` degrees.
    `boxes()` yields arrays of BOX_ROW in frame order, for as long as the archive is open.
    """

    source: str
    start: float = 0.0
    end: float = 0.0
    rate: float = 25.0
    rotate: int = 0
    sightings: tuple[Appearance, ...] = ()
    error: str | None = None
    boxes: Callable[[], Iterable[np.ndarray]] = field(default=tuple, repr=False, compare=False)

    @property
    def is_photo(self) -> bool:
        """A photo is one frame, at time 0."""
        return is_photo(self.source)

    def box_rows(self) -> Iterator[tuple[int, float, int, int, int, int, int]]:
        """Frame, time, track, x, y, w, h."""
        for rows in self.boxes():
            for first in range(0, len(rows), ROWS_AT_ONCE):
                yield from rows[first : first + ROWS_AT_ONCE].tolist()


@dataclass(frozen=True)
class Presence:
    """Somebody's sightings, in the order of the videos."""

    label: str
    sightings: tuple[Appearance, ...]

    @property
    def seconds(self) -> float:
        return round(sum(sighting.end - sighting.start for sighting in self.sightings), 3)

    @property
    def photos(self) -> int:
        return sum(is_photo(sighting.source) for sighting in self.sightings)

    @property
    def videos(self) -> int:
        return len({sighting.source for sighting in self.sightings})


def ranking(sightings: Iterable[Appearance], *, motionless: bool = False) -> list[Presence]:
    """People and strangers by screen time; or, with `motionless`, the faces that never moved."""
    groups: dict[tuple[Status, str], list[Appearance]] = {}  # an old gallery may hold the name "stranger 2"
    for sighting in sightings:
        if sighting.motionless == motionless and sighting.status != Status.UNCLEAR and not sighting.ignored:
            groups.setdefault((sighting.status, sighting.label), []).append(sighting)
    presences = [Presence(label, tuple(group)) for (_, label), group in groups.items()]
    return sorted(presences, key=lambda presence: -presence.seconds - PHOTO_SECONDS * presence.photos)


def totals_of(videos: Sequence[VideoResult]) -> str:
    """Such as "5 appearances in 0:03 of 1 video and 3 photos"."""
    lengths = [video.end - video.start for video in videos if video.end > video.start]
    photos = sum(video.is_photo and not video.error for video in videos)
    files = [f"{clock_time(sum(lengths))} of {counted(len(lengths), 'video')}"] * bool(lengths)
    files += [counted(photos, "photo")] * bool(photos)
    return counted(sum(len(video.sightings) for video in videos), "appearance") + f" in {' and '.join(files)}" * bool(
        files
    )


def clock_time(seconds: float) -> str:
    """0:07, 12:30 or 1:02:03."""
    hours, rest = divmod(round(seconds), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"
