"""The commands that a report shows for naming its strangers."""

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from livefaces.text import printable


@dataclass(frozen=True)
class Naming:
    """The commands that the page shows, word by word, to be run in the current folder.

    `name` gives the one that names the stranger of a number. `again` repeats the run, and keeps its faces.
    """

    name: Callable[[int], Sequence[str]]
    again: Sequence[str]


def command_line(words: Sequence[str]) -> str:
    """As this system's shell reads it."""
    if os.name == "nt":
        return printable(" ".join(f'"{word}"' if set(word) & set(" &()^;,'") else word for word in words))
    return " ".join(shlex.quote(word) if printable(word) == word else _escaped(word) for word in words)


def _escaped(word: str) -> str:
    """For a word that cannot be shown as it is: $'…' spells out its bytes."""
    spelt = (chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in os.fsencode(word))
    return f"$'{''.join(spelt)}'"
