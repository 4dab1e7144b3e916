"""Pictures that are sent in, and their limits. They are held in memory alone."""

import logging

from fastapi import UploadFile
from starlette.formparsers import MultiPartParser

from livefaces.errors import MediaError, UsageError
from livefaces.media.photos import photo_size

MOST_BYTES = 32_000_000  # of a whole request
MOST_PIXELS = 64_000_000  # above a phone's 50-megapixel mode
MOST_PICTURES = 32  # what an enrolment keeps
TOO_LARGE = f"A request holds at most {MOST_BYTES // 1_000_000} MB. Send fewer or smaller pictures."
PICTURE_BODY = {
    "requestBody": {"required": True, "content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}
}

MultiPartParser.spool_max_size = MOST_BYTES  # a larger part would go to a temporary file
logging.getLogger("python_multipart").addHandler(logging.NullHandler())  # the client is told of a broken form


def checked(picture: bytes) -> bytes:
    """Reads only the picture's header, since a small file can unpack to gigabytes."""
    width, height = photo_size(picture)
    if width * height > MOST_PIXELS:
        limit = f"the limit of {MOST_PIXELS // 1_000_000} megapixels"
        raise MediaError(f"A picture of {width}×{height} is over {limit}. Scale it down first.", "too_large")
    return picture


def pictures_in(*files: UploadFile) -> list[bytes]:
    """What the sender calls the files is never used."""
    if len(files) > MOST_PICTURES:
        raise UsageError(f"A request holds at most {MOST_PICTURES} pictures. Send fewer.", "too_large")
    return [checked(each.file.read()) for each in files]
