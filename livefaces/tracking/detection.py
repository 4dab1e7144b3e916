"""Look for faces now and then, where the picture has changed."""

from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from math import ceil, inf

import cv2
import numpy as np

from livefaces.faces.boxes import Box
from livefaces.faces.detector import SURE_SCORE, Detection, Detector, distinct
from livefaces.faces.samples import FOOLED_SCORE
from livefaces.faces.tiles import OVERLAP, far_square, squares
from livefaces.media.ahead import ReadAhead
from livefaces.media.picture import Frame, Picture
from livefaces.media.region import EVERYWHERE, Region
from livefaces.tracking.scene import CutDetector, Scene, thumbnail

# Seconds between looks at a square that shows something new, that moves as it did before, and that is still.
NEW_INTERVAL, FAMILIAR_INTERVAL, STILL_INTERVAL = 0.23, 1.0, 3.0
HINDSIGHT_INTERVAL = 0.46  # the tracker follows a new face back through stored video, so it may be found later
MOST_INTERVALS = 3  # the last two are multiplied by up to this in a square that keeps holding no small face
FRUITFUL_SCORE = 0.5
SMALL_FACE = 0.3  # of a square's side; a larger face shows in the next size of square too
PLAIN_FACE = 0.12  # of a square's side; a face so large needs no smaller square
LIVE_PASSES, HINDSIGHT_PASSES = 60, 11  # a second, on small squares: the most that a busy scene may cost
CHANGE_LEVELS = 7  # grey levels in the thumbnail; above sensor noise, and below a dark face on a dark wall
CHANGE_SHARE = 0.002  # of a square: half of the smallest face that the detector sees in it
CLOSE_UP_CHANGE = 0.05  # of the picture: half of the smallest close-up in a wide one
QUIET_CHANGE = 0.02  # of the picture: less than a passer-by who shows a large face
REMEMBERED_LOOKS = 6
AHEAD_PIXELS = 16_000_000
HEAD = 1.6  # times a face's box: change in there is that face's own
BODY_WH = 2.6, 5.0  # and so is change in this much below it, since a face in front of that would be no smaller


@dataclass(frozen=True)
class DetectedFrame:
    """A frame, how its scene follows the last, and the faces in the squares that were looked at."""

    frame: Frame
    scene: Scene
    detections: list[Detection]


class _Tile:
    """A square, and how its part of the thumbnail has looked. `remembered` looks make a change familiar."""

    def __init__(self, square: Box, region: tuple[slice, slice], least_change: float, remembered: int) -> None:
        self.square, self.looked_at = square, -inf
        self.intervals = 1  # that it waits: more, the longer that it has held no small face
        self._region, self._least_change = region, least_change
        self._looks: deque[np.ndarray] = deque(maxlen=remembered)
        self._range: tuple[np.ndarray, ...] = ()

    def note(self, small: np.ndarray, time: float) -> None:
        self.looked_at = time
        self._looks.append(small[self._region])
        self._range = np.min(self._looks, axis=0), np.max(self._looks, axis=0)

    def changed_share(self, small: np.ndarray, where: np.ndarray) -> float:
        """Since the last look."""
        changed = cv2.absdiff(small[self._region], self._looks[-1]) > CHANGE_LEVELS
        return np.count_nonzero(changed & where[self._region]) / changed.size

    def is_due(self, small: np.ndarray, unexplained: np.ndarray, time: float, interval: float) -> bool:
        waited, longest = time - self.looked_at, STILL_INTERVAL * self.intervals
        if not interval <= waited < longest:
            return waited >= longest
        low, high = self._range if waited < max(FAMILIAR_INTERVAL, 2 * interval) else (self._looks[-1],) * 2
        now = small[self._region]
        changed = cv2.absdiff(now, now.clip(low, high)) > CHANGE_LEVELS
        return bool(np.count_nonzero(changed & unexplained[self._region]) >= self._least_change)


