"""From a box in a picture to an aligned sample of the face, with its quality."""

from dataclasses import dataclass, replace
from math import cos, radians

import cv2
import numpy as np

from livefaces.faces.align import TEMPLATE, crop_view, cut_crop
from livefaces.faces.boxes import Box
from livefaces.faces.detector import SURE_SCORE, Detection, Detector
from livefaces.faces.mesh import Mesh
from livefaces.faces.network import Conditions, Network, inner_face
from livefaces.media.picture import Picture

MIN_QUALITY = 0.33  # under this, a sample is kept out of every set
MIN_PRESENCE = 2.0  # the mesh's logit; faces score 10 to 30
PROFILE_PRESENCE = -5.0  # it doubts one profile in seven, yet aligns it: enough where the detector is sure
# Things that are no face average less than these scores, and profiles more.
FOOLED_SCORE, FOOLED_NEARBY = 0.54, 0.47
PROMISING_SCORE = 0.4
NEARBY_SIDE = 6.5  # box widths: the size at which the detector is best
NEARBY_SHARE = 0.5  # of that side: it holds the head, for a quarter of the time
ROUGH_IOU = 0.18  # from afar, the detector's box can be twice too large
FACELESS = 0.25  # the clarity under which the mesh has fitted something that is no face
DOUBTFUL_CLARITY = 0.5  # a poorer sample may be a slip of the mesh
PART_SHARE = 0.2
MESH_IOU = 0.3  # a fit that shares less with its box is of something else
MAX_ROLL_ERROR = radians(60)
SETTLED_IOU = 0.7  # a fit that moves further from its starting box is made again from where it landed
LIT_LEVEL = 110
# Each pair is where the quality starts to fall, and where it reaches 0.
WIDTH_PIXELS = (30, 12)
CUT_OFF_PIXELS = (0, 9)  # of the crop: how far an eye, the nose or the mouth lies outside the picture


@dataclass(frozen=True, eq=False)
class Sample:
    """A (112, 92) grey crop, and what the network reads in it. The rest is unknown for a stored crop.

    `vector` has length 1. `clarity`, up to 1, says how much of the person it holds: blur, noise, covers and a turned
    head lower it. The angles are in degrees.
    """

    crop: np.ndarray
    vector: np.ndarray
    clarity: float
    conditions: Conditions = Conditions()
    framing: float = 1.0  # 0..1, for its size and the picture's edge
    yaw: float = 0.0
    pitch: float = 0.0
    view: tuple[float, ...] = ()  # the six numbers of the view that the crop was cut through
    time: float = 0.0  # of its frame, if it is from a video

    @classmethod
    def of(cls, crop: np.ndarray, network: Network) -> Sample:
        vector, conditions = network(crop)
        length = max(float(np.linalg.norm(vector)), 1e-6)
        return cls(crop, vector / length, min(length, 1.0), conditions)

    @property
    def darkness(self) -> float:
        """0 for a face in ordinary light, and 1 for a black crop."""
        return max(0.0, 1 - cv2.mean(inner_face(self.crop))[0] / LIT_LEVEL)

    @property
    def good(self) -> bool:
        return min(self.clarity, self.framing) >= MIN_QUALITY


@dataclass(frozen=True, eq=False)
class Observation:
    """A face at one moment. `score` is the detector's, or 0 if only the mesh saw it."""

    box: Box
    roll: float
    score: float
    sample: Sample | None = None

    @property
    def good_sample(self) -> Sample | None:
        return self.sample if self.sample and self.sample.good else None

    @property
    def clarity(self) -> float:
        return self.sample.clarity if self.sample else 0.0

    def is_part_of(self, face: Box) -> bool:
        """A chin, a beard or a hand beside it can fool the detector and the mesh, but it makes no clear sample."""
        return self.clarity < DOUBTFUL_CLARITY and self.box.intersection(face).area > PART_SHARE * self.box.area

    @property
    def proof(self) -> float:
        """How much this says that a face is there. Bottles and lettering fool the detector, but seldom the mesh too."""
        if self.sample:
            return self.score + self.sample.clarity
        return min(1.5, 8 * (self.score - FOOLED_NEARBY))


