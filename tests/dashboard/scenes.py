"""Made-up results for the dashboard to draw, and an emulated terminal to draw them on."""

from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pyte

from livefaces.dashboard.canvas import Canvas
from livefaces.dashboard.controls import Controls
from livefaces.dashboard.history import History
from livefaces.dashboard.layout import Vitals, draw_dashboard
from livefaces.faces.boxes import Box
from livefaces.media.feeds import Health, Source
from livefaces.media.picture import Frame, Picture
from livefaces.results import Candidate, Event, EventKind, Face, FrameResult, Status

NOISE = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
CROPS = np.stack([NOISE[:112, :92, 0]] * 3)


def face(track, name=None, **fields):
    verdict = {"status": Status.KNOWN, "name": name, "label": name, "confidence": 0.987} if name else {}
    nearest = Candidate(name or "Bea", 0.31, 0.987), Candidate("Cy", 1.05, 0.002)
    evidence = {"portrait": CROPS[0], "set_size": 12, "patches": (7, 5), "candidates": nearest}
    return Face(track=track, **{"box": Box(track * 90 % 300 - 20, 60, 70, 70)} | verdict | evidence | fields)


def result(*faces, source="door"):
    events = [Event(event=EventKind.ENTERED, time=0, source=source, track=each.track) for each in faces]
    return FrameResult(source, Frame(Picture.from_array(NOISE), 0, 0), faces, tuple(events))


def emulated(*canvases):
    """The screen of a terminal that was sent each canvas in turn."""
    rows, columns = canvases[0].cells.shape
    screen = pyte.Screen(columns, rows)
    stream = pyte.Stream(screen)
    stream.feed("\x1b[?7l")
    for shown, canvas in zip((None, *canvases), canvases, strict=False):
        stream.feed(canvas.changes_since(shown))
    return screen


class Desk:
    """The dashboard's state beside a stand-in for its watch, whose jobs run when `settle` is called."""

    def __init__(self, recognizer=None):
        self.recognizer, self.crops, self.stopped = recognizer, {}, False
        self.healths = [Health(Source(0, label="door"), "live", 25, 3)]
        self.healths.append(Health(Source(1, label="yard"), "lost", 0, 0, "yard: the cable is out."))
        self.history, self._jobs = History(), []
        self.controls = Controls(self, self.history)

    def health(self):
        return self.healths

    def stop(self):
        self.stopped = True

    def pipeline(self, source):
        return SimpleNamespace(crops_of=lambda track: self.crops.get(track, CROPS[:0]))

    def submit(self, function):
        self._jobs.append((function, future := Future()))
        return future

    def settle(self):
        while self._jobs:
            function, future = self._jobs.pop(0)
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)
        self.controls.update()

    def see(self, *faces):
        self.crops = {each.track: CROPS + each.track for each in faces}
        self.history.add(result(*faces), self.history.moment().time)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.controls.press(key)
        self.settle()

    def canvas(self, width, height, people=3, **options):
        canvas = Canvas(width, height, **options)
        draw_dashboard(canvas.whole, self.controls, Vitals(self.healths, 24.8, 0.012, people))
        return canvas
