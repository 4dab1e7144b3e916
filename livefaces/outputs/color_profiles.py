"""ICC profiles for copies: the colorimetry of the source, without the names, dates and serial numbers beside it."""

import re
import struct
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import ExifTags, ImageCms, ImageFile

HEADER_BYTES = 128
RGB_TAGS = b"rXYZ", b"gXYZ", b"bXYZ"
CURVE_TAGS = b"rTRC", b"gTRC", b"bTRC"
LOOKUP_TABLE_TAGS = tuple(
    b"%s%d" % (table, intent) for table in (b"A2B", b"B2A", b"D2B", b"B2D") for intent in range(4)
)
COLORIMETRY_TAGS = (*RGB_TAGS, *CURVE_TAGS, *LOOKUP_TABLE_TAGS, b"wtpt", b"bkpt", b"chad", b"cicp")
DESCRIPTION = "Source color space"
CREATION_DATE = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)

# The x and y of white, red, green and blue.
SRGB_CHROMATICITIES = 0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06
ADOBE_RGB_CHROMATICITIES = 0.3127, 0.3290, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06
ADOBE_RGB_GAMMA = 563 / 256
CICP_CHROMATICITIES = {  # by the ColourPrimaries of ITU-T H.273
    9: (0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # DCI-P3
    12: (0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # Display P3
}
CICP_PATTERN = re.compile(rb"colrnclx\0(.)\0(.)|\0\0\0\x04cICP(.)(.)", re.DOTALL)  # in HEIF and AVIF; in PNG
CICP_SEARCH_BYTES = 65_536
D50_WHITE = 0.9642, 1.0, 0.8249
BRADFORD_MATRIX = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def make_display_profile(image: ImageFile.ImageFile) -> bytes | None:
    """Return an RGB profile that displays the pixels of an opened `image` as its file does, or None for sRGB."""
    if profile := image.info.get("icc_profile"):
        return anonymize_profile(profile)
    if image.format in ("HEIF", "AVIF", "PNG") and image.fp:
        image.fp.seek(0)
        if match := CICP_PATTERN.search(image.fp.read(CICP_SEARCH_BYTES)):
            primaries, transfer = (ord(group) for group in match.groups() if group)
            if chromaticities := CICP_CHROMATICITIES.get(primaries):
                return _build_matrix_profile(chromaticities, cicp=bytes([primaries, transfer, 0, 1]))
            return None
    if "srgb" not in image.info and (gamma := image.info.get("gamma")):  # PNG stores the encoding exponent
        return _build_matrix_profile(image.info.get("chromaticity", SRGB_CHROMATICITIES), gamma=1 / gamma)
    exif = image.getexif()
    has_interop = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
    if has_interop and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03":
        return _build_matrix_profile(ADOBE_RGB_CHROMATICITIES, gamma=ADOBE_RGB_GAMMA)  # how cameras tag Adobe RGB
    return None


def anonymize_profile(profile: bytes) -> bytes | None:
    """Return an RGB profile with only the colorimetry of an RGB or gray `profile`. Any other gives None."""
    try:
        ImageCms.ImageCmsProfile(BytesIO(profile))
    except OSError:  # viewers ignore a malformed profile too
        return None
    color_space = profile[16:20]
    tags = _parse_tags(profile)
    if color_space == b"GRAY" and b"kTRC" in tags:
        srgb_profile = _get_srgb_profile()
        return _serialize_profile(srgb_profile, _parse_tags(srgb_profile) | dict.fromkeys(CURVE_TAGS, tags[b"kTRC"]))
    return _serialize_profile(profile, tags) if color_space == b"RGB " else None


def _build_matrix_profile(chromaticities: Sequence[float], *, gamma: float | None = None, cicp: bytes = b"") -> bytes:
    """Return a profile with the given primaries, and with sRGB's tone curve unless `gamma` is given."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.stack([x, y, 1 - x - y])
    white = xyz[:, 0] / y[0]
    colorants = xyz[:, 1:] * np.linalg.solve(xyz[:, 1:], white)
    cone_gains = (BRADFORD_MATRIX @ D50_WHITE) / (BRADFORD_MATRIX @ white)
    colorants = np.linalg.solve(BRADFORD_MATRIX, cone_gains[:, None] * BRADFORD_MATRIX @ colorants)
    srgb_profile = _get_srgb_profile()
    tags = _parse_tags(srgb_profile)
    for tag, colorant in zip(RGB_TAGS, colorants.T, strict=True):
        tags[tag] = b"XYZ \0\0\0\0" + np.rint(colorant * 65536).astype(">i4").tobytes()
    if gamma:
        tags |= dict.fromkeys(CURVE_TAGS, b"curv" + struct.pack(">4xIH", 1, round(gamma * 256)))
    if cicp:
        tags[b"cicp"] = b"cicp\0\0\0\0" + cicp
    return _serialize_profile(srgb_profile, tags)


def _get_srgb_profile() -> bytes:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def _parse_tags(profile: bytes) -> dict[bytes, bytes]:
    (tag_count,) = struct.unpack_from(">I", profile, HEADER_BYTES)
    entries = struct.iter_unpack(">4sII", profile[HEADER_BYTES + 4 :][: 12 * tag_count])
    return {tag: profile[offset : offset + size] for tag, offset, size in entries}


def _serialize_profile(template: bytes, tags: dict[bytes, bytes]) -> bytes:
    """Return a profile with the version, color spaces and intent of `template`, and the colorimetry of `tags`."""
    tags = {tag: data for tag, data in tags.items() if tag in COLORIMETRY_TAGS}
    tags[b"desc"] = _encode_description(major_version=template[8])
    data_offset = HEADER_BYTES + 4 + 12 * len(tags)
    table = struct.pack(">I", len(tags))
    body = b""
    offsets: dict[bytes, int] = {}  # tags with equal data share it
    for tag, data in tags.items():
        if data not in offsets:
            offsets[data] = data_offset + len(body)
            body += data + bytes(-len(data) % 4)
        table += struct.pack(">4sII", tag, offsets[data], len(data))
    fields = data_offset + len(body), template[8:24], CREATION_DATE, b"acsp", template[64:80]
    return struct.pack(">I4x16s12s4s24x16s48x", *fields) + table + body


def _encode_description(major_version: int) -> bytes:
    if major_version >= 4:
        text = DESCRIPTION.encode("utf-16-be")
        return b"mluc" + struct.pack(">4xII4sII", 1, 12, b"enUS", len(text), 28) + text
    return b"desc" + struct.pack(">4xI", len(DESCRIPTION) + 1) + DESCRIPTION.encode() + bytes(1 + 78)
