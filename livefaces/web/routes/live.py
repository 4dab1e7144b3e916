"""The watch: its sources, their newest frames, and its events."""

import json
from asyncio import sleep
from base64 import b64encode
from collections.abc import AsyncIterable
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query
from fastapi.sse import EventSourceResponse, ServerSentEvent

from livefaces.errors import UsageError
from livefaces.live.hooks.messages import event_record, frame_jpeg
from livefaces.media.arrivals import Health, State
from livefaces.web.records import Face, Record, SourceName
from livefaces.web.site import TheSite
from livefaces.web.subscriber import Subscriber

router = APIRouter(tags=["live"])
POLL_SECONDS = 0.1


class Source(Record):
    """`reason` says why it is lost. Each zone is x, y, width and height, in shares of the picture."""

    name: SourceName
    state: State
    reason: SourceName
    rate: float
    zones: list[tuple[float, float, float, float]]


class LiveFace(Face):
    """`guess` is the first guess, until the verdict comes. It is never a name."""

    track: int
    guess: str | None
    number: int | None
    ignored: bool
    motionless: bool


class Frame(Record):
    """`jpeg` is in base64, and may be scaled down from `width` × `height`, which the boxes are measured in."""

    width: int
    height: int
    jpeg: str
    faces: list[LiveFace]


class View(Source):
    """`frame` is null unless the source is live."""

    frame: Frame | None


class Overview(Record):
    """What this server has. `today` is its own date. `keeps_sightings` and `keeps_faces` are its watch's settings."""

    today: date
    sources: list[Source]
    keeps_sightings: bool
    keeps_faces: bool
    has_results: bool


async def _watching(site: TheSite) -> Subscriber:
    return site.watching()


Live = Annotated[Subscriber, Depends(_watching)]


@router.get("/status")
async def status(site: TheSite) -> Overview:
    """The sources, in the order given, and what is kept."""
    live = site.live
    return Overview(
        today=date.today(),
        sources=[Source(**_facts(health)) for health in live.watch.health()] if live else [],
        keeps_sightings=bool(live and live.keeps_sightings),
        keeps_faces=bool(live and live.keeps_faces),
        has_results=bool(site.open_results),
    )


@router.get("/sources/{index}")
def view(live: Live, index: int) -> View:
    """A source's newest frame, with the faces of that same frame. Sources are counted from 0."""
    if not 0 <= index < len(healths := live.watch.health()):
        raise UsageError(f"There is no source {index}. They are counted from 0.", "no_source")
    health, frame = healths[index], None
    if health.state == "live" and (result := live.newest.get(health.source.name)) and result.frame:
        picture, faces = result.frame.picture, list(map(LiveFace.model_validate, result.faces))
        jpeg = b64encode(frame_jpeg(picture, brightened=True)).decode()
        frame = Frame(width=picture.width, height=picture.height, jpeg=jpeg, faces=faces)
    return View(**_facts(health), frame=frame)


@router.get("/events", response_class=EventSourceResponse)
async def events(
    live: Live,
    recent: Annotated[int, Query(ge=0, description="How many earlier events come first.")] = 0,
    last_event_id: Annotated[int | None, Header(description="Go on after this event.")] = None,
) -> AsyncIterable[ServerSentEvent]:
    """Server-sent events, whose data are the records that the watch prints."""
    sent = live.latest_number - recent if last_event_id is None else last_event_id
    if sent > live.latest_number:  # an id from before a restart
        sent = 0
    while True:
        last_round = live.closed
        for number, event in live.events_after(sent):
            yield ServerSentEvent(raw_data=json.dumps(event_record(event)), id=str(sent := number))
        if last_round:
            return
        await sleep(POLL_SECONDS)


def _facts(health: Health) -> dict[str, Any]:
    """Never the source itself, whose address may hold a password."""
    facts = {"name": health.source.name, "zones": health.source.zones}
    return facts | {"state": health.state, "reason": health.reason, "rate": health.rate}
