"""Detect faces on every frame, at every size and in every orientation, and keep the low-scoring ones too."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import lru_cache
from typing import NamedTuple

from livefaces.errors import MediaError
from livefaces.faces import yunet
from livefaces.faces.boxes import Box
from livefaces.faces.detector import SURE_SCORE, Detection, Detector
from livefaces.faces.samples import FOOLED_SCORE, Observer
from livefaces.faces.stills import faces_in
from livefaces.faces.tiles import CLOSE_UP, FINEST_UP_TO, far_square, grid, squares
from livefaces.hiding.covers import CONFIDENT_SCORE, frames_kept
from livefaces.hiding.orientations import (
    ROTATIONS,
    UNCONFIRMED_MIN_SCORE,
    RotationSelector,
    find_evident_rotations,
    suppress_across_rotations,
)
from livefaces.media.ahead import ReadAhead
from livefaces.media.picture import Frame, Picture

SMALLEST_SIDE = 270  # of a square: it shows a face of 18 px, under which the recogniser takes no sample
SIZE_STEP = 2.5  # between the sides of the squares that lead down to that, so that every face suits one of them
NEAR_ENOUGH = 1.3  # times the smallest side: one more size would cost as much as all the others, for 5 px
# Seconds between a video's passes for close-up profiles and for what YuNet misses, and between those for tiny faces.
# A face is followed back for longer than either.
SHORT_INTERVAL, RARE_INTERVAL = 0.1, 1.0
YUNET_SHRINK = 1.2  # so that the smallest face of the tiles, 30 px up to 1080p, is plain to it even in grey
PROBE_DOWNSCALE = 2.6  # for a fifth of the time, YuNet still sees faces from about 35 px
LOOKAHEAD_SECONDS = RARE_INTERVAL  # a rotation is searched from this long before a probe finds a face in it
MAX_THREADS = 4
AHEAD_FRAMES = 2 * MAX_THREADS


class _Pass(NamedTuple):
    """A square for the detector, and which of the faces that it sees there count."""

    square: Box
    interval: float = 0.0
    least_score: float = 0.0
    least_width: float = 0.0


class _ScheduledFrame(NamedTuple):
    """A frame of a source with `frame_rate` frames a second. A photo is the first frame of a source."""

    frame: Frame
    frame_rate: float = 1.0

    def to_frame_count(self, seconds: float) -> int:
        """Return the frames in `seconds`: at least 1, and at most as many as a face is followed back through."""
        return max(1, min(round(seconds * self.frame_rate), frames_kept(self.frame.picture)))

    def is_due(self, pass_index: int, interval_seconds: float) -> bool:
        """Return whether a pass runs. All run on the first frame; then they are staggered by their index."""
        return not self.frame.index or (self.frame.index + pass_index) % self.to_frame_count(interval_seconds) == 0


class _ProbedFrame(NamedTuple):
    scheduled: _ScheduledFrame
    upright_detections: list[Detection]
    evident_rotations: set[int]


def search_photo(picture: Picture, observer: Observer) -> list[Detection]:
    """Return a photo's detections, several for most faces. They include the faces that `process` finds."""
    probed = _probe_frame(observer, _ScheduledFrame(Frame(picture, 0.0, 0)))
    rotations = probed.evident_rotations - {0} if probed.evident_rotations else ROTATIONS
    _, detections = _complete_search(observer.detector, probed, dict.fromkeys(sorted(rotations), 0.0))
    with suppress(MediaError):  # a crowd that is too large to name must still be covered
        faces = faces_in(picture, observer)
        detections += [Detection(face.box, face.roll, max(face.score, CONFIDENT_SCORE)) for face in faces]
    return detections


def search_video(frames: Iterable[Frame], rate: float, observer: Observer) -> Generator[tuple[Frame, list[Detection]]]:
    """Yield each frame with its detections, in order, using all cores."""
    selector = RotationSelector(1 / rate)

    def submit_search(probed: _ProbedFrame) -> Future[tuple[Frame, list[Detection]]]:
        min_scores = selector.select_rotations(probed.scheduled.frame.time)
        return pool.submit(_complete_search, observer.detector, probed, min_scores)

    def submit_searches(probes: Iterable[Future[_ProbedFrame]]) -> Iterator[Future[tuple[Frame, list[Detection]]]]:
        buffer: deque[_ProbedFrame] = deque()
        for probed in (probe.result() for probe in probes):
            selector.record_frame(probed.scheduled.frame.time, probed.evident_rotations)
            buffer.append(probed)
            while len(buffer) > probed.scheduled.to_frame_count(LOOKAHEAD_SECONDS):
                yield submit_search(buffer.popleft())
        yield from map(submit_search, buffer)

    with ThreadPoolExecutor(min(MAX_THREADS, os.process_cpu_count() or 1)) as pool:
        probe_jobs = (pool.submit(_probe_frame, observer, _ScheduledFrame(frame, rate)) for frame in frames)
        with (
            closing(ReadAhead(probe_jobs, lambda job: 1, AHEAD_FRAMES)) as probes,
            closing(ReadAhead(submit_searches(probes), lambda job: 1, AHEAD_FRAMES)) as searches,
        ):
            yield from (search.result() for search in searches)


