"""Get to a moment in a video without decoding what comes before, and still know how many frames that was."""

from collections.abc import Iterator
from dataclasses import dataclass

from livefaces.media.ffmpeg import av

MAX_HELD_BYTES = 32 << 20  # with keyframes further apart than this, decoding starts from the last one seen


@dataclass(frozen=True)
class Keyframe:
    """Where decoding can begin. `packets` were read from the keyframe on, and `index` is its frame's."""

    stamp: int
    index: int
    packets: list[av.Packet]


def skip_to(packets: Iterator[av.Packet], origin: int, target: float, longest_pause: float) -> Keyframe:
    """Read up to the last keyframe at or before `target`, counting a frame for each packet shown from `origin` on.

    All times are in the stream's ticks. A container's own seek would be quicker, but it cannot count frames
    when their rate varies. The search ends early at a break in the stamps, after which only decoding tells the time.
    """
    stamp, passed, held_bytes = origin, 0, 0
    held: list[av.Packet] = []
    previous = None
    for packet in packets:
        pts, dts = packet.pts, packet.dts
        unbroken = dts is None or previous is None or 0 <= dts - previous <= longest_pause
        if pts is None or not unbroken or (packet.is_keyframe and pts < stamp and passed):
            ends = True
        elif packet.is_keyframe and stamp < pts <= target:
            passed += _shown(held, origin, pts)
            stamp, held, held_bytes, ends = pts, [], 0, False
        else:
            ends = (pts if dts is None else dts) > target or held_bytes > MAX_HELD_BYTES
        if ends:
            # In an open group of pictures, a few frames stored after the keyframe are shown before it.
            return Keyframe(stamp, passed + _shown(held, origin, stamp), [*held, packet])
        held.append(packet)
        held_bytes += packet.size
        previous = dts
    return Keyframe(stamp, passed + _shown(held, origin, stamp), held)


def _shown(packets: list[av.Packet], start: int, end: int) -> int:
    return sum(packet.pts is not None and start <= packet.pts < end and not packet.is_discard for packet in packets)
