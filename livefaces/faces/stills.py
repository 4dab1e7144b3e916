"""The faces in a photo."""

from dataclasses import replace
from math import cos, dist, exp, pi

import numpy as np

from livefaces.errors import naming
from livefaces.faces.boxes import Box
from livefaces.faces.samples import DOUBTFUL_CLARITY, Observation, Observer, Sample
from livefaces.faces.search import Search
from livefaces.media.photos import Photo, name_of, read_photo
from livefaces.media.picture import Picture

CLOSE_UP_ROOMS = 2.6, 2.1  # times the photo's longer side
QUICK_SIDE = 1900  # a JPEG decodes sooner at half its size, and most faces need no more
SHARP_WIDTH = 48  # pixels; narrower faces are cut again from the photo's full size


def faces_of(photo: Photo, observer: Observer, rotate: int = 0) -> tuple[list[Observation], tuple[int, int]]:
    """A photo's faces from left to right, and its width and height. All is in its own pixels, however large it is."""
    picture = read_photo(photo, QUICK_SIDE).rotated(rotate)
    with naming(name_of(photo)):
        faces = [_scaled(face, picture.scale) for face in faces_in(picture, observer)]
    size_wh = round(picture.width * picture.scale), round(picture.height * picture.scale)
    small = [face for face in faces if face.sample and face.box.w < SHARP_WIDTH * picture.scale]
    # That takes as long as all the rest, so it is not done for a few people in the background.
    far = picture.scale > 1 and small and 2 * len(small) >= sum(bool(face.sample) for face in faces)
    if far and (sharp := read_photo(photo, colour=False).rotated(rotate)).scale < picture.scale:
        for face in small:
            again = observer.cut_again(sharp, _scaled(face, 1 / sharp.scale))
            faces[faces.index(face)] = _scaled(again, sharp.scale)
    return sorted(faces, key=lambda face: face.box.centre), size_wh


def faces_in(picture: Picture, observer: Observer) -> list[Observation]:
    """The most prominent first. One that only the detector sees has no sample. The picture may lie on any side."""
    size_wh = picture.width, picture.height
    search = Search(picture, observer)
    faces = search()
    for room in CLOSE_UP_ROOMS:
        if not any(face.good_sample for face in faces):  # a photo that is cut close to the face must be seen from afar
            faces = search.from_afar(room, faces)
    clear = _clear(faces)
    for turn in 90, 270, 180:
        clear = clear or _clear(search(turn, quick=True))
    if clear and not any(cos(face.roll) > 0.5 for face in clear):
        faces = search(round(-clear[0].roll / (pi / 2)) % 4 * 90, known=clear)
    return sorted(faces, key=lambda face: -prominence(face.box, size_wh))


def subject_of(picture: Picture, observer: Observer) -> Sample | None:
    """The large, central face of a photo, if the mesh can align it."""
    return next((face.sample for face in faces_in(picture, observer)), None)


def prominence(box: Box, size_wh: tuple[int, int]) -> float:
    """A face's area, which counts for less the further it is from the middle: a tenth at the edge."""
    return box.area * exp(-9 * dist(np.divide(box.centre, size_wh), (0.5, 0.45)) ** 2)


def _clear(faces: list[Observation]) -> list[Observation]:
    return [face for face in faces if face.clarity >= DOUBTFUL_CLARITY]


def _scaled(face: Observation, factor: float) -> Observation:
    sample = face.sample and replace(face.sample, view=tuple(factor * each for each in face.sample.view))
    return replace(face, box=face.box.scaled(factor), sample=sample)
