"""Maximal linear patches: the parts of an image set that are nearly flat (Li, Yu and Zhang, equations 1 to 3)."""

import numpy as np

from livefaces.errors import UsageError
from livefaces.subspace.pca import as_samples

# Up to this size, Floyd–Warshall is the quicker way to the shortest paths. Its time grows with the cube.
SMALL_GRAPH = 200
# Squared distances below this share of the largest squared length are the Gram matrix's rounding error.
SAME_FRAME = 1e-12


def linear_patches(
    samples: np.ndarray, *, neighbours: int = 10, bound: float = 1.5, min_size: int = 5, reach: float = np.inf
) -> list[np.ndarray]:
    """Splits (n, d) samples into patches: sorted index arrays that hold each sample once.

    A patch starts at the first free sample and grows over the graph of `neighbours` nearest neighbours while
    geodesic ÷ Euclidean distance stays within `bound` for all its pairs. A higher bound gives fewer, larger patches.
    Patches under `min_size` then join the nearest one. Samples further apart than `reach` never grow into one patch,
    and a small patch that lies that far from all others stays as it is.
    """
    if not bound >= 1:
        raise UsageError(f"the bound is a ratio of path lengths, 1 or more, not {bound}")
    euclidean, linked, ratios = _geometry(samples, neighbours)
    labels = _grow(euclidean, linked, (ratios <= bound + 1e-9) & (euclidean <= reach))
    _merge_small(labels, euclidean, min_size, reach)
    return [np.flatnonzero(labels == label) for label in dict.fromkeys(labels.tolist())]


def nonlinearity(samples: np.ndarray, patches: list[np.ndarray], *, neighbours: int = 10) -> np.ndarray:
    """Equation 3: the (p,) mean of geodesic ÷ Euclidean distance over each patch's pairs. A flat patch scores 1.

    Pairs with no path between them, which only the merging of small patches brings together, are left out.
    """
    ratios = _geometry(samples, neighbours)[2]
    blocks = (ratios[np.ix_(patch, patch)] for patch in patches)
    return np.array([block[np.isfinite(block)].mean() for block in blocks])


def _geometry(samples: np.ndarray, neighbours: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Three (n, n) arrays: Euclidean distances, the graph's edges, and equation 1 (1 for duplicates, ∞ if no path)."""
    if neighbours < 1:
        raise UsageError(f"neighbours must be 1 or more, not {neighbours}")
    points = as_samples(samples).astype(np.float64)
    points -= points.mean(axis=0)
    gram = points @ points.T
    lengths = gram.diagonal()
    squares = lengths[:, None] + lengths - 2 * gram
    euclidean = np.sqrt(np.where(squares > SAME_FRAME * lengths.max(), squares, 0))

    kth = min(neighbours, len(points) - 1)
    linked = euclidean <= np.partition(euclidean, kth, axis=1)[:, kth, None]  # ties count, so duplicates stay together
    linked |= linked.T
    shortest_paths = _floyd_warshall if len(points) <= SMALL_GRAPH else _bellman_ford
    geodesic = shortest_paths(np.where(linked, euclidean, np.inf))
    return euclidean, linked, np.divide(geodesic, euclidean, out=np.ones_like(geodesic), where=euclidean > 0)


def _floyd_warshall(edges: np.ndarray) -> np.ndarray:
    """The (n, n) shortest paths along symmetric `edges`, which are infinite where there is none. It works in place."""
    for through in edges:  # this row is also the column
        np.minimum(edges, through[:, None] + through, out=edges)
    return edges


def _bellman_ford(edges: np.ndarray) -> np.ndarray:
    """The same: each sample takes its neighbours' best paths, until none gets shorter."""
    links = [(sample, np.flatnonzero(np.isfinite(row))) for sample, row in enumerate(edges)]
    paths, before = edges.copy(), np.full_like(edges, np.inf)
    while (paths < before).any():
        before[:] = paths
        for sample, near in links:
            paths[sample] = (edges[sample, near, None] + paths[near]).min(axis=0)
        links.reverse()  # a video's frames form a chain, which one sweep each way nearly settles
    return paths


def _grow(euclidean: np.ndarray, linked: np.ndarray, straight: np.ndarray) -> np.ndarray:
    """Each sample's patch, as the index of its seed. The neighbour nearest to the seed joins first."""
    labels = np.full(len(euclidean), -1)
    for seed in range(len(labels)):
        if labels[seed] >= 0:
            continue
        allowed, reached, joining = labels < 0, np.zeros(len(labels), bool), seed
        while True:
            labels[joining], allowed[joining] = seed, False
            allowed &= straight[joining]
            reached |= linked[joining]
            candidates = (allowed & reached).nonzero()[0]
            if not len(candidates):
                break
            joining = candidates[euclidean[seed][candidates].argmin()]
    return labels


def _merge_small(labels: np.ndarray, euclidean: np.ndarray, min_size: int, reach: float) -> None:
    """Relabels in place, smallest patch first, into the patch at the least mean distance."""
    apart = np.zeros(len(labels), bool)
    while True:
        sizes = np.bincount(labels, minlength=len(labels))
        small = np.flatnonzero((sizes > 0) & (sizes < min_size) & ~apart)
        if not len(small) or sizes.max() == len(labels):
            return
        smallest = small[sizes[small].argmin()]
        members, others = labels == smallest, np.setdiff1d(sizes.nonzero()[0], smallest, assume_unique=True)
        away = np.bincount(labels, euclidean[members].mean(axis=0))[others] / sizes[others]
        if away.min() > reach:
            apart[smallest] = True
        else:
            labels[members] = others[away.argmin()]
