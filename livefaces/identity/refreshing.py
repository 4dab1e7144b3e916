"""Catch up with a store in small steps, so that a long rebuild holds up no camera."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from math import inf
from time import monotonic


class Refresher:
    """Runs `load` whenever `current_revision` has changed. `revision` is that of the last load to finish."""

    def __init__(
        self, current_revision: Callable[[], int], load: Callable[[], Iterator[object]], lock: AbstractContextManager
    ) -> None:
        self._current_revision, self._load, self._lock = current_revision, load, lock
        self._steps: Iterator[object] | None = None
        self._loading = 0
        self.revision: int | None = None

    @property
    def unfinished(self) -> bool:
        return self._steps is not None

    def __call__(self, seconds: float = inf) -> None:
        """Works for about that long at most. It costs one small query if nothing has changed."""
        with self._lock:
            self._work_until(monotonic() + seconds)

    def _work_until(self, deadline: float) -> None:
        for _ in range(1 + self.unfinished):  # a load that was begun earlier may be out of date when it ends
            if self._steps is None:
                self._loading = self._current_revision()
                if self._loading == self.revision:
                    return
            steps, self._steps = self._steps or self._load(), None  # so that an error starts it afresh
            for _ in steps:
                if monotonic() > deadline:
                    self._steps = steps
                    return
            self.revision = self._loading
