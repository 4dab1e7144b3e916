"""The descriptor network, which reads one stored crop. models/README.md is its model card."""

from typing import NamedTuple

import cv2
import numpy as np

from livefaces.assets import MODELS
from livefaces.litert import LiteModel, read_model

WEIGHTS = MODELS / "descriptor.tflite"
CONTRAST = 0.3  # the deviation of a well-lit inner face, in the teacher's range of −1..1

# The cosines that the tracker needs, which belong to this network. In one scene, two people score 0.05 ± 0.08 and
# one person mostly over 0.5. They were chosen on the doorway and the signers.
SAME_FRAME = 0.95  # above this, two samples are one piece of evidence
SAME_FACE, DOUBT = 0.45, 0.05  # and this much more for each second that the face was hidden
OTHER_FACE = 0.4  # times the clarity of the poorer side: under this, it is somebody else
OTHER_THOUGH_STEADY = 0.3  # the same, while the pixels show no break: a grimace must not split a track


class Conditions(NamedTuple):
    """What else a crop shows, each about 0..1. `turn` and `tilt` are the mesh's angles over 45°, with no sign."""

    turn: float = 0.0
    tilt: float = 0.0
    sunglasses: float = 0.0
    mask: float = 0.0


def network_input(crop: np.ndarray) -> np.ndarray:
    """(112, 112) float32: the crop with its edges repeated, and the light of its inner face standardised."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(inner_face(crop)))
    square = cv2.copyMakeBorder(crop, 0, 0, 10, 10, cv2.BORDER_REPLICATE)
    # The teacher never saw a value outside its range, and gives all such faces one answer.
    return np.clip((square - np.float32(mean)) * np.float32(CONTRAST / (deviation + 1)), -1, 1)


def inner_face(crop: np.ndarray) -> np.ndarray:
    """From the brows to the mouth, with no hair or background."""
    return crop[36:104, 16:76]


class Network:
    def __init__(self) -> None:
        self._model = LiteModel(read_model(WEIGHTS))

    def __call__(self, crop: np.ndarray) -> tuple[np.ndarray, Conditions]:
        """512 numbers, whose length is trained to predict their cosine to the same face seen at its best."""
        vector, conditions = (output.ravel() for output in self._model(network_input(crop)[..., None]))
        return vector, Conditions(*conditions[:2].tolist(), *((1 + np.tanh(conditions[2:] / 2)) / 2).tolist())
