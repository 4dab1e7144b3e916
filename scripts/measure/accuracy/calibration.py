"""Fit the calibration that the product ships."""

import json
from pathlib import Path

from livefaces.identity.calibration import CALIBRATION, FEATURES
from livefaces.identity.descriptors import LEARNED, PixelDescriptor
from scripts.measure.accuracy.fitting import fit_calibration, pairs_of
from scripts.measure.accuracy.subjects import Data, load_subjects


def calibration(data: Data, to: Path = CALIBRATION) -> None:
    """Fit models/calibration.json. Run it after any change to a descriptor or to the IMM distance."""
    sets, fitted = load_subjects(data), {}
    for descriptor in LEARNED, PixelDescriptor():
        weights = fit_calibration(pairs_of(sets, descriptor), descriptor).weights
        fitted[descriptor.name] = {feature: weight for feature, weight in zip(FEATURES, weights, strict=True) if weight}
    to.write_text(json.dumps(fitted, indent=2) + "\n")
    print(to.read_text())
