"""Whether a face is alive or a picture of one: each look is laid over an earlier one, to a fraction of a pixel."""

from math import dist, hypot, inf

import cv2
import numpy as np

from livefaces.faces.samples import Sample

LEFT, TOP, WIDTH, HEIGHT = 8, 18, 30, 34  # the inner face, in a crop of half the size
# Chosen on the signers, and on photos of them filmed with noise, flicker and a moving camera.
# A picture on a wall stays within 0.15 px. The stillest signer sways by 1 px, though their face hardly changes.
FIXED_PIXELS, FIXED_CHANGE, FIXED_SECONDS, FIXED_SHARE = 0.4, 0.45, 1.5, 0.75
# A picture that moves must stay the same for longer, and more exactly.
RIGID_CHANGE, RIGID_SECONDS = 0.24, 4.0
LEAST_LOOKS, REMEMBERED_LOOKS = 3, 100
LIVING_INTERVAL = 1.0  # seconds between the checks of a face that has changed at every one
PLAIN_DRIFT = 3.0  # pixels: so far that one check tells
RENEW_SECONDS = 30.0  # the look that others are compared with must follow the daylight


class Motion:
    def __init__(self) -> None:
        self.motionless = False
        self._reference: Sample | None = None
        self._due = 0.0
        self._start, self._looks, self._fixed_share, self._rigid = 0.0, 0, 0.0, True

    def is_undecided(self, time: float) -> bool:
        """Whether it has seemed a picture, but not yet for long enough to be sure."""
        return bool(self._rigid or self._fixed_share) and time - self._start <= RIGID_SECONDS + LIVING_INTERVAL

    def add(self, sample: Sample) -> None:
        if self._reference is None:
            self._reference, self._start = sample, sample.time
            return
        if sample.time < self._due:
            return
        change, drift = _compare(self._reference, sample)
        fixed = change < FIXED_CHANGE and drift < FIXED_PIXELS
        self._looks, self._rigid = self._looks + 1, self._rigid and change < RIGID_CHANGE
        self._fixed_share += (fixed - self._fixed_share) / min(self._looks, REMEMBERED_LOOKS)
        if not (self._rigid or self._fixed_share) and (self._looks >= LEAST_LOOKS or drift > PLAIN_DRIFT):
            self._due = sample.time + LIVING_INTERVAL
        if fixed and sample.time - self._reference.time > RENEW_SECONDS:
            self._reference = sample
        seconds = sample.time - self._start if self._looks >= LEAST_LOOKS else 0
        self.motionless = (
            seconds >= FIXED_SECONDS if self._fixed_share >= FIXED_SHARE else self._rigid and seconds >= RIGID_SECONDS
        )


def _compare(one: Sample, other: Sample) -> tuple[float, float]:
    """How much the most changed part of the face differs, in its own deviations, and how many pixels it has moved."""
    before, after = (
        cv2.GaussianBlur(cv2.resize(each.crop, None, fx=0.5, fy=0.5).astype(np.float32), (0, 0), 0.6)
        for each in (one, other)
    )
    face, warp = (
        before[TOP : TOP + HEIGHT, LEFT : LEFT + WIDTH].copy(),
        np.array([[1, 0, LEFT], [0, 1, TOP]], np.float32),
    )
    middle = np.array([WIDTH / 2, HEIGHT / 2, 1])
    was = _place(one, warp @ middle)
    try:
        _, warp = cv2.findTransformECC(face, after, warp, cv2.MOTION_AFFINE, (3, 8, 1e-4), None, 1)
    except cv2.error:  # they are too unlike to be laid over each other
        return inf, inf
    laid = cv2.warpAffine(after, warp, (WIDTH, HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    difference = (laid - laid.mean()) / (laid.std() + 1e-6) - (face - face.mean()) / (face.std() + 1e-6)
    difference -= cv2.blur(difference, (11, 11))  # a change of light is smooth
    scale = max(1, hypot(one.view[0], one.view[3]))  # a large face is placed no finer than its crop
    return float(cv2.blur(difference**2, (7, 5)).max()) ** 0.5, dist(was, _place(other, warp @ middle)) / scale


def _place(sample: Sample, point: np.ndarray) -> np.ndarray:
    """Where a point of the halved crop lies in the picture."""
    return np.reshape(sample.view, (2, 3)) @ [*(2 * point + 1), 1]
