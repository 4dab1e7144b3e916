"""Both methods as classifiers with scikit-learn's habits: settings in the constructor, then `fit` and `predict`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from livefaces.errors import UsageError
from livefaces.subspace.distances import ManifoldStack
from livefaces.subspace.manifold import Manifold, fit_manifold
from livefaces.subspace.patches import linear_patches
from livefaces.subspace.pca import as_samples, stack_bases
from livefaces.subspace.virtual import PAPER_SHIFT, virtual_samples
from livefaces.subspace.wpca import dffs, fit_subspace

Probes = np.ndarray | Sequence[np.ndarray]


@dataclass(eq=False)
class NearestPerson(ABC):
    """Models each person apart, and gives a probe to the nearest. Samples are rows (n, d) or images (n, h, w)."""

    def fit(self, samples: np.ndarray, labels: Sequence[Any] | np.ndarray) -> Self:
        samples, labels = np.asarray(samples), np.asarray(labels)
        if labels.shape != samples.shape[:1] or not len(labels):
            raise UsageError(f"give one label a sample: there are {labels.size} labels and {len(samples)} samples")
        self.classes_, self.n_features_in_ = np.unique(labels), samples[0].size
        self._fit([samples[labels == label] for label in self.classes_])
        return self

    @abstractmethod
    def _fit(self, people: list[np.ndarray]) -> None: ...

    @abstractmethod
    def distances(self, probes: Probes) -> np.ndarray:
        """(probes, people), with the people in the order of `classes_`."""

    def predict(self, probes: Probes) -> np.ndarray:
        nearest = self.distances(probes).argmin(axis=1)
        return self.classes_[nearest]

    def score(self, probes: Probes, labels: Sequence[Any] | np.ndarray) -> float:
        """The share of probes that are named rightly."""
        return float(np.mean(self.predict(probes) == np.asarray(labels)))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise UsageError(f"{type(self).__name__} has no setting {', '.join(sorted(unknown))}")
        vars(self).update(params)
        return self

    def _rows(self, samples: Probes) -> np.ndarray:
        if not hasattr(self, "classes_"):
            raise UsageError(f"this {type(self).__name__} knows nobody yet; call fit first")
        samples = np.asarray(samples)
        rows = as_samples(samples.reshape(len(samples), -1) if samples.ndim > 2 and samples.size else samples)
        if rows.shape[1] != self.n_features_in_:
            raise UsageError(f"a sample has {rows.shape[1]} numbers, but those given to fit had {self.n_features_in_}")
        return rows


@dataclass(eq=False)
class WPCAClassifier(NearestPerson):
    """Names single images by DFFS. With no `weights` it is plain PCA.

    `components` and `energy` are those of `fit_subspace`. `virtual` adds the paper's virtual samples, drawn from
    `seed` and moved by `shift` pixels, and so needs images (n, h, w).
    """

    weights: np.ndarray | None = None
    components: int | None = 10
    energy: float | None = None
    virtual: bool = False
    shift: tuple[int, int] = PAPER_SHIFT
    seed: int = 0

    def _fit(self, people: list[np.ndarray]) -> None:
        if self.virtual and people[0].ndim != 3:
            raise UsageError("virtual samples are moved and scaled images: give samples of the shape (n, h, w)")
        rng = np.random.default_rng(self.seed)
        self.weights_ = np.ones(self.n_features_in_) if self.weights is None else np.ravel(self.weights)
        sets = (self._rows(virtual_samples(each, rng, shift=self.shift) if self.virtual else each) for each in people)
        subspaces = [fit_subspace(rows, self.weights_, components=self.components, energy=self.energy) for rows in sets]
        self.means_ = np.stack([subspace.mean for subspace in subspaces])
        self.bases_ = stack_bases([subspace.basis for subspace in subspaces])

    def distances(self, probes: Probes) -> np.ndarray:
        return dffs(self._rows(probes), self.means_, self.bases_, self.weights_)


@dataclass(eq=False)
class IMMClassifier(NearestPerson):
    """Names image sets by the IMM distance. `fit` takes labelled samples, and `predict` a list of sets.

    The settings are those of `linear_patches`, `fit_manifold` and `ManifoldStack.distances`.
    """

    neighbours: int = 10
    bound: float = 1.5
    min_size: int = 5
    energy: float = 0.95
    projection_weight: float = 1.0
    normalised: bool = True
    gallery_share: float | None = None

    def _fit(self, people: list[np.ndarray]) -> None:
        self.stack_ = ManifoldStack([self._manifold(person) for person in people])

    def distances(self, probes: Probes) -> np.ndarray:
        return np.stack([self._distances_to(self._manifold(probe)) for probe in probes])

    def _manifold(self, samples: np.ndarray) -> Manifold:
        rows = self._rows(samples)
        return fit_manifold(rows, self._patches(rows), energy=self.energy)

    def _patches(self, rows: np.ndarray) -> list[np.ndarray]:
        return linear_patches(rows, neighbours=self.neighbours, bound=self.bound, min_size=self.min_size)

    def _distances_to(self, probe: Manifold) -> np.ndarray:
        return self.stack_.distances(
            probe,
            projection_weight=self.projection_weight,
            normalised=self.normalised,
            gallery_share=self.gallery_share,
        )
