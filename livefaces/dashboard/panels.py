"""The lower panels: who was seen when, the events, and each source's health."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from livefaces.dashboard.canvas import Area, Span, width_of
from livefaces.dashboard.history import Stay
from livefaces.dashboard.inks import BOLD, DIM, GREEN, MAGENTA, OF_STATUS, PLAIN, RED, YELLOW
from livefaces.media.feeds import Health, Source
from livefaces.results import Event, EventKind, Status
from livefaces.text import counted

WINDOWS = {20: "20 s", 60: "minute", 600: "10 min", 3600: "hour", 86400: "day"}  # the shortest that shows all is taken
PRESENT_SECONDS = 1.0
STATE_MARKS = {"opening": ("◌", YELLOW), "live": ("●", GREEN), "lost": ("✕", RED), "ended": ("■", DIM)}
EVENT_INKS = {
    EventKind.IDENTIFIED: GREEN,
    EventKind.STRANGER: YELLOW,
    EventKind.CORRECTED: MAGENTA,
    EventKind.SOURCE_LOST: RED,
    EventKind.SOURCE_BACK: GREEN,
}


def draw_seen(area: Area, stays: Iterable[Stay], now: float) -> None:
    """A lane of time for each of the people seen last, with the present at its right end."""
    lanes: dict[tuple[str, Status], list[Stay]] = defaultdict(list)
    for stay in stays:
        if stay.status != Status.UNCLEAR:
            lanes[stay.label, stay.status].append(stay)
    last = {who: max(stay.end for stay in lane) for who, lane in lanes.items()}
    shown = sorted(lanes, key=last.__getitem__, reverse=True)[: max(0, area.height - 2)]
    began = {who: min(stay.start for stay in lanes[who]) for who in shown}
    window = next((span for span in WINDOWS if now - span < min(began.values(), default=now)), max(WINDOWS))
    inside = area.panel(("Seen", BOLD), (f" in the last {WINDOWS[window]}", DIM))
    names = min(max((width_of(label) for label, _ in shown), default=0), inside.width // 3)
    cells = max(0, inside.width - names - 10)
    for row, who in enumerate(sorted(shown, key=began.__getitem__)):
        ink, here = OF_STATUS[who[1]], now - last[who] < PRESENT_SECONDS
        inside.part(width=names).write(0, row, (who[0], ink if here else PLAIN))
        lane = inside.part(names + 1, row, cells)
        lane.write(0, 0, ("·" * cells, DIM))
        for stay in lanes[who]:
            start, end = (min(cells - 1, int(cells * (1 - (now - at) / window))) for at in (stay.start, stay.end))
            lane.write(max(0, start), 0, ("■" * (end + 1 - max(0, start)), ink))
        inside.write_right(row, ("now", ink) if here else (time.strftime("%H:%M:%S", time.localtime(last[who])), DIM))


def draw_events(area: Area, events: Sequence[Event], healths: Sequence[Health]) -> None:
    """The newest first."""
    inside = area.panel(("Events", BOLD))
    sources = {health.source.name: short_name(health.source) for health in healths}
    for row, event in enumerate(events[: -inside.height - 1 : -1]):
        kind = f"{event.event.replace('_', ' '):<11} ", EVENT_INKS.get(event.event, DIM)
        who: list[Span] = [sources[event.source]]
        if event.track is not None:
            unjudged = event.status == Status.UNCLEAR
            who = [
                ("a face", DIM) if unjudged else event.label,
                (f"  {sources[event.source]}" * (len(sources) > 1), DIM),
            ]
        inside.write(0, row, (f"{event.at:%H:%M:%S} ", DIM), kind, *who)


def draw_sources(area: Area, healths: Sequence[Health], shown: int) -> None:
    inside = area.panel(("Sources", BOLD))
    pitch = 2 if 2 * len(healths) <= inside.height else 1
    first = max(0, shown + 1 - inside.height)
    for place, health in enumerate(healths[first:]):
        row, live = place * pitch, health.state == "live"
        end = inside.write_right(row, f" {health.rate:.0f} fps" if live else f" {health.state}")
        name = f" {short_name(health.source)}", BOLD if first + place == shown else PLAIN
        inside.part(width=end).write(0, row, STATE_MARKS[health.state], name)
        if pitch == 2:
            inside.write(
                2, row + 1, (f"{counted(health.dropped, 'frame')} skipped" if live else reason_of(health), DIM)
            )


def short_name(source: Source) -> str:
    return Path(source.name).name if source.kind == "file" and not source.label else source.name


def reason_of(health: Health) -> str:
    return health.reason.removeprefix(f"{health.source.name}: ")
