"""The mathematics of the two papers, on plain arrays: weighted PCA, and the improved multi-manifold method (IMM)."""

from livefaces.subspace.classifiers import IMMClassifier, WPCAClassifier
from livefaces.subspace.distances import ManifoldStack, principal_angles
from livefaces.subspace.light import LIGHTS
from livefaces.subspace.manifold import Manifold, fit_manifold
from livefaces.subspace.patches import linear_patches, nonlinearity
from livefaces.subspace.pca import stack_bases
from livefaces.subspace.virtual import virtual_samples
from livefaces.subspace.wpca import WeightedSubspace, dffs, feather, fit_subspace, learn_weights

__all__ = [
    "LIGHTS",
    "IMMClassifier",
    "Manifold",
    "ManifoldStack",
    "WPCAClassifier",
    "WeightedSubspace",
    "dffs",
    "feather",
    "fit_manifold",
    "fit_subspace",
    "learn_weights",
    "linear_patches",
    "nonlinearity",
    "principal_angles",
    "stack_bases",
    "virtual_samples",
]
