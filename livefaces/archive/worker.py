"""What runs in a worker, on this machine or a cluster's. It imports little, so that it can ignore Ctrl-C at once."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from livefaces.errors import LivefacesError

if TYPE_CHECKING:
    from livefaces.archive.segments import News, Scan, Segment

_loaded = threading.local()  # a recogniser serves one thread, and a Dask worker may have several


def work(settings: dict[str, Any], segment: Segment, tell: Callable[[News], object]) -> Scan:
    """Scans a segment on one core. `settings` are a `Recognizer`'s, which is loaded once and kept."""
    import cv2

    from livefaces.archive.segments import scan_segment
    from livefaces.recognizer import Recognizer

    if getattr(_loaded, "settings", None) != settings:
        cv2.setNumThreads(1)
        _loaded.recognizer, _loaded.settings = Recognizer(**settings), settings
    return scan_segment(_loaded.recognizer, segment, 1, tell)


def work_in_silence(settings: dict[str, Any], segment: Segment) -> tuple[Scan, list[News]]:
    """For a cluster, whose tasks can only return."""
    news: list[News] = []
    return work(settings, segment, news.append), news


def serve(parent: Connection) -> None:
    """Answers each request with news now and then, and at last with a scan or an error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            settings, segment = parent.recv()
            try:
                parent.send(work(settings, segment, parent.send))
            except LivefacesError as error:
                parent.send(error)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
