"""Which images train, and which test."""

from dataclasses import dataclass

import numpy as np

from livefaces.errors import UsageError

TRAIN_SHARE = 0.7  # the WPCA paper's 7 photos of 10


@dataclass(frozen=True)
class Protocol:
    """One split on each person's `first` images, or else `splits` random ones, drawn from `seed`.

    A random split trains on `train` images a person, or on 70% of them.
    """

    first: int | None = None
    train: int | None = None
    splits: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if self.first is not None and self.train is not None:
            raise UsageError("`first` makes one fixed split and `train` makes random ones. Give only one of them.")
        if self.seed < 0 or any(count is not None and count < 1 for count in (self.first, self.train, self.splits)):
            raise UsageError("first, train and splits must be 1 or more, and the seed 0 or more.")

    @property
    def least_images(self) -> int:
        """What a person needs, so that one image is left to test."""
        return (self.first or self.train or 1) + 1

    def training_masks(self, names: np.ndarray) -> np.ndarray:
        """(splits, n) booleans for the (n,) names: True trains, and False tests."""
        rng = np.random.default_rng(self.seed)
        people = [np.flatnonzero(names == name) for name in np.unique(names)]
        masks = np.zeros((1 if self.first else self.splits, len(names)), bool)
        for mask in masks:
            for indices in people:
                count = self.first or self.train or round(TRAIN_SHARE * len(indices))
                mask[(indices if self.first else rng.permutation(indices))[:count]] = True
        return masks
