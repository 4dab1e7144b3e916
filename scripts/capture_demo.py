"""Runs `livefaces demo` in tmux, and draws what its screen held into docs/images/demo.png.

Needs tmux and the DejaVu Sans Mono font.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

OUTPUT = Path(__file__).parents[1] / "docs/images/demo.png"
COLUMNS, ROWS = 160, 48
CUE, SECONDS_AFTER_CUE = "3 faces", 4.2  # the last shot, once its sets have grown
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 12, 24, 20, 18
BLACK, RED, GREEN, YELLOW = (22, 24, 30), (240, 110, 120), (130, 215, 140), (240, 200, 110)
BLUE, MAGENTA, CYAN, WHITE = (110, 160, 245), (200, 140, 235), (95, 200, 220), (220, 224, 232)
THEME = TerminalTheme(BLACK, WHITE, [BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE])


def capture() -> str:
    with tempfile.TemporaryDirectory() as folder:

        def tmux(*arguments: object) -> str:
            command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket", *map(str, arguments)]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        demo = sys.executable, "-m", "livefaces", "demo"
        tmux("new-session", "-d", "-x", COLUMNS, "-y", ROWS, "env", "-u", "NO_COLOR", "COLORTERM=truecolor", *demo)
        while CUE not in tmux("capture-pane", "-p"):
            time.sleep(0.1)
        time.sleep(SECONDS_AFTER_CUE)
        screen = tmux("capture-pane", "-p", "-e", "-N")
        tmux("send-keys", "q")
        return screen


def render(screen: str, columns: int) -> Image.Image:
    """Draws text with ANSI styles as a terminal would."""
    lines, console = Text.from_ansi(screen.removesuffix("\n")).split(allow_blank=True), Console()
    image = Image.new("RGB", (columns * CELL_WIDTH + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN), BLACK)
    draw = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", FONT_SIZE) for weight in ("", "-Bold")]
    for row, line in enumerate(lines):
        left, top = MARGIN, MARGIN + row * CELL_HEIGHT
        for place, char in enumerate(line.plain):
            style, right = line.get_style_at_offset(console, place), left + cell_len(char) * CELL_WIDTH
            ink = style.color.get_truecolor(THEME) if style.color else WHITE
            paper = style.bgcolor.get_truecolor(THEME, foreground=False) if style.bgcolor else BLACK
            ink, paper = (paper, ink) if style.reverse else (ink, paper)
            ink = tuple((mine + behind) // 2 for mine, behind in zip(ink, paper, strict=True)) if style.dim else ink
            draw.rectangle((left, top, right, top + CELL_HEIGHT - 1), paper)
            if char == "▀":
                draw.rectangle((left, top, right, top + CELL_HEIGHT // 2 - 1), ink)
            else:
                draw.text((left, top), char, ink, fonts[bool(style.bold)])
            left = right
    return image


if __name__ == "__main__":
    render(capture(), COLUMNS).save(OUTPUT, optimize=True)
    print(OUTPUT)
