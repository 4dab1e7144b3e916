"""A stand-in for the camera device. Everything above OpenCV's VideoCapture stays real."""

import os
import threading
import time
from itertools import cycle
from pathlib import Path

import av

from livefaces.media import cameras, devices


class StandInCamera:
    """Plays BGR images, or a video file, round and round as the camera at `address`. No other camera exists.

    Set `plugged_in` to False to pull its cable, or clear `running` to freeze it. While open, it is busy.
    """

    def __init__(self, monkeypatch, images, *, rate=30, address=0):
        self.images, self.rate, self.address = images, rate, address
        self.plugged_in = True
        self.running = threading.Event()
        self.running.set()
        self.in_use = False
        self.settings = {}
        self.opened_on = []
        monkeypatch.setattr(cameras, "open_device", self.open)
        monkeypatch.setattr(devices, "SYSTEM", "linux")
        monkeypatch.setattr(devices, "_LINUX_DEVICES", Path(os.devnull))

    def open(self, address):
        return _Capture(self, address)

    def play(self):
        if isinstance(self.images, list):
            yield from cycle(self.images)
        while True:
            with av.open(str(self.images)) as container:
                yield from (frame.to_ndarray(format="bgr24") for frame in container.decode(video=0))


class _Capture:
    def __init__(self, camera, address):
        self._camera = camera
        self._open = address == camera.address and camera.plugged_in and not camera.in_use
        if self._open:
            camera.in_use = True
            camera.opened_on.append(threading.current_thread())
        self._images, self._due = camera.play(), time.monotonic()

    def isOpened(self):
        return self._open

    def set(self, setting, value):
        self._camera.settings[setting] = value

    def read(self):
        self._camera.running.wait()
        if not (self._open and self._camera.plugged_in):
            return False, None
        time.sleep(max(0, self._due - time.monotonic()))
        self._due = max(self._due + 1 / self._camera.rate, time.monotonic())
        return True, next(self._images)

    def release(self):
        self._images.close()
        if self._open:
            self._open = self._camera.in_use = False
