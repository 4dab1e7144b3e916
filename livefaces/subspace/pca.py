"""Principal directions, shared by both methods."""

import numpy as np

from livefaces.errors import UsageError

# A direction with less than this share of the first one's variance cannot be recovered in float32.
NEGLIGIBLE_VARIANCE = 1e-8
# Centring leaves an error of a few units in the last place, which must not pass for variation.
ROUNDING_ULPS = 16


def as_floats(values: np.ndarray) -> np.ndarray:
    """float32 and float64 stay as they are; 8- and 16-bit pixels become float32."""
    values = np.asarray(values)
    return values.astype(np.result_type(values.dtype, np.float32), copy=False)


def as_samples(samples: np.ndarray) -> np.ndarray:
    """Checks that `samples` is (n, d), finite and not empty, and returns it as floats."""
    samples = as_floats(samples)
    if samples.ndim != 2 or samples.size == 0:
        raise UsageError(f"samples must have the shape (n, d), one or more rows, but have {samples.shape}")
    if not np.isfinite(samples).all():
        raise UsageError("samples hold NaN or infinity; remove those rows")
    return samples


def principal_directions(
    samples: np.ndarray, mean: np.ndarray | float, *, components: int | None = None, energy: float | None = None
) -> np.ndarray:
    """The leading eigenvectors of Σ (x − mean)(x − mean)ᵀ, as (k, d) orthonormal rows. `samples` is (n, d).

    k is the fewest that hold `energy` (a share of the variance), at most `components`, and at most the true rank.
    """
    if components is not None and components < 0:
        raise UsageError(f"the number of components must be 0 or more, not {components}")
    if energy is not None and not 0 < energy <= 1:
        raise UsageError(f"energy is a share of the variance, above 0 and at most 1, not {energy}")
    centred = samples - mean
    wide = len(samples) <= samples.shape[1]
    precise = centred.astype(np.float64, copy=False)  # the product below squares the condition number
    variances, vectors = np.linalg.eigh(precise @ precise.T if wide else precise.T @ precise)
    variances, vectors = variances[::-1], vectors[:, ::-1].T

    rounding = (ROUNDING_ULPS * float(np.finfo(samples.dtype).eps)) ** 2 * float(np.vdot(samples, samples))
    rank = int(np.count_nonzero(variances > max(rounding, NEGLIGIBLE_VARIANCE * variances[0])))
    if energy is not None and rank:
        held = np.cumsum(variances[:rank])
        rank = int(np.searchsorted(held, energy * held[-1])) + 1
    if components is not None:
        rank = min(rank, components)
    if not wide:
        return vectors[:rank].astype(samples.dtype)
    return (vectors[:rank] / np.sqrt(variances[:rank, None])).astype(samples.dtype) @ centred


def stack_bases(bases: list[np.ndarray]) -> np.ndarray:
    """Bases of shapes (kᵢ, d) as one (count, max kᵢ, d) array, padded with rows of zeros."""
    stack = np.zeros((len(bases), max(map(len, bases)), bases[0].shape[1]), bases[0].dtype)
    for padded, basis in zip(stack, bases, strict=True):
        padded[: len(basis)] = basis
    return stack
