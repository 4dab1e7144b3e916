"""Live sources in, results out."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from time import monotonic
from typing import Any, Self

from livefaces.errors import UsageError
from livefaces.media.feeds import Arrival, Feeds, Health, Source
from livefaces.pipeline import Pipeline
from livefaces.recognizer import Recognizer
from livefaces.results import Event, EventKind, FrameResult

Address = Source | int | str | os.PathLike[str]

POLL_SECONDS = 0.05  # the longest that `stop` and `submit` wait while no frames come
DELAY_SMOOTHING = 0.1  # the newest frame's share of `delay`
RATE_SECONDS = 2.0
LOADING_SECONDS = 0.5  # a gallery that takes longer goes on loading between the frames


class Watch:
    """Runs one live pipeline for each source, on the thread that iterates over it.

    A source is a `Source`, a camera's index, a stream's address or a file; with none, it is camera 0. Each gives its
    newest frame, so a slow loop drops frames and never falls behind. A lost source is retried for ever.
    A lone stream that cannot be reached at the start is an error, unless `patient`.
    """

    def __init__(self, recognizer: Recognizer, *sources: Address, patient: bool = False) -> None:
        self.recognizer = recognizer
        self.sources = _named_apart(sources or (0,))
        self.delay = 0.0  # seconds from a frame's arrival to its result, smoothed
        self._feeds = Feeds(self.sources, patient=patient)
        self._pipelines = {
            each.name: recognizer.pipeline(each.name, wait=LOADING_SECONDS, zones=each.zones, min_face=each.min_face)
            for each in self.sources
        }
        self._jobs: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._processed: deque[float] = deque()
        self._began: float | None = None
        self._stopping = self._closed = False

    @property
    def rate(self) -> float:
        """The frames processed a second, of all sources together."""
        now = monotonic()
        recent = sum(now - time < RATE_SECONDS for time in self._processed.copy())
        return recent / min(RATE_SECONDS, now - self._began) if recent and self._began else 0.0

    def pipeline(self, source_name: str) -> Pipeline:
        """Use it only on the iterating thread; other threads go through `submit`."""
        return self._pipelines[source_name]

    def health(self) -> list[Health]:
        """One for each source, in the order given. Any thread may ask."""
        return self._feeds.health()

    def stop(self) -> None:
        """Ends the iteration, once it has yielded the end of the open tracks. Safe in a signal handler or a thread."""
        self._stopping = True  # a lock here could deadlock a signal handler

    def submit[T](self, function: Callable[[], T]) -> Future[T]:
        """Runs `function` on the iterating thread, between frames. If the watch closes first, it is cancelled."""
        future: Future[T] = Future()
        self._jobs.append((function, future))
        if self._closed:
            future.cancel()
        return future

    def __enter__(self) -> Self:
        self._feeds.__enter__()
        self._began = monotonic()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed = True
        while self._jobs:
            self._jobs.popleft()[1].cancel()
        self._feeds.close()

    def __iter__(self) -> Iterator[FrameResult]:
        if self._began is None or self._closed:
            raise UsageError("iterate over a Watch inside its `with` block")
        while not (self._stopping or self._feeds.finished):
            yield from map(self._take, self._feeds.poll(POLL_SECONDS))
            self._run_jobs()
        for pipeline in self._pipelines.values():
            if (result := pipeline.finish()).events:
                yield result

    def _take(self, arrival: Arrival) -> FrameResult:
        name = arrival.source.name
        if arrival.frame:
            result = self._pipelines[name].step(arrival.frame)
            self._measure(arrival)
            return result
        result = self._pipelines[name].finish()
        if arrival.kind == "ended":
            return result
        kind = EventKind.SOURCE_LOST if arrival.kind == "lost" else EventKind.SOURCE_BACK
        return replace(result, events=(*result.events, Event(event=kind, time=arrival.time, source=name, label="")))

    def _measure(self, arrival: Arrival) -> None:
        now = monotonic()
        self.delay += (DELAY_SMOOTHING if self._processed else 1) * (now - arrival.received - self.delay)
        self._processed.append(now)
        while now - self._processed[0] > RATE_SECONDS:
            self._processed.popleft()

    def _run_jobs(self) -> None:
        for _ in range(len(self._jobs)):  # a job that submits another must not hold up the frames
            function, future = self._jobs.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except Exception as error:
                    future.set_exception(error)


def _named_apart(addresses: Iterable[Address]) -> tuple[Source, ...]:
    """Events tell sources apart by name, and two addresses may differ only in a secret."""
    named: dict[str, Source] = {}
    for address in addresses:
        source = address if isinstance(address, Source) else Source(address)
        if source.name in named:
            labels = (f"{source.name} ({number})" for number in count(2))
            source = replace(source, label=next(label for label in labels if label not in named))
        named[source.name] = source
    return tuple(named.values())
