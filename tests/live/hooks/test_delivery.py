import json
import re
import signal
import threading
from base64 import b64decode
from contextlib import ExitStack, contextmanager
from time import monotonic

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from livefaces.errors import UsageError
from livefaces.live.hooks import outbox, webhook
from livefaces.live.hooks.discovery import slugs
from livefaces.live.hooks.mqtt import Mqtt
from livefaces.live.hooks.webhook import Webhook
from livefaces.live.visits import Announcement
from livefaces.results import Event, EventKind
from tests.live.hooks.receivers import Broker, receiver
from tests.servers import free_port, make_certificate, wait_until


def news(time=0):
    return Announcement("source_back", Event(event=EventKind.SOURCE_BACK, time=time, source="Door"))


@contextmanager
def running(hook, flush_seconds=20):
    hook.start()
    try:
        yield hook
    finally:
        hook.close(monotonic() + flush_seconds)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(outbox, "FIRST_RETRY_SECONDS", 0.01)


@pytest.mark.parametrize(
    ("answers", "times", "reported"),
    [
        ([200, 204], [0, 1], []),
        ([503, 503, 429, 200, 200], [0, 0, 0, 0, 1], ["status 503", "status 429", "working again"]),
        ([404, 200], [0, 1], ["status 404", "dropped 1 event", "working again"]),
        ([302, 307], [0, 1], ["redirect", "dropped 1 event", "dropped 1 event"]),
    ],
)
def test_webhook_answers(answers, times, reported):
    reports = []
    with receiver(iter(answers).__next__) as server:
        url = f"http://door:p%2Fw@d@{server.host}/hook/é?key=1"
        with running(Webhook(url, "the webhook", reports.append)) as hook:
            hook.announce(news(0))
            hook.announce(news(1))
    assert [body["time"] for body in server.bodies] == times
    assert {path for path, _ in server.requests} == {"/hook/%C3%A9?key=1"}
    assert b64decode(server.requests[0][1]["Authorization"].split()[1]) == b"door:p/w@d"
    assert all(part in line for part, line in zip(reported, reports, strict=True))


def test_a_stuck_receiver_costs_the_oldest_events_and_no_waiting(monkeypatch):
    monkeypatch.setattr(outbox, "CAPACITY", 3)
    reports, released = [], threading.Event()
    with (
        receiver(lambda: released.wait(30) and 200) as server,
        running(Webhook(f"http://{server.host}", "hook", reports.append)) as hook,
    ):
        hook.announce(news(0))
        wait_until(lambda: server.bodies)
        for time in range(1, 10):
            hook.announce(news(time))
        released.set()
    assert [body["time"] for body in server.bodies] == [0, 7, 8, 9]
    assert reports == ["hook: dropped 6 events."]


def test_an_unanswered_event_is_not_sent_twice(monkeypatch):
    monkeypatch.setattr(webhook, "ANSWER_SECONDS", 0.1)
    reports, released = [], threading.Event()
    with receiver(lambda: released.wait(30) and 200) as server:
        with running(Webhook(f"http://{server.host}", "hook", reports.append)) as hook:
            hook.announce(news())
        wait_until(lambda: server.bodies)
        released.set()
    assert len(server.bodies) == 1 and "no answer" in reports[0]


@pytest.mark.parametrize(("stale_seconds", "flush_seconds"), [(0.1, 20), (300, 0)], ids=["stale", "closing"])
def test_what_a_dead_receiver_misses_is_counted(monkeypatch, stale_seconds, flush_seconds):
    monkeypatch.setattr(outbox, "STALE_SECONDS", stale_seconds)
    reports = []
    with running(Webhook(f"http://127.0.0.1:{free_port()}/hush", "hook", reports.append), flush_seconds) as hook:
        for time in range(3):
            hook.announce(news(time))
        wait_until(lambda: reports)
    assert sum(map(int, re.findall(r"dropped (\d+)", " ".join(reports)))) == 3
    assert "cannot be reached" in reports[0] and "hush" not in str(reports)


