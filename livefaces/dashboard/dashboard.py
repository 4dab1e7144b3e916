"""The dashboard of a running watch."""

import sys
import threading
import time
from concurrent.futures import CancelledError
from typing import Self

from livefaces.dashboard.controls import Controls
from livefaces.dashboard.history import History
from livefaces.dashboard.keyboard import has_keyboard
from livefaces.dashboard.layout import Vitals, draw_dashboard
from livefaces.dashboard.screen import DRAWS_A_SECOND, Screen
from livefaces.live import Watch
from livefaces.results import FrameResult

DRAWING_SHARE = 0.08  # of a core: a huge window or a slow machine gets fewer draws instead


class Dashboard:
    """Takes over the terminal inside its `with` block. It draws and reads keys on a thread of its own.

    That thread draws only the newest result, so a slow terminal never holds up recognition. `link` has the last row.
    """

    def __init__(self, watch: Watch, link: str = "") -> None:
        self._watch, self._history, self._link = watch, History(), link
        self._controls = Controls(watch, self._history)
        self._screen = Screen(sys.stdout)
        self._thread = threading.Thread(target=self._run, name="dashboard", daemon=True)
        self._closing = False
        self._crash: Exception | None = None

    def show(self, result: FrameResult) -> None:
        self._history.add(result, time.time())

    def notify(self, text: str) -> None:
        """Shows a message for a few seconds. Any thread may call it."""
        self._controls.notify(text)

    def __enter__(self) -> Self:
        self._screen.__enter__()
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing = True
        try:
            self._thread.join()
        finally:
            self._screen.__exit__()
        if self._crash:
            raise self._crash

    def _run(self) -> None:
        try:
            while not self._closing:
                began, spent = time.monotonic(), time.thread_time()
                self._draw()
                pause = max(1 / DRAWS_A_SECOND, (time.thread_time() - spent) / DRAWING_SHARE)
                for key in self._screen.keys(max(0, began + min(pause, 0.5) - time.monotonic())):
                    self._controls.press(key)
        except OSError, CancelledError:  # the terminal was closed, or the watch is over
            self._watch.stop()
        except Exception as error:
            self._crash = error
            self._watch.stop()

    def _draw(self) -> None:
        watch, canvas = self._watch, self._screen.canvas()
        self._controls.update()
        people = watch.recognizer.people
        enrolled = None if people.refresh.revision is None else len(people.by_id)
        vitals = Vitals(watch.health(), watch.rate, watch.delay, enrolled, has_keyboard())
        rows = canvas.whole.height - bool(self._link)
        if self._link:
            canvas.whole.write(1, rows, self._link)
        draw_dashboard(canvas.whole.part(height=rows), self._controls, vitals)
        self._screen.show(canvas)
