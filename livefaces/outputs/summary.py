"""Screen time and a timeline for each person, for the terminal."""

import shutil
import sys
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, TextIO

import numpy as np

from livefaces.media.folders import is_photo
from livefaces.outputs.tables import Cell, print_table
from livefaces.outputs.videos import PHOTO_SECONDS, Presence, VideoResult, clock_time, ranking, totals_of
from livefaces.results import Appearance
from livefaces.text import counted, printable

MOST_STRANGERS = 20
SHADES = "·░▒▓█"  # by the share of a cell's time that somebody is on screen
PIPE_WIDTH = 160
COLUMNS: dict[str, dict[str, Any]] = {
    "who": {},
    "on screen": {"justify": "right", "no_wrap": True},
    "first seen": {},
    "last seen": {},
    "timeline": {"no_wrap": True},
}


def print_summary(videos: Sequence[VideoResult], stream: TextIO | None = None) -> None:
    """The timeline lays the videos end to end. Unclear, motionless and ignored faces are counted below it."""
    stream = stream or sys.stdout
    sightings = [sighting for video in videos for sighting in video.sightings]
    everybody = ranking(sightings)
    strangers = [presence for presence in everybody if not presence.sightings[0].name]
    hidden = {id(presence) for presence in strangers[MOST_STRANGERS:]}
    starts = list(
        accumulate((PHOTO_SECONDS if each.is_photo else each.end - each.start for each in videos), initial=0.0)
    )
    offsets = {video.source: start - video.start for video, start in zip(videos, starts, strict=False)}
    cells = min(60, (shutil.get_terminal_size().columns if stream.isatty() else PIPE_WIDTH) // 3)

    def moment(sighting: Appearance, time: float) -> str:
        name = printable(sighting.source.replace("\\", "/").rpartition("/")[2])
        return name if is_photo(sighting.source) else f"{name} " * (len(videos) > 1) + clock_time(time)

    def row(presence: Presence) -> list[Cell]:
        first = presence.sightings[0]
        last = max(presence.sightings, key=lambda sighting: offsets[sighting.source] + sighting.end)
        levels = np.ceil(_shares(presence, offsets, starts[-1], cells).round(3) * (len(SHADES) - 1))
        line = "".join(SHADES[int(level)] for level in levels), "green" if first.name else "yellow"
        time = _amount(presence.seconds, presence.photos)
        return [printable(presence.label), time, moment(first, first.start), moment(last, last.end), line]

    if everybody:
        print_table(stream, COLUMNS, [row(presence) for presence in everybody if id(presence) not in hidden])

    ignored = sum(sighting.ignored for sighting in sightings)
    posters = sum(sighting.motionless and not sighting.ignored for sighting in sightings)
    unclear = len(sightings) - posters - ignored - sum(len(presence.sightings) for presence in everybody)
    left_out = {
        counted(len(hidden), "more stranger"): hidden,
        counted(unclear, "unclear face"): unclear,
        counted(posters, "motionless face"): posters,
        counted(ignored, "ignored face"): ignored,
    }
    notes = ", ".join(note for note, present in left_out.items() if present)
    print(f"{totals_of(videos)}." + f" Not ranked: {notes}." * bool(notes), file=stream)


def _amount(seconds: float, photos: int) -> str:
    return " + ".join([clock_time(seconds)] * bool(seconds or not photos) + [counted(photos, "photo")] * bool(photos))


def _shares(presence: Presence, offsets: dict[str, float], total: float, cells: int) -> np.ndarray:
    """(cells,) shares of time on screen. However short a sighting is, its cell shows it."""
    spans = np.array([(offsets[each.source] + each.start, each.end - each.start) for each in presence.sightings])
    starts, lengths = spans.T * cells / max(total, 1e-9)
    before_edge = np.clip(np.arange(cells + 1)[:, None] - starts, 0, lengths).sum(axis=1)
    shares = np.diff(before_edge)
    shares[np.minimum((starts + lengths / 2).astype(int), cells - 1)] += 0.01
    return shares.clip(0, 1)
