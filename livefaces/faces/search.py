"""Where a photo's faces are sought: in tiles if it is small, and by YuNet if it is large."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import cos, radians

from livefaces.errors import MediaError
from livefaces.faces import yunet
from livefaces.faces.boxes import Box
from livefaces.faces.detector import Detection, distinct
from livefaces.faces.samples import DOUBTFUL_CLARITY, FOOLED_SCORE, PROMISING_SCORE, Observation, Observer
from livefaces.faces.tiles import squares
from livefaces.media.picture import Picture

MAX_FACES = 500  # in one picture; above a school's yearly photo
FEW_SQUARES = 5  # they cover about 800 px a side, and more would be slow
LARGE_SQUARE = 0.45  # of the longer side. A quick search takes only these.
SETTLED_ROLL = radians(15)
PLAIN_SCORE = 0.75  # of YuNet's, from which a face should give a clear sample
TINY_WIDTH, CROWD = 16, 5  # in YuNet's pixels; and how many such faces count, however many others are larger
CLOSER_DOUBT = 0.15  # off the scores of a second look, whose many more cells give more false faces


def check_count(faces: list[Detection] | list[Box]) -> None:
    if len(faces) > MAX_FACES:
        raise MediaError(f"more than {MAX_FACES} faces are in one picture, which is the limit. Crop it first.")


class Search:
    """The detectors need upright faces, so they get a turned copy. The mesh takes any tilt."""

    def __init__(self, picture: Picture, observer: Observer) -> None:
        self._picture, self._observer, self._squares = picture, observer, squares(picture.width, picture.height)
        self._tiled = len(self._squares) <= FEW_SQUARES
        self._small = picture if self._tiled else yunet.reduced(picture)

    def __call__(self, turn: int = 0, known: Sequence[Observation] = (), *, quick: bool = False) -> list[Observation]:
        """The faces that are upright once the photo is turned clockwise. `quick` leaves out the small and doubtful."""
        if not self._tiled:
            return _each_once([*self._at_once(turn, quick), *known], parts=True)
        least_side = quick * LARGE_SQUARE * max(self._picture.luma.shape)
        return _each_once([*self._detected([each for each in self._squares if each.w >= least_side], turn), *known])

    def from_afar(self, room: float, known: Sequence[Observation]) -> list[Observation]:
        """In one square, that many times the photo's longer side. A face that it aligns replaces any `known` there."""
        width, height = self._picture.width, self._picture.height
        square = Box.around(width / 2, height / 2, *[room * max(width, height)] * 2)
        found = _each_once(self._detected([square], 0))
        kept = [face for face in known if not any(far.sample and face.box.iou(far.box) for far in found)]
        return kept + [far for far in found if not any(face.box.iou(far.box) for face in kept)]

    def _detected(self, searched: list[Box], turn: int) -> list[Observation]:
        turned, scale = self._small.rotated(turn), self._picture.scale / self._small.scale
        areas = (square.scaled(scale).rotated(turn, (self._small.width, self._small.height)) for square in searched)
        found = [face for area in areas for face in self._observer.detector.detect(turned, area)]
        check_count(detections := distinct([self._turned_back(face, turned, turn) for face in found]))
        examined = (self._observer.examine(self._picture, each) for each in detections)
        return [face for face in examined if face and face.proof > 0 and (face.sample or self._shows_again(face))]

    def _shows_again(self, face: Observation) -> bool:
        """A photo has no later frame to bear the detector out. But lettering and hands vanish when the view tilts."""
        again = self._observer.detect_near(self._picture, face.box, face.roll)
        return again is not None and again.score > PROMISING_SCORE

    def _at_once(self, turn: int, quick: bool) -> list[Observation]:
        found = self._by_yunet(self._small, turn)
        if not quick and (zoom := self._zoom_after(found)) > 1:
            closer = self._by_yunet(yunet.reduced(self._picture, zoom), turn)
            found = distinct(found + [replace(face, score=face.score - CLOSER_DOUBT) for face in closer])
        return list(filter(None, map(self._aligned, found)))

    def _zoom_after(self, found: list[Detection]) -> int:
        """For a second look. Tiny faces, or none, suggest smaller ones; and without colour, YuNet needs more pixels."""
        grey = self._small.is_monochrome
        least_width = TINY_WIDTH * (1 + grey) * self._small.scale / self._picture.scale
        tiny = [face.box.w < least_width for face in found if face.score > yunet.LIKELY_SCORE]
        return 1 + grey + (sum(tiny) >= min(CROWD, len(tiny) / 2))

    def _by_yunet(self, small: Picture, turn: int) -> list[Detection]:
        turned = small.rotated(turn)
        found = [self._turned_back(face, turned, turn) for face in yunet.detect(turned)]
        check_count([face for face in found if face.score > yunet.LIKELY_SCORE])
        return found

    def _aligned(self, face: Detection) -> Observation | None:
        """YuNet does not tell a face's tilt, and doubts a tilted face. MediaPipe's detector then looks from nearby."""
        picture, observer = self._picture, self._observer
        seen = observer.observe(picture, face) if face.score > yunet.LIKELY_SCORE else None
        level = seen and cos(seen.roll - face.roll) > cos(SETTLED_ROLL)
        if seen and level and (seen.clarity > DOUBTFUL_CLARITY or face.score < PLAIN_SCORE):
            return seen
        near = observer.detect_near(picture, face.box, face.roll)
        if near and near.score > FOOLED_SCORE and (again := observer.sample(picture, near.box, near.roll, near.score)):
            return again if not seen or again.clarity > seen.clarity else seen
        return seen

    def _turned_back(self, face: Detection, turned: Picture, turn: int) -> Detection:
        return face.map_to_original(turn, (turned.width, turned.height), turned.scale / self._picture.scale)


def _each_once(seen: Iterable[Observation], *, parts: bool = False) -> list[Observation]:
    """Two tiles may each show a part of one face, which the mesh then finds whole from both.

    With `parts`, a poor face that overlaps a clear one stays. From YuNet it is a neighbour, not a chin.
    """
    faces: list[Observation] = []
    for face in sorted(seen, key=lambda face: -face.clarity):
        if not any(face.box.is_same_face(other.box) or (not parts and face.is_part_of(other.box)) for other in faces):
            faces.append(face)
    return faces
