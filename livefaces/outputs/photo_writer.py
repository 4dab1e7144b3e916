"""The one photo writer: new pixels, with the color profile and the 360° projection of a source, and no other tag."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from livefaces.errors import MediaError
from livefaces.media.photos import open_photo
from livefaces.outputs.color_profiles import make_display_profile
from livefaces.outputs.files import replacing

# The properties of Google's Photo Sphere XMP that place the pixels on the sphere. The compass heading, the dates and
# the software are left out.
PANORAMA_PIXEL_PROPERTIES = (
    "FullPanoWidthPixels",
    "FullPanoHeightPixels",
    "CroppedAreaImageWidthPixels",
    "CroppedAreaImageHeightPixels",
    "CroppedAreaLeftPixels",
    "CroppedAreaTopPixels",
)
PANORAMA_PROPERTIES = (
    *PANORAMA_PIXEL_PROPERTIES,
    "ProjectionType",
    "UsePanoramaViewer",
    "PosePitchDegrees",
    "PoseRollDegrees",
    "InitialViewHeadingDegrees",
    "InitialViewPitchDegrees",
    "InitialViewRollDegrees",
    "InitialHorizontalFOVDegrees",
)
# An attribute or an element, whose value is a number or one of the specification's words.
PANORAMA_PATTERN = re.compile(
    rb"""GPano:(\w{1,40})\s*(?:=\s*["']|>)\s*([-+]?\d{1,9}(?:\.\d{1,20})?|true|false|equirectangular|cylindrical)\s*["'<]""",
    re.IGNORECASE,
)
XMP_TEMPLATE = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:GPano="http://ns.google.com/photos/1.0/panorama/">{}</rdf:Description>'
    '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
)


def write_photo(path: Path, pixels: np.ndarray, source: str, *, rotate: int, jpeg_quality: int, mark: str = "") -> None:
    """Write (height, width, 3) RGB `pixels` as a PNG or a JPEG, by the suffix of `path`.

    They are those of the photo `source`, possibly downscaled, and rotated by `rotate` degrees. `mark` is a comment.
    """
    image = Image.fromarray(pixels)
    profile = None
    xmp = b""
    # Malformed metadata, which a viewer would ignore, must not prevent the copy.
    with suppress(MediaError), open_photo(source) as original:
        if rotate % 180 == 0:  # a panorama on its side has no projection
            xmp = _make_panorama_xmp(original.info.get("xmp") or b"", max(image.size) / max(original.size))
        profile = make_display_profile(original)
    with replacing(path) as temporary_path:
        if path.suffix.lower() == ".png":
            chunks = PngImagePlugin.PngInfo()
            chunks.add_text("Comment", mark)
            if xmp:
                chunks.add_itxt("XML:com.adobe.xmp", xmp.decode())
            image.save(temporary_path, "PNG", pnginfo=chunks, icc_profile=profile)
        else:
            image.save(temporary_path, "JPEG", quality=jpeg_quality, comment=mark, icc_profile=profile, xmp=xmp)


def _make_panorama_xmp(source_xmp: bytes, scale: float) -> bytes:
    """Return an XMP packet with the projection in `source_xmp` for an image resized by `scale`, or b""."""
    properties = {name.decode(): value.decode() for name, value in PANORAMA_PATTERN.findall(source_xmp)}
    for name in properties.keys() & PANORAMA_PIXEL_PROPERTIES:
        properties[name] = str(round(float(properties[name]) * scale))
    elements = [
        f"<GPano:{name}>{properties[name]}</GPano:{name}>" for name in PANORAMA_PROPERTIES if name in properties
    ]
    return XMP_TEMPLATE.format("".join(elements)).encode() if elements else b""
