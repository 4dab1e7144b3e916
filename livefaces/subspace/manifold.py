"""An image set as local linear subspaces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from livefaces.subspace.pca import as_samples, principal_directions, stack_bases


@dataclass(frozen=True, eq=False)
class Manifold:
    """p patches: `means` (p, d), `bases` (p, r, d), `ranks` (p,) and `sizes` (p,), the count of samples in each.

    The first `ranks[i]` rows of `bases[i]` are orthonormal, and the rest are zero. r is 0 for one photo.
    """

    means: np.ndarray
    bases: np.ndarray
    ranks: np.ndarray
    sizes: np.ndarray


def fit_manifold(
    samples: np.ndarray,
    patches: Sequence[np.ndarray],
    *,
    energy: float = 0.95,
    max_rank: int | None = None,
    weights: np.ndarray | None = None,
) -> Manifold:
    """Each patch's mean, and the PCA basis that holds `energy` of its variance in at most `max_rank` directions.

    `samples` is (n, d). `patches` index its rows, and may have been found on other features of the same frames.
    `weights` (n,), none negative, weigh the means; a patch whose weights are all 0 gets its plain mean.
    """
    samples = as_samples(samples)
    weights = np.ones(len(samples)) if weights is None else np.asarray(weights, np.float64)
    means, bases = [], []
    for patch in patches:
        members, shares = samples[patch], weights[patch] if weights[patch].any() else np.ones(len(patch))
        means.append((shares @ members / shares.sum()).astype(samples.dtype))
        bases.append(principal_directions(members, means[-1], components=max_rank, energy=energy))
    ranks, sizes = np.array([len(basis) for basis in bases]), np.array([len(patch) for patch in patches])
    return Manifold(np.stack(means), stack_bases(bases), ranks, sizes)
