"""The stretches of video that show each person, as clips and timelines cut them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from livefaces.media.folders import is_photo
from livefaces.outputs.videos import VideoResult, ranking
from livefaces.results import Appearance

ROOM = 0.5  # seconds at each end: a face is found a little after it comes, and an editor needs something to trim
SHORTEST_GAP = 1.0  # seconds between two shots; a shorter cut would only look like a stutter
SLACK = 0.001  # seconds; Matroska rounds its frames' times to this


@dataclass(frozen=True)
class Shot:
    """`frames` count from the video's first, at its `rate`. `who` is the person's first appearance in the shot."""

    who: Appearance
    video: VideoResult
    frames: range

    @property
    def start(self) -> float:
        """The shot has the frames with start ≤ time < end."""
        return max(0.0, self.frames.start / self.video.rate - SLACK)

    @property
    def end(self) -> float:
        return self.frames.stop / self.video.rate - SLACK


def shots_of(videos: Sequence[VideoResult]) -> list[Shot]:
    """Person after person, by screen time. Photos, and unclear, motionless and ignored faces, give none."""
    by_source = {video.source: video for video in videos if not is_photo(video.source)}
    return [
        shot
        for presence in ranking(sighting for video in by_source.values() for sighting in video.sightings)
        for source, sightings in groupby(presence.sightings, lambda sighting: sighting.source)
        for shot in _joined(by_source[source], sightings)
    ]


def frame_at(time: float, rate: float) -> int:
    """The first frame at or after a time."""
    return ceil((time - SLACK) * rate)


def _joined(video: VideoResult, sightings: Iterator[Appearance]) -> list[Shot]:
    rate, shots = video.rate, list[Shot]()
    room, lowest, highest = round(ROOM * rate), frame_at(video.start, rate), frame_at(video.end, rate)
    for sighting in sorted(sightings, key=lambda sighting: sighting.start):
        first, stop = round(sighting.start * rate), round(sighting.end * rate) + 1
        # A header may understate the duration, and the face's own frames exist whatever it says.
        first, stop = min(first, max(first - room, lowest)), max(stop, min(stop + room, highest))
        if shots and first - shots[-1].frames.stop < SHORTEST_GAP * rate:
            last = shots.pop()
            sighting, first, stop = last.who, last.frames.start, max(stop, last.frames.stop)
        shots.append(Shot(sighting, video, range(first, stop)))
    return shots
