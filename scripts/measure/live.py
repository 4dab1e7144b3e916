"""The real `livefaces watch` on loopback RTSP streams, measured from outside."""

import time
from pathlib import Path

import psutil

from scripts.measure.command import program
from scripts.measure.inputs import gallery, scratch
from scripts.measure.report import fail_on, table
from scripts.measure.scaling import GallerySizes
from scripts.measure.watching import FEWEST_PROCESSED, RATE, Pace, one_face, pace_of, paced_watch
from tests.servers import RtspServer, wait_until

MOST_CORES_A_STREAM = 0.15
SETTLING_SECONDS = 3  # a stream opens with a burst of frames


def load(people: GallerySizes, streams: int = 1, seconds: int = 30) -> None:
    """The share of a core and the frame rate on 720p streams with one face each, by the number of people enrolled."""
    paths = [gallery(size) for size in people]
    with scratch() as folder, RtspServer(program, one_face(folder, 5), folder) as stream:
        cores, paces = zip(*(_watch([stream.url] * streams, path, seconds) for path in paths), strict=True)
    rates = [[f"{rate / streams:.1f}" for rate in (pace.decoded, pace.processed)] for pace in paces]
    table(
        ["people", f"cores for {streams} × 720p", "against the first", "decoded a second", "processed", "delay"],
        (
            [f"{size:,}", f"{used:.3f}", f"{used / cores[0] - 1:+.0%}", *rate, f"{pace.delay:.3f} s"]
            for size, used, rate, pace in zip(people, cores, rates, paces, strict=True)
        ),
    )
    slowest = min(pace.processed for pace in paces) / streams
    fail_on(
        {
            "a stream takes too much of a core": max(cores) / streams > MOST_CORES_A_STREAM,
            "the watch does not keep up": slowest < FEWEST_PROCESSED * RATE,
        }
    )


def _watch(urls: list[str], people: Path, seconds: int) -> tuple[float, Pace]:
    """The cores that it takes once the face is named in every stream."""
    with paced_watch(*urls, "--gallery", people) as watch:
        wait_until(lambda: len({event["source"] for event in watch.events if event["name"]}) == len(urls))
        time.sleep(SETTLING_SECONDS)
        warm = len(watch.errors)
        return psutil.Process(watch.process.pid).cpu_percent(seconds) / 100, pace_of(watch.errors[warm:])
