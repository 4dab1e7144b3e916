"""Worker processes on this machine. Each has one segment at a time, so a crash is pinned on the right one."""

import multiprocessing
import os
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from livefaces.archive.segments import News, Scan, Segment
from livefaces.archive.worker import serve
from livefaces.errors import LivefacesError

TRIES = 3


def crashed(segment: Segment) -> Scan:
    return Scan(error=f"{segment.source}: every worker that tried it died. Check the file and the free memory.")


class _Worker:
    def __init__(self) -> None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # read as the worker loads NumPy; Dask sets it too
        context = multiprocessing.get_context("spawn")  # a fork would copy the locks of decoding threads
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def scan_in_pool(
    settings: dict[str, Any], segments: Sequence[Segment], jobs: int, tell: Callable[[Segment, News | None], None]
) -> Generator[tuple[Segment, Scan]]:
    """Each segment with its scan, as they finish. A worker that dies is replaced, and its segment is done again."""
    waiting, tries = deque(segments), Counter[Segment]()
    idle: list[_Worker] = []
    busy: dict[Connection, tuple[_Worker, Segment]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                worker, segment = idle.pop() if idle else _Worker(), waiting.popleft()
                busy[worker.pipe] = worker, segment
                with suppress(OSError):  # reading will tell that it died
                    worker.pipe.send((settings, segment))
            ready = wait(busy)
            for pipe in [pipe for pipe in busy if pipe in ready]:
                (worker, segment), answer = busy[pipe], _answer(pipe)
                if isinstance(answer, LivefacesError):
                    raise answer
                if isinstance(answer, News):
                    tell(segment, answer)
                    continue
                del busy[pipe]
                if answer:
                    idle.append(worker)
                    yield segment, answer
                    continue
                worker.stop()
                tell(segment, None)
                tries[segment] += 1
                if tries[segment] < TRIES:
                    waiting.appendleft(segment)
                else:
                    yield segment, crashed(segment)
    finally:
        for worker in idle + [worker for worker, _ in busy.values()]:
            worker.stop()


def _answer(pipe: Connection) -> Scan | LivefacesError | News | None:
    try:
        return pipe.recv()
    except EOFError, OSError:
        return None
