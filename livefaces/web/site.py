"""What the routes work on."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from threading import Lock
from typing import Annotated, Protocol

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from livefaces.errors import UsageError
from livefaces.identity.kept import KeptStrangers
from livefaces.recognizer import Recognizer
from livefaces.results import Enrolled
from livefaces.web.subscriber import Subscriber


class Results(Protocol):
    """An open `Archive`."""

    @property
    def kept(self) -> KeptStrangers: ...

    def name_stranger(self, number: int, name: str, *, appearances: Sequence[int], force: bool) -> Enrolled: ...

    def close(self) -> None: ...


class Site:
    """Give it a recognizer of its own. The watch's would hold its lock, and so the cameras, through an enrolment."""

    def __init__(
        self,
        recognizer: Recognizer,
        live: Subscriber | None = None,
        open_results: Callable[[], Results] | None = None,
    ) -> None:
        self.recognizer, self.gallery, self.live, self.open_results = recognizer, recognizer.gallery, live, open_results
        self._workers = CapacityLimiter(max(1, (os.process_cpu_count() or 1) // 2))
        self._results_turn = Lock()

    async def work[T](self, function: Callable[[], T]) -> T:
        """Recognition queues for half of the cores, so that any number of clients leave the rest to the cameras."""
        return await to_thread.run_sync(function, limiter=self._workers)

    def watching(self) -> Subscriber:
        if not self.live:
            raise UsageError("This server watches no source. Ask one that runs beside a watch.", "no_source")
        return self.live

    @contextmanager
    def results(self) -> Iterator[Results]:
        """Open for one request only, since no run can use the folder meanwhile."""
        if not self.open_results:
            raise UsageError("This server has no results folder. Start it with one.", "no_folder")
        with self._results_turn, closing(self.open_results()) as results:
            yield results


async def _site(request: Request) -> Site:
    return request.app.state.site


TheSite = Annotated[Site, Depends(_site)]
