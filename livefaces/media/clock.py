"""Times that start at 0 and never fall, from timestamps that may do anything."""

from math import inf

# A step back shorter than this is a misplaced frame, and a longer one starts a recording that was joined on.
MAX_DISORDER = 0.25


class Clock:
    """Turns the frames' timestamps, in the order shown, into seconds from the first frame.

    A frame with no stamp, or the first after a break in the stamps, comes one `step` after the last.
    A jump forwards counts as a break only past `longest_pause`, and never across a hole.
    """

    def __init__(self, step: float, longest_pause: float = inf) -> None:
        self._step, self._longest_pause = step, longest_pause
        self._origin: float | None = None
        self._time = -step

    def tick(self, stamp: float | None, *, after_hole: bool = False) -> float:
        if after_hole and self._origin is None and self._longest_pause == inf:
            self._origin = 0.0  # the first frames are lost, and formats that are never joined count from about 0
        longest_pause = inf if after_hole else self._longest_pause
        if stamp is None:
            self._time += self._step
        elif self._origin is not None and -MAX_DISORDER <= stamp - self._origin - self._time <= longest_pause:
            self._time = max(self._time, stamp - self._origin)
        else:
            self._time += self._step
            self._origin = stamp - self._time
        return round(self._time, 6)  # so that a frame at 1 s is not a hair before start=1

    def resume(self, origin: float, stamp: float) -> None:
        """Carry on from `stamp`, in a recording whose first frame has the stamp `origin`."""
        self._origin, self._time = origin, stamp - origin
