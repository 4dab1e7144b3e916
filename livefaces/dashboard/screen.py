"""The whole terminal, borrowed and always given back."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Self, TextIO

from rich.console import Console

from livefaces.dashboard.canvas import Canvas
from livefaces.dashboard.inks import Depth
from livefaces.dashboard.keyboard import keyboard

TAKE = "\x1b[?1049h\x1b[?25l\x1b[?7l"  # the alternate screen, with no cursor and no wrapping
GIVE_BACK = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
DRAWS_A_SECOND = 12  # smooth enough for a picture this coarse; the cost is in proportion
REPAINT_SECONDS = 3.0  # only changes are sent in between, which would leave another program's message standing
LARGEST = 400, 120  # columns and rows in use


def can_draw_on(stream: TextIO) -> bool:
    return stream.isatty() and not Console(file=stream).is_dumb_terminal


class Screen:
    """Draw on a `canvas()` and `show` it. `keys(timeout)` gives what was typed."""

    def __init__(self, stream: TextIO) -> None:
        console = Console(file=stream)
        self._stream, self._coloured = stream, not console.no_color
        self._depth: Depth = "truecolor" if console.color_system == "truecolor" else "256"
        self._shown: Canvas | None = None
        self._repainted = 0.0

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(_exit_on_sigterm())
            self.keys = stack.enter_context(keyboard())
            self._stream.flush()
            # A handle of its own, since standard error is briefly sent nowhere while a camera opens.
            self._out = os.fdopen(os.dup(self._stream.fileno()), "w", encoding=self._stream.encoding, errors="replace")
            stack.callback(self._give_back)
            _enable_escape_sequences(self._out)
            self._out.write(TAKE)
            self._borrowed = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._borrowed.close()

    def canvas(self) -> Canvas:
        columns, rows = os.get_terminal_size(self._out.fileno())
        width, height = min(columns or 80, LARGEST[0]), min(rows or 24, LARGEST[1])  # a serial line reports 0×0
        return Canvas(width, height, self._depth, coloured=self._coloured)

    def show(self, canvas: Canvas) -> None:
        resized = self._shown is None or self._shown.cells.shape != canvas.cells.shape
        if resized or time.monotonic() - self._repainted > REPAINT_SECONDS:
            self._shown, self._repainted = None, time.monotonic()
        self._out.write("\x1b[0m\x1b[2J" * resized + canvas.changes_since(self._shown))
        self._out.flush()
        self._shown = canvas

    def _give_back(self) -> None:
        with suppress(OSError), self._out:  # its window may have been closed
            self._out.write(GIVE_BACK)


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """By default the signal ends Python on the spot, with no chance to tidy up."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _enable_escape_sequences(stream: TextIO) -> None:
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        processed_wrapped_virtual_terminal = 0b111
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        ctypes.windll.kernel32.SetConsoleMode(handle, processed_wrapped_virtual_terminal)
