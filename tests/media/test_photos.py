import io
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from livefaces.errors import MediaError
from livefaces.media.photos import MAX_SIDE, read_photo
from tests.forms import PHOTO_FORMS

NOISE = np.random.default_rng(0).integers(0, 256, (64, 48), np.uint8)


@pytest.mark.parametrize("form", PHOTO_FORMS)
def test_every_form_shows_the_clean_photo(form, scenes, tmp_path):
    clean = Image.fromarray(scenes[0])
    clean.save(tmp_path / "clean.png")
    picture = read_photo(PHOTO_FORMS[form](tmp_path / "clean.png", tmp_path))
    assert (picture.width, picture.height) == ((4000, 3000) if form == "48 megapixels" else clean.size)
    stored = clean.convert("L") if "grey" in form else clean.quantize() if "palette" in form else clean
    assert np.abs(picture.rgb(clean.size) - np.asarray(stored.convert("RGB"), int)).mean() < 3


def test_grey_keeps_its_exact_values(tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "grey.pgm")
    assert np.array_equal(read_photo(tmp_path / "grey.pgm").rgb()[..., 1], NOISE)


def test_what_is_transparent_is_white(tmp_path):
    Image.new("RGBA", (8, 8), (200, 0, 0, 0)).save(tmp_path / "clear.png")
    assert read_photo(tmp_path / "clear.png").rgb().min() == 255


def test_a_panorama_is_shrunk(tmp_path):
    Image.new("L", (3 * MAX_SIDE, 30)).save(tmp_path / "wide.png")
    assert read_photo(tmp_path / "wide.png").luma.shape == (10, MAX_SIDE)


def encoded(kind, **options):
    Image.fromarray(NOISE).save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def png_claiming(width, height):
    png = encoded("PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def damaged_tiff():
    tiff = encoded("TIFF", compression="tiff_lzw")
    return tiff[:100] + b"\xff" * 200 + tiff[300:]


REFUSALS = {
    "is empty": b"",
    "not a photo": b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n",
    "cut short": encoded("JPEG")[:900],
    "damaged": damaged_tiff(),
    "20000×20000 is over the limit of 260 megapixels": png_claiming(20000, 20000),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_photo_gets_one_line_and_no_noise(cause, tmp_path, capfd):
    (tmp_path / "bad.jpg").write_bytes(REFUSALS[cause])
    with pytest.raises(MediaError, match=f"bad.jpg: .*{cause}"):
        read_photo(tmp_path / "bad.jpg")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("make", "cause"), [(os.mkdir, "a folder"), (os.mkfifo, "a pipe"), (str, "no such file")])
def test_what_is_not_a_file_is_refused(make, cause, tmp_path):
    make(tmp_path / "odd.jpg")
    with pytest.raises(MediaError, match=cause):
        read_photo(tmp_path / "odd.jpg")


@pytest.mark.parametrize("keep_rgb", [False, True])
def test_a_jpeg_has_its_colours_however_it_stores_them(tmp_path, keep_rgb):
    Image.new("RGB", (32, 32), (200, 90, 40)).save(tmp_path / "a.jpg", keep_rgb=keep_rgb, quality=95)
    assert np.allclose(read_photo(tmp_path / "a.jpg").rgb(), (200, 90, 40), atol=3)


COLOURFUL = Image.fromarray(np.random.default_rng(0).integers(40, 216, (3, 4, 3), np.uint8)).resize((403, 301))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_tag_is_followed(orientation, suffix, tmp_path):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    COLOURFUL.save(path := tmp_path / f"a{suffix}", exif=exif)
    with Image.open(path) as stored:
        expected = np.asarray(ImageOps.exif_transpose(stored), int)
    assert np.abs(read_photo(path).rgb() - expected).max() < 4


@pytest.mark.parametrize(("side", "width"), [(403, 403), (200, 202), (130, 202), (100, 101), (50, 51), (20, 51)])
@pytest.mark.parametrize("flaw", [b"", b"stray"], ids=["clean", "with bytes between its parts"])
def test_a_jpeg_comes_as_small_as_is_asked_with_or_without_a_harmless_flaw(side, width, flaw, capfd):
    COLOURFUL.save(buffer := io.BytesIO(), "JPEG", quality=95)
    picture = read_photo(buffer.getvalue().replace(b"\xff\xda", flaw + b"\xff\xda", 1), side)
    assert (picture.width, picture.scale) == (width, 403 / width)
    assert np.abs(picture.rgb(COLOURFUL.size) - np.asarray(COLOURFUL, int)).mean() < 3
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("side", [100, 403])
def test_a_colour_jpeg_that_is_cut_short_is_refused(progressive, side):
    COLOURFUL.save(buffer := io.BytesIO(), "JPEG", progressive=progressive)
    with pytest.raises(MediaError, match="cut short"):
        read_photo(buffer.getvalue()[:-1500], side)
