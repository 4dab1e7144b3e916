"""The measuring data as labelled image sets, found by the product's own code."""

import csv
import re
import sys
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument

from livefaces import EnrolmentError
from livefaces.faces.samples import Observer, Sample
from livefaces.identity.gathering import gather
from livefaces.identity.subject import choose_subject
from scripts.measure.accuracy.worsening import SHARED_WAYS, WAYS, Way, worsened
from scripts.measure.inputs import scratch

GROUPS = "groups"
ORDINARY = "lfw", "signers", "signers_poor", "vidtimit"
WORSENED, WORSE = ("children", "kin", "masks", "profile", "sunglasses", "turned"), "_worse"
LOOKALIKES = "kin", "children"
FOLDS = 4

Data = Annotated[Path, Argument(exists=True, help="Holds all the sets, as docs/measuring.md lays them out.")]
Label = tuple[str, str, str, Path]


@dataclass(frozen=True, eq=False)
class Subject:
    """One clip, photo or folder. `samples` are in order of time, and empty if no good face was found."""

    set: str
    role: str  # "enrol" or "probe"; for a photo of `groups`, its group
    person: str
    path: Path
    samples: list[Sample]

    @property
    def family(self) -> str:
        """F0002_MID1 is a member of F0002, and masked_rof058 is rof058 of the other sets."""
        return re.sub(r"_MID\d+$|^\w+_(?=rof)", "", self.person)

    @property
    def fold(self) -> int:
        """Splits the families, so that a figure can come from people whom a fit did not see."""
        return zlib.crc32(self.family.encode()) % FOLDS


def load_subjects(data: Path) -> dict[str, list[Subject]]:
    """By their set, with the `worse_sets`."""
    needed = [*(f"sets/{name}" for name in ORDINARY), *(f"hard/{name}" for name in WORSENED), "groups.tar.gz"]
    if missing := [name for name in needed if not (data / name).exists()]:
        sys.exit(f"{data} lacks {', '.join(missing)}. See docs/measuring.md.")
    sets: dict[str, list[Subject]] = {}
    with scratch() as folder, ProcessPoolExecutor() as pool:
        for subject in pool.map(_subject, _labelled_paths(data, folder), chunksize=16):
            sets.setdefault(subject.set, []).append(subject)
    return sets | worse_sets(sets)


def worse_sets(sets: dict[str, list[Subject]]) -> dict[str, list[Subject]]:
    """Each set in WORSENED with worse probes; and the sets in which both sides are spoiled alike."""
    rng = np.random.default_rng(0)

    def worse(each: Subject, ways: Sequence[Way]) -> Subject:
        return replace(each, samples=worsened(each.samples, ways, _observer(), rng))

    probes = {name + WORSE: [worse(it, WAYS) if it.role == "probe" else it for it in sets[name]] for name in WORSENED}
    both = {
        f"{name}_{kind}{WORSE}": [worse(each, ways) for each in sets[name]]
        for name in LOOKALIKES
        for kind, ways in SHARED_WAYS.items()
    }
    photos = [each for each in sets["profile"] if each.path.is_file() and each.samples]
    return probes | both | {f"profile_both{WORSE}": enrolled_from_probes(photos)}


def enrolled_from_probes(members: list[Subject]) -> list[Subject]:
    """The probes alone, with each person's first one as their enrolment."""
    probes = with_role(members, "probe")
    firsts = {subject.person: subject for subject in reversed(probes)}
    return [replace(each, role="enrol") if firsts[each.person] is each else each for each in probes]


def with_role(members: list[Subject], role: str) -> list[Subject]:
    return [subject for subject in members if subject.role == role]


def _subject(label: Label) -> Subject:
    try:
        return Subject(*label, choose_subject(gather([label[3]], _observer())[0], "").samples)
    except EnrolmentError:
        return Subject(*label, [])


@cache
def _observer() -> Observer:
    return Observer()


def _labelled_paths(data: Path, unpacked: Path) -> Iterator[Label]:
    """In the hard sets, a probe is one photo, or all of a person's."""
    for folder in [*sorted(data.glob("sets/*")), *sorted(data.glob("hard/*"))]:
        yield from ((folder.name, "enrol", path.name, path) for path in sorted(folder.glob("enrol/*")))
        for person in sorted(folder.glob("probe/*")):
            probes = [*[person] * (folder.parent.name == "hard"), *sorted(person.iterdir())]
            yield from ((folder.name, "probe", person.name, path) for path in probes)
    with tarfile.open(data / "groups.tar.gz") as archive:
        archive.extractall(unpacked, filter="data")
    with (unpacked / GROUPS / "labels.csv").open(newline="") as labels:
        for row in csv.DictReader(labels):
            yield GROUPS, row["group"], row["file"], unpacked / GROUPS / row["file"]
