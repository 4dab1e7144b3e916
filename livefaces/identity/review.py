"""One open track under review: when to match it again, and what it then is if it is alone."""

from dataclasses import replace
from statistics import median

import numpy as np

from livefaces.faces.align import CROP_SHAPE
from livefaces.identity.descriptors import LEARNED
from livefaces.identity.flaws import flaw_of
from livefaces.identity.matcher import Match
from livefaces.identity.people import People
from livefaces.identity.resolver import STRANGER_ODDS, claims_a_name, judge
from livefaces.identity.set_model import SetModel
from livefaces.results import Appearance, Reason, Status, Verdict
from livefaces.tracking.evidence import Evidence
from livefaces.tracking.pace import Need
from livefaces.tracking.sliding_set import clearest_first

LOOKS_TO_NAME = 3  # good samples; the last word on a short track may rest on fewer
LOOKS_FOR_STRANGER = 4  # so that a poor start is not announced as a stranger
REVIEW_SHARE, NAMELESS_SHARE = 0.3, 0.5  # of a set that must be new before it is matched again
# A name goes as soon as its odds are under the bar. So that it does not flicker, an open track gets it only this many
# log odds above the bar, and as many more for each time that it has lost one.
MARGIN = 1.0
SURE_ODDS = 6.0  # from which a name needs no more evidence in a hurry
EAGER_SECONDS = 3.0  # after which a face that is still in doubt is sampled at the slow rate too


class Review:
    def __init__(self, people: People, bar: float, evidence: Evidence) -> None:
        self._people, self._bar, self.evidence = people, bar, evidence
        self.verdict = Verdict(reason=Reason.BRIEF)
        self.patches: tuple[int, ...] = ()
        self._match = Match()
        self._model: SetModel | None = None
        self._matched: tuple[int, int, int | None] = 0, 0, None  # the news and looks then, and the gallery's revision
        self._margin = MARGIN
        self._flaw: Reason | None = Reason.BRIEF

    def need(self, *, live: bool) -> Need:
        evidence, nameless = self.evidence, self._nameless
        sure = self.verdict.status == Status.KNOWN and self.verdict.candidates[0].odds > SURE_ODDS
        if (sure or nameless) and evidence.looks >= (LOOKS_FOR_STRANGER if live or sure else LOOKS_TO_NAME):
            return Need.NAMELESS if nameless else Need.SETTLED
        hopeless = evidence.end - evidence.start > EAGER_SECONDS or not (evidence.latest and evidence.latest.good)
        return Need.SETTLED if hopeless else Need.EAGER

    @property
    def _nameless(self) -> bool:
        return self._model is not None and self._match.nobody > STRANGER_ODDS

    def update(self) -> None:
        """Judges the evidence, and matches it again if it or the gallery has changed enough."""
        evidence, before = self.evidence, self.verdict
        if not evidence.samples:
            self._flaw = flaw_of([evidence.latest] if evidence.latest else [])
        elif evidence.looks < (LOOKS_TO_NAME if evidence.ended else LOOKS_FOR_STRANGER):
            self._flaw = Reason.BRIEF
        else:
            self._flaw = flaw_of(evidence.samples)
        if self._people.refresh.revision is None:
            self.verdict = Verdict(reason=Reason.LOADING)
        elif not evidence.samples or (evidence.looks < LOOKS_TO_NAME and not evidence.ended):
            self.verdict = Verdict(reason=self._flaw)
        else:
            self.verdict = self._judge(self._current_model(), before)
        self._margin += MARGIN * (claims_a_name(before) and not claims_a_name(self.verdict))

    def appearance(self, source: str, number: int | None) -> Appearance:
        """For the resolver. It gets a signature once that may earn it a number, and its pictures when it ends."""
        evidence = self.evidence
        wanted = evidence.ended or (self.verdict.status == Status.STRANGER and number is None)
        appearance = Appearance(
            **self.verdict.verdict_fields(number=number),
            source=source,
            track=evidence.track,
            start=evidence.start,
            end=evidence.end,
            motionless=evidence.motionless,
            spans=evidence.spans,
            width=median(evidence.boxes[:, 4].tolist()) if evidence.ended else evidence.box.w,
            flaw=self._flaw,
            signature=self._signature() if wanted and evidence.samples else None,
        )
        if not evidence.ended:
            return appearance
        views = np.array([(sample.time, *sample.view) for sample in clearest_first(evidence.samples)]).reshape(-1, 7)
        return replace(appearance, boxes=evidence.boxes, crops=self.crops(), views=views)

    def crops(self) -> np.ndarray:
        """(n, 112, 92), the clearest first."""
        crops = [sample.crop for sample in clearest_first(self.evidence.samples)]
        return np.array(crops, np.uint8).reshape(-1, *CROP_SHAPE)

    def _current_model(self) -> SetModel:
        evidence, (news, looks, revision) = self.evidence, self._matched
        share = NAMELESS_SHARE if self._nameless else REVIEW_SHARE * (evidence.looks > LOOKS_FOR_STRANGER)
        enough = max(1, share * len(evidence.samples))
        stale = evidence.news - news >= enough or (evidence.ended and evidence.looks > looks)
        if stale or revision != self._people.refresh.revision or self._model is None:
            self._model = self._people.descriptor.model(clearest_first(evidence.samples))
            self._match = self._people.matcher.match(self._model)
            self._matched = evidence.news, evidence.looks, self._people.refresh.revision
            self.patches = tuple(self._model.manifold.sizes.tolist())
        return self._model

    def _judge(self, model: SetModel, before: Verdict) -> Verdict:
        """The last word is free of all that was said before, so stored faces are judged the same again."""
        if self.evidence.ended:
            return judge(self._match, model.clarity, self._flaw, self._bar)
        bar = self._bar + self._margin
        if claims_a_name(before) and self._match.candidates:
            holder = before.candidates[0].person
            bar = self._bar if self._people.merged.get(holder, holder) == self._match.candidates[0].person else bar
        stranger_bar = 0 if before.status == Status.STRANGER else STRANGER_ODDS
        return judge(self._match, model.clarity, self._flaw, bar, stranger_bar)

    def _signature(self) -> bytes:
        """Strangers are told apart by the learned descriptor, whichever gives the names."""
        ready = self._model if self._people.descriptor is LEARNED else None
        return (ready or SetModel.of(clearest_first(self.evidence.samples))).pack()
