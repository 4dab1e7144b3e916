"""Scores one face against any set of people: the gallery, the strangers so far, or the faces in some photos."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import inf, log

import numpy as np

from livefaces.identity.calibration import Calibration, features_of, log_odds, probability
from livefaces.identity.set_model import SetModel
from livefaces.results import Candidate
from livefaces.subspace import ManifoldStack

PROJECTION_WEIGHT = 0.1  # chosen on the ablation in docs/accuracy.md
SHORTLIST = 8
RULED_OUT = -50.0  # the log ratio of a face that the user said is somebody else's


@dataclass(frozen=True)
class Match:
    """The shortlisted people, the likeliest first, and the log odds that the face is none of all the people."""

    candidates: tuple[Candidate, ...] = ()
    nobody: float = inf


class Comparison:
    """Some sets, stacked so that each probe meets them all at once."""

    def __init__(self, models: Sequence[SetModel]) -> None:
        self._stack = ManifoldStack([model.manifold for model in models])
        self._conditions = np.concatenate([model.conditions for model in models])
        self._sizes = [model.manifold.sizes for model in models]

    def __call__(self, probe: SetModel) -> tuple[np.ndarray, np.ndarray]:
        """The (sets,) IMM distances, and the (sets, FEATURES) that a calibration weighs."""
        between = self._stack.patch_distances(probe.manifold, projection_weight=PROJECTION_WEIGHT)
        # A live window shows few poses, so enrolled poses that it lacks must not count against it.
        distances = self._stack.pool(between, probe.manifold, gallery_share=0)
        theirs = probe.shares @ self._conditions[self._stack.nearest(between)]
        return distances, features_of(_likeness(distances), probe.shares @ probe.conditions, theirs)

    def as_probes(self, enrolled: SetModel) -> tuple[np.ndarray, np.ndarray]:
        """The same the other way round: each of the sets is a probe, and meets one enrolled person."""
        between = self._stack.patch_distances(enrolled.manifold, projection_weight=PROJECTION_WEIGHT)
        sizes, starts = np.concatenate(self._sizes), np.cumsum([0, *map(len, self._sizes[:-1])])

        def by_size(rows: np.ndarray) -> np.ndarray:
            return np.add.reduceat(rows * sizes[:, None], starts) / np.add.reduceat(sizes, starts)[:, None]

        distances, theirs = by_size(between.min(axis=1, keepdims=True))[:, 0], enrolled.conditions[between.argmin(1)]
        return distances, features_of(_likeness(distances), by_size(self._conditions), by_size(theirs))


def _likeness(distances: np.ndarray) -> np.ndarray:
    """The distance is mostly a sine, which bunches up near 1. Log odds are linear in the matching cosine."""
    return np.sqrt(np.maximum(0, 1 - (distances / (1 + PROJECTION_WEIGHT)) ** 2))


def match_of(
    people: Sequence[int], distances: np.ndarray, ratios: np.ndarray, count: int, names: Mapping[int, str]
) -> Match:
    """From the scores of some of `count` people. A ratio beyond those of `people` stands for the others."""
    odds, nobody = log_odds(ratios, count)
    facts = zip(people, distances.tolist(), odds.tolist(), strict=False)
    candidates = [Candidate(names.get(who, ""), far, probability(odd), who, odd) for who, far, odd in facts]
    return Match(tuple(sorted(candidates, key=lambda candidate: -candidate.odds)), nobody)


def log_ratios(probe: SetModel, others: Sequence[SetModel], calibration: Calibration) -> np.ndarray:
    """For each of the others, the log of how much likelier it is that it shows the probe's person than not."""
    return calibration.log_ratios(Comparison(others)(probe)[1])


