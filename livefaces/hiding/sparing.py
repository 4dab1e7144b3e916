"""Which faces stay visible: those known as somebody who is to be spared, on the frames that bear this out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from livefaces.faces.boxes import Box
from livefaces.faces.samples import MIN_QUALITY
from livefaces.hiding.covers import Cover
from livefaces.hiding.painter import list_foreign_covers
from livefaces.identity.resolver import claims_a_name, resolve
from livefaces.identity.strangers import StrangerBook
from livefaces.media.picture import Frame
from livefaces.media.video import Video
from livefaces.recognizer import Recognizer
from livefaces.results import Appearance, Reason, Status

LONGEST_DOUBT = 0.6  # seconds between two frames that show the person: a passing hand, or a glance aside
OVERLAP_FRACTION = 0.25  # of the smaller box, from which another face suspends an exemption
OVERLAP_MARGIN_SECONDS = 0.3  # of suspension before and after that
MAX_CROSSING_SECONDS = 1.5  # between overlaps; in the middle of a crossing, the detectors see the two faces as one


class _Look(IntEnum):
    OTHER = -1
    DOUBT = 0
    THEM = 1


class Exemptions(NamedTuple):
    """The people who stay visible, by their names in the gallery, and the log odds that a face of theirs needs."""

    names: set[str]
    recognizer: Recognizer
    min_log_odds: float

    def is_exempt(self, face: Appearance) -> bool:
        return face.name in self.names and face.candidates[0].odds >= self.min_log_odds


def tracks_to_spare(video: Video, exemptions: Exemptions, report: Callable[[float], None]) -> list[Appearance]:
    """As `Recognizer.process` names them, but keeping only their boxes. `report` is told the seconds done."""
    claims = []
    for result in exemptions.recognizer.scan(video):
        for face in filter(claims_a_name, result.ended):
            claims.append(replace(face, number=None, signature=None, crops=face.crops[:0].copy()))
        if result.frame:
            report(result.frame.time)
    return [face for face in resolve([claims], StrangerBook())[0] if exemptions.is_exempt(face)]


class TrackCheck:
    """Looks at each frame of the tracks to spare, which must come in order.

    A track's name rests on a few of its frames, and the tracker looks only a few times a second. That is not enough
    to show a face: in between, or at either end, it may have passed to somebody else.
    """

    def __init__(self, tracks: list[Appearance], recognizer: Recognizer) -> None:
        self._recognizer, self._observer = recognizer, recognizer.people.observer
        self._looks = {id(track): np.zeros(len(track.boxes), np.int8) for track in tracks}
        self._overlap_times: dict[int, list[float]] = {id(track): [] for track in tracks}
        self._tracks, self._waiting = tracks, sorted(tracks, key=lambda track: -track.boxes[0, 0])
        self._rolls: list[tuple[Appearance, float]] = []  # the open tracks

    def look(self, frame: Frame, covers: Sequence[Cover]) -> None:
        while self._waiting and self._waiting[-1].boxes[0, 0] <= frame.index:
            self._rolls.append((self._waiting.pop(), 0.0))
        still_open = (each for each in self._rolls if each[0].boxes[-1, 0] >= frame.index)
        self._rolls = [(track, self._look_at(frame, covers, track, roll)) for track, roll in still_open]

    def finish(self) -> Iterator[tuple[Appearance, np.ndarray]]:
        """Each track, and for each of its boxes whether it is spared."""
        for track in self._tracks:
            looks, times = self._looks[id(track)], track.boxes[:, 1]
            spans = np.searchsorted([start for start, _ in track.spans], times, side="right")
            spared = looks == _Look.THEM
            for first, last in pairwise(np.flatnonzero(looks)):
                unbroken = spans[first] == spans[last] and times[last] - times[first] <= LONGEST_DOUBT
                spared[first:last] |= unbroken and looks[first] == looks[last] == _Look.THEM
            yield track, spared & ~_mark_crossings(times, self._overlap_times[id(track)])

    def _look_at(self, frame: Frame, covers: Sequence[Cover], track: Appearance, roll: float) -> float:
        """Returns the roll from which to start on the next frame."""
        row = int(np.searchsorted(track.boxes[:, 0], frame.index))
        if track.boxes[row, 0] != frame.index:
            return roll
        box = Box(*track.boxes[row, 2:].tolist())
        if any(cover.sure and _is_overlapping(cover.box, box) for cover in list_foreign_covers(covers, [box])):
            self._overlap_times[id(track)].append(frame.time)
        face = self._observer.sample(frame.picture, box, roll, score=1)
        if not (face and face.sample and face.clarity >= MIN_QUALITY):
            return 0.0
        verdict = self._recognizer.identify_crops(face.sample.crop[None])
        log_odds = next((candidate.odds for candidate in verdict.candidates if candidate.name == track.name), -inf)
        # The track has earned the exemption, so one frame needs only the confidence of a name.
        if log_odds >= self._recognizer.bar:
            self._looks[id(track)][row], track.boxes[row, 2:] = _Look.THEM, face.box
        elif verdict.status != Status.UNCLEAR or (verdict.reason == Reason.LOOKALIKE and log_odds < 0):
            self._looks[id(track)][row] = _Look.OTHER
        return face.roll


def _is_overlapping(box_a: Box, box_b: Box) -> bool:
    return box_a.intersection(box_b).area > OVERLAP_FRACTION * min(box_a.area, box_b.area)


def _mark_crossings(times: np.ndarray, overlap_times: list[float]) -> np.ndarray:
    """Return, for each of `times`, whether it is near one of the sorted `overlap_times` or between two close ones."""
    bounds = np.array([-inf, *overlap_times, inf])
    next_indices = np.searchsorted(bounds, times)
    previous_times = bounds[next_indices - 1]
    next_times = bounds[next_indices]
    is_near = np.minimum(times - previous_times, next_times - times) <= OVERLAP_MARGIN_SECONDS
    return is_near | (next_times - previous_times <= MAX_CROSSING_SECONDS)
