"""What livefaces tells its caller. Times are seconds into the source, and boxes are pixels of the upright picture."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from typing import Any

import numpy as np

from livefaces.faces.align import CROP_SHAPE
from livefaces.faces.boxes import Box
from livefaces.media.picture import Frame


def _unshown(default: Any) -> Any:
    """A field that is left out of `repr` and of `==`."""
    return field(default_factory=lambda: default, repr=False, compare=False)


class Status(StrEnum):
    KNOWN = "known"
    STRANGER = "stranger"  # good evidence, and nobody enrolled
    UNCLEAR = "unclear"  # too little evidence


class Reason(StrEnum):
    """Why a verdict is unclear."""

    BRIEF = "brief"
    SMALL = "small"
    DARK = "dark"
    BLURRED = "blurred"
    TURNED = "turned"
    COVERED = "covered"
    LOOKALIKE = "lookalike"  # seen well, and like somebody enrolled, but not enough for the name
    DUPLICATE = "duplicate"  # a stronger face beside it has the name
    LOADING = "loading"  # the gallery's cache is being rebuilt
    NO_FACE = "no_face"
    SEVERAL = "several"  # people are equally likely to be meant


@dataclass(frozen=True)
class Candidate:
    """An enrolled person near a face: the IMM distance, and the probability that the face is theirs."""

    name: str
    distance: float
    probability: float
    person: int = 0  # their id in the gallery
    odds: float = field(default=0.0, repr=False)  # the probability as log odds, which do not round to certainty


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Who a face is.

    `name` is set only when the status is known, and `reason` only when it is unclear.
    `confidence` is the probability that the status and the name are right, and 0 when the status is unclear.
    `number` is the 2 of "stranger 2". A look-alike or a duplicate gets one too, so that it can be named later.
    """

    status: Status = Status.UNCLEAR
    name: str | None = None
    label: str = "unclear"  # for display: the name, "stranger 2" or "unclear"
    confidence: float = 0.0
    reason: Reason | None = None
    number: int | None = None
    ignored: bool = False  # the user asked to hear no more of this stranger
    candidates: tuple[Candidate, ...] = field(default=(), repr=False)  # the likeliest first; never a verdict

    def verdict_fields(self, **more: Any) -> dict[str, Any]:
        """For giving the same verdict to another kind of result."""
        return {name: getattr(self, name) for name in _VERDICT_FIELDS} | more


_VERDICT_FIELDS = [each.name for each in fields(Verdict)]


@dataclass(frozen=True, kw_only=True)
class Identification(Verdict):
    """The verdict on a clip, a photo or a folder of photos. `note` says why there was no face to judge."""

    source: str
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Face(Verdict):
    """One track in one frame with its verdict so far, or one face in a photo. Its box is in whole pixels."""

    track: int
    box: Box
    guess: str | None = None  # weighted PCA's first guess, until the verdict comes; to be shown with a question mark
    crop: np.ndarray | None = _unshown(None)  # the latest (112, 92) grey crop
    portrait: np.ndarray | None = _unshown(None)  # the clearest crop of its set, or else the latest
    set_size: int = 0
    patches: tuple[int, ...] = ()  # the count of samples in each linear patch of its set
    motionless: bool = False


@dataclass(frozen=True, kw_only=True)
class Appearance(Verdict):
    """A whole track, with its final verdict. `start` and `end` are the times of its first and last frames.

    `boxes` has (frames, 6) rows of frame, time, x, y, w, h; a live track keeps only a few of them.
    `crops` holds the (n, 112, 92) grey crops on which the verdict rests, the clearest first.
    `views` has a row for each crop that says where it was cut from: the time, then a 2×3 transform.
    An archive's appearances leave their boxes and crops in its store.
    """

    source: str
    track: int
    start: float
    end: float
    motionless: bool = False  # a poster, a slide or a photo
    partial: bool = False  # its video broke, so part of that was not seen
    boxes: np.ndarray = _unshown(np.empty((0, 6)))
    crops: np.ndarray = _unshown(np.empty((0, *CROP_SHAPE), np.uint8))
    views: np.ndarray = _unshown(np.empty((0, 7)))
    spans: tuple[tuple[float, float], ...] = _unshown(())  # the first and last time of each stretch in view
    width: float = _unshown(0.0)  # of its usual box
    flaw: Reason | None = _unshown(None)  # what its pictures lack, whatever the verdict
    signature: bytes | None = _unshown(None)  # its set, packed for matching. It is biometric data.


@dataclass(frozen=True)
class Likeness:
    """Whether two pictures show one person. It is true only if `same` is, and `same` is None if that is unclear.

    `probability` is that they are one person, and `distance` is the IMM distance. With no face to compare in one of
    the pictures, both are None.
    """

    same: bool | None
    probability: float | None = None
    distance: float | None = None
    reason: Reason | None = None

    def __bool__(self) -> bool:
        return bool(self.same)


class EventKind(StrEnum):
    ENTERED = "entered"
    IDENTIFIED = "identified"
    STRANGER = "stranger"
    CORRECTED = "corrected"  # a name that was announced is changed or taken back
    LEFT = "left"
    SOURCE_LOST = "source_lost"
    SOURCE_BACK = "source_back"


@dataclass(frozen=True, kw_only=True)
class Event(Verdict):
    """Something that happened to a track, or to a source; then `track` is None. `at` is `time` by the clock."""

    event: EventKind
    time: float
    source: str
    track: int | None = None
    motionless: bool = False
    at: datetime = field(default_factory=lambda: datetime.now().astimezone())


@dataclass(frozen=True)
class FrameResult:
    """What one frame brought. `frame` is None when a source was lost, came back or ended."""

    source: str
    frame: Frame | None
    faces: tuple[Face, ...] = ()
    events: tuple[Event, ...] = ()
    ended: tuple[Appearance, ...] = ()


@dataclass(frozen=True)
class Enrolled:
    """A stored enrolment. `left_out` names the files in which the person did not show.

    If the gallery had all these pictures already, `samples` is 0 and `id` is the enrolment that holds them.
    """

    id: int
    name: str
    samples: int
    missing_poses: tuple[str, ...]
    left_out: tuple[str, ...] = ()
