"""Run an iterator on its own thread, a little ahead of its reader."""

from collections import deque
from collections.abc import Callable, Iterable
from threading import Condition, Thread
from typing import Self


class ReadAhead[Item]:
    """The same items and then the same error. The thread rests once the waiting items weigh `budget`."""

    def __init__(self, items: Iterable[Item], weigh: Callable[[Item], int], budget: int) -> None:
        self._budget = budget
        self._waiting: deque[tuple[Item, int]] = deque()
        self._weight = 0
        self._over = False
        self._error: BaseException | None = None
        self._changed = Condition()
        self._thread = Thread(target=self._produce, args=(items, weigh), name="decode", daemon=True)
        self._thread.start()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        with self._changed:
            while not self._waiting:
                if self._over:
                    raise self._error or StopIteration
                self._changed.wait()
            item, weight = self._waiting.popleft()
            self._weight -= weight
            if self._weight <= self._budget // 2:  # waking the thread for each item would cost a switch each
                self._changed.notify()
            return item

    def close(self) -> None:
        """Drop what waits, and wait for the thread, which stops at its next item."""
        with self._changed:
            self._over, self._error = True, None
            self._waiting.clear()
            self._changed.notify_all()
        self._thread.join()

    def _produce(self, items: Iterable[Item], weigh: Callable[[Item], int]) -> None:
        failure = None
        try:
            for item in items:
                weight = weigh(item)
                with self._changed:
                    if self._over:
                        return
                    self._waiting.append((item, weight))
                    self._weight += weight
                    self._changed.notify()
                    while self._weight >= self._budget and not self._over:
                        self._changed.wait()
        except BaseException as error:
            failure = error
        with self._changed:
            if not self._over:
                self._over, self._error = True, failure
            self._changed.notify()
