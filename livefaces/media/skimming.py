"""Leave out the frames that lie close between two others, undecoded where no other frame needs them."""

from bisect import bisect, insort
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from livefaces.errors import MediaError
from livefaces.media.ffmpeg import av

LONGEST_GAP = 0.09  # seconds between the frames that stay: every second one at 24 to 30 a second
MOST_STEPS = 3.3  # and the same in frames, so that a cut is placed to a frame or two at any rate
REORDERED = 32  # twice the frames that H.264 and HEVC may hold back


class Timed(NamedTuple):
    """A `Frame` whose pixels are still the decoder's."""

    pixels: av.VideoFrame
    time: float
    number: int
    after_hole: bool
    skipped: tuple[float, ...]


class Skimmer:
    """All stamps are in seconds, and `step` is a frame's usual length."""

    def __init__(self, step: float) -> None:
        self._gap = min(LONGEST_GAP, MOST_STEPS * step)
        self._needed: list[float] = []  # in order
        self._spare: set[float] = set()
        self._last = inf

    def can_spare(self, stamp: float) -> bool:
        """Asked in the order of decoding, in which the frames on both sides of a spare one come before it."""
        place = bisect(self._needed, stamp)
        if 0 < place < len(self._needed) and self._needed[place] - self._needed[place - 1] <= self._gap:
            self._spare.add(stamp)
            return True
        if len(self._needed) - place > REORDERED // 2:  # another recording was joined on
            self._needed.clear()
        insort(self._needed, stamp)
        del self._needed[:-REORDERED]
        return False

    def skipped_before(self, stamp: float) -> list[float]:
        """The stamps that the decoder passed over since its last frame. It still gives those that others need."""
        passed = {each for each in self._spare if self._last < each <= stamp}
        self._spare, self._last = self._spare - passed, stamp
        return sorted(passed - {stamp})

    def thinned(self, frames: Iterator[Timed]) -> Iterator[Timed]:
        """The first and last stay, and so do those on both sides of a hole."""
        held, given = None, -inf
        try:
            for frame in frames:
                if held and frame.time - given <= self._gap and not (held.after_hole or frame.after_hole):
                    frame = frame._replace(skipped=(*held.skipped, held.time, *frame.skipped))
                elif held:
                    given = held.time
                    yield held
                held = frame
        except MediaError:
            yield from filter(None, [held])
            raise
        yield from filter(None, [held])
