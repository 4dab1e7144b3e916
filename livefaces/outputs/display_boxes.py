"""The MP4 boxes that tell a player how to display a video: its 360° projection, stereo layout and ICC profile.

PyAV reads them as side data, but cannot give that to an encoded stream, so they are inserted into the finished file.
The projection follows Google's Spherical Video V2 specification.
"""

import os
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from livefaces.outputs.color_profiles import anonymize_profile

# FFmpeg's AVSphericalProjection.
EQUIRECTANGULAR, CUBEMAP, EQUIRECTANGULAR_TILE, HALF_EQUIRECTANGULAR = range(4)
QUARTER_BOUND = 2**30  # a quarter of the width, in 0.32 fixed point
STEREO_MODES = {1: 2, 2: 1}  # from FFmpeg's AVStereo3DType to st3d's: left-right and top-bottom
# The boxes on the way to a track's sample entry and chunk offsets, with the bytes that precede their children.
CONTAINER_HEADER_BYTES = {b"moov": 0, b"trak": 0, b"mdia": 0, b"minf": 0, b"stbl": 0, b"stsd": 8}
VERSION_AND_FLAGS = bytes(4)
COPY_BLOCK_BYTES = 1 << 22


def make_display_boxes(side_data: Mapping[Any, bytes], rotate: int) -> bytes:
    """Return the boxes for a copy, rotated by `rotate` degrees, of a stream with this `coded_side_data`."""
    boxes = b""
    if profile := side_data.get("icc_profile") and anonymize_profile(side_data["icc_profile"]):
        boxes += _make_box(b"colr", b"prof" + profile)
    if rotate % 180:  # a panorama on its side has no projection
        return boxes
    if stereo := side_data.get("stereo_3d"):
        (stereo_type,) = struct.unpack_from("=i", stereo)
        if stereo_type in STEREO_MODES:
            boxes += _make_box(b"st3d", VERSION_AND_FLAGS + bytes([STEREO_MODES[stereo_type]]))
    if mapping := side_data.get("spherical"):
        boxes += _make_spherical_box(mapping)
    return boxes


def insert_display_boxes(path: Path, boxes: bytes) -> None:
    """Append `boxes` to the H.264 sample entry of an MP4 that FFmpeg wrote with its `moov` box right after `ftyp`."""
    with path.open("r+b") as file:
        movie_offset = int.from_bytes(file.read(4))
        file.seek(movie_offset)
        movie_size = int.from_bytes(file.read(4))
        file.seek(movie_offset)
        movie = file.read(movie_size)
        shift = len(_rewrite_boxes(movie, boxes, 0)) - movie_size
        _shift_tail(file, movie_offset + movie_size, shift)
        file.seek(movie_offset)
        file.write(_rewrite_boxes(movie, boxes, shift))


def _make_spherical_box(mapping: bytes) -> bytes:
    """Return the sv3d box for an AVSphericalMapping, or b"" for a projection that it cannot express."""
    projection, yaw, pitch, roll, left, top, right, bottom, padding = struct.unpack_from("=4i5I", mapping)
    if projection == HALF_EQUIRECTANGULAR:
        left = right = QUARTER_BOUND
    if projection == CUBEMAP:
        projection_box = _make_box(b"cbmp", VERSION_AND_FLAGS + struct.pack(">II", 0, padding))
    elif projection in (EQUIRECTANGULAR, EQUIRECTANGULAR_TILE, HALF_EQUIRECTANGULAR):
        projection_box = _make_box(b"equi", VERSION_AND_FLAGS + struct.pack(">4I", top, bottom, left, right))
    else:
        return b""
    header_box = _make_box(b"svhd", VERSION_AND_FLAGS + b"livefaces\0")
    pose_box = _make_box(b"prhd", VERSION_AND_FLAGS + struct.pack(">3i", yaw, pitch, roll))
    return _make_box(b"sv3d", header_box + _make_box(b"proj", pose_box + projection_box))


def _rewrite_boxes(data: bytes, display_boxes: bytes, shift: int) -> bytes:
    """Return the boxes in `data` with `display_boxes` in the H.264 sample entry, and `shift` added to chunk offsets."""
    rewritten = []
    for box_type, payload in _parse_boxes(data):
        if (header_bytes := CONTAINER_HEADER_BYTES.get(box_type)) is not None:
            payload = payload[:header_bytes] + _rewrite_boxes(payload[header_bytes:], display_boxes, shift)
        elif box_type == b"avc1":
            payload += display_boxes
        elif box_type in (b"stco", b"co64"):  # always written in 64 bits, so that the size does not depend on `shift`
            offsets = np.frombuffer(payload, ">u4" if box_type == b"stco" else ">u8", offset=8)
            payload = payload[:8] + (offsets.astype(np.uint64) + shift).astype(">u8").tobytes()
            box_type = b"co64"
        rewritten.append(_make_box(box_type, payload))
    return b"".join(rewritten)


def _parse_boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    offset = 0
    while offset < len(data):
        size, box_type = struct.unpack_from(">I4s", data, offset)
        yield box_type, data[offset + 8 : offset + size]
        offset += size


def _make_box(box_type: bytes, payload: bytes) -> bytes:
    return struct.pack(">I4s", 8 + len(payload), box_type) + payload


def _shift_tail(file: BinaryIO, start_offset: int, shift: int) -> None:
    """Move the bytes from `start_offset` to the end of `file` forward by `shift`."""
    end_offset = file.seek(0, os.SEEK_END)
    for offset in reversed(range(start_offset, end_offset, COPY_BLOCK_BYTES)):
        file.seek(offset)
        block = file.read(min(COPY_BLOCK_BYTES, end_offset - offset))
        file.seek(offset + shift)
        file.write(block)
