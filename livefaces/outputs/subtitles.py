"""Who is on screen, as an SRT or a WebVTT track."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from pathlib import Path

from livefaces.outputs.delay import picture_delay
from livefaces.outputs.files import replacing
from livefaces.outputs.videos import VideoResult
from livefaces.results import Status

# SRT has no escapes, and players obey <tags>, {\overrides} and \N. These full-width forms look the same.
_HARMLESS_IN_SRT = str.maketrans("<>{}\\", "＜＞｛｝＼")


def write_subtitles(path: Path, video: VideoResult) -> None:
    """WebVTT if the path ends in .vtt, else SRT."""
    web, delay = path.suffix == ".vtt", round(1000 * picture_delay(video.source))
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write("WEBVTT\n\n" if web else "")
        for number, (start, end, text) in enumerate(cues(video), 1):
            span = f"{_stamp(start + delay)} --> {_stamp(end + delay)}"
            if web:
                file.write(f"{span}\n{escape(text, quote=False)}\n\n")
            else:
                file.write(f"{number}\n{span.replace('.', ',')}\n{text.translate(_HARMLESS_IN_SRT)}\n\n")


def cues(video: VideoResult) -> Iterator[tuple[int, int, str]]:
    """Start and end in milliseconds, and the labels. Cues never overlap, since many players would show only one."""
    changes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for sighting in video.sightings:
        if sighting.status != Status.UNCLEAR and not sighting.ignored:
            label = sighting.label + " (motionless)" * sighting.motionless
            changes[round(1000 * sighting.start)][label] += 1
            changes[round(1000 * (sighting.end + 1 / video.rate))][label] -= 1  # the last frame stays a while too
    on_screen = Counter[str]()
    for start, end in pairwise(sorted(changes)):
        on_screen += changes[start]
        if on_screen:
            yield start, end, ", ".join(on_screen)


def _stamp(milliseconds: int) -> str:
    seconds = milliseconds // 1000
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds % 1000:03}"
