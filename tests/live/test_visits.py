from math import inf

import numpy as np
import pytest

from livefaces.live.visits import VisitBook
from livefaces.media.picture import Frame
from livefaces.results import Appearance, Candidate, Event, EventKind, Face, FrameResult, Status


def verdict(label):
    status = {"unclear": Status.UNCLEAR, "stranger": Status.STRANGER}.get(label.split("_")[0], Status.KNOWN)
    name = label if status == Status.KNOWN else None
    candidates = (Candidate(name, 0, 1, person=ord(name[0])),) if name else ()  # Ada and Ada_King are one person
    return {"status": status, "label": label, "name": name, "candidates": candidates}


def announced(script):
    """Each step is "TIME TRACK KIND [LABEL]". A track is its source's letter and a number; "seen" is a frame."""
    book, starts, news = VisitBook(30, lambda: {ord("M"): ord("A")}), {}, []
    for step in script.split(", "):
        time, key, kind, label, *marks = [*step.split(), "unclear"]
        time, source, track = float(time), key[0], int(key[1:])
        start, who = starts.setdefault(key, time), {**verdict(label), "track": track}
        who |= {mark: mark in marks for mark in ("motionless", "ignored")}
        if kind == "seen":
            result = FrameResult(source, Frame(None, time, 0), faces=(Face(**who, box=None),))
        else:
            ended = Appearance(**who, source=source, start=start, end=time, boxes=None, views=None, crops=np.zeros(3))
            event = Event(**who, source=source, event=EventKind(kind), time=time)
            result = FrameResult(source, None, events=(event,), ended=(ended,) * (kind == "left"))
        news += book.overdue(time) + book.take(result, time)
    news += book.overdue(inf)
    assert not (book._visits or book._entered or book._visit_of or book._sights), "a watch of weeks must keep nothing"
    return ", ".join(
        f"{each.kind} {(each.visit.latest if each.kind == 'corrected' else each.event).label}" for each in news
    )


ADA = "0 a1 entered, 1 a1 identified Ada, 2 a1 left Ada"
CASES = {
    "back within the gap": (f"{ADA}, 20 a2 entered, 21 a2 identified Ada, 99 a2 left Ada", "identified Ada, left Ada"),
    "back later": (
        f"{ADA}, 40 a2 entered, 41 a2 identified Ada, 42 a2 left Ada",
        "identified Ada, left Ada, identified Ada, left Ada",
    ),
    "another camera": (
        f"{ADA}, 3 b1 entered, 4 b1 identified Ada, 5 b1 left Ada",
        "identified Ada, identified Ada, left Ada, left Ada",
    ),
    "a name changed": (
        "0 a1 entered, 1 a1 identified Ada, 2 a1 corrected Bea, 3 a1 left Bea",
        "identified Ada, corrected Ada, identified Bea, left Bea",
    ),
    "a name that an earlier track bears out": (
        f"{ADA}, 3 a2 entered, 3 a2 identified Ada, 3.5 a2 corrected, 3.5 a2 left",
        "identified Ada, left Ada",
    ),
    "a stranger named after all": (
        "0 a1 entered, 1 a1 stranger stranger_1, 2 a1 identified Ada, 3 a1 left Ada",
        "stranger stranger_1, corrected stranger_1, identified Ada, left Ada",
    ),
    "a stranger who ends in doubt": (
        "0 a1 entered, 1 a1 stranger stranger_1, 9 a1 seen, 10 a1 left",
        "stranger stranger_1, left stranger_1",
    ),
    "a rename": (
        "0 a1 entered, 1 a1 identified Ada, 2 a1 corrected Ada_King, 3 a1 left Ada_King",
        "identified Ada, left Ada_King",
    ),
    "Mia merged into Ada": (
        "0 a1 entered, 1 a1 identified Mia, 2 a1 corrected Ada, 3 a1 left Ada",
        "identified Mia, left Ada",
    ),
    "an ignored face": (
        "0 a1 entered, 1 a1 stranger stranger_1 ignored, 9 a1 seen stranger_1 ignored, 10 a1 left stranger_1 ignored",
        "",
    ),
    "an unclear poster": ("0 a1 entered, 6 a1 seen unclear motionless, 9 a1 left unclear motionless", ""),
    "a portrait that stays does not keep its visit open, until it comes alive": (
        "0 a1 entered, 1 a1 identified Ada, 2 a1 seen Ada motionless, 50 a1 seen Ada motionless, "
        "60 a1 seen Ada, 61 a1 left Ada",
        "identified Ada, left Ada, identified Ada, left Ada",
    ),
    "a glimpse": ("0 a1 entered, 0.4 a1 left", ""),
    "unclear twice": ("0 a1 entered, 2 a1 left, 3 a2 entered, 5 a2 left", "unclear unclear, left unclear"),
    "briefly unclear": ("0 a1 entered, 4 a1 seen, 4.5 a1 identified Ada, 9 a1 left Ada", "identified Ada, left Ada"),
    "long unclear": (
        "0 a1 entered, 6 a1 seen, 7 a1 seen, 8 a1 identified Ada, 9 a1 left Ada",
        "unclear unclear, corrected unclear, identified Ada, left Ada",
    ),
}


@pytest.mark.parametrize(("script", "expected"), CASES.values(), ids=CASES)
def test_visits(script, expected):
    assert announced(script) == expected
