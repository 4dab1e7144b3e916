"""What `hide` covers, how long it takes, and whether a blurred face can be named again."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

import livefaces
from livefaces import Box, EnrolmentError, Recognizer
from livefaces.faces.align import cut_crop
from livefaces.media.folders import people_in
from livefaces.media.photos import read_photo
from scripts.measure.command import run
from scripts.measure.crowd import Crowd, LabelledClip
from scripts.measure.inputs import scratch
from scripts.measure.opencv_loop import pictures
from scripts.measure.race import Models, loop_seconds
from scripts.measure.report import share

BLACK = 10  # the highest level of a solid cover after encoding
INNER_FACE, LEAST_COVERED = 2 / 3, 0.95  # of a label's width and height; and of the pixels there


def hide(
    clip: LabelledClip,
    models: Models = None,
    spare: Annotated[int, Option(help="How many people a further run leaves visible. With 0, there is none.")] = 4,
) -> None:
    """Time `hide` on a crowd, and count the labelled faces that it covers, in each orientation."""
    passing = Crowd(clip)
    with scratch() as folder:
        command = "hide", clip, "--to", (copy := folder / "hidden.mp4")
        print(f"hide: {run(*command).seconds:.1f} s")
        if models:
            print(f"the loop's scan: {loop_seconds(models, folder / 'boxes.csv', clip):.1f} s")
        run(*command, "--style", "solid")
        print("with nobody spared:", _coverage(passing, copy, []))
        for rotation in 90, 180, 270:
            seconds = run(*command, "--style", "solid", "--rotate", rotation).seconds
            print(f"rotated by {rotation} degrees, in {seconds:.1f} s:", _coverage(passing, copy, [], rotation))
        if spared := passing.people[:spare]:
            with passing.knowing(spared) as recognizer:
                livefaces.hide(clip, copy, spare=spared, style="solid", recognizer=recognizer)
            print(f"the others, with {len(spared)} spared:", _coverage(passing, copy, spared))


def blur(folder: Annotated[Path, Argument(exists=True, help="enrol/PERSON/* and probe/PERSON/*, of photos.")]) -> None:
    """Try to name each enrolled person from the place of their face in one photo, before and after the blur."""
    probes, tally = people_in(folder / "probe"), Counter[str]()
    with scratch() as work, Recognizer(work / "gallery.db") as recognizer:
        for person, files in people_in(folder / "enrol").items():
            with suppress(EnrolmentError):
                recognizer.enrol(person, *files)
        for person in recognizer.gallery.people():
            photo, copy = probes[person.name][0], work / "hidden.png"
            livefaces.hide(photo, copy)
            # The crop is cut where the face was, so that the blur gets no credit for foiling the detector.
            seen = max(
                (each for each in recognizer.process(photo) if len(each.views)), key=lambda each: each.boxes[0, 4]
            )
            for stage, file in ("before", photo), ("after", copy):
                crop = cut_crop(read_photo(file), seen.views[0, 1:].reshape(2, 3))
                tally[stage] += recognizer.identify_crops(crop[None]).name == person.name
                tally[f"{stage}, first"] += _nearest(recognizer, crop) == person.name
        people = len(recognizer.gallery.people())
    for stage in "before", "after":
        print(f"{stage} the blur: {share(tally[stage], people)} named, and {tally[f'{stage}, first']} rank first")


def _nearest(recognizer: Recognizer, crop: np.ndarray) -> str:
    """Even for a crop that is too poor for a verdict."""
    people = recognizer.people
    return people.matcher.match(people.descriptor.model(people.observer.samples_of(crop[None]))).candidates[0].name


def _coverage(passing: Crowd, copy: Path, spared: list[str], rotation: int = 0) -> str:
    covered, areas = 0, []
    for frame, picture in enumerate(pictures(str(copy))):
        picture = np.rot90(picture, rotation // 90)
        black, whole = picture.max(axis=2) < BLACK, Box(0, 0, *picture.shape[1::-1])
        areas.append(black.mean())
        for box, person in passing.labels.get(str(frame), []):
            x, y, w, h = box.grown(INNER_FACE).intersection(whole).rounded()
            inner = black[y : y + h, x : x + w]
            covered += person not in spared and inner.sum() >= LEAST_COVERED * inner.size
    faces = sum(mark.who not in spared for marks in passing.labels.values() for mark in marks)
    return f"{covered} of {faces} faces covered ({covered / faces:.2%}), by {np.mean(areas):.0%} of the picture"
