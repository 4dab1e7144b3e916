"""One HTML page of who appears when and where. It loads nothing but the user's own videos and photos."""

import base64
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from livefaces.errors import MediaError
from livefaces.faces.exposure import brighten
from livefaces.media.containers import open_container
from livefaces.media.ffmpeg import choose_video
from livefaces.media.files import reading
from livefaces.media.folders import is_photo
from livefaces.outputs.delay import picture_delay
from livefaces.outputs.files import replacing
from livefaces.outputs.naming import Naming, command_line
from livefaces.outputs.videos import Presence, VideoResult, clock_time, ranking, totals_of
from livefaces.results import Appearance, Status
from livefaces.text import counted, printable

THUMBNAILS = 4

Views = dict[tuple[str, int], list[float]]  # by source and track: the time, x, y, w and h of the best box


def write_report(
    path: Path,
    videos: Sequence[VideoResult],
    crops_of: Callable[[Presence], np.ndarray],
    naming: Naming | None = None,
) -> None:
    """`crops_of` gives the (n, 112, 92) crops that may be stored, the best first. With none, the page cuts its own."""
    sightings = [sighting for video in videos for sighting in video.sightings]
    shown = [video for video in videos if video.sightings]
    numbers, views = {video.source: number for number, video in enumerate(shown)}, _best_views(shown)
    sections = {
        title: [_card(presence, crops_of(presence), numbers, views, naming) for presence in section]
        for title, section in _sections(sightings).items()
        if section
    }
    templates = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"printable": printable, "counted": counted}
    page = templates.get_template("report.html").generate(
        totals=totals_of(videos),
        errors=[video.error for video in videos if video.error],
        sections=sections,
        files=[_file(video, path) | {"rotate": video.rotate} for video in shown],
        again=naming and command_line(naming.again),
        folder=str(Path.cwd()) if naming else "",
        nonce=os.urandom(12).hex(),
    )
    with replacing(path, 0o600) as draft, draft.open("w", encoding="utf-8") as file:  # it shows faces
        file.writelines(page)


def _sections(sightings: list[Appearance]) -> dict[str, list[Presence]]:
    alive = ranking(sightings)
    unclear = tuple(sighting for sighting in sightings if sighting.status == Status.UNCLEAR and not sighting.ignored)
    return {
        "People": [presence for presence in alive if presence.sightings[0].name],
        "Strangers": [presence for presence in alive if not presence.sightings[0].name],
        "Motionless faces": ranking(sightings, motionless=True),
        "Too unclear to tell": [Presence("unclear", unclear)] if unclear else [],
    }


def _card(
    presence: Presence, crops: np.ndarray, numbers: dict[str, int], views: Views, naming: Naming | None
) -> dict[str, Any]:
    def place(sighting: Appearance) -> dict[str, Any]:
        time, *box = views[sighting.source, sighting.track]
        return {"file": numbers[sighting.source], "time": time, "box": box}

    def worth(sighting: Appearance) -> float:  # a face that is large and stays is seldom blurred or turned away
        return views[sighting.source, sighting.track][4] * (1 + min(sighting.end - sighting.start, 1))

    def span(sighting: Appearance) -> tuple[float, float, str]:
        return sighting.start, sighting.end, "–".join(dict.fromkeys(map(clock_time, (sighting.start, sighting.end))))

    first, photos, filmed = presence.sightings[0], list[Appearance](), list[Appearance]()
    for sighting in presence.sightings:
        (photos if is_photo(sighting.source) else filmed).append(sighting)
    videos = [
        {"file": numbers[source], "spans": list(map(span, group))}
        for source, group in groupby(filmed, lambda sighting: sighting.source)
    ]
    totals = [
        f"{clock_time(presence.seconds)} on screen",
        counted(len(filmed), "appearance"),
        counted(len(videos), "video"),
    ]
    totals = totals * bool(videos) + [counted(presence.videos - len(videos), "photo")] * bool(photos)
    card = {
        "label": printable(presence.label),
        "status": first.status,
        "totals": totals,
        "thumbnails": [_thumbnail(crop) for crop in crops[:THUMBNAILS]],
        "best": list(map(place, sorted(presence.sightings, key=worth, reverse=True)[:THUMBNAILS])),
        "videos": videos,
        "photos": list(map(place, photos)),
    }
    if naming and first.status == Status.STRANGER and first.number and len(crops):
        card["command"] = command_line(naming.name(first.number))
    return card


def _best_views(videos: Sequence[VideoResult]) -> Views:
    """The box of the clearest crop, where a sighting's `views` tell when that was, and else the box at its middle."""
    views: Views = {}
    for video in videos:
        wanted = {}
        for each in video.sightings:
            clearest = (time for time in each.views[:, 0] if each.start <= time <= each.end)
            wanted[each.track] = next(clearest, (each.start + each.end) / 2)
        for rows in video.boxes():
            for track in np.unique(rows["track"]).tolist():
                if track in wanted and (video.source, track) not in views:
                    later = rows[(rows["track"] == track) & (rows["time"] >= wanted[track] - 1e-6)]
                    if len(later):
                        views[video.source, track] = list(later[["time", "x", "y", "w", "h"]][0].item())
    return views


def _thumbnail(crop: np.ndarray) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(face_jpeg(crop)).decode()


def face_jpeg(crop: np.ndarray) -> bytes:
    """Lit by its middle alone, since faces at a door are often against the light."""
    stretched = cv2.normalize(crop, None, 0, 255, cv2.NORM_MINMAX)
    lifted = brighten(stretched, stretched[28:-28, 23:-23].mean())
    return cv2.imencode(".jpg", lifted, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _file(video: VideoResult, page: Path) -> dict[str, object]:
    file: dict[str, object] = {"address": _address(video.source, page), "name": printable(video.source)}
    if is_photo(video.source):
        return file | {"photo": True}
    file |= {"start": video.start, "end": video.end, "length": clock_time(video.end), "partial": bool(video.error)}
    return file | {"delay": picture_delay(video.source), "height": _anamorphic_height(video.source)}


def _anamorphic_height(source: str) -> int:
    """We make pixels square by changing the width. A browser may change the height, so it needs ours; or else 0."""
    with suppress(MediaError), reading(source), open_container(source) as container:
        picture = choose_video(container, source, 1)
        return picture.cctx.height if 0 < (picture.sample_aspect_ratio or 1) < 1 else 0
    return 0


def _address(source: str, page: Path) -> str:
    """Relative, so that the page and the videos can be moved together."""
    video, folder = Path(source).absolute(), page.absolute().parent
    if video.drive != folder.drive:
        return video.as_uri()
    return "./" + quote(os.fsencode(Path(os.path.relpath(video, folder)).as_posix()))
