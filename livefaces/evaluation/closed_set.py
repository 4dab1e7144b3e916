"""The papers' protocol: everybody is enrolled, and each probe goes to the nearest person."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from livefaces.errors import LivefacesError, UsageError
from livefaces.evaluation.labelled import LabelledFaces, Tracker, read_labelled
from livefaces.evaluation.methods import Settings, method_named
from livefaces.evaluation.splits import Protocol
from livefaces.faces.align import small_crop
from livefaces.subspace import LIGHTS


@dataclass(frozen=True)
class Score:
    """`right` of `tested` probes, over all splits. A `probe` is an image or a set. `spread` is the splits' σ."""

    method: str
    accuracy: float
    spread: float
    right: int
    tested: int
    probe: str
    people: int
    splits: int
    light: str


def evaluate_closed_set(
    folder: str | os.PathLike[str],
    methods: Sequence[str],
    protocol: Protocol,
    settings: Settings,
    *,
    cropped: bool = False,
    on_skip: Callable[[str | LivefacesError], None] = lambda reason: None,
    track: Tracker = iter,
) -> Iterator[Score]:
    """Scores each method on the photos of `folder`/PERSON/, on the same splits. For the rest, see `read_labelled`."""
    for name in methods:
        method_named(name)  # a typing error should not wait for the photos
    faces = read_labelled(folder, cropped=cropped, on_skip=on_skip, track=track)
    names, counts = np.unique(faces.names, return_counts=True)
    enough = counts >= protocol.least_images
    if enough.sum() < 2:
        raise UsageError(
            f"{folder}: this split needs two or more people with {protocol.least_images} photos each, "
            f"and it has {enough.sum()}. Add photos, or train on fewer."
        )
    for name, count in zip(names[~enough], counts[~enough], strict=True):
        on_skip(f"{name}: left out, with {count} of the {protocol.least_images} photos that this split needs.")
    faces = faces.where(np.isin(faces.names, names[enough]))
    masks = protocol.training_masks(faces.names)
    return (score_method(faces, name, masks, settings) for name in dict.fromkeys(methods))


def score_method(faces: LabelledFaces, name: str, training_masks: np.ndarray, settings: Settings) -> Score:
    """Trains and tests once for each row of the (splits, n) masks. Everybody must be on both sides of each."""
    method = method_named(name)
    images = np.stack([small_crop(crop) for crop in faces.images]) if faces.aligned and method.on_sets else faces.images
    images = LIGHTS[method.light(settings)](images)
    people, labels = np.unique(faces.names, return_inverse=True)
    everybody = np.arange(len(people))

    hits = []
    for train in training_masks:
        shape = int(np.bincount(labels[train]).max()), images.shape[1], images.shape[2]
        classifier = method.build(settings, shape).fit(images[train], labels[train])
        if method.on_sets:
            hits.append(classifier.predict([images[~train & (labels == label)] for label in everybody]) == everybody)
        else:
            hits.append(classifier.predict(images[~train]) == labels[~train])
    right, tested = sum(int(each.sum()) for each in hits), sum(map(len, hits))
    return Score(
        method=name,
        accuracy=right / tested,
        spread=float(np.std([each.mean() for each in hits])),
        right=right,
        tested=tested,
        probe="set" if method.on_sets else "image",
        people=len(people),
        splits=len(hits),
        light=method.light(settings),
    )
