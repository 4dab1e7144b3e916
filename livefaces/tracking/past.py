"""The last frames of stored video, through which a new face is followed back to where it came."""

from collections import deque
from collections.abc import Iterator

from livefaces.faces.boxes import Box
from livefaces.faces.samples import Observer
from livefaces.media.picture import Frame
from livefaces.tracking.follower import Follower
from livefaces.tracking.track import TAKEN_IOU, Moment, Track

KEPT_SECONDS = 1.5  # just over the longest wait of a tile in which something changes
KEPT_PIXELS = 40_000_000
LEAST_MATCH = 0.7
DETECTOR_INTERVAL = 0.35  # seconds. Pixels alone stray onto a wall, and their box never changes its size.


class Past:
    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._frames: deque[tuple[Frame, dict[Track, Box]]] = deque()

    def add(self, frame: Frame, tracks: list[Track]) -> None:
        self._frames.append((frame, {track: track.box for track in tracks if track.visible}))
        most = max(1, KEPT_PIXELS // frame.picture.luma.size)
        while len(self._frames) > most or frame.time - self._frames[0][0].time > KEPT_SECONDS:
            self._frames.popleft()

    @property
    def latest(self) -> Frame | None:
        return self._frames[-1][0] if self._frames else None

    def clear(self) -> None:
        self._frames.clear()

    def path_to(self, frame: Frame, box: Box) -> Iterator[tuple[Moment, Box]]:
        """The earlier boxes of a face in the frame that comes next, the latest first."""
        follower, shift, detected_at = Follower(frame.picture, box), None, frame.time
        for past, boxes in reversed(self._frames):
            later, match = follower.box, follower.follow(past.picture, shift)
            shift = follower.box.x - later.x, follower.box.y - later.y
            taken = [box for track, box in boxes.items() if track.id or track.visible]  # the rest came to nothing
            if match < LEAST_MATCH or any(follower.box.iou(box) > TAKEN_IOU for box in taken):
                return
            if detected_at - past.time > DETECTOR_INTERVAL:
                detection = self._observer.detect_near(past.picture, follower.box)
                if not detection or any(map(detection.box.is_same_face, taken)):
                    return
                follower, detected_at = Follower(past.picture, detection.box), past.time
            yield (past.index, past.time), follower.box
