"""The boxes that open over the dashboard, and the hints on keys."""

from rich.console import Console
from rich.text import Text

from livefaces.dashboard.canvas import Area, Span, width_of
from livefaces.dashboard.controls import Question
from livefaces.dashboard.inks import BOLD, CYAN, DIM, PLAIN, YELLOW, Ink
from livefaces.dashboard.pictures import draw_thumbnail
from livefaces.text import printable

HELP = {
    "e": "enrol the chosen face, or add it to somebody enrolled",
    "w": "mark its name as wrong; this stores the face",
    "arrows": "choose a face",
    "s, tab": "show the next source",
    "p, space": "pause the screen; recognition and events go on",
    "q": "quit",
    "": "",
    "98.7%": "the chance that the name is right",
    "#3": "stranger 3: seen well, and nobody who is enrolled",
    "unclear": "seen too poorly to say; the card says why",
    "guess": "a first guess from one frame (weighted PCA), and then",
    " ": "the verdict that replaced it",
    "set": "the frames behind the verdict. A run of ■ is a patch:",
    "  ": "frames that look alike, such as those of one pose",
    "nearest": "the likeliest people, by IMM distance from the set",
    "╌╌╌": "a zone; faces outside the zones are passed over",
}
_WRAPPER = Console()


def hints(keys: dict[str, str]) -> list[Span]:
    return [span for key, action in keys.items() for span in ((key, CYAN.bold), (f" {action}  ", DIM))]


def wrapped(text: str, width: int) -> list[str]:
    return [line.plain.rstrip() for line in Text(printable(text)).wrap(_WRAPPER, max(2, width))]


def draw_paragraph(area: Area, text: str, ink: Ink = DIM) -> None:
    """In the middle of the area."""
    lines = wrapped(text, min(area.width, 60))
    for row, line in enumerate(lines, max(0, (area.height - len(lines)) // 2)):
        area.write_centred(row, (line, ink))


def draw_help(area: Area) -> None:
    inside = _open(area, "Help", len(HELP))
    for row, (term, meaning) in enumerate(HELP.items()):
        inside.write(0, row, (f"{term:<10}", CYAN.bold), meaning)


def draw_question(area: Area, question: Question) -> None:
    inside = _open(area, "Wrong name" if question.kind == "wrong" else "Enrol this face", 8)
    crops = question.crops.result() if question.crops.done() else ()
    if inside.width > 44:
        inside = draw_thumbnail(inside, next(iter(crops), None))
    name = question.name
    text, keys = {
        "name": ("Its pictures will be stored in the gallery.", {"enter": "enrol", "esc": "cancel"}),
        "force": (f'Enrol it as "{name}" anyway?', {"y": "enrol", "n": "cancel"}),
        "wrong": (
            f'This stores the face in the gallery as not "{name}", so that the mistake does not recur.',
            {"y": "store it", "n": "cancel"},
        ),
    }[question.kind]
    lines: list[list[Span]] = [[(line, YELLOW)] for line in wrapped(question.problem, inside.width) if line]
    lines += [[(line, DIM if question.kind == "name" else PLAIN)] for line in wrapped(text, inside.width)]
    if question.kind == "name":
        while name and width_of(name) > inside.width - 7:  # the end of a long name is what is being typed
            name = name[1:]
        lines = [[("Name: ", CYAN.bold), (name, BOLD), ("█", CYAN)], [], *lines]
    for row, line in enumerate(lines[: max(1, inside.height - 1)]):
        inside.write(0, row, *line)
    if inside.height > 1:
        inside.write(0, inside.height - 1, *hints(keys))


def _open(area: Area, title: str, rows: int) -> Area:
    box = area.middle(68, rows + 2)
    box.fill()
    return box.panel((title, BOLD), ink=CYAN) if box.height > 4 else box
