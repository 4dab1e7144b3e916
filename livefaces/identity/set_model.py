"""An image set as IMM sees it: local linear subspaces, each with the conditions that its faces were seen in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from livefaces.assets import MODELS
from livefaces.faces.align import small_crop
from livefaces.faces.network import Conditions
from livefaces.faces.samples import Sample
from livefaces.subspace import LIGHTS, Manifold, fit_manifold, linear_patches, stack_bases

CENTRES = MODELS / "centres.npy"  # of clusters of the training faces: where faces crowd together
CONDITIONS = (*Conditions._fields, "clarity", "spread", "crowding")
NEAREST_CENTRES = 3

# Chosen on the ablation in docs/accuracy.md.
MAX_RANK = 2
PIXEL_WEIGHT = 0.35  # of the 32×32 frame beside the descriptor, in splitting a set
BOUND, LEAST_PATCH = 1.5, 3
REACH = 1.08  # samples further apart, at a cosine of about 0.5, are unlike looks, however few of them there are
POOLING = 0.55  # how far a patch's mean is drawn to that of its set: a few frames alone are a noisy estimate
SETTINGS_KEY = f"imm3-{MAX_RANK}-{PIXEL_WEIGHT}-{BOUND}-{LEAST_PATCH}-{REACH}-{POOLING}"


@dataclass(frozen=True, eq=False)
class SetModel:
    """The means of `manifold` have length 1. `conditions` has a row of CONDITIONS a patch.

    `spread` is 0 for one frame, or many alike, and grows with their variety. `crowding` is the cosine to the nearest
    centres: children and poor pictures crowd together.
    """

    manifold: Manifold
    conditions: np.ndarray

    @classmethod
    def of(cls, samples: Sequence[Sample], vectors: np.ndarray | None = None) -> SetModel:
        """`vectors` are another descriptor's, (n, d), in place of the samples' own."""
        own, clarities = np.stack([each.vector for each in samples]), np.array([each.clarity for each in samples], "f4")
        vectors, patches, weights = own if vectors is None else vectors, patches_of(samples), clarities**2
        # In the set's mean, many frames of one look count for little more than one photo of another.
        balanced = weights / (np.maximum(own @ own.T, 0) ** 2).sum(axis=1)
        mixture = np.tile(POOLING * balanced / balanced.sum(), (len(patches), 1))
        for shares, patch in zip(mixture, patches, strict=True):
            shares[patch] += (1 - POOLING) * weights[patch] / weights[patch].sum()
        means, fitted = mixture @ vectors, fit_manifold(vectors, patches, max_rank=MAX_RANK, weights=weights)
        crowding = np.sort(unit(mixture @ own) @ _centres().T)[:, -NEAREST_CENTRES:].mean(axis=1)
        seen = mixture @ np.column_stack([[each.conditions for each in samples], clarities])
        conditions = np.column_stack([seen, 1 - np.linalg.norm(means, axis=1), crowding]).astype(np.float32)
        return cls(Manifold(unit(means), fitted.bases, fitted.ranks, fitted.sizes), conditions)

    @classmethod
    def joined(cls, models: Sequence[SetModel]) -> SetModel:
        """All their patches, as one set."""
        means, ranks, sizes = (
            np.concatenate([getattr(each.manifold, part) for each in models]) for part in ("means", "ranks", "sizes")
        )
        bases = stack_bases([basis for each in models for basis in each.manifold.bases])
        return cls(Manifold(means, bases, ranks, sizes), np.concatenate([each.conditions for each in models]))

    @property
    def shares(self) -> np.ndarray:
        """Each patch's share of the samples."""
        return (self.manifold.sizes / self.manifold.sizes.sum()).astype(np.float32)

    @property
    def clarity(self) -> float:
        return float(self.shares @ self.conditions[:, CONDITIONS.index("clarity")])

    def pack(self) -> bytes:
        """16-bit floats: the shape of the bases, then a row for each patch."""
        patches = self.manifold
        rows = (
            patches.ranks,
            patches.sizes,
            self.conditions,
            patches.means,
            patches.bases.reshape(len(patches.means), -1),
        )
        return np.array(patches.bases.shape, "<u4").tobytes() + np.column_stack(rows).astype("<f2").tobytes()

    @classmethod
    def unpack(cls, packed: bytes) -> SetModel:
        count, rank, dimensions = np.frombuffer(packed, "<u4", 3).tolist()
        rows, edge = np.frombuffer(packed, "<f2", offset=12).astype(np.float32).reshape(count, -1), 2 + len(CONDITIONS)
        means, bases = rows[:, edge : edge + dimensions], rows[:, edge + dimensions :].reshape(count, rank, dimensions)
        return cls(Manifold(means, bases, rows[:, 0].astype(int), rows[:, 1].astype(int)), rows[:, 2:edge])


def patches_of(samples: Sequence[Sample]) -> list[np.ndarray]:
    """Pose and light show best in the 32×32 frames, and years or glasses in the descriptor, so both split a set."""
    if len(samples) == 1:
        return [np.zeros(1, int)]
    pixels = unit(LIGHTS["standardise"](small_crops(samples)).reshape(len(samples), -1))
    points = np.hstack([[each.vector for each in samples], PIXEL_WEIGHT * pixels])
    # With the paper's 10 neighbours, every path through a set this small would be a straight line.
    neighbours = max(2, round((len(samples) / 2) ** 0.5))
    return linear_patches(points, neighbours=neighbours, bound=BOUND, min_size=LEAST_PATCH, reach=REACH)


def small_crops(samples: Sequence[Sample]) -> np.ndarray:
    return np.stack([small_crop(sample.crop) for sample in samples])


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@cache
def _centres() -> np.ndarray:
    return np.load(CENTRES).astype(np.float32)
