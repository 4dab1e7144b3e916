"""A grid of terminal cells to draw on.

Each cell is a ready-made escape sequence and its character, and pictures are spelt by table look-ups on whole arrays.
A picture has thousands of cells, each in its own colours: too many for a style object apiece.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from rich.cells import cell_len, get_character_cell_size

from livefaces.dashboard.inks import DIM, INK, PAPER, PLAIN, Depth, Ink, spell
from livefaces.text import printable

Span = str | tuple[str, Ink]
Render = Callable[[tuple[int, int]], np.ndarray]  # from a width and a height to (height, width, 3) uint8 RGB

BLANK = "\x1b[0m "
# Without colours, a cell is Braille's 4×2 dots, each lit if its pixel is above its threshold.
_BRAILLE = np.array([f"\x1b[0m{chr(0x2800 + dots) if dots else ' '}" for dots in range(256)], object)
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_DOT_THRESHOLDS = 56 + 22 * np.array([[0, 4], [6, 2], [1, 5], [7, 3]])


class Canvas:
    def __init__(self, width: int, height: int, depth: Depth = "truecolor", *, coloured: bool = True) -> None:
        self.depth: Depth = depth if coloured else "none"
        self.coloured = coloured
        self.cells = np.full((height, width), BLANK, object)
        self.papers: np.ndarray = np.full((height, width), "", object)  # the picture's colour behind each cell
        self.second_halves = np.zeros((height, width + 1), bool)  # of wide characters

    @property
    def whole(self) -> Area:
        return Area(self, 0, 0, self.cells.shape[1], self.cells.shape[0])

    def style(self, ink: Ink) -> str:
        """The start of an escape sequence, to which a paper may be added before its closing "m"."""
        return f"\x1b[0{ink.emphasis}{ink.colour if self.coloured else ''}"

    def changes_since(self, shown: Canvas | None) -> str:
        """What to send to a terminal that now shows `shown`, a canvas of the same size."""
        changed = self.cells != (shown.cells if shown else None)
        starts = changed.copy()
        starts[:, 1:] &= ~changed[:, :-1]
        cells = self.cells.copy()
        for y, x in np.argwhere(starts).tolist():
            cells[y, x] = f"\x1b[{y + 1};{x + 1}H{cells[y, x]}"
        return "".join(cells[changed].tolist())

    def vacate(self, y: int, left: int, right: int) -> None:
        """Blanks any wide character that new cells from `left` up to `right` would cut in two."""
        if self.second_halves[y, left]:
            self.cells[y, left - 1] = BLANK
        if self.second_halves[y, right]:
            self.cells[y, right] = BLANK
        self.second_halves[y, left : right + 1] = False


@dataclass(frozen=True)
class Area:
    """A rectangle of a canvas, with its own coordinates. Nothing is drawn outside it."""

    canvas: Canvas
    x: int
    y: int
    width: int
    height: int

    def part(self, x: int = 0, y: int = 0, width: int | None = None, height: int | None = None) -> Area:
        """By default it runs to the right and bottom edges."""
        x, y = min(max(0, x), self.width), min(max(0, y), self.height)
        width = self.width - x if width is None else min(max(0, width), self.width - x)
        height = self.height - y if height is None else min(max(0, height), self.height - y)
        return replace(self, x=self.x + x, y=self.y + y, width=width, height=height)

    def middle(self, width: int, height: int) -> Area:
        return self.part((self.width - width) // 2, (self.height - height) // 2, width, height)

    def write(self, x: int, y: int, *spans: Span, over_picture: bool = False) -> int:
        """Writes a line of any text, cut short with "…" if need be. Returns the column after it."""
        if not (0 <= y < self.height and 0 <= x < self.width):
            return x
        canvas, row, left = self.canvas, self.y + y, self.x + x
        room = self.width - x
        cells: list[str] = []
        wide: list[int] = []  # the places of second halves
        for span in spans:
            text, ink = (span, PLAIN) if isinstance(span, str) else span
            style = canvas.style(ink)
            for char in printable(text):
                if len(cells) > room:
                    break
                if size := get_character_cell_size(char):
                    paper = canvas.papers[row, left + len(cells)] if over_picture and len(cells) < room else ""
                    cells.append(f"{style}{paper}m{char}")
                elif cells:  # an accent
                    cells[-2 if len(cells) - 1 in wide else -1] += char
                if size == 2:
                    wide.append(len(cells))
                    # Terminals disagree on some widths, so the cursor is put where it belongs.
                    cells.append(f"\x1b[{left + len(cells) + 2}G")
        if len(cells) > room:
            kept = room - 1 - (room - 1 in wide)
            ellipsis = cells[kept].partition("m")[0] + "m…"  # in the style of what it replaces
            cells, wide = [*cells[:kept], ellipsis], [place for place in wide if place < kept]
        canvas.vacate(row, left, left + len(cells))
        canvas.cells[row, left : left + len(cells)] = cells
        for place in wide:
            canvas.second_halves[row, left + place] = True
        return x + len(cells)

    def write_right(self, y: int, *spans: Span) -> int:
        """Returns the column at which the text starts."""
        x = max(0, self.width - width_of(*spans))
        self.write(x, y, *spans)
        return x

    def write_centred(self, y: int, *spans: Span) -> None:
        self.write(max(0, (self.width - width_of(*spans)) // 2), y, *spans)

    def fill(self, cells: np.ndarray | str = BLANK, papers: np.ndarray | str = "") -> None:
        for row in range(self.y, self.y + self.height):
            self.canvas.vacate(row, self.x, self.x + self.width)
        place = np.s_[self.y : self.y + self.height, self.x : self.x + self.width]
        self.canvas.cells[place], self.canvas.papers[place] = cells, papers

    def outline(self, ink: Ink = DIM, lines: str = "╭─╮│╰╯") -> None:
        if self.width < 2 or self.height < 2:
            return
        top_left, across, top_right, down, bottom_left, bottom_right = list(lines)
        across *= self.width - 2
        self.write(0, 0, (top_left + across + top_right, ink), over_picture=True)
        self.write(0, self.height - 1, (bottom_left + across + bottom_right, ink), over_picture=True)
        for x in (0, self.width - 1):
            side = np.s_[self.y + 1 : self.y + self.height - 1, self.x + x]
            papers = self.canvas.papers[side][:, None]
            self.part(x, 1, 1, self.height - 2).fill(self.canvas.style(ink) + papers + f"m{down}", papers)

    def panel(self, *title: Span, ink: Ink = DIM) -> Area:
        """Draws a border with a title, and returns what is inside it, less a margin."""
        self.outline(ink)
        self.part(1, 0, self.width - 2).write(0, 0, " ", *title, " ")
        return self.part(2, 1, self.width - 4, self.height - 2)

    def paint(self, render: Render) -> None:
        """Fills the area with a picture. A cell is about twice as high as wide, and holds two pixels."""
        if not (self.width and self.height):
            return
        depth = self.canvas.depth
        if depth == "none":
            grey = render((2 * self.width, 4 * self.height))[..., 1]
            sharpened = cv2.addWeighted(grey, 4, cv2.GaussianBlur(grey, (0, 0), 2.5), -3, 0)  # dots lose soft features
            grey = sharpened.reshape(self.height, 4, self.width, 2)
            self.fill(_BRAILLE[((grey.swapaxes(1, 2) > _DOT_THRESHOLDS) * _DOT_BITS).sum(axis=(2, 3))])
        else:
            rgb = render((self.width, 2 * self.height))
            papers = spell(rgb[1::2], PAPER, depth)
            self.fill("\x1b[0" + spell(rgb[::2], INK, depth) + papers + "m▀", papers)


def width_of(*spans: Span) -> int:
    return sum(cell_len(printable(span if isinstance(span, str) else span[0])) for span in spans)
