"""The WPCA paper's virtual samples."""

import numpy as np

from livefaces.subspace.pca import as_floats

PAPER_SHIFT = (2, 6)  # pixels of a 112×92 image


def virtual_samples(
    images: np.ndarray,
    rng: np.random.Generator,
    *,
    scale: tuple[float, float] = (0.95, 1.05),
    shift: tuple[int, int] = PAPER_SHIFT,
) -> np.ndarray:
    """The (n, h, w) images themselves, then five virtual copies of each: (6n, h, w) floats in all.

    One copy is scaled about the middle by a random factor within `scale`. Four are moved up, down, left and right,
    each by a random whole number of pixels within `shift`. Edge pixels fill the gap.
    """
    images = as_floats(images)
    rows, columns = np.arange(images.shape[1]), np.arange(images.shape[2])
    samples = list(images)
    for image in images:
        factor = rng.uniform(*scale)
        samples.append(_stretch(_stretch(image, factor).T, factor).T)
        up, down, left, right = rng.integers(*shift, size=4, endpoint=True)
        samples += [image.take(moved, axis=0, mode="clip") for moved in (rows + up, rows - down)]
        samples += [image.take(moved, axis=1, mode="clip") for moved in (columns + left, columns - right)]
    return np.stack(samples)


def _stretch(image: np.ndarray, factor: float) -> np.ndarray:
    """Scales the rows about the middle one, with linear interpolation."""
    last = len(image) - 1
    source = np.clip((np.arange(len(image)) - last / 2) / factor + last / 2, 0, last)
    below = source.astype(int)
    share = (source - below).astype(image.dtype)[:, None]
    return (1 - share) * image[below] + share * image[np.minimum(below + 1, last)]
