"""The methods that the IMM paper compares itself with."""

import warnings
from dataclasses import dataclass

import numpy as np

from livefaces.errors import UsageError
from livefaces.extras import how_to_install
from livefaces.subspace import IMMClassifier, Manifold, principal_angles
from livefaces.subspace.classifiers import NearestPerson, Probes
from livefaces.subspace.pca import principal_directions


class ProjectionClassifier(IMMClassifier):
    """IMM with D_p alone as the distance between patches."""

    def _distances_to(self, probe: Manifold) -> np.ndarray:
        between = self.stack_.projection_distances(probe, normalised=self.normalised)
        return self.stack_.pool(between, probe, gallery_share=self.gallery_share)


@dataclass(eq=False)
class MSMClassifier(NearestPerson):
    """The mutual subspace method: one subspace through the origin a set, and the sine of the least principal angle."""

    components: int = 10  # the paper gives none; not tuned

    def _fit(self, people: list[np.ndarray]) -> None:
        self.bases_ = [self._basis(person) for person in people]

    def distances(self, probes: Probes) -> np.ndarray:
        bases = map(self._basis, probes)
        least = [[principal_angles(basis, known).min(initial=np.pi / 2) for known in self.bases_] for basis in bases]
        return np.sin(least)

    def _basis(self, samples: np.ndarray) -> np.ndarray:
        # The least angles are tiny, and float32 would round their cosines to 1.
        return principal_directions(self._rows(samples).astype(np.float64), 0.0, components=self.components)


@dataclass(eq=False)
class LLEKMeansClassifier(NearestPerson):
    """Each person is a few exemplars: the images nearest to the k-means centres of their locally linear embedding.

    Each image of a probe set votes for the owner of the nearest exemplar. The distance is 1 − the share of votes.
    """

    exemplars: int = 5  # the paper's K
    neighbours: int = 10
    dimensions: int = 2  # of the embedding; the paper gives none; not tuned

    def _fit(self, people: list[np.ndarray]) -> None:
        chosen = [self._exemplars(self._rows(person)) for person in people]
        self.exemplars_ = np.concatenate(chosen).astype(np.float64)
        self.owners_ = np.repeat(np.arange(len(chosen)), [len(each) for each in chosen])

    def distances(self, probes: Probes) -> np.ndarray:
        lengths = np.vecdot(self.exemplars_, self.exemplars_)
        votes = (self.owners_[(lengths - 2 * self._rows(probe) @ self.exemplars_.T).argmin(axis=1)] for probe in probes)
        return np.array([1 - np.bincount(cast, minlength=len(self.classes_)) / len(cast) for cast in votes])

    def _exemplars(self, rows: np.ndarray) -> np.ndarray:
        try:
            from sklearn.cluster import KMeans
            from sklearn.manifold import LocallyLinearEmbedding
        except ImportError:
            raise UsageError(f"lle-kmeans needs scikit-learn. {how_to_install('evaluate')}") from None

        if len(rows) <= max(self.exemplars, self.dimensions + 1):
            return rows
        embedding = LocallyLinearEmbedding(
            n_neighbors=min(self.neighbours, len(rows) - 1), n_components=self.dimensions, eigen_solver="dense"
        )
        with warnings.catch_warnings(action="ignore"):  # duplicate images give fewer clusters, which does no harm
            to_centres = KMeans(self.exemplars, random_state=0).fit_transform(embedding.fit_transform(rows))
        return rows[np.unique(to_centres.argmin(axis=0))]
