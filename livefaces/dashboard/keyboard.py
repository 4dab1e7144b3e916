"""Key presses, one by one and unechoed. A key is its character, or a name such as "enter" or "left"."""

import codecs
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ReadKeys = Callable[[float], list[str]]  # waits up to so many seconds for any

_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\r\n|.", re.DOTALL)
_NAMES = {"\r": "enter", "\n": "enter", "\r\n": "enter", "\t": "tab", "\x1b": "escape", "\x15": "clear"}
_NAMES |= {"\x7f": "backspace", "\b": "backspace"}
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_NAMES |= {f"\x1b{mode}{letter}": name for mode in "[O" for letter, name in _ARROWS.items()}
_WINDOWS_ARROWS = {"H": "\x1b[A", "P": "\x1b[B", "M": "\x1b[C", "K": "\x1b[D"}
_WINDOWS_POLL_SECONDS = 0.02


def keys_in(typed: str) -> list[str]:
    """Control characters and escape sequences that have no name here are left out."""
    return [_NAMES.get(key, key) for key in _KEY.findall(typed) if key in _NAMES or key[0] >= " "]


def has_keyboard() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


@contextmanager
def keyboard() -> Iterator[ReadKeys]:
    """Ctrl-C still interrupts."""
    if not has_keyboard():
        yield _no_keys
    elif sys.platform == "win32":
        yield read_windows_keys
    else:
        import select
        import termios

        fd, decoder = sys.stdin.fileno(), codecs.getincrementaldecoder(sys.stdin.encoding)("ignore")

        def read(timeout: float) -> list[str]:
            if not select.select([fd], [], [], timeout)[0]:
                return []
            if not (typed := os.read(fd, 4096)):
                raise OSError("the terminal was closed")
            return keys_in(decoder.decode(typed))

        original, mode = termios.tcgetattr(fd), termios.tcgetattr(fd)
        mode[0] &= ~termios.IXON
        mode[3] &= ~(termios.ECHO | termios.ICANON)
        mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
        # Ctrl-Z and Ctrl-\ would leave the shell with this screen, and Ctrl-S would freeze it.
        mode[6][termios.VSUSP] = mode[6][termios.VQUIT] = os.fpathconf(fd, "PC_VDISABLE")
        try:
            termios.tcsetattr(fd, termios.TCSAFLUSH, mode)
            yield read
        finally:
            if os.isatty(fd):  # its window may have been closed
                termios.tcsetattr(fd, termios.TCSAFLUSH, original)


def read_windows_keys(timeout: float) -> list[str]:
    msvcrt = __import__("msvcrt")
    deadline, typed = time.monotonic() + timeout, ""
    while not msvcrt.kbhit() and time.monotonic() < deadline:
        time.sleep(_WINDOWS_POLL_SECONDS)
    while msvcrt.kbhit():
        char = msvcrt.getwch()
        if char in "\0à":
            # A special key is one of these and then a code, but "à" is also a letter. The code waits in the C runtime's
            # one-character buffer, so pushing a character back succeeds only after the letter.
            try:
                msvcrt.ungetwch(char)
                msvcrt.getwch()
            except OSError:
                char = _WINDOWS_ARROWS.get(msvcrt.getwch(), "")
        typed += char
    return keys_in(typed.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _no_keys(timeout: float) -> list[str]:
    time.sleep(timeout)
    return []
