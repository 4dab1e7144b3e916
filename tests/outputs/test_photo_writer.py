"""A photo's copy is displayed like its source, and holds nothing that identifies."""

import struct
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from livefaces import Archive, Exports, hide

COLOR = 60, 160, 90
SRGB_PROFILE = ImageCms.createProfile("sRGB")
# COLOR in sRGB, when it is a color of each space.
DISPLAY_P3_COLOR = 0, 163, 81
ADOBE_RGB_COLOR = 0, 161, 85
DISPLAY_P3_COLORANTS = (0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)
OWNER = "Elm Street ab"


def make_p3_profile():
    """Return a Display P3 profile whose description names its owner."""
    profile = bytearray(ImageCms.ImageCmsProfile(SRGB_PROFILE).tobytes())
    for tag, colorant in zip((b"rXYZ", b"gXYZ", b"bXYZ"), DISPLAY_P3_COLORANTS, strict=True):
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in colorant))
    return bytes(profile).replace("sRGB built-in".encode("utf-16-be"), OWNER.encode("utf-16-be"))


def make_adobe_rgb_exif():
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    return exif


def make_p3_chunks():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 45455))
    chunks.add(b"cHRM", struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000))
    return chunks


def read_displayed_color(path):
    with Image.open(path) as image:
        if profile := image.info.get("icc_profile"):
            image = ImageCms.profileToProfile(image, BytesIO(profile), SRGB_PROFILE, outputMode="RGB")
        return np.mean(image.convert("RGB"), axis=(0, 1))


@pytest.mark.parametrize("copy_name", ["copy.jpg", "copy.png"])
@pytest.mark.parametrize(
    ("name", "options", "expected_color"),
    [
        ("plain.jpg", {}, COLOR),
        ("malformed.jpg", {"icc_profile": b"no profile" * 20}, COLOR),
        ("icc.jpg", {"icc_profile": make_p3_profile()}, DISPLAY_P3_COLOR),
        ("icc.heic", {"icc_profile": make_p3_profile()}, DISPLAY_P3_COLOR),
        ("nclx.heic", {"color_primaries": 12, "transfer_characteristics": 13}, DISPLAY_P3_COLOR),
        ("chromaticities.png", {"pnginfo": make_p3_chunks()}, DISPLAY_P3_COLOR),
        ("camera.jpg", {"exif": make_adobe_rgb_exif()}, ADOBE_RGB_COLOR),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_copy_has_the_colors_of_its_source(tmp_path, name, options, expected_color, copy_name):
    pillow_heif.register_heif_opener()
    Image.new("RGB", (64, 64), COLOR).save(tmp_path / name, **options)
    hide(tmp_path / name, tmp_path / copy_name)
    assert read_displayed_color(tmp_path / copy_name) == pytest.approx(expected_color, abs=4)


def test_a_profile_loses_its_description_and_a_copy_with_one_can_be_replaced(tmp_path):
    assert OWNER.encode("utf-16-be") in make_p3_profile()
    Image.new("RGB", (64, 64), COLOR).save(tmp_path / "a.jpg", icc_profile=make_p3_profile())
    for _ in range(2):
        hide(tmp_path / "a.jpg", tmp_path / "b.jpg")
    assert OWNER.encode("utf-16-be") not in (tmp_path / "b.jpg").read_bytes()


def test_an_annotated_photo_has_the_colors_of_its_source(tmp_path):
    Image.new("RGB", (64, 64), COLOR).save(tmp_path / "a.jpg", icc_profile=make_p3_profile())
    with Archive(tmp_path / "results") as archive:
        archive.process(tmp_path / "a.jpg", exports=Exports(annotate=True))
    (copy,) = (tmp_path / "results").glob("*.jpg")
    assert read_displayed_color(copy) == pytest.approx(DISPLAY_P3_COLOR, abs=4)


@pytest.mark.parametrize("copy_name", ["copy.jpg", "copy.png"])
def test_a_panorama_keeps_its_projection_at_the_size_of_the_copy(tmp_path, monkeypatch, copy_name):
    monkeypatch.setattr("livefaces.media.photos.MAX_SIDE", 200)
    xmp = f"""<rdf:Description GPano:ProjectionType="equirectangular" GPano:PoseHeadingDegrees="123.4"
        GPano:StitchingSoftware="{OWNER}"><GPano:FullPanoWidthPixels>400</GPano:FullPanoWidthPixels></rdf:Description>"""
    Image.new("RGB", (400, 200), COLOR).save(tmp_path / "a.jpg", xmp=xmp.encode())
    hide(tmp_path / "a.jpg", tmp_path / copy_name)
    with Image.open(tmp_path / copy_name) as copy:
        assert copy.width == 200
        (description,) = ElementTree.fromstring(copy.info["xmp"])[0]
    properties = {element.tag.partition("/panorama/}")[2]: element.text for element in description}
    assert properties == {"ProjectionType": "equirectangular", "FullPanoWidthPixels": "200"}
