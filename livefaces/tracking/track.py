"""One face over time: where it was, where it is going, and what it looks like."""

from array import array
from collections.abc import Iterable
from dataclasses import replace
from math import inf

import numpy as np

from livefaces.faces.boxes import Box
from livefaces.faces.samples import Observation, Sample
from livefaces.media.picture import Frame
from livefaces.tracking.evidence import NO_BOXES, Evidence
from livefaces.tracking.follower import Follower
from livefaces.tracking.motion import Motion
from livefaces.tracking.sliding_set import SlidingSet

Moment = tuple[int, float]  # a frame's index and time

# The follower's matches from one frame to the next.
STEADY_MATCH = 0.92  # above the best between two of the signers' and VidTIMIT's people
SMOOTH_MATCH = 0.8  # under this, something has cut in
FADING_MATCH = 0.6  # a face that is half covered, or half out of the picture
LOST_MATCH = 0.5
PROOF = 2.1  # the sum of detector scores and clarities that makes a track: two good looks, or four poor ones
TAKEN_IOU = 0.45  # two boxes that share more hold one face
LONGEST_FILLED_GAP = 0.7  # seconds
COAST_SECONDS = 0.4  # how long a hidden face is expected to keep its speed
VELOCITY_GAIN = 0.4  # the share of each surprise in its place that goes into its speed
MEMORY = 0.85  # the weight of the past in a track's appearance, at each sample
LIVE_SPANS = 32


