"""From detections to covers, which go on through gaps and past a face's first and last sighting.

The tracker drops a face that it doubts, since a wrong box could give a wrong name. Here a missing box is the fault,
and it does not matter whose face is under a cover.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from math import pi
from typing import NamedTuple

from livefaces.faces.boxes import Box
from livefaces.faces.detector import SURE_SCORE, Detection, Detector
from livefaces.faces.samples import PROMISING_SCORE
from livefaces.faces.tiles import CLOSE_UP
from livefaces.media.picture import Frame, Picture
from livefaces.tracking.follower import Follower
from livefaces.tracking.scene import CutDetector, Scene, thumbnail
from livefaces.tracking.track import FADING_MATCH, LOST_MATCH, SMOOTH_MATCH

SEARCHED_SIDE = 5.0  # box widths around a face that has been lost
COVER_SCORE = PROMISING_SCORE  # dim faces and profiles score so; hands and cloth may too
CONFIDENT_SCORE = 0.45  # a cover that never reaches this is reported as doubtful
# The detector's box runs from brow to chin. These take in the ears and the hair, and leave room for its errors.
PADDING_WH, RAISE = (1.5, 1.8), 0.15
NEAR_IOU = 0.25  # a detection that shares less with a cover is of something else
SAME_IOU = 0.5  # a box that shares more with a cover lies under its padding
BUST_SIDE = 2.0  # times its face, at least
SHORT_CARRY = 0.3  # seconds past the last sighting, whatever the pixels show
LONG_CARRY = 1.5  # for a face that was sure, while its pixels can be followed
NEAR_INTERVAL = 0.095  # between looks from nearby during that, which cost a pass each
DOUBT_INTERVAL = 0.5  # between those at one doubtful place, so that a face found there is carried from one to the next
GROWTH = 0.3  # of a box's side, over the short carry: its place gets less certain
SHRINKING = 0.97  # a frame, at most, for a doubtful detection: it is often of only a part of the face
LOOK_BACK_PIXELS = 80_000_000  # a bound on the frames that are kept: the long carry at 1080p, and 0.4 s at 4K


class Cover(NamedTuple):
    """A face's box, before padding. It is `sure` if the detector was ever sure of it, and has seen it lately.

    `quarter_turns` is how far the face is rotated clockwise. `is_doubtful` means that it has not yet reached
    `CONFIDENT_SCORE`.
    """

    box: Box
    sure: bool
    quarter_turns: int = 0
    is_doubtful: bool = False

    @property
    def padded_box(self) -> Box:
        """The region to paint, which extends furthest on the side of the hair."""
        up_x, up_y = ((0, -1), (1, 0), (0, 1), (-1, 0))[self.quarter_turns]
        width_factor, height_factor = PADDING_WH[::-1] if up_x else PADDING_WH
        padded = Box.around(*self.box.centre, width_factor * self.box.w, height_factor * self.box.h)
        return padded.moved(RAISE * up_x * self.box.w, RAISE * up_y * self.box.h)


@dataclass(eq=False)
class CoveredFrame:
    """`cut` says that a shot begins here. `lost` holds the sure faces that were followed no further than this frame."""

    frame: Frame
    detections: list[Detection]
    cut: bool
    covers: list[Cover] = field(default_factory=list)
    lost: list[Box] = field(default_factory=list)

    def hides(self, box: Box) -> bool:
        return any(cover.box.iou(box) > SAME_IOU for cover in self.covers)

    def uncovered(self) -> Iterator[Detection]:
        """The detections that need a cover, best first. The caller gives each one before it takes the next."""
        ranked = sorted(self.detections, key=lambda face: -face.score)
        likely = (face for face in ranked if face.score >= COVER_SCORE)
        return (face for face in likely if not self.hides(face.box) and not self.is_bust(face))

    def is_bust(self, face: Detection) -> bool:
        """From afar, the head and shoulders around a sure face look a little like one huge face."""
        inner = (cover.box for cover in self.covers if cover.sure and cover.box.w < face.box.w / BUST_SIDE)
        large = face.box.w > CLOSE_UP * min(self.frame.picture.luma.shape)
        return large and face.score <= SURE_SCORE and any(map(face.box.is_same_face, inner))


def cover_photo(frame: Frame, detections: list[Detection], detector: Detector) -> CoveredFrame:
    covered = CoveredFrame(frame, detections, cut=True)
    _Doubts(detector).examine(covered)
    for face in covered.uncovered():
        covered.covers.append(_Trail(frame, face).cover)
    return covered


def cover_video(searched: Iterable[tuple[Frame, list[Detection]]], detector: Detector) -> Iterator[CoveredFrame]:
    """Each frame comes out once no later face can be followed back to it."""
    cuts, doubts, trails, past = CutDetector(), _Doubts(detector), list[_Trail](), deque[CoveredFrame]()
    for frame, detections in searched:
        now = CoveredFrame(frame, detections, cuts.judge(thumbnail(frame.picture), frame.time) != Scene.SAME)
        trails.sort(key=lambda trail: (not trail.sure, trail.unseen))  # of two that meet, the first goes on
        trails = [trail for trail in trails if trail.extend(past[-1], now, detector)]
        doubts.examine(now)
        for face in now.uncovered():
            trails.append(_Trail(frame, face))
            now.covers.append(trails[-1].cover)
            back, last = _Trail(frame, face), now
            for earlier in reversed(past):
                if not back.extend(last, earlier, detector):
                    break
                last = earlier
        past.append(now)
        while len(past) > frames_kept(frame.picture) or (
            len(past) > 2 and frame.time - past[1].frame.time > LONG_CARRY
        ):
            yield past.popleft()
    yield from past


def frames_kept(picture: Picture) -> int:
    """The most through which a face is followed back."""
    return max(2, LOOK_BACK_PIXELS // picture.luma.size)


class _Doubts:
    """Gives each detection that is too weak for a cover a look from nearby, unless its place has just had one."""

    def __init__(self, detector: Detector) -> None:
        self._detector, self._examined = detector, list[tuple[float, Box]]()

    def examine(self, covered: CoveredFrame) -> None:
        frame = covered.frame
        self._examined = [(time, box) for time, box in self._examined if frame.time - time < DOUBT_INTERVAL]
        for face in [face for face in covered.detections if face.score < CONFIDENT_SCORE]:
            known = [*(box for _, box in self._examined), *(cover.box for cover in covered.covers)]
            if not any(map(face.box.is_same_face, known)):
                self._examined.append((frame.time, face.box))
                covered.detections += _near(
                    self._detector, frame.picture, face.box, _to_quarter_turns(face.roll) * pi / 2
                )


class _Trail:
    """One face, followed forwards or backwards in time."""

    def __init__(self, frame: Frame, face: Detection) -> None:
        self.sure, self._velocity = False, (0.0, 0.0)
        self._is_doubtful = True
        self.unseen = 0.0  # seconds since the detector saw it
        self._match = 1.0  # the follower's worst since then
        self._look_at = NEAR_INTERVAL
        self._see(frame.picture, face)

    @property
    def cover(self) -> Cover:
        staleness = min(1, self.unseen / SHORT_CARRY)
        box = self._follower.box.grown(1 + GROWTH * staleness)
        return Cover(box, self.sure and staleness < 1, _to_quarter_turns(self._roll), self._is_doubtful)

    def extend(self, last: CoveredFrame, to: CoveredFrame, detector: Detector) -> bool:
        """Covers the face in the next frame. Returns False if the trail has ended instead, or has joined another."""
        picture, seconds = to.frame.picture, to.frame.time - last.frame.time
        searching = self.unseen < SHORT_CARRY  # so where frames are sparse, it is still carried for one
        match = self._follow(picture, seconds)
        box = self._follower.box
        cut = (to if seconds > 0 else last).cut and match < SMOOTH_MATCH  # a face can be followed through a flash
        if cut or not self.cover.padded_box.intersection(Box(0, 0, picture.width, picture.height)).area:
            return False
        face = _best(to.detections, box)
        if not face and searching and self.unseen >= self._look_at and not to.hides(box):
            self._look_at = self.unseen + NEAR_INTERVAL
            face = _best(_near(detector, picture, box, self._roll), box)
        if face:
            side = face.box.w if face.score > SURE_SCORE else max(face.box.w, SHRINKING * box.w)
            self._see(picture, replace(face, box=Box.around(*face.box.centre, side, side)))
        elif not searching and not (self.sure and self._match >= FADING_MATCH and self.unseen < LONG_CARRY):
            last.lost += [box] * self.sure
            return False
        if to.hides(self.cover.box):
            return False
        to.covers.append(self.cover)
        return True

    def _follow(self, picture: Picture, seconds: float) -> float:
        before, (dx, dy) = self._follower.box, (speed * seconds for speed in self._velocity)
        match = self._follower.follow(picture, (dx, dy))
        if match < LOST_MATCH:
            self._follower.box = before.moved(dx, dy)
        elif seconds:
            self._velocity = (self._follower.box.x - before.x) / seconds, (self._follower.box.y - before.y) / seconds
        self._match = min(self._match, match)
        self.unseen += abs(seconds)
        return match

    def _see(self, picture: Picture, face: Detection) -> None:
        self._follower, self._roll = Follower(picture, face.box), face.roll
        self.sure |= face.score > SURE_SCORE
        self._is_doubtful &= face.score < CONFIDENT_SCORE
        self.unseen, self._match, self._look_at = 0.0, 1.0, NEAR_INTERVAL


def _to_quarter_turns(roll: float) -> int:
    return round(roll / (pi / 2)) % 4


def _near(detector: Detector, picture: Picture, box: Box, roll: float) -> list[Detection]:
    return [face for face in detector.detect(picture, box.grown(SEARCHED_SIDE), roll) if face.box.iou(box) > NEAR_IOU]


def _best(faces: list[Detection], box: Box) -> Detection | None:
    near = (face for face in faces if face.score >= COVER_SCORE and face.box.iou(box) > NEAR_IOU)
    return max(near, key=lambda face: face.score + face.box.iou(box) / 2, default=None)
