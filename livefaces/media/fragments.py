"""Bridge the damage in a fragmented MP4, where FFmpeg would take the first broken box for the end."""

import io
import mmap
import os
import re
from pathlib import Path

_FRAGMENT = b"moof\0\0\0\x10mfhd"  # follows the box's size
_BOX_HEADER = 16  # with a 64-bit size


def broken_stretches(path: str | os.PathLike[str]) -> list[range]:
    """The bytes from each broken box to the next fragment, or to the end. Any other kind of file has none."""
    stretches, at, fragmented = [], 0, False
    with Path(path).open("rb") as file:
        while len(head := file.read(_BOX_HEADER)) == _BOX_HEADER and (at or head[4:8] == b"ftyp"):
            size = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4])
            fragmented |= head[4:] == _FRAGMENT
            if head[:8] == b"\0\0\0\0mdat":  # runs to the end
                break
            if size < 8 or not re.fullmatch(rb"[a-z0-9 ]{4}", head[4:8]):
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                    following = content.find(_FRAGMENT, at + _BOX_HEADER + 4)
                    if following < 0 and not fragmented:  # cameras append data of their own
                        break
                    size = (len(content) if following < 0 else following - 4) - at
                stretches.append(range(at, at + size))
            at = file.seek(min(at + size, 1 << 42))  # a damaged size may be past what a seek takes
    return stretches


class Bridged(io.FileIO):
    """The file as it reads with each of those stretches made one box of padding."""

    def __init__(self, path: str | os.PathLike[str], stretches: list[range]) -> None:
        super().__init__(path)
        self._headers = {each.start: b"\0\0\0\1free" + len(each).to_bytes(8) for each in stretches}

    def read(self, size: int | None = -1, /) -> bytes:
        start, content = self.tell(), bytearray(super().read(size))
        for at, header in self._headers.items():
            first, last = max(at, start), min(at + len(header), start + len(content))
            if first < last:
                content[first - start : last - start] = header[first - at : last - at]
        return bytes(content)

    def __del__(self) -> None:
        self.close()  # PyAV only lets go of a file that it was given
