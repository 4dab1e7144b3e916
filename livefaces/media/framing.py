"""Whether a stretch of a file is still a chain of its container's own units.

FFmpeg skips damage without a word, and the jump in time that this leaves looks like a screen recording's pause.
Only the bytes in between can tell the two apart.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

_PROGRAM_START_CODE = re.compile(rb"\0\0\x01[\xb9-\xff]")
_MATROSKA_BLOCKS = b"\xa1\xa3"
_MATROSKA_PARENTS = tuple(map(bytes.fromhex, ("18538067", "1f43b675", "a0")))  # segment, cluster and block group


@dataclass(frozen=True)
class Framing:
    """`step` takes the `window` bytes at a unit, and gives the distance to the next; 0 or less if it is no unit.

    `unit_of` goes from a packet's position to its unit's. It is None where the steps need not land on that exactly.
    """

    step: Callable[[bytes], int]
    window: int = 16
    unit_of: Callable[[BinaryIO, int], int] | None = None

    def is_broken(self, file: BinaryIO, first: int | None, last: int | None, size: int, exact: bool) -> bool:
        """Between the packets at two positions. None stands for the file's start, or its end at `size`.

        Unless that size is `exact`, the last unit may be unfinished.
        """
        unit_of = self.unit_of or (lambda file, position: position)
        at, end = 0 if first is None else unit_of(file, first), size if last is None else unit_of(file, last)
        while at < min(end, size - self.window):
            file.seek(at)
            if (step := self.step(file.read(self.window))) <= 0:
                return True
            at += step
        return bool(self.unit_of) and (exact or last is not None) and at > end


def _to_next(mark: bytes, head: bytes) -> int:
    """For formats that repeat a mark at least once in a window."""
    return head.rfind(mark, 1)


def _program_unit(head: bytes) -> int:
    if _PROGRAM_START_CODE.match(head) and head[3] > 0xBA:
        return 6 + int.from_bytes(head[4:6])
    following = _PROGRAM_START_CODE.search(head, 1)  # past a pack's header, padding, or a pack torn by a cut
    return following.start() if following else 0


def _flv_tag(head: bytes) -> int:
    if head.startswith(b"FLV"):
        return int.from_bytes(head[5:9]) + 4
    return 15 + int.from_bytes(head[1:4]) if head[0] and not any(head[8:11]) else 0


def _riff_chunk(head: bytes) -> int:
    if head.startswith((b"RIFF", b"LIST")) and head[8:12] in (b"AVI ", b"AVIX", b"movi", b"rec "):
        return 12
    size = int.from_bytes(head[4:8], "little")
    return 8 + size + size % 2 if re.match(rb"[ -~]{4}", head) else 0


def _matroska_element(head: bytes) -> int:
    id_length = 9 - head[0].bit_length()  # the leading zeros give a field's length
    if id_length > 4 or (length := 9 - head[id_length].bit_length()) > 8:
        return 0
    size = int.from_bytes(head[id_length : id_length + length]) & ((1 << 7 * length) - 1)
    return id_length + length + (0 if head.startswith(_MATROSKA_PARENTS) else size)


def _matroska_block(file: BinaryIO, position: int) -> int:
    """A packet's position is just after its block's id and size."""
    file.seek(position - 9)
    before = file.read(9)
    lengths = (n for n in range(1, 9) if before[8 - n] in _MATROSKA_BLOCKS and before[9 - n].bit_length() == 9 - n)
    return position - 1 - max(lengths, default=0)


FRAMINGS = {  # by FFmpeg's names
    "matroska,webm": Framing(_matroska_element, unit_of=_matroska_block),
    "flv": Framing(_flv_tag, unit_of=lambda file, position: position),
    "avi": Framing(_riff_chunk, unit_of=lambda file, position: position - 8),
    "mpeg": Framing(_program_unit, 2400),  # a Video CD's sector, which is the largest
    "mpegts": Framing(partial(_to_next, b"G"), 400),  # two packets, since a joint may tear one
    "asf": Framing(partial(_to_next, b"\x82"), 1 << 16),
    "ogg": Framing(partial(_to_next, b"OggS"), 1 << 16),
}
