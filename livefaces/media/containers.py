"""Open a local video file, and nothing but that file."""

import os
from pathlib import Path

from livefaces.errors import MediaError
from livefaces.media.ffmpeg import DECODER_OPTIONS, av
from livefaces.media.files import check_file
from livefaces.media.folders import is_photo
from livefaces.media.fragments import Bridged, broken_stretches

# FFmpeg picks a reader by content, and those for playlists, scripts and numbered images open whatever the file names.
# So only self-contained formats are allowed. Those for sound are here so that the refusal can say what the file is.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,gif,apng,flv,live_flv,asf,ogg,mxf,dv,dhav,rm,wtv,nut,ivf,obu,av1,"
    "h264,hevc,m4v,mjpeg,jpeg_pipe,mpjpeg,yuv4mpegpipe,"
    "mp3,wav,w64,flac,aac,ac3,eac3,aiff,caf,amr,ape,wv"
)
_OPTIONS = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
_MATROSKA, _MATROSKA_SEGMENT = bytes.fromhex("1a45dfa3"), bytes.fromhex("18538067")


def open_container(path: str | os.PathLike[str]) -> av.container.InputContainer:
    check_file(path)
    if is_photo(path):
        raise MediaError(f"{path}: this is a photo, and a video is needed here.")
    stretches = broken_stretches(path)
    try:
        # The prefix keeps a colon in the name from naming a protocol.
        source = Bridged(path, stretches) if stretches else f"file:{Path(path).absolute()}"
        return av.open(source, "r", options=DECODER_OPTIONS, container_options=_OPTIONS)
    except av.FFmpegError:
        if _head(path)[4:8] == b"ftyp":
            raise MediaError(
                f"{path}: the MP4's index is missing or damaged, as when a copy or a recording is cut off. "
                "Copy the whole file again."
            ) from None
        raise MediaError(f"{path}: not a video in a known format, or damaged. Convert it to MP4.") from None


def is_cut_short(path: str | os.PathLike[str], video: av.VideoStream) -> bool:
    """Whether the file is smaller than its header or its index says. FFmpeg takes such an end for the true one.

    Durations cannot tell: trimmed clips and clips with longer sound also end before theirs.
    """
    promised = promised_size(path)
    if len(index := video.index_entries):
        last = index[len(index) - 1]
        promised = max(promised, last.pos + last.size)
    return Path(path).stat().st_size < promised


def _head(path: str | os.PathLike[str]) -> bytes:
    with Path(path).open("rb") as file:
        return file.read(256)


def promised_size(path: str | os.PathLike[str]) -> int:
    """The size that an AVI or Matroska file claims, else 0. Live recorders write all ones for "unknown"."""
    head = _head(path)
    if head.startswith(b"RIFF") and (size := int.from_bytes(head[4:8], "little")) != 0xFFFFFFFF:
        return size
    if head.startswith(_MATROSKA) and (field := head.partition(_MATROSKA_SEGMENT)[2]):
        length = 9 - field[0].bit_length()  # the leading zeros give the field's length, and 7 bits a byte are the size
        unknown = (1 << 7 * length) - 1
        if (size := int.from_bytes(field[:length]) & unknown) != unknown:
            return len(head) - len(field) + length + size
    return 0
