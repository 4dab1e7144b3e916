"""Know our own outputs by their content, so that a slip of the hand replaces nothing else."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from livefaces.errors import UsageError

LONGEST_LINE = 8192


@dataclass(frozen=True)
class Kind:
    """`head` matches the first `head_bytes` of such a file, and `named` a line that holds somebody's name."""

    title: str
    head: bytes
    named: bytes = b"(?!)"
    head_bytes: int = 8192

    def refuse_another(self, path: str | os.PathLike[str] | None) -> None:
        head = bytearray()
        for line in _lines(path):
            head += line
            if len(head) >= self.head_bytes:
                break
        if head and not re.match(self.head, head, re.DOTALL):
            raise UsageError(f"{path} exists, and is not {self.title}. Give another name, or remove it.", "exists")

    def holds_names(self, path: str | os.PathLike[str] | None) -> bool:
        return any(re.search(self.named, line) for line in _lines(path))


def _lines(path: str | os.PathLike[str] | None) -> Iterator[bytes]:
    """Long ones come in pieces. A pipe or a device has nothing to lose, and gives none."""
    if path and os.path.isfile(path):  # noqa: PTH113 never raises
        try:
            with Path(path).open("rb") as file:
                yield from iter(lambda: file.readline(LONGEST_LINE), b"")
        except OSError as error:
            raise UsageError(f"{path} exists, and cannot be read ({error.strerror}). Give another name.") from None


BOXES = Kind("a table of boxes", rb"(\xef\xbb\xbf)?source,frame,time,track,x,y,w,h,name", rb"\.\d+(,-?\d+){5},[^\r\n]")
REPORT = Kind("a report", rb"<!doctype html>.*<title>Who appears when</title>", rb'<article class="known">')
PLOT = Kind("a plot", rb".*Matplotlib")