class Observer:
    """The three networks that look at one face."""

    def __init__(self) -> None:
        self.detector, self._mesh, self._network = Detector(), Mesh(), Network()

    def samples_of(self, crops: np.ndarray) -> list[Sample]:
        """Of (n, 112, 92) stored crops."""
        return [Sample.of(crop, self._network) for crop in crops]

    def observe(self, picture: Picture, detection: Detection) -> Observation:
        """A detected face, with a sample if the mesh sees it too."""
        meshed = self.sample(picture, detection.box, detection.roll, detection.score)
        return meshed or Observation(detection.box, detection.roll, detection.score)

    def examine(self, picture: Picture, detection: Detection) -> Observation | None:
        """Like `observe`, for a detection from afar. The detector looks from nearby unless the mesh sees it at once."""
        likely = detection.score >= FOOLED_SCORE
        if likely and (meshed := self.sample(picture, detection.box, detection.roll, detection.score)):
            return meshed
        if not (closer := self.detect_near(picture, detection.box)):
            return None
        # What fools the detector from afar all but vanishes from nearby.
        score = max(closer.score, detection.score) if closer.score >= PROMISING_SCORE else closer.score
        newly_sure = detection.score <= SURE_SCORE < score
        if likely and not newly_sure and closer.box.iou(detection.box) > SETTLED_IOU:  # the mesh would fail again
            return Observation(closer.box, closer.roll, score)
        return self.observe(picture, replace(closer, score=score))

    def detect_near(self, picture: Picture, box: Box, roll: float = 0.0, room: float = 1.0) -> Detection | None:
        around = self.detector.detect(picture, box.grown(room * NEARBY_SIDE), roll, NEARBY_SHARE)
        best = max(around, key=lambda face: face.box.iou(box), default=None)
        return best if best and best.box.iou(box) > ROUGH_IOU else None

    def verify_detection(self, picture: Picture, detection: Detection) -> bool:
        """Return whether the landmark model, or else a close detection pass, finds a face with that box and roll."""
        landmarks = self._mesh.fit(picture, detection.box, detection.roll)
        has_same_box = landmarks.box.iou(detection.box) > MESH_IOU
        has_same_roll = cos(landmarks.roll - detection.roll) > cos(MAX_ROLL_ERROR)
        if has_same_box and has_same_roll and landmarks.presence >= MIN_PRESENCE:
            return True
        refined_detection = self.detect_near(picture, detection.box, detection.roll)
        return refined_detection is not None and refined_detection.score > SURE_SCORE

    def sample(self, picture: Picture, box: Box, roll: float, score: float = 0.0) -> Observation | None:
        """The face that the mesh finds in a box, if any."""
        landmarks = self._mesh.fit(picture, box, roll)
        if landmarks.presence > 0 and landmarks.box.iou(box) < SETTLED_IOU:
            landmarks = self._mesh.fit(picture, landmarks.box, landmarks.roll)
        least_presence = PROFILE_PRESENCE if score > SURE_SCORE else MIN_PRESENCE
        if landmarks.presence < least_presence or landmarks.box.iou(box) < MESH_IOU:
            return None
        sample = replace(
            self._cut(picture, crop_view(landmarks), landmarks.box), yaw=landmarks.yaw, pitch=landmarks.pitch
        )
        return Observation(landmarks.box, landmarks.roll, score, sample) if sample.clarity >= FACELESS else None

    def cut_again(self, picture: Picture, face: Observation) -> Observation:
        """From a sharper copy of its picture, in whose pixels `face` is given. Fitting the mesh again gains nothing."""
        if not (old := face.sample):
            return face
        sample = self._cut(picture, np.reshape(old.view, (2, 3)), face.box)
        return replace(face, sample=replace(sample, yaw=old.yaw, pitch=old.pitch))

    def _cut(self, picture: Picture, view: np.ndarray, box: Box) -> Sample:
        sample = Sample.of(cut_crop(picture, view), self._network)
        return replace(sample, framing=_framing(picture, box, view), view=tuple(view.ravel().tolist()))


def _framing(picture: Picture, box: Box, view: np.ndarray) -> float:
    turn = complex(*view[:, 0])
    features = TEMPLATE * turn + complex(*view[:, 2])
    x, y = features.real, features.imag
    outside = max(-x.min(), -y.min(), x.max() - picture.width, y.max() - picture.height) / abs(turn)
    measures = (box.w, WIDTH_PIXELS), (outside, CUT_OFF_PIXELS)
    return float(max(0, min(1, *((value - worst) / (fine - worst) for value, (fine, worst) in measures))))
