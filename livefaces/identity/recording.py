"""Collect the faces in a run of frames, from which one person is enrolled or identified."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from livefaces.errors import naming
from livefaces.faces.boxes import Box
from livefaces.faces.network import inner_face
from livefaces.faces.samples import Observer, Sample
from livefaces.faces.stills import prominence
from livefaces.identity.enrolment import pose_of
from livefaces.identity.subject import Showing, usable
from livefaces.media.picture import Frame
from livefaces.tracking.detection import DetectedFrame, ScheduledDetector
from livefaces.tracking.evidence import Evidence, Spans
from livefaces.tracking.pace import Need
from livefaces.tracking.sliding_set import varied
from livefaces.tracking.tracker import Tracker

SAMPLES_A_TRACK = 48
SAMPLES_IN_ALL = 1000  # of the ended tracks, which are thinned to this whenever it has doubled
EAGER_SECONDS = 12.0  # a longer track has samples to spare


@dataclass(frozen=True)
class Glimpse:
    """The most prominent face of a recording just now. `pose` is None unless its latest sample is good."""

    box: Box
    pose: str | None
    brightness: float | None  # the mean grey level of its crop


@dataclass
class _Collected:
    samples: list[Sample] = field(default_factory=list)
    poses: Counter[str] = field(default_factory=Counter)
    prominence: float = 0.0  # summed over its frames
    spans: Spans = ()
    looks: int = 0


class Recording:
    """`Recognizer.enrol_recording` takes its subject."""

    def __init__(self, observer: Observer, source: str) -> None:
        self.source = source
        self._detector = ScheduledDetector(observer.detector)
        self._tracker = Tracker(observer, hindsight=False, set_size=SAMPLES_A_TRACK)
        self._faces: dict[int, _Collected] = defaultdict(_Collected)
        self._tracks: list[Evidence] = []
        self._unthinned = 0

    @property
    def poses(self) -> Counter[str]:
        """How many good samples the most prominent track has in each pose."""
        return max(self._faces.values(), key=lambda face: face.prominence, default=_Collected()).poses

    def add(self, frame: Frame) -> Glimpse | None:
        self.take(self._detector.look(frame))
        if not (in_view := [track for track in self._tracks if track.visible]):
            return None
        track = max(in_view, key=lambda track: prominence(track.box, self._size_wh))
        sample = track.latest
        pose = pose_of(sample) if sample and sample.good else None
        return Glimpse(track.box, pose, float(inner_face(sample.crop).mean()) if sample else None)

    def take(self, detected: DetectedFrame) -> None:
        """Like `add`, for a frame whose faces have been detected elsewhere."""
        self._size_wh = detected.frame.picture.width, detected.frame.picture.height
        needs = {track.track: Need.SETTLED for track in self._tracks if track.end - track.start > EAGER_SECONDS}
        with naming(self.source):
            self._collect(self._tracker.update(detected, needs))
        if self._unthinned > SAMPLES_IN_ALL:
            self._unthinned, share = 0, max(1, SAMPLES_IN_ALL // len(self._faces))
            for face in self._faces.values():
                face.samples = varied(face.samples, share) if len(face.samples) > share else face.samples

    def showings(self) -> list[Showing]:
        self._collect(self._tracker.finish())
        return usable(
            [Showing(self.source, face.samples, face.prominence, face.spans) for face in self._faces.values()]
        )

    def _collect(self, tracks: list[Evidence]) -> None:
        self._tracks = tracks
        for track in tracks:
            face = self._faces[track.track]
            if track.visible or not face.prominence:
                face.prominence += prominence(track.box, self._size_wh)
            if track.latest and track.looks > face.looks:
                face.poses[pose_of(track.latest)] += track.looks - face.looks
            face.samples, face.spans, face.looks = list(track.samples), track.spans, track.looks
            self._unthinned += track.ended * len(track.samples)
