"""What the student sees: the same face small, dim, noisy, blurred, compressed, covered or wrongly stretched."""

from typing import NamedTuple

import cv2
import numpy as np

from livefaces.faces.align import CROP_SHAPE, MESH_POINTS, TEMPLATE
from training import covers
from training.chips import CHIP_SIDE, CROP_CORNER

SIZE, MIDDLE = (CHIP_SIDE, CHIP_SIDE), (CHIP_SIDE / 2, CHIP_SIDE / 2)
RAMP = np.linspace(-1.3, 1.3, CHIP_SIDE, dtype=np.float32)
REPLICATE = {"borderMode": cv2.BORDER_REPLICATE}
CLEAN_SHARE = 0.25  # of the faces are left as they are, so that the student keeps what the teacher knows


class Degraded(NamedTuple):
    crop: np.ndarray
    sunglasses: bool = False
    mask: bool = False


def degraded(chip: np.ndarray, other: np.ndarray, rng: np.random.Generator, *, coverable: bool) -> Degraded:
    """A (112, 92) uint8 crop of a CHIP record. `other` lends its texture to whatever covers the face."""
    tint = np.array([0.299, 0.587, 0.114]) * np.exp(rng.normal(0, 0.2, 3))
    grey, points = (
        cv2.transform(chip["colour"], tint[None] / tint.sum()).astype(np.float32),
        chip["points"].astype("f4"),
    )
    if rng.random() < CLEAN_SHARE:
        return Degraded(_cut(grey, np.eye(2, 3), rng, slip=0.5))
    texture, cover = other["colour"][..., 1].T.astype(np.float32), "none"
    if coverable:
        cover = rng.choice(["mask", "sunglasses", "glasses", "hand", "none"], p=[0.14, 0.12, 0.1, 0.1, 0.54])
    if cover == "mask":
        grey = covers.mask(grey, points, texture, rng)
    elif cover == "hand":
        grey = covers.hand(grey, texture, rng)
    elif cover != "none":
        grey = covers.glasses(grey, points, texture, rng, rng.uniform(0.75, 1) * (cover == "sunglasses"))
    if rng.random() < 0.55:
        grey = _relight(grey, rng)
    if rng.random() < 0.1:
        grey = _smear(grey, rng)
    poor = rng.random() < (0.65 if cover in ("none", "glasses") else 0.2)
    if poor:
        grey = _film_poorly(grey, rng)
    warp = _stretch(points, rng) if rng.random() < (0.06 if poor or cover != "none" else 0.35) else np.eye(2, 3)
    slip = 1.5 if poor or cover == "mask" else 1.0  # the mesh is less exact on these
    return Degraded(_cut(grey, warp, rng, slip), cover == "sunglasses", cover == "mask")


def no_face(chip: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What the mesh gives when it slips: a face that lies on its side or on its head, or a small part of one."""
    grey = chip["colour"][..., 1].astype(np.float32)
    if rng.random() < 0.5:
        warp = cv2.getRotationMatrix2D(MIDDLE, rng.choice([90, 180, 180, 270]) + rng.normal(0, 15), 1)
    else:
        warp = cv2.getRotationMatrix2D(rng.uniform(0, CHIP_SIDE, 2).tolist(), rng.normal(0, 40), rng.uniform(1.9, 4))
    return _cut(_film_poorly(grey, rng) if rng.random() < 0.5 else grey, warp, rng, slip=2)


def _cut(grey: np.ndarray, warp: np.ndarray, rng: np.random.Generator, slip: float) -> np.ndarray:
    jitter = cv2.getRotationMatrix2D((72, 86), rng.normal(0, 1.5 * slip), np.exp(rng.normal(0, 0.025 * slip)))
    jitter[:, 2] += rng.normal(0, slip, 2) - CROP_CORNER
    crop = _to_bytes(cv2.warpAffine(grey, jitter @ np.vstack([warp, [0, 0, 1]]), CROP_SHAPE[::-1], **REPLICATE))
    return cv2.flip(crop, 1) if rng.random() < 0.5 else crop


def _stretch(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The warp that a picture with the wrong aspect gives, once its face has been aligned."""
    aspect = rng.choice([0.5, 0.5, 0.6, 0.75, 1.33, 1.6]) * np.exp(rng.normal(0, 0.06))
    stretched = points[MESH_POINTS].mean(axis=1) * [aspect, 1]
    template = np.stack([TEMPLATE.real, TEMPLATE.imag], axis=1) + CROP_CORNER - 0.5
    # The mesh expects a face of ordinary shape, so its points give way only in part.
    scale = (template.std(axis=0).sum() / stretched.std(axis=0).sum()) ** rng.uniform(0.5, 1)
    return np.column_stack([np.diag([aspect, 1]) * scale, template.mean(axis=0) - scale * stretched.mean(axis=0)])


def _relight(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    slope_x, slope_y, gamma, gain = rng.normal(0, [0.4, 0.25, 0.3, 0.2]).tolist()
    light = np.exp(slope_x * RAMP[None] + slope_y * RAMP[:, None] + gain)
    return np.minimum(255 * cv2.pow(np.maximum(grey, 0) / 255, np.exp(gamma)) * light, 255)


def _smear(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    kernel, (dx, dy) = np.zeros((11, 11), np.float32), rng.integers(-5, 6, 2).tolist()
    cv2.line(kernel, (5 - dx, 5 - dy), (5 + dx, 5 + dy), 1)
    return cv2.filter2D(grey, -1, kernel / kernel.sum())


def _film_poorly(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Through a small, dark, noisy and compressed picture, in which the face is 22 to 60 px wide, and back."""
    scale = np.exp(rng.uniform(np.log(0.27), np.log(0.75)))
    side = int(CHIP_SIDE * scale) + 8
    shrink = cv2.getRotationMatrix2D(MIDDLE, rng.normal(0, 5), scale)
    shrink[:, 2] += (side - CHIP_SIDE) / 2 + rng.uniform(-3, 3, 2)
    blurred = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.25, 0.6) / scale)
    small = cv2.warpAffine(blurred, shrink, (side, side), **REPLICATE)
    gain = np.exp(rng.uniform(np.log(0.2), 0))
    small = _to_bytes(small * gain + rng.standard_normal(small.shape, np.float32) * rng.uniform(0, 1 + 5 * gain))
    if rng.random() < 0.8:
        quality = int(rng.uniform(75 - 55 * gain, 92))
        small = cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_GRAYSCALE)
    back = cv2.warpAffine(small, shrink, SIZE, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, **REPLICATE)
    return back.astype(np.float32)


def _to_bytes(grey: np.ndarray) -> np.ndarray:
    return np.clip(grey + 0.5, 0, 255).astype(np.uint8)
