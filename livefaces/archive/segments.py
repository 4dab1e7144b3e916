"""The unit of work: a fixed stretch of one video, and the appearances that begin in it. A photo is one frame."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livefaces.errors import MediaError
from livefaces.faces import yunet
from livefaces.identity.descriptors import digest
from livefaces.media.folders import is_photo
from livefaces.media.video import Video
from livefaces.recognizer import Recognizer
from livefaces.results import Appearance

# Each segment is read this far into the next. A face that both follow there is one appearance. It is the time for
# which the tracker waits for a hidden face.
OVERLAP_SECONDS = 2.0
KEPT_CROPS = 8  # of each track, or 80 KB
FRAMES_A_REPORT = 100
DECIDING_CODE = "media/*.py", "subspace/*.py", "faces/*.py", "tracking/*.py", "identity/*.py", "pipeline.py"
_ROTATED = " rotated "


class ScannedAppearance(NamedTuple):
    """`digest` is the same in every file that has the appearance's first frames.

    It is None if the track ended before it was confirmed with a crop.
    """

    appearance: Appearance
    digest: bytes | None


# From a scan under way: the seconds done, or an appearance. That is handed on at once, since a crowd's would fill
# the memory.
News = float | ScannedAppearance


@dataclass(frozen=True)
class Segment:
    """The frames with start ≤ time < end. `seconds` is their expected length, since `end` may be infinite."""

    source: str
    start: float
    end: float
    seconds: float
    keep_faces: bool = False
    rotate: int = 0


@dataclass(frozen=True)
class Scan:
    """What a segment's results depend on. Kept faces can be judged again, but only a scan makes up for a `release`."""

    release: str = ""
    judged: str = ""
    error: str | None = None

    @classmethod
    def by(cls, recognizer: Recognizer, rotate: int) -> Scan:
        people = recognizer.people
        people.refresh()
        judged = f"{people.refresh.revision} {recognizer.bar} {digest(repr(people.descriptor.calibration).encode())}"
        return cls(f"{_code_digest()} {people.descriptor.key}" + f"{_ROTATED}{rotate}" * bool(rotate), judged)

    @property
    def rotate(self) -> int:
        return int(self.release.partition(_ROTATED)[2] or 0)


def scan_segment(recognizer: Recognizer, segment: Segment, threads: int | None, tell: Callable[[News], object]) -> Scan:
    """A video that breaks gives what could be read, and an error."""
    scan = Scan.by(recognizer, segment.rotate)

    first_crops: dict[int, np.ndarray] = {}  # by track id; truncating a file changes the later crops

    def found(seen: Appearance) -> None:
        first_crop = first_crops.pop(seen.track, None)
        if seen.start < segment.end:
            appearance = replace(seen, number=None, crops=seen.crops[: KEPT_CROPS * segment.keep_faces])
            tell(ScannedAppearance(appearance, None if first_crop is None else _compute_digest(seen, first_crop)))

    try:
        if is_photo(segment.source):
            for seen in recognizer.process(segment.source, start=segment.start, rotate=segment.rotate):
                if len(seen.crops):
                    first_crops[seen.track] = seen.crops[0]
                found(seen)
            return scan
        with Video(segment.source, rotate=segment.rotate, threads=threads) as video:
            for result in recognizer.scan(video, start=segment.start, end=segment.end + OVERLAP_SECONDS, skim=True):
                for face in result.faces:
                    if face.crop is not None:
                        first_crops.setdefault(face.track, face.crop)
                for seen in result.ended:
                    found(seen)
                if result.frame and result.frame.index % FRAMES_A_REPORT <= len(result.frame.skipped):
                    tell(float(min(result.frame.time - segment.start, segment.seconds)))
    except MediaError as error:
        return replace(scan, error=str(error))
    return scan


def _compute_digest(appearance: Appearance, first_crop: np.ndarray) -> bytes:
    """Return a hash of the first frame's index and box, and of `first_crop`. No face can be derived from it."""
    position = np.rint(appearance.boxes[0, [0, 2, 3, 4, 5]]).astype("<i8")
    return hashlib.sha256(position.tobytes() + first_crop.tobytes()).digest()[:16]


@cache
def _code_digest() -> str:
    """A version number would miss the changes between releases, and those that somebody forgot to count."""
    files = (file for pattern in DECIDING_CODE for file in sorted(Path(__file__).parents[1].glob(pattern)))
    return digest("".join(file.read_text(encoding="utf-8") for file in files).encode() + yunet.WEIGHTS.read_bytes())
