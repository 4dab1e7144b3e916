"""Whom some photos and clips are of: the person they have in common, or else the large, central face."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from livefaces.errors import EnrolmentError
from livefaces.faces.samples import Sample
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.matcher import Comparison, log_ratios
from livefaces.identity.set_model import SetModel
from livefaces.tracking.evidence import Spans, share_a_frame
from livefaces.tracking.sliding_set import varied

# The prior log odds that a face is the subject's. The files are said to be of them, so a file's only face probably is,
# even at another age, and a small face beside others probably is not.
ALONE_ODDS, ASIDE_ODDS = 2.0, -2.0
RIVAL_SHARE = 0.55  # of the subject's prominence, from which a second person is as likely to be meant
NOTES = {
    "no_face": "no face shows clearly enough",
    "several": "two or more people are equally likely to be meant",
    "different_people": "the files seem to show different people",
}


@dataclass(frozen=True, eq=False)
class Showing:
    """One face in a photo, or one track in a clip. `prominence` grows with its size, centrality and time."""

    file: str
    samples: list[Sample]
    prominence: float
    spans: Spans = ((0.0, 0.0),)

    def is_beside(self, other: Showing) -> bool:
        return self.file == other.file and share_a_frame(self.spans, other.spans)


@dataclass(eq=False)
class Figure:
    """The showings of one person."""

    showings: list[Showing] = field(default_factory=list)

    @property
    def samples(self) -> list[Sample]:
        return [sample for showing in self.showings for sample in showing.samples]

    @property
    def files(self) -> set[str]:
        return {showing.file for showing in self.showings}

    @property
    def prominence(self) -> float:
        return sum(showing.prominence for showing in self.showings)


def usable(showings: Sequence[Showing]) -> list[Showing]:
    """One file's showings that may be its subject, with their prominence as a share of the file's.

    Beside a far more prominent face that has no good sample, the others are only bystanders.
    """
    poor = [showing for showing in showings if not showing.samples]
    total = sum(showing.prominence for showing in showings)
    return [
        replace(showing, prominence=showing.prominence / total)
        for showing in showings
        if showing.samples
        and not any(showing.is_beside(other) and showing.prominence < RIVAL_SHARE * other.prominence for other in poor)
    ]


def no_face_error(source: str) -> EnrolmentError:
    return EnrolmentError(f"{source}: {NOTES['no_face']}. Use a lit, sharp view from the front.", "no_face")


def choose_subject(showings: Sequence[Showing], source: str) -> Figure:
    """Raises an `EnrolmentError` if there is no face, or if two people are about equally likely."""
    if not showings:
        raise no_face_error(source)
    figures = sorted(_figures(showings), key=lambda figure: (-len(figure.files), -figure.prominence))
    if _stands_out(*figures):
        return figures[0]
    if not (figures[0].files & figures[1].files):
        one, other = (min(figure.files) for figure in figures[:2])
        raise EnrolmentError(
            f"{source}: {NOTES['different_people']}, such as {one} and {other}. "
            "If they are one person, enrol each by itself, and force the second.",
            "different_people",
        )
    raise EnrolmentError(f"{source}: {NOTES['several']}. Use a clip or a photo of the one alone.", "several")


def _stands_out(first: Figure, *others: Figure) -> bool:
    if not others:
        return True
    second = others[0]
    if len(second.files) == len(first.files):
        return second.prominence <= RIVAL_SHARE * first.prominence
    # One in every file is meant, even if smaller. Otherwise they must clearly outweigh the next.
    in_common = all(other.files <= first.files for other in others)
    return in_common or RIVAL_SHARE * first.prominence > max(other.prominence for other in others)


def _figures(showings: Sequence[Showing]) -> list[Figure]:
    """Grows each person from the face that the most others resemble, by the likeliest face that is left."""
    if len(showings) == 1:
        return [Figure(list(showings))]
    models = [SetModel.of(varied(showing.samples)) for showing in showings]
    support = [(LEARNED.calibration.log_ratios(features) > 0).sum() for _, features in map(Comparison(models), models)]
    free, figures = dict(enumerate(models)), []
    for row in np.argsort(np.negative(support), kind="stable").tolist():
        if free.pop(row, None):
            figures.append(figure := Figure([showings[row]]))
            while joining := _likeliest(figure, {row: (showings[row], model) for row, model in free.items()}):
                for row in joining:
                    if not any(map(showings[row].is_beside, figure.showings)):
                        figure.showings.append(showings[row])
                        del free[row]
    return figures


def _likeliest(figure: Figure, free: dict[int, tuple[Showing, SetModel]]) -> list[int]:
    """The faces that fit a person best, at most as many as they have already: their set is then made anew."""
    if not (rows := [row for row, (showing, _) in free.items() if not any(map(showing.is_beside, figure.showings))]):
        return []
    ratios = log_ratios(SetModel.of(varied(figure.samples)), [free[row][1] for row in rows], LEARNED.calibration)
    odds = ratios + [ASIDE_ODDS + (ALONE_ODDS - ASIDE_ODDS) * free[row][0].prominence for row in rows]
    return [rows[place] for place in np.argsort(-odds)[: len(figure.showings)] if odds[place] > 0]
