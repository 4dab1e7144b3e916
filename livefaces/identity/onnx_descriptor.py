"""A user's own ArcFace-style model as the descriptor."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from livefaces.assets import reference_photos
from livefaces.errors import LivefacesError, UsageError
from livefaces.faces.samples import Observer, Sample
from livefaces.faces.stills import subject_of
from livefaces.identity.calibration import FEATURES, Calibration
from livefaces.identity.descriptors import LEARNED, Descriptor, digest
from livefaces.identity.set_model import unit
from livefaces.media.photos import read_photo
from livefaces.quiet import native_chatter_dropped

REFERENCE_PHOTOS = 4  # of each of the packed people
LEAST_SEPARATION = 4.0  # standard deviations between strangers and the same person; working models give over 5


@dataclass(frozen=True)
class OnnxModel:
    """A model from a 1×3×112×112 face to a vector. It is given (level − mean) / std, with levels in 0..255.

    `mean` and `std` hold one number, or one for each channel in the model's own order.
    """

    path: str | os.PathLike[str]
    mean: tuple[float, ...] = (127.5,)
    std: tuple[float, ...] = (127.5,)

    def __post_init__(self) -> None:
        if {len(self.mean), len(self.std)} - {1, 3} or not all(value > 0 for value in self.std):
            raise UsageError("a model's mean and std are each one number or three, and std is above 0")


class OnnxDescriptor(Descriptor):
    """Every model has its own scale of cosines. The packed photos show how it maps to the learned descriptor's."""

    def __init__(self, model: OnnxModel, observer: Observer) -> None:
        self._model = model
        self._mean, self._std = (np.array(values, np.float32)[:, None, None] for values in (model.mean, model.std))
        self._known: WeakKeyDictionary[Sample, np.ndarray] = WeakKeyDictionary()
        try:
            content = Path(model.path).read_bytes()
            with native_chatter_dropped(rb"\[( WARN|ERROR):\d+@"):
                self._network = cv2.dnn.readNetFromONNX(np.frombuffer(content, np.uint8))
                self._forward(np.zeros((112, 92), np.uint8))
        except OSError as error:
            raise LivefacesError(f"{model.path}: {error.strerror}. Check the path of the model.") from None
        except cv2.error:
            raise LivefacesError(f"{model.path}: this is not an ONNX model that takes 1×3×112×112 images.") from None
        self.name = f"onnx-{digest(content + repr((model.mean, model.std)).encode())}"
        self.calibration = self._calibrate(observer, LEARNED)

    def vectors(self, samples: Sequence[Sample]) -> np.ndarray:
        for sample in samples:
            if sample not in self._known:
                self._known[sample] = self._forward(sample.crop)
        return np.stack([self._known[sample] for sample in samples])

    def _forward(self, crop: np.ndarray) -> np.ndarray:
        chip = np.broadcast_to(np.pad(crop, ((0, 0), (10, 10)), "edge"), (3, 112, 112))
        self._network.setInput(((chip - self._mean) / self._std)[None])
        return unit(self._network.forward().ravel())

    def _calibrate(self, observer: Observer, learned: Descriptor) -> Calibration:
        photos = [photo for person in reference_photos().values() for photo in person[:REFERENCE_PHOTOS]]
        found = {photo: sample for photo in photos if (sample := subject_of(read_photo(photo), observer))}
        same = np.array([[one.parent == other.parent for one in found] for other in found])
        pairs = np.triu(np.ones_like(same), 1)

        def scale(descriptor: Descriptor) -> tuple[float, float, float]:
            vectors = descriptor.vectors(list(found.values()))
            cosines = vectors @ vectors.T
            return cosines[pairs & ~same].mean(), cosines[pairs & ~same].std(), cosines[pairs & same].mean()

        (mean, deviation, own), (known_mean, known_deviation, _) = scale(self), scale(learned)
        if not own - mean > LEAST_SEPARATION * deviation:
            raise LivefacesError(
                f"{self._model.path}: this model cannot tell the test faces apart. Check its mean and std.",
                "model_scaling",
            )
        # A cosine counts as the learned one that lies as far out among strangers.
        stretch, weights = known_deviation / deviation, dict(zip(FEATURES, learned.calibration.weights, strict=True))
        for slope in (feature for feature in FEATURES if feature.startswith("likeness")):
            weights[slope.partition("_by_")[2] or "bias"] += weights[slope] * (known_mean - stretch * mean)
            weights[slope] *= stretch
        return Calibration(tuple(weights.values()))
