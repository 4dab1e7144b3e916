"""Verdicts on people whom the calibration did not see: each probe gets the one that was fitted without its fold."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from livefaces import EnrolmentError, Recognizer, Verdict
from livefaces.identity.calibration import Calibration
from livefaces.identity.descriptors import Descriptor
from livefaces.identity.enrolment import enrol
from livefaces.identity.flaws import flaw_of
from livefaces.identity.matcher import SHORTLIST
from livefaces.identity.resolver import judge
from livefaces.tracking.sliding_set import varied
from scripts.measure.accuracy.fitting import fit_calibration, pairs_of
from scripts.measure.accuracy.subjects import FOLDS, Subject, with_role
from scripts.measure.inputs import scratch

BLOCK, STRANGER_BLOCKS = 16, 3


def calibrations_for(sets: dict[str, list[Subject]], descriptor: Descriptor) -> list[Calibration]:
    pairs = pairs_of(sets, descriptor)
    return [fit_calibration(pairs, descriptor, fold) for fold in range(FOLDS)]


class Bench:
    """A real gallery, and the product's verdicts on it."""

    def __init__(self, recognizer: Recognizer, calibrations: Sequence[Calibration]) -> None:
        self.recognizer, self._people, self._calibrations = recognizer, recognizer.people, calibrations

    def enrol(self, subject: Subject) -> bool:
        try:
            return bool(subject.samples and enrol(self._people, subject.person, subject.samples, "measuring"))
        except EnrolmentError:
            return False

    def verdict(self, subject: Subject, shortlist: int = SHORTLIST) -> Verdict:
        self._people.matcher.calibration = self._calibrations[subject.fold]
        if not subject.samples:
            return Verdict()
        model = self._people.descriptor.model(varied(subject.samples))
        match = self._people.matcher.match(model, shortlist=shortlist)
        return judge(match, model.clarity, flaw_of(subject.samples), self.recognizer.bar)


@contextmanager
def bench(descriptor: str, calibrations: Sequence[Calibration]) -> Iterator[Bench]:
    with scratch() as folder, Recognizer(folder / "gallery.db", descriptor=descriptor) as faces:
        yield Bench(faces, calibrations)


def households(members: list[Subject]) -> Iterator[tuple[list[Subject], list[Subject]]]:
    """Galleries of up to eight, each with its probes. In `kin`, the strangers are the gallery's own families."""
    people = sorted({subject.person for subject in with_role(members, "probe")})
    for first in range(0, len(people), BLOCK):
        block = set(people[first : first + BLOCK])
        met = block if members[0].set == "kin" else set((people[first:] + people[:first])[: STRANGER_BLOCKS * BLOCK])
        able = [subject for subject in with_role(members, "enrol") if subject.person in block]
        probes = [subject for subject in with_role(members, "probe") if subject.person in met]
        yield from ((gallery, probes) for gallery in (able[0::2], able[1::2]) if gallery)
