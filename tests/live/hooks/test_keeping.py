from datetime import datetime, timedelta

import numpy as np

from livefaces.identity import visitors
from livefaces.identity.visitors import Visitors
from livefaces.live import Watch
from livefaces.live.hooks import Hooks, hooks
from livefaces.media.picture import Frame
from livefaces.results import Appearance, Event, EventKind, Face, FrameResult, Status
from tests.servers import wait_until
from tests.visits import keep_visitor

CROPS = np.random.default_rng(0).integers(0, 256, (20, 112, 92), np.uint8)


def stranger(track):
    who = {
        "status": Status.STRANGER,
        "label": f"stranger {track}",
        "source": "camera 0",
        "track": track,
        "number": track + 1,
    }
    events = [Event(**who, event=kind, time=0) for kind in (EventKind.ENTERED, EventKind.STRANGER, EventKind.LEFT)]
    return FrameResult(
        "camera 0", None, (), events, [Appearance(**who, start=0, end=1, boxes=None, views=None, crops=CROPS)]
    )


def test_expired_faces_leave_the_file_at_the_start_and_later(knows_three, monkeypatch):
    gallery = knows_three.gallery

    def keep_expired():
        keep_visitor(gallery, CROPS, "door", datetime.now() - timedelta(2), keep_days=1)

    def erased():
        return not any(row.tobytes() in gallery.path.read_bytes() for row in CROPS[0, :3])

    keep_expired()
    assert not erased()
    with Hooks(Watch(knows_three), print):
        wait_until(erased)
        keep_expired()
        monkeypatch.setattr(hooks, "PURGE_SECONDS", 0)
        wait_until(erased)


def test_visits_end_while_no_frames_come_and_kept_faces_are_bounded(knows_three, monkeypatch):
    monkeypatch.setattr(visitors, "MOST_VISITS", 2)
    reports = []
    with Hooks(Watch(knows_three), reports.append, keep_faces=1, visit_gap=0.1) as all_hooks:
        for track in range(3):
            all_hooks.take(stranger(track))
        wait_until(lambda: reports)
    assert [visitor.samples for visitor in Visitors(knows_three.gallery).all()] == [visitors.CROPS_A_VISIT] * 2
    assert "keeps 2 visits" in reports[0] and "dropped 1" in reports[1]


def test_each_numbered_face_in_a_crowd_is_logged_with_its_own_times(knows_three, monkeypatch):
    """An unclear face without a number keeps the shared visit open from 0 to 100 s."""
    steps = [(0, 1, None, "entered"), (10, 2, 1, "entered"), (11.6, 2, 1, "left"), (20, 3, 2, "entered")]
    steps += [(23, 3, 2, "left"), (25, 4, 2, "entered"), (26, 4, 2, "left"), (90, 5, 1, "entered"), (92, 5, 1, "left")]
    steps += [(100, 1, None, "left")]
    origin = hooks.steady_time() - 100
    now = origin
    monkeypatch.setattr(hooks, "steady_time", lambda: now)
    with Hooks(Watch(knows_three), print, keep_faces=1) as all_hooks:
        for seconds, track_id, number, kind in steps:
            now = origin + seconds
            fields = {"source": "camera 0", "track": track_id, "number": number}
            ended = (Appearance(**fields, start=0, end=1, crops=CROPS),) if kind == "left" else ()
            event = Event(**fields, event=EventKind(kind), time=seconds)
            all_hooks.take(FrameResult("camera 0", None, (), (event,), ended))
            all_hooks.take(
                FrameResult("camera 0", Frame(None, seconds, 0), (Face(track=1, box=None),) * (seconds < 100))
            )
    durations = [(visit.number, round(visit.end - visit.start, 1)) for visit in knows_three.gallery.visits()]
    assert durations == [(1, 1.6), (2, 6), (1, 2)]
