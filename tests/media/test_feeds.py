import io
import threading
import time
import traceback
from base64 import b64encode
from http.server import BaseHTTPRequestHandler
from itertools import cycle
from types import SimpleNamespace

import cv2
import numpy as np
import psutil
import pytest
from PIL import Image

from livefaces.errors import MediaError
from livefaces.media import feed, streams
from livefaces.media.feeds import CLOSE_SECONDS, Feeds
from livefaces.media.source import Source
from tests.camera import StandInCamera
from tests.forms import encoded
from tests.media.polling import changes, until
from tests.servers import RtspServer, free_port, http_server, wait_until

PASSWORD = "hun@t/er#2"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(feed, "FIRST_RETRY_SECONDS", 0.05)
    monkeypatch.setattr(feed, "LONGEST_RETRY_SECONDS", 0.1)


@pytest.fixture
def camera(monkeypatch, scenes):
    return StandInCamera(monkeypatch, [scene[..., ::-1] for scene in scenes], rate=100)


@pytest.fixture
def server(program, clean_clip, tmp_path):
    with RtspServer(program, clean_clip, tmp_path, PASSWORD) as server:
        yield server


def test_a_file_plays_at_its_own_speed_and_a_slow_reader_gets_the_newest(clean_clip, tmp_path, which_scene, held):
    path, before = encoded("a.mp4", "-frames 10 -c copy")(clean_clip, tmp_path), held()
    with Feeds([Source(path)]) as feeds:
        wait_until(lambda: feeds.health()[0].state == "ended")
        assert not feeds.finished
        last, end = feeds.poll(0)
        assert (last.frame.index, last.time, which_scene(last.frame.picture)) == (9, 0.36, 9)
        assert (end.kind, end.time, end.reason, feeds.finished) == ("ended", 0.36, "", True)
        assert feeds.health()[0].dropped == 9
    assert held() == before


