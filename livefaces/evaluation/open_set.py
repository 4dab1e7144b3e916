"""The whole product on DIR/enrol and DIR/probe, strangers included."""

import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from livefaces.errors import EnrolmentError, LivefacesError, MediaError, UsageError
from livefaces.gallery import same_name
from livefaces.media.files import refuse_address
from livefaces.media.folders import people_in
from livefaces.recognizer import Recognizer
from livefaces.results import Identification
from livefaces.text import printable


@dataclass(frozen=True)
class Trial:
    """A probe of `person`, who is a stranger unless `enrolled`."""

    person: str
    enrolled: bool
    found: Identification

    def name_at(self, strictness: float | None) -> str | None:
        """The name that was given, or the one that would be at another strictness."""
        if strictness is None:
            return self.found.name
        return next((each.name for each in self.found.candidates if each.probability > strictness), None)


@dataclass(frozen=True)
class OpenSetScore:
    """`right`, `wrong` and `unknown` count the probes of enrolled people, and `accuracy` is the share right."""

    method: str
    accuracy: float
    right: int
    wrong: int
    unknown: int
    strangers: int
    strangers_named: int


def is_open_set(folder: Path) -> bool:
    refuse_address(folder)
    return all(os.path.isdir(folder / part) for part in ("enrol", "probe"))  # noqa: PTH112 never raises


def run_trials(
    folder: Path,
    *,
    on_skip: Callable[[LivefacesError], None],
    track: Callable[[Sequence[Path]], Iterable[Path]] = iter,
    **settings: Any,
) -> list[Trial]:
    """Enrols DIR/enrol/PERSON/* into a temporary gallery, and identifies each item of DIR/probe/PERSON.

    `settings` go to the `Recognizer`. A person whose enrolment is refused still counts: their probes are missed.
    """
    people, trials = people_in(folder / "enrol"), []
    probes = _probes(folder / "probe")
    if not people or not probes:
        raise UsageError(f"{folder}: lay out clips or photos as DIR/enrol/PERSON/* and DIR/probe/PERSON/*.")
    with tempfile.TemporaryDirectory() as scratch, Recognizer(Path(scratch, "gallery.db"), **settings) as recognizer:
        for person in track([folder / "enrol" / name for name in people]):
            try:
                recognizer.enrol(person.name, person, on_error=on_skip)
            except (EnrolmentError, MediaError) as error:
                on_skip(error)
        for probe in track(probes):
            name = printable(probe.parent.name)  # which may be "stranger 1", as nobody is enrolled by it
            try:
                found = recognizer.identify(probe, on_error=on_skip)
                trials.append(Trial(name, any(same_name(name, each) for each in people), found))
            except MediaError as error:
                on_skip(error)
    return trials


def score_trials(trials: Sequence[Trial], method: str = "", strictness: float | None = None) -> OpenSetScore:
    known = [(trial.person, trial.name_at(strictness)) for trial in trials if trial.enrolled]
    strangers = [trial.name_at(strictness) for trial in trials if not trial.enrolled]
    right = sum(name is not None and same_name(name, person) for person, name in known)
    unknown = sum(name is None for _, name in known)
    wrong, named = len(known) - right - unknown, sum(name is not None for name in strangers)
    return OpenSetScore(method, right / max(1, len(known)), right, wrong, unknown, len(strangers), named)


def most_confused(trials: Sequence[Trial], most: int = 5) -> list[tuple[str, str, float]]:
    """Each pair is a person and somebody else, with the highest probability that a probe gave to that mistake."""
    worst: dict[tuple[str, str], float] = {}
    for trial in trials:
        for other in trial.found.candidates:
            if not same_name(other.name, trial.person):
                pair = trial.person, other.name
                worst[pair] = max(worst.get(pair, 0), other.probability)
    return [(*pair, worst[pair]) for pair in sorted(worst, key=lambda pair: -worst[pair])[:most]]


def _probes(folder: Path) -> list[Path]:
    """The clips and photos in each person's folder, and the folders of photos in it."""
    files = (file for files in people_in(folder).values() for file in files)
    return list(dict.fromkeys(folder.joinpath(*file.relative_to(folder).parts[:2]) for file in files))
