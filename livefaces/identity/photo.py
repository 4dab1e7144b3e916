"""Everybody in one photo. Each face is a track of one frame, and is judged like any other."""

import numpy as np

from livefaces.errors import EnrolmentError, UsageError
from livefaces.faces.boxes import Box
from livefaces.faces.samples import Observation, Sample
from livefaces.faces.stills import faces_of
from livefaces.identity.people import People
from livefaces.identity.resolver import resolve
from livefaces.identity.review import LOOKS_FOR_STRANGER, Review
from livefaces.identity.strangers import StrangerBook
from livefaces.media.files import reading
from livefaces.media.photos import Photo, name_of
from livefaces.media.picture import check_rotation
from livefaces.results import Appearance
from livefaces.tracking.evidence import Evidence


def everybody_in(photo: Photo, people: People, bar: float, rotate: int = 0) -> list[Appearance]:
    """From left to right."""
    check_rotation(rotate)
    with reading(name_of(photo)):
        faces, _ = faces_of(photo, people.observer, rotate)
    reviews = [Review(people, bar, _evidence(number, face)) for number, face in enumerate(faces, 1)]
    with people.lock:
        people.refresh()
        for review in reviews:
            review.update()
    return resolve([[review.appearance(name_of(photo), None) for review in reviews]], StrangerBook())[0]


def nth_face(path: str, place: int, people: People, bar: float, rotate: int) -> Sample:
    """Counted from 1 at the left."""
    check_rotation(rotate)
    faces, _ = faces_of(path, people.observer, rotate)
    if faces and not 1 <= place <= len(faces):
        raise UsageError(f"{path} has no face {place}. {who_is_which(path, people, bar, rotate)}")
    if not (sample := faces and faces[place - 1].good_sample):
        raise EnrolmentError(f"{path}: face {place} does not show clearly enough. Use another photo.", "no_face")
    return sample


def who_is_which(path: str, people: People, bar: float, rotate: int) -> str:
    faces = (
        f"{each.track} at x={x:.0f}, y={y:.0f}" + f' ("{each.name}")' * bool(each.name)
        for each in everybody_in(path, people, bar, rotate)
        for x, y in [box_of(each).centre]
    )
    return f"From the left, its faces are {'; '.join(faces)}. Choose one."


def box_of(face: Appearance) -> Box:
    return Box(*face.boxes[0, 2:].tolist()).rounded()


def _evidence(number: int, face: Observation) -> Evidence:
    return Evidence(
        track=number,
        box=face.box,
        visible=True,
        ended=True,
        spans=((0.0, 0.0),),
        boxes=np.array([(0, 0, *face.box)]),
        samples=(face.good_sample,) if face.good_sample else (),
        looks=LOOKS_FOR_STRANGER,  # no better look will come, so it is not too brief
        news=1,
        latest=face.sample,
        motionless=False,
    )
