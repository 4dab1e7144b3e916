"""What the live parts share: a camera's stream, a watch that tells its pace, and a browser on its page."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from livefaces.demo.film import write_film
from scripts.measure.command import ffmpeg, program
from scripts.measure.inputs import PEOPLE, SIZES
from tests.browser import chromium
from tests.live.command import Watching
from tests.servers import free_port, wait_until

RATE, FEWEST_PROCESSED = 30, 0.9
# The command itself, which also says each second how its Watch is keeping up.
REPORTING = """
import sys, threading, time
from livefaces.cli import main
from livefaces.live import Watch

def report(watch):
    while not time.sleep(1):
        print("pace", sum(each.rate for each in watch.health()), watch.rate, watch.delay, file=sys.stderr, flush=True)

def enter(watch, enter=Watch.__enter__):
    threading.Thread(target=report, args=[watch], daemon=True).start()
    return enter(watch)

Watch.__enter__ = enter
main()
"""
COUNT_PICTURES = """
const asked = performance.getEntriesByType('resource').filter(it => it.name.includes('sources/')).length;
performance.clearResourceTimings();
return asked;
"""


class Pace(NamedTuple):
    """Frames a second in all sources, and the longest smoothed delay."""

    decoded: float
    processed: float
    delay: float


def paced_watch(*arguments: object) -> Watching:
    return Watching(*arguments, python=("-c", REPORTING))


def pace_of(errors: list[str]) -> Pace:
    reports = [map(float, line.split()[1:]) for line in errors if line.startswith("pace")]
    decoded, processed, delays = zip(*reports, strict=True)
    return Pace(mean(decoded), mean(processed), max(delays))


def like_a_camera(film: Path, *options: str) -> Path:
    """Encodes once, with a keyframe each second, so that sending it costs next to nothing."""
    encoding = "-c:v", "libx264", "-preset", "veryfast", "-bf", "0", "-force_key_frames", "expr:gte(t,n_forced)"
    ffmpeg("-i", film, *encoding, *options, sent := film.with_name("sent.mp4"))
    return sent


def one_face(folder: Path, seconds: int) -> Path:
    """720p of somebody enrolled, whose photo changes each second.

    A drawn backdrop would decode for nothing, so it gets a sensor's noise and a camera's bit rate.
    """
    write_film(film := folder / "film.mp4", [(seconds, [PEOPLE[0][5 : 5 + seconds]])], SIZES["720p"], RATE)
    return like_a_camera(film, "-vf", "noise=alls=6:allf=t", "-b:v", "2M")


class Site:
    """Where a watch is to serve. Make it before the watch starts, which inherits the token."""

    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.token = os.environ["LIVEFACES_TOKEN"] = secrets.token_urlsafe()

    @contextmanager
    def open_page(self, folder: Path) -> Iterator[Callable[[], int]]:
        """A browser on the live picture. The function counts the pictures since its last call, up to 250."""
        with chromium(program, folder / "profile") as browser:
            browser.get(f"{self.url}/sign-in#{self.token}")
            wait_until(lambda: browser.find_elements("css selector", ".box.known"))
            browser.execute_script(COUNT_PICTURES)
            yield lambda: browser.execute_script(COUNT_PICTURES)
