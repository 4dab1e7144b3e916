"""Frames in, evidence out. Faces are followed on every frame, and looked at properly only now and then."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from math import inf

import numpy as np

from livefaces.faces.detector import SURE_SCORE, Detection
from livefaces.faces.samples import DOUBTFUL_CLARITY, MIN_QUALITY, ROUGH_IOU, Observation, Observer
from livefaces.faces.search import check_count
from livefaces.faces.tiles import CLOSE_UP
from livefaces.media.picture import Frame, Picture
from livefaces.media.region import EVERYWHERE, Region
from livefaces.tracking.association import assign, contradicts, cost, cost_of_resuming, is_within_reach
from livefaces.tracking.detection import DetectedFrame
from livefaces.tracking.evidence import Evidence
from livefaces.tracking.interpolation import SkippedFrames
from livefaces.tracking.pace import LIVE_INTERVAL, Need, is_due
from livefaces.tracking.past import Past
from livefaces.tracking.scene import FLASH_SECONDS, SPARSE_SECONDS, Scene
from livefaces.tracking.sliding_set import SET_SIZE
from livefaces.tracking.track import (
    LONGEST_FILLED_GAP,
    LOST_MATCH,
    PROOF,
    SMOOTH_MATCH,
    STEADY_MATCH,
    TAKEN_IOU,
    Moment,
    Track,
)

# All in seconds.
DETECTOR_INTERVAL = 1.5  # the mesh clings to things that are no face, so the detector must agree this often
PATIENCE = 0.3  # for a face that follows smoothly although no network sees it
LONGEST_COVER = 2.0
PROBATION = 2.0  # for a new track to prove that it is a face

STEADY_IOU = 0.55  # a mesh that jumps further than this has probably slipped off the face
REGION_SLACK = 0.25  # of a face's width, so that one on a zone's edge or of the least size does not come and go
# Of a box, in the picture. With less than the first, an eye or the mouth may be outside; with less than the second,
# too little is left to follow.
CUT_OFF_SHARE, LEAVING_SHARE = 0.8, 0.4


def _is_convincing(meshed: Observation, track: Track) -> bool:
    """Whether the mesh alone may confirm a track."""
    clear = meshed.sample is not None and meshed.sample.clarity >= MIN_QUALITY
    return clear and meshed.box.iou(track.box) > STEADY_IOU and not contradicts(track, meshed)


def _patience(track: Track, picture: Picture) -> float:
    """No network sees a face that the edge has cut, and a close-up profile only now and then. Pixels vouch for them."""
    cut_off = track.least_inside < CUT_OFF_SHARE
    close_up = not track.meshed and track.box.w > CLOSE_UP * min(picture.width, picture.height)
    followed = track.id and track.match >= SMOOTH_MATCH and track.least_inside > LEAVING_SHARE
    return LONGEST_COVER if followed and (cut_off or close_up) else PATIENCE


class Tracker:
    """With `hindsight`, a new face is followed back through the last frames, and each track keeps its whole path."""

    def __init__(
        self, observer: Observer, *, hindsight: bool, set_size: int = SET_SIZE, region: Region = EVERYWHERE
    ) -> None:
        self._region = region
        self._observer, self._hindsight, self._set_size = observer, hindsight, set_size
        self._tracks: list[Track] = []
        self._cut_off: list[Track] = []  # by the last cut, until that is known to be no flash
        self._cut_at = -inf
        self._ids, self._skipped = count(1), SkippedFrames()
        self._moments: deque[Moment] = deque()
        self._past = Past(observer)
        self._needs: Mapping[int, Need] = {}

    def update(self, detected: DetectedFrame, needs: Mapping[int, Need]) -> list[Evidence]:
        """The evidence of the tracks that ended before this frame, then of the open ones.

        `needs` says how urgently to sample each track. One that it leaves out is sampled eagerly.
        """
        frame, ended, self._needs = detected.frame, [], needs
        if detected.scene == Scene.BACK:
            self._tracks, self._cut_off = self._cut_off, [track for track in self._stop_all() if track.id]
        if frame.time - self._cut_at > FLASH_SECONDS:
            ended, self._cut_off = self._admit_last(self._cut_off), []
        if detected.scene == Scene.CUT:
            self._cut_at = self._cut_at if self._cut_off else frame.time
            self._cut_off += self._stop_all()
        for track in self._tracks:
            if track.visible:
                track.follow(frame)
                if not self._region.holds(track.box, frame.picture.width, frame.picture.height, REGION_SLACK):
                    track.hide(frame.time)
        checked, seen = self._observe(frame, detected.detections)
        if checked or seen:
            self._settle(frame, checked, seen)
        self._keep_recent(frame)
        gone = [track for track in self._tracks if self._is_gone(track, frame.time)]
        self._tracks = [track for track in self._tracks if track not in gone]
        if self._hindsight:  # a clear face that was found late may be gone before its second look
            self._admit_last([track for track in gone if track.clarity >= DOUBTFUL_CLARITY])
        over = [self._last_evidence(track) for track in ended + gone if track.id]
        return over + [track.evidence() for track in self._cut_off + self._tracks if track.id]

    def finish(self) -> list[Evidence]:
        """Ends every track."""
        ended, self._cut_off = self._admit_last(self._cut_off + self._stop_all()), []
        return [self._last_evidence(track) for track in ended if track.id]

    def _last_evidence(self, track: Track) -> Evidence:
        return replace(track.evidence(), ended=True, boxes=self._skipped.filled(track.path))

    def _stop_all(self) -> list[Track]:
        stopped, self._tracks = self._tracks, []
        for track in stopped:
            track.hide(before=inf, replaced=self._was_replaced(track))
            track.match = 0.0
        self._past.clear()
        return stopped

    def _was_replaced(self, track: Track) -> bool:
        """A last look, in the scene's last frame, for a name that has gone unchecked for longer than it would live."""
        unchecked = track.visible and track.moved_at - track.seen_at > LIVE_INTERVAL
        if not (unchecked and self._past.latest and self._need(track) != Need.NAMELESS):
            return False
        seen = self._observer.sample(self._past.latest.picture, track.box, track.roll)
        return seen is not None and contradicts(track, seen)

    def _need(self, track: Track) -> Need:
        return self._needs.get(track.id, Need.EAGER)

    def _admit_last(self, tracks: list[Track]) -> list[Track]:
        for track in tracks:
            if not track.id and track.set.samples and track.proof >= PROOF / 2:  # it had no time for a second look
                track.id = next(self._ids)
        return tracks

    def _observe(self, frame: Frame, detections: list[Detection]) -> tuple[list[Track], list[Observation]]:
        """Look at the tracks that are due and at the faces that are new. Returns those tracks, and what was seen."""
        visible = [track for track in self._tracks if track.visible]
        new, nearby = [], {}
        for detection in detections:
            owner = max(visible, key=lambda track: track.box.iou(detection.box), default=None)
            overlap = owner.box.iou(detection.box) if owner else 0
            if owner and overlap > STEADY_IOU:
                nearby[owner], owner.detected_at = detection, frame.time
            elif not (owner and overlap > ROUGH_IOU and owner.box.is_same_face(detection.box)):
                new.append(detection)
        check_count([track.box for track in visible] + [detection.box for detection in new])
        checked = [
            track
            for track in visible
            if is_due(track, frame.time, self._need(track), detected=track in nearby, hindsight=self._hindsight)
        ]
        found = [self._look_again(frame, track, nearby.get(track)) for track in checked]
        found += [self._observer.examine(frame.picture, detection) for detection in new]
        taken, seen = [track.box for track in visible if track not in checked], []
        for face in sorted(filter(None, found), key=lambda face: -face.clarity):
            if not any(face.box.iou(box) > TAKEN_IOU for box in taken):
                taken.append(face.box)
                seen.append(face)
        return checked, seen

    def _look_again(self, frame: Frame, track: Track, detection: Detection | None) -> Observation | None:
        track.checked_at = frame.time
        missed, followed = not track.meshed, track.meshed and track.match >= LOST_MATCH
        if detection is None and followed and frame.time - track.detected_at < DETECTOR_INTERVAL:
            meshed = self._observer.sample(frame.picture, track.box, track.roll)
            if meshed and _is_convincing(meshed, track):
                return meshed
            missed = meshed is None
        if not (detection := detection or self._observer.detect_near(frame.picture, track.box)):
            return None
        unmeshed = Observation(detection.box, detection.roll, detection.score)
        # The mesh seldom aligns a face that it has just missed, unless that has moved or the detector is sure of it.
        hopeless = missed and track.match >= SMOOTH_MATCH and detection.score <= SURE_SCORE
        seen = unmeshed if hopeless else self._observer.observe(frame.picture, detection)
        if seen.proof < 0 and track.match > STEADY_MATCH:  # so doubtful a box is often of only a part of the face
            return Observation(track.box, track.roll, detection.score)
        # A poor sample that is unlike a smoothly followed face is a slip of the mesh, not another person.
        slipped = seen.sample and seen.sample.clarity < DOUBTFUL_CLARITY and contradicts(track, seen)
        return unmeshed if slipped and track.match > STEADY_MATCH else seen

    def _settle(self, frame: Frame, checked: list[Track], seen: list[Observation]) -> None:
        """Give each face to its track or to a new one, and hide the tracks that are left without."""
        open_tracks = checked + [track for track in self._tracks if not track.visible]
        costs = np.array([[cost(track, face, frame.time) for face in seen] for track in open_tracks])
        owners = {seen[column]: open_tracks[row] for row, column in assign(costs.reshape(len(open_tracks), len(seen)))}
        for track in set(checked) - set(owners.values()):
            in_its_place = [face for face in seen if face.box.is_same_face(track.box)]
            replaced = any(contradicts(track, face) for face in in_its_place)
            if in_its_place or track.match < LOST_MATCH or frame.time - track.seen_at > _patience(track, frame.picture):
                track.hide(frame.time, replaced=replaced)
        for face in seen:
            if face in owners:
                owners[face].confirm(frame, face, self._moments)
            elif face.proof > 0 and not self._is_part_of_a_face(face):
                owners[face] = self._begin(frame, face)
        sparse = bool(self._moments) and frame.time - self._moments[-1][1] > SPARSE_SECONDS
        for track in owners.values():
            # Where frames are few, a passing face may show in only one.
            if not track.id and (track.proof >= PROOF or (sparse and track.set.samples and track.proof >= PROOF / 2)):
                self._admit(track)
            if not self._hindsight:
                track.forget_path()
        # What came and went where a face now shows again was only that face, behind a hand.
        faces = [track.box for track in owners.values() if track.id]
        self._tracks = [it for it in self._tracks if it.id or it.visible or not any(map(it.box.is_same_face, faces))]

    def _is_part_of_a_face(self, face: Observation) -> bool:
        return any(face.is_part_of(track.box) for track in self._tracks if track.id and track.visible)

    def _admit(self, track: Track) -> None:
        costs = {other: cost_of_resuming(other, track) for other in self._tracks if other.id and not other.visible}
        earlier = min(costs, key=costs.__getitem__, default=None)
        if earlier and costs[earlier] < inf:
            track.resume(earlier, self._moments)
            self._tracks.remove(earlier)
        # A face that comes out from behind another is at first half of each, so it gets time to be recognised.
        elif track.proof >= 2 * PROOF or not any(is_within_reach(other, track) for other in costs):
            track.id = next(self._ids)

    def _begin(self, frame: Frame, face: Observation) -> Track:
        """A new track, followed back to the frame in which its face came."""
        track = Track(frame, face, self._set_size)
        track.confirm(frame, face, self._moments)
        self._tracks.append(track)
        track.prepend(list(self._past.path_to(frame, track.box))[::-1])
        return track

    def _keep_recent(self, frame: Frame) -> None:
        self._skipped.note(frame)
        self._moments.append((frame.index, frame.time))
        while frame.time - self._moments[0][1] > LONGEST_FILLED_GAP + 1:
            self._moments.popleft()
        if self._hindsight:
            self._past.add(frame, self._tracks)

    @staticmethod
    def _is_gone(track: Track, time: float) -> bool:
        if track.visible:
            return not track.id and time - track.born > PROBATION
        return time - track.seen_at > (LONGEST_COVER if track.id else LONGEST_FILLED_GAP)
