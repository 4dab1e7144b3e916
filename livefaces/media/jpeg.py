"""The quick way to read what nearly every camera writes: a flawless colour JPEG. Pillow reads all other photos."""

from math import ceil
from os import SEEK_END

import cv2
import simplejpeg
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from livefaces.media.picture import Picture, halve

MOST_SHRINK = 8
MOST_BYTES = 100_000_000  # since the whole file is held


def decode_jpeg(image: Image.Image, shrink: int, colour: bool) -> Picture | None:
    """An opened photo, smaller by `shrink`, which is a power of two. It is None for any other kind of photo."""
    if not (isinstance(image, JpegImageFile) and image.mode == "RGB" and (file := image.fp)):
        return None
    if shrink > MOST_SHRINK or file.seek(0, SEEK_END) > MOST_BYTES:
        return None
    file.seek(0)
    width, height = (ceil(length / shrink) for length in image.size)
    try:
        pixels = simplejpeg.decode_jpeg(file.read(), "RGB" if colour else "GRAY", min_height=height, min_width=width)
    except ValueError:  # it refuses harmless flaws too
        return None
    if not colour:
        return Picture.grey(pixels[..., 0])
    if shrink == 1 or min(width, height) < 2:
        return Picture.from_array(pixels, rgb=True)
    # Colour needs less detail than brightness, and planes of half the size halve the work from here on.
    _, cr, cb = cv2.split(cv2.cvtColor(halve(pixels), cv2.COLOR_RGB2YCrCb))
    return Picture(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cr, cb)
