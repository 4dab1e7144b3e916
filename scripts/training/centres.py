"""Where faces crowd together: the centres of clusters of the training faces."""

from collections import Counter

import cv2
import numpy as np
from scipy.cluster.vq import kmeans2

from livefaces.faces.samples import Observer
from livefaces.identity.set_model import unit
from training.chips import CROP_FIELD

CLUSTERS = 500
PHOTOS_A_PERSON, LEAST_FACES = 3, 30  # so that every centre is a mean of ten people or more


def cluster_centres(chips: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(clusters, 512) float16 unit vectors, by the network that has just been exported."""
    counts, observer, vectors = Counter[str](), Observer(), []
    for chip in chips:
        counts[person := "/".join(chip["photo"].split("/")[:2])] += 1  # each of FairFace's photos is its own person
        if chip["presence"] > 2 and counts[person] <= PHOTOS_A_PERSON:
            crop = cv2.cvtColor(chip["colour"], cv2.COLOR_RGB2GRAY)[CROP_FIELD]
            vectors.append(observer.samples_of(crop[None])[0].vector)
    centres, labels = kmeans2(np.stack(vectors), CLUSTERS, iter=20, minit="points", seed=rng)
    return unit(centres[np.bincount(labels, minlength=CLUSTERS) >= LEAST_FACES]).astype(np.float16)
