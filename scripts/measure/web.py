"""What the page and the HTTP API cost a watch of one 720p source with one face in it."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx
import psutil

from livefaces import Recognizer
from livefaces.demo.film import repeat_film
from scripts.measure.command import timed
from scripts.measure.inputs import ENROLLED, PEOPLE, gallery, scratch
from scripts.measure.report import fail_on
from scripts.measure.watching import FEWEST_PROCESSED, RATE, Site, one_face, pace_of, paced_watch
from tests.live.command import Watching
from tests.web.serving import client_of, jpeg

FILM_SECONDS = 2
WINDOW_SECONDS = 5 * FILM_SECONDS  # whole plays, so that every window holds the same work
CLIENTS, CALLS = 20, 60
MOST_CORES_IDLE, MOST_CORES_OPEN, MOST_ADDED_MS = 0.015, 0.15, 10  # the first allows for noise


def web() -> None:
    """What the server adds to a watch: idle, with a browser on the page, and with many clients of the API."""
    people, site = gallery(), Site()
    pictures = [jpeg(photos[0].parent.name, number=4) for photos in PEOPLE[:ENROLLED]]
    with scratch() as folder, client_of(site.url, site.token) as client:
        source = repeat_film(one_face(folder, FILM_SECONDS), 60), "--gallery", people
        with paced_watch(*source, "--web", site.port) as watch:
            with paced_watch(*source) as plain:
                watch.expect("identified")
                plain.expect("identified")
                time.sleep(FILM_SECONDS)
                first = len(watch.errors)
                (alone, idle), quiet_rate = _cores(plain, watch), pace_of(watch.errors[first:]).processed
                with site.open_page(folder) as new_pictures:
                    watched, shown = _cores(plain, watch)[1], new_pictures() / WINDOW_SECONDS
            direct, over_http = _milliseconds_a_call(client, people, pictures[0])
            first = len(watch.errors)
            answers, busy_rate = _answers_to_a_crowd(client, pictures), pace_of(watch.errors[first:]).processed

    print(f"the watch alone: {alone:.3f} of a core")
    print(f"with the server and no browser: {idle:+.3f}")
    print(f"with one browser on the live picture: {watched:+.3f}, for {shown:.1f} pictures a second")
    print(f"POST /api/faces: {over_http:.1f} ms, which is {over_http - direct:+.1f} on the Python call")
    print(f"{CLIENTS} clients: {sum(answers)} of {len(answers)} answers are right, in {WINDOW_SECONDS} s")
    print(f"the watch's frames a second: {busy_rate:.1f} beside them, and {quiet_rate:.1f} without")
    fail_on(
        {
            "the server works with no browser": idle > MOST_CORES_IDLE,
            "a browser costs too much": watched > MOST_CORES_OPEN,
            "HTTP adds too much": over_http - direct > MOST_ADDED_MS,
            "an answer was wrong": not all(answers),
            "the watch does not keep up": busy_rate < FEWEST_PROCESSED * RATE,
        }
    )


def _cores(plain: Watching, serving: Watching) -> tuple[float, float]:
    """Those of the plain watch, and those that the other takes more. They run together, to meet the same load."""
    processes = [psutil.Process(each.process.pid) for each in (plain, serving)]
    with ThreadPoolExecutor(2) as pool:
        without, beside = pool.map(lambda process: process.cpu_percent(WINDOW_SECONDS) / 100, processes)
    return without, beside - without


def _ask(client: httpx.Client, picture: bytes) -> list[str | None]:
    return [face["name"] for face in client.post("/api/faces", content=picture).raise_for_status().json()]


def _milliseconds_a_call(client: httpx.Client, people: Path, picture: bytes) -> tuple[float, float]:
    """The medians in Python and over HTTP. They take turns, so that both meet the same load."""
    with Recognizer(people) as recognizer:
        turns = [(timed(recognizer.faces, picture), timed(_ask, client, picture)) for _ in range(CALLS)]
    direct, over_http = zip(*turns, strict=True)
    return 1000 * median(direct), 1000 * median(over_http)


def _answers_to_a_crowd(client: httpx.Client, pictures: list[bytes]) -> list[bool]:
    """Whether each answer was right. Every client asks again as soon as it is answered."""
    deadline = time.monotonic() + WINDOW_SECONDS

    def keep_asking(person: int) -> list[bool]:
        answers = []
        while time.monotonic() < deadline:
            answers.append(_ask(client, pictures[person]) == [f"person {person}"])
        return answers

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [right for each in pool.map(keep_asking, islice(cycle(range(ENROLLED)), CLIENTS)) for right in each]
