"""Finding, tracking and naming people who pass one camera, against published face tracks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from typer import Argument, Option

from livefaces import Appearance, Box, EnrolmentError, Recognizer, Video
from scripts.measure.boxes import Mark, Marks, matched, read_marks, share_found
from scripts.measure.inputs import gallery, scratch
from scripts.measure.opencv_loop import pictures
from scripts.measure.report import share

LabelledClip = Annotated[Path, Argument(exists=True, help="A video. Beside it, CLIP.csv has frame,person,x,y,w,h.")]
STRAY_FRAMES = 5  # where two people cross, a box may lie on the other's label for this long
GAP_FRAMES = 10  # between the frames on which somebody is tried and those from which they are enrolled
PORTRAIT_SIDE = 2  # times the height of the face


class Crowd:
    """A clip with its labels. People are enrolled from the last third of their track, where they are nearest."""

    def __init__(self, clip: Path) -> None:
        self.clip, self.labels = clip, read_marks(clip.with_suffix(".csv"))
        frames = defaultdict(list)
        for frame, marks in self.labels.items():
            for mark in marks:
                frames[mark.who].append(int(frame))
        self.last_third = {person: sorted(own)[2 * len(own) // 3] for person, own in frames.items()}
        self.people = list(frames)
        self._portraits: dict[str, list[np.ndarray]] = defaultdict(list)
        for frame, picture in enumerate(pictures(str(clip))):
            for box, person in self.labels.get(str(frame), []):
                if frame >= self.last_third[person]:
                    side = round(PORTRAIT_SIDE * box.h)
                    self._portraits[person].append(cv2.getRectSubPix(picture, (side, side), box.centre))

    @contextmanager
    def knowing(self, people: list[str]) -> Iterator[Recognizer]:
        """Whoever is refused stays unnamed, and so counts as missed."""
        with scratch() as folder, Recognizer(folder / "gallery.db") as recognizer:
            for person in people:
                with suppress(EnrolmentError):
                    recognizer.enrol_images(person, self._portraits[person])
            yield recognizer

    def people_under(self, marks: Marks) -> dict[str, set[str]]:
        """For each `who` of the marks, the labelled people on whom it lies for more than a moment."""
        people = defaultdict(set)
        for (who, person), frames in Counter((our.who, its.who) for its, our in matched(self.labels, marks)).items():
            if frames > STRAY_FRAMES:
                people[who].add(person)
        return people


def crowd(clip: LabelledClip, alone: Annotated[int, Option(help="How many are enrolled alone, in turn.")] = 24) -> None:
    """Faces found and tracks a person in a crowd, and false names among people who pass the same camera."""
    passing = Crowd(clip)
    _tracking(passing)
    _way_in(passing)
    _each_alone(passing, passing.people[:alone])


def _tracking(passing: Crowd) -> None:
    with Recognizer(gallery(79)) as recognizer:
        found = recognizer.process(passing.clip)
    marks = _marks(found, "track")
    tracks = passing.people_under(marks)
    numbers = passing.people_under(_marks([each for each in found if each.status == "stranger"], "label"))
    print(f"faces boxed: {share_found(passing.labels, marks)}")
    print(f"tracks a person: {len(tracks) / len(passing.people):.2f}")
    for kind, people in ("tracks", tracks), ("strangers' numbers", numbers):
        print(f"{kind} that cover two people: {sum(len(each) > 1 for each in people.values())}")
    print(f"names from a gallery of others: {sum(bool(each.name) for each in found)}")


def _way_in(passing: Crowd) -> None:
    """Live, with every other person enrolled. Those are tried only on frames before their enrolment's."""
    chosen, others, marks = passing.people[0::2], passing.people[1::2], defaultdict(list)
    with passing.knowing(chosen) as recognizer, Video(passing.clip) as video:
        pipeline = recognizer.pipeline()
        for frame in video.frames():
            for face in pipeline.step(frame).faces:
                if face.name:
                    marks[str(frame.index)].append(Mark(Box(*face.box), face.name))
    names = defaultdict(set)
    for frame, named in marks.items():
        for label, ours in matched({frame: passing.labels.get(frame, [])}, {frame: named}):
            if label.who in others or int(frame) < passing.last_third[label.who] - GAP_FRAMES:
                names[label.who].add(ours.who)
    right, false = sum(names[each] == {each} for each in chosen), sum(bool(names[each] - {each}) for each in names)
    print(f"live, named on their way in: {share(right, len(chosen))}; people given a false name: {false}")


def _each_alone(passing: Crowd, people: list[str]) -> None:
    """A gallery of one has no rival to take a look-alike's face, so it is the hardest case."""
    right, false = 0, []
    for person in people:
        with passing.knowing([person]) as recognizer:
            named = passing.people_under(_marks(recognizer.process(passing.clip), "name"))[person]
        right += person in named
        false += [f"{other} as {person}" for other in sorted(named - {person})]
    print(f"each enrolled alone: {share(right, len(people))} get their name; false names: {', '.join(false) or 'none'}")


def _marks(found: list[Appearance], field: str) -> Marks:
    marks: Marks = defaultdict(list)
    for appearance in found:
        for frame, _, *box in appearance.boxes:
            marks[str(int(frame))].append(Mark(Box(*box), str(getattr(appearance, field))))
    return marks
