"""Servers on loopback, and what they serve."""

import re
import time
from contextlib import contextmanager

import cv2
import httpx
import numpy as np

from livefaces import Appearance, Status
from livefaces.cli.serve import serving
from livefaces.web.listener import Listener
from tests.live.command import Watching
from tests.scenes import ORL, photo, scene
from tests.servers import wait_until

TOKEN = "a-token-for-these-tests"
AWKWARD = "<img src=x onerror=alert(1)> ../Zoë & =1"


def client_of(url, token=TOKEN, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60, **options)


@contextmanager
def served(gallery, listener=None, **options):
    """In this process. It fails if the server reported a failure of its own."""
    failures = []
    with serving(listener or Listener("127.0.0.1", 0), {"gallery": gallery}, failures.append, **options) as server:
        yield server
    assert not failures


@contextmanager
def watching(*arguments):
    """The real `watch --web`, with the `url` that it showed."""
    with Watching(*arguments, "--web", 0) as watch:
        wait_until(lambda: "Open" in "".join(watch.errors) or watch.process.poll() is not None)
        shown = re.search(r"Open (http://127.0.0.1:\d+)", "".join(watch.errors))
        assert shown, watch.errors
        watch.url = shown[1]
        yield watch


def jpeg(*people, number=7):
    """A picture of those people side by side."""
    faces = [(photo(person, number), 120 + 240 * place, 150, 110) for place, person in enumerate(people)]
    return cv2.imencode(".jpg", scene(*faces, size_wh=(240 * max(1, len(people)), 300)))[1].tobytes()


def keep_visits(recognizer, *visits):
    """Each is a stranger's number, and whose face it shows."""
    for order, (number, person) in enumerate(visits):
        crops = np.stack([recognizer.faces(ORL[person][each])[0].crop for each in (order, order + 1)])
        times = {"start": time.time() - 0.1, "end": time.time()}
        seen = Appearance(status=Status.STRANGER, number=number, source="Door", track=1, crops=crops, **times)
        recognizer.visitors.keep(seen, keep_days=1)
