"""Events as plain records, sentences and pictures."""

import cv2

from livefaces.faces.exposure import brighten
from livefaces.live.visits import Announcement
from livefaces.media.picture import Picture
from livefaces.results import Event, Status
from livefaces.text import printable

LONGEST_SIDE, JPEG_QUALITY = 960, 75  # light for a browser, and even a full queue of them is small
SENTENCES = {
    "identified": "{who} is at {source}.",
    "stranger": "A stranger is at {source} ({who}).",
    "unclear": "Somebody is at {source}, and cannot be made out.",
    "corrected": "Correction: the face at {source} is no longer taken for {who}.",
    "left": "At {source}, {who} has left.",
    "source_lost": "{source} gives no picture.",
    "source_back": "{source} gives a picture again.",
}
TRACK_FIELDS = "track", "status", "name", "label", "confidence", "motionless", "reason", "number", "ignored"
EVENT_FIELDS = "event", "at", "time", "source", *TRACK_FIELDS


def event_record(event: Event) -> dict[str, object]:
    """A source's event has no track and no verdict."""
    at = event.at.isoformat(timespec="milliseconds")
    record = {"event": event.event, "at": at, "time": round(event.time, 3), "source": event.source}
    return record | {name: None if event.track is None else getattr(event, name) for name in TRACK_FIELDS}


def hook_record(news: Announcement) -> dict[str, object]:
    visit = news.visit
    return event_record(news.event) | {
        "event": news.kind,
        "visit": visit.id if visit else None,
        "since": visit.start.isoformat(timespec="milliseconds") if visit else None,
        "was": visit.latest.label if visit and news.kind == "corrected" else None,
    }


def sentence(news: Announcement) -> str:
    """One line, with no control characters."""
    about = news.visit.latest if news.visit and news.kind == "corrected" else news.event
    who = "somebody unclear" if about.status == Status.UNCLEAR else about.label
    return printable(SENTENCES[news.kind].format(who=who, source=about.source))


def snapshot(news: Announcement) -> bytes | None:
    """The whole picture in which somebody arrived."""
    return frame_jpeg(news.picture) if news.picture else None


def frame_jpeg(picture: Picture, *, brightened: bool = False) -> bytes:
    scale = min(1, LONGEST_SIDE / max(picture.width, picture.height))
    rgb = picture.rgb((max(1, round(scale * picture.width)), max(1, round(scale * picture.height))))
    bgr = cv2.cvtColor(brighten(rgb) if brightened else rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
