"""Hard faces made harder. Without them, a fit would add up its allowances for conditions that it never saw together."""

from collections.abc import Sequence

import cv2
import numpy as np

from livefaces.faces.samples import Observer, Sample

MASK = np.array([(4, 66), (46, 62), (88, 66), (80, 104), (46, 116), (12, 104)])
LENSES = (27, 53), (65, 53)
MOST_SAMPLES = 8
# A cover, and a fault of the camera.
Way = tuple[str | None, str | None]
FAULTS: tuple[Way, ...] = (None, "dim"), (None, "blurred")
WAYS: tuple[Way, ...] = (*FAULTS, (None, "dim"), ("mask", None), ("sunglasses", None), ("mask", "dim"))
# For the enrolments and the probes at once, since faces that are spoiled alike resemble each other.
SHARED_WAYS: dict[str, tuple[Way, ...]] = {
    "both": FAULTS,
    "masks": (("mask", None), ("mask", None), ("mask", "dim")),
    "sunglasses": (("sunglasses", None), ("sunglasses", None), ("sunglasses", "dim")),
}


def worsened(samples: list[Sample], ways: Sequence[Way], observer: Observer, rng: np.random.Generator) -> list[Sample]:
    """The samples that are still good after one of the ways."""
    cover, fault = ways[rng.integers(len(ways))]
    level, shrink, gain = int(rng.integers(10, 220)), rng.uniform(0.26, 0.5), rng.uniform(0.25, 0.8)
    crops = [_covered(sample.crop, cover, level) for sample in samples[:MOST_SAMPLES]]
    if fault == "dim":
        crops = [_filmed(crop, shrink, gain, rng) for crop in crops]
    elif fault == "blurred":
        crops = [cv2.GaussianBlur(crop, (0, 0), 1.4 / shrink) for crop in crops]
    return [sample for sample in observer.samples_of(np.array(crops)) if sample.good]


def _covered(crop: np.ndarray, cover: str | None, level: int) -> np.ndarray:
    crop = crop.copy()
    if cover == "mask":
        cv2.fillPoly(crop, [MASK], level)
    for centre in LENSES if cover == "sunglasses" else ():
        cv2.ellipse(crop, centre, (16, 12), 0, 0, 360, level // 5, -1)
    return crop


def _filmed(crop: np.ndarray, shrink: float, gain: float, rng: np.random.Generator) -> np.ndarray:
    small = cv2.resize(crop, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA) * gain
    large = cv2.resize(small + rng.normal(0, 3, small.shape), crop.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return large.clip(0, 255).astype(np.uint8)