def _probe_frame(observer: Observer, scheduled: _ScheduledFrame) -> _ProbedFrame:
    """Run the full search on the upright frame, and a cheap one on each rotation for evidence of a face."""
    picture = scheduled.frame.picture
    detector = observer.detector
    detections = {0: _search_rotation(detector, scheduled, 0)}
    small = _downscale(picture, PROBE_DOWNSCALE)
    for index, rotation in enumerate(ROTATIONS):
        is_full_size_due = scheduled.is_due(index, RARE_INTERVAL)  # for small faces
        downscaled = _downscale(picture, YUNET_SHRINK) if is_full_size_due else small
        faces = _detect_with_yunet(picture, downscaled, rotation)
        detections[rotation] = [face for face in faces if face.score > UNCONFIRMED_MIN_SCORE]
        detections[rotation] += _detect_in_passes(detector, scheduled, rotation, _list_probe_passes)
    return _ProbedFrame(scheduled, detections[0], find_evident_rotations(picture, detections, observer))


def _complete_search(
    detector: Detector, probed: _ProbedFrame, min_scores: dict[int, float]
) -> tuple[Frame, list[Detection]]:
    """Return the frame and all its detections, after the full search of each rotation in `min_scores`."""
    detections = {0: probed.upright_detections}
    for rotation, min_score in min_scores.items():
        faces = _search_rotation(detector, probed.scheduled, rotation)
        detections[rotation] = [face for face in faces if face.score > min_score]
    rotated_faces = [face for rotation in min_scores for face in suppress_across_rotations(detections, rotation)]
    return probed.scheduled.frame, detections[0] + rotated_faces


def _search_rotation(detector: Detector, scheduled: _ScheduledFrame, rotation: int) -> list[Detection]:
    """Return the faces that are upright once the frame is rotated clockwise by `rotation` degrees."""
    picture = scheduled.frame.picture
    faces = _detect_in_passes(detector, scheduled, rotation, _list_passes)
    return faces + _detect_with_yunet(picture, _downscale(picture, YUNET_SHRINK), rotation)


def _detect_in_passes(
    detector: Detector, scheduled: _ScheduledFrame, rotation: int, list_passes: Callable[[int, int], list[_Pass]]
) -> list[Detection]:
    picture = scheduled.frame.picture
    size_wh = (picture.height, picture.width) if rotation % 180 else (picture.width, picture.height)
    passes = [tile for index, tile in enumerate(list_passes(*size_wh)) if scheduled.is_due(index, tile.interval)]
    rotated = picture.rotated(rotation) if passes else picture
    return [
        face.map_to_original(rotation, size_wh)
        for tile in passes
        for face in detector.detect(rotated, tile.square)
        if face.score > tile.least_score and face.box.w > tile.least_width
    ]


def _detect_with_yunet(picture: Picture, downscaled: Picture, rotation: int) -> list[Detection]:
    rotated = downscaled.rotated(rotation)
    size_wh = rotated.width, rotated.height
    return [face.map_to_original(rotation, size_wh, rotated.scale / picture.scale) for face in yunet.detect(rotated)]


def _downscale(picture: Picture, factor: float) -> Picture:
    """Return `picture` smaller by `factor`, and by more above 1080p."""
    return picture.shrunk(factor * max(1, max(picture.luma.shape) / FINEST_UP_TO))


@lru_cache(4)
def _list_passes(width: int, height: int) -> list[_Pass]:
    usual = squares(width, height)
    finer, side = [], usual[-1].w
    while side > NEAR_ENOUGH * SMALLEST_SIDE:
        side = max(SMALLEST_SIDE, side / SIZE_STEP)
        finer += grid(width, height, side)
    far = _Pass(
        far_square(width, height), SHORT_INTERVAL, least_score=FOOLED_SCORE, least_width=CLOSE_UP * min(width, height)
    )
    tiles = [_Pass(square, SHORT_INTERVAL) for square in usual[1:]]
    return [far, _Pass(usual[0]), *tiles, *(_Pass(square, RARE_INTERVAL) for square in finer)]


@lru_cache(4)
def _list_probe_passes(width: int, height: int) -> list[_Pass]:
    return [_Pass(square, RARE_INTERVAL, least_score=SURE_SCORE) for square in squares(width, height)]
