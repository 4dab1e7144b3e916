"""Things drawn over a face: a mask, glasses, a hand. `points` are the (468, 2) mesh in the chip."""

import cv2
import numpy as np

JAW = [234, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152, 377, 400, 378, 379, 365, 397, 288, 361, 323, 454]
CHEEKS, NOSE_RIDGE, EYES, TEMPLES = (347, 118), [6, 197, 195, 5], ([33, 133], [362, 263]), (127, 356)


def mask(grey: np.ndarray, points: np.ndarray, texture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    top = points[[CHEEKS[0], rng.choice(NOSE_RIDGE), CHEEKS[1]]] + [0, rng.uniform(-3, 5)]
    outline = np.vstack([points[JAW], top])
    outline += (outline - outline.mean(axis=0)) * rng.uniform(0, 0.12) * [1, 0.5] + rng.normal(0, 0.7, outline.shape)
    shape = cv2.fillPoly(np.zeros_like(grey), [cv2.convexHull(outline.astype(np.int32))], 1)
    shape = cv2.fillPoly(shape * (rng.random() < 0.3), [outline.astype(np.int32)], 1)
    level = rng.choice([rng.uniform(5, 60), rng.uniform(60, 250)])
    cloth = level + (texture - texture.mean()) * rng.choice([0, 0.15, 0.3, 0.9])
    pleats = np.sin(np.arange(len(grey))[:, None] / rng.uniform(1, 3)) * rng.choice([0, 0, 6, 12])
    return _blend(grey, cloth + pleats, shape, rng.uniform(0.4, 1))


def glasses(grey: np.ndarray, points: np.ndarray, texture: np.ndarray, rng: np.random.Generator, tint: float):
    """`tint` is the lenses' opacity: 0 for clear glasses, and about 1 for sunglasses."""
    centres = np.array([points[eye].mean(axis=0) for eye in EYES]) + np.array([0, rng.uniform(0, 4)])
    half = max(np.ptp(centres[:, 0]) * rng.uniform(0.38, 0.48), 7), rng.uniform(7, 12) + 3 * tint
    angles, squareness = np.linspace(0, 2 * np.pi, 24), rng.uniform(0.5, 1)
    ring = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    lenses = [(centre + np.sign(ring) * np.abs(ring) ** squareness * half).astype(np.int32) for centre in centres]
    glass = rng.uniform(0, 50) + np.maximum(texture - texture.mean(), 0) * rng.choice([0, 0.2, 1.0])
    grey = _blend(grey, glass, cv2.fillPoly(np.zeros_like(grey), lenses, 1) * tint, 0.6)
    inner, outer = np.array([[half[0], -3], [-half[0], -3]]), np.array([[-half[0], -4], [half[0], -4]])
    bars = [centres + inner, *np.stack([centres + outer, points[list(TEMPLES)]], axis=1)]
    lines = [*lenses, *(bar.astype(np.int32) for bar in bars)]
    frame = cv2.polylines(np.zeros_like(grey), lines, False, 1, int(rng.choice([1, 1, 2, 3])))
    return _blend(grey, rng.choice([rng.uniform(0, 60), rng.uniform(0, 220)]), frame * rng.uniform(0.6, 1), 0.6)


def hand(grey: np.ndarray, texture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A hand, a microphone or somebody's head, mostly over the lower face."""
    shape = np.zeros_like(grey)
    x, y = int(rng.uniform(26, 118)), int(rng.triangular(20, 121, 136))
    cv2.ellipse(shape, (x, y), rng.integers(8, 32, 2).tolist(), rng.uniform(0, 180), 0, 360, 1, -1)
    for _ in range(rng.integers(0, 4)):
        cv2.line(shape, (x, y), (x + int(rng.normal(0, 22)), y - int(rng.uniform(10, 50))), 1, int(rng.integers(4, 10)))
    skin = grey[66:106, 52:92].mean() * rng.uniform(0.3, 1.3)
    return _blend(grey, skin + (texture - texture.mean()) * rng.uniform(0.1, 0.6), shape, rng.uniform(0.5, 2))


def _blend(grey: np.ndarray, cover: np.ndarray | float, shape: np.ndarray, softness: float) -> np.ndarray:
    return (grey + cv2.GaussianBlur(shape, (5, 5), softness) * (cover - grey)).astype(np.float32)
