"""Weighted PCA (Qiao, Huang, Chai, Deng and Chen, 2004)."""

from dataclasses import dataclass

import numpy as np

from livefaces.errors import UsageError
from livefaces.subspace.pca import as_floats, as_samples, principal_directions

# As a share of the average: a pixel that never changes within a person must not take all the weight.
LEAST_VARIANCE = 0.01


@dataclass(frozen=True, eq=False)
class WeightedSubspace:
    """One person. `mean` (d,) is in plain pixels; `basis` (k, d) has orthonormal rows in the space √w · (x − mean)."""

    mean: np.ndarray
    basis: np.ndarray


def feather(shape: tuple[int, int], centre: tuple[float, float], delta: float) -> np.ndarray:
    """The (height, width) float32 map w = exp(−r²/δ²), scaled to sum to the pixel count.

    `centre` is (column, row), as in the paper: (46, 45) is the brow of a 112×92 image.
    """
    if not delta > 0:
        raise UsageError(f"the feather's delta is a radius in pixels, above 0, not {delta}")
    rows, columns = np.indices(shape)
    squares = (columns - centre[0]) ** 2 + (rows - centre[1]) ** 2
    weights = np.exp((squares.min() - squares) / delta**2)
    return (weights / weights.mean()).astype(np.float32)


def learn_weights(samples: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The (d,) weights that the paper leaves as future work: each pixel's between-person ÷ within-person variance.

    `samples` is (n, d) and `labels` (n,). The weights are scaled to sum to d.
    """
    samples, labels = as_samples(samples), np.asarray(labels)
    people = [samples[labels == label] for label in np.unique(labels)]
    people = [person for person in people if len(person) > 1]
    if len(people) < 2:
        raise UsageError("learning weights needs two or more people who each have two or more samples")
    between = np.var([person.mean(axis=0) for person in people], axis=0)
    within = np.mean([person.var(axis=0, ddof=1) for person in people], axis=0)
    if not (between.any() and within.any()):
        raise UsageError("learning weights needs samples that differ, both within and between people")
    ratios = between / np.maximum(within, LEAST_VARIANCE * within.mean())
    return ratios / ratios.mean()


def fit_subspace(
    samples: np.ndarray, weights: np.ndarray, *, components: int | None = None, energy: float | None = None
) -> WeightedSubspace:
    """PCA on z = √w · (x − mean), which minimises the weighted error exactly. `samples` is (n, d), `weights` (d,).

    The basis holds `energy` of the variance in at most `components` rows: fewer if the samples span fewer.
    """
    samples = as_samples(samples)
    roots, mean = _roots(weights, samples), samples.mean(axis=0, dtype=np.float64).astype(samples.dtype)
    basis = principal_directions(samples * roots, mean * roots, components=components, energy=energy)
    return WeightedSubspace(mean, basis)


def dffs(samples: np.ndarray, means: np.ndarray, bases: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The (n, people) distances from feature space, √(‖z‖² − ‖Uz‖²) with z = √w · (x − mean).

    `samples` is (n, d), `means` (people, d), `bases` (people, k, d) and `weights` (d,).
    Pad a basis that has fewer than k rows with zeros, as `stack_bases` does.
    """
    samples = as_samples(samples)
    roots = _roots(weights, samples)
    origin = samples.mean(axis=0)  # measuring from nearby keeps float32 from cancelling below
    points, centres = (samples - origin) * roots, (as_floats(means) - origin) * roots
    lengths = np.vecdot(points, points)[:, None] - 2 * points @ centres.T + np.vecdot(centres, centres)
    along = (points @ bases.reshape(-1, bases.shape[2]).T).reshape(len(points), *bases.shape[:2])
    along = along - (bases @ centres[:, :, None])[:, :, 0]
    return np.sqrt(np.maximum(lengths - np.vecdot(along, along), 0))


def _roots(weights: np.ndarray, samples: np.ndarray) -> np.ndarray:
    weights = np.asarray(weights, samples.dtype).ravel()
    if len(weights) != samples.shape[1] or not 0 <= weights.min() <= weights.max() < np.inf:
        raise UsageError(f"weights must be {samples.shape[1]} finite numbers, one a pixel and none negative")
    return np.sqrt(weights)
