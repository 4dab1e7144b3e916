"""Descriptors turn grey crops into the vectors that IMM works on."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from livefaces.faces.network import WEIGHTS
from livefaces.faces.samples import Sample
from livefaces.identity.calibration import Calibration
from livefaces.identity.set_model import CENTRES, SETTINGS_KEY, SetModel, small_crops, unit
from livefaces.subspace import LIGHTS


class Descriptor:
    """The project's own network. The tracker needs its vector too, so every sample already has it."""

    name = "learned"

    def __init__(self) -> None:
        self.calibration = Calibration.packed(self.name)

    @property
    def key(self) -> str:
        """Changes whenever a packed set would, so that what is stored is made again from the crops."""
        return f"{self.name}-{_network_digest()}-{SETTINGS_KEY}"

    def vectors(self, samples: Sequence[Sample]) -> np.ndarray:
        """(n, d) float32 unit vectors."""
        return np.stack([sample.vector for sample in samples])

    def model(self, samples: Sequence[Sample]) -> SetModel:
        return SetModel.of(samples, self.vectors(samples))


class PixelDescriptor(Descriptor):
    """The IMM paper's vector: the 32×32 crop, with the light taken out."""

    name = "pixels"

    def vectors(self, samples: Sequence[Sample]) -> np.ndarray:
        return unit(LIGHTS["tan-triggs"](small_crops(samples)).reshape(len(samples), -1))


LEARNED = Descriptor()  # which tells strangers apart and finds a subject, whichever descriptor gives the names


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@cache
def _network_digest() -> str:
    return digest(WEIGHTS.read_bytes() + CENTRES.read_bytes())
