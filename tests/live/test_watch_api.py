import threading

import cv2
import pytest

from livefaces import Recognizer, Source, UsageError
from livefaces.live import Watch
from tests.camera import StandInCamera
from tests.scenes import ORL, photo, scene


@pytest.fixture
def camera(monkeypatch):
    views = [scene((photo("s5", number), 240, 180, 130)) for number in range(5, 10) for _ in range(3)]
    return StandInCamera(monkeypatch, [cv2.cvtColor(view, cv2.COLOR_GRAY2BGR) for view in views])


def events_of(watch):
    timer = threading.Timer(30, watch.stop)  # only a failing test waits for it
    timer.daemon = True
    timer.start()
    yield from (event for result in watch for event in result.events)
    timer.cancel()


def test_a_pulled_cable_ends_tracks_and_jobs_still_run(knows_three, camera):
    told = []

    def plug_in():
        camera.plugged_in = True
        return threading.current_thread()

    with Watch(knows_three) as watch:
        for event in events_of(watch):
            told.append(event.event)
            if event.name and event.event == "identified":
                assert watch.rate > 0 and watch.delay > 0
                camera.plugged_in = False
                if "source_back" in told:
                    watch.stop()
            elif event.event == "source_lost":
                assert watch.health()[0].state == "lost"
                job, failing = watch.submit(plug_in), watch.submit(lambda: 1 / 0)
        unrun = watch.submit(plug_in)
    visit = ["entered", "identified", "left"]
    assert told == [*visit, "source_lost", "source_back", *visit]
    assert job.result(0) is threading.current_thread() and isinstance(failing.exception(0), ZeroDivisionError)
    assert unrun.cancelled() and watch.submit(plug_in).cancelled() and not camera.in_use


def test_an_enrolment_by_another_program_is_picked_up(camera, tmp_path):
    with Recognizer() as recognizer, Recognizer() as other, Watch(recognizer) as watch:
        for event in events_of(watch):
            if event.event == "stranger":
                other.enrol("Ada", *ORL["s5"][:5])
            elif event.name:
                watch.stop()
    assert (event.event, event.name) == ("left", "Ada")


def test_sources_of_one_name_are_told_apart(knows_three):
    sources = "rtsp://a:1@127.0.0.1/x", "rtsp://a:2@127.0.0.1/x", Source(1, "rtsp://127.0.0.1/x")
    watch = Watch(knows_three, *sources)  # never opened
    assert [source.name for source in watch.sources] == [f"rtsp://127.0.0.1/x{end}" for end in ("", " (2)", " (3)")]
    with pytest.raises(UsageError, match="with"):
        next(iter(watch))
