"""The real command, left running against real servers."""

import json
import time
from statistics import median

import av
import jinja2
import numpy as np
import pytest

from livefaces.demo.film import write_film
from tests.live.command import Watching
from tests.live.hooks.receivers import Broker, receiver
from tests.scenes import ORL, photo, scene
from tests.servers import RtspServer, wait_until

PASSWORD = "hu#sh/p@ss"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Somebody who stays. It is short, so that keyframes come often when it is sent round and round."""
    write_film(path := tmp_path_factory.mktemp("clip") / "stays.mp4", [(0.6, [ORL["s5"][5:]])], (320, 240), 15)
    return path


def test_it_outlives_its_stream_tells_every_hook_and_leaks_no_password(program, clip, tmp_path, knows_three):
    gallery, settings = knows_three.gallery, tmp_path / "door.toml"
    with (
        RtspServer(program, clip, tmp_path, PASSWORD) as stream,
        Broker(program, tmp_path, "hush") as broker,
        broker.subscribed() as messages,
        receiver() as webhook,
    ):
        settings.touch(0o600)
        settings.write_text(f"""
            gallery = "{gallery.path.name}"
            mqtt = "mqtt://door:hush@{broker.host}"
            webhook = "http://{webhook.host}/hush"
            keep_sightings = 1
            visit_gap = 600
            [[source]]
            address = "{stream.url}"
        """)
        with Watching("--settings", settings) as watch:
            assert watch.expect("identified")["name"] == "s5"
            stream.stop()
            watch.expect("left")
            watch.expect("source_lost")
            stream.start()
            watch.expect("source_back")
            assert watch.expect("identified")["name"] == "s5"
            assert watch.stop() == 0
        wait_until(lambda: messages[-1] == ("livefaces/status", "offline"))
        retained = broker.retained()

    assert watch.events[-1]["event"] == "left"
    told = [body["event"] for body in webhook.bodies]
    assert told == ["identified", "source_lost", "source_back", "left"]
    assert [sighting.name for sighting in gallery.sightings()] == ["s5"]

    def said_on(topic):
        return [text for each, text in messages if each == topic]

    entities = {topic.split("/")[1]: json.loads(text) for topic, text in retained.items() if topic.endswith("/config")}
    published = [json.loads(text) for text in said_on(entities["event"]["state_topic"])]
    assert published == [body | {"event_type": body["event"]} for body in webhook.bodies]
    assert set(told) <= set(entities["event"]["event_types"])
    assert said_on(entities["event"]["availability"][0]["topic"]) == ["online", "offline"]
    assert said_on(entities["binary_sensor"]["state_topic"])[-4:] == ["online", "offline"] * 2
    count = jinja2.Template(entities["sensor"]["value_template"])
    counts = [count.render(value_json=json.loads(text)) for text in said_on(entities["sensor"]["state_topic"])]
    assert counts[-2:] == ["1", "0"] and "s5" not in str(retained)

    everything = str([watch.events, watch.errors, messages, webhook.bodies, gallery.path.read_bytes()])
    assert stream.host in everything
    assert not any(secret in everything for secret in ("hu#sh", "hu%23sh", "p@ss", "p%40ss", "hush"))


def test_wrong_passwords_are_reported_unquoted_and_a_killed_watch_goes_offline(program, clip, tmp_path, three_people):
    with RtspServer(program, clip, tmp_path, "right") as stream, Broker(program, tmp_path, "right") as broker:
        source = stream.url.replace("right", "hush"), "--gallery", three_people
        with (
            Watching(*source, "--mqtt", f"mqtt://door:hush@{broker.host}/refused") as refused,
            Watching(*source, "--mqtt", f"mqtt://door:right@{broker.host}") as killed,
        ):
            wait_until(lambda: all(part in str(refused.errors) for part in ("login was refused", "Not authorized")))
            wait_until(lambda: broker.retained().get("livefaces/status") == "online")
            killed.process.kill()
            wait_until(lambda: broker.retained()["livefaces/status"] == "offline")
    assert "hush" not in str([refused.events, refused.errors])


# Each frame carries the clock at its making, in 32 squares. The slowed command prints its age after the result.
SLOWED = """
import sys, time
from livefaces.cli import main
from livefaces.pipeline import Pipeline

def slow_step(pipeline, frame, step=Pipeline.step):
    began, result = time.monotonic(), step(pipeline, frame)
    time.sleep(max(0, began + 0.2 - time.monotonic()))
    made = sum(int(level > 128) << bit for bit, level in enumerate(frame.picture.luma[5, 5::10]))
    print("age", (round(1000 * time.monotonic()) - made) % 2**32 / 1000, file=sys.stderr, flush=True)
    return result

Pipeline.step = slow_step
main()
"""


def test_at_five_frames_a_second_the_delay_stays_under_half_a_second(program, clip, tmp_path, three_people):
    image, frames = scene((photo("s5"), 160, 130, 100), size_wh=(320, 240)), 0
    with (
        RtspServer(program, clip, tmp_path) as stream,
        av.open(stream.url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as camera,  # takes the clip's place
        Watching(stream.url, "--patient", "--gallery", three_people, python=("-c", SLOWED)) as watch,
    ):
        video = camera.add_stream("libx264", 30, {"preset": "ultrafast", "tune": "zerolatency", "g": "15"})
        video.cctx.width, video.cctx.height, video.cctx.thread_count = 320, 240, 1
        began = time.monotonic()
        while len(ages := [float(line[4:]) for line in watch.errors if line.startswith("age")]) < 12:
            assert frames < 1000, watch.errors
            time.sleep(max(0, began + frames / 30 - time.monotonic()))
            image[:10] = np.repeat(255 * (round(1000 * time.monotonic()) >> np.arange(32) & 1), 10)
            camera.mux(video.encode(av.VideoFrame.from_ndarray(image, format="gray")))
            frames += 1
    # A queue would be over a second deep by now. The median forgives a busy machine its hiccups.
    assert 0.2 <= median(ages[-5:]) < 0.5, ages
