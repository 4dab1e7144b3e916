"""Where everything goes on the dashboard, at any size."""

from collections.abc import Sequence
from dataclasses import dataclass

from livefaces.dashboard.canvas import Area, Span, width_of
from livefaces.dashboard.cards import draw_cards
from livefaces.dashboard.controls import Controls
from livefaces.dashboard.dialogues import draw_help, draw_paragraph, draw_question, hints, wrapped
from livefaces.dashboard.inks import BOLD, CYAN, DIM, RED, YELLOW
from livefaces.dashboard.panels import STATE_MARKS, draw_events, draw_seen, draw_sources, reason_of, short_name
from livefaces.dashboard.pictures import draw_faces, draw_watched
from livefaces.media.feeds import Health
from livefaces.text import counted

INVITATION = "Nobody is enrolled yet. Press e to enrol a face in view."
WAITING = {"opening": "Opening…", "live": "Waiting for a frame…", "lost": "Lost, and trying again.", "ended": "Ended."}


@dataclass(frozen=True)
class Vitals:
    """`rate` is the frames recognised a second, and `delay` is in seconds. `people` is None until they are loaded."""

    healths: Sequence[Health]
    rate: float
    delay: float
    people: int | None
    has_keyboard: bool = True


def draw_dashboard(whole: Area, controls: Controls, vitals: Vitals) -> None:
    body = whole
    if whole.height >= 6:
        _draw_header(whole.part(height=1), controls, vitals)
        body = whole.part(y=1, height=whole.height - 1 - _draw_footer(whole, controls, vitals))
    if whole.height >= 20:
        upper = whole.height - 2 - min(12, whole.height // 4)
        _draw_lower_panels(body.part(y=upper), controls, vitals)
        body = body.part(height=upper)
    _draw_view(body, controls, vitals)
    if controls.question:
        draw_question(whole, controls.question)
    elif controls.helping:
        draw_help(whole)


def _draw_header(line: Area, controls: Controls, vitals: Vitals) -> None:
    figures: list[Span] = [f" {vitals.rate:.0f}", (" fps  ", DIM), f"{vitals.delay * 1000:.0f}", (" ms delay ", DIM)]
    if vitals.people is not None and line.width >= 70:
        figures = [f" {vitals.people:,}", (" enrolled ", DIM), *figures]
    end = line.write_right(0, *figures) if line.width >= 50 else line.width
    spans: list[Span] = [(" livefaces ", CYAN.chip), (" PAUSED " * controls.paused, YELLOW.chip), " "]
    spans += [STATE_MARKS[health.state] for health in vitals.healths]
    spans.append(f" {short_name(vitals.healths[controls.shown].source)}")
    line.part(width=end).write(0, 0, *spans)


def _draw_footer(whole: Area, controls: Controls, vitals: Vitals) -> int:
    """Returns the rows that it takes. A notice stands beside the keys if it can, and else in their place."""
    keys = {"e": "enrol", "w": "wrong", "↑↓": "choose", "s": "source", "p": "resume" if controls.paused else "pause"}
    if len(controls.sources) == 1:
        del keys["s"]
    last = {"?": "help", "q": "quit"}
    spans = hints(keys | last) if width_of(*hints(keys | last)) < whole.width else hints(last)
    spans = spans if vitals.has_keyboard else hints({"ctrl-c": "quit"})
    notice = controls.notice
    if not notice or width_of(*spans, notice) + 3 <= whole.width:
        whole.write(1, whole.height - 1, *spans)
        whole.write_right(whole.height - 1, (f"{notice} " * bool(notice), YELLOW))
        return 1
    lines = wrapped(notice, whole.width - 1)[:2]
    for row, line in enumerate(lines, whole.height - len(lines)):
        whole.write(1, row, (line, YELLOW))
    return len(lines)


def _draw_view(area: Area, controls: Controls, vitals: Vitals) -> None:
    """The picture and the cards: side by side, or stacked in a narrow window, or the cards alone in a tiny one."""
    result, faces, chosen = controls.moment.frames.get(controls.source), controls.faces, controls.chosen
    health = vitals.healths[controls.shown]
    picture = result.frame.picture if result and result.frame else None
    aspect = picture.width / picture.height if picture else 4 / 3
    if area.width >= 60 and area.height >= 6:
        width = min(round(2 * area.height * aspect), area.width - max(min(40, area.width // 2), area.width * 36 // 100))
        view, cards = area.part(width=width), area.part(width + 1)
    else:
        height = min(round(area.width / aspect / 2), area.height - 5) if area.height >= 10 else 0
        view, cards = area.part(height=height), area.part(y=height)
    if picture:
        draw_faces(draw_watched(view, picture, health.source.zones), picture, faces, chosen if len(faces) > 1 else None)
    else:
        draw_paragraph(view, f"{WAITING[health.state]} {reason_of(health)}", RED if health.state == "lost" else DIM)
    if cards.height >= 4:
        cards = cards.panel((counted(len(faces), "face") if faces else "Faces", BOLD))
    if vitals.people == 0 and vitals.has_keyboard and cards.height >= 4:
        draw_paragraph(cards.part(y=cards.height - 3), INVITATION, CYAN)
        cards = cards.part(height=cards.height - 3)
    if faces:
        stays = controls.moment.stays
        guesses = {face.track: stay.guess for face in faces if (stay := stays.get((controls.source, face.track)))}
        draw_cards(cards, faces, guesses, chosen)
    else:
        draw_paragraph(cards, "Nobody in view" if picture else WAITING[health.state])


def _draw_lower_panels(area: Area, controls: Controls, vitals: Vitals) -> None:
    moment, several = controls.moment, len(vitals.healths) > 1
    if area.width >= 120 or (several and area.width >= 70):
        rest = area.width - max(28, area.width // 4)
        draw_sources(area.part(rest), vitals.healths, controls.shown)
        area = area.part(width=rest)
    if area.width >= 70:
        draw_seen(area.part(width=area.width // 2), moment.stays.values(), moment.time)
        area = area.part(area.width // 2)
    draw_events(area, moment.events, vitals.healths)
