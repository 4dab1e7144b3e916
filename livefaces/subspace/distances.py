"""Distances between subspaces and between manifolds (Li, Yu and Zhang, equations 4 to 15)."""

from collections.abc import Sequence

import numpy as np

from livefaces.errors import UsageError
from livefaces.subspace.manifold import Manifold


def principal_angles(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Equation 5: the min(r₁, r₂) angles, smallest first, between the spans of orthonormal rows (r₁, d) and (r₂, d)."""
    return np.arccos(np.minimum(np.linalg.svd(first @ second.T, compute_uv=False), 1))


class ManifoldStack:
    """The patches of many people in flat arrays, so that one probe meets them all in two matrix products.

    Below, P counts the patches of the stack, person after person, and p those of the probe.
    """

    def __init__(self, manifolds: Sequence[Manifold]) -> None:
        if not manifolds:
            raise UsageError("a stack needs at least one manifold")
        self._means = _unit(np.concatenate([each.means for each in manifolds]))
        self._directions = np.concatenate([_directions(each) for each in manifolds])
        self._ranks = np.concatenate([each.ranks for each in manifolds])
        self._counts = np.array([len(each.means) for each in manifolds])
        self._starts = np.cumsum(self._counts) - self._counts

    def __len__(self) -> int:
        return len(self._counts)

    def mean_distances(self, probe: Manifold) -> np.ndarray:
        """Equation 8, (P, p): D_m, the sine of the angle between the means. Opposed means count as orthogonal."""
        cosines = np.clip(self._means @ _unit(probe.means).T, 0, 1)
        return np.sqrt(1 - cosines**2)

    def projection_distances(self, probe: Manifold, *, normalised: bool = True) -> np.ndarray:
        """Equation 11, (P, p): D_p = √(r − Σσ²), with r the smaller rank; or D_p / √r, which lies in 0..1.

        A patch of rank 0 has no direction to compare, so it counts as orthogonal to everything, itself too: D_p = 1.
        Were it 0, a person enrolled from one photo would be the nearest to everybody.
        """
        # Σσ² is the squared Frobenius norm of P₁ᵀP₂, so no SVD is needed.
        squares = (self._directions @ _directions(probe).T) ** 2
        overlaps = _run_sums(_run_sums(squares.T, probe.ranks).T, self._ranks)
        ranks = np.maximum(np.minimum.outer(self._ranks, probe.ranks), 1)
        missing = np.maximum(ranks - overlaps, 0)
        return np.sqrt(missing / ranks if normalised else missing).astype(squares.dtype)

    def patch_distances(
        self, probe: Manifold, *, projection_weight: float = 1.0, normalised: bool = True
    ) -> np.ndarray:
        """Equation 12, (P, p): D_m + projection_weight · D_p."""
        if not projection_weight:
            return self.mean_distances(probe)
        return self.mean_distances(probe) + projection_weight * self.projection_distances(probe, normalised=normalised)

    def pool(self, between: np.ndarray, probe: Manifold, *, gallery_share: float | None = None) -> np.ndarray:
        """Turns (P, p) distances `between` patches into (people,) distances between manifolds.

        Each patch takes the distance to the nearest patch of the other set. Equation 15 is the plain mean of those.
        With `gallery_share` s, it is (1 − s) · the probe's mean, weighted by patch size, + s · the gallery's mean:
        a low s does not punish a person for enrolled poses that the probe never shows.
        """
        from_probe = np.minimum.reduceat(between, self._starts)
        from_gallery = np.add.reduceat(between.min(axis=1), self._starts)
        if gallery_share is None:
            pooled = (from_probe.sum(axis=1) + from_gallery) / (len(probe.means) + self._counts)
        else:
            by_size = from_probe @ (probe.sizes / probe.sizes.sum())
            pooled = (1 - gallery_share) * by_size + gallery_share * from_gallery / self._counts
        return pooled.astype(between.dtype)

    def nearest(self, between: np.ndarray) -> np.ndarray:
        """(people, p): the row in (P, p) `between` of each person's patch that is nearest to each of the probe's."""
        least = np.repeat(np.minimum.reduceat(between, self._starts), self._counts, axis=0)
        return np.maximum.reduceat(np.where(between == least, np.arange(len(between))[:, None], 0), self._starts)

    def distances(
        self,
        probe: Manifold,
        *,
        projection_weight: float = 1.0,
        normalised: bool = True,
        gallery_share: float | None = None,
    ) -> np.ndarray:
        """The (people,) IMM distances to `probe`: `patch_distances`, then `pool`."""
        between = self.patch_distances(probe, projection_weight=projection_weight, normalised=normalised)
        return self.pool(between, probe, gallery_share=gallery_share)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(rows.dtype).tiny)


def _directions(manifold: Manifold) -> np.ndarray:
    """The (Σ ranks, d) rows of the bases, without the padding."""
    return manifold.bases[np.arange(manifold.bases.shape[1]) < manifold.ranks[:, None]]


def _run_sums(rows: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Sums consecutive runs of rows. Unlike a bare `reduceat`, an empty run gives 0."""
    sums = np.zeros((len(lengths), rows.shape[1]), rows.dtype)
    filled = lengths > 0
    sums[filled] = np.add.reduceat(rows, (np.cumsum(lengths) - lengths)[filled])
    return sums
