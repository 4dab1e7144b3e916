"""Two faces behind the same kind of cover resemble each other, and children's do so most."""

from collections import Counter
from functools import cache
from itertools import batched

import numpy as np
import pytest

from livefaces import Recognizer
from livefaces.faces.samples import Observer
from livefaces.faces.stills import subject_of
from livefaces.identity.enrolment import enrol
from livefaces.media.photos import read_photo
from scripts.measure.accuracy.worsening import worsened

HOUSEHOLD = 8
MOST_FALSE = 0.005  # of the probes: as for children with bare faces


@cache
def samples_by_person(folder):
    observer = Observer()
    found = {
        each.name: [subject_of(read_photo(photo), observer) for photo in sorted(each.iterdir())]
        for each in sorted(folder.iterdir())
    }
    return {name: list(filter(None, samples)) for name, samples in found.items()}


@pytest.mark.parametrize("cover", ["mask", "sunglasses"])
def test_a_child_who_was_enrolled_behind_a_cover_lends_no_name_to_others_behind_one(cover, shared, tmp_path):
    rng, observer, tally = np.random.default_rng(1), Observer(), Counter()
    enrolled, probes = (
        {
            name: worsened(samples, [(cover, None)], observer, rng)
            for name, samples in samples_by_person(folder).items()
            if samples
        }
        for folder in (shared / "hard/children/enrol", shared / "hard/children/probe")
    )
    for household in batched(enrolled, HOUSEHOLD, strict=False):
        with Recognizer(tmp_path / f"{household[0]}.db") as recognizer:
            for name in household:
                enrol(recognizer.people, name, enrolled[name], "covered", force=True)
            for name, samples in probes.items():
                for sample in samples:
                    given = recognizer.identify_crops(sample.crop[None]).name
                    tally.update(tried=1, known=name in household, right=given == name, false=given not in (name, None))
    assert tally["false"] <= MOST_FALSE * tally["tried"], tally
    assert tally["right"] >= tally["known"] / 4, tally
