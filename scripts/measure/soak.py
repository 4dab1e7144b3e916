"""A long `livefaces watch` on a loopback RTSP stream, measured from outside."""

import shutil
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil

from livefaces import Gallery
from livefaces.demo.film import write_film
from livefaces.identity.visitors import Visitors
from scripts.measure.command import program
from scripts.measure.inputs import PEOPLE, gallery, scratch
from scripts.measure.report import fail_on
from scripts.measure.watching import Site, like_a_camera
from tests.live.command import Watching
from tests.live.hooks.receivers import Broker, receiver
from tests.servers import RtspServer

SAMPLES = 150
WARM_UP_SHARE = 1 / 3  # caches and the allocator's pools fill in this part of a soak
ALLOWED_GROWTH = {"MB": 5, "threads": 0, "handles": 1}  # a delivery holds a handle for a moment
Samples = list[dict[str, float]]


def soak(minutes: float = 30) -> None:
    """Memory, threads and handles while people come and go, with every hook on and the page open in a browser."""
    with (
        scratch() as folder,
        RtspServer(program, _comings_and_goings(folder), folder) as stream,
        Broker(program, folder) as broker,
        broker.subscribed() as messages,
        receiver() as webhook,
    ):
        people, site = shutil.copy(gallery(), folder), Site()
        hooks = "--webhook", f"http://{webhook.host}", "--mqtt", f"mqtt://{broker.host}", "--web", site.port
        keeping = "--keep-sightings", 1, "--keep-faces", 1, "--visit-gap", 3
        with Watching(stream.url, "--gallery", people, *hooks, *keeping) as watch:
            watch.expect("entered")
            with site.open_page(folder) as new_pictures:
                samples = _sample(watch, new_pictures, minutes)
            status = watch.stop()
        print(*watch.errors, dict(Counter(event["event"] for event in watch.events)), sep="")
        fail_on({f"the watch ended early, or with status {status}": status != 0 or len(samples) < SAMPLES})
        with Gallery(people) as store:
            heard = {"webhook": webhook.bodies, "sightings": store.sightings(), "visitors": Visitors(store).all()}
    heard["broker"] = [topic for topic, _ in messages if topic.endswith("/event")]
    print({name: len(each) for name, each in heard.items()})
    fail_on({f"nothing reached the {name}": not each for name, each in heard.items()} | _growth(samples))


def _comings_and_goings(folder: Path) -> Path:
    groups = [0], [6], [1, 7], [2], [8, 3, 4], [9], [5, 10], [11]
    shots = [shot for group in groups for shot in ((2, [PEOPLE[each][5:] for each in group]), (0.5, []))]
    write_film(film := folder / "film.mp4", shots, (480, 360), 15)
    return like_a_camera(film)


def _sample(watch: Watching, new_pictures: Callable[[], int], minutes: float) -> Samples:
    process, began, pictures, samples = psutil.Process(watch.process.pid), time.monotonic(), 0, []
    while len(samples) < SAMPLES and watch.process.poll() is None:
        pictures += new_pictures()
        counts = {"minute": (time.monotonic() - began) / 60, "events": len(watch.events), "pictures": pictures}
        held = {"MB": process.memory_info().rss / 1e6, "threads": process.num_threads(), "handles": process.num_fds()}
        samples.append(counts | held)
        if len(samples) % 10 == 1:
            print(*(f"{name} {round(value, 1):g}" for name, value in samples[-1].items()), sep=", ", flush=True)
        time.sleep(minutes * 60 / SAMPLES)
    return samples


def _growth(samples: Samples) -> dict[str, bool]:
    """Compares the medians of the first and last quarters of what follows the warm-up."""
    warm = samples[int(WARM_UP_SHARE * len(samples)) :]
    first, last = warm[: len(warm) // 4], warm[-len(warm) // 4 :]
    faults = {f"no {name} came in the last part": last[0][name] == last[-1][name] for name in ("events", "pictures")}
    for name, allowed in ALLOWED_GROWTH.items():
        early, late = (median(sample[name] for sample in part) for part in (first, last))
        print(f"{name}: {early:.4g}, then {late:.4g}")
        faults[f"{name} grew by {late - early:.3g}"] = late - early > allowed
    return faults
