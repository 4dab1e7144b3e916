"""A quick part of the accuracy check: half of a set's people are enrolled, and every second probe is tried.

Of `kin`, the first families are taken, so the strangers are the enrolled people's relatives.
"""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from livefaces import EnrolmentError, Recognizer

BASELINE = json.loads(Path(__file__).with_name("baseline.json").read_text())
MOST_PEOPLE = 100
SLACK = 2  # probes; 8-bit networks round differently from one processor to another


def measure(folder, descriptor, gallery):
    everybody, tally = sorted(folder.glob("probe/*"))[:MOST_PEOPLE], Counter()
    with Recognizer(gallery, descriptor=descriptor) as recognizer:
        for person in [own for each in everybody if (own := folder / "enrol" / each.name).exists()][::2]:
            with suppress(EnrolmentError):  # a child's photos may be too many years apart
                recognizer.enrol(person.name, person, force=True)
        for probe in [probe for person in everybody for probe in sorted(person.iterdir())][::2]:
            found = recognizer.process(probe) if probe.suffix == ".mp4" else [recognizer.identify(probe)]
            names = {each.name for each in found} - {None}
            tally.update(right=names == {probe.parent.name}, false=bool(names - {probe.parent.name}))
    return {"right": int(tally["right"]), "false": int(tally["false"])}


@pytest.mark.parametrize("case", BASELINE)
def test_accuracy_is_no_worse_than_the_baseline(case, shared, tmp_path):
    descriptor, name = case.split()
    found = measure(shared / name, descriptor, tmp_path / "gallery.db")
    assert found["right"] >= BASELINE[case]["right"] - SLACK, found
    assert found["false"] <= BASELINE[case]["false"], found
