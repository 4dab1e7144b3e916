"""From an IMM distance to the probability of a name. `python -m scripts.measure calibration` fits the numbers."""

import json
from dataclasses import dataclass
from math import log

import numpy as np

from livefaces.assets import MODELS
from livefaces.errors import UsageError
from livefaces.identity.set_model import CONDITIONS

CALIBRATION = MODELS / "calibration.json"
# Each condition of the probe, of the enrolled patches nearest to it, and the product of the two: a mask on one side
# lowers every score, but a mask on both makes strangers alike. Clarity also changes what a rise in likeness is worth,
# and the clearer two covered faces are, the more of their likeness is the covers'.
SIDES = "probe", "enrolled", "both"
FEATURES = (
    "likeness",
    *(f"likeness_by_{side}_clarity" for side in SIDES[:2]),
    *(f"{side}_clarity_squared" for side in SIDES[:2]),
    "both_covered_by_clarity",
    *(f"{side}_{each}" for side in SIDES for each in CONDITIONS),
    "bias",
)
# The prior odds of a stranger against one enrolled person. In a large gallery, three faces in five are enrolled. The
# first few people meet the most strangers, since their relatives and regular visitors are not yet enrolled.
FIRST_STRANGERS = {1: 48, 2: 28, 3: 18, 4: 16, 5: 14}  # the first keeps the doorway's look-alikes well apart
USUAL_STRANGERS, STRANGERS_A_PERSON = 12, 2 / 3
STRICTNESS = 0.95  # the least confidence at which a name is given


@dataclass(frozen=True)
class Calibration:
    """A logistic model: `weights` · FEATURES is the log of the likelihood ratio of "same person" to "another"."""

    weights: tuple[float, ...]

    @classmethod
    def packed(cls, descriptor: str) -> Calibration:
        weights = json.loads(CALIBRATION.read_text())[descriptor]
        return cls(tuple(weights.get(feature, 0.0) for feature in FEATURES))

    def log_ratios(self, features: np.ndarray) -> np.ndarray:
        return features @ np.array(self.weights)


def features_of(likeness: np.ndarray, probe: np.ndarray, enrolled: np.ndarray) -> np.ndarray:
    """The (people, FEATURES) of (people,) likenesses, the probe's (c,) conditions and the people's (people, c)."""
    sides = np.broadcast_to(probe, enrolled.shape), enrolled, probe * enrolled
    clarities = np.column_stack([side[:, CONDITIONS.index("clarity")] for side in sides[:2]])
    both = dict(zip(CONDITIONS, sides[2].T, strict=True))
    covered, bias = (both["sunglasses"] + both["mask"]) * both["clarity"], np.ones(len(likeness))
    return np.column_stack([likeness, likeness[:, None] * clarities, clarities**2, covered, *sides, bias])


def log_odds(log_ratios: np.ndarray, people: int) -> tuple[np.ndarray, float]:
    """The log odds of each candidate against everything else, and of "none of them", by Bayes' rule.

    Candidates compete, so a close runner-up lowers the odds of the first, and a larger gallery lowers them all.
    """
    strangers = FIRST_STRANGERS.get(people, max(USUAL_STRANGERS, STRANGERS_A_PERSON * people))
    scores = np.append(log_ratios - log(strangers), 0.0)
    others = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores)
    odds = scores - np.logaddexp.reduce(others, axis=1)
    return odds[:-1], float(odds[-1])


def probability(log_odds: float) -> float:
    return float(1 + np.tanh(log_odds / 2)) / 2


def naming_bar(strictness: float) -> float:
    """The log odds that a name needs."""
    if not 0.5 <= strictness < 1:
        raise UsageError(
            f"strictness is at least 0.5 and under 1, not {strictness:g}. For a name, the default is {STRICTNESS}."
        )
    return log(strictness / (1 - strictness))
