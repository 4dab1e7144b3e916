"""The resolver on scores alone. No network is loaded."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livefaces import Candidate, Reason
from livefaces.identity.calibration import probability
from livefaces.identity.matcher import Match
from livefaces.identity.resolver import judge, resolve
from livefaces.identity.strangers import StrangerBook
from livefaces.tracking.evidence import share_a_frame
from tests.identity.made_up import face, stranger


def told(*videos, book=None, holders=None):
    def word(each):
        return f"{each.reason}{f' {each.number}' * bool(each.number)}" if each.reason else each.label

    return [word(each) for video in resolve(videos, book or StrangerBook(), holders) for each in video]


@pytest.mark.parametrize(
    ("odds", "clarity", "flaw", "expected"),
    [
        (3.0, 0.9, None, "Ada"),
        (3.0, 0.4, Reason.TURNED, "Ada"),
        (3.0, 0.9, Reason.BRIEF, "Ada"),
        (2.9, 0.9, None, "lookalike"),
        (-2.9, 0.9, None, "lookalike"),
        (-3.0, 0.9, None, "stranger"),
        (-3.0, 0.6, Reason.COVERED, "covered"),
        (-4.5, 0.6, Reason.COVERED, "stranger"),
        (-9.0, 0.9, Reason.BRIEF, "brief"),
        (-9.0, 0.4, Reason.DARK, "dark"),
        (-1.0, 0.6, Reason.TURNED, "turned"),
        (1.0, 0.6, Reason.TURNED, "lookalike"),
    ],
)
def test_a_face_alone(odds, clarity, flaw, expected):
    verdict = judge(Match((Candidate("Ada", 0.5, probability(odds), 1, odds),), -odds), clarity, flaw, bar=3.0)
    assert (verdict.reason or verdict.label) == expected
    assert verdict.confidence == (0 if verdict.reason else probability(abs(odds)))


NAMES = {
    "the surer": ([face("Ada", (0, 5), odds=4), face("Ada", (0, 5), odds=12)], ["duplicate", "Ada"]),
    "a small glimpse that ends first": (
        [face("Ada", (0, 0.9), odds=12, width=35), face("Ada", (0.5, 7.5), odds=10, width=107)],
        ["duplicate", "Ada"],
    ),
    "a large sister who stays": (
        [face("Ada", (0, 2), odds=18, width=50), face("Ada", (0, 9), odds=4, width=150)],
        ["Ada", "duplicate"],
    ),
    "a portrait": ([face("Ada", (0, 9), odds=30, motionless=True), face("Ada", (3, 5), odds=4)], ["duplicate", "Ada"]),
    "a portrait alone": ([face("Ada", (0, 9), motionless=True)], ["Ada"]),
    "one in the other's gap": ([face("Ada", (0, 1), (3, 4)), face("Ada", (1.1, 2.9))], ["Ada", "Ada"]),
    "two people": ([face("Ada", (0, 5)), face("Bea", (0, 5))], ["Ada", "Bea"]),
    "one photo": ([face("Ada", (0, 0), odds=9), face("Ada", (0, 0))], ["duplicate", "Ada"]),
    "a loser takes the name from nobody": (
        [face("Ada", (0, 2), odds=20), face("Ada", (1, 4), odds=12), face("Ada", (3, 5), odds=4)],
        ["Ada", "duplicate", "Ada"],
    ),
}
NUMBERS = {
    "back again": (
        [stranger(1, 0, 1), stranger(2, 2, 3), stranger(1, 4, 5)],
        ["stranger 1", "stranger 2", "stranger 1"],
    ),
    "twins": ([stranger(1, 0, 2), stranger(1, 1, 3)], ["stranger 1", "stranger 2"]),
    "a look-alike": ([stranger(1, 0, 1, "lookalike"), stranger(1, 2, 3)], ["lookalike 1", "stranger 1"]),
    "too poor to group": ([stranger(1, 0, 1, "dark")], ["dark"]),
    "the weaker of two": ([stranger(1, 0, 1, "Ada", odds=4), face("Ada", (0, 1))], ["duplicate 1", "Ada"]),
    "the user's merge": ([stranger(1, 0, 2, number=7), stranger(2, 1, 3, number=7)], ["stranger 7", "stranger 7"]),
}


@pytest.mark.parametrize(("faces", "expected"), (NAMES | NUMBERS).values(), ids=NAMES | NUMBERS)
def test_faces_together(faces, expected):
    assert told(faces) == expected


def test_videos_share_strangers_but_no_frames():
    video = [face("Ada", (0, 1)), stranger(1, 0, 1)]
    assert told(video, video) == ["Ada", "stranger 1"] * 2


@pytest.mark.parametrize(("rival", "expected"), [(11, ["Ada", "duplicate"]), (13, ["duplicate", "Ada"])])
def test_live_a_name_changes_hands_only_for_a_clearly_stronger_face(rival, expected):
    assert told([face("Ada", (0, 1), odds=10), face("Ada", (0, 1), odds=rival, track=2)], holders={1}) == expected


def test_live_two_who_turn_out_to_be_in_one_frame_part_with_their_number():
    book = StrangerBook()
    book.number(stranger(1, 0, 1), set())
    both = [stranger(1, 0, 2, number=1), stranger(1, 1, 3, number=1)]
    assert told(both, book=book, holders=set()) == ["stranger 1", "stranger 2"]


@st.composite
def faces(draw):
    times = sorted(draw(st.sets(st.integers(0, 20), min_size=2, max_size=6)))
    who, spans = (
        draw(st.sampled_from(["Ada", "Ada", "Bea", "stranger", "lookalike", "dark"])),
        zip(times[::2], times[1::2], strict=False),
    )
    facts = {"odds": draw(st.floats(3, 30)), "width": draw(st.integers(20, 200)), "motionless": draw(st.booleans())}
    return face(who, *spans, signature=stranger(draw(st.integers(1, 2)), 0, 0).signature, **facts)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(faces(), max_size=7))
def test_what_holds_for_any_faces(before):
    book = StrangerBook()
    (after,) = resolve([before], book)
    assert resolve([after], book) == [after]
    for one, other in combinations(after, 2):
        met = any(a <= d and c <= b for a, b in one.spans for c, d in other.spans)
        assert share_a_frame(one.spans, other.spans) == met
        assert not (met and ((one.name and one.name == other.name) or (one.number and one.number == other.number)))
    for alone, resolved in zip(before, after, strict=True):
        assert (resolved.name, resolved.confidence) in ((alone.name, alone.confidence), (None, 0))
        if alone.name and not resolved.name:  # only to somebody who did keep it
            assert any(each.name == alone.name and share_a_frame(each.spans, alone.spans) for each in after)
        assert bool(resolved.number) == (not resolved.name and resolved.reason != "dark")
