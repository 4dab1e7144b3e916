"""One source's way: frames, detections, tracks and their evidence, a match, the resolver's verdict, results."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import inf, isfinite
from time import monotonic

import numpy as np

from livefaces.errors import UsageError, naming
from livefaces.faces.align import CROP_SHAPE
from livefaces.identity.events import news_of
from livefaces.identity.first_guess import FirstGuess
from livefaces.identity.people import People
from livefaces.identity.resolver import resolve
from livefaces.identity.review import Review
from livefaces.identity.strangers import StrangerBook
from livefaces.identity.visitors import GalleryFollower
from livefaces.media.picture import Frame, Picture
from livefaces.media.region import EVERYWHERE, Region
from livefaces.results import Appearance, Event, EventKind, Face, FrameResult, Status, Verdict
from livefaces.tracking.detection import DetectedFrame, ScheduledDetector
from livefaces.tracking.evidence import Evidence
from livefaces.tracking.sliding_set import clearest_first
from livefaces.tracking.tracker import Tracker

MOST_REPEATS = 100  # frames in a row with one time; a coarse clock gives a few


@dataclass
class _OpenTrack:
    review: Review
    verdict: Verdict  # the resolver's
    told: Verdict | None = None
    guess: str | None = None


class Pipeline:
    """Takes one source's frames in order, and tells who is in them.

    A `live` pipeline makes first guesses, follows changes to the gallery, and keeps no history.
    Any other keeps every box of a track for its `Appearance`.
    """

    def __init__(
        self, source: str, people: People, bar: float, live: GalleryFollower | None = None, region: Region = EVERYWHERE
    ) -> None:
        self._source, self._people, self._bar, self._live = source, people, bar, live
        self._detector = ScheduledDetector(people.observer.detector, region=region)
        self._tracker = Tracker(people.observer, hindsight=not live, region=region)
        self._strangers = live.strangers if live else StrangerBook()
        self._first_guess = FirstGuess(people)
        self._open: dict[int, _OpenTrack] = {}
        self._frames, self._time, self._repeats, self._began = 0, -inf, 0, monotonic()
        self._revision: object = None
        self._arrived = datetime.now().astimezone()  # when the frame at `_time` came

    def feed(self, image: np.ndarray, time: float | None = None, *, rgb: bool = False) -> FrameResult:
        """Takes a uint8 image, in OpenCV's BGR order unless `rgb`. `time` is in seconds; by default, the clock's."""
        time = monotonic() - self._began if time is None else time
        return self.step(Frame(Picture.from_array(image, rgb=rgb), time, self._frames))

    def step(self, frame: Frame) -> FrameResult:
        if not (isfinite(frame.time) and frame.time >= self._time):
            raise UsageError(f"a frame at {frame.time} s came after one at {self._time} s. Give frames in order.")
        self._repeats = self._repeats + 1 if frame.time == self._time else 0
        if self._repeats > MOST_REPEATS:
            raise UsageError(f"the frames' time stands still at {frame.time} s. Give each its own time, in order.")
        return self.take(self._detector.look(frame))

    def take(self, detected: DetectedFrame) -> FrameResult:
        """Like `step`, for a frame whose faces have been detected elsewhere."""
        self._frames, self._time = self._frames + 1, detected.frame.time
        self._arrived = datetime.now().astimezone() if self._live else self._arrived
        needs = {id: track.review.need(live=bool(self._live)) for id, track in self._open.items()}
        with naming(self._source):
            return self._result(detected.frame, self._tracker.update(detected, needs))

    def finish(self) -> FrameResult:
        """Ends the open tracks. The pipeline may go on afterwards, as when a lost source comes back."""
        return self._result(None, self._tracker.finish())

    def crops_of(self, track: int) -> np.ndarray:
        """The (n, 112, 92) good crops of an open track, the clearest first; none if it has ended."""
        return self._open[track].review.crops() if track in self._open else np.empty((0, *CROP_SHAPE), np.uint8)

    def _result(self, frame: Frame | None, tracks: list[Evidence]) -> FrameResult:
        with self._people.lock:
            before, self._revision = self._revision, self._live and self._live.follow()
            reviewed = [self._review(evidence, again=before != self._revision) for evidence in tracks]
            events, ended = self._resolve() if any(reviewed) else ([], [])
        faces = tuple(self._face(evidence) for evidence in tracks if evidence.visible)
        return FrameResult(self._source, frame, faces, tuple(events), tuple(ended))

    def _review(self, evidence: Evidence, *, again: bool) -> bool:
        """Whether there was anything new to judge."""
        if first := evidence.track not in self._open:
            self._open[evidence.track] = _OpenTrack(Review(self._people, self._bar, evidence), Verdict())
        track = self._open[evidence.track]
        before, track.review.evidence = track.review.evidence, evidence
        looked = first or evidence.latest is not before.latest
        verdict, moved = track.review.verdict, first or again or evidence.ended or evidence.visible != before.visible
        if looked or moved:
            track.review.update()
        if self._live and looked and evidence.latest and track.review.verdict.status == Status.UNCLEAR:
            track.guess = self._first_guess(evidence.latest) if evidence.latest.good else track.guess
        return moved or track.review.verdict != verdict or evidence.motionless != before.motionless

    def _resolve(self) -> tuple[list[Event], list[Appearance]]:
        alone = [track.review.appearance(self._source, track.verdict.number) for track in self._open.values()]
        holders = {id for id, track in self._open.items() if track.verdict.name}
        events, ended = [], []
        for face in resolve([alone], self._strangers, holders)[0]:
            track = self._open[face.track]
            news, track.told = news_of(track.told, face)
            events += [self._event(kind, face, verdict, self._time) for kind, verdict in news]
            if track.review.evidence.ended:
                if face.number and face.number == track.verdict.number:  # the book has only its first moments
                    self._strangers.learn(face.number, face.signature, face.end - face.start)
                events.append(self._event(EventKind.LEFT, face, face, face.end))
                ended.append(face)
                del self._open[face.track]
            track.verdict = face
        return events, ended

    def _face(self, evidence: Evidence) -> Face:
        track = self._open[evidence.track]
        best = clearest_first(evidence.samples)[0] if evidence.samples else evidence.latest
        return Face(
            **track.verdict.verdict_fields(),
            track=evidence.track,
            box=evidence.box.rounded(),
            guess=track.guess if track.review.verdict.status == Status.UNCLEAR else None,
            crop=evidence.latest.crop if evidence.latest else None,
            portrait=best.crop if best else None,
            set_size=len(evidence.samples),
            patches=track.review.patches,
            motionless=evidence.motionless,
        )

    def _event(self, kind: EventKind, face: Appearance, verdict: Verdict, time: float) -> Event:
        at = self._arrived - timedelta(seconds=self._time - time) if self._live else datetime.now().astimezone()
        facts = verdict.verdict_fields(source=self._source, track=face.track, motionless=face.motionless)
        return Event(**facts, event=kind, time=time, at=at)
