"""Which face belongs to which track, by place and by appearance."""

from math import dist, inf, log

import numpy as np

from livefaces.faces.boxes import Box
from livefaces.faces.network import DOUBT, OTHER_FACE, OTHER_THOUGH_STEADY, SAME_FACE
from livefaces.faces.samples import DOUBTFUL_CLARITY, Observation
from livefaces.tracking.track import SMOOTH_MATCH, STEADY_MATCH, Track

TRUSTED_GAP = 0.35  # seconds for which place alone tells who a face is
WANDER = 3.0  # box widths a second by which a hidden face may stray from its course
WALK = 9.0  # and by which any face may move unseen, from one frame to the next
UNPAIRED_COST = 5.0  # the most that `cost` gives a pair that is possible


def cost(track: Track, seen: Observation, time: float) -> float:
    """How badly a face fits a track; infinite if it cannot be that track's."""
    if contradicts(track, seen):
        return inf
    alike, away = _likeness(track, seen), _distance(track.expected(time), seen.box)
    # Once its pixels have jumped, the face in its place may be anybody's. A clear face would lend its name to a track
    # that has nothing to compare it with, so there a smaller jump counts.
    least_match = STEADY_MATCH if track.appearance is None and seen.clarity >= DOUBTFUL_CLARITY else SMOOTH_MATCH
    unbroken = track.match >= least_match and (track.visible or time - track.seen_at <= TRUSTED_GAP)
    if alike is not None and alike >= SAME_FACE + DOUBT * (0 if track.visible else time - track.seen_at):
        reach = 1 + WANDER * (time - track.seen_at) + WALK * track.step
    elif unbroken and (track.visible or alike is None):
        reach = 0.6
    else:
        return inf
    return away / reach + 2 * (1 - (SAME_FACE if alike is None else alike)) if away <= reach else inf


def contradicts(track: Track, seen: Observation) -> bool:
    """Whether a face looks like somebody other than the track's."""
    alike = _likeness(track, seen)
    if alike is None or seen.sample is None:
        return False
    steady = track.visible and track.match > STEADY_MATCH
    return alike < (OTHER_THOUGH_STEADY if steady else OTHER_FACE) * min(track.clarity, seen.sample.clarity)


def cost_of_resuming(hidden: Track, new: Track) -> float:
    """The same for a new track, whose samples together may tell what no single one did."""
    if hidden.appearance is None or new.appearance is None or new.born <= hidden.seen_at:
        return inf
    alike = cosine(hidden.appearance, new.appearance)
    same = alike >= SAME_FACE + DOUBT * (new.born - hidden.seen_at)
    return 1 - alike if same and is_within_reach(hidden, new) else inf


def is_within_reach(hidden: Track, new: Track) -> bool:
    return _distance(hidden.expected(new.seen_at), new.box) <= 1 + WANDER * (new.seen_at - hidden.seen_at)


def assign(costs: np.ndarray) -> list[tuple[int, int]]:
    """The (row, column) pairs of least total cost, leaving out the infinite."""
    possible = np.isfinite(costs)
    rows, columns = np.nonzero(possible)
    if len(set(rows)) < len(rows) or len(set(columns)) < len(columns):
        square = np.full((max(costs.shape),) * 2, UNPAIRED_COST)
        square[rows, columns] = costs[possible]
        chosen = _hungarian(square)[columns] == rows
        rows, columns = rows[chosen], columns[chosen]
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def _hungarian(costs: np.ndarray) -> np.ndarray:
    """For finite (n, n) costs, the (n,) row of each column that makes their sum least.

    Each row in turn takes a free column, along the cheapest path of swaps, which Dijkstra's method finds.
    The columns' prices keep every step of such a path from being negative.
    """
    size = len(costs)
    owners, prices = np.full(size, -1), np.zeros(size)
    for row in range(size):
        away, before, reached = costs[row] - prices, np.full(size, -1), np.zeros(size, bool)
        while owners[column := np.where(reached, inf, away).argmin()] >= 0:
            reached[column], steps = True, costs[owners[column]] - prices
            onward = away[column] + steps - steps[column]
            shorter = (onward < away) & ~reached
            away[shorter], before[shorter] = onward[shorter], column
        prices[reached] += away[reached] - away[column]
        while before[column] >= 0:
            owners[column], column = owners[before[column]], before[column]
        owners[column] = row
    return owners


def cosine(one: np.ndarray, other: np.ndarray) -> float:
    return float(one @ other / np.sqrt((one @ one) * (other @ other)))


def _likeness(track: Track, seen: Observation) -> float | None:
    sample = seen.good_sample
    return cosine(track.appearance, sample.vector) if sample and track.appearance is not None else None


def _distance(expected: Box, box: Box) -> float:
    """In box widths, with a change of size counted as a move."""
    return dist(expected.centre, box.centre) / max(expected.w, box.w) + 0.7 * abs(log(box.w / expected.w))
