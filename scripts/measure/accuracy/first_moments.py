"""What a live pipeline shows before and at its verdict."""

from collections.abc import Iterator
from typing import NamedTuple

from livefaces import Recognizer, Video
from livefaces.media.photos import read_photo
from livefaces.media.picture import Frame
from scripts.measure.accuracy.subjects import Subject

STILL_FRAMES, STILL_RATE = 20, 25


class FirstMoments(NamedTuple):
    guesses: set[str]
    seconds_to_verdict: float | None  # from the first frame of the source, in which the face already shows


def first_moments(recognizer: Recognizer, subject: Subject) -> FirstMoments:
    """Of the largest face. A folder of photos is played as its first photo, held still."""
    pipeline, guesses = recognizer.pipeline(), set()
    for frame in _frames(subject):
        if face := max(pipeline.step(frame).faces, key=lambda face: face.box.area, default=None):
            guesses |= {face.guess} if face.guess else set()
            if face.status != "unclear":
                return FirstMoments(guesses, frame.time)
    return FirstMoments(guesses, None)


def _frames(subject: Subject) -> Iterator[Frame]:
    if subject.path.is_dir():
        picture = read_photo(min(subject.path.iterdir()))
        yield from (Frame(picture, index / STILL_RATE, index) for index in range(STILL_FRAMES))
    else:
        with Video(subject.path) as video:
            yield from video.frames()
