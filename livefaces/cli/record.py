"""livefaces enrol NAME --camera 0: a guided recording."""

import sys
from collections.abc import Iterator
from pathlib import Path
from time import monotonic

from livefaces.cli.terminal import say
from livefaces.cli.watch_settings import make_source
from livefaces.dashboard.guide import PROMPTS, Guide
from livefaces.dashboard.guide_view import draw_guide
from livefaces.dashboard.screen import DRAWS_A_SECOND, Screen, can_draw_on
from livefaces.errors import EnrolmentError, MediaError
from livefaces.gallery import clean_name
from livefaces.media.feeds import Feeds
from livefaces.media.picture import Frame
from livefaces.recognizer import Recognizer
from livefaces.results import Enrolled

POLL_SECONDS = 0.2


def record_and_enrol(
    recognizer: Recognizer,
    name: str,
    *,
    camera: str | None,
    stream: str | None,
    force: bool,
    rotate: int = 0,
    certificate: Path | None = None,
) -> Enrolled:
    """Nothing is stored before the recording is over, so Ctrl-C stores nothing."""
    name = clean_name(name)
    source = make_source(camera or stream or "", rotate=rotate, certificate=certificate)
    guide = Guide(recognizer.recording(source.name))
    with Feeds([source]) as feeds:
        frames = _guided_frames(feeds, guide)
        if can_draw_on(sys.stderr):
            _lead_on_screen(guide, frames, name)
        else:
            _lead_by_lines(guide, frames)
    if not guide.enough:
        advice = guide.advice or "Face the camera for a second or more"
        raise EnrolmentError(f"{source.name}: no face showed clearly enough, so nothing was stored. {advice}.")
    return recognizer.enrol_recording(name, guide.recording, force=force)


def _guided_frames(feeds: Feeds, guide: Guide) -> Iterator[Frame]:
    """Gives frames to the guide for as long as it wants them, and yields each."""
    while guide.pose and not feeds.finished:
        for arrival in feeds.poll(POLL_SECONDS):
            if arrival.frame:
                guide.add(arrival.frame)
                yield arrival.frame
            elif arrival.reason:
                raise MediaError(arrival.reason)


def _lead_on_screen(guide: Guide, frames: Iterator[Frame], name: str) -> None:
    drawn = 0.0
    with Screen(sys.stderr) as screen:
        for frame in frames:
            keys = screen.keys(0)
            if "escape" in keys or "q" in keys:
                raise EnrolmentError("the recording was cancelled, and nothing was stored.")
            if "enter" in keys and guide.enough:
                return
            if guide.pose and monotonic() - drawn > 1 / DRAWS_A_SECOND:
                drawn, canvas = monotonic(), screen.canvas()
                draw_guide(canvas.whole, guide, frame.picture, name)
                screen.show(canvas)


def _lead_by_lines(guide: Guide, frames: Iterator[Frame]) -> None:
    said = ""
    for _ in frames:
        if guide.pose and (line := guide.advice or PROMPTS[guide.pose]) != said:
            say(f"{line}.")
            said = line
