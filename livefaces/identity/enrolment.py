"""Store a person's samples, unless they seem to be somebody else's."""

from collections.abc import Sequence
from contextlib import nullcontext

from livefaces.errors import EnrolmentError
from livefaces.faces.samples import Sample
from livefaces.gallery import Person, clean_name
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.matcher import Comparison, log_ratios
from livefaces.identity.people import People
from livefaces.identity.resolver import TELLING_CLARITY
from livefaces.identity.set_model import SetModel
from livefaces.identity.subject import ALONE_ODDS, no_face_error
from livefaces.results import Enrolled
from livefaces.tracking.sliding_set import varied

MOST_SAMPLES = 32
TURNED, TILTED = 14.0, 10.0  # degrees from which a pose counts as left or right, and as up or down
POSES = ("straight", "left", "right", "up", "down")
ALREADY_ENROLLED_ODDS = 7.0  # log odds, or 99.9%
LEAST_WITNESSES = 6  # fewer samples are mostly photos, which have been compared already
SAME_FACE_RATIO = 7.0  # the log ratio from which an enrolment shows the face of a look-alike's mark


def pose_of(sample: Sample) -> str:
    """One of POSES. Left and right are the person's own, in a picture that is not mirrored."""
    turn, tilt = sample.yaw / TURNED, sample.pitch / TILTED
    if max(abs(turn), abs(tilt)) < 1:
        return "straight"
    if abs(turn) > abs(tilt):
        return "left" if turn > 0 else "right"
    return "down" if tilt > 0 else "up"


def enrol(people: People, name: str, samples: Sequence[Sample], source: str, *, force: bool = False) -> Enrolled:
    check_telling(samples, source)
    name, gallery, own = clean_name(name), people.gallery, _without_outliers(samples)
    kept, shown = varied(own, MOST_SAMPLES), set(map(pose_of, own))
    missing = tuple(pose for pose in POSES if pose not in shown)
    people.refresh()  # a rebuild must not happen while other writers wait
    # A new gallery has nobody to guard, and reading it first would clash with another program that is making it.
    with people.lock, gallery.transaction() if (exists := gallery.exists) else nullcontext():
        person = gallery.person(name) if exists else None
        if exists and not force:
            _guard(people, name, person, people.descriptor.model(kept), source)
        if person:
            _undo_marks(people, person, kept)
            holders = gallery.holders_of(person.id, [sample.crop for sample in kept])
            if not (kept := [sample for sample, holder in zip(kept, holders, strict=True) if not holder]):
                return Enrolled(holders[0], person.name, 0, missing)
        enrolment, person = people.add(name, kept, source)
    people.refresh()
    return Enrolled(enrolment, person.name, len(kept), missing)


def check_telling(samples: Sequence[Sample], source: str) -> None:
    """Very poor faces resemble each other, so one must never stand for a person."""
    if max(sample.clarity for sample in samples) < TELLING_CLARITY:
        raise no_face_error(source)


def _without_outliers(samples: Sequence[Sample]) -> list[Sample]:
    """A patch of its own would make the most of one frame in which the mesh slipped to somebody else."""
    if len(witnesses := varied(samples, MOST_SAMPLES)) < LEAST_WITNESSES:
        return list(samples)
    comparison = Comparison([SetModel.of([each]) for each in witnesses])

    def is_borne_out(sample: Sample) -> bool:
        ratios = LEARNED.calibration.log_ratios(comparison(SetModel.of([sample]))[1])
        return any(ratio + ALONE_ODDS > 0 for ratio, each in zip(ratios, witnesses, strict=True) if each is not sample)

    return list(filter(is_borne_out, samples)) or list(samples)


def _guard(people: People, name: str, person: Person | None, model: SetModel, source: str) -> None:
    people.refresh()
    for first in people.matcher.match(model).candidates[:1]:
        if first.person != (person and person.id) and first.odds > ALREADY_ENROLLED_ODDS:
            raise EnrolmentError(
                f'{source}: this face is already enrolled as "{first.name}". '
                f'If "{name}" is somebody who looks alike, force the enrolment.',
                "already_enrolled",
                name=first.name,
            )
    if person and people.matcher.log_ratio(model, person.id) < 0:
        raise EnrolmentError(
            f'{source}: this does not look like "{person.name}". '
            "Choose another name, or force the enrolment if they have changed.",
            "unlike",
            name=person.name,
        )


def _undo_marks(people: People, person: Person, samples: list[Sample]) -> None:
    """The user now says that this face is the person's, so a mark that says otherwise was a mistake."""
    if marks := people.gallery.marks(person.name):
        marked = [SetModel.of(people.observer.samples_of(crops)) for crops in people.gallery.lookalikes(person.name)]
        for mark, ratio in zip(marks, log_ratios(SetModel.of(samples), marked, LEARNED.calibration), strict=True):
            if ratio > SAME_FACE_RATIO:
                people.gallery.remove_lookalike(mark.id)
