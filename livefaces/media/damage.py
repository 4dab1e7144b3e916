"""Where a video is damaged, judged frame by frame from what went into its decoder and what came out."""

from math import inf

from livefaces.media.clock import MAX_DISORDER
from livefaces.media.demuxing import SHORTEST_HOLE
from livefaces.media.ffmpeg import av

# A decoder that has missed a frame gives others out of order, by up to these seconds. That is no joint.
LONGEST_STALE = 2.0


class Damage:
    """All stamps are in seconds. `step` is a frame's usual length, and a jump past `longest_pause` is a joint."""

    def __init__(self, step: float, longest_pause: float) -> None:
        self._step, self._longest_pause = step, longest_pause
        self._failures: list[float] = []
        self._due = inf  # the first keyframe's stamp; a recording may start between two, and that is no damage
        self._sent, self._joint = -inf, inf  # the last packet's, and that of the last keyframe to step back
        self._way_out = inf  # of a hole: a picture that is refreshed bit by bit has key packets, but no keyframes
        self._last: float | None = None  # frame's
        self._begun = False
        self._spoilt_frames = 0
        self.in_hole = False

    @property
    def spoilt(self) -> bool:
        """Whether the pictures have been built on a damaged one for long enough to mislead."""
        return self._spoilt_frames > max(1, SHORTEST_HOLE / self._step)

    def send(self, packet: av.Packet, stamp: float) -> None:
        if packet.is_keyframe and not packet.is_discard:
            self._due, self._joint = min(self._due, stamp), stamp if stamp < self._sent else self._joint
            self._way_out = min(self._way_out, stamp) if self.in_hole else inf
        self._sent = stamp

    def fail(self) -> None:
        """The decoder refused a packet. One that has threads says so a few packets late."""
        self._failures.append(self._sent)

    def admits(self, frame: av.VideoFrame, stamp: float | None, skipped: int) -> bool:
        """After a hole, frames would show what came before it, until one stands alone."""
        lost = 0.0
        if stamp is None:  # there is no telling how much went with a damaged frame
            self.in_hole |= frame.is_corrupt and self._begun
        elif self._last is None:  # a stream that can be joined may also begin before its codec's settings
            lost = stamp - self._due if self._failures and self._longest_pause == inf else 0.0
            self._failures = [each for each in self._failures if each > stamp + SHORTEST_HOLE]
        elif MAX_DISORDER < self._last - stamp < LONGEST_STALE and abs(stamp - self._joint) > MAX_DISORDER:
            self._spoilt_frames += 1
            return False
        elif not -MAX_DISORDER <= stamp - self._last <= self._longest_pause:
            self._begun, self._spoilt_frames, self._failures = False, 0, []
        elif self._failures:
            self._failures = [each for each in self._failures if each > self._last]
            lost = stamp - self._last - self._step if self._failures else 0.0
        self._last = self._last if stamp is None else stamp
        self.in_hole |= lost > SHORTEST_HOLE
        if stands_alone := frame.key_frame and not frame.is_corrupt:
            self._begun, self._spoilt_frames = True, 0
        elif self._spoilt_frames or (frame.is_corrupt and (self._begun or frame.key_frame)) or lost > self._step / 2:
            self._spoilt_frames += 1 + skipped
        if self.in_hole and not stands_alone and (frame.is_corrupt or stamp is None or stamp < self._way_out):
            return False
        self._way_out = inf
        return True

    def ends_in_a_hole(self) -> bool:
        last = self._due if self._last is None else self._last
        return self.in_hole or max(self._failures, default=-inf) - last > SHORTEST_HOLE
