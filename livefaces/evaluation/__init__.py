"""Accuracy on labelled faces: the papers' protocols and their rival methods."""

from livefaces.evaluation.closed_set import Score, evaluate_closed_set, score_method
from livefaces.evaluation.labelled import LabelledFaces, read_labelled
from livefaces.evaluation.methods import METHODS, Settings
from livefaces.evaluation.splits import Protocol

__all__ = [
    "METHODS",
    "LabelledFaces",
    "Protocol",
    "Score",
    "Settings",
    "evaluate_closed_set",
    "read_labelled",
    "score_method",
]
