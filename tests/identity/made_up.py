"""Samples and appearances that no network made."""

import numpy as np

from livefaces import Appearance, Candidate, Reason, Status
from livefaces.faces.samples import Sample
from livefaces.identity.calibration import probability
from livefaces.identity.set_model import SetModel, unit


def samples_of(person, count, seed=0):
    """Two of one person have a cosine of about 0.8."""
    own, rng = np.random.default_rng(person).standard_normal(512, np.float32), np.random.default_rng([person, seed, 1])
    vectors = unit(own + 0.5 * rng.standard_normal((count, 512), np.float32))
    return [Sample(rng.integers(0, 256, (112, 92), np.uint8), vector, rng.uniform(0.8, 0.9)) for vector in vectors]


def face(who, *spans, odds=10.0, **facts):
    """As `judge` leaves it. `who` is a name, "stranger", or "unclear" or another reason for that."""
    if who == "stranger":
        verdict = {"status": Status.STRANGER, "label": who, "confidence": 0.99}
    elif who.islower():
        verdict = {"reason": Reason.DARK if who == "unclear" else Reason(who)}
    else:
        verdict = {"status": Status.KNOWN, "name": who, "label": who, "confidence": probability(odds)}
        verdict["candidates"] = (Candidate(who, 0.5, probability(odds), ord(who[0]), odds),)
    place = {"source": "video", "track": 1, "start": spans[0][0], "end": spans[-1][1], "spans": spans, "width": 60}
    return Appearance(**verdict | place | facts)


def stranger(person, start, end, who="stranger", **facts):
    return face(who, (start, end), signature=SetModel.of(samples_of(person, 3, seed=round(start))).pack(), **facts)
