"""Text in any script as a picture, set in whichever of the system's fonts have its letters."""

import os
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

_FONT_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts", "%WINDIR%/Fonts"),
)
_FAVOURITES = ("dejavusans", "notosans-regular", "notosanscjk-regular", "helvetica", "segoeui", "arial", "msyh")
_ODD_STYLES = ("bold", "italic", "oblique", "light", "thin", "black", "mono", "condensed", "math", "lastresort")
_NO_LETTER = "\U0010ffff"  # never a character, so a font draws its sign for a missing one
_PROBE_SIZE = 24


def lettering(text: str, size: int) -> np.ndarray:
    """The (height, width) uint8 coverage of one line, `size` pixels to the em."""
    # One font for the whole text keeps its joining and its direction right.
    whole = _font_with(text)
    letters = groupby(text, lambda letter: whole or _font_with(letter))
    runs = [("".join(run), _font(file, size)) for file, run in letters]
    lengths = [font.getlength(run) for run, font in runs]
    margin = size // 3
    image = Image.new("L", (round(sum(lengths)) + 2 * margin, round(1.5 * size)))
    for place, (run, font) in enumerate(runs):
        ImageDraw.Draw(image).text((margin + sum(lengths[:place]), round(1.1 * size)), run, 255, font, "ls")
    return np.asarray(image)


@lru_cache(4096)
def _font_with(text: str) -> Path | None:
    return next((file for file in font_files() if _has_all(file, text)), None)


def _has_all(file: Path, text: str) -> bool:
    try:
        font = ImageFont.truetype(file, _PROBE_SIZE, layout_engine=ImageFont.Layout.BASIC)
        missing = bytes(font.getmask(_NO_LETTER))
        return all(bytes(font.getmask(letter)) != missing for letter in set(text) - set(" \u200c\u200d\ufe0f"))
    except OSError:  # damaged, or made of bitmaps of other sizes
        return False


def _font(file: Path | None, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(file, size) if file else ImageFont.load_default(size)


@cache
def font_files() -> list[Path]:
    def rank(file: Path) -> tuple[int, bool, bool, str]:
        name = file.stem.lower()
        favourite = _FAVOURITES.index(name) if name in _FAVOURITES else len(_FAVOURITES)
        return favourite, any(style in name for style in _ODD_STYLES), "sans" not in name, name

    return sorted((file for file in _files() if file.suffix.lower() in (".ttf", ".ttc", ".otf")), key=rank)


def _files() -> Iterator[Path]:
    for folder in _FONT_FOLDERS:
        yield from Path(os.path.expandvars(folder)).expanduser().rglob("*")
