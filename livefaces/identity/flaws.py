"""What a face's pictures lack, in words for the user. It explains an unclear verdict."""

from collections.abc import Sequence
from math import hypot

from livefaces.faces.samples import Sample
from livefaces.results import Reason

CLEAR = 0.65  # the clarity of an ordinary face is above this, and nearly every such face is judged
TURNED = 0.65  # of 45°, which is how the mesh reads a profile
DARK = 0.5
SMALL_SCALE = 0.55  # the picture's pixels to one of the crop's: a face of about 45 px


def flaw_of(samples: Sequence[Sample]) -> Reason | None:
    """Judged by the clearest sample."""
    if not samples:
        return Reason.TURNED  # the detector saw a face that the mesh could not fit
    best = max(samples, key=lambda sample: sample.clarity)
    if max(best.conditions.sunglasses, best.conditions.mask) > 0.5:
        return Reason.COVERED
    if best.conditions.turn > TURNED:
        return Reason.TURNED
    if best.clarity >= CLEAR and best.good:
        return None
    if best.view and hypot(best.view[0], best.view[3]) < SMALL_SCALE:
        return Reason.SMALL
    if best.darkness > DARK:
        return Reason.DARK
    return Reason.BLURRED if best.framing > best.clarity else Reason.COVERED  # by the picture's edge