@pytest.mark.parametrize(
    "url",
    [
        "door:hush@127.0.0.1",
        "ftp://127.0.0.1/hush",
        "{}://door:hush/x@127.0.0.1",
        "{}://localhost:12/hush@127.0.0.1",
        "{}://door:hush@127.0.0.1:99999",
        "{}://door:hush@[::1",
        "{}://door:hush\udcff@127.0.0.1",
        "{}:///hush",
    ],
)
def test_bad_addresses_are_refused_unquoted(url):
    for make in lambda: Webhook(url.format("http"), "hook", print), lambda: Mqtt(url.format("mqtt"), [], print):
        with pytest.raises(UsageError) as refusal:
            make()
        assert "hush" not in str(refusal.value)


def test_slugs_are_distinct_and_fit_a_discovery_topic():
    found = slugs(["Front door", "a b", "a/b", "门口", "后门", "#", "x" * 500])
    assert found["Front door"] == "front_door" and len(set(found.values())) == 7
    assert all(re.fullmatch("[a-z0-9_]{1,80}", slug) for slug in found.values())


def test_a_restarted_broker_gets_the_state_and_what_it_missed(program, tmp_path):
    reports = []
    with Broker(program, tmp_path) as broker, ExitStack() as stack:
        (hook := Mqtt(f"mqtt://{broker.host}/home/faces", ["Door"], reports.append)).start()
        stack.callback(hook.close, 0)  # must return although the broker is frozen by then
        wait_until(lambda: broker.retained().get("home/faces/door/status") == "offline")
        broker.stop()
        wait_until(lambda: reports)
        hook.set_live("Door", True)
        hook.announce(news(7))
        with hook._lock:  # it must not publish before this test has subscribed
            broker.start()
            messages = stack.enter_context(broker.subscribed())
        wait_until(lambda: "home/faces/door/event" in dict(messages))
        assert json.loads(dict(messages)["home/faces/door/event"])["time"] == 7
        assert broker.retained()["home/faces/door/status"] == "online"
        broker.process.send_signal(signal.SIGSTOP)
        hook.announce(news(8))
    assert reports[-2:] == ["the MQTT broker: working again.", "the MQTT broker: dropped 1 event."]


def test_an_old_sessions_will_does_not_leave_the_new_one_offline(program, tmp_path):
    def statuses():
        return [payload for topic, payload in messages if topic == "livefaces/status"]

    with Broker(program, tmp_path) as broker, broker.subscribed() as messages:
        old = Client(CallbackAPIVersion.VERSION2)
        old.will_set("livefaces/status", "offline", qos=1, retain=True)
        old.connect("127.0.0.1", broker.port)
        with running(Mqtt(f"mqtt://{broker.host}", ["Door"], print)):
            wait_until(statuses)
            old.socket().close()
            wait_until(lambda: statuses()[-2:] == ["offline", "online"])
            assert broker.retained()["livefaces/status"] == "online"
        assert broker.retained()["livefaces/status"] == "offline"


@pytest.fixture
def certificate(program, tmp_path, monkeypatch, trusted):
    """Signed by a home-made authority, which states no key usage."""
    authority = make_certificate(program, tmp_path / "authority.pem", "authority")
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    signed = "-CA", authority, "-CAkey", authority.with_suffix(".key"), "-addext", "subjectAltName=IP:127.0.0.1"
    return make_certificate(program, tmp_path / "cert.pem", "test", *signed)


@pytest.mark.parametrize("trusted", [False, True])
def test_a_webhooks_certificate_is_checked(certificate, trusted):
    reports = []
    with (
        receiver(certificate=certificate) as server,
        running(Webhook(f"https://{server.host}", "hook", reports.append), flush_seconds=0) as hook,
    ):
        hook.announce(news())
        wait_until(lambda: server.bodies or reports)
    assert (bool(server.bodies), "certificate is not trusted" in str(reports)) == (trusted, not trusted)


@pytest.mark.parametrize("trusted", [False, True])
def test_a_brokers_certificate_is_checked(program, tmp_path, certificate, trusted):
    key, port, reports = certificate.with_suffix(".key"), free_port(), []
    with (
        Broker(program, tmp_path, more=f"listener {port} 127.0.0.1\ncertfile {certificate}\nkeyfile {key}") as broker,
        running(Mqtt(f"mqtts://127.0.0.1:{port}", ["Door"], reports.append)),
    ):
        if trusted:
            wait_until(lambda: broker.retained().get("livefaces/status") == "online")
        else:
            wait_until(lambda: "certificate is not trusted" in str(reports))
            assert not broker.retained()