class ScheduledDetector:
    """Knows nothing of tracks, so it can run ahead of the tracker on another thread."""

    def __init__(self, detector: Detector, *, hindsight: bool = False, region: Region = EVERYWHERE) -> None:
        self._detector, self._watched = detector, region
        self._hindsight = hindsight
        self._passes_a_second = HINDSIGHT_PASSES if hindsight else LIVE_PASSES
        self._passes = 0.0  # what may be spent now
        self._cuts = CutDetector()
        self._tiles: list[_Tile] = []
        self._size_wh, self._scale = (0, 0), 1.0
        self._zones: np.ndarray = np.ones(0, bool)  # in the thumbnail
        self._unexplained: np.ndarray = np.ones(0, bool)  # the zones, less the large faces that were last seen
        self._time, self._far_is_next = -inf, False

    def look(self, frame: Frame) -> DetectedFrame:
        picture, small = frame.picture, thumbnail(frame.picture)
        elapsed, self._time = frame.time - self._time, frame.time
        if frame.after_hole:  # nobody knows what happened in it, so it is a cut however alike the pictures are
            self._cuts = CutDetector()
        scene = self._cuts.judge(small, frame.time)
        scene = scene if self._size_wh == (picture.width, picture.height) else Scene.CUT
        if cut := scene != Scene.SAME:
            self._lay_tiles(picture.width, picture.height, small)
        whole, *fine = self._tiles
        detections = []
        if whole.is_due(small, self._zones, frame.time, self._interval(whole)) and not self._can_wait(whole, small):
            detections = self._look_at_whole(picture, whole, small, cut)
            whole.note(small, frame.time)
            self._explain(detections)
        # Passes are earned with time and not hoarded, so that only a scene's first frame is slow.
        earned = len(fine) if cut else elapsed * self._passes_a_second
        self._passes = min(self._passes, 1) + earned
        for tile in sorted(fine, key=lambda tile: (tile.looked_at - frame.time) * tile.square.w / self._interval(tile)):
            if self._passes >= 1 and tile.is_due(small, self._unexplained, frame.time, self._interval(tile)):
                tile.note(small, frame.time)
                found = self._detector.detect(picture, tile.square)
                fruitful = any(
                    face.score > FRUITFUL_SCORE and face.box.w < SMALL_FACE * tile.square.w for face in found
                )
                tile.intervals = 1 if fruitful else MOST_INTERVALS if cut else min(tile.intervals + 1, MOST_INTERVALS)
                detections += found
                self._passes -= 1
        counted = [face for face in distinct(detections) if self._watched.holds(face.box, *self._size_wh)]
        return DetectedFrame(frame, scene, counted)

    def _look_at_whole(self, picture: Picture, whole: _Tile, small: np.ndarray, cut: bool) -> list[Detection]:
        """A close-up profile shows only from afar. So while much changes and no face is sure, the two take turns."""
        afar = not cut and self._far_is_next and whole.changed_share(small, self._zones) > CLOSE_UP_CHANGE
        far = far_square(picture.width, picture.height)
        found = self._detector.detect(picture, far if afar else whole.square)
        sure = any(face.score > SURE_SCORE for face in found)
        self._far_is_next = not (sure or afar)
        return found + self._detector.detect(picture, far) if cut and not sure else found

    def _can_wait(self, whole: _Tile, small: np.ndarray) -> bool:
        """In stored video, while little moves but the faces that are known."""
        recent = self._hindsight and self._time - whole.looked_at < 2 * HINDSIGHT_INTERVAL
        return recent and whole.changed_share(small, self._unexplained) < QUIET_CHANGE

    def _interval(self, tile: _Tile) -> float:
        return HINDSIGHT_INTERVAL * tile.intervals if self._hindsight else NEW_INTERVAL

    def _explain(self, faces: list[Detection]) -> None:
        self._unexplained = self._zones.copy()
        for face in faces:
            if face.score > FOOLED_SCORE:
                (x, y), (width, height) = face.box.centre, (share * face.box.w for share in BODY_WH)
                for part in face.box.grown(HEAD), Box(x - width / 2, y + face.box.h * HEAD / 2, width, height):
                    self._unexplained[self._region(part)] = False

    def _lay_tiles(self, width: int, height: int, small: np.ndarray) -> None:
        self._size_wh, self._scale = (width, height), max(small.shape) / max(width, height)
        zones = [Box(*zone) for zone in self._watched.boxes(width, height)]
        self._zones = np.zeros(small.shape, bool)
        for zone in zones:
            self._zones[self._region(zone)] = True
        self._unexplained = self._zones.copy()
        whole, *fine = every = squares(width, height)
        enough = max((each.w for each in every if PLAIN_FACE * each.w <= self._watched.min_face), default=0)
        fine = [each for each in fine if each.w >= enough and any(each.intersection(zone).area for zone in zones)]
        # The whole picture is looked at after any change, since a large face matters most and costs one pass.
        self._tiles = [_Tile(whole, self._region(whole), 2, 1)]
        for square in fine:
            least_change = CHANGE_SHARE * square.area * self._scale**2
            self._tiles.append(
                _Tile(square, self._region(square.grown(1 - OVERLAP / 2)), least_change, REMEMBERED_LOOKS)
            )

    def _region(self, box: Box) -> tuple[slice, slice]:
        x, y, w, h = (value * self._scale for value in box.intersection(Box(0, 0, *self._size_wh)))
        return slice(int(y), ceil(y + h)), slice(int(x), ceil(x + w))


def detect_ahead(frames: Iterable[Frame], detector: Detector) -> Generator[DetectedFrame]:
    """Detects faces in stored video on another thread, a little ahead of the tracker."""
    looks = map(ScheduledDetector(detector, hindsight=True).look, frames)
    with closing(ReadAhead(looks, lambda look: look.frame.picture.luma.size, AHEAD_PIXELS)) as ahead:
        yield from ahead
