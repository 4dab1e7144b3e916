"""Photos as upright pictures."""

import os
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from io import BytesIO
from math import ceil, floor, log2

import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from livefaces.errors import MediaError, UsageError
from livefaces.media.files import check_file
from livefaces.media.jpeg import decode_jpeg
from livefaces.media.picture import Picture, check_size
from livefaces.quiet import native_chatter_dropped

Photo = str | os.PathLike[str] | bytes | Picture  # a file, its content, or a picture that is read already
PictureLike = str | os.PathLike[str] | bytes | np.ndarray  # what a caller may give for one

MAX_SIDE = 4096  # a face a hundredth as wide as the photo still has 40 pixels
# Named, since Pillow would also hand a PostScript file called photo.jpg to Ghostscript.
_FORMATS = ["JPEG", "PNG", "BMP", "PPM", "GIF", "WEBP", "TIFF", "AVIF"]
# Whether to mirror, and then how far to turn clockwise. Pillow's own way is slower, and fails on some cameras' files.
_EXIF_TURNS = {
    2: (True, 0),
    3: (False, 180),
    4: (True, 180),
    5: (True, 270),
    6: (False, 90),
    7: (True, 90),
    8: (False, 270),
}
# libtiff starts its complaints with a function's name, or the one that Pillow gives it for the file.
_LIBTIFF = rb"(tempfile\.tif|MissingRequired|\w*(TIFF|JPEG|Fax|Decode|Predictor|Strip)\w*): "
_pillow_settings = threading.Lock()


def as_photo(picture: PictureLike, rgb: bool = False) -> Photo:
    if isinstance(picture, np.ndarray):
        return Picture.from_array(picture, rgb=rgb)
    if not isinstance(picture, str | os.PathLike | bytes | bytearray | memoryview):
        raise UsageError(f"a picture is a path, encoded bytes or a NumPy array, not {type(picture).__name__}.")
    return picture if isinstance(picture, str | os.PathLike) else bytes(picture)


def name_of(photo: Photo) -> str:
    return "the image" if isinstance(photo, bytes | Picture) else os.fspath(photo)


def read_photo(photo: Photo, side: int = MAX_SIDE, *, colour: bool = True) -> Picture:
    """The photo turned upright, at most `MAX_SIDE` pixels a side. Its content decides the format, not its name.

    A JPEG comes as small as it can be decoded without falling under `side`, and may come grey without `colour`.
    """
    if isinstance(photo, Picture):
        return photo
    if not isinstance(photo, bytes):
        check_file(photo)
    path = name_of(photo)
    with _explained(path), _open(BytesIO(photo) if isinstance(photo, bytes) else photo) as image:
        check_size(path, *image.size)
        longest = max(image.size)
        shrink = 2 ** max(0, ceil(log2(longest / MAX_SIDE)), floor(log2(longest / side)))
        picture = decode_jpeg(image, shrink, colour) or _decode(image, shrink)
        with _pillow_unlimited_and_quiet():  # Pillow turns a TIFF as it decodes, and then drops the tag
            mirrored, turn = _EXIF_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1), (False, 0))
    picture = (picture.mirrored() if mirrored else picture).rotated(turn)
    return replace(picture, scale=longest / max(picture.luma.shape))


def photo_size(content: bytes) -> tuple[int, int]:
    """Its width and height, from the header alone."""
    with open_photo(content) as image:
        return image.size


@contextmanager
def open_photo(photo: str | bytes) -> Iterator[ImageFile.ImageFile]:
    """Yield the photo without decoding it, for its header and metadata. Pillow's errors become `MediaError`."""
    with (
        _explained(name_of(photo)),
        _open(BytesIO(photo) if isinstance(photo, bytes) else photo) as image,
        _pillow_unlimited_and_quiet(),
    ):
        yield image


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise MediaError(f"{path}: not a photo in a known format. Save it as JPEG, or rename a video.") from None
    except MemoryError:
        raise MediaError(f"{path}: too large for the free memory. Scale it down first.") from None
    except OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error:
        raise MediaError(f"{path}: the photo is damaged or cut short. Copy or export it again.") from None


@contextmanager
def _pillow_unlimited_and_quiet() -> Iterator[None]:
    """Pillow's own limit is below what phones take, and it warns about every odd EXIF block."""
    with _pillow_settings, warnings.catch_warnings(action="ignore"):
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


@_pillow_unlimited_and_quiet()
def _open(path: str | os.PathLike[str] | BytesIO) -> ImageFile.ImageFile:
    try:
        return Image.open(path, formats=_FORMATS)
    except UnidentifiedImageError:
        import pillow_heif

        pillow_heif.register_heif_opener()
        return Image.open(path, formats=["HEIF"])


def _decode(image: Image.Image, shrink: int) -> Picture:
    with _pillow_unlimited_and_quiet():
        image.draft(None, (max(1, image.width // shrink), max(1, image.height // shrink)))
        with native_chatter_dropped(_LIBTIFF) if image.format == "TIFF" else nullcontext():
            image.load()
        image = _eight_bit(image)
    if (excess := ceil(max(image.size) / MAX_SIDE)) > 1:
        image = image.reduce(excess)
    return Picture.from_array(np.asarray(image), rgb=True)


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16 bits at 255
        return Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.mode == "F":
        values = np.nan_to_num(np.asarray(image))
        return Image.fromarray((values * (255 / max(1, values.max()))).clip(0, 255).round().astype(np.uint8))
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):  # viewers ignore a malformed profile too
            srgb_profile = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, BytesIO(profile), srgb_profile, outputMode="RGB") or image
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:  # what lies under transparent pixels is not part of the picture
        cut_out = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(cut_out, mask=cut_out)
    return image if image.mode == mode else image.convert(mode)
