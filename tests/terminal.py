"""Runs a program in a real pseudo-terminal, and reads its screen through an emulator."""

import os
import re
import select
import subprocess
import sys
import time

import pyte
import pytest

termios = pytest.importorskip("termios", reason="needs a pseudo-terminal")

PATIENCE = 60  # seconds; only a failing test waits this long
# The child takes the terminal as its own, so that a typed Ctrl-C is a signal to it.
TAKE_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
PRIVATE = 5  # pyte shifts DEC's private modes left by this many bits
ALTERNATE_SCREEN, CURSOR, WRAPPING = 1049 << PRIVATE, 25 << PRIVATE, 7 << PRIVATE


class Terminal:
    """`Terminal("-m", "livefaces", "demo")` runs Python with those arguments. Use it in a `with` block."""

    def __init__(self, *arguments, size=(80, 24), **environment):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._emulator = pyte.ByteStream(self.screen)
        self._ours, self._theirs = os.openpty()
        self.resize(*size)
        self._settings = termios.tcgetattr(self._theirs)
        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLORTERM")}
        self.process = subprocess.Popen(
            [sys.executable, "-c", TAKE_TERMINAL, *map(str, arguments)],
            stdin=self._theirs,
            env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | environment,
        )

    @property
    def text(self):
        return "\n".join(lines_of(self.screen))

    @property
    def restored(self):
        """Whether the shell would find the terminal as it was."""
        modes = self.screen.mode & {ALTERNATE_SCREEN, CURSOR, WRAPPING}
        return modes == {CURSOR, WRAPPING} and termios.tcgetattr(self._ours) == self._settings

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def resize(self, columns, rows):
        termios.tcsetwinsize(self._ours, (rows, columns))
        self.screen.resize(rows, columns)

    def wait_for(self, text, *, gone=False):
        """`text` may be a compiled pattern. Wait only for what stays: a busy machine skips screens."""
        pattern = text if isinstance(text, re.Pattern) else re.escape(text)
        self._read_until(lambda: bool(re.search(pattern, self.text)) != gone, repr(text))

    def wait(self):
        """The exit status."""
        self._read_until(lambda: False, "the end", may_end=True)
        return self.process.returncode

    def _read_until(self, done, what, may_end=False):
        deadline = time.monotonic() + PATIENCE
        while not done():
            ended = self.process.poll() is not None
            if select.select([self._ours], [], [], 0.05)[0]:
                self.output += (chunk := os.read(self._ours, 1 << 16))
                self._emulator.feed(chunk)
            elif ended and may_end:
                return
            else:
                assert not ended, f"it ended before {what}:\n{self.text}"
            assert time.monotonic() < deadline, f"waited in vain for {what}:\n{self.text}"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
        os.close(self._theirs)


def lines_of(screen):
    """Like pyte's `display`, which fails on a wide character that is half overwritten, as it is in mid-draw."""
    return ["".join(screen.buffer[y][x].data for x in range(screen.columns)) for y in range(screen.lines)]
