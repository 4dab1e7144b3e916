"""From the appearances in a video's segments to whole ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf
from statistics import fmean

import numpy as np

from livefaces.archive.segments import OVERLAP_SECONDS
from livefaces.faces.boxes import Box
from livefaces.identity.resolver import claims_a_name
from livefaces.results import Appearance, Status

SAME_PATH_IOU = 0.5  # on average over the shared frames; two runs of the tracker agree to about 0.9
COMPARED_FRAMES = 50

Chain = list[Appearance]  # the parts of one appearance, in order


class Joiner:
    """Takes one video's segments in order, and gives its appearances in the order of their starts."""

    def __init__(self, boxes_of: Callable[[int], np.ndarray]) -> None:
        self._boxes_of = boxes_of
        self._held: list[Chain] = []
        self._latest: list[Chain] = []  # those with a part in the last segment

    def add(self, start: float, appearances: Sequence[Appearance]) -> None:
        """A segment is its start and its appearances, by their start."""
        waiting, self._latest = [chain for chain in self._latest if _may_go_on(chain, start)], []
        for part in appearances:
            rivals = waiting if part.start < start + OVERLAP_SECONDS else ()
            if chain := next((chain for chain in rivals if _continues(chain, part, self._boxes_of)), None):
                waiting.remove(chain)
                chain.append(part)
            else:
                self._held.append(chain := [part])
            self._latest.append(chain)

    def take(self, following: float = inf) -> list[Chain]:
        """The first ones, as far as the segments from `following` on cannot change them.

        One that overlaps a chain that is held is held too, since the two may claim one name.
        """
        count = next((at for at, chain in enumerate(self._held) if _may_go_on(chain, following)), len(self._held))
        for at in reversed(range(count)):
            if count < len(self._held) and self._held[at][-1].end >= self._held[count][0].start:
                count = at
        taken, self._held = self._held[:count], self._held[count:]
        return taken


def joined(parts: Sequence[Appearance]) -> Appearance:
    """It has the verdict of the surest of its parts."""
    if len(parts) == 1:
        return parts[0]
    judged = [part for part in parts if _who(part) == _who(parts[0])]
    return replace(
        max(judged, key=lambda part: part.candidates[0].odds if claims_a_name(part) else part.confidence),
        start=parts[0].start,
        end=parts[-1].end,
        spans=tuple(span for part in parts for span in part.spans),
        number=next((part.number for part in parts if part.number), None),
        motionless=max(parts, key=lambda part: part.end - part.start).motionless,
    )


def compute_mean_iou(
    boxes_a: np.ndarray, boxes_b: np.ndarray, min_shared_fraction: float = 0.0, tolerance_seconds: float = 0.0
) -> float:
    """Return the mean IoU of two trajectories, given as rows of BOX_ROW, on the frames that they share.

    It is 0 if they share no frame, or under `min_shared_fraction` of the shorter one's. Frames are paired by time,
    within `tolerance_seconds`, because their indices differ on the two sides of a gap.
    """
    shorter, longer = sorted((boxes_a, boxes_b), key=len)
    indices = np.searchsorted(longer["time"], shorter["time"] - tolerance_seconds).clip(max=len(longer) - 1)
    shared = np.flatnonzero(np.abs(longer["time"][indices] - shorter["time"]) <= tolerance_seconds)
    if not len(shared) or len(shared) < min_shared_fraction * len(shorter):
        return 0.0
    shared = shared[:: 1 + len(shared) // COMPARED_FRAMES]
    pairs = zip(*(rows[list("xywh")].tolist() for rows in (shorter[shared], longer[indices[shared]])), strict=True)
    return fmean(Box(*box_a).iou(Box(*box_b)) for box_a, box_b in pairs)


def _may_go_on(chain: Chain, start: float) -> bool:
    return chain[-1].end >= start - 2 * OVERLAP_SECONDS


def _continues(chain: Chain, part: Appearance, boxes_of: Callable[[int], np.ndarray]) -> bool:
    """Whether two segments followed one face through their overlap, and nothing speaks against it."""
    before = boxes_of(chain[-1].track)
    if len({each.number for each in (*chain, part)} - {None}) > 1:
        return False
    if compute_mean_iou(before, boxes_of(part.track)) < SAME_PATH_IOU:
        return False
    # An unclear part takes the earlier verdict only if that verdict was given on all of its frames too.
    return _who(part) == _who(chain[0]) or (_who(part) == Status.UNCLEAR and part.end <= before["time"][-1])


def _who(part: Appearance) -> int | Status:
    return part.candidates[0].person if claims_a_name(part) else part.status
