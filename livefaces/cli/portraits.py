"""A stranger's kept faces, by appearance, in the terminal or in a picture."""

import os
import shutil
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from livefaces.dashboard.canvas import Canvas
from livefaces.dashboard.pictures import draw_thumbnail
from livefaces.errors import LivefacesError, UsageError
from livefaces.gallery.file import OWNER_ONLY

MOST_APPEARANCES = 60
SAVED_FACES, SAVED_SIZE, ID_WIDTH = 4, (184, 224), 120
MOST_ROWS = 56  # of the terminal: at two pixels a cell, a crop has no more


def save_faces(faces: Mapping[int, np.ndarray], path: Path) -> None:
    """A row for each appearance, with its id at the end."""
    if path.suffix.lower() != ".png":
        raise UsageError(f"{path}: the picture is a PNG. Give a name that ends in .png.")
    (width, height), columns = SAVED_SIZE, min(SAVED_FACES, max(map(len, faces.values())))
    sheet = Image.new("L", (columns * width + ID_WIDTH, len(faces) * height))
    for row, (id, crops) in enumerate(faces.items()):
        for column, crop in enumerate(crops[:columns]):
            face = ImageOps.autocontrast(Image.fromarray(crop), cutoff=1)  # faces at a door are often against the light
            sheet.paste(face.resize(SAVED_SIZE), (column * width, row * height))
        ImageDraw.Draw(sheet).text(
            (sheet.width - ID_WIDTH / 2, (row + 0.5) * height), str(id), 255, anchor="mm", font_size=28
        )
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, OWNER_ONLY)) as file:
            sheet.save(file, "PNG")
    except OSError as error:
        raise LivefacesError(f"{path} cannot be written ({error.strerror}). Give a new file's name.") from None


def draw_faces(faces: Mapping[int, np.ndarray]) -> None:
    """Side by side, each appearance's clearest first, in the 24 greys that nearly every terminal has."""
    columns, rows = shutil.get_terminal_size()
    height = max(2, min(rows - 4 - min(len(faces), 6), MOST_ROWS, max(10, int(columns / len(faces) * 0.55))))
    canvas = Canvas(columns, height + 1, "256", coloured=not os.environ.get("NO_COLOR"))
    rounds = zip_longest(*([(id, crop) for crop in crops] for id, crops in faces.items()))
    left = taken = 0
    for id, crop in (face for each in rounds for face in each if face):
        if left + taken > columns + 2:
            break
        taken = columns - left - draw_thumbnail(canvas.whole.part(left, height=height), crop).width
        canvas.whole.write(left, height, str(id))
        left += taken
    for line in canvas.cells.tolist():
        print("".join(line) + "\x1b[0m")
