"""Publish announcements to an MQTT broker. Nothing that is retained there holds a person's name."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from secrets import token_hex
from threading import Event, Lock
from time import monotonic
from typing import Any

from livefaces.errors import UsageError
from livefaces.extras import how_to_install
from livefaces.live.hooks.address import Address, why_unreachable
from livefaces.live.hooks.alerts import Chooser, Hook, as_hook
from livefaces.live.hooks.discovery import discovery, slugs
from livefaces.live.hooks.messages import hook_record, sentence, snapshot
from livefaces.live.hooks.outbox import Outbox, Report, Undelivered
from livefaces.live.visits import ARRIVALS, Announcement
from livefaces.media.certificates import authorities_context
from livefaces.results import Status

NAME = "the MQTT broker"
KEEPALIVE_SECONDS = 20  # the broker says "offline" for us after one and a half of these in silence
ANSWER_SECONDS = 10.0
LONGEST_RECONNECT_SECONDS = 10
GOODBYE_SECONDS = 1.0


class Mqtt(Outbox):
    def __init__(self, hook: str | Hook, sources: Sequence[str], report: Report) -> None:
        super().__init__(NAME, report)
        self._hook = hook = as_hook(hook)
        self._chooser = Chooser(hook)
        self._address = Address.parse(hook.url, NAME, {"mqtt": 1883, "mqtts": 8883})
        self._base = self._address.path.strip("/") or "livefaces"
        if self._address.query or not re.fullmatch(r"[\w-]{1,64}(/[\w-]{1,64}){0,7}", self._base, re.ASCII):
            raise UsageError(f"the path in the address of {NAME} is a topic: use only letters, digits, _, - and /")
        self._client = self._new_client()
        self._connected, self._failure = Event(), "gives no answer. Check its address"
        self._slugs = slugs(sources)
        self._present: dict[str, dict[str, Status]] = {source: {} for source in sources}
        self._lock = Lock()  # so that a reconnection cannot publish an old state after a new one
        self._retained = {f"{self._base}/status": "online"}
        for source, slug in self._slugs.items():
            self._retained |= {topic: json.dumps(each) for topic, each in discovery(self._base, slug, source).items()}
            self.set_live(source, False)
            self._count(source)

    def start(self) -> None:
        super().start()
        self._client.connect_async(self._address.host, self._address.port, KEEPALIVE_SECONDS)
        self._client.loop_start()

    def set_live(self, source: str, live: bool) -> None:
        self._retain(self._topic(source, "status"), "online" if live else "offline")

    def announce(self, news: Announcement) -> None:
        source = news.event.source
        if news.visit:
            if news.kind in ARRIVALS.values():
                self._present[source][news.visit.id] = news.event.status
            else:
                del self._present[source][news.visit.id]
            self._count(source)
        if not self._chooser.wants(news):
            return
        if self._hook.snapshot and (picture := snapshot(news)):  # first, so that the event finds it there
            self.put(partial(self._publish, self._topic(source, "snapshot"), picture))
        record = hook_record(news) | {"event_type": news.kind}  # Home Assistant's key
        record |= {"sentence": sentence(news)} if self._hook.sentence else {}
        self.put(partial(self._publish, self._topic(source, "event"), json.dumps(record)))

    def close(self, deadline: float) -> None:
        super().close(deadline)
        for source in self._slugs:
            self.set_live(source, False)
        if self._connected.is_set():  # a polite disconnection discards the will
            goodbye = self._client.publish(f"{self._base}/status", "offline", qos=1, retain=True)
            _confirmed(goodbye, max(GOODBYE_SECONDS, deadline - monotonic()))
        # Its thread ends by itself. Joining it could mean waiting for a frozen broker.
        self._client.disconnect()

    def _new_client(self) -> Any:
        try:
            from paho.mqtt.client import Client
            from paho.mqtt.enums import CallbackAPIVersion
        except ImportError:
            raise UsageError(f"MQTT needs paho-mqtt. {how_to_install('mqtt')}") from None
        client = Client(CallbackAPIVersion.VERSION2, f"livefaces{token_hex(6)}")
        if self._address.user is not None:
            client.username_pw_set(self._address.user, self._address.password or None)
        if self._address.secure:
            client.tls_set_context(authorities_context())
        client.will_set(f"{self._base}/status", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, LONGEST_RECONNECT_SECONDS)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_message = self._on_status
        client.on_connect_fail = lambda *_: self._fail(why_unreachable(sys.exception()))  # called in paho's `except`
        return client

    def _on_connect(self, client: Any, userdata: object, flags: object, reason: Any, properties: object) -> None:
        if self._closed:  # it was still connecting then
            client.disconnect()
            return
        if reason.is_failure:
            return self._fail(f"refused the connection ({reason}). Check the user name and the password")
        client.subscribe(f"{self._base}/status")
        self._publish_state()
        self.note("")

    def _on_status(self, client: Any, userdata: object, message: Any) -> None:
        """After a hard restart, the broker publishes the old session's will only once it has given up on it."""
        if message.payload == b"offline" and not message.retain:  # a retained one is from before we connected
            self._publish_state()

    def _publish_state(self) -> None:
        with self._lock:
            if not self._closed:  # then it is our own goodbye
                for topic, payload in self._retained.items():
                    self._client.publish(topic, payload, retain=True)
                self._connected.set()

    def _on_disconnect(self, client: Any, userdata: object, flags: object, reason: Any, properties: object) -> None:
        was_connected = self._connected.is_set()
        self._connected.clear()
        if reason.is_failure and (was_connected or not self._trouble):
            self._fail("the connection broke")

    def _fail(self, cause: str) -> None:
        self._failure = cause
        self.note(cause)

    def _publish(self, topic: str, payload: str | bytes) -> None:
        if not self._connected.wait(ANSWER_SECONDS):
            raise Undelivered(self._failure, retry=True)
        # paho keeps what was not confirmed, and sends it again when it reconnects.
        if not _confirmed(self._client.publish(topic, payload, qos=1), ANSWER_SECONDS):
            raise Undelivered(f"gave no answer in {ANSWER_SECONDS:g} s", retry=False)

    def _count(self, source: str) -> None:
        statuses = list(self._present[source].values())
        counts = {"total": len(statuses)} | {status.value: statuses.count(status) for status in Status}
        self._retain(self._topic(source, "visitors"), json.dumps(counts))

    def _retain(self, topic: str, payload: str) -> None:
        with self._lock:
            changed, self._retained[topic] = self._retained.get(topic) != payload, payload
            if changed and self._connected.is_set():
                self._client.publish(topic, payload, retain=True)  # only queues it for paho's thread

    def _topic(self, source: str, leaf: str) -> str:
        return f"{self._base}/{self._slugs[source]}/{leaf}"


def _confirmed(message: Any, seconds: float) -> bool:
    with suppress(RuntimeError):  # the connection broke just now
        message.wait_for_publish(seconds)
        return bool(message.is_published())
    return False
