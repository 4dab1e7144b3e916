import os
import threading
from contextlib import suppress

import av
import cv2
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def threads_at_any_size(monkeypatch):
    """These clips are tiny, but a decoder with threads gives its frames and its errors later."""
    monkeypatch.setattr("livefaces.media.decoding.ONE_THREAD_PIXELS", 0)


@pytest.fixture(scope="session")
def scenes():
    """Two seconds of RGB images at 25 a second: a smooth random landscape sliding by, so that no two are alike."""
    coarse = np.random.default_rng(0).integers(30, 226, (5, 16, 3), np.uint8)
    landscape = cv2.resize(coarse, (384, 96), interpolation=cv2.INTER_CUBIC)
    return [landscape[:, 5 * index : 5 * index + 128].copy() for index in range(50)]


@pytest.fixture(scope="session")
def clean_clip(scenes, tmp_path_factory, program):
    program("ffmpeg")  # every test of this clip makes other forms of it
    path = tmp_path_factory.mktemp("clean") / "clean.mp4"
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"crf": "10", "g": "10", "bf": "0"}, width=128, height=96)
        for scene in scenes:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(scene, "rgb24")))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="session")
def which_scene(scenes):
    """The index of the scene that a picture shows."""
    stack = np.array(scenes, np.int16)[:, ::4, ::4]
    return lambda picture: int(np.abs(stack - picture.rgb()[::4, ::4]).mean(axis=(1, 2, 3)).argmin())


@pytest.fixture
def held():
    """Counts the threads and file handles that this test has added. What earlier ones left may go at any moment."""

    def holdings():
        handles = set()
        for fd in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
            with suppress(OSError):  # the listing's own, or one that was closed just now
                handles.add((fd, os.fstat(fd).st_ino))
        return set(threading.enumerate()), handles

    earlier = holdings()
    return lambda: tuple(len(now - then) for now, then in zip(holdings(), earlier, strict=True))
