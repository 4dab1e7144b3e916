"""What each hook is told, and in which form."""

import json
from base64 import b64decode
from datetime import datetime
from email.header import decode_header

import cv2
import numpy as np
import pytest

from livefaces.cli.watch_settings import read_settings
from livefaces.errors import UsageError
from livefaces.live.hooks import Hook
from livefaces.live.hooks.alerts import Chooser
from livefaces.live.hooks.mqtt import Mqtt
from livefaces.live.hooks.webhook import Webhook
from livefaces.live.visits import Announcement, Visit
from livefaces.media.picture import Picture
from livefaces.results import Event, EventKind, Status
from tests.live.hooks.receivers import Broker, receiver
from tests.live.hooks.test_delivery import running
from tests.servers import wait_until

PICTURE = Picture.from_array(np.full((1080, 1920, 3), (200, 0, 0), np.uint8))
AFTERNOON = (
    "0 identified Ada, 1 stranger 1, 2 stranger 2, 3 identified Bea, 4 left Ada, 5 left 1, 6 left 2, "
    "7 stranger 3 Yard, 8 identified Ada, 61 stranger 4"
)


def news(kind, who, source="Door", now=0):
    verdict = {"status": Status.KNOWN, "name": who, "label": who}
    if who.isdigit():
        verdict = {"status": Status.STRANGER, "label": f"stranger {who}"}
    event = Event(**verdict, event=EventKind(kind), time=now, source=source, track=1)
    return Announcement(kind, event, Visit(event, datetime.now(), id=who), None if kind == "left" else PICTURE, now)


@pytest.mark.parametrize(
    ("wishes", "times"),
    [
        ({}, [0, 1, 2, 3, 4, 5, 6, 7, 8, 61]),
        ({"events": ["stranger"]}, [1, 2, 7, 61]),
        ({"events": ["stranger", "left"], "quiet_time": 60}, [1, 5, 7, 61]),
        ({"events": ["left"]}, [4, 5, 6]),
        ({"people": ["ADA"]}, [0, 8]),
        ({"people": ["Bea"], "events": ["stranger"]}, [1, 2, 3, 7, 61]),
        ({"quiet_time": 60}, [0, 1, 3, 4, 5, 7, 61]),
    ],
)
def test_a_hook_gets_what_it_chose(wishes, times):
    chooser, steps = Chooser(Hook("", **wishes)), map(str.split, AFTERNOON.split(", "))
    assert [int(now) for now, *step in steps if chooser.wants(news(*step, now=int(now)))] == times


def posted(name, **wishes):
    with receiver() as server, running(Webhook(Hook(f"http://{server.host}", **wishes), "hook", print)) as hook:
        hook.announce(news("identified", name))
    return server.requests[0][1], server.bodies[0]


def test_a_picture_leaves_only_on_request():
    assert "snapshot" not in posted("Ada")[1]
    assert posted("Zoë", sentence=True)[1] == "Zoë is at Door.".encode()
    picture = cv2.imdecode(np.frombuffer(b64decode(posted("Ada", snapshot=True)[1]["snapshot"]), np.uint8), 1)
    assert picture.shape == (540, 960, 3) and np.allclose(picture[9, 9], (200, 0, 0), atol=6)


def test_a_name_stays_text_in_a_header():
    headers, body = posted("李 {source}\r\nClick: x", sentence=True, snapshot=True)
    assert body.startswith(b"\xff\xd8") and "Click" not in headers
    assert decode_header(headers["Message"])[0][0].decode().startswith("李 {source}\\")


def test_the_broker_counts_everybody_and_retains_no_picture(program, tmp_path):
    with Broker(program, tmp_path) as broker, broker.subscribed() as messages:
        hook = Hook(f"mqtt://{broker.host}", ["stranger"], snapshot=True, sentence=True)
        with running(Mqtt(hook, ["Door"], print)) as mqtt:
            mqtt.announce(news("identified", "Ada"))
            mqtt.announce(news("stranger", "1"))
        wait_until(lambda: ("livefaces/status", "offline") in messages)
        retained = broker.retained()
    (event,) = (json.loads(text) for topic, text in messages if topic.endswith("door/event"))
    assert event["sentence"] == "A stranger is at Door (stranger 1)."
    assert [topic for topic, _ in messages].count("livefaces/door/snapshot") == 1
    assert json.loads(retained["livefaces/door/visitors"])["total"] == 2 and "livefaces/door/snapshot" not in retained


def settings(folder, text):
    (folder / "door.toml").write_text(text)
    return read_settings(folder / "door.toml")


def test_the_settings_give_each_hook_its_own_wishes(tmp_path):
    read = settings(tmp_path, 'webhook = ["a", {url = "b", people = ["Ada"]}]\n[mqtt]\nurl = "c"\nquiet_time = 9')
    assert (read["webhook"], read["mqtt"]) == ([Hook("a"), Hook("b", people=["Ada"])], Hook("c", quiet_time=9))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('events = ["strangers"]', 'no event "strangers"'),
        ("people = []", "takes a list"),
        ("people = [1]", "takes a list"),
        ("quiet_time = nan", "quiet time"),
        ('snapshot = "no"', "true or false"),
        ("keep_faces = 1", "Move it above"),
    ],
)
def test_a_mistaken_wish_is_refused(line, said, tmp_path):
    with pytest.raises(UsageError, match=said):
        settings(tmp_path, f'[[webhook]]\nurl = "http://hub/hush"\n{line}')