class Track:
    def __init__(self, frame: Frame, seen: Observation, set_size: int) -> None:
        self.id = 0  # given once the track has proved to be a face
        self.box, self.roll = seen.box, seen.roll
        self.velocity: tuple[float, float] | None = None  # pixels a second
        self.visible = True
        self.born = self.seen_at = self.checked_at = self.moved_at = self.detected_at = frame.time
        self.steady_until = frame.time  # since it was last seen, its pixels were surely its own for so long
        self._replaced = False
        self.step = 0.0  # seconds between the last two frames that it was followed through
        self.match = 1.0  # the worst of the follower's matches since the face was last seen
        self.least_inside = 1.0  # the least share of its box that was in the picture since then
        self.proof = 0.0
        self.appearance: np.ndarray | None = None  # a fading sum of its samples' vectors
        self.clarity = 0.0
        self.set, self.motion = SlidingSet(set_size), Motion()
        self.latest: Sample | None = None
        self.meshed = False  # whether the mesh saw it last time; it misses some profiles
        self._follower = Follower(frame.picture, seen.box)
        self._path = array("d")  # rows of index, time, x, y, w, h
        self._spans = [(frame.time, frame.time)]  # in which it was in view
        self._followed: list[tuple[Moment, Box, float]] = []  # not yet confirmed, each with `match` at that time

    @property
    def path(self) -> np.ndarray:
        """The (frames, 6) rows of index, time, x, y, w, h."""
        return np.array(self._path).reshape(-1, 6)

    @property
    def end(self) -> float:
        return self._path[-5] if self._path else -inf

    def evidence(self) -> Evidence:
        *earlier, (start, end) = self._spans
        return Evidence(
            track=self.id,
            box=self.box,
            visible=self.visible,
            ended=False,
            spans=(*earlier, (start, self.moved_at if self.visible else end)),
            boxes=NO_BOXES,
            samples=self.set.samples,
            looks=self.set.offered,
            news=self.set.taken,
            latest=self.latest,
            motionless=self.motion.motionless,
        )

    def expected(self, time: float) -> Box:
        seconds, (vx, vy) = min(time - self.moved_at, COAST_SECONDS), self.velocity or (0, 0)
        return self.box.moved(vx * seconds, vy * seconds)

    def follow(self, frame: Frame) -> None:
        expected = self.expected(frame.time)
        match = self._follower.follow(
            frame.picture, self.velocity and (expected.x - self.box.x, expected.y - self.box.y)
        )
        self.match = min(self.match, match)
        if self.match > STEADY_MATCH:
            self.steady_until = frame.time
        if match < LOST_MATCH:
            self._follower.box = expected
        elif (seconds := frame.time - self.moved_at) > 0:
            (vx, vy), box = self.velocity or (0, 0), self._follower.box
            gain = (VELOCITY_GAIN if self.velocity else 1) / seconds
            self.velocity = vx + gain * (box.x - expected.x), vy + gain * (box.y - expected.y)
        self.box, self.step, self.moved_at = self._follower.box, frame.time - self.moved_at, frame.time
        inside = self.box.intersection(Box(0, 0, frame.picture.width, frame.picture.height))
        self.least_inside = min(self.least_inside, inside.area / self.box.area)
        self._followed.append(((frame.index, frame.time), self.box, self.match))

    def confirm(self, frame: Frame, seen: Observation, recent: Iterable[Moment]) -> None:
        """The face was seen in this frame, which bears out the frames since it was last seen."""
        if self.visible:
            # Following never changes a box's size, and strays a little. That error is spread over its frames.
            error = np.subtract(seen.box, self.box) * (self.match >= SMOOTH_MATCH)
            for place, (moment, box, _) in enumerate(self._followed[:-1], 1):
                self._record(moment, Box(*(box + error * place / len(self._followed)).tolist()))
        else:
            self._fill_gap(frame.time, seen.box, recent)
            self._spans.append((frame.time, frame.time))
        self._followed.clear()
        self._record((frame.index, frame.time), seen.box)
        self.box, self.roll, self._follower = seen.box, seen.roll, Follower(frame.picture, seen.box)
        self.visible, self.match, self.least_inside = True, 1.0, 1.0
        self.seen_at = self.checked_at = self.moved_at = self.steady_until = frame.time
        if seen.score:
            self.detected_at = frame.time
        self.proof = max(0, self.proof + seen.proof)
        self.meshed = seen.sample is not None
        if seen.sample:
            self.latest = sample = replace(seen.sample, time=frame.time)
            self.motion.add(sample)
            if sample.good:
                self.set.add(sample)
                self._remember(sample.vector * sample.clarity, sample.clarity)

    def hide(self, before: float, *, replaced: bool = False) -> None:
        """The face is gone, or `replaced` by another. Of the frames earlier than `before`, keep its own."""
        least_match, self._replaced = STEADY_MATCH if replaced else FADING_MATCH, replaced
        if replaced and self.match > STEADY_MATCH:  # it faded into the other face, and nobody knows when
            self._followed.clear()
        for moment, box, match in self._followed:
            if match >= least_match and moment[1] < before:
                self._record(moment, box)
        self._followed.clear()
        self.visible = False

    def prepend(self, rows: list[tuple[Moment, Box]]) -> None:
        self._path = array("d", [value for moment, box in rows for value in (*moment, *box)]) + self._path
        self._spans[0] = self._path[1], self._spans[0][1]

    def resume(self, earlier: Track, recent: Iterable[Moment]) -> None:
        """Continue, under its id, a hidden track of the same face."""
        while earlier.end >= self.born:  # it was followed on, over whatever had covered the face
            del earlier._path[-6:]
        rows = self.path[self.path[:, 1] > earlier.end]
        before = [(start, min(end, earlier.end)) for start, end in earlier._spans if start <= earlier.end]
        self._spans = before + [(max(start, rows[0, 1].item()), end) for start, end in self._spans]
        earlier._fill_gap(rows[0, 1], Box(*rows[0, 2:].tolist()), recent)
        self._path = earlier._path + array("d", rows.ravel())
        for sample in self.set.samples:
            earlier.set.add(sample)
            earlier.motion.add(sample)
        self.id, self.born, self.set, self.motion = earlier.id, earlier.born, earlier.set, earlier.motion
        if earlier.appearance is not None:
            self._remember(earlier.appearance, earlier.clarity)

    def forget_path(self) -> None:
        """Keep only the first and last rows, so that a face that stays for weeks takes no more memory."""
        del self._path[6:-6]
        del self._spans[1:-LIVE_SPANS]

    def _remember(self, vector: np.ndarray, clarity: float) -> None:
        self.appearance = vector if self.appearance is None else MEMORY * self.appearance + vector
        self.clarity = max(clarity, self.clarity)

    def _record(self, moment: Moment, box: Box) -> None:
        self._path.extend((*moment, *box))
        self._spans[-1] = self._spans[-1][0], moment[1]

    def _fill_gap(self, time: float, box: Box, recent: Iterable[Moment]) -> None:
        last_time, last_box = self.end, Box(*self._path[-4:])
        if time - last_time <= LONGEST_FILLED_GAP and not self._replaced:  # or its name would be on the other face
            for moment in recent:
                if last_time < moment[1] < time:
                    self._path.extend((*moment, *last_box.towards(box, (moment[1] - last_time) / (time - last_time))))
