"""A bounded set of one face's samples: the clear, the varied and the recent."""

from collections.abc import Iterable

import numpy as np

from livefaces.faces.network import SAME_FRAME
from livefaces.faces.samples import Sample

SET_SIZE = 24
AGEING = 0.995  # the share of its worth that a sample keeps with each later one, so that the set slides
CLARITY_POWER = 3  # high enough that a blurred frame does not pass as a new view, and low enough that a profile does


class SlidingSet:
    """`offered` counts the samples that came, and `taken` those that brought something new."""

    def __init__(self, size: int = SET_SIZE, ageing: float = AGEING) -> None:
        self.samples: tuple[Sample, ...] = ()
        self.offered = self.taken = 0
        self._size, self._ageing = size, ageing
        self._worth = np.empty(0)

    def add(self, sample: Sample) -> None:
        """Of two near-identical samples the better stays. A full set drops the one that it will miss least."""
        samples = [*self.samples, sample]
        worth = np.append(self._worth * self._ageing, sample.clarity**CLARITY_POWER)
        vectors = np.stack([each.vector for each in samples])
        alike, dropped = vectors[:-1] @ sample.vector, None
        if repeats := alike.max(initial=0) > SAME_FRAME:
            dropped = min(len(alike), int(alike.argmax()), key=worth.__getitem__)
        elif len(samples) > self._size:
            nearest = (vectors @ vectors.T - 2 * np.eye(len(samples))).max(axis=1)
            dropped = int((worth * (1 - nearest)).argmin())
        self.offered += 1
        self.taken += not repeats and dropped != len(alike)
        kept = [place for place in range(len(samples)) if place != dropped]
        self.samples, self._worth = tuple(samples[place] for place in kept), worth[kept]


def varied(samples: Iterable[Sample], most: int = SET_SIZE) -> list[Sample]:
    """The samples that a set keeps when their order means nothing, the clearest first."""
    chosen = SlidingSet(most, ageing=1)
    for sample in clearest_first(samples):
        chosen.add(sample)
    return list(chosen.samples)


def clearest_first(samples: Iterable[Sample]) -> list[Sample]:
    return sorted(samples, key=lambda sample: -sample.clarity)
