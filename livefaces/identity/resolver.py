"""Who each face is. This is the only place that gives a name, a stranger's number, or a reason for neither.

`judge` takes one face's scores. `resolve` then settles what faces that shared a frame cannot have in common.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import log
from typing import Protocol

from livefaces.identity.calibration import probability
from livefaces.identity.matcher import Match
from livefaces.results import Appearance, Reason, Status, Verdict
from livefaces.tracking.evidence import share_a_frame

STRANGER_ODDS = 3.0  # log odds, or 95%
FLAWED_ODDS = 1.0  # more, for a face with a flaw: the mesh may have slipped on it, which no condition shows
TELLING_CLARITY = 0.45  # a poorer face is like nobody, its own person included
CANDIDATES = 3
HOLDER_ODDS = 2.0  # live, whoever has a name keeps it against a rival who is only a little stronger


class Strangers(Protocol):
    ignored: set[int]

    def __contains__(self, number: object) -> bool: ...

    def number(self, face: Appearance, barred: set[int]) -> int:
        """The number of the stranger whom a face matches, leaving out the `barred`; or else a new one."""
        ...


def judge(
    match: Match, clarity: float, flaw: Reason | None, bar: float, stranger_bar: float = STRANGER_ODDS
) -> Verdict:
    """The verdict on a face that is alone. The bars are the log odds that a name and "stranger" need."""
    candidates, telling = match.candidates[:CANDIDATES], clarity >= TELLING_CLARITY and flaw != Reason.BRIEF
    if candidates and (first := candidates[0]).odds >= bar:
        name, confidence = first.name, first.probability
        return Verdict(status=Status.KNOWN, name=name, label=name, confidence=confidence, candidates=candidates)
    if telling and match.nobody >= stranger_bar + FLAWED_ODDS * (flaw is not None):
        confidence = probability(match.nobody)
        return Verdict(status=Status.STRANGER, label="stranger", confidence=confidence, candidates=candidates)
    alike = telling and (flaw is None or match.nobody < 0)
    return Verdict(reason=Reason.LOOKALIKE if alike else flaw or Reason.BLURRED, candidates=candidates)


def resolve(
    videos: Sequence[Sequence[Appearance]], strangers: Strangers, holders: set[int] | None = None
) -> list[list[Appearance]]:
    """The same faces, with no name and no number twice in a frame. Resolving them again changes nothing.

    While tracks are still open, `holders` are those that had a name before, and numbers are open to review.
    Otherwise a number stands, since the user may have chosen it.
    """
    faces, met = [face for video in videos for face in video], _meetings(videos)
    _give_names(faces, met, holders or set())
    _give_numbers(faces, met, strangers, review=holders is not None)
    resolved = iter(faces)
    return [[next(resolved) for _ in video] for video in videos]


def claims_a_name(face: Verdict) -> bool:
    """Whether it would be its first candidate, were it alone."""
    return face.status == Status.KNOWN or face.reason == Reason.DUPLICATE


def wants_a_number(face: Verdict) -> bool:
    """A face that is seen well but has no name gets one, so that it can be found and named."""
    return not face.number and (face.status == Status.STRANGER or face.reason in (Reason.LOOKALIKE, Reason.DUPLICATE))


def _meetings(videos: Sequence[Sequence[Appearance]]) -> list[list[int]]:
    """For each face, the places of those that shared a frame with it."""
    met: list[list[int]] = []
    for video in videos:
        first, open_faces = len(met), list[tuple[int, Appearance]]()
        met += [[] for _ in video]
        for place, face in sorted(enumerate(video, first), key=lambda each: each[1].start):
            open_faces = [each for each in open_faces if each[1].end >= face.start]
            for other_place, other in open_faces:
                if share_a_frame(face.spans, other.spans):
                    met[place].append(other_place)
                    met[other_place].append(place)
            open_faces.append((place, face))
    return met


def _give_names(faces: list[Appearance], met: list[list[int]], holders: set[int]) -> None:
    """Of the faces that met and claim one person, the strongest keeps the name."""

    def strength(place: int) -> tuple[bool, float]:
        """The living come before their portraits. A large face that stays is likelier the person than a glimpse."""
        face = faces[place]
        presence = (1 + face.width) ** 2 * (0.5 + sum(end - start for start, end in face.spans))
        return not face.motionless, face.candidates[0].odds + log(presence) + HOLDER_ODDS * (face.track in holders)

    named: dict[int, int] = {}
    for place in sorted((at for at, face in enumerate(faces) if claims_a_name(face)), key=strength, reverse=True):
        face, claim = faces[place], faces[place].candidates[0]
        if any(named.get(other) == claim.person for other in met[place]):
            verdict = Verdict(reason=Reason.DUPLICATE, number=face.number, candidates=face.candidates)
        else:
            named[place] = claim.person
            verdict = judge(Match(face.candidates), 1, None, claim.odds)
        faces[place] = replace(face, **verdict.verdict_fields())


def _give_numbers(faces: list[Appearance], met: list[list[int]], strangers: Strangers, *, review: bool) -> None:
    """Strangers are numbered in order. So are the faces that only resemble somebody, once they have a signature."""
    numbers: dict[int, int] = {}
    nameless = [place for place, face in enumerate(faces) if face.status != Status.KNOWN]
    for place in nameless:
        number = faces[place].number
        if number and (not review or (number in strangers and number not in map(numbers.get, met[place]))):
            numbers[place] = number
    for place in nameless:
        face = faces[place]
        sure = face.status == Status.STRANGER
        if place not in numbers and wants_a_number(replace(face, number=None)) and (sure or face.signature):
            numbers[place] = strangers.number(face, {numbers[other] for other in met[place] if other in numbers})
        number = numbers.get(place)
        label = f"stranger {number}" if sure else face.label
        faces[place] = replace(face, number=number, label=label, ignored=number in strangers.ignored)