class Matcher:
    """People by a number of the caller's. Their sets stay packed until they are shortlisted."""

    def __init__(self, calibration: Calibration) -> None:
        self.calibration = calibration
        self.names: dict[int, str] = {}
        self._sets: dict[int, Sequence[bytes]] = {}
        self._rows: dict[int, slice] = {}
        # A row for each patch, and its person. Rows past `_used` are spare, and those of person −1 are dead.
        self._means, self._owners, self._used = np.empty((0, 0), np.float32), np.empty(0, int), 0

    def __contains__(self, person: object) -> bool:
        return person in self._sets

    def put(self, person: int, packed: bytes, *lookalikes: bytes) -> None:
        """Adds or replaces somebody. A face that is nearer to one of their `lookalikes` is not theirs."""
        self.remove(person)
        means = SetModel.unpack(packed).manifold.means
        if self._used + len(means) > len(self._means):
            self._make_room(*means.shape)
        self._rows[person] = rows = slice(self._used, self._used + len(means))
        self._means[rows], self._owners[rows], self._used = means, person, rows.stop
        self._sets[person] = packed, *lookalikes

    def extend(self, person: int, packed: bytes) -> None:
        """Adds a set's patches to those that somebody has."""
        if person in self._sets:
            packed = SetModel.joined([SetModel.unpack(self._sets[person][0]), SetModel.unpack(packed)]).pack()
        self.put(person, packed)

    def remove(self, person: int) -> None:
        if self._sets.pop(person, None):
            self._owners[self._rows.pop(person)] = -1

    def match(self, probe: SetModel, barred: Collection[int] = (), shortlist: int = SHORTLIST) -> Match:
        """Only the `shortlist` people with the nearest patches get the full IMM distance."""
        people, count = self._shortlist(probe, barred, shortlist)
        if not people:
            return Match()
        distances, ratios = self._score(probe, people)
        if others := count - min(len(people), shortlist):  # the last stands for all who are not on the list
            ratios[-1] += log(others)
            people.pop()
        return match_of(people, distances, ratios, count, self.names)

    def log_ratio(self, probe: SetModel, person: int) -> float:
        return float(self._score(probe, [person])[1][0])

    def _score(self, probe: SetModel, people: list[int]) -> tuple[np.ndarray, np.ndarray]:
        sets = [self._sets[person] for person in people]
        distances, features = Comparison([SetModel.unpack(own) for own, *_ in sets])(probe)
        ratios = self.calibration.log_ratios(features)
        for place, (_, *lookalikes) in enumerate(sets):
            if lookalikes and Comparison(list(map(SetModel.unpack, lookalikes)))(probe)[0].min() < distances[place]:
                ratios[place] = RULED_OUT
        return distances, ratios

    def _shortlist(self, probe: SetModel, barred: Collection[int], most: int) -> tuple[list[int], int]:
        """The nearest people, then the median one of the rest if there are more; and how many there are in all."""
        left_out = {person for person in barred if person in self._sets}
        if (count := len(self._sets) - len(left_out)) <= most:
            return [person for person in self._sets if person not in left_out], count
        owners = self._owners[: self._used]
        starts = np.flatnonzero(np.diff(owners, prepend=-2))
        cosines = np.maximum.reduceat(self._means[: self._used] @ (probe.shares @ probe.manifold.means), starts)
        cosines[np.isin(owners[starts], [-1, *left_out])] = -inf
        places = [*range(most), (most + count) // 2]
        return owners[starts[np.argpartition(-cosines, places)[places]]].tolist(), count

    def _make_room(self, rows: int, dimensions: int) -> None:
        """Drops the dead rows, and leaves half as many spare as there are in use."""
        live = sum(each.stop - each.start for each in self._rows.values())
        before, size, self._used = self._means, rows + live * 3 // 2, 0
        self._means, self._owners = np.empty((size, dimensions), np.float32), np.empty(size, int)
        for person, old in self._rows.items():
            self._rows[person] = new = slice(self._used, self._used + old.stop - old.start)
            self._means[new], self._owners[new], self._used = before[old], person, new.stop
