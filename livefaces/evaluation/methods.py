"""Every method of the two papers, by name, with the settings that `evaluate` gives it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from livefaces.errors import UsageError
from livefaces.evaluation.rivals import LLEKMeansClassifier, MSMClassifier, ProjectionClassifier
from livefaces.subspace import LIGHTS, IMMClassifier, WPCAClassifier, feather
from livefaces.subspace.classifiers import NearestPerson
from livefaces.subspace.virtual import PAPER_SHIFT

PAPER_HEIGHT, BROW_ROW = 112, 45
# Chosen on 8 random splits of ORL that the docs do not report. There a wider feather always scored higher; at 60 it
# is within 0.3 points of plain PCA, and still gives the corners a third of the centre's weight or less.
DELTA, COMPONENTS = 60, 20
# Virtual samples make up for having few photos. With more than this a person, they would only cost time.
FEW_PHOTOS = 20
# The best of 1.2, 1.5 and 2 on PIE, training on the 50 images from number 51, 71, 91 or 115.
BOUND = 1.2
# Chosen on PIE, training on images 61–110 and on 115–164; and on the ORL splits above.
SET_LIGHT, SINGLE_LIGHT = "tan-triggs", "none"


@dataclass(frozen=True)
class Settings:
    """What a user may change. None leaves each method its own default."""

    light: str | None = None
    components: int | None = None
    neighbours: int = 10

    def __post_init__(self) -> None:
        if self.light is not None and self.light not in LIGHTS:
            raise UsageError(f"there is no light setting {self.light!r}. Choose from {', '.join(LIGHTS)}.")


@dataclass(frozen=True)
class Method:
    """`build` gets the settings and the training images' count a person, height and width."""

    build: Callable[[Settings, tuple[int, int, int]], NearestPerson]
    on_sets: bool = True

    def light(self, settings: Settings) -> str:
        return settings.light or (SET_LIGHT if self.on_sets else SINGLE_LIGHT)


def _pca(settings: Settings, shape: tuple[int, int, int], weights: np.ndarray | None = None) -> WPCAClassifier:
    count, height, _ = shape
    least, most = (max(1, round(pixels * height / PAPER_HEIGHT)) for pixels in PAPER_SHIFT)
    return WPCAClassifier(weights, settings.components or COMPONENTS, virtual=count <= FEW_PHOTOS, shift=(least, most))


def _wpca(settings: Settings, shape: tuple[int, int, int]) -> WPCAClassifier:
    _, height, width = shape
    scale = height / PAPER_HEIGHT
    return _pca(settings, shape, feather((height, width), (width / 2, BROW_ROW * scale), DELTA * scale))


METHODS = {
    "pca": Method(_pca, on_sets=False),
    "wpca": Method(_wpca, on_sets=False),
    "imm": Method(lambda settings, _: IMMClassifier(settings.neighbours, BOUND)),
    "imm-printed": Method(lambda settings, _: IMMClassifier(settings.neighbours, BOUND, normalised=False)),
    "mean": Method(lambda settings, _: IMMClassifier(settings.neighbours, BOUND, projection_weight=0)),
    "projection": Method(lambda settings, _: ProjectionClassifier(settings.neighbours, BOUND)),
    "projection-printed": Method(
        lambda settings, _: ProjectionClassifier(settings.neighbours, BOUND, normalised=False)
    ),
    "msm": Method(lambda settings, _: MSMClassifier(settings.components or MSMClassifier.components)),
    "lle-kmeans": Method(lambda settings, _: LLEKMeansClassifier(neighbours=settings.neighbours)),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"there is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
