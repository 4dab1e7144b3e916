import subprocess

import numpy as np
import pytest

from livefaces.archive.joining import Joiner, joined
from livefaces.archive.plan import MOST_SEGMENTS, cut, shares_of
from livefaces.archive.segments import Segment
from livefaces.outputs.videos import BOX_ROW
from tests.identity.made_up import face


def piece(who, first, last, *, x=0, **facts):
    """At one frame a second, on either side of a boundary at frame 10, with an overlap of two frames."""
    boxes = np.array([(frame, frame, 0, x, 0, 50, 50) for frame in range(first, last + 1)], BOX_ROW)
    return face(who, (first, min(last, 9) if first < 10 else last), track=1 + (first >= 10), boxes=boxes, **facts)


def join(before, after):
    joiner = Joiner({1: before.boxes, 2: after.boxes}.get)
    joiner.add(0, [before])
    joiner.add(10, [after])
    return joiner.take()


@pytest.mark.parametrize(
    ("before", "after", "one"),
    [
        (piece("Ada", 0, 11), piece("Ada", 10, 20), True),
        (piece("Ada", 0, 11), piece("Ada", 11, 20), True),  # hidden at the boundary
        (piece("stranger", 0, 11), piece("stranger", 10, 20), True),
        (piece("Ada", 0, 11), piece("unclear", 10, 11), True),  # the verdict was given on these frames too
        (piece("Ada", 0, 11), piece("unclear", 10, 20), False),
        (piece("unclear", 0, 11), piece("Ada", 10, 20), False),
        (piece("Ada", 0, 11), piece("stranger", 10, 11), False),
        (piece("Ada", 0, 11), piece("Bea", 10, 20), False),
        (piece("Ada", 0, 11), piece("Ada", 10, 20, x=40), False),
        (piece("stranger", 0, 11, number=1), piece("stranger", 10, 20, number=2), False),  # the user split them
        (piece("Ada", 0, 9), piece("Ada", 10, 20), False),  # a cut at the boundary
    ],
)
def test_what_joins(before, after, one):
    assert len(join(before, after)) == 2 - one


@pytest.mark.parametrize(
    ("spans", "final"),
    [
        ([(0, 1), (2, 5)], 2),
        ([(0, 1), (2, 6)], 1),  # it may come back from hiding
        ([(0, 1), (2, 3), (3, 9)], 1),
        ([(0, 2), (1, 4), (3, 9)], 0),  # a name lost to the third is free for the first
        ([(0, 4), (1, 2), (3, 9)], 0),
    ],
)
def test_what_the_next_segment_cannot_change_is_given_early(spans, final):
    joiner, faces = Joiner({}.get), [face("Ada", span) for span in spans]
    joiner.add(0, faces)
    assert (joiner.take(10), joiner.take()) == ([[it] for it in faces[:final]], [[it] for it in faces[final:]])


def test_a_whole_has_its_surest_verdict_and_all_its_time():
    (chain,) = join(piece("Ada", 0, 11, odds=4), piece("Ada", 10, 20, odds=9))
    assert (joined(chain).candidates[0].odds, joined(chain).start, joined(chain).spans) == (9, 0, ((0, 9), (10, 20)))


@pytest.mark.parametrize(
    ("duration", "start", "end", "stored", "edges"),
    [
        (600, 0, np.inf, [], [0, np.inf]),
        (1500, 0, np.inf, [], [0, 500, 1000, np.inf]),
        (1500, 100, 900, [], [100, 500, 900]),
        (10, 20, np.inf, [], [20, np.inf]),
        (1500, 600, 700, [(0, 500), (500, 1000), (1000, np.inf)], [500, 1000]),
        (1500, 0, np.inf, [(100, 200)], [0, 100, 200, 633, 1067, np.inf]),
        (1500, 150, 400, [(0, 50), (100, 200), (300, 500)], [100, 200, 300, 500]),
    ],
)
def test_segments_cover_the_range_and_leave_the_stored_as_they_are(duration, start, end, stored, edges):
    firsts, lasts, _ = np.round(cut(duration, start, end, stored)).T.tolist()
    assert (firsts, lasts) == (edges[:-1], edges[1:])


@pytest.mark.parametrize(
    ("seconds", "total", "jobs", "starts"),
    [
        (240, 240, 2, [10]),
        (240, 240, 4, [10, 70, 130, 190]),
        (100, 100, 16, [10, 60]),
        (60, 60, 16, [10]),
        (400, 800, 4, [10, 210]),
        (400, 1600, 4, [10]),
        (0, 0, 4, [10]),
    ],
)
def test_a_segment_is_cut_again_only_for_idle_workers(videos, seconds, total, jobs, starts):
    shares = shares_of(Segment(str(videos / "c.mp4"), 10, np.inf, seconds), total, jobs)
    assert [(each.start, each.end) for each in shares] == list(zip(starts, [*starts[1:], np.inf], strict=True))
    assert sum(each.seconds for each in shares) == seconds


def test_a_video_in_which_nothing_can_be_skipped_is_not_cut_again(videos, tmp_path, program):
    subprocess.run([program("ffmpeg"), "-v", "error", "-i", videos / "c.mp4", tmp_path / "raw.h264"], check=True)
    assert len(shares_of(Segment(str(tmp_path / "raw.h264"), 0, np.inf, 240), 240, 4)) == 1


def test_a_wild_duration_makes_a_bounded_plan():
    assert len(cut(1e12, 0, np.inf)) == MOST_SEGMENTS
