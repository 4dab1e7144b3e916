"""A card for each face in view: its thumbnail, its first guess and verdict, its set, and the nearest people."""

from collections.abc import Mapping
from itertools import cycle

from livefaces.dashboard.canvas import Area, Span, width_of
from livefaces.dashboard.inks import BLUE, CYAN, DIM, MAGENTA, OF_STATUS, PLAIN, Ink
from livefaces.dashboard.pictures import draw_thumbnail, label_of
from livefaces.results import Face, Reason, Status
from livefaces.text import counted

# A card's rows, and the blank ones under it. The first with which all fit is taken, and else one line each.
SHAPES = (*((rows, 1) for rows in range(10, 2, -1)), (3, 0), (2, 1), (2, 0))
DETAIL_WIDTH = 24  # the least that a thumbnail must leave
WHY_UNCLEAR = {
    Reason.BRIEF: "still looking",
    Reason.SMALL: "too small",
    Reason.DARK: "too dark",
    Reason.BLURRED: "blurred",
    Reason.TURNED: "turned away",
    Reason.COVERED: "covered",
    Reason.LOOKALIKE: "like somebody",
    Reason.DUPLICATE: "name is taken",
    Reason.LOADING: "gallery loading",
}


def draw_cards(area: Area, faces: tuple[Face, ...], guesses: Mapping[int, str | None], chosen: Face | None) -> None:
    fitting = ((rows, gap) for rows, gap in SHAPES if len(faces) * (rows + gap) - gap <= area.height)
    height, gap = next((shape for shape in fitting if 2 * shape[0] + DETAIL_WIDTH <= area.width), (1, 0))
    room = (area.height + gap) // (height + gap)
    first = max(0, faces.index(chosen) + 1 - room) if chosen else 0
    for place, face in enumerate(faces[first : first + room]):
        card = area.part(0, place * (height + gap), height=height)
        if height > 2:
            card = draw_thumbnail(card, face.portrait)
        _draw_verdict(card, face, marked=face is chosen and len(faces) > 1)
        _draw_evidence(card.part(y=2 if height > 7 else 1), face, guesses.get(face.track))


def percent(probability: float) -> str:
    """Never rounded to a certainty."""
    return ">99.9%" if probability > 0.999 else "<0.1%" if probability < 0.001 else f"{probability:.1%}"


def bar(share: float, width: int, ink: Ink) -> tuple[Span, Span]:
    full = round(min(max(share, 0), 1) * width)
    return ("━" * full, ink), ("─" * (width - full), DIM)


def _draw_verdict(card: Area, face: Face, *, marked: bool) -> None:
    judged = face.status != Status.UNCLEAR
    ink = OF_STATUS[face.status]
    label = ("▶ " * marked, CYAN), (label_of(face), ink.bold if judged else PLAIN)
    remark = f" {_remark(face)}", ink if face.name else DIM
    fits = card.width > 15 if face.name else width_of(*label, remark) <= card.width  # a number is never cut
    card.part(width=card.write_right(0, remark) if fits else card.width).write(0, 0, *label)
    if card.height > 7 and face.name:
        card.write(0, 1, *bar(face.confidence, card.width, ink))


def _remark(face: Face) -> str:
    """Only a name gets a percentage, since one beside a stranger reads like a match."""
    if face.ignored or face.motionless:
        return "ignored" if face.ignored else "motionless"
    if face.status == Status.UNCLEAR:
        return WHY_UNCLEAR.get(face.reason or Reason.BRIEF, "")
    return percent(face.confidence) if face.name else "not enrolled"


def _draw_evidence(area: Area, face: Face, guess: str | None) -> None:
    guessed = f"{guess}?" if guess else "none", DIM
    if area.height == 1:
        area.part(width=area.width // 2 - 1).write(0, 0, ("  guess ", DIM), guessed)
        _draw_patches(area.part(area.write(area.width // 2, 0, ("set ", DIM), f"{face.set_size} ")), face.patches)
        return
    verdict = ("…", DIM) if face.status == Status.UNCLEAR else (face.name or "stranger", OF_STATUS[face.status])
    area.write(0, 0, ("guess   ", DIM), guessed, (" → ", DIM), verdict)
    if area.height > 4:
        patches = f", {counted(len(face.patches), 'patch', 'patches')}" if face.patches else ""
        area.write(0, 1, ("set     ", DIM), counted(face.set_size, "frame"), patches)
        _draw_patches(area.part(8, 2), face.patches)
        row = 4 if area.height > 6 else 3
    else:
        _draw_patches(area.part(area.write(0, 1, ("set     ", DIM), f"{face.set_size} "), 1), face.patches)
        row = 2
    names = max((width_of(candidate.name) for candidate in face.candidates), default=0)
    for place, candidate in enumerate(face.candidates):
        line = area.part(y=row + place, height=1)
        ink = OF_STATUS[face.status] if candidate.name == face.name else PLAIN
        odds = f" {percent(candidate.probability):>6}" if area.width > 33 else ""
        end = line.write_right(0, (f" {candidate.distance:.2f}", ink), (odds, DIM))
        line.part(width=end).write(0, 0, ("        " if place else "nearest ", DIM), (candidate.name, ink))
        if (room := end - 9 - names) > 3:  # the nearer, the longer
            line.write(9 + names, 0, *bar(1 - candidate.distance / 2, room, ink))


def _draw_patches(area: Area, patches: tuple[int, ...]) -> None:
    """A run of squares for each patch, a square for each sample if there is room."""
    scale = min(1, (area.width - len(patches)) / max(1, sum(patches)))
    runs = ["■" * max(1, int(size * scale)) + " " for size in patches]
    area.write(0, 0, *zip(runs, cycle((CYAN, MAGENTA, BLUE))))
