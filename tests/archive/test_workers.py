"""However the work is shared out or broken off, the records are the same."""

import multiprocessing
import subprocess
import sys
from dataclasses import replace

import distributed
import psutil
import pytest

from livefaces import Exports, LivefacesError
from livefaces.archive.archive import Archive
from tests.archive.films import ADA, BEA, film, sightings

# Stops for good once the first video is stored, so that the kill finds it at a known point.
STALLING_RUN = """
import sys, time
from livefaces.archive.archive import Archive
from livefaces.archive.store import Store

def progress(stage, done, total):
    if stored:
        print(flush=True)
        time.sleep(600)

stored, finish = [], Store.finish
Store.finish = lambda *arguments: stored.append(finish(*arguments))
Archive(sys.argv[2]).process(sys.argv[1], keep_faces=sys.argv[3] == "True", jobs=2, progress=progress)
"""


@pytest.fixture
def alone(videos, process, enrol):
    """Gives the records of one process that is left in peace."""
    enrol("Ada", ADA)
    return lambda: sightings(process(videos)[0])


@pytest.fixture
def cluster(tmp_path):
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", local_directory=tmp_path, silence_logs=50, **options
    ) as cluster:
        yield cluster


def test_a_killed_worker_is_replaced(videos, alone, short_segments):
    killed = []

    def kill_both_once(stage, done, total):
        if stage == "Scanning" and done and not killed:
            killed.extend(multiprocessing.active_children())
            for worker in killed:
                worker.kill()

    with Archive() as archive:
        found = archive.process(videos, jobs=2, progress=kill_both_once)
    assert len(killed) == 2
    assert sightings(found) == alone()
    assert multiprocessing.active_children() == []


@pytest.mark.parametrize("keep_faces", [False, True])
def test_a_killed_run_leaves_no_worker_and_resumes(keep_faces, videos, tmp_path, process):
    """Nobody is enrolled, and one stranger shows in both of the videos that can be stored first."""
    out = tmp_path / "out"
    with psutil.Popen(
        [sys.executable, "-c", STALLING_RUN, videos, out, str(keep_faces)], stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        workers = run.children()
        run.kill()
        run.stdout.read()  # ends when the last process that inherited the pipe has
    assert len(workers) >= 2
    found, scanned = process(videos, out=out, keep_faces=keep_faces)
    assert scanned == 4.5
    assert sightings(found) == sightings(process(videos)[0])


def test_one_video_is_shared_by_four_jobs_and_resumed_by_fewer(tmp_path, process, enrol, monkeypatch):
    def stop_after_the_first(stage, done, total):
        workers.update(multiprocessing.active_children())
        if stage == "Scanning" and done >= total / 4:
            raise KeyboardInterrupt

    def outcome(name, **options):
        (found,), scanned = process(video, exports=Exports(boxes=tmp_path / name), **options)
        rows = [row.split(",")[1::7] for row in (tmp_path / name).read_text().splitlines()]  # frame and name
        return scanned, sorted((each.label, each.start, each.end) for each in found.sightings), sorted(rows)

    enrol("Ada", ADA)
    monkeypatch.setattr("livefaces.archive.plan.SHORTEST_SHARE", 1)
    video, out, workers = film(tmp_path / "one.mp4", (6, ADA, BEA)), tmp_path / "out", set()
    with Archive(out) as archive, pytest.raises(KeyboardInterrupt):
        archive.process(video, jobs=4, progress=stop_after_the_first)
    assert len(workers) == 4

    with monkeypatch.context() as patch:
        patch.setattr("livefaces.archive.pool.scan_in_pool", None)  # two jobs start no worker for one video
        _, *whole = outcome("whole.csv", jobs=2)
    assert outcome("resumed.csv", out=out, jobs=1) == (4.5, *whole)
    assert outcome("again.csv", out=out, jobs=4) == (0, *whole)


def test_a_cluster_survives_a_lost_worker(videos, tmp_path, monkeypatch, alone, short_segments, cluster):
    killed = []

    def kill_one_once(stage, done, total):
        if stage == "Scanning" and done and not killed:
            busiest = max(cluster.scheduler.workers.values(), key=lambda worker: len(worker.processing))
            killed.append(len(busiest.processing))
            psutil.Process(cluster.workers[busiest.name].pid).kill()

    monkeypatch.chdir(videos.parent)  # the workers' folder is another
    with Archive(tmp_path / "out") as archive:
        address = cluster.scheduler_address
        found = archive.process(videos.name, keep_faces=True, scheduler=address, progress=kill_one_once)
        expected = alone()
        assert archive.name_stranger(1, "Bea").samples > 1
    assert killed[0] > 0
    assert [replace(each, source=str(videos.parent / each.source)) for each in sightings(found)] == expected

    with Archive() as archive, pytest.raises(LivefacesError, match="another gallery"):
        monkeypatch.setattr("livefaces.archive.cluster._portable", lambda given: given | {"gallery": tmp_path / "none"})
        archive.process(videos / "c.mp4", scheduler=cluster.scheduler_address)