def test_no_frame_of_a_file_comes_early_and_a_broken_file_says_why_it_ended(clean_clip, tmp_path):
    path = encoded("a.mkv", "-c copy")(clean_clip, tmp_path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    began = time.monotonic()
    with Feeds([Source(path)]) as feeds:
        arrivals = until(feeds, "ended")
    assert all(arrival.received - began >= arrival.time for arrival in arrivals)
    assert arrivals[-1].time > 0.3 and "cut short" in arrivals[-1].reason


def test_a_camera_is_set_up_read_and_released(camera, which_scene, held):
    before = held()
    with Feeds([Source(0, size_wh=(640, 480), rate=15)]) as feeds:
        wait_until(lambda: feeds.health()[0].dropped > 3)
        (arrival,) = feeds.poll(0)
        assert which_scene(arrival.frame.picture) == arrival.frame.index % 50
        assert 0 < feeds.health()[0].rate < 200
    assert camera.opened_on == [threading.current_thread()]
    assert {cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FPS: 15}.items() <= camera.settings.items()
    assert (camera.in_use, held()) == (False, before)


def test_a_camera_comes_back_after_unplugging_and_freezing(camera, monkeypatch):
    with Feeds([Source(0)]) as feeds:
        arrivals = until(feeds, "frame")
        camera.plugged_in = False
        arrivals += until(feeds, "lost")
        camera.plugged_in = True
        arrivals += until(feeds, "back")
        camera.running.clear()
        with monkeypatch.context() as patch:
            patch.setattr(feed, "CAMERA_SILENCE_SECONDS", 0.1)
            arrivals += until(feeds, "lost")
        assert "frozen" in arrivals[-1].reason
        camera.running.set()
        arrivals += until(feeds, "back")
    assert changes(arrivals) == ["lost", "back"] * 2


@pytest.mark.parametrize(("other", "message"), [(7, "camera 7: "), (0, "camera 0: "), ("gone.mp4", "no such file")])
def test_a_source_that_cannot_open_is_refused_and_the_others_are_released(other, message, camera):
    with pytest.raises(MediaError, match=message), Feeds([Source(0), Source(other)], patient=True):
        pass
    assert not camera.in_use


def test_a_stream_survives_a_stop_and_a_freeze_while_the_camera_goes_on(
    server, camera, which_scene, monkeypatch, capfd, held
):
    monkeypatch.setattr(streams, "SILENCE_SECONDS", 1.5)
    assert {c.laddr.ip for c in psutil.Process(server.processes[0].pid).net_connections()} == {"127.0.0.1"}
    before, door, desk = held(), Source(server.url), Source(0)
    with Feeds([door, desk]) as feeds:
        arrivals = until(feeds, "frame", door)
        for interrupt, resume in [(server.stop, server.start), (server.freeze, server.thaw)]:
            interrupt()
            arrivals += until(feeds, "lost") + until(feeds, "frame", desk)
            assert [health.state for health in feeds.health()] == ["lost", "live"]
            resume()
            arrivals += until(feeds, "back") + until(feeds, "frame", door)
    at_door = [arrival for arrival in arrivals if arrival.source == door]
    assert changes(at_door) == ["lost", "back"] * 2
    assert [arrival.time for arrival in at_door] == sorted(arrival.time for arrival in at_door)
    assert len({which_scene(arrival.frame.picture) for arrival in at_door if arrival.frame}) > 2
    assert "hun" not in repr(arrivals) + repr(feeds.health())
    assert capfd.readouterr() == ("", "")
    wait_until(lambda: held() == before)


@pytest.mark.parametrize("while_opening", [False, True])
def test_closing_does_not_wait_for_a_frozen_server(while_opening, server, monkeypatch, held):
    monkeypatch.setattr(streams, "SILENCE_SECONDS", 600)
    monkeypatch.setattr(streams, "OPEN_SECONDS", 600)
    monkeypatch.setitem(CLOSE_SECONDS, "stream", 0.05)
    before = held()
    if while_opening:
        server.freeze()
    with Feeds([Source(server.url)], patient=while_opening) as feeds:
        server.freeze()
        wait_until(lambda: not feeds.poll(0.3))
    assert held() != before
    server.thaw()
    wait_until(lambda: held() == before)


def test_a_lone_stream_that_fails_is_refused_without_its_password(server, monkeypatch, capfd):
    def refusal(address):
        with pytest.raises(MediaError) as caught, Feeds([Source(address)]):
            pass
        assert "hun" not in "".join(traceback.format_exception(caught.value))
        return str(caught.value)

    assert "the login was refused" in refusal(server.url.replace("er#2", "er#3"))
    assert "Connection refused" in refusal(server.url.replace(server.host, f"127.0.0.1:{free_port()}"))
    monkeypatch.setattr(streams, "OPEN_SECONDS", 0.3)
    server.freeze()
    assert refusal(server.url).startswith(f"rtsp://{server.host}/door: no answer in time")
    assert capfd.readouterr() == ("", "")


def test_a_patient_feed_waits_for_its_stream(server):
    server.stop()
    with Feeds([Source(server.url)], patient=True) as feeds:
        arrivals = until(feeds, "lost")
        server.start()
        assert changes(arrivals + until(feeds, "frame")) == ["lost", "back"]


def test_mjpeg_over_http_with_a_password(scenes, which_scene):
    class Webcam(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != "Basic " + b64encode(f"ada:{PASSWORD}".encode()).decode():
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="webcam"')
                return self.end_headers()
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for scene in cycle(scenes):
                Image.fromarray(scene).save(jpeg := io.BytesIO(), "JPEG")
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg.getvalue() + b"\r\n")
                time.sleep(0.02)

    with http_server(Webcam) as host, Feeds([Source(f"http://ada:{PASSWORD}@{host}/video")]) as feeds:
        frames = [until(feeds, "frame")[-1].frame for _ in range(5)]
    assert [which_scene(frame.picture) for frame in frames] == [frame.index % 50 for frame in frames]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_source_is_turned_upright(degrees, monkeypatch, scenes):
    StandInCamera(monkeypatch, [np.rot90(scenes[7][..., ::-1], degrees // 90).copy()])
    with Feeds([Source(0, rotate=degrees)]) as feeds:
        picture = until(feeds, "frame")[0].frame.picture
    assert np.abs(picture.rgb().astype(int) - scenes[7]).max() <= 2


@pytest.mark.parametrize("interval", [1, 30])
def test_a_slow_decoder_skips_to_a_keyframe_after_the_backlog(interval, monkeypatch):
    now = 0.0
    monkeypatch.setattr(streams, "monotonic", lambda: now)

    def network():
        nonlocal now
        for index in range(600):
            now = max(now, index / 30)
            yield SimpleNamespace(index=index, is_keyframe=index % interval == 0)

    previous = -1
    for packet in streams.keeping_up(network()):
        assert packet.is_keyframe or packet.index == previous + 1
        assert now - packet.index / 30 < 1
        now, previous = now + 2 / 30, packet.index  # decoding takes twice the time that there is
    assert previous >= 540
