"""Ways to take the light out of grey images. Each maps (n, h, w) uint8 images to (n, h, w) float32."""

from collections.abc import Callable

import numpy as np

# Tan and Triggs's recommended values ("Enhanced local texture feature sets for face recognition", 2010).
GAMMA, INNER_SIGMA, OUTER_SIGMA, ALPHA, TAU = 0.2, 1.0, 2.0, 0.1, 10.0
# Contrast below this is rounding error: a blank image must stay blank.
FLAT = 1e-4


def unchanged(images: np.ndarray) -> np.ndarray:
    return images.astype(np.float32)


def standardise(images: np.ndarray) -> np.ndarray:
    """Gives each image a mean of 0 and a standard deviation of 1."""
    centred = images - images.mean(axis=(1, 2), keepdims=True, dtype=np.float32)
    return centred / np.maximum(centred.std(axis=(1, 2), keepdims=True), FLAT)


def equalise(images: np.ndarray) -> np.ndarray:
    """Histogram equalisation: each pixel becomes its rank in the image, from 0 to 1."""
    ranks = np.empty(images.shape, np.float32)
    for ranked, image in zip(ranks, images, strict=True):
        shares = np.bincount(image.ravel()) / image.size
        ranked[:] = (shares.cumsum() - shares / 2).take(image)
    return ranks


def tan_triggs(images: np.ndarray) -> np.ndarray:
    """Gamma, a difference of Gaussians, and contrast equalisation. It removes shading, and keeps edges."""
    brightened = unchanged(images) ** GAMMA
    brightened -= brightened.min(axis=(1, 2), keepdims=True)  # a blank image then gives exact zeros
    edges = _blur(brightened, INNER_SIGMA) - _blur(brightened, OUTER_SIGMA)
    for cap in (np.inf, TAU):
        contrast = (np.minimum(np.abs(edges), cap) ** ALPHA).mean(axis=(1, 2), keepdims=True) ** (1 / ALPHA)
        edges /= np.maximum(contrast, FLAT)
    return TAU * np.tanh(edges / TAU)


def _blur(images: np.ndarray, sigma: float) -> np.ndarray:
    def along(size: int) -> np.ndarray:
        reach = np.subtract.outer(np.arange(size), np.arange(size)) / sigma
        kernel = np.exp(-(reach**2) / 2) * (np.abs(reach) <= 4)  # the far tail would be slow denormal numbers
        return (kernel / kernel.sum(axis=1, keepdims=True)).astype(np.float32)

    return along(images.shape[1]) @ images @ along(images.shape[2]).T


LIGHTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "none": unchanged,
    "standardise": standardise,
    "equalise": equalise,
    "tan-triggs": tan_triggs,
}
