"""The tables of docs/accuracy.md and of the model card."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from typer import Argument, Option

from livefaces.evaluation.open_set import is_open_set
from livefaces.faces.samples import Observer
from livefaces.identity.calibration import Calibration
from livefaces.identity.descriptors import LEARNED, PixelDescriptor
from livefaces.identity.set_model import patches_of
from livefaces.tracking.sliding_set import varied
from scripts.measure.accuracy.ablation import METHODS, real_looks, share_right, two_looks
from scripts.measure.accuracy.first_moments import first_moments
from scripts.measure.accuracy.held_out import bench, calibrations_for, households
from scripts.measure.accuracy.one_set import one_set, packed_set
from scripts.measure.accuracy.subjects import GROUPS, ORDINARY, WORSE, Subject, load_subjects, with_role
from scripts.measure.inputs import scratch
from scripts.measure.report import share, table

Sets = dict[str, list[Subject]]

LARGE_GALLERY_PHOTOS = 1000
EVERYBODY = 10**6  # a shortlist that leaves nobody out
OPEN_SET = "set", "named rightly", "false names", "enrolled, called strangers", "strangers, called so"
FIRST_MOMENTS = "set", "right first guess", "a guess on a stranger", "median time to the verdict"
PATCHES = "sets", "median samples", "1 patch", "2", "3", "4 or more"
COUNTED = [(name, "probe") for name in ("signers", "signers_poor")]
COUNTED += [(name, "enrol") for name in ("signers", "vidtimit", "lfw", "children")]
MOST_SAMPLES = {"probe": 24, "enrol": 32}


def accuracy(
    data: Annotated[Path | None, Argument(exists=True, help="All the sets, or one. Else, the packed photos.")] = None,
    brief: Annotated[bool, Option(help="Stop after the first table.")] = False,
    named: Annotated[Path | None, Option(help="A PNG file for the large gallery's false names.")] = None,
) -> None:
    """Names, strangers and false names. On all the sets, each probe meets a calibration that has not seen it."""
    if data is None or is_open_set(data):
        with scratch() as folder:
            one_set(data or packed_set(folder / "orl"))
        return
    sets = load_subjects(data)
    calibrations = calibrations_for(sets, LEARNED)
    table(OPEN_SET, ([name, *open_set(sets[name], "learned", calibrations)] for name in sets if name != GROUPS))
    if brief:
        return
    for_pixels = calibrations_for(sets, PixelDescriptor())
    table(OPEN_SET, ([name, *open_set(sets[name], "pixels", for_pixels)] for name in ORDINARY))
    large_gallery(sets, calibrations, named)
    table(FIRST_MOMENTS, ([name, *live(sets[name], calibrations)] for name in ORDINARY))
    ablation(sets)
    table(PATCHES, ([f"{name}, {role}", *patch_counts(sets[name], role)] for name, role in COUNTED))


def open_set(members: list[Subject], descriptor: str, calibrations: list[Calibration]) -> list[str]:
    tally: Counter[str] = Counter()
    for people, probes in households(members):
        with bench(descriptor, calibrations) as test:
            for person in people:
                test.enrol(person)
            for probe in probes:
                kind = "known" if probe.person in {person.person for person in people} else "others"
                verdict = test.verdict(probe)
                tally.update({kind: 1, f"{kind} stranger": verdict.status == "stranger"})
                tally.update(right=verdict.name == probe.person, false=verdict.name not in (None, probe.person))
    false = f"{tally['false']} of {tally['known'] + tally['others']}"
    alarms = (f"{tally[f'{kind} stranger'] / tally[kind]:.1%}" for kind in ("known", "others"))
    return [share(tally["right"], tally["known"]), false, *alarms]


def live(members: list[Subject], calibrations: list[Calibration]) -> list[str]:
    """In the first household."""
    (people, probes), tally, seconds = next(households(members)), Counter[str](), []
    with bench("learned", calibrations) as test:
        enrolled = {person.person for person in people if test.enrol(person)}
        for probe in probes:
            test.verdict(probe)  # for its calibration
            (guesses, after), known = first_moments(test.recognizer, probe), probe.person in enrolled
            tally.update({f"{known}": 1, f"{known} guessed": probe.person in guesses if known else bool(guesses)})
            seconds.append(after or np.inf)
    return [
        *(share(tally[f"{known} guessed"], tally[f"{known}"]) for known in (True, False)),
        f"{np.median(seconds):.2f} s",
    ]


def patch_counts(members: list[Subject], role: str) -> list[object]:
    sets = [varied(subject.samples, MOST_SAMPLES[role]) for subject in with_role(members, role) if subject.samples]
    counts = Counter(min(4, len(patches_of(samples))) for samples in sets)
    return [f"{np.median(list(map(len, sets))):g}", *(counts[patches] for patches in (1, 2, 3, 4))]


def large_gallery(sets: Sets, calibrations: list[Calibration], sheet: Path | None) -> None:
    photos = sets[GROUPS]
    with bench("learned", calibrations) as test:
        people = {
            each.person: each
            for each in with_role(sets["lfw"], "enrol") + photos[:LARGE_GALLERY_PHOTOS]
            if test.enrol(each)
        }
        probes, others = with_role(sets["lfw"], "probe"), photos[LARGE_GALLERY_PHOTOS:]
        names = {subject: test.verdict(subject).name for subject in probes + others}
        changed = sum(names[subject] != test.verdict(subject, EVERYBODY).name for subject in (probes + others)[::4])
    right = sum(names[probe] == probe.person for probe in probes)
    print(f"{len(people)} enrolled: {share(right, len(probes))} right; the shortlist changed {changed} of every 4th\n")
    rows = []
    for group in [*sorted({photo.role for photo in photos}), "all"]:
        members, strangers = ([each for each in side if group in (each.role, "all")] for side in (photos, others))
        found, named = sum(bool(each.samples) for each in members), sum(bool(names[each]) for each in strangers)
        rows.append([group, share(found, len(members)), share(named, len(strangers))])
    table(["group", "a good face found", "strangers named"], rows)
    pairs = [
        np.vstack([each.samples[0].crop, people[name].samples[0].crop]) for each in others if (name := names[each])
    ]
    if sheet and pairs:
        cv2.imwrite(str(sheet), np.hstack(pairs))


def ablation(sets: Sets) -> None:
    trials = {name: sets[name] for name in sets if name not in (GROUPS, "enrolled_covered") and WORSE not in name}
    for name in "profile", "sunglasses", "masks":
        trials[f"plain + one of {name}"] = real_looks(sets[name], Observer())
    trials["two looks"] = two_looks(sets["signers"], sets["kin"])
    rows = ([name, *(f"{share_right(trials[name], method, LEARNED):.1%}" for method in METHODS)] for name in trials)
    table(["set", *METHODS], rows)
