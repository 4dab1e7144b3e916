"""Whether faces are one person's, with no gallery: they are judged as if only that person were enrolled."""

from collections.abc import Sequence
from dataclasses import dataclass

from livefaces.identity.calibration import Calibration
from livefaces.identity.matcher import Comparison, match_of
from livefaces.identity.resolver import judge
from livefaces.identity.set_model import SetModel
from livefaces.results import Reason, Verdict


@dataclass(frozen=True)
class Wanted:
    name: str
    model: SetModel
    calibration: Calibration
    bar: float

    def verdict(self, face: SetModel, flaw: Reason | None) -> Verdict:
        return self.verdicts([face], [flaw], least_ratio=float("-inf"))[0]

    def verdicts(
        self, faces: Sequence[SetModel], flaws: Sequence[Reason | None], least_ratio: float = 0.0
    ) -> dict[int, Verdict]:
        """By their place. Faces under the log ratio `least_ratio` are left out, which saves most of the time."""
        distances, features = Comparison(faces).as_probes(self.model)
        ratios = self.calibration.log_ratios(features)
        return {
            at: judge(
                match_of([0], distances[[at]], ratios[[at]], 1, {0: self.name}), face.clarity, flaws[at], self.bar
            )
            for at, face in enumerate(faces)
            if ratios[at] > least_ratio
        }
