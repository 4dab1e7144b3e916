"""Fit a descriptor's calibration: logistic regression on pairs of image sets, with the features that run."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr, expit

from livefaces.identity.calibration import FEATURES, Calibration
from livefaces.identity.descriptors import LEARNED, Descriptor
from livefaces.identity.matcher import Comparison
from livefaces.identity.set_model import CONDITIONS
from livefaces.tracking.sliding_set import varied
from scripts.measure.accuracy.subjects import (
    GROUPS,
    ORDINARY,
    WORSE,
    WORSENED,
    Subject,
    enrolled_from_probes,
    with_role,
)

# The fit is best at these prior log odds of a pair: where a household's names are decided, and where strangers are.
PRIORS = -5.5, 1.0
RELATIVES = 0.25  # of the strangers in `kin`, as in a household
SET_WEIGHTS = {"signers": 4, "signers_poor": 4}  # the only video, which is what the product is for
SET_WEIGHTS |= {"kin": 3, "children": 1.5, "masks": 0.5, "enrolled_covered": 0.5, "lfw": 0.5}
SET_WEIGHTS |= {"turned": 0.3, "vidtimit": 0.3}  # a few people each
WORSE_WEIGHT = 1 / 3  # of a set that is made worse; the other sets weigh 1
SET_WEIGHTS |= {name + WORSE: SET_WEIGHTS.get(name, 1) * WORSE_WEIGHT for name in WORSENED}
SET_WEIGHTS[f"kin_both{WORSE}"] = 1
# The other products and the tilt gained nothing on people whom the fit did not see.
PRODUCTS = "turn", "sunglasses", "mask", "clarity"
UNUSED = {"probe_tilt", "enrolled_tilt"} | {f"both_{each}" for each in CONDITIONS if each not in PRODUCTS}
# Pixels are fitted on the ordinary sets alone, which cannot teach what a cover or a turn does.
PIXEL_FEATURES = "likeness", "probe_clarity", "probe_spread", "enrolled_clarity", "enrolled_spread", "bias"
RIDGE = 1e-6
KEPT_PAIRS = 4000  # of a set's unrelated pairs: the likest, and as many that stand for the rest
GROUP_PROBES = 900


class Pairs(NamedTuple):
    """(n, FEATURES), whether each is one person, its weight, and the (n, 2) folds of its two sides."""

    features: np.ndarray
    same: np.ndarray
    weights: np.ndarray
    folds: np.ndarray


def pairs_of(sets: dict[str, list[Subject]], descriptor: Descriptor) -> Pairs:
    """People are also enrolled from one picture and from poor footage, and tried on a track's first moments."""
    if descriptor is not LEARNED:  # pixels tell nothing on the hard sets, where they would only learn to doubt
        sets = {name: members for name, members in sets.items() if name in (*ORDINARY, GROUPS)}
    used = [each not in UNUSED if descriptor is LEARNED else each in PIXEL_FEATURES for each in FEATURES]
    blocks = (
        block
        for name, members in (sets | {"poor": enrolled_from_probes(sets["signers_poor"])}).items()
        for block in _blocks(name, members, descriptor)
    )
    features, *rest = map(np.concatenate, zip(*blocks, strict=True))
    return Pairs(features * used, *rest)


def fit_calibration(pairs: Pairs, descriptor: Descriptor, without_fold: int | None = None) -> Calibration:
    priors = PRIORS if descriptor is LEARNED else PRIORS[:1]  # one line through pixels' scores cannot serve both
    features, same, weights, _ = (part[(pairs.folds != without_fold).all(axis=1)] for part in pairs)
    weights = weights / np.where(same, weights[same].sum(), weights[~same].sum())
    shares = [weights * np.where(same, p, 1 - p) / (entr(p) + entr(1 - p)) for p in expit(priors)]

    def loss(fitted: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = RIDGE * fitted @ fitted, 2 * RIDGE * fitted
        for prior, share in zip(priors, shares, strict=True):
            odds = features @ fitted + prior
            value += share @ np.logaddexp(0, np.where(same, -odds, odds))
            slopes += (share * (expit(odds) - same)) @ features
        return value, slopes

    fitted = minimize(loss, np.zeros(len(FEATURES)), jac=True, method="BFGS", options={"gtol": 1e-7})
    return Calibration(tuple(fitted.x.round(3).tolist()))


def _blocks(name: str, members: list[Subject], descriptor: Descriptor) -> Iterator[Pairs]:
    """One for the pairs of one person, one for relatives, and one for the unrelated."""
    members = [subject for subject in members if subject.samples]
    if name == GROUPS:
        probes, enrolled = members[:GROUP_PROBES], members[GROUP_PROBES:]
    else:
        probes, enrolled = _shortened(with_role(members, "probe"), 1, 3), _shortened(with_role(members, "enrol"), 1)
    comparison = Comparison([descriptor.model(varied(each.samples, 32)) for each in enrolled])
    features = np.concatenate([comparison(descriptor.model(varied(each.samples)))[1] for each in probes])
    sides = {
        key: [np.array([getattr(each, key) for each in side]) for side in (probes, enrolled)]
        for key in ("person", "family", "fold")
    }
    same, related = (np.equal.outer(*sides[key]).ravel() for key in ("person", "family"))
    folds = np.stack(np.meshgrid(*sides["fold"], indexing="ij"), axis=-1).reshape(-1, 2)
    weight = SET_WEIGHTS.get(name, WORSE_WEIGHT if name.endswith(WORSE) else 1)
    relatives = RELATIVES * name.startswith("kin")
    for chosen, share in (same, 1), (related & ~same, relatives), (~related, 1 - relatives):
        rows = np.flatnonzero(chosen)
        rows, step = rows[np.argsort(-features[rows, 0])], max(1, len(rows) // KEPT_PAIRS * (chosen is not same))
        rows = np.concatenate([rows[:KEPT_PAIRS], rows[KEPT_PAIRS::step]])
        weights = np.where(np.arange(len(rows)) < KEPT_PAIRS, 1, step) * share * weight
        yield Pairs(features[rows], same[rows], weights / max(1, chosen.sum()), folds[rows])


def _shortened(subjects: list[Subject], *counts: int) -> list[Subject]:
    shorter = (replace(each, samples=each.samples[:n]) for each in subjects for n in counts if len(each.samples) > n)
    return [*subjects, *shorter]
