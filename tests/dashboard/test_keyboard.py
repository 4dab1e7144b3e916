import sys
from types import SimpleNamespace

import pytest

from livefaces.dashboard.keyboard import keys_in, read_windows_keys


@pytest.mark.parametrize(
    ("typed", "keys"),
    [
        ("é李\r\n", ["é", "李", "enter"]),
        ("\x1b[A\x1bOD\x1b", ["up", "left", "escape"]),
        ("\x1b[3~\x1b[1;5C\x01q", ["q"]),
        ("\x7f\b\t", ["backspace", "backspace", "tab"]),
    ],
)
def test_keys(typed, keys):
    assert keys_in(typed) == keys


@pytest.mark.parametrize(
    ("presses", "keys"),
    [
        ([], []),
        (["e", "\r"], ["e", "enter"]),
        (["àH", "\0K", "àS", "\0;", "q"], ["up", "left", "q"]),
        (["à", "n"], ["à", "n"]),
        (["à"], ["à"]),
        (["\ud840", "\udc00"], ["\U00020000"]),
    ],
)
def test_windows_keys(monkeypatch, presses, keys):
    """As in the C runtime, the second half of a special key is held back where `kbhit` does not see it."""
    presses, held = list(presses), []

    def getwch():
        held[:] = held or presses.pop(0)
        return held.pop(0)

    def ungetwch(char):
        if held:
            raise OSError("the buffer is full")
        held.append(char)

    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(kbhit=lambda: presses, getwch=getwch, ungetwch=ungetwch))
    assert read_windows_keys(0) == keys
